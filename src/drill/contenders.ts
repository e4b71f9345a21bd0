import { once } from 'node:events';
import { eq } from 'drizzle-orm';
import { Redis } from 'ioredis';
import { openCache } from '../cache/index.js';
import { Catalog } from '../catalog/catalog.js';
import { shops } from '../catalog/tables.js';
import type { Db } from '../db/database.js';
import type { Probe } from './probe.js';

/** One node of a contender. A shop's version stands for its content. */
export interface DrillNode {
  read(id: number): Promise<number | null>;
  write(id: number): Promise<number>;
  redisIsUp(): boolean;
  close(): Promise<void>;
}

export type Contender = (probe: Probe, redisSocket: string, ttl: number) => Promise<DrillNode>;

const silent = { info(): void {}, warn(): void {}, error(): void {} };

function change(db: Db, id: number): Promise<{ id: bigint; version: number }[]> {
  return db
    .update(shops)
    .set({ phone: String(Math.random()) })
    .where(eq(shops.id, BigInt(id)))
    .returning({ id: shops.id, version: shops.version });
}

/** The textbook pattern, done properly: it deletes after the commit, and goes on without Redis. */
export const cacheAside: Contender = async ({ db }, redisSocket, ttl) => {
  const redis = new Redis(redisSocket, {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => 100,
  });
  const ignore = (): null => null;
  await once(redis.on('error', ignore), 'ready');
  return {
    async read(id) {
      const cached = await redis.get(`shop:${id}`).catch(ignore);
      if (cached) return Number(cached);
      const [shop] = await db
        .select({ version: shops.version })
        .from(shops)
        .where(eq(shops.id, BigInt(id)));
      if (shop) await redis.set(`shop:${id}`, shop.version, 'PX', ttl).catch(ignore);
      return shop?.version ?? null;
    },
    async write(id) {
      const [shop] = await change(db, id);
      await redis.del(`shop:${id}`).catch(ignore);
      return shop?.version ?? 0;
    },
    redisIsUp: () => redis.status === 'ready',
    close: async () => redis.disconnect(),
  };
};

export const breakwater: Contender = async ({ database }, redisUrl, ttl) => {
  // The audit's queries would be counted as loads.
  const cache = await openCache({ database, redisUrl, ttl, audit: false, logger: silent });
  const catalog = new Catalog(cache);
  await cache.filtersBuilt();
  return {
    read: async (id) => (await catalog.shops.get(cache.reads(), id))?.version ?? null,
    write: async (id) => (await catalog.shops.write((db) => change(db, id)))[0]?.version ?? 0,
    redisIsUp: () => cache.redis?.connected ?? false,
    close: () => cache.close(),
  };
};
