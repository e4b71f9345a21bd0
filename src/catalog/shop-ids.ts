import { and, arrayContains, gt, sql } from 'drizzle-orm';
import { BreakwaterError, quote } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { categories, shops } from './tables.js';

const PAGE_ROWS = 5000;

export type ShopIds = (Iterable<string> | AsyncIterable<string>) & { length: number };

/** The ids of all shops, or of those in the category with this name or id, read a page at a time. */
export async function shopIdsIn(db: Db, category: string | undefined): Promise<ShopIds> {
  const wanted =
    category === undefined ? undefined : arrayContains(shops.categoryIds, [await findCategory(db, category)]);
  return {
    length: await db.$count(shops, wanted),
    async *[Symbol.asyncIterator]() {
      for (let last: bigint | undefined = 0n; last !== undefined; ) {
        const page: { id: bigint }[] = await db
          .select({ id: shops.id })
          .from(shops)
          .where(and(wanted, gt(shops.id, last)))
          .orderBy(shops.id)
          .limit(PAGE_ROWS);
        for (const { id } of page) yield String(id);
        last = page[PAGE_ROWS - 1]?.id;
      }
    },
  };
}

async function findCategory(db: Db, nameOrId: string): Promise<bigint> {
  const isNamed = sql`lower(${categories.name}) = lower(${nameOrId})`;
  const [found] = await db
    .select({ id: categories.id })
    .from(categories)
    .where(sql`${isNamed} or ${categories.id}::text = ${nameOrId}`)
    .orderBy(sql`${isNamed} desc`);
  if (!found) throw new BreakwaterError('NOT_FOUND', `No category has the name or id ${quote(nameOrId)}.`);
  return found.id;
}
