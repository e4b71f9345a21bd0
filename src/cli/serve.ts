import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addSampleShops } from '../catalog/samples.js';
import { startApp } from './app.js';
import { openDatabase } from './database.js';
import { createLogger } from './logger.js';
import { type PrivateRedis, startPrivateRedis } from './private-redis.js';
import { httpOptionsOf, type Settings } from './settings.js';
import { tuneV8 } from './tune-v8.js';

export async function serve(given: Settings): Promise<void> {
  tuneV8();
  const logger = createLogger(given);
  const { database } = await openDatabase(given, addSampleShops);
  const redis = database.embedded && !given.REDIS_URL ? await startPrivateRedis() : undefined;
  try {
    const ownToken =
      database.embedded && !given.ADMIN_TOKEN ? await keptAdminToken(given.DATA_DIR) : undefined;
    const settings = {
      ...given,
      REDIS_URL: given.REDIS_URL ?? redis?.socket,
      ADMIN_TOKEN: given.ADMIN_TOKEN ?? ownToken,
    };
    const app = await startApp(settings, database, logger);
    // Nobody waits for such a promise, so its failure leaves nothing half done that ending the node would mend.
    process.on('unhandledRejection', (error) => app.internalErrors.report(error));
    // The handlers stay, because npm passes on a Ctrl-C that the terminal has sent already.
    const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
    process.stdout.write(banner(app.url, settings, redis, ownToken));
    logger.info({ url: app.url }, 'serving');

    logger.info({ signal: await signalled }, 'draining');
    await app.stop();
  } finally {
    await redis?.stop();
    await database.close();
  }
}

/** Kept beside the embedded database, so that it is the same after a restart. */
async function keptAdminToken(directory: string): Promise<string> {
  const file = join(directory, 'admin-token');
  if (!existsSync(file)) await writeFile(file, randomBytes(18).toString('hex'), { mode: 0o600, flush: true });
  return (await readFile(file, 'utf8')).trim();
}

function banner(
  url: string,
  settings: Settings,
  redis: PrivateRedis | undefined,
  ownToken: string | undefined,
): string {
  const { DATABASE_URL, DATA_DIR, REDIS_URL, ADMIN_TOKEN } = settings;
  const postgres = DATABASE_URL ? withoutSecrets(DATABASE_URL) : `embedded, in ${DATA_DIR}`;
  const noRedis = `none, so memory is the only cache (${DATABASE_URL ? 'set REDIS_URL' : 'install redis-server'} to add it)`;
  const sharedRedis = REDIS_URL ? withoutSecrets(REDIS_URL) : noRedis;
  const token = ADMIN_TOKEN
    ? 'from ADMIN_TOKEN'
    : 'none, so only keys can write (set ADMIN_TOKEN to make the first)';
  const authorization = httpOptionsOf(settings).readsNeedToken ? ' -H "authorization: Bearer $TOKEN"' : '';
  const query = '{ searchShops(first: 3) { totalCount edges { node { id name } } } }';
  return `
Breakwater is serving ${url}/graphql

  Postgres     ${postgres}
  Redis        ${redis ? `a private ${redis.program} on ${redis.socket}` : sharedRedis}
  Admin token  ${ownToken ?? token}
  Console      ${url}/
  Locator      ${url}/map

  curl ${url}/graphql -H 'content-type: application/json'${authorization} -d '{"query":"${query}"}'

`;
}

function withoutSecrets(url: string): string {
  return url.replace(/\/\/.*@/, '//').replace(/\?.*/, '');
}
