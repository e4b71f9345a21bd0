import { pgTable, text } from 'drizzle-orm/pg-core';

/** The name without case, accents or width. Postgres generates it, and a shop's row leaves it out. */
export const { searchName } = pgTable('shops', { searchName: text('search_name') });
