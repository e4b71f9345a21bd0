import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { categories } from '../tables.js';
import { RECORDED, revisions } from './tables.js';

/** A list of columns, each of the row that `prefix` names. */
export function listOf(columns: Iterable<string>, prefix: string = ''): SQL {
  return sql.join(
    [...columns].map((column) => sql`${sql.raw(prefix)}${sql.identifier(column)}`),
    sql`, `,
  );
}

/** A list of category ids without those that have been deleted, in its order. */
export function existingCategories(ids: SQL): SQL {
  return sql`array(select c.id from unnest(${ids}) with ordinality given (id, place) join ${categories} c using (id) order by given.place)`;
}

/** Whether the shop `s` is the one that the revision `r` is of, and not a later one with its id. One that is brought back keeps its time of creation. */
export const IS_SAME_SHOP = sql`coalesce(s.created_at = (
  select (gone.before ->> 'created_at')::timestamptz from ${revisions} gone
  where gone.shop_id = r.shop_id and gone.id > r.id and gone.kind = 'DELETED' order by gone.id limit 1), true)`;

/** The recorded columns of the shop `s` as JSON, in which it differs from how the revision `r` left it. Null if in none. */
export const CHANGED_SINCE = sql`case when exists (select from ${revisions} later where later.shop_id = r.shop_id and later.id > r.id) then (
  select breakwater.differences(present, breakwater.values_after(r.shop_id, r.id, present))
  from (select to_jsonb(recorded.*) as present from (select ${listOf(RECORDED.keys(), 's.')}) recorded offset 0) shop
) end`;

/** The columns that a deletion kept and that can be written now. They include any that a user has added to the table. */
export async function restorableColumns(db: Db, deletionId: string): Promise<string[]> {
  const rows = await rowsOf<{ attname: string }>(
    db,
    sql`select attname from pg_attribute, ${revisions} r
      where attrelid = 'shops'::regclass and attgenerated = '' and r.id = ${deletionId}::bigint and r.before ? attname`,
  );
  return rows.map(({ attname }) => attname);
}

/** For each column, its value in `replaced`, or else that of the row `was`. */
export function valuesOf(columns: string[], replaced: Record<string, SQL>): SQL {
  return sql.join(
    columns.map((column) => (Object.hasOwn(replaced, column) ? replaced[column] : listOf([column], 'was.'))),
    sql`, `,
  );
}
