import type { PgTable } from 'drizzle-orm/pg-core';
import { unavailable } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { describeError, sqlState } from '../db/errors.js';
import { connectPostgres } from '../db/postgres.js';
import { liveNodes, logChange, type NodeStatus } from './freshness/registry.js';
import { Node } from './node.js';
import { type CacheOptions, DEFAULT_TUNING, LEASE_MS, type Tuning } from './options.js';
import type { HotKey } from './read/hot-keys.js';
import { type ReadOptions, Reads } from './read/reads.js';
import type { Receipt } from './read/receipt.js';
import type { RedisLink } from './redis/link.js';
import type { Lane } from './shield.js';
import type { Stats } from './stats.js';
import { CachedTable, type TableOptions } from './tables/cached-table.js';
import { startUpkeep } from './upkeep.js';

export interface CacheStatus {
  /** Whether reads can be answered now, verified or under `staleIfError`. */
  ready: boolean;
  /** Milliseconds since the start of the last sync. Past one lease, reads wait or fail. */
  followerLag: number;
  applied: number;
  memory: { entries: number; bytes: number };
  bloomBytes: [table: string, bytes: number][];
  inFlight: [lane: Lane, queries: number][];
  redis: Pick<RedisLink, 'connected' | 'healthy' | 'breaker'> | undefined;
  hotKeys: readonly HotKey[];
}

const UNDEFINED_TABLE = /^(42P01|3F000)$/;

/** Connects, and resolves after the first sync. Redis may be down. */
export async function openCache(options: CacheOptions): Promise<Cache> {
  const given = Object.entries(options).filter(
    ([name, value]) => name in DEFAULT_TUNING && value !== undefined,
  );
  const database =
    typeof options.database === 'string' ? connectPostgres(options.database) : options.database;
  const node = new Node(database, { ...DEFAULT_TUNING, ...Object.fromEntries(given) }, options);
  try {
    // A first connection can be too slow for the follower's timeout, so it gets a second chance.
    await Promise.all([node.follower.sync().catch(() => node.follower.sync()), node.redis?.ready()]);
  } catch (error) {
    await node.close();
    if (UNDEFINED_TABLE.test(sqlState(error) ?? '')) {
      throw unavailable('The database has no change log. Run the statements of changeLogSql first.');
    }
    throw unavailable(`Cannot read the change log: ${describeError(error)}`);
  }
  return new Cache(node);
}

export class Cache {
  private readonly stopUpkeep: () => void;

  /** @internal */
  constructor(private readonly node: Node) {
    this.stopUpkeep = startUpkeep(node);
  }

  get stats(): Readonly<Stats> {
    return this.node.stats;
  }

  get tuning(): Readonly<Tuning> {
    return this.node.tuning;
  }

  /** The Redis connection with its timeouts and breakers, for other shared state. */
  get redis(): RedisLink | undefined {
    return this.node.redis;
  }

  /** Caches a table that has the triggers of `triggerSql`, made with the same name and collections. */
  table<T extends PgTable>(table: T, options: TableOptions = {}): CachedTable<Readonly<T['$inferSelect']>> {
    return new CachedTable(this.node, table, options);
  }

  /** Begins the reads of one request. */
  reads(options: ReadOptions = {}): Reads {
    return Reads.begin(this.node, options);
  }

  /** Whether a result that was built under `receipt` may still be served. */
  isCurrent(receipt: Receipt): boolean {
    return this.node.follower.lease > 0 && receipt.redeem(this.node, Date.now());
  }

  /** Runs any statements or transaction, and resolves once no node can serve data older than them. */
  write<T>(work: (db: Db) => PromiseLike<T>, deadline?: number): Promise<T> {
    return this.node.write(work, { deadline });
  }

  /** Drops everything from every tier on every node. */
  purge(deadline?: number): Promise<void> {
    return this.write((db) => logChange(db, null), deadline);
  }

  /** Resolves when the Bloom filters are in use. Until then every id passes them. */
  filtersBuilt(): Promise<void> {
    return this.node.path.filters.built();
  }

  status(): CacheStatus {
    const { follower, path, floors, shield, redis, hotKeys, tuning } = this.node;
    return {
      ready: follower.lease > -tuning.staleIfError,
      followerLag: LEASE_MS - follower.lease,
      applied: floors.applied,
      memory: { entries: path.tiers.memory.entries, bytes: path.tiers.memory.bytes },
      bloomBytes: path.filters.bytes(),
      inFlight: shield.inFlight(),
      redis: redis && { connected: redis.connected, healthy: redis.healthy, breaker: redis.breaker },
      hotKeys: hotKeys.list(),
    };
  }

  nodes(): Promise<NodeStatus[]> {
    return this.node.shield.run('upkeep', liveNodes);
  }

  close(): Promise<void> {
    this.stopUpkeep();
    return this.node.close();
  }
}
