import { type SQL, sql } from 'drizzle-orm';
import { type PgColumn, pgTable, text } from 'drizzle-orm/pg-core';
import { shops } from '../tables.js';

/** The name without case, accents or width. Postgres generates it, and a shop's row leaves it out. */
export const { searchName } = pgTable('shops', { searchName: text('search_name') });

/** `shops` with its id and these columns. Reading another is then an error, not a stale result. Postgres flattens it. */
export function onlyColumns(columns: readonly PgColumn[]): SQL {
  return sql`(select ${sql.join([shops.id, ...columns], sql`, `)} from ${shops}) shops`;
}
