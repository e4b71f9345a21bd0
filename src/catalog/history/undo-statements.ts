import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { categories, shops } from '../tables.js';
import { existingCategories, listOf, restorableColumns, valuesOf } from './restore.js';
import { RECORDED, revisions } from './tables.js';

// The first three take the ids of revisions whose shops are locked, and give those that they undid.

/** It skips a shop whose old source and externalId another has taken. */
export function revertUpdates(tx: Db, ids: string[]): Promise<string[]> {
  const columns = [...RECORDED.keys(), 'imported_values'];
  const values = valuesOf(columns, { category_ids: existingCategories(sql`was.category_ids`) });
  const isFree = sql`case when r.before ?| '{source,external_id}' then not exists (
    select from jsonb_populate_record(s.*, r.before) was join ${shops} other using (source, external_id)) else true end`;
  return undo(
    tx,
    ids,
    sql`update ${shops} s set (${listOf(columns)}) = (select ${values} from jsonb_populate_record(s.*, r.before) was)
      from ${revisions} r where ${chosen(ids)} and s.id = r.shop_id and ${isFree} returning r.id::text`,
  );
}

export function removeCreated(tx: Db, ids: string[]): Promise<string[]> {
  return undo(
    tx,
    ids,
    sql`delete from ${shops} s using ${revisions} r where ${chosen(ids)} and s.id = r.shop_id returning r.id::text`,
  );
}

/** They keep their versions, by which an import knows the samples that nobody has edited. */
export async function restoreDeleted(tx: Db, ids: string[]): Promise<string[]> {
  if (!ids[0]) return [];
  const columns = await restorableColumns(tx, ids[0]);
  // A category that the import removed is found by its name, since another may have taken its id.
  const categoryIds = sql`array(
    select case when e.id is null then given.id else c.id end from unnest(was.category_ids) with ordinality given (id, place)
    left join breakwater.import_effects e
      on (e.import_id, e.effect, (e.content ->> 'id')::bigint) = (r.import_id, 'removed category', given.id)
    left join ${categories} c on lower(c.name) = lower(e.content ->> 'name') order by given.place)`;
  const values = valuesOf(columns, { category_ids: existingCategories(categoryIds), updated_at: sql`now()` });
  return undo(
    tx,
    ids,
    sql`with restored as (
        insert into ${shops} (${listOf(columns)}) overriding system value
        select ${values} from ${revisions} r, jsonb_populate_record(null::${shops}, r.before) was
        where ${chosen(ids)} and not exists (
          select from breakwater.deleted_shops where id = r.shop_id and not (traits ? 'may_return' and was.hidden))
        on conflict do nothing returning id
      ), forgotten as (
        delete from breakwater.deleted_shops where id in (select id from restored)
      ) select r.id::text from ${revisions} r where ${chosen(ids)} and r.shop_id in (select id from restored)`,
  );
}

/** Takes back what the import did besides shops. Doing it again changes nothing. */
export async function undoEffects(tx: Db, importId: string): Promise<void> {
  const effects = (effect: string): SQL =>
    sql`(select content from breakwater.import_effects where import_id = ${importId}::bigint and effect = ${effect}) e`;
  const added = sql`select c.id from ${effects('added category')} join ${categories} c
    on c.id = (e.content ->> 'id')::bigint and to_jsonb(c.*) - 'former_names' = e.content - 'former_names'`;
  // Whoever gives a shop one of them holds a lock on it, so the delete sees that shop.
  await tx.execute(sql`${added} for update of c`);
  await tx.execute(sql`delete from ${categories} where id in (${added})
    and id not in (select distinct unnest(category_ids) from ${shops})`);

  // One whose id has been taken gets a new one.
  const withoutId = sql`name, icon, sort, import_key, imported_values`;
  for (const columns of [sql`id, ${withoutId}`, withoutId]) {
    await tx.execute(sql`insert into ${categories} (${columns})
      select ${columns} from ${effects('removed category')}, jsonb_populate_record(null::${categories}, e.content) was
      where not exists (select from ${categories} where lower(name) = lower(was.name)) on conflict do nothing`);
  }
  await tx.execute(sql`insert into breakwater.deleted_shops
    select was.* from ${effects('forgot deletion')}, jsonb_populate_record(null::breakwater.deleted_shops, e.content) was
    where not exists (select from ${shops} where id = was.id) on conflict do nothing`);
}

function chosen(ids: string[]): SQL {
  return sql`r.id = any(${sql.param(ids)}::bigint[])`;
}

async function undo(tx: Db, ids: string[], statement: SQL): Promise<string[]> {
  return ids.length === 0 ? [] : (await rowsOf<{ id: string }>(tx, statement)).map(({ id }) => id);
}
