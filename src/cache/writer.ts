import { setTimeout as sleep } from 'node:timers/promises';
import { unavailable } from '../base/errors.js';
import { within } from '../base/time.js';
import { traced } from '../base/tracing.js';
import type { Db } from '../db/database.js';
import type { Follower, Synced } from './freshness/follower.js';
import type { Lease } from './freshness/lease.js';
import { LEASE_MS } from './options.js';
import { spoilRecording } from './read/recording.js';
import { outcomeUnknown, type Shield } from './shield/shield.js';

/** Other nodes usually report within this many round trips, and a timer takes longer than one. */
const EAGER_ASKS = 6;

export interface Write<T> {
  work(db: Db): PromiseLike<T>;
  /** When the write must have ended, on the `performance.now()` clock. */
  deadline?: number | undefined;
  /** The key of the one row that it will lock. Writes to one row take turns, and so hold one connection. */
  row?: string | undefined;
  /** The keys of the rows that it changed. Without this it may have changed anything. */
  changedRows?(result: T): string[] | 'any';
  /** Deletes those from Redis, while the other nodes catch up. */
  evict?(keys: string[]): Promise<unknown>;
}

export interface WriterOptions {
  deadline: number;
  /** Whether no other process can be using the database. */
  embedded: boolean;
  onWriteWait?: ((ms: number) => void) | undefined;
}

/** A write is: commit, delete from Redis, number, and wait for the nodes. */
export class Writer {
  constructor(
    private readonly shield: Shield,
    private readonly follower: Follower,
    private readonly lease: Lease,
    private readonly options: WriterOptions,
  ) {}

  /** It waits for the nodes after a refusal too, which may be the retry of a commit. */
  write<T>({ work, deadline, row, changedRows, evict }: Write<T>): Promise<T> {
    if (deadline !== undefined && typeof deadline !== 'number')
      return Promise.reject(
        new TypeError("A write's deadline must be a number, on the performance.now() clock."),
      );
    spoilRecording();
    const end = deadline ?? performance.now() + this.options.deadline;
    // The last lease before the deadline is kept for the wait.
    const commitBy = end - LEASE_MS;
    return traced('breakwater.write', {}, async () => {
      let started = false;
      const commit = this.shield.run('write', { client: row }, (db) => {
        // It must have the time to fail on a lock.
        if (performance.now() + this.shield.maxLockWait >= commitBy) throw tooLate();
        started = true;
        return work(db);
      });
      let changed: string[] | 'any' = [];
      try {
        const late = (): Error => (started ? outcomeUnknown() : tooLate());
        const result = await within(commitBy - performance.now(), commit, late);
        changed = changedRows?.(result) ?? 'any';
        return result;
      } finally {
        if (started) await Promise.all([this.settle(changed, end), changed !== 'any' && evict?.(changed)]);
      }
    });
  }

  /** Resolves once no node can serve data older than what has committed by now. */
  async settle(
    changed: string[] | 'any' = 'any',
    deadline: number = performance.now() + this.options.deadline,
  ): Promise<void> {
    const startedAt = performance.now();
    // Elsewhere a lease ends by itself. Here waiting longer spares cached reads a wait for a busy database.
    const end = Math.max(startedAt + LEASE_MS, this.options.embedded ? deadline : 0);
    const synced = await traced('breakwater.write.wait', {}, () => this.awaitNodes(startedAt, end));
    if (!synced) this.lease.noteUnsyncedWrite(changed);
    this.options.onWriteWait?.(performance.now() - startedAt);
  }

  /**
   * Resolves when every node that holds a lease has applied the write. At worst that is one lease:
   * any lease held by then began after the commit. Returns whether this node has applied it.
   */
  private async awaitNodes(startedAt: number, end: number): Promise<boolean> {
    const left = (): number => end - performance.now();
    let target: Synced | undefined;

    for (let asked = 0; left() > 0; asked++) {
      // The longer the other nodes have taken, the less often they are asked about.
      if (asked > EAGER_ASKS) await sleep(Math.min((performance.now() - startedAt) / 20, left()));
      const sync = this.follower.sync(target ? 'report' : 'write');
      const now = await within(left(), sync, () => new Error('lease over')).catch(() => undefined);
      if (!now) continue;
      if (now.epoch !== target?.epoch) target = now;
      // A new epoch starts with an empty registry, while leases from the old one may still run.
      const registryIsComplete = this.options.embedded || performance.now() - now.epoch.beganBy > LEASE_MS;
      if (registryIsComplete && (now.slowestPeer ?? target.head) >= target.head) break;
    }
    return target !== undefined;
  }
}

function tooLate(): Error {
  return unavailable('The deadline was too near for the write to begin, so nothing was written.');
}
