import { setTimeout as sleep } from 'node:timers/promises';
import { BreakwaterError } from '../../base/errors.js';
import type { MaybePromise } from '../../base/time.js';
import type { Filters } from '../bloom/filters.js';
import type { Entry } from './entry.js';
import { type Flight, Flights } from './flights.js';
import type { Refresher } from './refresher.js';
import { type AnySource, cacheKey } from './source.js';
import type { Services, Tiers, Wanted } from './tiers.js';

/** How long to wait for another node's load. A dead one would otherwise cost the lock's whole TTL. */
const LOCK_PATIENCE_MS = 1000;

/** Every read takes this path. Its caller holds the lease. */
export class ReadPath {
  private readonly flights: Flights;

  constructor(
    readonly tiers: Tiers,
    readonly filters: Filters,
    readonly refresher: Refresher,
    private readonly services: Services,
  ) {
    this.flights = new Flights(tiers, services.stats, (source, flights) => this.load(source, flights));
  }

  /** Memory, then the Bloom filter: the answers that need no I/O. */
  peek(source: AnySource, id: string, now: number): Entry | undefined {
    const entry = this.tiers.fromMemory(source, id, now);
    if (entry) {
      this.services.stats.reads.memory++;
      this.refresher.ifDue(source, id, entry, now);
      return entry;
    }
    const key = cacheKey(source, id);
    if (!this.filters.excludes(source.name, key)) return undefined;
    this.services.stats.reads.bloom++;
    const [stamp, expiresAt] = [this.tiers.history.floors.applied, now + this.services.tuning.nullTtl];
    return { key, value: null, stamp, refreshAt: expiresAt, expiresAt, size: 0 };
  }

  /** One outcome for each id. An error affects only the ids it concerns. */
  read(source: AnySource, ids: readonly string[]): MaybePromise<Entry | Error>[] {
    return ids.map((id) => this.peek(source, id, Date.now()) ?? this.flights.joinOrStart(source, id));
  }

  /** For a client over its limits: as `read`, but it stops short of Postgres. */
  async readCached(source: AnySource, ids: readonly string[]): Promise<(Entry | Error)[]> {
    const wanted = ids.map((id): Wanted => {
      const key = cacheKey(source, id);
      return { id, key, floor: this.tiers.floorOf(source, key), entry: this.peek(source, id, Date.now()) };
    });
    await this.tiers.fromRedis(
      source,
      wanted.filter(({ entry }) => !entry),
    );
    const message = 'This client is over its limits, and is served cached data only.';
    return wanted.map(
      ({ entry }) => entry ?? new BreakwaterError('RATE_LIMITED', message, { retryAfter: 1 }),
    );
  }

  /** Redis, then Postgres under a lock. While another node holds the lock, Redis again. */
  private async load(source: AnySource, batch: Flight[]): Promise<void> {
    const { tiers, flights } = this;
    const { stats } = this.services;
    const patienceEnds = performance.now() + LOCK_PATIENCE_MS;

    let open = batch;
    for (let pause = 5; ; pause = Math.min(pause * 2, 50)) {
      await tiers.fromRedis(source, open);
      for (const { id, entry } of open) if (entry) this.refresher.ifDue(source, id, entry, Date.now());
      open = flights.land(open);
      if (open.length === 0) return;

      if (performance.now() < patienceEnds) await tiers.fromPostgresUnderLock(source, open);
      else {
        stats.lockTimeouts += open.length;
        await tiers.fromPostgres(source, open);
      }
      open = flights.land(open);
      if (open.length === 0) return;

      if (pause === 5) stats.lockWaits += open.length;
      await sleep(pause);
    }
  }
}
