import { BentoCache, bentostore } from 'bentocache';
import { memoryDriver } from 'bentocache/drivers/memory';
import { redisBusDriver, redisDriver } from 'bentocache/drivers/redis';
import DataLoader from 'dataloader';
import { sql } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import { Redis } from 'ioredis';
import pg from 'pg';
import { openCache } from '../../dist/cache/index.js';

export const posts = pgTable('posts', {
  id: integer().primaryKey(),
  authorId: integer().notNull(),
  slug: text().notNull(),
  title: text().notNull(),
  body: text().notNull(),
  version: integer().notNull(),
  createdAt: timestamp({ withTimezone: true }).notNull(),
});

export function openDb(scope, url) {
  const pool = new pg.Pool({ connectionString: url, max: 8 });
  scope.defer(() => pool.end());
  return drizzle(pool, { casing: 'snake_case' });
}

/*
 * Each opens one node. `request()` gives the function with which one request reads a post, and
 * `afterWrite(id)` is what the application awaits after its commit. With `isShared`, several nodes read a key again and again.
 */

async function breakwater(scope, { url, redis }) {
  const cache = await openCache({ database: openDb(scope, url), redisUrl: redis.url });
  scope.defer(() => cache.close());
  const cached = cache.table(posts);
  await cache.filtersBuilt();
  return {
    request() {
      const loader = cached.loader();
      return (id) => loader.load(id);
    },
    afterWrite: () => cache.settle(),
    queries: () => cache.stats.queries,
  };
}

/** The cheapest way to get the same rows back from BentoCache. Its default gives the date as a string. */
const serializer = {
  serialize: JSON.stringify,
  deserialize(text) {
    const entry = JSON.parse(text);
    if (entry.value) entry.value.createdAt = new Date(entry.value.createdAt);
    return entry;
  },
};

/**
 * Tuned past its defaults: memory holds objects and not JSON, Redis commands are pipelined, a fill
 * sends no bus message, and the statement is prepared. With `batches`, the misses of one turn share it.
 */
async function bentoCache(scope, { url, redis }, { isShared, batches }) {
  const connection = new Redis(redis.url, { enableAutoPipelining: true });
  const store = bentostore()
    // With objects in memory, 1.6.1 throws on the second read of a key that came from Redis.
    .useL1Layer(memoryDriver({ maxItems: 100_000, serialize: isShared }))
    .useL2Layer(redisDriver({ connection }))
    .useBus(redisBusDriver({ connection: { host: '127.0.0.1', port: redis.port } }));
  const bento = new BentoCache({ default: 'posts', stores: { posts: store }, ttl: 30 * 60_000, serializer });
  const cache = bento.use('posts');
  scope.defer(() => bento.disconnectAll());
  await connection.ping();

  const byIds = openDb(scope, url)
    .select()
    .from(posts)
    .where(sql`${posts.id} = any(${sql.placeholder('ids')})`)
    .prepare('posts');
  let queries = 0;
  const misses = new DataLoader(
    async (ids) => {
      queries++;
      const rows = new Map((await byIds.execute({ ids })).map((row) => [row.id, row]));
      return ids.map((id) => rows.get(id) ?? null);
    },
    { cache: false, batch: batches },
  );
  const read = (id) =>
    cache.getOrSet({ key: `post:${id}`, factory: () => misses.load(id), skipBusNotify: true });
  return {
    request: () => read,
    afterWrite: (id) => cache.delete({ key: `post:${id}` }),
    queries: () => queries,
  };
}

export const CACHES = {
  Breakwater: breakwater,
  BentoCache: (scope, stack, options) => bentoCache(scope, stack, { ...options, batches: false }),
  'BentoCache with DataLoader': (scope, stack, options) =>
    bentoCache(scope, stack, { ...options, batches: true }),
};
