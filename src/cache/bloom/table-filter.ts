import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { PgTable } from 'drizzle-orm/pg-core';
import type { Logger } from '../../base/log.js';
import { type Database, withConnection } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import type { Change } from '../freshness/change-log.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { EVERYTHING, rowKey } from '../keys.js';
import type { Services } from '../services.js';
import type { BloomFilter } from './bloom-filter.js';
import { RedisCopy, type StampedFilter } from './redis-copy.js';
import { scanKeys } from './scan.js';

/** Deleted keys stay in a filter. It is rebuilt when they are this share of it. */
const MAX_DELETED_SHARE = 0.1;
const RETRY_MS = 1000;
const SCAN_TIMEOUT_MS = 10 * 60_000;

/** Keeps one table's Bloom filter, which is in use only while it holds every id that the node has heard of. */
export class TableFilter {
  /** Absent until built. Every id passes meanwhile. */
  filter: BloomFilter | undefined;
  building: Promise<void> | undefined;
  /** Rows deleted since the last build began. */
  private deleted = 0;
  /** The stamp that a replacement must have reached. */
  private minStamp = 0;
  private saveAt = Number.POSITIVE_INFINITY;
  private readonly keyPrefix: string;
  private readonly stopping = new AbortController();

  constructor(
    private readonly table: PgTable,
    private readonly watched: WatchedTable,
    private readonly services: Services,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {
    this.keyPrefix = rowKey(watched.name, '');
    this.rebuildIfNeeded(0);
  }

  apply(stamp: number, { keys, deletedKeys }: Omit<Change, 'seq'>): void {
    const changesAll = (key: string): boolean => key === this.watched.name || key === EVERYTHING;
    if (keys.some(changesAll) || deletedKeys.some(changesAll)) this.filter = undefined;
    if (this.filter) this.addRows(this.filter, keys);
    for (const key of deletedKeys) if (key.startsWith(this.keyPrefix)) this.deleted++;
    this.rebuildIfNeeded(stamp);
  }

  /** A copy is of use only while the log still reaches back to its stamp, so it is saved again now and then. */
  async renewCopy(): Promise<void> {
    const { filter } = this;
    if (!filter || this.saveAt > performance.now()) return;
    const copy = this.copy();
    // Never released: it expires at the next renewal, and tells other nodes that this one is done.
    const turn = await copy?.lock('renewed', this.renewalMs());
    this.saveAt = performance.now() + this.renewalMs();
    if (typeof turn === 'object') await copy?.save(filter, this.services.tuning.ttl);
  }

  stop(): void {
    this.stopping.abort();
  }

  /** A table with a problem is changed as a whole when that ends, which starts a build again. */
  private get isBuildable(): boolean {
    const { signature, problem } = this.watched;
    return !this.stopping.signal.aborted && (signature === undefined || problem === undefined);
  }

  private rebuildIfNeeded(minStamp: number): void {
    if (this.building || !this.isBuildable || (this.filter && !isWornOut(this.filter, this.deleted))) return;
    this.minStamp = minStamp;
    this.deleted = 0;
    this.building = this.buildUntilCurrent().finally(() => {
      this.building = undefined;
      // Changes may have discarded or worn out the new filter already.
      this.rebuildIfNeeded(this.services.follower.floors.applied);
    });
  }

  private async buildUntilCurrent(): Promise<void> {
    const { signal } = this.stopping;
    // The follower finishes applying its changes first.
    await nextTurn();
    while (this.isBuildable) {
      try {
        if (this.watched.signature === undefined) await this.services.follower.sync();
        else if (await this.build()) return;
        else await sleep(100);
      } catch (error) {
        const fields = { table: this.watched.name, error: describeError(error) };
        if (this.isBuildable) this.logger.warn(fields, 'Bloom filter build failed');
        await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
      }
    }
  }

  /** From the copy if it can, or else by a scan, which one node at a time does for all. */
  private async build(): Promise<boolean> {
    const { stats, tuning, follower } = this.services;
    if (await this.adoptCopy()) return true;
    const lock = await this.copy()?.lock('building', tuning.lockTtl);
    if (lock === 'taken') return false;
    try {
      if (await this.adoptCopy()) return true;
      const { stamp } = follower.checkpoint(this.watched);
      const filter = await withConnection(
        this.database,
        (db) =>
          scanKeys(db, this.table, this.watched.tracked.key, tuning.bloomErrorRate, this.stopping.signal),
        SCAN_TIMEOUT_MS,
      );
      stats.bloomScans++;
      if (!this.adopt({ filter, stamp })) return false;
      await this.copy()?.save(filter, tuning.ttl);
      return true;
    } finally {
      await lock?.release();
    }
  }

  private async adoptCopy(): Promise<boolean> {
    const { stats, follower } = this.services;
    const copied = await this.copy()?.load(
      Math.max(this.minStamp, follower.floors.ofTable(this.watched.name)),
    );
    if (!copied || isWornOut(copied.filter, 0) || !this.adopt(copied)) return false;
    stats.bloomCopiesLoaded++;
    return true;
  }

  /** Adds what changed since the stamp and puts the filter to use, with no await in between. */
  private adopt({ filter, stamp }: StampedFilter): boolean {
    const missed = this.services.follower.floors.keysChangedAfter(this.watched.name, stamp);
    if (!missed) return false;
    this.addRows(filter, missed);
    this.filter = filter;
    this.saveAt = performance.now() + this.renewalMs();
    return true;
  }

  private addRows(filter: BloomFilter, keys: readonly string[]): void {
    for (const key of keys) if (key.startsWith(this.keyPrefix)) filter.add(key.slice(this.keyPrefix.length));
  }

  private copy(): RedisCopy | undefined {
    const { redis, follower, tuning } = this.services;
    const { watched } = this;
    if (!redis || !watched.tracked.mayReachRedis(watched.tracked.key.parts.map(({ name }) => name)))
      return undefined;
    return new RedisCopy(
      redis,
      follower,
      follower.checkpoint(watched),
      `${watched.name}:${watched.tracked.keyFingerprint}`,
      tuning.bloomErrorRate,
    );
  }

  private renewalMs(): number {
    const { ttl, logRetention } = this.services.tuning;
    return Math.ceil(Math.min(ttl, logRetention) / 3);
  }
}

function isWornOut(filter: BloomFilter, deleted: number): boolean {
  return filter.count > filter.capacity || deleted > Math.max(filter.count * MAX_DELETED_SHARE, 100);
}
