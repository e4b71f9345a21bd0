import { sql } from 'drizzle-orm';
import { type Database, rowsOf, withConnection } from './database.js';
import { describeError, driverError } from './errors.js';
import { connectPostgres } from './postgres.js';
import { readPostgresUrl } from './postgres-url.js';

/** pg_hba.conf admits the client only without TLS, or the handshake failed. */
const TLS_REFUSED = /^(28000|ERR_SSL_\w+|EPROTO|ECONNRESET)$/;
const PROBE_TIMEOUT_MS = 10_000;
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

async function probe(url: string, pooled: boolean): Promise<void> {
  const database = connectPostgres(url, { pooled });
  if (pooled) await withConnection(database, (db) => db.execute(sql`select 1`));
  else if (await isPooler(database)) throw new Error(IS_A_POOLER);
}

/** A pooler either refuses the settings that a connection starts with, or drops them without a word. */
export async function isPooler(direct: Database): Promise<boolean> {
  try {
    const [setting] = await withConnection(
      direct,
      (db) =>
        rowsOf<{ source: string }>(db, sql`select source from pg_settings where name = 'statement_timeout'`),
      PROBE_TIMEOUT_MS,
    );
    return setting?.source !== 'client';
  } catch (error) {
    if (/unsupported startup parameter/i.test(describeError(error))) return true;
    throw error;
  }
}
