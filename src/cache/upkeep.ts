import { repeat } from '../base/time.js';
import { describeError } from '../db/errors.js';
import { Auditor } from './auditor.js';
import { pruneLog } from './freshness/registry.js';
import type { Node } from './node.js';
import { splitKey } from './read/source.js';

const TICK_MS = 1000;
const PRUNE_MS = 60_000;

/** Starts a node's periodic work. Returns the function that stops it. */
export function startUpkeep(node: Node): () => void {
  const { tuning } = node;
  const every = (ms: number, job: string, task: () => unknown): (() => void) =>
    repeat(
      ms,
      // During an outage the jobs rest, which also keeps the hot set for re-warming afterwards.
      () => node.follower.lease > 0 && task(),
      (error) => node.logger.warn({ job, error: describeError(error) }, 'background job failed'),
    );

  const auditor = new Auditor(node);
  const stops = [
    every(TICK_MS, 'hot keys', () => keepHotKeysWarm(node)),
    every(TICK_MS, 'Bloom copy', () => node.path.filters.renewCopies()),
    every(TICK_MS, 'audit', () => tuning.audit && auditor.round()),
    every(Math.min(PRUNE_MS, tuning.logRetention), 'prune', () =>
      node.shield.run('upkeep', (db) => pruneLog(db, tuning.logRetention)),
    ),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Refreshes each hot key that is about to fall due, or that memory lacks, as after a change of identity. */
function keepHotKeysWarm(node: Node): void {
  const { tiers, filters, refresher } = node.path;
  node.hotKeys.tick();
  for (const { key } of node.hotKeys.list()) {
    const [name, id] = splitKey(key);
    const source = node.tables.get(name);
    if (!source || filters.excludes(name, key)) continue;
    const entry = tiers.fromMemory(source, id, Date.now());
    if (!entry || entry.refreshAt < Date.now() + 1.5 * TICK_MS) refresher.request(source, id, key, entry);
  }
}
