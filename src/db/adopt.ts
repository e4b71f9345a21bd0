import { casingOf } from './casing.js';
import type { AnyDb, Database, Pool, PoolOptions } from './database.js';
import { openPgPool, settingsOfPg, setupOfPg } from './node-postgres.js';
import { customParameters, openPostgresJsLike } from './postgres.js';
import { isPooler } from './probe.js';

interface Opener {
  open(pooled: boolean, options: PoolOptions): Pool;
  setup: unknown;
}

/**
 * Opens connections as an application's Drizzle instance does: same server, login, session settings,
 * schema and casing. They are not its own, or a busy application could starve the cache, and the reverse.
 */
export async function adopt(instance: AnyDb): Promise<Database> {
  // Replicas may lag behind the log.
  const db = (instance as { $primary?: AnyDb } | undefined)?.$primary ?? instance;
  const { open, setup } = await openerFor(db);
  const databaseOf = (pooled: boolean): Database => ({
    embedded: false,
    casing: casingOf(db),
    setup,
    open: (options) => open(pooled, options),
    close: async () => {},
  });
  return databaseOf(await isPooler(databaseOf(false)));
}

async function openerFor(db: AnyDb): Promise<Opener> {
  const client = (db as { $client?: object } | undefined)?.$client;
  if (typeof client === 'function' && 'unsafe' in client && 'options' in client) {
    const own = client.options as { connection: object };
    return {
      open: (pooled, options) => openPostgresJsLike(db, own, pooled, options),
      setup: customParameters(Object.entries(own.connection)),
    };
  }
  if (client && 'on' in client && ('totalCount' in client || 'connectionParameters' in client)) {
    const settings = await settingsOfPg(client);
    const { parameters, statements } = await setupOfPg(settings);
    return {
      open: (pooled, options) => openPgPool(db, settings, pooled, options),
      setup: [...customParameters(Object.entries(parameters)), ...statements],
    };
  }
  throw new TypeError(
    '"database" must be a Drizzle instance on node-postgres or postgres.js, or a Postgres URL.',
  );
}
