import { and, eq, gt, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { unavailable } from '../../base/errors.js';
import type { Db } from '../../db/database.js';
import { type Category, categories, type Shop, shops } from '../tables.js';
import { advance, entriesAfter, type Head, type Mark, requireRow, STEP_ROWS, type Stream } from './stream.js';

/** How far a follower has come. */
export interface FeedCursor {
  readonly mark: Mark;
  /** The stream's last row once its shops had been read. Without that row they may show changes that were lost. */
  readonly witness: Head;
  /** Set while it is being given every shop, which comes before the changes after `mark`. */
  readonly lastListedId: string | undefined;
}

/** The cache may be a moment behind plain SQL, and a follower would keep what it said for good. */
export type ShopWithCategories = Shop & { readonly categories: Category[] };

export function hasCategories(shop: Shop): shop is ShopWithCategories {
  return (shop as Partial<ShopWithCategories>).categories !== undefined;
}

export interface Change {
  readonly shopId: string;
  readonly shop: ShopWithCategories | null;
}

export interface FeedPage {
  readonly items: Change[];
  readonly cursor: FeedCursor;
  readonly hasMore: boolean;
}

/** Whatever a new follower leaves unnumbered it is given twice. */
const FIRST_STEP_ROWS = 20 * STEP_ROWS;

/**
 * Every commit gets its place in the stream after it has become visible, and its shops are read later still.
 * So a follower who reaches the end has read each shop since its last change.
 */
export async function readPage(
  db: Db,
  stream: Stream,
  after: FeedCursor | undefined,
  count: number,
): Promise<FeedPage> {
  const before = await advance(db, stream, after ? STEP_ROWS : FIRST_STEP_ROWS);
  if (after && after.witness.token !== before.head.token) await requireRow(db, stream, after.witness);
  const from = after ?? {
    mark: { position: before.head.position, offset: 0 },
    witness: before.head,
    lastListedId: '0',
  };
  if (from.lastListedId === undefined && from.mark.position === before.head.position)
    return { items: [], cursor: from, hasMore: false };

  const { items, ...next } = await (from.lastListedId === undefined
    ? changedShops(db, stream, from.mark, count)
    : everyShop(db, stream, from.mark, from.lastListedId, count));
  const { head, server } = await advance(db, stream);
  if (server !== before.server) throw unavailable('The database restarted while this page was read.');
  // What has committed since this page began does not count, or under steady writes a follower would never rest.
  const hasMore =
    next.lastListedId !== undefined || next.mark.position < before.head.position || before.isPartial;
  return { items, cursor: { ...next, witness: head }, hasMore };
}

type Step = Omit<FeedCursor, 'witness'> & { items: Change[] };

async function everyShop(db: Db, stream: Stream, mark: Mark, afterId: string, count: number): Promise<Step> {
  const found = await visibleShops(db, stream, gt(shops.id, BigInt(afterId)), count + 1);
  const items = found.slice(0, count).map((shop) => ({ shopId: String(shop.id), shop }));
  return { items, mark, lastListedId: found.length > count ? items.at(-1)?.shopId : undefined };
}

async function changedShops(db: Db, stream: Stream, mark: Mark, count: number): Promise<Step> {
  const { removals, end } = await entriesAfter(db, stream, mark, count);
  const found = await visibleShops(db, stream, isAmong(shops.id, removals.keys()), count);
  const byId = new Map(found.map((shop) => [String(shop.id), shop]));
  // A shop that is out of sight now has a removal of its own, if anyone ever saw it.
  const items = [...removals]
    .filter(([shopId, isRemoval]) => isRemoval || byId.has(shopId))
    .map(([shopId]) => ({ shopId, shop: byId.get(shopId) ?? null }));
  return { items, mark: end, lastListedId: undefined };
}

async function visibleShops(
  db: Db,
  stream: Stream,
  where: SQL,
  limit: number,
): Promise<ShopWithCategories[]> {
  const rows = await db
    .select()
    .from(shops)
    .where(and(where, stream === 'public' ? eq(shops.hidden, false) : undefined))
    .orderBy(shops.id)
    .limit(limit);
  const used = new Set(rows.flatMap(({ categoryIds }) => categoryIds));
  const found = used.size > 0 ? await db.select().from(categories).where(isAmong(categories.id, used)) : [];
  const byId = new Map(found.map((category) => [category.id, category]));
  return rows.map((row) => ({ ...row, categories: row.categoryIds.flatMap((id) => byId.get(id) ?? []) }));
}

function isAmong(column: PgColumn, ids: Iterable<bigint | string>): SQL {
  return sql`${column} = any(${sql.param(Array.from(ids, String))}::bigint[])`;
}
