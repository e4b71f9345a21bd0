import DataLoader from 'dataloader';
import type { PgTable } from 'drizzle-orm/pg-core';
import { badInput, quote } from '../../base/errors.js';
import type { MaybePromise } from '../../base/time.js';
import type { Db } from '../../db/database.js';
import { logChange } from '../freshness/registry.js';
import type { Node } from '../node.js';
import { Reads } from '../read/reads.js';
import { cacheKey, type Source } from '../read/source.js';
import { checkName, type Key, type TableKey } from './table-key.js';
import { shapeOf, tableSource } from './table-source.js';
import { cacheNameOf, collectionKey, type Tracking } from './trigger-sql.js';

export interface TableOptions extends Tracking {
  /** Whether to keep a Bloom filter of the table's keys. Defaults to true. */
  bloom?: boolean;
}

export interface QueryOptions<V> {
  name: string;
  /** The collection of this table whose changes can alter the results. */
  collection: string;
  /** Change it when the form of the results changes. */
  version?: number;
  /** The most arguments that one call of `load` is given. Defaults to 1. */
  maxBatch?: number;
  /** Queries run in the search lane unless they are as cheap as a lookup by key. */
  lane?: 'lookup' | 'search';
  /** One result for each argument, in order. Results must survive `JSON.stringify`. */
  load(db: Db, args: string[]): Promise<V[]>;
}

export interface CachedQuery<V> {
  get(reads: Reads, argument: string): MaybePromise<V>;
}

/** A table whose rows are read through the cache. */
export class CachedTable<Row extends object> {
  private readonly source: Source<Row> & { key: TableKey };

  /** @internal */
  constructor(
    private readonly node: Node,
    table: PgTable,
    private readonly options: TableOptions,
  ) {
    const name = cacheNameOf(table, options);
    if (node.tables.has(name)) throw new TypeError(`This cache already has a table named "${name}".`);
    this.source = tableSource<Row>(table, name);
    node.tables.set(name, this.source);
    if (options.bloom ?? true) node.addFilter({ name, table, key: this.source.key });
  }

  /** The row, or null if there is none. A memory hit is returned without a promise. */
  get(reads: Reads, key: Key): MaybePromise<Row | null> {
    return reads.get(this.source, this.canonical(key));
  }

  /** A DataLoader for one request. It remembers what it has loaded, so make a new one for the next. */
  loader(): DataLoader<Key, Row | null, string> {
    const load = async (reads: Reads, key: Key): Promise<Row | null> => this.get(reads, key);
    return new DataLoader<Key, Row | null, string>(
      (keys) => {
        const reads = Reads.begin(this.node, {});
        return Promise.all(keys.map((key) => load(reads, key).catch((error: Error) => error)));
      },
      // The number 2 ** 60 is no key, and must not share its error with the string that is one.
      { cacheKeyFn: (key) => this.source.key.canonical(key) ?? `\0${key}` },
    );
  }

  /**
   * Runs a write that returns the rows it changed, deletes those from Redis, and resolves
   * once no node can serve older data.
   */
  write<R extends Partial<Row>>(work: (db: Db) => PromiseLike<R[]>, deadline?: number): Promise<R[]> {
    const property = this.source.key.property as keyof Row;
    const afterCommit = (rows: R[]): Promise<unknown> | undefined =>
      this.evict(rows.map((row) => cacheKey(this.source, String(row[property]))));
    return this.node.write(work, { deadline, afterCommit });
  }

  /** Drops a row, and the results of the table's queries, from every tier on every node. */
  async purge(key: Key, deadline?: number): Promise<void> {
    const row = cacheKey(this.source, this.canonical(key));
    const collections = Object.keys(this.options.collections ?? {}).map((name) =>
      collectionKey(this.source.name, name),
    );
    await this.node.write((db) => logChange(db, [row, ...collections]), {
      deadline,
      afterCommit: () => this.evict([row]),
    });
  }

  /** Caches a query that reads only this table's key and the columns of one collection. */
  query<V>({
    name,
    collection,
    version = 1,
    maxBatch = 1,
    lane = 'search',
    load,
  }: QueryOptions<V>): CachedQuery<V> {
    if (!this.options.collections?.[collection]) {
      throw new TypeError(`The table "${this.source.name}" has no collection named "${collection}".`);
    }
    const source: Source<V> = {
      // The dot keeps it apart from every table's keys.
      name: `${this.source.name}.${checkName(name)}`,
      shape: shapeOf(String(version)),
      table: this.source.name,
      collection: collectionKey(this.source.name, collection),
      lane,
      maxBatch,
      async load(db, args) {
        const results = await load(db, args);
        if (results.length !== args.length) {
          throw new TypeError(
            `The query "${name}" must give ${args.length} results, but gave ${results.length}.`,
          );
        }
        return new Map(results.map((result, index) => [args[index] as string, result]));
      },
      toJson: JSON.stringify,
      fromJson: JSON.parse,
    };
    return { get: (reads, argument) => reads.get(source, argument) as MaybePromise<V> };
  }

  private evict(keys: string[]): Promise<unknown> | undefined {
    return this.node.path.tiers.redis?.delete(this.source, keys);
  }

  private canonical(key: Key): string {
    const { canonical, sqlType } = this.source.key;
    const id = canonical(key);
    if (id === undefined) throw badInput(`Expected a key of type ${sqlType}, but got ${quote(String(key))}.`);
    return id;
  }
}
