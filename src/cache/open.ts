import { unavailable } from '../base/errors.js';
import { checkChoice, checkOptions } from '../base/options.js';
import { adopt } from '../db/adopt.js';
import type { AnyDb, Database } from '../db/database.js';
import { describeError, sqlState } from '../db/errors.js';
import { connectPostgres } from '../db/postgres.js';
import { hashLoaded } from './bloom/bloom-filter.js';
import { Cache } from './cache.js';
import { RUN_INSTALL } from './freshness/watched-table.js';
import { type CacheOptions, DEFAULT_TUNING } from './options.js';

/** No such schema, table or procedure. */
const NOT_INSTALLED = /^(3F000|42P01|42883)$/;

const OPTIONS = ['database', 'redisUrl', 'nodeName', 'logger', 'onWriteWait', ...Object.keys(DEFAULT_TUNING)];

/** Connects, and resolves after the first sync. Redis may be down. */
export function openCache<Instance extends AnyDb>(options: CacheOptions<Instance>): Promise<Cache<Instance>>;
export function openCache(options: CacheOptions): Promise<Cache>;
export async function openCache(options: CacheOptions): Promise<Cache> {
  checkOptions('The cache', options, OPTIONS);
  checkChoice('rebuild', options.rebuild, ['logical', 'mutex']);
  const given = Object.entries(options).filter(
    ([name, value]) => name in DEFAULT_TUNING && value !== undefined,
  );
  const [database] = await Promise.all([databaseOf(options), hashLoaded]);
  const cache = new Cache(database, { ...DEFAULT_TUNING, ...Object.fromEntries(given) }, options);
  try {
    await cache.connect();
    return cache;
  } catch (error) {
    await cache.close();
    if (NOT_INSTALLED.test(sqlState(error) ?? '')) {
      throw unavailable(`The database has no change log of this version. ${RUN_INSTALL}.`);
    }
    throw unavailable(`Cannot read the change log: ${describeError(error)}`);
  }
}

async function databaseOf({ database }: CacheOptions): Promise<Database> {
  if (typeof database === 'string') return connectPostgres(database);
  if (database && 'open' in database) return database;
  return adopt(database).catch((error) => {
    throw error instanceof TypeError
      ? error
      : unavailable(`Cannot connect to Postgres: ${describeError(error)}`);
  });
}
