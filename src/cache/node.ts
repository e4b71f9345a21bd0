import { hostname } from 'node:os';
import { unavailable } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import { within } from '../base/time.js';
import { traced } from '../base/tracing.js';
import type { Database, Db } from '../db/database.js';
import { Filters } from './bloom/filters.js';
import type { ScannedTable } from './bloom/scan.js';
import type { Floors } from './freshness/floors.js';
import { Follower, type History } from './freshness/follower.js';
import { awaitLease, awaitNodes } from './freshness/lease.js';
import { type CacheOptions, LEASE_MS, type Tuning } from './options.js';
import { HotKeys } from './read/hot-keys.js';
import { ReadPath } from './read/read-path.js';
import { Refresher } from './read/refresher.js';
import type { AnySource } from './read/source.js';
import { type Services, Tiers } from './read/tiers.js';
import { RedisLink } from './redis/link.js';
import { outcomeUnknown, Shield } from './shield.js';
import { Stats } from './stats.js';

export interface WriteOptions<T> {
  /** When the write must have ended, on the `performance.now()` clock. */
  deadline?: number | undefined;
  /** Runs after the commit, while the other nodes catch up. */
  afterCommit?(result: T): Promise<unknown> | undefined;
}

/** The parts of the cache in one process, wired together. `Cache` is its public face. */
export class Node implements Services {
  readonly stats = new Stats();
  readonly hotKeys = new HotKeys();
  /** The cached tables, by name. */
  readonly tables = new Map<string, AnySource>();
  readonly logger: Logger;
  readonly shield: Shield;
  readonly redis: RedisLink | undefined;
  readonly follower: Follower;
  /** Counts the histories this node has seen. */
  generation = 0;
  /** Both are set by the first sync, and replaced with each new history. */
  path!: ReadPath;
  floors!: Floors;
  private readonly filtered: ScannedTable[] = [];

  constructor(
    private readonly database: Database,
    readonly tuning: Tuning,
    private readonly options: CacheOptions,
  ) {
    this.logger = options.logger ?? console;
    this.shield = new Shield(database, tuning, this.stats);
    this.redis = options.redisUrl
      ? new RedisLink(options.redisUrl, tuning.redisPrefix, this.stats, this.logger)
      : undefined;
    this.follower = new Follower(
      database,
      options.nodeName ?? `${hostname()}:${process.pid}`,
      { onHistory: (history) => this.enter(history), onChange: (change) => this.path.filters.apply(change) },
      this.logger,
    );
  }

  addFilter(table: ScannedTable): void {
    this.filtered.push(table);
    this.path.filters.add(table);
  }

  awaitLease(): Promise<boolean> {
    return awaitLease(this.follower, this.tuning.staleIfError);
  }

  /** Commits, then waits for the other nodes. It waits after a refusal too, which may be a retry of a commit. */
  write<T>(work: (db: Db) => PromiseLike<T>, { deadline, afterCommit }: WriteOptions<T> = {}): Promise<T> {
    // The last lease before the deadline is kept for the wait.
    const end = (deadline ?? performance.now() + this.tuning.deadline) - LEASE_MS;
    return traced('breakwater.write', {}, async () => {
      let started = false;
      const commit = this.shield.run('write', (db) => {
        if (performance.now() >= end) throw tooLate();
        started = true;
        return work(db);
      });
      let cleanUp: Promise<unknown> | undefined;
      try {
        const late = (): Error => (started ? outcomeUnknown() : tooLate());
        const result = await within(end - performance.now(), commit, late);
        cleanUp = afterCommit?.(result);
        return result;
      } finally {
        if (started) await Promise.all([cleanUp, this.settle()]);
      }
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.follower.stop(), this.generation > 0 && this.path.filters.stop()]);
    await this.shield.close();
    this.redis?.close();
  }

  private async settle(): Promise<void> {
    const startedAt = performance.now();
    await traced('breakwater.write.wait', {}, () => awaitNodes(this.follower, this.database.embedded));
    this.options.onWriteWait?.(performance.now() - startedAt);
  }

  /** Drops all that was known. Loads in flight finish into the old tiers, which no new read sees. */
  private enter(history: History): void {
    if (this.generation++ > 0) {
      this.stats.identityChanges++;
      this.logger.warn(
        { identity: history.identity },
        'the database has a new identity; starting with a cold cache',
      );
      this.shield.reopen();
      void this.path.filters.stop();
    }
    const tiers = new Tiers(history, this);
    const filters = new Filters(tiers, this, this.database, this.logger);
    this.path = new ReadPath(tiers, filters, new Refresher(tiers, this, this.logger), this);
    this.floors = history.floors;
    for (const table of this.filtered) filters.add(table);
  }
}

function tooLate(): Error {
  return unavailable('The deadline passed before the write could begin, so nothing was written.');
}
