import { getTableColumns, is, SQL, sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import type { OnProgress, Values } from '../files/record-file.js';
import { columnList, jsonParam } from './sql.js';
import { DATA_COLUMNS, IS_NEW, OWN_COLUMNS, type Staging } from './staging.js';
import { SLICE_ROWS } from './steps.js';

/** Enough that the change log notes the table, and not each row. */
const INSERT_ROWS = 60_000;
/** What a new shop gets where its record says nothing. */
const DEFAULTS = new Map(
  Object.values(getTableColumns(shops))
    .filter((column) => column.default !== undefined)
    .map((column) => [
      column.name,
      is(column.default, SQL) ? column.default : sql.param(column.default, column),
    ]),
);

export async function deleteMissing(
  { steps }: Staging,
  count: number,
  onProgress: OnProgress,
): Promise<void> {
  if (steps.isSliced) await steps.db.execute(sql`create index on import_missing (id)`);
  let done = 0;
  for await (const { condition } of steps.slices(
    sql`id`,
    sql`import_missing where true`,
    SLICE_ROWS.written,
  )) {
    onProgress(done / count);
    const missing = sql`select id from import_missing where ${condition}`;
    await steps.write((tx) =>
      tx.execute(sql`delete from ${shops} where id in (${missing}) and ${condition}`),
    );
    done += SLICE_ROWS.written;
  }
}

/** Inserts the records that matched nothing, in the file's order. `categoryIds` replaces those that were only proposed. */
export async function insertNew(
  staging: Staging,
  keepIds: boolean,
  categoryIds: Record<string, string>,
  lastLine: number,
  onProgress: OnProgress,
): Promise<void> {
  const names = [...DATA_COLUMNS, 'imported_values', ...(keepIds ? OWN_COLUMNS : [])];
  const values = names.map((name) => {
    if (name === 'source' || name === 'external_id') return sql.raw(`r.${name}`);
    // An export does not say who hid a shop. As an edit, that outlasts a feed which calls it public.
    if (name === 'imported_values' && staging.isExport)
      return sql`case when f.hidden and r.source is not null then '{"hidden": false}'::jsonb end`;
    if (name === 'category_ids' && Object.keys(categoryIds).length > 0)
      return sql`array(select coalesce((${jsonParam(categoryIds)} ->> given::text)::bigint, given) from unnest(f.category_ids) given)`;
    const given = sql.raw(`f.${name}`);
    return DEFAULTS.has(name) ? sql`coalesce(${given}, ${DEFAULTS.get(name)})` : given;
  });
  onProgress(0);
  for await (const { condition, last } of staging.slices(IS_NEW, SLICE_ROWS.written, INSERT_ROWS)) {
    const insert = sql`insert into ${shops} (${columnList(names)})
      select ${sql.join(values, sql`, `)}
      from import_rows r, jsonb_populate_record(null::shops, ${sql.raw(keepIds ? 'r.fields || r.identity' : 'r.fields')}) f
      where ${IS_NEW} and ${condition}
      order by r.line`;
    await staging.steps.write((tx) => tx.execute(insert));
    onProgress(last / lastLine);
  }
}

/** Each item has a shop's `id` and the columns to set. */
export async function updateShops(tx: Db, changes: Values[]): Promise<void> {
  const columns = columnList([...DATA_COLUMNS, 'imported_values']);
  const ids = changes.map((change) => String(change.id));
  await tx.execute(sql`update ${shops} s
    set (${columns}) = (select ${columns} from jsonb_populate_record(s, given.changes))
    from jsonb_array_elements(${jsonParam(changes)}) given(changes)
    where s.id = (given.changes ->> 'id')::bigint and s.id = any(${sql.param(ids)}::bigint[])`);
}
