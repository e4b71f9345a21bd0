import { sql } from 'drizzle-orm';
import { rowsOf, withConnection } from './database.js';
import { describeError, driverError } from './errors.js';
import { connectPostgres } from './postgres.js';
import { readPostgresUrl } from './postgres-url.js';

/** pg_hba.conf admits the client only without TLS, or the handshake failed. */
const TLS_REFUSED = /^(28000|ERR_SSL_\w+|EPROTO|ECONNRESET)$/;
const IS_A_POOLER =
  'It leads to a pooler such as PgBouncer. Give that in DATABASE_URL with DATABASE_POOLED=on, ' +
  'and in DATABASE_DIRECT_URL only a way around it.';

/** Connects once, and returns the URL to go on with. Like libpq, it does without TLS that is only preferred and fails. */
export async function workingUrl(url: string, pooled: boolean): Promise<string> {
  const { plainUrl, pooled: marked } = readPostgresUrl(url);
  try {
    await probe(url, pooled || marked);
    return url;
  } catch (error) {
    if (!plainUrl || !TLS_REFUSED.test(driverError(error).code ?? '')) throw error;
    await probe(plainUrl, pooled || marked).catch(() => Promise.reject(error));
    return marked ? `${plainUrl}&pgbouncer=true` : plainUrl;
  }
}

/** A pooler either refuses the settings that a connection starts with, or drops them without a word. */
async function probe(url: string, pooled: boolean): Promise<void> {
  const [setting] = await withConnection(connectPostgres(url, { pooled }), (db) =>
    rowsOf<{ source: string }>(db, sql`select source from pg_settings where name = 'array_nulls'`),
  ).catch((error) => {
    const refused = !pooled && /unsupported startup parameter/i.test(describeError(error));
    throw refused ? new Error(IS_A_POOLER, { cause: error }) : error;
  });
  if (!pooled && setting?.source !== 'client') throw new Error(IS_A_POOLER);
}
