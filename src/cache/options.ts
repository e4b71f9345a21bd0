import type { Logger } from '../base/log.js';
import type { AnyDb, Database } from '../db/database.js';

/** How long a node trusts its floors without a sync. Not a setting: every node must use the same one. */
export const LEASE_MS = 1000;

/** Durations are in milliseconds. */
export interface Tuning {
  ttl: number;
  /** How long "not found" is kept. */
  nullTtl: number;
  lockTtl: number;
  /** How long to serve unverified answers while Postgres is unreachable. */
  staleIfError: number;
  /** `logical` serves an entry near its end while it is refreshed. `mutex` lets it expire. */
  rebuild: 'logical' | 'mutex';
  memoryBytes: number;
  /** The limit on each read and write, and on each statement. At least two leases. */
  deadline: number;
  /** Queries by key in flight at once. Searches and writes each get half as many again. */
  concurrency: number;
  /** Queries that may wait for one of those slots. */
  queue: number;
  /** Loads of one key that may reach Postgres in a second. */
  keyLoadsPerSecond: number;
  /** The Bloom filter's false-positive rate, or 0 for no filter. */
  bloomErrorRate: number;
  audit: boolean;
  logRetention: number;
  redisPrefix: string;
}

export const DEFAULT_TUNING: Readonly<Tuning> = {
  ttl: 30 * 60_000,
  nullTtl: 2 * 60_000,
  lockTtl: 10_000,
  staleIfError: 0,
  rebuild: 'logical',
  memoryBytes: 84 * 2 ** 20,
  deadline: 5000,
  concurrency: 8,
  queue: 1000,
  keyLoadsPerSecond: 200,
  bloomErrorRate: 0.01,
  audit: true,
  logRetention: 60 * 60_000,
  redisPrefix: 'breakwater',
};

export interface CacheOptions<Given = AnyDb | string | Database> extends Partial<Tuning> {
  /** A Drizzle instance on node-postgres or postgres.js, a Postgres URL, or the result of `connectPostgres`. */
  database: Given;
  /** Without it each node has only its own memory. */
  redisUrl?: string | undefined;
  /** Shown in the list of nodes. Defaults to the host name and process id. */
  nodeName?: string;
  logger?: Logger;
  /** Called with the time each write spent waiting for the other nodes. */
  onWriteWait?: (ms: number) => void;
}
