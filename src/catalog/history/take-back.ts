import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { categories, shops } from '../tables.js';
import { type ShopChange, type UndoScope, valuesBefore } from './judge.js';
import { beforeOf, listOf, RECORDED, revisions, writableColumns } from './tables.js';
import { restoreCategories } from './undo-effects.js';

/** Takes back the changes that have no obstacle, and gives one to those that then meet one. */
export async function takeBack(tx: Db, scope: UndoScope, changes: ShopChange[]): Promise<void> {
  const free = changes.filter(({ obstacle }) => !obstacle);
  const [created, updated, deleted] = (['CREATED', 'UPDATED', 'DELETED'] as const).map((kind) =>
    free.filter((change) => change.kind === kind),
  ) as [ShopChange[], ShopChange[], ShopChange[]];

  // In this order, each frees the unique values that the next may need.
  if (created.length > 0) await tx.execute(sql`delete from ${shops} s where ${isChosen(created)}`);
  const restoredIds =
    !scope.isOneRevision && free.some((change) => change.needsCategories)
      ? await restoreCategories(tx, scope.actionId)
      : '{}';
  if (updated.length > 0) await revertUpdates(tx, scope, updated, rowsFor(updated, restoredIds));
  if (deleted.length > 0) await restoreDeleted(tx, scope, deleted, rowsFor(deleted, restoredIds));
}

const isChosen = (changes: ShopChange[]): SQL =>
  sql`s.id = any(${sql.param(changes.map(({ shopId }) => shopId))}::bigint[])`;

/** A row for each change, with its `shop_id`, the values `before` it, and those of its `category_ids` that exist now. */
function rowsFor(changes: ShopChange[], restoredIds: string): SQL {
  const given = JSON.stringify(changes.map(({ shopId, revisions: ids }) => ({ shop_id: shopId, ids })));
  const presentIds = sql`(select coalesce(jsonb_object_agg(id, id), '{}') || coalesce((
      select jsonb_object_agg(key, value) from jsonb_each(${restoredIds}::text::jsonb) join ${categories} on id = value::bigint), '{}')
    from ${categories})`;
  return sql`(select shop_id, before, case when before ? 'category_ids' then array(
      select id from (
        select (${presentIds} -> id)::bigint as id, place from jsonb_array_elements_text(before -> 'category_ids') with ordinality old (id, place) offset 0
      ) present where id is not null group by id order by min(place)) end as category_ids
    from (select shop_id, ${valuesBefore(sql`given.ids`)} as before
      from json_to_recordset(${given}::text::json) given (shop_id bigint, ids bigint[]) offset 0) found offset 0)`;
}

/** For each column, its value in `replaced`, or else that of the row `was`. */
function valuesOf(columns: string[], replaced: Record<string, SQL>): SQL {
  return sql.join(
    columns.map((column) => (Object.hasOwn(replaced, column) ? replaced[column] : listOf([column], 'was.'))),
    sql`, `,
  );
}

async function revertUpdates(tx: Db, scope: UndoScope, changes: ShopChange[], rows: SQL): Promise<void> {
  // An action that deleted a shop and added one with its id has changed the time of creation too.
  const columns = [...RECORDED.keys(), 'created_at', ...(scope.asImport ? ['imported_values'] : [])];
  const values = valuesOf(columns, {
    category_ids: sql`coalesce(c.category_ids, s.category_ids)`,
  });
  const was = sql`jsonb_populate_record(s.*, c.before) was`;
  const written = await rowsOf<{ id: string }>(
    tx,
    sql`update ${shops} s set (${listOf(columns)}) = (select ${values} from ${was})
      from ${rows} c where s.id = c.shop_id and ${isChosen(changes)} and case
        when c.before ?| '{source,external_id}' then not exists (
          select from ${was} join ${shops} other using (source, external_id) where other.id <> s.id)
        when c.before - 'imported_values' - 'category_ids' = '{}' and c.category_ids = s.category_ids
          then c.before -> 'category_ids' = to_jsonb(s.category_ids)
        else true end
      returning s.id::text`,
  );
  for (const change of others(changes, written))
    change.obstacle = change.needsCategories ? 'categories' : 'taken';
}

async function restoreDeleted(tx: Db, scope: UndoScope, changes: ShopChange[], rows: SQL): Promise<void> {
  const deletion = sql`select ${beforeOf('r')} from ${revisions} r where id = ${changes[0]?.revisions.at(-1)}::bigint`;
  const columns = await writableColumns(tx, 'shops', deletion);
  const values = valuesOf(columns, {
    category_ids: sql`c.category_ids`,
    // An import knows the samples that nobody has edited by their version.
    version: scope.asImport ? sql`was.version` : sql`was.version + 1`,
    updated_at: sql`now()`,
  });
  const written = await rowsOf<{ id: string }>(
    tx,
    sql`with restored as (
        insert into ${shops} (${listOf(columns)}) overriding system value
        select ${values} from ${rows} c, jsonb_populate_record(null::${shops}, c.before) was
        on conflict do nothing returning id, source, external_id
      ), forgotten as (
        -- From here on, imports must not take them for deleted.
        delete from breakwater.deleted_shops where id = any(array(
          select id from restored union all
          select (select d.id from breakwater.deleted_shops d where (d.source, d.external_id) = (s.source, s.external_id) and d.id <> s.id limit 1)
          from restored s))
      ) select id::text from restored`,
  );
  for (const change of others(changes, written)) change.obstacle = 'taken';
}

function others(changes: ShopChange[], written: { id: string }[]): ShopChange[] {
  const ids = new Set(written.map(({ id }) => id));
  return changes.filter(({ shopId }) => !ids.has(shopId));
}
