import type { Casing } from 'drizzle-orm';
import { integer, pgTable } from 'drizzle-orm/pg-core';
import type { AnyDb } from './database.js';

const probe = pgTable('probe', { one_twoThree: integer() });

/** Drizzle does not show an instance's `casing` option, but the SQL that it writes does. */
export function casingOf(db: AnyDb): Casing | undefined {
  const { sql } = db.select().from(probe).toSQL();
  if (sql.includes('one_two_three')) return 'snake_case';
  return sql.includes('oneTwoThree') ? 'camelCase' : undefined;
}
