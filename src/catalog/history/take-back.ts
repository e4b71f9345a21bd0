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
  // Those that have been deleted stay off.
  const categoryIds = sql`array(
    select category.id from unnest(was.category_ids) with ordinality given (id, place)
    join ${categories} category on category.id = coalesce((${restoredIds}::text::jsonb ->> given.id::text)::bigint, given.id)
    group by category.id order by min(given.place))`;
  if (updated.length > 0) await revertUpdates(tx, scope, updated, categoryIds);
  if (deleted.length > 0) await restoreDeleted(tx, scope, deleted, categoryIds);
}

const isChosen = (changes: ShopChange[]): SQL =>
  sql`s.id = any(${sql.param(changes.map(({ shopId }) => shopId))}::bigint[])`;

/** A row for each change, with its `shop_id` and the values `before` it. */
function rowsFor(changes: ShopChange[]): SQL {
  const given = JSON.stringify(changes.map(({ shopId, revisions: ids }) => ({ shop_id: shopId, ids })));
  return sql`(select shop_id, ${valuesBefore(sql`given.ids`)} as before
    from json_to_recordset(${given}::text::json) given (shop_id bigint, ids bigint[]) offset 0)`;
}

/** For each column, its value in `replaced`, or else that of the row `was`. */
function valuesOf(columns: string[], replaced: Record<string, SQL>): SQL {
  return sql.join(
    columns.map((column) => (Object.hasOwn(replaced, column) ? replaced[column] : listOf([column], 'was.'))),
    sql`, `,
  );
}

async function revertUpdates(
  tx: Db,
  scope: UndoScope,
  changes: ShopChange[],
  categoryIds: SQL,
): Promise<void> {
  // An action that deleted a shop and added one with its id has changed the time of creation too.
  const columns = [...RECORDED.keys(), 'created_at', ...(scope.asImport ? ['imported_values'] : [])];
  const values = valuesOf(columns, {
    category_ids: sql`case when c.before ? 'category_ids' then ${categoryIds} else was.category_ids end`,
  });
  const was = sql`jsonb_populate_record(s.*, c.before) was`;
  const written = await rowsOf<{ id: string }>(
    tx,
    sql`update ${shops} s set (${listOf(columns)}) = (select ${values} from ${was})
      from ${rowsFor(changes)} c where s.id = c.shop_id and ${isChosen(changes)} and case
        when c.before ?| '{source,external_id}' then not exists (
          select from ${was} join ${shops} other using (source, external_id) where other.id <> s.id)
        when c.before - 'imported_values' - 'category_ids' = '{}' and c.before -> 'category_ids' @> to_jsonb(s.category_ids) then (
          select was.category_ids = s.category_ids or ${categoryIds} <> s.category_ids from ${was})
        else true end
      returning s.id::text`,
  );
  for (const change of others(changes, written))
    change.obstacle = change.needsCategories ? 'categories' : 'taken';
}

async function restoreDeleted(
  tx: Db,
  scope: UndoScope,
  changes: ShopChange[],
  categoryIds: SQL,
): Promise<void> {
  const deletion = sql`select ${beforeOf('r')} from ${revisions} r where id = ${changes[0]?.revisions.at(-1)}::bigint`;
  const columns = await writableColumns(tx, 'shops', deletion);
  const values = valuesOf(columns, {
    category_ids: categoryIds,
    // An import knows the samples that nobody has edited by their version.
    version: scope.asImport ? sql`was.version` : sql`was.version + 1`,
    updated_at: sql`now()`,
  });
  const written = await rowsOf<{ id: string }>(
    tx,
    sql`with restored as (
        insert into ${shops} (${listOf(columns)}) overriding system value
        select ${values} from ${rowsFor(changes)} c, jsonb_populate_record(null::${shops}, c.before) was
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
