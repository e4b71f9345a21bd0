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
  const db = primaryOf(instance);
  const client = (db as { $client?: object } | undefined)?.$client;
  const { open, setup } = await openerFor(db, client);
  const databaseOf = (pooled: boolean): Database => ({
    embedded: false,
    casing: casingOf(db),
    setup,
    adopted: client,
    open: (options) => open(pooled, options),
    close: async () => {},
  });
  return databaseOf(await isPooler(databaseOf(false)));
}

/** Replicas may lag behind the log. */
export function primaryOf(instance: AnyDb): AnyDb {
  return (instance as { $primary?: AnyDb } | undefined)?.$primary ?? instance;
}

export function driverOf(client: object | undefined): 'postgres.js' | 'node-postgres' | undefined {
  if (typeof client === 'function' && 'unsafe' in client && 'options' in client) return 'postgres.js';
  const isPg = client && 'on' in client && ('totalCount' in client || 'connectionParameters' in client);
  return isPg ? 'node-postgres' : undefined;
}

async function openerFor(db: AnyDb, client: object | undefined): Promise<Opener> {
  const driver = driverOf(client);
  if (driver === 'postgres.js') {
    const own = (client as { options: { connection: object } }).options;
    return {
      open: (pooled, options) => openPostgresJsLike(db, own, pooled, options),
      setup: customParameters(Object.entries(own.connection)),
    };
  }
  if (driver === 'node-postgres') {
    const settings = await settingsOfPg(client as object);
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
