import { crc32 } from 'node:zlib';
import type { Tuning } from '../options.js';
import type { Source } from './source.js';

const JITTER = 0.1;
const SOFT_EXPIRY = 0.8;

export interface Entry<V = unknown> {
  readonly key: string;
  /** Null is the sentinel for "no such id". */
  readonly value: V | null;
  /** The value reflects every change up to this number. */
  readonly stamp: number;
  /** From this wall-clock time on, using the entry starts a refresh. */
  readonly refreshAt: number;
  readonly expiresAt: number;
  /** The length of the value as JSON. */
  readonly size: number;
}

/** An entry with the text that Redis holds for it. */
export interface Encoded<V = unknown> {
  entry: Entry<V>;
  text: string;
}

/** The history and the shape that an entry belongs to. In any other it means nothing. */
export function scopeOf(identity: string, source: { shape: string }): string {
  return `${identity}:${source.shape}`;
}

export function jsonOf<V>(source: Source<V>, value: V | null): string {
  return value === null ? 'null' : source.toJson(value);
}

/** The text is `checksum stamp refreshAt expiresAt json`. The checksum covers `scope` and the key too. */
export function encodeEntry<V>(
  source: Source<V>,
  scope: string,
  key: string,
  value: V | null,
  stamp: number,
  tuning: Tuning,
): Encoded<V> {
  const json = jsonOf(source, value);
  const ttl = (value === null ? tuning.nullTtl : tuning.ttl) * (1 + JITTER * (2 * Math.random() - 1));
  const now = Date.now();
  const expiresAt = now + Math.ceil(ttl);
  const refreshAt = tuning.rebuild === 'logical' ? now + Math.ceil(ttl * SOFT_EXPIRY) : expiresAt;
  const body = `${stamp} ${refreshAt} ${expiresAt} ${json}`;
  return {
    // Built from the JSON, as a hit in Redis would be, so that the two cannot differ.
    entry: { key, value: parse(source, json), stamp, refreshAt, expiresAt, size: json.length },
    text: `${crc32(body, crc32(scope + key))} ${body}`,
  };
}

const HEADER = /^(\d+) (\d+) (\d+) (\d+) /;

/** Undefined for anything that `encodeEntry` did not write for this key and scope. */
export function decodeEntry<V>(
  source: Source<V>,
  scope: string,
  key: string,
  text: string,
): Entry<V> | undefined {
  const [header, checksum, stamp, refreshAt, expiresAt] = HEADER.exec(text) ?? [];
  if (
    !header ||
    !checksum ||
    Number(checksum) !== crc32(text.slice(checksum.length + 1), crc32(scope + key))
  ) {
    return undefined;
  }
  return {
    key,
    value: parse(source, text.slice(header.length)),
    stamp: Number(stamp),
    refreshAt: Number(refreshAt),
    expiresAt: Number(expiresAt),
    size: text.length - header.length,
  };
}

function parse<V>(source: Source<V>, json: string): V | null {
  return json === 'null' ? null : source.fromJson(json);
}
