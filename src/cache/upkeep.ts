import type { Logger } from '../base/log.js';
import { repeat } from '../base/time.js';
import { describeError } from '../db/errors.js';
import type { Auditor } from './auditor.js';
import type { Filters } from './bloom/filters.js';
import type { Lease } from './freshness/lease.js';
import { pruneLog, vacuumLog } from './freshness/statements.js';
import { tableOf } from './keys.js';
import type { Tuning } from './options.js';
import type { HotKeys } from './read/hot-keys.js';
import type { ReadPath } from './read/read-path.js';
import type { AnySource } from './read/source.js';
import { NO_CLIENT, type Shield } from './shield/shield.js';

const TICK_MS = 1000;
const VERSIONS_MS = 400;
const PRUNE_MS = 60_000;

export interface UpkeepParts {
  /** By name. */
  readonly tables: ReadonlyMap<string, AnySource>;
  readonly path: ReadPath;
  readonly filters: Filters;
  readonly hotKeys: HotKeys;
  readonly auditor: Auditor;
  /** Looks for views, functions and roles that have been redefined. */
  checkVersions(): Promise<void>;
  readonly shield: Shield;
  readonly lease: Lease;
  readonly tuning: Tuning;
  readonly embedded: boolean;
}

/** Starts a node's periodic work. Returns the function that stops it. */
export function startUpkeep(parts: UpkeepParts, logger: Logger): () => void {
  const { tables, filters, auditor, lease, tuning } = parts;
  const every = (ms: number, job: string, task: () => unknown): (() => void) =>
    repeat(
      ms,
      // During an outage the jobs rest, which also keeps the hot set for re-warming afterwards.
      () => lease.isHeld && task(),
      (error) => logger.warn({ job, error: describeError(error) }, 'background job failed'),
    );

  const stops = [
    every(TICK_MS, 'hot keys', () => keepHotKeysWarm(parts)),
    every(TICK_MS, 'Bloom copy', () => filters.renewCopies()),
    every(TICK_MS, 'audit', () => tuning.audit && auditor.round(tables.values())),
    every(VERSIONS_MS, 'definitions', parts.checkVersions),
    every(Math.min(PRUNE_MS, tuning.logRetention), 'prune', () => prune(parts)),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Refreshes each hot key that is about to fall due, or that memory lacks, as after a change of identity. */
function keepHotKeysWarm({ tables, path, filters, hotKeys }: UpkeepParts): void {
  hotKeys.tick();
  for (const { key } of hotKeys.list()) {
    const name = tableOf(key);
    const id = key.slice(name.length + 1);
    const source = tables.get(name);
    if (!source || source.table.problem !== undefined || filters.excludes(name, id)) continue;
    const refreshAt = path.fromMemory(source, id, Date.now())?.refreshAt ?? 0;
    if (refreshAt < Date.now() + 1.5 * TICK_MS) path.refresher.request(source, id, refreshAt);
  }
}

async function prune({ shield, lease, tuning, embedded }: UpkeepParts): Promise<void> {
  for (let more = true; more && lease.isHeld; ) {
    more = await shield.run('upkeep', NO_CLIENT, (db) => pruneLog(db, tuning.logRetention));
  }
  // The embedded database has no autovacuum.
  if (embedded) await shield.run('upkeep', NO_CLIENT, vacuumLog);
}
