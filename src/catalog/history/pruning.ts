import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import type { Cache } from '../../cache/index.js';
import { type Db, rowsOf } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import { forgetOldKeys } from '../shop-creation.js';
import { actionEffects, actionParts, imports, revisions, undos } from './tables.js';

const PRUNE_MS = 60_000;
const BATCH = 2000;
/** The embedded database has no autovacuum. Each vacuum reads the whole of the indexes, so it waits for this many rows. */
const VACUUM_ROWS = 20_000;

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

/** Keeps history within its retention. Returns the function that stops it. */
export function startPruning(
  cache: Cache,
  retentionMs: number,
  embedded: boolean,
  logger: Logger,
): () => void {
  let isStopped = false;
  let deadRows = 0;
  const prune = async (): Promise<void> => {
    await cache.upkeep(forgetOldKeys);
    for (let pruned = BATCH; pruned >= BATCH && !isStopped; ) {
      const startedAt = performance.now();
      pruned = await cache.upkeep((db) => pruneHistory(db, retentionMs));
      deadRows += pruned;
      // It rests for longer than it works, which leaves most of the database to requests.
      await sleep(2 * (performance.now() - startedAt), undefined, { ref: false });
    }
    if (!embedded || deadRows < VACUUM_ROWS || isStopped) return;
    deadRows = 0;
    await cache.upkeep((db) => db.execute(sql`vacuum ${revisions}, ${actionParts}`));
  };
  const stop = repeat(
    Math.min(PRUNE_MS, retentionMs),
    () => cache.status().ready && prune(),
    (error) => logger.warn({ job: 'prune history', error: describeError(error) }, 'background job failed'),
  );
  return () => {
    isStopped = true;
    stop();
  };
}
