import { hash } from 'node:crypto';
import type { Database, Db } from '../../db/database.js';
import type { OneOf } from '../freshness/floors.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { Packing } from './block.js';

/** The most ids that are loaded together. */
export const MAX_BATCH = 1000;

export type Dependencies = readonly (string | OneOf)[];

/** Something that can be cached by id: the rows of a table, or the results of a query. */
export interface Source<V> {
  /** The entry for `id` has the key `name:id`. */
  readonly name: string;
  /** Changes with the form of `V`, so that two versions of a program never read each other's entries. */
  readonly shape: string;
  /** The table whose triggers report its changes. */
  readonly table: WatchedTable;
  /** The other tables that it reads. */
  readonly otherTables?: readonly WatchedTable[];
  /** Where it is loaded from, if not as the cache's own role. */
  readonly database?: Database;
  /** Defaults to whether all the columns of its tables may be in Redis. */
  readonly usesRedis?: boolean;
  /** Its keys hold only a hash of each id, which may be long, or a secret. */
  readonly hidesIds?: boolean;
  readonly lane: 'lookup' | 'search';
  /** The most ids that one call of `load` is given. */
  readonly maxBatch: number;
  /** The logged keys that an entry depends on. Without this each depends on its own key, as a row does. */
  dependenciesOf?(id: string): Dependencies;
  /** An id that is not in the result is absent. */
  load(db: Db, ids: string[]): Promise<Map<string, unknown>>;
  /** Takes what `load` gives and, for a table, what `fromJson` gives. */
  toJson(value: unknown): string;
  fromJson(json: string): V;
  /** Makes what a caller is given from the cached value. Without this, all callers share that. */
  forCaller?(value: V): V;
  /** For rows with ASCII keys, which are then kept outside the heap. */
  readonly packing?: Packing<V>;
  /** The memory that a value takes. Without this it is guessed from the length of its JSON. */
  bytesOf?(value: V, json: string): number;
  /** Whether no change to a row can make this value wrong, so that it depends on no key. */
  isPermanent?(value: V): boolean;
}

export type AnySource = Source<unknown>;

/** Names one entry of a source. */
export interface Address {
  readonly id: string;
  readonly key: string;
  /** Undefined for a row. */
  readonly dependsOn: Dependencies | undefined;
}

export function keyOf(source: AnySource, id: string): string {
  return `${source.name}:${source.hidesIds ? hash('sha256', id, 'base64url') : id}`;
}

export function addressOf(source: AnySource, id: string): Address {
  return { id, key: keyOf(source, id), dependsOn: source.dependenciesOf?.(id) };
}

export function tablesOf({ table, otherTables = [] }: AnySource): WatchedTable[] {
  return [table, ...otherTables];
}

export function valueForCaller<V>(source: Source<V>, value: V | null): V | null {
  return value !== null && source.forCaller ? source.forCaller(value) : value;
}
