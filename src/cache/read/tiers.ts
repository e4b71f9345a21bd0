import { unavailable } from '../../base/errors.js';
import type { History } from '../freshness/follower.js';
import type { Tuning } from '../options.js';
import { RedisEntries } from '../redis/entries.js';
import type { HeldLock, RedisLink } from '../redis/link.js';
import type { Shield } from '../shield.js';
import type { Stats } from '../stats.js';
import { type Encoded, type Entry, encodeEntry, scopeOf } from './entry.js';
import { Memory } from './memory.js';
import { Pacer } from './pacer.js';
import type { AnySource } from './source.js';

/** One key that is being looked for beyond memory. */
export interface Wanted {
  readonly id: string;
  readonly key: string;
  /** The lowest stamp that will do. */
  floor: number;
  /** A refresh wants an entry that lasts longer than the one it has. */
  outlasts?: number;
  /** Redis failed for this key, so its lock and its fill are skipped. */
  bypassRedis?: boolean;
  entry?: Entry;
}

export interface Services {
  readonly shield: Shield;
  readonly redis: RedisLink | undefined;
  readonly tuning: Tuning;
  readonly stats: Stats;
}

/** Memory, Redis and Postgres within one history: the steps that reads and refreshes are made of. */
export class Tiers {
  readonly memory: Memory;
  readonly redis: RedisEntries | undefined;
  readonly pacer: Pacer;

  constructor(
    readonly history: History,
    private readonly services: Services,
  ) {
    this.memory = new Memory(services.tuning.memoryBytes);
    this.redis = services.redis && new RedisEntries(services.redis, history.identity);
    this.pacer = new Pacer(services.tuning.keyLoadsPerSecond);
  }

  floorOf(source: AnySource, key: string): number {
    return this.history.floors.of(source.collection ?? key);
  }

  fromMemory(source: AnySource, id: string, now: number): Entry | undefined {
    const entry = this.memory.of(source).get(id);
    return entry && isUsable(entry, this.floorOf(source, entry.key), now) ? entry : undefined;
  }

  /** One MGET. Returns the keys that it did not answer. */
  async fromRedis<W extends Wanted>(source: AnySource, wanted: W[]): Promise<W[]> {
    const keys = wanted.filter((each) => !each.bypassRedis).map((each) => each.key);
    const found = await this.redis?.get(source, keys);
    for (const each of wanted) {
      const lookup = found?.get(each.key) ?? 'failed';
      if (lookup === 'failed') each.bypassRedis = true;
      else if (typeof lookup === 'object' && isUsable(lookup, each.floor, Date.now(), each.outlasts))
        this.keep(source, each, lookup, 'redis');
    }
    return wanted.filter((each) => !each.entry);
  }

  /**
   * Loads the keys whose lock it wins, and returns those that another node is loading. Its
   * locks are free again by then, or two nodes could each wait for the other.
   */
  async fromPostgresUnderLock<W extends Wanted>(source: AnySource, wanted: W[]): Promise<W[]> {
    const lockable = wanted.filter((each) => !each.bypassRedis);
    const keys = lockable.map((each) => each.key);
    const attempts = (await this.redis?.lock(source, keys, this.services.tuning.lockTtl)) ?? [];
    const held: HeldLock[] = [];
    const lost = new Set<W>();
    lockable.forEach((each, index) => {
      const attempt = attempts[index];
      if (attempt === 'taken') lost.add(each);
      else if (attempt) held.push(attempt);
      else each.bypassRedis = true;
    });

    let filled: Promise<unknown> | undefined;
    try {
      // The lock's last holder may have filled the key since the first look.
      const won = wanted.filter((each) => !lost.has(each));
      const loaded = await this.query(source, await this.fromRedis(source, won));
      filled = this.redis?.set(source, loaded);
    } finally {
      // The fill is ahead of the release on the same connection, so they can share a round trip.
      await Promise.all([filled, ...held.map((lock) => lock.release())]);
    }
    return [...lost];
  }

  async fromPostgres(source: AnySource, wanted: Wanted[]): Promise<void> {
    const loaded = await this.query(source, wanted);
    await this.redis?.set(source, loaded);
  }

  /** Whether every change to `table` reaches the log. */
  isTracked(table: string): boolean {
    const events = ['insert', 'update', 'delete', 'truncate'];
    const triggers = ['number', ...events.map((event) => `${table}_${event}`)];
    return triggers.every((trigger) => this.history.triggers.has(`breakwater_${trigger}`));
  }

  /** One query. Returns the entries that belong in Redis. */
  private async query(source: AnySource, wanted: Wanted[]): Promise<Map<string, Encoded>> {
    const { shield, tuning, stats } = this.services;
    const forRedis = new Map<string, Encoded>();
    if (wanted.length === 0) return forRedis;
    if (!this.isTracked(source.table)) {
      throw unavailable(
        `The change triggers of "${source.table}" are missing or disabled, so it cannot be cached.`,
      );
    }
    for (const each of wanted) this.pacer.count(each.key);

    const ids = wanted.map((each) => each.id);
    const { stamp, values } = await shield.run(source.lane, async (db) => {
      // Taken before the query is sent. Taken after, it could cover a change that the query missed:
      //   1. the query reads the old row;  2. a write commits and is applied;  3. the reply arrives.
      const stamp = this.history.floors.applied;
      stats.queries++;
      return { stamp, values: await source.load(db, ids) };
    });

    for (const each of wanted) {
      const value = values.get(each.id) ?? null;
      const encoded = encodeEntry(
        source,
        scopeOf(this.history.identity, source),
        each.key,
        value,
        stamp,
        tuning,
      );
      if (value === null) stats.sentinelsStored++;
      if (!each.bypassRedis) forRedis.set(each.key, encoded);
      this.keep(source, each, encoded.entry, 'postgres');
    }
    return forRedis;
  }

  private keep(source: AnySource, wanted: Wanted, entry: Entry, tier: 'redis' | 'postgres'): void {
    wanted.entry = entry;
    if (wanted.outlasts === undefined) this.services.stats.reads[tier]++;
    if (tier === 'redis') this.memory.offer(source, wanted.id, entry);
    else this.memory.add(source, wanted.id, entry);
  }
}

/** The one rule of freshness, the same for memory and Redis, for rows and for sentinels. */
function isUsable(entry: Entry, floor: number, now: number, outlasts: number = 0): boolean {
  return entry.stamp >= floor && entry.expiresAt > now && entry.refreshAt > outlasts;
}
