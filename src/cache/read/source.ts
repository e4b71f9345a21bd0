import type { Db } from '../../db/database.js';

/** Something that can be cached by id: the rows of a table, or the results of a query. */
export interface Source<V> {
  /** The entry for `id` has the key `name:id`. */
  readonly name: string;
  /** Changes with the form of `V`, so that two versions of a program never read each other's entries. */
  readonly shape: string;
  /** The cache name of the table whose triggers report its changes. */
  readonly table: string;
  /** The logged key that all its entries depend on. Without one, each depends on its own key. */
  readonly collection: string | undefined;
  readonly lane: 'lookup' | 'search';
  /** The most ids that one call of `load` is given. */
  readonly maxBatch: number;
  /** An id that is not in the result is absent. */
  load(db: Db, ids: string[]): Promise<Map<string, V>>;
  toJson(value: V): string;
  fromJson(json: string): V;
}

export type AnySource = Source<unknown>;

export function cacheKey(source: { name: string }, id: string): string {
  return `${source.name}:${id}`;
}

/** The name and the id. A collection's key has neither. */
export function splitKey(key: string): [name: string, id: string] {
  const colon = key.indexOf(':');
  return colon < 0 ? ['', ''] : [key.slice(0, colon), key.slice(colon + 1)];
}
