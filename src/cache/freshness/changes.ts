import { setTimeout as sleep } from 'node:timers/promises';
import type { MaybePromise } from '../../base/time.js';
import { anyChangeKey, isWholeTable, rowKey, tableOf } from '../keys.js';
import type { Reads } from '../read/reads.js';
import type { Change } from './change-log.js';
import type { Follower } from './follower.js';
import type { Lease } from './lease.js';
import type { WatchedTable } from './watched-table.js';

/** Callers of `numberedAfter` cause at most one sync in this time. */
const SYNC_PAUSE_MS = 20;

/** The log as this node follows it, for what must act on a change without being asked. */
export class Changes {
  /** How the keys of changes are spelt. */
  readonly keys = { anyChangeKey, isWholeTable, rowKey, tableOf };
  private readonly listeners = new Set<(keys: readonly string[]) => void>();
  private nextSync: Promise<unknown> | undefined;
  private askedAt = 0;

  /** @internal */
  constructor(
    private readonly follower: Follower,
    private readonly lease: Lease,
  ) {}

  /** The number of the last change that this node knows. */
  get stamp(): number {
    return this.follower.floors.applied;
  }

  get holdsLease(): boolean {
    return this.lease.isHeld;
  }

  /** `listener` is given the keys of each change just before it takes effect, so it should only note them. */
  listen(listener: (keys: readonly string[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** It may say so of a key that has not, but never the reverse. */
  hasChanged(key: string, stamp: number): boolean {
    const { floors } = this.follower;
    return stamp < floors.applied && floors.of(tableOf(key), key) > stamp;
  }

  hasTableChanged({ name }: { name: string }, stamp: number): boolean {
    return this.hasChanged(anyChangeKey(name), stamp);
  }

  /** The number of a table's last change. `reads` then depend on the next one. */
  lastOf({ watched }: { watched: WatchedTable }, reads: Reads): MaybePromise<number> {
    return reads.ofWholeTable(watched, () =>
      this.follower.floors.of(watched.name, anyChangeKey(watched.name)),
    );
  }

  /**
   * Waits until this node knows all that had committed by `time`, on the `performance.now()` clock. No read
   * that begins then is older than one that had ended by that time, on any node. Otherwise:
   *   1. a write commits, and is not numbered yet;
   *   2. one read finds the new row in Postgres;
   *   3. the next finds the old row in Redis, under a stamp that still reaches its floor.
   */
  numberedAfter(time: number): Promise<unknown> | undefined {
    if (this.lease.renewedAt >= time) return undefined;
    this.nextSync ??= sleep(Math.max(this.askedAt + SYNC_PAUSE_MS - performance.now(), 0)).then(() => {
      this.nextSync = undefined;
      this.askedAt = performance.now();
      return this.follower.sync();
    });
    return this.nextSync;
  }

  /** @internal */
  announce({ keys, deletedKeys }: Omit<Change, 'seq'>): void {
    for (const listener of this.listeners) {
      listener(keys);
      listener(deletedKeys);
    }
  }
}
