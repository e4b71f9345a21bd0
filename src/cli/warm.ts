import { setTimeout as sleep } from 'node:timers/promises';
import { badInput, unavailable } from '../base/errors.js';
import { type Cache, openCache } from '../cache/index.js';
import { Catalog } from '../catalog/catalog.js';
import { type ShopIds, shopIdsIn } from '../catalog/shop-ids.js';
import { checkId } from '../catalog/validation.js';
import { withConnection } from '../db/database.js';
import { withDatabase } from './database.js';
import { createLogger } from './logger.js';
import { progressBar } from './progress.js';
import { type Settings, tuningOf } from './settings.js';

export interface WarmOptions {
  category?: string;
  all?: boolean;
  /** Shops a second. */
  rate: number;
}

/** Reads shops as a node would, which leaves them in Redis for the nodes that serve. */
export async function warm(
  settings: Settings,
  ids: string[],
  { category, all, rate }: WarmOptions,
): Promise<void> {
  if ([ids.length > 0, category, all].filter(Boolean).length !== 1)
    throw badInput('Give shop ids, --category or --all.');
  if (!settings.REDIS_URL)
    throw badInput('Warming fills the Redis that the nodes share, so it needs REDIS_URL.');
  const listed = [...new Set(ids.map(checkId))];

  await withDatabase(settings, async (database) => {
    const cache = await openCache({
      ...tuningOf(settings),
      // Nothing reads from this process's memory.
      memoryBytes: 1,
      audit: false,
      database,
      redisUrl: settings.REDIS_URL,
      logger: createLogger(settings),
    });
    try {
      if (!cache.redis?.connected) throw unavailable('Cannot reach the server in REDIS_URL.');
      const catalog = new Catalog(cache, { bloom: false });
      const found = await withConnection(database, async (db) =>
        loadShops(cache, catalog, listed.length > 0 ? listed : await shopIdsIn(db, category), rate),
      );
      const absent = listed.length > found ? ` ${listed.length - found} of the ids do not exist.` : '';
      process.stdout.write(`Warmed ${found} shops.${absent}\n`);
    } finally {
      await cache.close();
    }
  });
}

/** Returns how many of the shops exist. */
async function loadShops(cache: Cache, catalog: Catalog, ids: ShopIds, rate: number): Promise<number> {
  const batchSize = Math.min(Math.ceil(rate / 10), 200);
  const bar = progressBar(ids.length, 'Warming');
  let found = 0;
  let batch: string[] = [];

  const flush = async (): Promise<void> => {
    const paced = sleep((1000 * batch.length) / rate);
    const errorsBefore = cache.stats.redisErrors;
    const reads = cache.reads();
    const shops = (await Promise.all(batch.map((id) => catalog.shops.get(reads, id)))).filter(
      (shop) => shop !== null,
    );
    await catalog.existingCategories(reads, [...new Set(shops.flatMap((shop) => shop.categoryIds))]);
    if (cache.stats.redisErrors > errorsBefore)
      throw unavailable(`Redis failed after ${found} shops had been warmed.`);
    found += shops.length;
    bar.increment(batch.length);
    batch = [];
    await paced;
  };

  try {
    for await (const id of ids) if (batch.push(id) === batchSize) await flush();
    await flush();
    return found;
  } finally {
    bar.stop();
  }
}
