import { crc32 } from 'node:zlib';
import { RepeatDetector } from '../../base/repeat-detector.js';
import type { RedisLink } from '../../redis/link.js';
import type { Follower } from '../freshness/follower.js';
import type { Tuning } from '../options.js';
import type { Payer } from '../shield/fair-queue.js';
import type { Shield } from '../shield/shield.js';
import type { Stats } from '../stats.js';
import { type Entry, entryOf, isUsable, jsonOf, newLifetime } from './entry.js';
import { Memory } from './memory.js';
import { Pacer } from './pacer.js';
import { RedisEntries } from './redis-entries.js';
import { type Address, type AnySource, tablesOf } from './source.js';

/** One entry that is being looked for beyond memory. */
export interface Wanted extends Address, Payer {
  /** The lowest stamp that will do. */
  readonly floor: number;
  /** A refresh wants an entry that falls due later than this. */
  readonly outlasts?: number;
  /** It may never be asked for again, so it must push nothing out of Redis or memory. */
  readonly isOneOff?: boolean;
}

export type Found<W> = [wanted: W, entry: Entry][];

export interface RedisResult<W> {
  hits: Found<W>;
  misses: W[];
  /** Misses whose lock and fill are skipped: Redis failed, or they are searches that may never come again. */
  unshared: W[];
}

export interface PostgresResult<W> {
  /** What the lock's last holder had stored in Redis. */
  hits: Found<W>;
  loaded: Found<W>;
  lockedElsewhere: W[];
}

export interface Services {
  readonly follower: Follower;
  readonly shield: Shield;
  readonly redis: RedisLink | undefined;
  readonly tuning: Tuning;
  readonly stats: Stats;
}

/** Memory, Redis and Postgres: the steps that reads and refreshes are made of. Each keeps what it finds in memory. */
export class Tiers {
  readonly memory: Memory;
  readonly pacer: Pacer;
  private readonly searches: RepeatDetector;

  constructor(private readonly services: Services) {
    this.memory = new Memory(services.tuning.memoryBytes);
    this.searches = new RepeatDetector(services.tuning.memoryBytes);
    this.pacer = new Pacer(services.tuning.keyLoadsPerSecond);
  }

  floorOf({ table, otherTables }: AnySource, { key, dependsOn }: Address): number {
    const { floors } = this.services.follower;
    if (!dependsOn) return floors.of(table.name, key);
    let floor = floors.ofTable(table.name);
    if (otherTables) for (const other of otherTables) floor = Math.max(floor, floors.ofTable(other.name));
    for (const dependency of dependsOn) floor = Math.max(floor, floors.ofKey(dependency));
    return floor;
  }

  fromMemory(source: AnySource, id: string, now: number): Entry | undefined {
    const entry = this.memory.get(source, id);
    return entry && isUsable(entry, this.floorOf(source, entry), now) ? entry : undefined;
  }

  /** Undefined without Redis, if one of the source's tables is kept out of it, and while one cannot be cached. */
  inRedis(source: AnySource): RedisEntries | undefined {
    const { redis, follower } = this.services;
    const tables = tablesOf(source);
    if (!redis || tables.some(({ problem, tracked }) => problem !== undefined || !tracked.usesRedis))
      return undefined;
    return new RedisEntries(redis, follower, source, follower.checkpoint(...tables));
  }

  /** One MGET. */
  async fromRedis<W extends Wanted>(source: AnySource, wanted: W[]): Promise<RedisResult<W>> {
    const lookups = await this.inRedis(source)?.get(wanted);
    const result: RedisResult<W> = { hits: [], misses: [], unshared: [] };
    const now = Date.now();
    wanted.forEach((each, index) => {
      const lookup = lookups?.[index];
      if (!lookup || lookup.found === 'unreachable') result.unshared.push(each);
      else if (lookup.found === 'entry' && this.suits(source, lookup.entry, each, now)) {
        this.memory.offer(source, lookup.entry);
        result.hits.push([each, lookup.entry]);
      } else (each.isOneOff ? result.unshared : result.misses).push(each);
    });
    return result;
  }

  /**
   * One query for the misses whose lock it wins, and for the unshared ones. Its locks are
   * free again when it returns, or two nodes could each wait for the other.
   */
  async fromPostgresUnderLock<W extends Wanted>(
    source: AnySource,
    { misses, unshared }: Omit<RedisResult<W>, 'hits'>,
  ): Promise<PostgresResult<W>> {
    const locks = await this.inRedis(source)?.lock(misses, this.services.tuning.lockTtl);
    const { held = [], won = [], taken = [], failed = misses } = locks ?? {};

    let filled: Promise<void> | undefined;
    try {
      const again = await this.fromRedis(source, won);
      const query = await this.query(source, again.misses, [...unshared, ...failed, ...again.unshared]);
      filled = query.filled;
      return { hits: again.hits, loaded: query.loaded, lockedElsewhere: taken };
    } finally {
      // The fill is ahead of the release on the same connection, so they can share a round trip.
      await Promise.all([filled, ...held.map((lock) => lock.release())]);
    }
  }

  async fromPostgres<W extends Wanted>(
    source: AnySource,
    { misses, unshared }: Omit<RedisResult<W>, 'hits'>,
  ): Promise<PostgresResult<W>> {
    const { loaded, filled } = await this.query(source, misses, unshared);
    await filled;
    return { hits: [], loaded, lockedElsewhere: [] };
  }

  /** Whether this is a search that has not come up lately. Asking counts as its coming up. */
  isOneOff(source: AnySource, { id, key }: Address): boolean {
    return source.lane === 'search' && !this.searches.isRepeat(crc32(key)) && !this.memory.of(source).has(id);
  }

  private suits(source: AnySource, entry: Entry, { floor, outlasts = 0 }: Wanted, now: number): boolean {
    // A permanent entry has a lower floor than its address.
    return isUsable(entry, Math.min(floor, this.floorOf(source, entry)), now) && entry.refreshAt > outlasts;
  }

  /** Loads both lists, and starts to store the first in Redis. */
  private async query<W extends Wanted>(
    source: AnySource,
    toFill: W[],
    others: W[],
  ): Promise<{ loaded: Found<W>; filled?: Promise<void> | undefined }> {
    const { follower, shield, redis, tuning, stats } = this.services;
    const wanted = [...toFill, ...others];
    if (wanted.length === 0) return { loaded: [] };
    for (const { key } of wanted) this.pacer.count(key);

    const ids = wanted.map(({ id }) => id);
    const { checkpoint, values } = await shield.run(source.lane, payerOf(wanted), async (db) => {
      // Taken before the query is sent. Taken after, it could cover a change that the query missed:
      //   1. the query reads the old row;  2. a write commits and is applied;  3. the reply arrives.
      const checkpoint = follower.checkpoint(...tablesOf(source));
      stats.queries++;
      return { checkpoint, values: await source.load(db, ids) };
    });

    const fills = wanted.map((each) => {
      const value = values.has(each.id) ? values.get(each.id) : null;
      const json = jsonOf(source, value);
      const entry = entryOf(source, each, json, checkpoint.stamp, newLifetime(value, tuning));
      if (value === null) stats.sentinelsStored++;
      if (each.isOneOff) this.memory.addOnTrial(source, entry);
      else this.memory.add(source, entry);
      return { key: each.key, each, entry, json };
    });
    return {
      loaded: fills.map(({ each, entry }) => [each, entry]),
      filled:
        redis && new RedisEntries(redis, follower, source, checkpoint).set(fills.slice(0, toFill.length)),
    };
  }
}

/** A query that serves several clients is charged to none. */
function payerOf([first, ...rest]: Wanted[]): Payer {
  return first && rest.every(({ client }) => client === first.client) ? first : { client: undefined };
}
