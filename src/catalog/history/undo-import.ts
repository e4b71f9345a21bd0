import { eq, type SQL, sql } from 'drizzle-orm';
import { BreakwaterError } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { categories, shops } from '../tables.js';
import { isId } from '../validation.js';
import { CHANGED_SINCE, existingCategories, listOf, restorableColumns, valuesOf } from './restore.js';
import { type ImportRecord, imports, RECORDED, revisions } from './tables.js';

export interface KeptShop {
  id: string;
  name: string | null;
}

export interface UndoStep {
  /** The shops that the import had added, changed and deleted, and that are now as before it. */
  removed: number;
  reverted: number;
  restored: number;
  /** Those that were left alone: they have changed since, or another shop has taken their place. */
  kept: KeptShop[];
  /** From 0 to 1. */
  progress: number;
  done: boolean;
}

interface Revision extends KeptShop {
  revision: string;
  kind: 'CREATED' | 'UPDATED' | 'DELETED';
  is_gone: boolean;
  is_edited: boolean;
}

/**
 * Undoes the newest `size` revisions of an import that are not undone yet. Call it until it is `done`, in one
 * transaction or in one for each step. They must be READ COMMITTED, and no import may run meanwhile.
 */
export async function undoImportStep(
  tx: Db,
  importId: string,
  { author = '', size = 5000 }: { author?: string | undefined; size?: number } = {},
): Promise<UndoStep> {
  const record = await lockImport(tx, importId);
  // These changes are not edits, so they leave no trace in what imports remember.
  await tx.execute(
    sql`select set_config('breakwater.importing', 'on', true), set_config('breakwater.author', ${author}, true)`,
  );
  const batch = await lockBatch(tx, record, size);
  const done = batch.length < size;
  const undoable = (kind: Revision['kind']): string[] =>
    batch.filter((each) => each.kind === kind && !each.is_edited).map(({ revision }) => revision);

  // An import deletes, then adds, then updates.
  const reverted = await revertUpdates(tx, undoable('UPDATED'));
  const removed = await removeCreated(tx, undoable('CREATED'));
  if (done || undoable('DELETED').length > 0) await undoEffects(tx, importId);
  const restored = await restoreDeleted(tx, undoable('DELETED'));

  const undoneFrom = BigInt(batch.at(-1)?.revision ?? 0);
  await tx
    .update(imports)
    .set({ undoneFrom, undoneAt: done ? sql`now()` : null })
    .where(eq(imports.id, record.id));
  const undone = new Set([...reverted, ...removed, ...restored]);
  const kept = batch.filter(
    (each) => !undone.has(each.revision) && !(each.kind === 'CREATED' && each.is_gone),
  );
  return {
    removed: removed.length,
    reverted: reverted.length,
    restored: restored.length,
    kept: kept.map(({ id, name }) => ({ id, name })),
    progress: done ? 1 : await progressAt(tx, importId, undoneFrom),
    done,
  };
}

async function lockImport(tx: Db, id: string): Promise<ImportRecord> {
  const [record] = isId(id)
    ? await tx
        .select()
        .from(imports)
        .where(eq(imports.id, BigInt(id)))
        .for('update')
    : [];
  if (!record)
    throw new BreakwaterError(
      'NOT_FOUND',
      'There is no import with this id, or it is older than history goes.',
    );
  if (record.undoneAt) throw new BreakwaterError('CONFLICT', 'This import has been undone already.');
  return record;
}

/** The second statement sees every edit that the first had to wait for. */
async function lockBatch(tx: Db, { id, undoneFrom }: ImportRecord, size: number): Promise<Revision[]> {
  const batch = sql`(select id, shop_id, kind, before from ${revisions} where import_id = ${String(id)}::bigint
    ${undoneFrom === null ? sql`` : sql`and id < ${String(undoneFrom)}::bigint`} order by id desc limit ${size}) r`;
  await tx.execute(
    sql`select count(*) from (select from ${shops} where id = any(array(select shop_id from ${batch})) for update) locked`,
  );
  return rowsOf<Revision>(
    tx,
    sql`select r.id::text as revision, r.shop_id::text as id, coalesce(s.name, r.before ->> 'name') as name, kind,
        s.id is null as is_gone, kind <> 'DELETED' and ${CHANGED_SINCE} is not null as is_edited
      from ${batch} left join lateral (select * from ${shops} where id = r.shop_id limit 1) s on true order by r.id desc`,
  );
}

/** Runs a statement on the revisions `r`, and gives the ids of those that it returns. */
async function undo(tx: Db, ids: string[], statement: (chosen: SQL) => SQL): Promise<string[]> {
  if (ids.length === 0) return [];
  const rows = await rowsOf<{ id: string }>(tx, statement(sql`r.id = any(${sql.param(ids)}::bigint[])`));
  return rows.map(({ id }) => id);
}

/** Without this list the planner may scan all shops for a join. */
const shopsOf = (chosen: SQL): SQL =>
  sql`s.id = any(array(select shop_id from ${revisions} r where ${chosen}))`;

function revertUpdates(tx: Db, ids: string[]): Promise<string[]> {
  const columns = [...RECORDED.keys(), 'imported_values'];
  const values = valuesOf(columns, { category_ids: existingCategories(sql`was.category_ids`) });
  return undo(
    tx,
    ids,
    (
      chosen,
    ) => sql`update ${shops} s set (${listOf(columns)}) = (select ${values} from jsonb_populate_record(s, r.before) was)
      from ${revisions} r where ${chosen} and s.id = r.shop_id and ${shopsOf(chosen)} and (
        select 1 from ${shops} other where other.external_id = r.before ->> 'external_id' and other.source = s.source limit 1
      ) is null returning r.id::text`,
  );
}

function removeCreated(tx: Db, ids: string[]): Promise<string[]> {
  return undo(
    tx,
    ids,
    (chosen) =>
      sql`delete from ${shops} s using ${revisions} r where ${chosen} and s.id = r.shop_id and ${shopsOf(chosen)} returning r.id::text`,
  );
}

/** They keep their versions, by which an import knows the samples that nobody has edited. */
async function restoreDeleted(tx: Db, ids: string[]): Promise<string[]> {
  if (!ids[0]) return [];
  const columns = await restorableColumns(tx, ids[0]);
  // A category that the import removed is found by its name, since another may have taken its id.
  const categoryIds = sql`array(
    select case when e.id is null then given.id else c.id end from unnest(was.category_ids) with ordinality given (id, place)
    left join breakwater.import_effects e
      on (e.import_id, e.effect, (e.content ->> 'id')::bigint) = (r.import_id, 'removed category', given.id)
    left join ${categories} c on lower(c.name) = lower(e.content ->> 'name') order by place)`;
  const values = valuesOf(columns, { category_ids: existingCategories(categoryIds), updated_at: sql`now()` });
  return undo(
    tx,
    ids,
    (chosen) => sql`with restored as (
        insert into ${shops} (${listOf(columns)}) overriding system value
        select ${values} from ${revisions} r, jsonb_populate_record(null::${shops}, r.before) was
        where ${chosen} and not exists (select from breakwater.deleted_shops where id = r.shop_id)
        on conflict do nothing returning id
      ) select r.id::text from ${revisions} r where ${chosen} and r.shop_id in (select id from restored)`,
  );
}

/** Takes back what the import did besides shops. Doing it again changes nothing. */
async function undoEffects(tx: Db, importId: string): Promise<void> {
  const effects = (effect: string): SQL =>
    sql`(select content from breakwater.import_effects where import_id = ${importId}::bigint and effect = ${effect}) e`;
  const added = sql`select c.id from ${effects('added category')} join ${categories} c
    on c.id = (content ->> 'id')::bigint and to_jsonb(c) = content`;
  // Whoever gives a shop one of them holds a lock on it, so the delete sees that shop.
  await tx.execute(sql`${added} for update of c`);
  await tx.execute(sql`delete from ${categories} unused where id in (${added})
    and not exists (select from ${shops} where category_ids @> array[unused.id])`);
  await tx.execute(sql`insert into ${categories} (id, name, icon, sort, import_key, imported_values)
    select case when exists (select from ${categories} where id = was.id) then nextval(pg_get_serial_sequence('categories', 'id')) else id end,
      name, icon, sort, import_key, imported_values
    from ${effects('removed category')}, jsonb_populate_record(null::${categories}, content) was on conflict do nothing`);
  await tx.execute(sql`insert into breakwater.deleted_shops
    select was.* from ${effects('forgot deletion')}, jsonb_populate_record(null::breakwater.deleted_shops, content) was
    where not exists (select from ${shops} where id = was.id) on conflict do nothing`);
}

/** Judged by ids, which needs no count of what is left. */
async function progressAt(tx: Db, importId: string, undoneFrom: bigint): Promise<number> {
  const [row] = await rowsOf<{ progress: number }>(
    tx,
    sql`select (max(id) - ${String(undoneFrom)}::bigint + 1)::float8 / (max(id) - min(id) + 1) as progress
      from ${revisions} where import_id = ${importId}::bigint`,
  );
  return row?.progress ?? 0;
}
