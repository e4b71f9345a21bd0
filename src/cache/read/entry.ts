import type { Tuning } from '../options.js';
import type { Address, Source } from './source.js';

const JITTER = 0.1;
const SOFT_EXPIRY = 0.8;
const PARSED_OVERHEAD_BYTES = 300;
const NO_KEYS: readonly string[] = [];

export interface Lifetime {
  /** From this wall-clock time on, using the entry starts a refresh. */
  readonly refreshAt: number;
  readonly expiresAt: number;
}

export interface Entry<V = unknown> extends Address, Lifetime {
  /** Null is the sentinel for "no such id". */
  readonly value: V | null;
  /** The value reflects every change up to this one. */
  readonly stamp: number;
  /** About the memory that the value takes. */
  readonly bytes: number;
}

/** Every tier makes its entries from JSON, so that a hit and a miss cannot differ. */
export function entryOf<V>(
  source: Source<V>,
  { id, key, dependsOn }: Address,
  json: string,
  stamp: number,
  { refreshAt, expiresAt }: Lifetime,
): Entry<V> {
  const value = json === 'null' ? null : source.fromJson(json);
  const bytes = value === null ? 0 : (source.bytesOf?.(value, json) ?? json.length + PARSED_OVERHEAD_BYTES);
  const isPermanent = value !== null && source.isPermanent?.(value);
  return { id, key, dependsOn: isPermanent ? NO_KEYS : dependsOn, value, stamp, refreshAt, expiresAt, bytes };
}

export function jsonOf(source: Source<unknown>, value: unknown): string {
  return value === null ? 'null' : source.toJson(value);
}

export function newLifetime(value: unknown, tuning: Tuning): Lifetime {
  const ttl = (value === null ? tuning.nullTtl : tuning.ttl) * (1 + JITTER * (2 * Math.random() - 1));
  const now = Date.now();
  const expiresAt = now + Math.ceil(ttl);
  return {
    expiresAt,
    refreshAt: tuning.rebuild === 'logical' ? now + Math.ceil(ttl * SOFT_EXPIRY) : expiresAt,
  };
}

/** The one rule of freshness, the same for memory and Redis, for rows and for sentinels. */
export function isUsable(entry: Entry, floor: number, now: number): boolean {
  return entry.stamp >= floor && entry.expiresAt > now;
}
