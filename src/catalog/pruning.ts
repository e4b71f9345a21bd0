import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import type { Logger } from '../base/log.js';
import { repeat } from '../base/time.js';
import type { Cache } from '../cache/index.js';
import type { Db } from '../db/database.js';
import { describeError } from '../db/errors.js';
import { pruneStream, STEP_ROWS, STREAMS } from './feed/stream.js';
import { BATCH, pruneHistory } from './history/pruning.js';
import { actionParts, revisions } from './history/tables.js';
import { forgetOldKeys } from './shop-creation.js';

const PRUNE_MS = 60_000;
/** The embedded database has no autovacuum. Each vacuum reads the whole of the indexes, so it waits for this many rows. */
const VACUUM_ROWS = 20_000;

/** Keeps history and the change feed within their retention. Returns the function that stops it. */
export function startPruning(
  cache: Cache,
  retentionMs: number,
  embedded: boolean,
  logger: Logger,
): () => void {
  let isStopped = false;
  let deadRows = 0;
  const inBatches = async (size: number, step: (db: Db) => Promise<number>): Promise<void> => {
    for (let pruned = size; pruned >= size && !isStopped; ) {
      const startedAt = performance.now();
      pruned = await cache.upkeep(step);
      deadRows += pruned;
      // It rests for longer than it works, which leaves most of the database to requests.
      await sleep(2 * (performance.now() - startedAt), undefined, { ref: false });
    }
  };
  const prune = async (): Promise<void> => {
    await cache.upkeep(forgetOldKeys);
    await inBatches(BATCH, (db) => pruneHistory(db, retentionMs));
    for (const stream of STREAMS) await inBatches(STEP_ROWS, (db) => pruneStream(db, stream, retentionMs));
    if (!embedded || deadRows < VACUUM_ROWS || isStopped) return;
    deadRows = 0;
    await cache.upkeep((db) => db.execute(sql`vacuum ${revisions}, ${actionParts}, breakwater.feed`));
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
