import { type BulkheadPolicy, bulkhead, isBulkheadRejectedError } from 'cockatiel';
import { BreakwaterError, unavailable } from '../base/errors.js';
import { traced } from '../base/tracing.js';
import type { Database, Db, Pool } from '../db/database.js';
import { outageOf } from '../db/errors.js';
import type { Tuning } from './options.js';
import type { Stats } from './stats.js';

/** Each kind of work has a bulkhead of its own, so that none can starve another. */
export type Lane = 'lookup' | 'search' | 'write' | 'upkeep';

/** The only way from the cache to Postgres. It fixes how many statements can be in flight. */
export class Shield {
  private readonly slots: Record<Lane, number>;
  private readonly bulkheads: Record<Lane, BulkheadPolicy>;
  private pool: Pool;

  constructor(
    private readonly database: Database,
    private readonly tuning: Tuning,
    private readonly stats: Stats,
  ) {
    const half = Math.ceil(tuning.concurrency / 2);
    this.slots = { lookup: tuning.concurrency, search: half, write: half, upkeep: 1 };
    const lane = (name: Lane): BulkheadPolicy => bulkhead(this.slots[name], tuning.queue);
    this.bulkheads = {
      lookup: lane('lookup'),
      search: lane('search'),
      write: lane('write'),
      upkeep: lane('upkeep'),
    };
    this.pool = this.openPool();
  }

  /** Holds a slot until `work` ends, even if its caller has given up by then. */
  async run<T>(lane: Lane, work: (db: Db) => PromiseLike<T>): Promise<T> {
    const queuedAt = performance.now();
    try {
      return await this.bulkheads[lane].execute(() => {
        // Work that starts this late would mostly finish after its caller has left.
        if (performance.now() - queuedAt > this.tuning.deadline / 2) throw this.shed();
        return traced('breakwater.postgres', { 'breakwater.lane': lane }, async () => work(this.pool.db));
      });
    } catch (error) {
      if (isBulkheadRejectedError(error)) throw this.shed();
      const outage = outageOf(error);
      if (outage === 'interrupted' && lane === 'write') throw outcomeUnknown(error);
      throw outage ? unavailable('The database did not answer.', error) : error;
    }
  }

  inFlight(): [Lane, number][] {
    const lanes = Object.keys(this.slots) as Lane[];
    return lanes.map((lane) => [lane, this.slots[lane] - this.bulkheads[lane].executionSlots]);
  }

  /** After a failover an old connection may still reach the old primary, so none is used again. */
  reopen(): void {
    void this.close();
    this.pool = this.openPool();
  }

  close(): Promise<void> {
    return this.pool.close(this.tuning.deadline);
  }

  /** One connection per slot: a quick statement never queues behind a slow one. */
  private openPool(): Pool {
    const connections = Object.values(this.slots).reduce((sum, slots) => sum + slots);
    return this.database.open({ connections, timeout: this.tuning.deadline });
  }

  private shed(): BreakwaterError {
    this.stats.shed++;
    return new BreakwaterError('OVERLOADED', 'Too many queries are waiting for the database.', {
      retryAfter: 1,
    });
  }
}

export function outcomeUnknown(cause?: unknown): BreakwaterError {
  const message = 'The database did not confirm the write, which may have committed. Read before retrying.';
  return new BreakwaterError('OUTCOME_UNKNOWN', message, { cause });
}
