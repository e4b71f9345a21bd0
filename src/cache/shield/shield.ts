import { BreakwaterError, unavailable } from '../../base/errors.js';
import { traced } from '../../base/tracing.js';
import type { Database, Db, Pool } from '../../db/database.js';
import { outageOf, sqlState } from '../../db/errors.js';
import type { Tuning } from '../options.js';
import type { Stats } from '../stats.js';
import { FairQueue, type FairQueueOptions, type Payer } from './fair-queue.js';

/** Each kind of work has a bulkhead of its own, so that none can starve another. */
export type Lane = 'lookup' | 'search' | 'write' | 'upkeep';

export const NO_CLIENT: Payer = { client: undefined };

const LOCK_NOT_AVAILABLE = '55P03';
/** A client whose searches have taken this long lately leaves the last slot to others. */
const HEAVY_MS = 250;

/** The only way from the cache to Postgres. It fixes how many statements can be in flight. */
export class Shield {
  /** How long a write may wait for a row before it fails. */
  readonly maxLockWait: number;
  private readonly slots: Record<Lane, number>;
  private readonly queues: Record<Lane, FairQueue>;
  private pools: { read: Pool; write: Pool };
  /** For wrapped instances that log in otherwise than the cache does. */
  private readonly otherPools = new Map<Database, Pool>();
  private lastAnswered: 'read' | 'write' = 'read';

  constructor(
    private readonly database: Database,
    private readonly tuning: Tuning,
    private readonly stats: Stats,
  ) {
    const half = Math.ceil(tuning.concurrency / 2);
    this.maxLockWait = tuning.deadline / 5;
    this.slots = { lookup: tuning.concurrency, search: half, write: half, upkeep: 1 };
    this.queues = {
      lookup: this.queue('lookup', () => true),
      search: this.queue(
        'search',
        (usage, isLastSlot) => !isLastSlot || usage.running === 0 || usage.recentMs < HEAVY_MS,
      ),
      // A write's client is its row, where a second write could only wait for the first one's lock.
      write: this.queue('write', (usage) => usage.running === 0),
      upkeep: this.queue('upkeep', () => true),
    };
    this.pools = this.openPools();
  }

  run<T>(
    lane: Lane,
    payer: Payer,
    work: (db: Db) => PromiseLike<T>,
    database: Database = this.database,
  ): Promise<T> {
    const pool = lane === 'write' ? 'write' : 'read';
    return this.queues[lane].run(payer, () =>
      traced('breakwater.postgres', { 'breakwater.lane': lane }, async () => {
        try {
          if (database !== this.database) return await work(this.poolOn(database).db);
          const result = await work(this.pools[pool].db);
          this.lastAnswered = pool;
          return result;
        } catch (error) {
          throw lane === 'write' ? this.writeFailure(error, payer) : coded(error);
        }
      }),
    );
  }

  inFlight(): [Lane, number][] {
    return Object.entries(this.queues).map(([lane, queue]) => [lane as Lane, queue.running]);
  }

  /** The pool that is likeliest to have an open connection. */
  connectedPool(): Pool {
    return this.pools[this.lastAnswered];
  }

  /** After a failover an old connection may still reach the old primary, so none is used again. */
  reopen(): void {
    void this.close();
    this.pools = this.openPools();
  }

  async close(): Promise<void> {
    const pools = [...Object.values(this.pools), ...this.otherPools.values()];
    this.otherPools.clear();
    await Promise.all(pools.map((pool) => pool.close(this.tuning.deadline)));
  }

  private poolOn(database: Database): Pool {
    const pool =
      this.otherPools.get(database) ??
      database.open({ connections: this.slots.search, timeout: this.tuning.deadline });
    this.otherPools.set(database, pool);
    return pool;
  }

  private queue(lane: Lane, mayStart: FairQueueOptions['mayStart']): FairQueue {
    return new FairQueue({
      slots: this.slots[lane],
      maxWaiting: this.tuning.queue,
      maxWaitMs: this.tuning.deadline / 2,
      mayStart,
      refusal: () => {
        this.stats.shed++;
        return new BreakwaterError('OVERLOADED', 'Too many queries are waiting for the database.', {
          retryAfter: 1,
        });
      },
    });
  }

  /** One connection per slot: a quick statement never queues behind a slow one. */
  private openPools(): { read: Pool; write: Pool } {
    const { lookup, search, write, upkeep } = this.slots;
    const timeout = this.tuning.deadline;
    // A server times two waits for a row: for the turn to lock it, and for its holder.
    const lockTimeout = this.maxLockWait / (this.database.embedded ? 1 : 2);
    return {
      read: this.database.open({ connections: lookup + search + upkeep, timeout }),
      write: this.database.open({ connections: write, timeout, lockTimeout }),
    };
  }

  private writeFailure(error: unknown, { client: row }: Payer): unknown {
    if (outageOf(error) === 'interrupted') return outcomeUnknown(error);
    if (sqlState(error) !== LOCK_NOT_AVAILABLE) return coded(error);
    const locked = unavailable(
      'Another transaction holds a lock that this write needs. Nothing was written.',
      error,
    );
    if (row !== undefined) this.queues.write.rejectWaiting(row, locked);
    return locked;
  }
}

function coded(error: unknown): unknown {
  return outageOf(error) ? unavailable('The database did not answer.', error) : error;
}

export function outcomeUnknown(cause?: unknown): BreakwaterError {
  const message = 'The database did not confirm the write, which may have committed. Read before retrying.';
  return new BreakwaterError('OUTCOME_UNKNOWN', message, { cause });
}
