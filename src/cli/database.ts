import { BreakwaterError, unavailable } from '../base/errors.js';
import { migrate } from '../catalog/migrate.js';
import { type Database, type Db, withConnection } from '../db/database.js';
import { describeError } from '../db/errors.js';
import { connectPostgres } from '../db/postgres.js';
import { workingUrl } from '../db/probe.js';
import { searchPathToCatalog } from '../db/schemas.js';
import { createLogger } from './logger.js';
import type { Settings } from './settings.js';
import { tuneV8ForEmbedded } from './tune-v8.js';

export interface Migrated {
  database: Database;
  migrations: number;
}

/** Opens the configured database and brings it up to date. `onCreate` fills a new embedded one. */
export function openDatabase(settings: Settings, onCreate?: (db: Db) => Promise<void>): Promise<Migrated> {
  const { DATABASE_URL } = settings;
  return DATABASE_URL
    ? blaming('DATABASE_URL', openServer(DATABASE_URL, settings))
    : blaming('DATA_DIR', openDirectory(settings, onCreate));
}

async function openServer(
  given: string,
  { DATABASE_POOLED, DATABASE_DIRECT_URL }: Settings,
): Promise<Migrated> {
  const url = await workingUrl(given, DATABASE_POOLED);
  const options = {
    pooled: DATABASE_POOLED,
    directUrl:
      DATABASE_DIRECT_URL && (await blaming('DATABASE_DIRECT_URL', workingUrl(DATABASE_DIRECT_URL, false))),
  };
  const server = connectPostgres(url, options);
  const migrations = await migrate(server);
  const searchPath = await withConnection(server, searchPathToCatalog);
  return { database: connectPostgres(url, { ...options, searchPath }), migrations };
}

async function openDirectory(settings: Settings, onCreate?: (db: Db) => Promise<void>): Promise<Migrated> {
  tuneV8ForEmbedded();
  // Loaded only when needed, because it is large.
  const { openEmbedded } = await import('../db/embedded.js');
  const database = await openEmbedded(settings.DATA_DIR, createLogger(settings));
  try {
    return { database, migrations: await migrate(database, onCreate) };
  } catch (error) {
    await database.close();
    throw error;
  }
}

async function blaming<T>(setting: keyof Settings, opening: Promise<T>): Promise<T> {
  try {
    return await opening;
  } catch (error) {
    if (error instanceof BreakwaterError) throw error;
    throw unavailable(`Cannot use the database in ${setting}: ${describeError(error)}`);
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
