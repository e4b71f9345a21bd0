import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../base/log.js';
import { type Database, withConnection } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import type { Change } from '../freshness/floors.js';
import { splitKey } from '../read/source.js';
import type { Services, Tiers } from '../read/tiers.js';
import type { BloomFilter } from './bloom-filter.js';
import { RedisCopy, type StampedFilter } from './redis-copy.js';
import { type ScannedTable, scanKeys } from './scan.js';

/** Deleted keys stay in a filter. It is rebuilt when they are this share of it. */
const MAX_DELETED_SHARE = 0.1;
const RETRY_MS = 1000;
const SCAN_TIMEOUT_MS = 10 * 60_000;

interface Kept {
  readonly source: ScannedTable;
  readonly copy: RedisCopy | undefined;
  /** Absent until built. Every id passes meanwhile. */
  filter?: BloomFilter | undefined;
  deleted: number;
  /** The stamp that a replacement must have reached. */
  minStamp: number;
  saveAt: number;
  building?: Promise<void> | undefined;
}

/** The Bloom filters of one history. One is in use only while it holds every key up to `applied`. */
export class Filters {
  private readonly tables = new Map<string, Kept>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly tiers: Tiers,
    private readonly services: Services,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  add(source: ScannedTable): void {
    const { redis, tuning } = this.services;
    if (tuning.bloomErrorRate === 0 || !this.tiers.isTracked(source.name)) return;
    const copy =
      redis && new RedisCopy(redis, this.tiers.history.identity, source.name, tuning.bloomErrorRate);
    const kept: Kept = { source, copy, deleted: 0, minStamp: 0, saveAt: Number.POSITIVE_INFINITY };
    this.tables.set(source.name, kept);
    this.rebuild(kept);
  }

  excludes(table: string, key: string): boolean {
    return this.tables.get(table)?.filter?.mayHold(key) === false;
  }

  /** The size of each table's filter, which is 0 while it has none. */
  bytes(): [table: string, bytes: number][] {
    return Array.from(this.tables, ([name, { filter }]) => [name, filter?.bits.length ?? 0]);
  }

  /** Called before `applied` advances past `change`. */
  apply({ seq, keys, deleted }: Change): void {
    for (const key of keys ?? []) {
      const kept = this.tables.get(splitKey(key)[0]);
      if (kept && deleted) kept.deleted++;
      else kept?.filter?.add(key);
    }
    for (const kept of this.tables.values()) {
      if (keys === null) kept.filter = undefined;
      if (kept.filter && !isWornOut(kept.filter, kept.deleted)) continue;
      if (!kept.building) kept.minStamp = seq;
      this.rebuild(kept);
    }
  }

  /** A copy is of use only while the log still reaches back to its stamp, so it is saved again now and then. */
  async renewCopies(): Promise<void> {
    for (const kept of this.tables.values()) {
      if (!kept.filter || kept.saveAt > performance.now()) continue;
      const current = { filter: kept.filter, stamp: this.tiers.history.floors.applied };
      // Never released: it expires at the next renewal, and tells other nodes that this one is done.
      const turn = await kept.copy?.lock('renewed', this.renewalMs());
      kept.saveAt = performance.now() + this.renewalMs();
      if (typeof turn === 'object') await kept.copy?.save(current, this.services.tuning.ttl);
    }
  }

  /** Resolves when no filter is being built. */
  async built(): Promise<void> {
    await Promise.all(Array.from(this.tables.values(), (kept) => kept.building));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.built();
  }

  private rebuild(kept: Kept): void {
    kept.building ??= this.buildUntilCurrent(kept).finally(() => {
      kept.building = undefined;
      // "Everything" may have discarded the new filter while its copy was being saved.
      if (!kept.filter && !this.stopping.signal.aborted) this.rebuild(kept);
    });
  }

  private async buildUntilCurrent(kept: Kept): Promise<void> {
    const { signal } = this.stopping;
    // The follower finishes applying its changes first.
    await nextTurn();
    while (!signal.aborted) {
      try {
        if (await this.build(kept)) return;
      } catch (error) {
        const fields = { table: kept.source.name, error: describeError(error) };
        if (!signal.aborted) this.logger.warn(fields, 'Bloom filter build failed');
        await sleep(RETRY_MS, undefined, { signal }).catch(() => {});
      }
      await sleep(100);
    }
  }

  /** From the copy if it can, or else by a scan, which one node at a time does for all. */
  private async build(kept: Kept): Promise<boolean> {
    const { stats, tuning } = this.services;
    const { floors } = this.tiers.history;
    const fromCopy = async (): Promise<boolean> => {
      const copied = await kept.copy?.load(Math.max(kept.minStamp, floors.horizon));
      if (!copied || isWornOut(copied.filter, 0) || !this.adopt(kept, copied)) return false;
      stats.bloomCopiesLoaded++;
      return true;
    };

    if (await fromCopy()) return true;
    const lock = await kept.copy?.lock('building', tuning.lockTtl);
    if (lock === 'taken') return false;
    try {
      if (await fromCopy()) return true;
      const stamp = floors.applied;
      const filter = await withConnection(
        this.database,
        (db) => scanKeys(db, kept.source, tuning.bloomErrorRate, this.stopping.signal),
        SCAN_TIMEOUT_MS,
      );
      stats.bloomScans++;
      if (!this.adopt(kept, { filter, stamp })) return false;
      await kept.copy?.save({ filter, stamp: floors.applied }, tuning.ttl);
      return true;
    } finally {
      await lock?.release();
    }
  }

  /** Adds what changed since the stamp and puts the filter to use, with no await in between. */
  private adopt(kept: Kept, { filter, stamp }: StampedFilter): boolean {
    const missed = this.tiers.history.floors.keysChangedAfter(stamp);
    if (!missed) return false;
    for (const key of missed) if (splitKey(key)[0] === kept.source.name) filter.add(key);
    kept.filter = filter;
    kept.deleted = 0;
    kept.saveAt = performance.now() + this.renewalMs();
    return true;
  }

  private renewalMs(): number {
    const { ttl, logRetention } = this.services.tuning;
    return Math.ceil(Math.min(ttl, logRetention) / 3);
  }
}

function isWornOut(filter: BloomFilter, deleted: number): boolean {
  return filter.count > filter.capacity || deleted > Math.max(filter.count * MAX_DELETED_SHARE, 100);
}
