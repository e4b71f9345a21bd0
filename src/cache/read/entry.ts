import type { Tuning } from '../options.js';
import type { Address, Source } from './source.js';

const JITTER = 0.1;
const SOFT_EXPIRY = 0.8;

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
  /** The length of the value as JSON. */
  readonly size: number;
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
  return { id, key, dependsOn, value, stamp, refreshAt, expiresAt, size: json.length };
}

export function jsonOf<V>(source: Source<V>, value: V | null): string {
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
