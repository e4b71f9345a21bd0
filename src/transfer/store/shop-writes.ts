import { getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import { OWN_COLUMNS, WRITTEN_COLUMNS } from './columns.js';
import { columnList, idsParam, jsonParam } from './sql.js';

/** What a new shop gets where its record says nothing. */
const DEFAULTS = new Map(
  Object.values(getTableColumns(shops))
    .filter((column) => column.default !== undefined)
    .map((column) => [
      column.name,
      is(column.default, SQL) ? column.default : sql.param(column.default, column),
    ]),
);

export async function insertShops(tx: Db, rows: Values[], keepIds: boolean): Promise<void> {
  const names = [...WRITTEN_COLUMNS, ...(keepIds ? OWN_COLUMNS : [])];
  const values = names.map((name) =>
    DEFAULTS.has(name) ? sql`coalesce(${sql.identifier(name)}, ${DEFAULTS.get(name)})` : sql.identifier(name),
  );
  await tx.execute(sql`insert into ${shops} (${columnList(names)}) select ${sql.join(values, sql`, `)}
    from json_populate_recordset(null::shops, ${JSON.stringify(rows)}::text::json)`);
}

/** Each item has a shop's `id` and the columns to set. */
export async function updateShops(tx: Db, changes: Values[]): Promise<void> {
  const columns = columnList(WRITTEN_COLUMNS);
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
