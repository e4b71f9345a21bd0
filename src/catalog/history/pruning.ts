import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import type { Cache } from '../../cache/index.js';
import { type Db, rowsOf } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import { imports, revisions } from './tables.js';

const PRUNE_MS = 60_000;
const BATCH = 2000;
/** The embedded database has no autovacuum. Each vacuum reads the whole of the indexes, so it waits for this many rows. */
const VACUUM_ROWS = 20_000;

/**
 * Deletes one batch of what is older than `retentionMs`, and gives the number of revisions in it.
 * Only the oldest go, since the values of a creation are worked out from all that follows it.
 */
export async function pruneHistory(db: Db, retentionMs: number, batch: number = BATCH): Promise<number> {
  const cutoff = sql`now() - ${retentionMs}::float8 * interval '1 millisecond'`;
  // An import goes before any of its revisions, so that it is undone whole or not at all.
  const [row] = await rowsOf<{ pruned: number }>(
    db,
    sql`with old_imports as (
        delete from ${imports} where id in (select id from ${imports} where at < ${cutoff} for update skip locked) returning id
      ), oldest as (
        select id, bool_and(at < ${cutoff} and not exists (
          select from ${imports} i where i.id = import_id and i.id not in (select id from old_imports)
        )) over (order by id) as is_due
        from (select id, at, import_id from ${revisions} order by id limit ${batch}) first
      ), gone as (
        delete from ${revisions} where id = any(array(select id from oldest where is_due))
          and (select pg_try_advisory_xact_lock(hashtext('breakwater.history'))) returning id
      ) select count(*)::int as pruned from gone`,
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
    for (let pruned = BATCH; pruned === BATCH && !isStopped; ) {
      const startedAt = performance.now();
      pruned = await cache.upkeep((db) => pruneHistory(db, retentionMs));
      deadRows += pruned;
      // It rests for longer than it works, which leaves most of the database to requests.
      await sleep(2 * (performance.now() - startedAt), undefined, { ref: false });
    }
    if (!embedded || deadRows < VACUUM_ROWS || isStopped) return;
    deadRows = 0;
    await cache.upkeep((db) => db.execute(sql`vacuum ${revisions}`));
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
