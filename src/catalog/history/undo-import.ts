import { eq, sql } from 'drizzle-orm';
import { BreakwaterError } from '../../base/errors.js';
import { type Db, rowsOf } from '../../db/database.js';
import { shops } from '../tables.js';
import { isId } from '../validation.js';
import { CHANGED_SINCE, IS_SAME_SHOP } from './restore.js';
import { newestOf, type Revision } from './revisions.js';
import { type ImportRecord, imports, revisions } from './tables.js';
import { removeCreated, restoreDeleted, revertUpdates, undoEffects } from './undo-statements.js';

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

interface LockedRevision extends KeptShop {
  revision: string;
  kind: Revision['kind'];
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
async function lockBatch(tx: Db, { id, undoneFrom }: ImportRecord, size: number): Promise<LockedRevision[]> {
  const { where, order } = newestOf(revisions.importId, String(id), undoneFrom?.toString());
  const batch = sql`(select id, shop_id, kind, before from ${revisions} where ${where} order by ${order} limit ${size}) r`;
  await tx.execute(
    sql`select count(*) from (select from ${shops} where id = any(array(select shop_id from ${batch})) for update) locked`,
  );
  return rowsOf<LockedRevision>(
    tx,
    sql`select r.id::text as revision, r.shop_id::text as id, coalesce(s.name, r.before ->> 'name') as name, r.kind,
        s.id is null as is_gone, r.kind <> 'DELETED' and (${CHANGED_SINCE} is not null or not ${IS_SAME_SHOP}) as is_edited
      from ${batch} left join lateral (select * from ${shops} where id = r.shop_id limit 1) s on true order by r.id desc`,
  );
}

/** Judged by ids, which needs no count of what is left. */
async function progressAt(tx: Db, importId: string, undoneFrom: bigint): Promise<number> {
  const { where, order } = newestOf(revisions.importId, importId);
  const [row] = await rowsOf<{ progress: number }>(
    tx,
    sql`select (newest - ${String(undoneFrom)}::bigint + 1)::float8 / (newest - oldest + 1) as progress
      from (select id as newest from ${revisions} where ${where} order by ${order} limit 1) n,
        (select id as oldest from ${revisions} where ${where} order by import_id, id limit 1) o`,
  );
  return row?.progress ?? 0;
}
