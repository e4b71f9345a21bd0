import { createHash } from 'node:crypto';
import { eq, getTableColumns, sql } from 'drizzle-orm';
import { bigint, pgSchema, text, timestamp } from 'drizzle-orm/pg-core';
import { BreakwaterError } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { sqlState } from '../db/errors.js';
import { signedBy } from './author.js';
import type { ShopColumns } from './inputs.js';
import { type Shop, shops } from './tables.js';

const CONSTRAINT_VIOLATIONS = '23';
const KEYS_KEPT = sql`interval '7 days'`;

const idempotencyKeys = pgSchema('breakwater').table('idempotency_keys', {
  id: text('id').primaryKey(),
  inputHash: text('input_hash').notNull(),
  shopId: bigint('shop_id', { mode: 'bigint' }).notNull(),
  at: timestamp('at', { withTimezone: true }).notNull().defaultNow(),
});

/**
 * Adds a shop, unless its author has used the key before. The key is stored by the same statement, so of two that
 * race, the second waits for the first and then fails whole.
 */
export async function createShop(
  db: Db,
  columns: ShopColumns,
  author: string,
  key?: string,
): Promise<Shop[]> {
  const insert = db.insert(shops).values(columns);
  if (key === undefined) return insert.returning({ ...getTableColumns(shops), ...signedBy(author) });

  const [id, inputHash] = [hashOf([author, key]), hashOf(columns)];
  const added = db.$with('added').as(insert.returning());
  const remembered = db
    .$with('remembered', {})
    .as(sql`insert into ${idempotencyKeys} (id, input_hash, shop_id)
    select ${id}, ${inputHash}, id from added returning ${signedBy(author).author}`);
  try {
    return await db.with(added, remembered).select().from(added);
  } catch (error) {
    // The first shop may be what makes this one invalid, and a category may have gone since.
    if (!sqlState(error)?.startsWith(CONSTRAINT_VIOLATIONS)) throw error;
    const [earlier] = await db
      .select({ inputHash: idempotencyKeys.inputHash, shop: shops })
      .from(idempotencyKeys)
      .leftJoin(shops, eq(shops.id, idempotencyKeys.shopId))
      .where(eq(idempotencyKeys.id, id));
    if (!earlier) throw error;
    if (earlier.shop && earlier.inputHash === inputHash) return [earlier.shop];
    const which = earlier.shop ? 'from another input' : 'that has been deleted since';
    const message = `This idempotencyKey has already made a shop ${which}. Nothing was changed.`;
    throw new BreakwaterError('CONFLICT', message, { fields: { idempotencyKey: message } });
  }
}

export async function forgetOldKeys(db: Db): Promise<void> {
  await db.delete(idempotencyKeys).where(sql`${idempotencyKeys.at} < now() - ${KEYS_KEPT}`);
}

/** The order of an object's keys does not count. */
function hashOf(value: unknown): string {
  const json = JSON.stringify(value, (_, each: unknown) => {
    if (typeof each === 'bigint') return String(each);
    const isObject = typeof each === 'object' && each !== null && !Array.isArray(each);
    return isObject ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each;
  });
  return createHash('sha256').update(json).digest('base64url');
}
