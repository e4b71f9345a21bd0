import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { actionEffects, actionParts, imports, revisions, undos } from './tables.js';

export const BATCH = 2000;

const IS_ACTION_GONE = sql`(action_id <= (table due) or (select true from ${actionParts} p where p.id = action_id limit 1) is null)`;

/**
 * Deletes one batch of what is older than `retentionMs`, and gives the number of revisions in it, or of parts if that is more.
 * Only the oldest go, since the values of a creation are worked out from all that follows it.
 */
export async function pruneHistory(db: Db, retentionMs: number, batch: number = BATCH): Promise<number> {
  const cutoff = sql`now() - ${retentionMs}::float8 * interval '1 millisecond'`;
  // An action goes before any of its revisions, and not while an undo runs, so that it is undone whole or not at all.
  const [row] = await rowsOf<{ pruned: number }>(
    db,
    sql`with due as (
        select coalesce(max(id), 0) as last from (select id, at from ${actionParts} order by id limit ${batch}) first
        where at < ${cutoff} having pg_try_advisory_xact_lock(hashtext('breakwater.history'))
      ), old_parts as (
        delete from ${actionParts} where id <= (table due) returning id
      ), old_effects as (
        delete from ${actionEffects} where action_id <= (table due)
      ), old_undos as (
        delete from ${undos} where id <= (table due)
      ), old_imports as (
        delete from ${imports} where at < ${cutoff} and ${IS_ACTION_GONE}
      ), oldest as (
        select id, bool_and(at < ${cutoff} and ${IS_ACTION_GONE}) over (order by id) as is_due
        from (select id, at, action_id from ${revisions} order by id limit ${batch}) first
      ), gone as (
        delete from ${revisions} where id = any(array(select id from oldest where is_due)) and exists (table due) returning id
      ) select greatest((select count(*) from gone), (select count(*) from old_parts))::int as pruned`,
  );
  return row?.pruned ?? 0;
}
