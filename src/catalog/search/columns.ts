import { type SQL, sql } from 'drizzle-orm';
import { customType, type PgColumn, pgTable, text } from 'drizzle-orm/pg-core';
import { shops } from '../tables.js';

const tsvector = customType<{ data: string }>({ dataType: () => 'tsvector' });

/** Postgres generates these, and a shop's row leaves them out. */
export const { sortName, foldedName, searchWords } = pgTable('shops', {
  /** The name without case, accents or width. */
  sortName: text('search_name'),
  /** The name as `fold` gives it, and then its other spellings. */
  foldedName: text('folded_name'),
  /** See lexemes.ts. */
  searchWords: tsvector('search_words'),
});

/** `shops` with its id and these columns. Reading another is then an error, not a stale result. Postgres flattens it. */
export function onlyColumns(columns: readonly PgColumn[], clause?: SQL): SQL {
  return sql`(select ${sql.join([...new Set([shops.id, ...columns])], sql`, `)} from ${shops} ${clause}) shops`;
}

/** A clause for `onlyColumns` that takes about 64 pages of the table. */
export const SAMPLE = sql`tablesample system (least(100, 100.0 * 64 * 8192 / (pg_relation_size('shops') + 1))) repeatable (0) limit 2000`;
