import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { BreakwaterError, quote } from '../../base/errors.js';
import { type Database, type Db, rowsOf, withConnection } from '../../db/database.js';
import type { Outcome } from '../../transfer/jobs/job-runner.js';
import type { JobProgress, RunningImport } from '../../transfer/summary-types.js';

const TABLE = sql`breakwater.running_imports`;
const BEAT_MS = 250;
/** An import is listed until this long after it has ended, or its node has fallen silent. */
const IS_LISTED = sql`seen_at > now() - interval '10 seconds'`;

interface Handle {
  id: string;
  /** Aborts when someone has asked, on any node, to cancel it. */
  cancel: AbortSignal;
  onProgress(progress: JobProgress): void;
}

/** Shows an import to every node while `run` does it. The table only carries news, so the import does not fail with it. */
export function showWhileRunning(
  database: Database,
  about: Pick<RunningImport, 'file' | 'source' | 'startedBy'>,
  run: (handle: Handle) => Promise<Outcome>,
): Promise<Outcome> {
  const id = randomUUID();
  const state: RunningImport = { id, ...about, progress: { step: 'Waiting', fraction: 0 }, hasEnded: false };
  const cancel = new AbortController();
  async function beat(db: Db): Promise<void> {
    const [row] = await rowsOf<{ is_cancelled: boolean }>(
      db,
      sql`with old as (delete from ${TABLE} where seen_at < now() - interval '1 day')
        insert into ${TABLE} (id, state) values (${id}::uuid, ${JSON.stringify(state)}::text::json)
        on conflict (id) do update set state = excluded.state, seen_at = now() returning is_cancelled`,
    ).catch(() => []);
    if (row?.is_cancelled) cancel.abort(new BreakwaterError('CANCELLED', 'The import was cancelled.'));
  }
  return withConnection(
    database,
    async (db) => {
      await beat(db);
      const onProgress = (progress: JobProgress): unknown => Object.assign(state, { progress });
      const running = run({ id, cancel: cancel.signal, onProgress });
      const ended = running.then(() => true);
      while (!(await Promise.race([ended, sleep(BEAT_MS)]))) await beat(db);
      const outcome = await running;
      Object.assign(state, { hasEnded: true }, 'failure' in outcome && { error: outcome.failure });
      await beat(db);
      return outcome;
    },
    4 * BEAT_MS,
  );
}

/** Oldest first. */
export async function listRunning(db: Db): Promise<RunningImport[]> {
  const listed = sql`select state::text from ${TABLE} where ${IS_LISTED} order by started_at`;
  return (await rowsOf<{ state: string }>(db, listed)).map(({ state }) => JSON.parse(state));
}

/** Gives the import once it has ended, which it may have done in its own way. */
export async function cancelRunning(db: Db, id: string): Promise<RunningImport> {
  await db.execute(sql`update ${TABLE} set is_cancelled = true where id::text = ${id}`);
  for (; ; await sleep(BEAT_MS / 2)) {
    const found = (await listRunning(db)).find((each) => each.id === id);
    if (!found) throw new BreakwaterError('NOT_FOUND', `No import with the id ${quote(id)} is running.`);
    if (found.hasEnded) return found;
  }
}
