import { setTimeout as sleep } from 'node:timers/promises';
import { BreakwaterError, unavailable } from '../../base/errors.js';
import type { Db } from '../../db/database.js';
import type { Filters } from '../bloom/filters.js';
import type { Lease } from '../freshness/lease.js';
import { type Entry, entryOf } from './entry.js';
import { type Flight, Flights } from './flights.js';
import type { Refresher } from './refresher.js';
import { type Address, type AnySource, addressOf, tablesOf } from './source.js';
import type { Found, Services, Tiers } from './tiers.js';

/** How long to wait for another node's load. A dead one would otherwise cost the lock's whole TTL. */
const LOCK_PATIENCE_MS = 1000;

export interface Asker {
  /** Postgres is shared between clients by the work that each causes. */
  readonly client: string | undefined;
  /** Refuses with RATE_LIMITED whatever would need Postgres. */
  readonly cachedOnly: boolean;
}

export interface ReadResult {
  /** One for each id. An error affects only the ids it concerns. */
  outcomes: (Entry | Error)[];
  /** False if they were served without a lease, under `staleIfError`. */
  verified: boolean;
}

/** Every read takes this path. */
export class ReadPath {
  private readonly flights: Flights;

  constructor(
    private readonly lease: Lease,
    private readonly tiers: Tiers,
    private readonly filters: Filters,
    private readonly refresher: Refresher,
    private readonly services: Services,
  ) {
    this.flights = new Flights(tiers, services.stats, (source, flights) => this.load(source, flights));
  }

  /** A whole read: the lease, memory, the Bloom filter, and then a load that other reads may share. */
  async read(source: AnySource, ids: readonly string[], { client, cachedOnly }: Asker): Promise<ReadResult> {
    const isReady = this.lease.isHeld && tablesOf(source).every(({ signature }) => signature !== undefined);
    const verified = isReady || (await this.syncOrDegrade());
    const now = Date.now();
    const known = ids.map((id) => this.peek(source, id, now));
    const missing = ids.filter((_, index) => !known[index]).map((id) => addressOf(source, id));
    const loaded = await (cachedOnly
      ? this.loadFromRedisOnly(source, missing)
      : this.flights.outcomesOf(source, missing, client));

    let next = 0;
    const outcomes = known.map((entry) => entry ?? (loaded[next++] as Entry | Error));
    return { outcomes: verified ? outcomes : outcomes.map((each) => this.unlessOverwritten(each)), verified };
  }

  /** A read of Postgres alone. Without a lease its connection might reach a primary that has been replaced. */
  async readUncached<T>(work: (db: Db) => PromiseLike<T>, asker: Asker): Promise<T> {
    if (asker.cachedOnly) throw overItsLimits();
    if (!this.lease.isHeld && !(await this.syncOrDegrade()))
      throw unavailable('The database is unreachable.');
    return this.services.shield.run('search', asker, work);
  }

  /** For a read that any change could alter, without a lease. False if it must be served as degraded. */
  async verifyWholeTable(): Promise<boolean> {
    if (await this.syncOrDegrade()) return true;
    if (!this.lease.isOverwritten(undefined)) return false;
    throw unavailable('The database is unreachable, and what is cached is older than a write.');
  }

  /** The answers that need no I/O, for a caller that holds the lease. */
  peek(source: AnySource, id: string, now: number): Entry | undefined {
    const { stats, follower, tuning } = this.services;
    const entry = this.tiers.fromMemory(source, id, now);
    if (entry) {
      stats.reads.memory++;
      this.refresher.ifDue(source, entry, now);
      return entry;
    }
    if (!this.filters.excludes(source.name, id)) return undefined;
    stats.reads.bloom++;
    const end = now + tuning.nullTtl;
    return entryOf(source, addressOf(source, id), 'null', follower.floors.applied, {
      refreshAt: end,
      expiresAt: end,
    });
  }

  /** Redis, then Postgres under a lock. While another node holds the lock, Redis again. */
  private async load(source: AnySource, batch: Flight[]): Promise<void> {
    const { tiers } = this;
    const { stats } = this.services;
    const patienceEnds = performance.now() + LOCK_PATIENCE_MS;

    for (let open = batch, pause = 5; ; pause = Math.min(pause * 2, 50)) {
      const { hits, ...rest } = await tiers.fromRedis(source, open);
      this.answer(source, hits, 'redis');
      if (hits.length === open.length) return;

      const isPatient = performance.now() < patienceEnds;
      if (!isPatient) stats.lockTimeouts += open.length - hits.length;
      const result = await (isPatient
        ? tiers.fromPostgresUnderLock(source, rest)
        : tiers.fromPostgres(source, rest));
      this.answer(source, result.hits, 'redis');
      this.answer(source, result.loaded, 'postgres');
      open = result.lockedElsewhere;
      if (open.length === 0) return;

      if (pause === 5) stats.lockWaits += open.length;
      await sleep(pause);
    }
  }

  private answer(source: AnySource, found: Found<Flight>, tier: 'redis' | 'postgres'): void {
    this.services.stats.reads[tier] += found.length;
    const now = Date.now();
    for (const [flight, entry] of found) {
      this.refresher.ifDue(source, entry, now);
      this.flights.finish(flight, entry);
    }
  }

  private async loadFromRedisOnly(source: AnySource, addresses: Address[]): Promise<(Entry | Error)[]> {
    const wanted = addresses.map((each) => ({
      ...each,
      floor: this.tiers.floorOf(source, each),
      client: undefined,
    }));
    const hits = new Map((await this.tiers.fromRedis(source, wanted)).hits);
    this.services.stats.reads.redis += hits.size;
    const refusal = overItsLimits();
    return wanted.map((each) => hits.get(each) ?? refusal);
  }

  /** True once the floors may be trusted, or false if they may not and `staleIfError` allows serving all the same. */
  private async syncOrDegrade(): Promise<boolean> {
    const { lease } = this;
    if (lease.syncIsFailing && !lease.isHeld && lease.allowsReads) return false;
    try {
      // A sync that starts now has seen every write that answered before this read.
      await this.services.follower.sync();
      return true;
    } catch (error) {
      if (lease.allowsReads) return lease.isHeld;
      throw unavailable('The database is unreachable, so cached data cannot be verified.', error);
    }
  }

  /** Even a degraded answer does not go back behind this node's own writes. */
  private unlessOverwritten(outcome: Entry | Error): Entry | Error {
    if (outcome instanceof Error || !this.lease.isOverwritten(outcome.dependsOn ? undefined : outcome.key))
      return outcome;
    return unavailable('The database is unreachable, and what is cached is older than a write.');
  }
}

function overItsLimits(): BreakwaterError {
  const message = 'This client is over its limits, and is served cached data only.';
  return new BreakwaterError('RATE_LIMITED', message, { retryAfter: 1 });
}
