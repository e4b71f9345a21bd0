import { LRUCache } from 'lru-cache';
import type { Logger } from '../../base/log.js';
import { describeError } from '../../db/errors.js';
import type { Stats } from '../stats.js';
import type { Entry } from './entry.js';
import { type Address, type AnySource, addressOf } from './source.js';

const MAX_REBUILDS = 10;
const MAX_PENDING_KEYS = 10_000;
/** How soon to look for the entry that another node is rebuilding. */
const RECHECK_MS = 250;
const FIRST_BACKOFF_MS = 1000;
const MAX_BACKOFF_MS = 30_000;

export interface Due extends Address {
  /** The new entry must fall due later than this. */
  readonly outlasts: number;
}

/** Replaces entries in the background before they expire. Nobody waits for it. */
export class Refresher {
  private readonly queues = new Map<AnySource, Due[]>();
  /** Keys that are queued or being rebuilt. */
  private readonly pending = new Set<string>();
  private readonly resting = new LRUCache<string, { until: number; failures: number }>({
    max: MAX_PENDING_KEYS,
  });
  private running = 0;

  /** `load` gives those that another node is loading. */
  constructor(
    private readonly load: (source: AnySource, due: Due[]) => Promise<Address[]>,
    private readonly stats: Stats,
    private readonly logger: Logger,
  ) {}

  /** Starts a refresh if `entry` is past its soft expiry. Its stamp is good, so it is served meanwhile. */
  ifDue(source: AnySource, entry: Entry, now: number): void {
    if (entry.refreshAt <= now) this.request(source, entry.id, entry.refreshAt);
  }

  /** Beyond the queue's bound a request is dropped: the entry then expires, and is loaded on a miss. */
  request(source: AnySource, id: string, outlasts: number): void {
    // Not the old entry's dependencies: it may be permanent, where its successor is not.
    const address = addressOf(source, id);
    const { key } = address;
    if (this.pending.has(key) || this.pending.size >= MAX_PENDING_KEYS) return;
    if ((this.resting.get(key)?.until ?? 0) > performance.now()) return;
    this.pending.add(key);
    const queue = this.queues.get(source) ?? [];
    queue.push({ ...address, outlasts });
    if (this.queues.size === 0) setImmediate(() => this.startRebuilds());
    this.queues.set(source, queue);
  }

  private startRebuilds(): void {
    for (const [source, queue] of this.queues) {
      while (queue.length > 0 && this.running < MAX_REBUILDS) {
        void this.rebuild(source, queue.splice(0, source.maxBatch));
      }
      if (queue.length === 0) this.queues.delete(source);
    }
  }

  private async rebuild(source: AnySource, batch: Due[]): Promise<void> {
    this.running++;
    try {
      const lockedElsewhere = await this.load(source, batch);
      for (const { key } of batch) this.resting.delete(key);
      for (const { key } of lockedElsewhere)
        this.resting.set(key, { until: performance.now() + RECHECK_MS, failures: 0 });
    } catch (error) {
      this.stats.rebuilds.failed += batch.length;
      this.logger.warn(
        { source: source.name, keys: batch.length, error: describeError(error) },
        'refresh failed',
      );
      for (const { key } of batch) this.backOff(key);
    } finally {
      for (const { key } of batch) this.pending.delete(key);
      this.running--;
      this.startRebuilds();
    }
  }

  private backOff(key: string): void {
    const failures = this.resting.get(key)?.failures ?? 0;
    const until = performance.now() + Math.min(FIRST_BACKOFF_MS * 2 ** failures, MAX_BACKOFF_MS);
    this.resting.set(key, { until, failures: failures + 1 });
  }
}
