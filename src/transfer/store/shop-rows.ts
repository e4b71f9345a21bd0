import { getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { listOf, RECORDED } from '../../catalog/history/tables.js';
import type { ShopFieldName } from '../../catalog/shop-fields.js';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import { idsParam, jsonParam } from './sql.js';

const COLUMNS = getTableColumns(shops);
export const WRITTEN_COLUMNS = [...RECORDED.keys(), 'imported_values'];
export const OWN_COLUMNS = ['id', 'version', 'created_at', 'updated_at'];

/** A record in the terms of the table. */
export interface ShopRecord {
  line: number;
  source: string | null;
  external_id: string | null;
  /** Keyed by column. */
  fields: Values;
  /** The id, version and times that an export gave it, as far as they can still be read. An id that was cleared is null. */
  identity?: Values | undefined;
}

/** Renames a shop's properties to the table's columns. */
export function toColumns(properties: Values): Values {
  const columns: Values = {};
  for (const property in properties) columns[COLUMNS[property as ShopFieldName].name] = properties[property];
  return columns;
}

/** What a new shop gets where its record says nothing. */
const DEFAULTS = new Map<string, unknown>();
for (const column of Object.values(COLUMNS).filter((each) => each.default !== undefined))
  DEFAULTS.set(column.name, is(column.default, SQL) ? column.default : sql.param(column.default, column));

/** So many are inserted at once that the change log notes the table, and not each row. Large records make fewer. */
const STATEMENT = { rows: 60_000, length: 32 * 2 ** 20 };

/** Gives a function that gathers new shops as text, while Postgres inserts the earlier ones. With `isLast` it waits for all. */
export function shopInserter(keepIds: boolean): (tx: Db, rows: Values[], isLast: boolean) => Promise<void> {
  const names = [...WRITTEN_COLUMNS, ...(keepIds ? OWN_COLUMNS : [])];
  const values = names.map((name) =>
    DEFAULTS.has(name) ? sql`coalesce(${sql.identifier(name)}, ${DEFAULTS.get(name)})` : sql.identifier(name),
  );
  let [json, count, inserted] = ['', 0, Promise.resolve<unknown>(0)];
  return async (tx, rows, isLast) => {
    json += `${json ? ',' : '['}${JSON.stringify(rows).slice(1, -1)}`;
    count += rows.length;
    if (!isLast && count < STATEMENT.rows && json.length < STATEMENT.length) return;
    await inserted;
    inserted = tx
      .execute(sql`insert into ${shops} (${listOf(names)}) select ${sql.join(values, sql`, `)}
      from json_populate_recordset(null::shops, ${`${json}]`}::text::json)`)
      .execute();
    [json, count] = ['', 0];
    // Its failure surfaces at the next await of it.
    inserted.catch(() => {});
    if (isLast) await inserted;
  };
}

/** Each item has a shop's `id` and the columns to set. */
export async function updateShops(tx: Db, changes: Values[]): Promise<void> {
  const columns = listOf(WRITTEN_COLUMNS);
  await tx.execute(sql`update ${shops} s
    set (${columns}) = (select ${columns} from jsonb_populate_record(s, given.changes))
    from jsonb_array_elements(${jsonParam(changes)}) given(changes)
    where s.id = (given.changes ->> 'id')::bigint and s.id = any(${idsParam(changes.map(({ id }) => id))})`);
}

/** Refreshes the planner's statistics from a small sample, which is all that a slice has time for. */
export async function analyzeShops(tx: Db): Promise<void> {
  await tx.execute(sql`set local default_statistics_target = 10`);
  await tx.execute(sql`analyze (skip_locked) ${shops}`);
}
