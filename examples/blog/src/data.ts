import { openCache } from 'breakwater-cache';
import { drizzle as overPg } from 'drizzle-orm/node-postgres';
import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core';
import { drizzle as overPostgresJs } from 'drizzle-orm/postgres-js';
import * as schema from './schema.js';
import { tables } from './tables.js';

const { DATABASE_URL = '', REDIS_URL, DRIVER } = process.env;
const options = { schema, casing: 'snake_case' } as const;
const plain: PgDatabase<PgQueryResultHKT, typeof schema> =
  DRIVER === 'postgres.js' ? overPostgresJs(DATABASE_URL, options) : overPg(DATABASE_URL, options);

export const cache = await openCache({ database: plain, redisUrl: REDIS_URL });
/** Its reads are cached, and its writes answer once no server can give anything older. */
export const db = cache.wrap(plain, tables);

const cached = cache.tables(tables);

/** A loader sends one statement for the misses of many resolvers. Each request gets new ones. */
export const createLoaders = () => ({ user: cached.users.loader() });

export type Loaders = ReturnType<typeof createLoaders>;
