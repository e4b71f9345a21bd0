import { BreakwaterError, unavailable } from '../base/errors.js';
import type { Database, Db } from '../db/database.js';
import { describeError } from '../db/errors.js';
import { migrate } from '../db/migrate.js';
import { connectPostgres } from '../db/postgres.js';
import type { Settings } from './settings.js';

export interface Migrated {
  database: Database;
  migrations: number;
}

/** Opens the configured database and brings it up to date. `onCreate` fills a new embedded one. */
export async function openDatabase(
  settings: Settings,
  onCreate?: (db: Db) => Promise<void>,
): Promise<Migrated> {
  const { DATABASE_URL, DATABASE_POOLED, DATABASE_DIRECT_URL, DATA_DIR } = settings;
  let database: Database | undefined;
  try {
    database = DATABASE_URL
      ? connectPostgres(DATABASE_URL, { pooled: DATABASE_POOLED, directUrl: DATABASE_DIRECT_URL })
      : // Loaded only when needed, because it is large.
        await (await import('../db/embedded.js')).openEmbedded(DATA_DIR);
    return { database, migrations: await migrate(database, database.embedded ? onCreate : undefined) };
  } catch (error) {
    await database?.close();
    if (error instanceof BreakwaterError) throw error;
    throw unavailable(
      `Cannot use the database in ${DATABASE_URL ? 'DATABASE_URL' : 'DATA_DIR'}: ${describeError(error)}`,
    );
  }
}

export async function withDatabase<T>(
  settings: Settings,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const { database } = await openDatabase(settings);
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}
