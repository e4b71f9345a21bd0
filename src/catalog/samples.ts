import { and, eq, inArray, isNull, or, sql } from 'drizzle-orm';
import type { Db } from '../db/database.js';
import { signedBy } from './author.js';
import { categories, shops } from './tables.js';

const TRADES = [
  { category: 'Cafés', sign: 'Café', price: 6, hours: '07:30-17:00' },
  { category: 'Bakeries', sign: 'Bakery', price: 5, hours: '06:00-14:00' },
  { category: 'Bookshops', sign: 'Books', price: 18, hours: '10:00-18:00' },
  { category: 'Restaurants', sign: 'Hot Pot 火锅', price: 32, hours: '12:00-23:00' },
  { category: 'Bicycles', sign: 'Cycles', price: 45, hours: '09:00-18:00' },
];
const NAMESAKES = 'Anchor Bollard Capstan Driftwood Estuary Foghorn Gannet Halyard Inlet Jetty'.split(' ');
const AREAS = ['Old Harbour', 'North Quay', 'Ropewalk'];
const TOWN = 'Port Example';

export const SAMPLE_SOURCE = 'sample';

const CATEGORIES = TRADES.map(({ category }, sort) => ({ name: category, sort }));
const SHOPS = NAMESAKES.flatMap((namesake, street) =>
  TRADES.map(({ sign, price, hours }, trade) => {
    const n = street * TRADES.length + trade;
    return {
      name: `${namesake} ${sign}`,
      address: `${2 * trade + 1} ${namesake} Street`,
      area: AREAS[street % AREAS.length],
      city: TOWN,
      latitude: (50_360 + ((n * 7) % 23)) / 1000,
      longitude: (-4150 + ((n * 11) % 37)) / 1000,
      website: `https://example.com/shops/${n + 1}`,
      openHours: hours,
      avgPrice: price + (n % 7),
      currency: 'GBP',
      rating: (50 - ((n * 13) % 19)) / 10,
      reviewCount: 12 + ((n * 37) % 400),
      source: SAMPLE_SOURCE,
      externalId: String(n + 1),
    };
  }),
);

/** Fifty invented shops in an invented town, for a first start with nothing to show. */
export async function addSampleShops(db: Db): Promise<void> {
  const added = await db.insert(categories).values(CATEGORIES).returning();
  const idsOfTrade = added.map(({ id }) => [id]);
  await db
    .insert(shops)
    .values(SHOPS.map((shop, n) => ({ ...shop, categoryIds: idsOfTrade[n % TRADES.length] })))
    .returning(signedBy(SAMPLE_SOURCE));
}

/** Removes the samples that were never edited, and those of their categories that are unedited and then unused. */
export async function removeSampleShops(db: Db): Promise<bigint[]> {
  const removed = await db
    .delete(shops)
    .where(
      and(
        // A file named sample.csv gives its shops this source too.
        eq(shops.source, SAMPLE_SOURCE),
        eq(shops.city, TOWN),
        inArray(
          shops.name,
          SHOPS.map(({ name }) => name),
        ),
        eq(shops.version, 1),
      ),
    )
    .returning({ id: shops.id, categoryIds: shops.categoryIds });
  if (removed.length === 0) return [];
  await db.delete(categories).where(
    and(
      inArray(
        categories.id,
        removed.flatMap(({ categoryIds }) => categoryIds),
      ),
      or(...CATEGORIES.map(({ name, sort }) => and(eq(categories.name, name), eq(categories.sort, sort)))),
      isNull(categories.icon),
      sql`not exists (select from ${shops} where ${shops.categoryIds} @> array[${categories.id}])`,
    ),
  );
  return removed.map(({ id }) => id);
}
