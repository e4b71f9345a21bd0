import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { BreakwaterError, unavailable } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import { RepeatDetector } from '../../base/repeat-detector.js';
import type { Db } from '../../db/database.js';
import type { Filters } from '../bloom/filters.js';
import type { Lease } from '../freshness/lease.js';
import type { Services } from '../services.js';
import type { Payer } from '../shield/fair-queue.js';
import { type Entry, entryOf, isUsable, jsonOf, newLifetime } from './entry.js';
import { Memory } from './memory.js';
import { Pacer } from './pacer.js';
import { RedisEntries } from './redis-entries.js';
import { type Due, Refresher } from './refresher.js';
import { type Address, type AnySource, addressOf, tablesOf } from './source.js';

/** How long to wait for another node's load. A dead one would otherwise cost the lock's whole TTL. */
const LOCK_PATIENCE_MS = 1000;
const CHEAP_TO_COPY = 100;

export interface Asker {
  /** Postgres is shared between clients by the work that each causes. */
  readonly client: string | undefined;
  /** Refuses with RATE_LIMITED whatever would need Postgres. */
  readonly cachedOnly: boolean;
  /** Set here when it is served without a lease, under `staleIfError`. */
  degraded: boolean;
}

/** An error affects only the ids that it concerns. */
export type Outcome = Entry | Error;

/** One load of one entry, which any number of reads may wait for. A refresh is one that none waits for. */
class Flight implements Address, Payer {
  readonly id: string;
  readonly key: string;
  readonly dependsOn: Address['dependsOn'];
  /** The lowest stamp that will do. It is taken at the start, and until then any read may join. */
  floor = Number.POSITIVE_INFINITY;
  /** A refresh wants an entry that falls due later than this. */
  outlasts = 0;
  /** A search that may never be asked for again, and so must push nothing out of Redis or memory. */
  isOneOff = false;
  /** Whether it takes the lock and fills Redis. Not if it is a one-off, or if Redis has just failed. */
  isShared = false;
  /** Emptied when it ends, so only the first outcome counts. */
  readonly waiters: ((outcome: Outcome) => void)[] = [];

  constructor(
    address: Address,
    public client: string | undefined,
  ) {
    this.id = address.id;
    this.key = address.key;
    this.dependsOn = address.dependsOn;
  }
}

/** A whole read, step by step. Each step keeps what it finds in memory. */
export class ReadPath {
  readonly memory: Memory;
  readonly refresher: Refresher;
  private readonly pacer: Pacer;
  private readonly searches: RepeatDetector;
  private flights = new Map<string, Flight>();
  private boarding = new Map<AnySource, Flight[]>();

  constructor(
    private readonly services: Services,
    private readonly lease: Lease,
    private readonly filters: Filters,
    logger: Logger,
  ) {
    const { tuning, stats } = services;
    this.memory = new Memory(tuning.memoryBytes);
    this.searches = new RepeatDetector(tuning.memoryBytes);
    this.pacer = new Pacer(tuning.keyLoadsPerSecond);
    this.refresher = new Refresher((source, due) => this.refresh(source, due), stats, logger);
  }

  /** One outcome for each id. */
  read(source: AnySource, ids: readonly string[], asker: Asker): Promise<Outcome[]> {
    const isReady = this.lease.isHeld && tablesOf(source).every(({ signature }) => signature !== undefined);
    if (isReady) return this.find(source, ids, asker);
    return this.syncOrDegrade().then(async (verified) => {
      const outcomes = await this.find(source, ids, asker);
      if (verified) return outcomes;
      asker.degraded = true;
      // Even a degraded answer does not go back behind this node's own writes.
      return outcomes.map((each) =>
        each instanceof Error || !this.lease.isOverwritten(each.dependsOn ? undefined : each.key)
          ? each
          : overwritten(),
      );
    });
  }

  /** Steps 1 and 2, memory and the Bloom filter, which need no I/O. For a caller that holds the lease. */
  peek(source: AnySource, id: string, now: number): Entry | undefined {
    const { stats, follower, tuning } = this.services;
    const entry = this.fromMemory(source, id, now);
    if (entry) {
      stats.reads.memory++;
      this.refresher.ifDue(source, entry, now);
      return entry;
    }
    if (!this.filters.excludes(source.name, id)) return undefined;
    stats.reads.bloom++;
    const lifetime = { refreshAt: now + tuning.nullTtl, expiresAt: now + tuning.nullTtl };
    return entryOf(source, addressOf(source, id), 'null', follower.floors.applied, lifetime);
  }

  fromMemory(source: AnySource, id: string, now: number): Entry | undefined {
    const entry = this.memory.get(source, id);
    return entry && isUsable(entry, this.floorOf(source, entry), now) ? entry : undefined;
  }

  /** A read of Postgres alone. Without a lease its connection might reach a primary that has been replaced. */
  async readUncached<T>(work: (db: Db) => PromiseLike<T>, asker: Asker): Promise<T> {
    if (asker.cachedOnly) throw overItsLimits();
    if (!this.lease.isHeld && !(await this.syncOrDegrade()))
      throw unavailable('The database is unreachable.');
    return this.services.shield.run('search', asker, work);
  }

  /** For a read that any change could alter, without a lease. */
  async verifyWholeTable(asker: Asker): Promise<void> {
    if (await this.syncOrDegrade()) return;
    if (this.lease.isOverwritten(undefined)) throw overwritten();
    asker.degraded = true;
  }

  floorOf({ table, otherTables }: AnySource, { key, dependsOn }: Address): number {
    const { floors } = this.services.follower;
    if (!dependsOn) return floors.of(table.name, key);
    let floor = floors.ofTable(table.name);
    if (otherTables) for (const other of otherTables) floor = Math.max(floor, floors.ofTable(other.name));
    for (const each of dependsOn)
      floor = Math.max(floor, typeof each === 'string' ? floors.ofKey(each) : floors.ofOneOf(each));
    return floor;
  }

  /** Undefined without Redis, if one of the source's tables is kept out of it, and while one cannot be cached. */
  inRedis(source: AnySource): RedisEntries | undefined {
    const { redis, follower } = this.services;
    const tables = tablesOf(source);
    const usesRedis = source.usesRedis ?? tables.every(({ tracked }) => tracked.mayReachRedis([null]));
    if (!redis || !usesRedis || tables.some(({ problem }) => problem !== undefined)) return undefined;
    return new RedisEntries(redis, follower, source, follower.checkpoint(...tables));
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

  /** One promise for all the ids is cheaper than one each. */
  private find(source: AnySource, ids: readonly string[], { client, cachedOnly }: Asker): Promise<Outcome[]> {
    return new Promise((resolve) => {
      const outcomes = new Array<Outcome>(ids.length);
      const own: Flight[] = [];
      const now = Date.now();
      let open = ids.length;
      if (open === 0) resolve(outcomes);
      ids.forEach((id, index) => {
        const settle = (outcome: Outcome): void => {
          outcomes[index] = outcome;
          if (--open === 0) resolve(outcomes);
        };
        const known = this.peek(source, id, now);
        if (known) settle(known);
        else if (cachedOnly) {
          own.push(new Flight(addressOf(source, id), client));
          own.at(-1)?.waiters.push(settle);
        } else this.joinOrBoard(source, addressOf(source, id), client).waiters.push(settle);
      });
      if (cachedOnly) this.start(source, own, (batch) => this.loadWithoutPostgres(source, batch));
    });
  }

  /**
   * Step 3. A read may not join a flight that started with a lower floor than its own:
   *   1. a flight reads the old row;  2. a write commits and answers;
   *   3. a new read joins the flight;  4. the flight ends with the old row.
   */
  private joinOrBoard(source: AnySource, address: Address, client: string | undefined): Flight {
    const { stats } = this.services;
    const underWay = this.flights.get(address.key);
    if (underWay && underWay.floor >= this.floorOf(source, address)) {
      stats.reads.join++;
      // Or this client would wait its turn behind all else that the first one has asked for.
      if (underWay.client !== client) underWay.client = undefined;
      return underWay;
    }
    const flight = new Flight(address, client);
    flight.isOneOff =
      source.lane === 'search' &&
      !this.searches.isRepeat(crc32(flight.key)) &&
      !this.memory.of(source).has(flight.id);
    this.flights.set(flight.key, flight);
    const delay = this.pacer.delay(flight.key);
    if (delay === 0) this.board(source, flight);
    else {
      stats.pacedLoads++;
      setTimeout(() => this.board(source, flight), delay);
    }
    return flight;
  }

  /** The misses of one event-loop turn start together. */
  private board(source: AnySource, flight: Flight): void {
    if (this.boarding.size === 0) setImmediate(() => this.startBoarded());
    if (!this.boarding.get(source)?.push(flight)) this.boarding.set(source, [flight]);
  }

  private startBoarded(): void {
    for (const [source, flights] of this.boarding)
      this.start(source, flights, (batch) => this.load(source, batch));
    // V8 links each table that a Map discards to the next. Once one is in old space, the chain keeps
    // every later flight alive until a full collection. A new Map ends the chain.
    this.boarding = new Map();
    if (this.flights.size < CHEAP_TO_COPY) this.flights = new Map(this.flights);
  }

  private start(source: AnySource, flights: Flight[], load: (batch: Flight[]) => Promise<void>): void {
    for (const flight of flights) flight.floor = this.floorOf(source, flight);
    for (let first = 0; first < flights.length; first += source.maxBatch) {
      const batch = flights.slice(first, first + source.maxBatch);
      load(batch).catch((error: Error) => {
        for (const flight of batch) this.end(flight, error);
      });
    }
  }

  /** Redis, then Postgres under a lock. While another node holds the lock, Redis again. */
  private async load(source: AnySource, batch: Flight[]): Promise<void> {
    const { stats } = this.services;
    const patienceEnds = performance.now() + LOCK_PATIENCE_MS;
    for (let open = batch, pause = 5; ; pause = Math.min(pause * 2, 50)) {
      open = await this.fromRedis(source, open);
      if (open.length === 0) return;
      if (performance.now() >= patienceEnds) {
        stats.lockTimeouts += open.length;
        return this.fromPostgres(source, open);
      }
      open = await this.underLock(source, open);
      if (open.length === 0) return;
      if (pause === 5) stats.lockWaits += open.length;
      await sleep(pause);
    }
  }

  private async loadWithoutPostgres(source: AnySource, batch: Flight[]): Promise<void> {
    if ((await this.fromRedis(source, batch)).length > 0) throw overItsLimits();
  }

  /** Gives those that another node is loading. */
  private async refresh(source: AnySource, due: Due[]): Promise<Address[]> {
    const flights = due.map((each) =>
      Object.assign(new Flight(each, undefined), {
        floor: this.floorOf(source, each),
        outlasts: each.outlasts,
      }),
    );
    return this.underLock(source, await this.fromRedis(source, flights));
  }

  /** Step 4, one MGET. Gives the flights that it did not end. */
  private async fromRedis(source: AnySource, flights: Flight[]): Promise<Flight[]> {
    const lookups = await this.inRedis(source)?.get(flights);
    const now = Date.now();
    return flights.filter((flight, index) => {
      const lookup = lookups?.[index];
      flight.isShared = !flight.isOneOff && lookup !== undefined && lookup.found !== 'unreachable';
      if (lookup?.found !== 'entry') return true;
      const { entry } = lookup;
      // A permanent entry has a lower floor than its address.
      const floor = Math.min(flight.floor, this.floorOf(source, entry));
      if (!isUsable(entry, floor, now) || entry.refreshAt <= flight.outlasts) return true;
      this.memory.offer(source, entry);
      if (flight.waiters.length > 0) this.services.stats.reads.redis++;
      this.refresher.ifDue(source, entry, now);
      this.end(flight, entry);
      return false;
    });
  }

  /**
   * Step 5. Gives the flights whose lock another node holds. Its own locks are free again when it returns,
   * or two nodes could each wait for the other.
   */
  private async underLock(source: AnySource, flights: Flight[]): Promise<Flight[]> {
    const shared = flights.filter(({ isShared }) => isShared);
    const unshared = flights.filter(({ isShared }) => !isShared);
    const locks = await this.inRedis(source)?.lock(shared, this.services.tuning.lockTtl);
    const { held = [], won = [], taken = [], failed = shared } = locks ?? {};
    for (const flight of failed) flight.isShared = false;

    let released: Promise<unknown> | undefined;
    const release = (): Promise<unknown> => (released ??= Promise.all(held.map((lock) => lock.release())));
    try {
      // The lock's last holder may have filled Redis since.
      await this.fromPostgres(
        source,
        [...(await this.fromRedis(source, won)), ...unshared, ...failed],
        release,
      );
    } finally {
      await release();
    }
    return taken;
  }

  /** Steps 6 and 7: one query, and the fill of Redis. */
  private async fromPostgres(
    source: AnySource,
    flights: Flight[],
    release?: () => Promise<unknown>,
  ): Promise<void> {
    const { follower, shield, redis, tuning, stats } = this.services;
    if (flights.length === 0) return;
    for (const { key } of flights) this.pacer.count(key);

    const ids = flights.map(({ id }) => id);
    const { checkpoint, values } = await shield.run(
      source.lane,
      payerOf(flights),
      async (db) => {
        // Taken before the query is sent. Taken after, it could cover a change that the query missed:
        //   1. the query reads the old row;  2. a write commits and is applied;  3. the reply arrives.
        const checkpoint = follower.checkpoint(...tablesOf(source));
        stats.queries++;
        return { checkpoint, values: await source.load(db, ids) };
      },
      source.database,
    );

    const loaded = flights.map((flight) => {
      const value = values.has(flight.id) ? values.get(flight.id) : null;
      const json = jsonOf(source, value);
      const entry = entryOf(source, flight, json, checkpoint.stamp, newLifetime(value, tuning));
      if (value === null) stats.sentinelsStored++;
      if (flight.isOneOff) this.memory.addOnTrial(source, entry);
      else this.memory.add(source, entry);
      return { key: flight.key, flight, entry, json };
    });
    const fills = loaded.filter(({ flight }) => flight.isShared);
    // The fill is ahead of the release on the same connection, so they can share a round trip.
    await Promise.all([
      redis && new RedisEntries(redis, follower, source, checkpoint).set(fills),
      release?.(),
    ]);
    for (const { flight, entry } of loaded) {
      if (flight.waiters.length > 0) stats.reads.postgres++;
      else stats.rebuilds.done++;
      this.end(flight, entry);
    }
  }

  private end(flight: Flight, outcome: Outcome): void {
    if (this.flights.get(flight.key) === flight) this.flights.delete(flight.key);
    for (const waiter of flight.waiters.splice(0)) waiter(outcome);
  }
}

/** A query that serves several clients is charged to none. */
function payerOf([first, ...rest]: Flight[]): Payer {
  return first && rest.every(({ client }) => client === first.client) ? first : { client: undefined };
}

function overItsLimits(): BreakwaterError {
  const message = 'This client is over its limits, and is served cached data only.';
  return new BreakwaterError('RATE_LIMITED', message, { retryAfter: 1 });
}

function overwritten(): BreakwaterError {
  return unavailable('The database is unreachable, and what is cached is older than a write.');
}
