import type DataLoader from 'dataloader';
import type { PgTable } from 'drizzle-orm/pg-core';
import { checkOptions } from '../../base/options.js';
import { all, type MaybePromise } from '../../base/time.js';
import type { Db } from '../../db/database.js';
import { logChange } from '../freshness/statements.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { collectionKey, rowKey } from '../keys.js';
import { CachedQuery, type QueryOptions } from '../queries/cached-query.js';
import { Loader, type LoaderShape } from '../read/loader.js';
import type { ReadServices, Reads } from '../read/reads.js';
import type { Source } from '../read/source.js';
import type { Writer } from '../writer.js';
import type { Key } from './column-key.js';
import { lookupSource } from './row-sources.js';
import type { Lookup, TrackedTable } from './tracking.js';

export interface WriteOptions {
  /** When the write must have ended, on the `performance.now()` clock. */
  deadline?: number | undefined;
  /** The row that it changes. Writes to one row then take turns, so a locked row cannot hold up the others. */
  key?: Key;
}

/** What each named loader of a table with these options gives. */
export type LoaderResults<Row, Options> = (Options extends { unique: infer Names }
  ? Record<keyof Names, Row | null>
  : unknown) &
  (Options extends { lists: infer Names } ? Record<keyof Names, Row[]> : unknown);

/** A table whose rows are read through the cache. `Database` is the Drizzle instance that its queries are given. */
export class CachedTable<Row extends object, Results = unknown, Database = Db> {
  /** @internal */
  readonly watched: WatchedTable;
  private readonly tracked: TrackedTable;
  /** By name. The loader by the table's key has none. */
  private readonly loaders = new Map<unknown, LoaderShape<Key, unknown, unknown>>();
  private readonly queryNames = new Set<string>();

  /** @internal */
  constructor(
    table: PgTable,
    private readonly source: Source<Row>,
    private readonly reading: ReadServices,
    private readonly writer: Writer,
  ) {
    this.watched = source.table;
    this.tracked = source.table.tracked;
    this.loaders.set(undefined, {
      source,
      idOf: (key) => this.tracked.key.idOf(key),
      resultOf: (row) => row,
    });
    for (const { name, lookup } of this.tracked.collections) {
      if (lookup) this.loaders.set(name, lookupShape(table, this.watched, name, lookup, reading));
    }
  }

  /** A DataLoader of rows by the table's key, for one request. It gives null where there is none. */
  loader(): DataLoader<Key, Row | null, string>;
  /** The same for one of the table's `unique` columns or `lists`. */
  loader<Name extends keyof Results>(name: Name): DataLoader<Key, Results[Name], string>;
  loader(name?: PropertyKey, options: object = {}): DataLoader<Key, unknown, string> {
    checkOptions('A loader', options, []);
    const shape = this.loaders.get(name);
    if (shape) return new Loader(shape, this.reading);
    throw new TypeError(
      `The table "${this.tracked.name}" has no loader "${String(name)}". Declare it in "unique" or "lists".`,
    );
  }

  /** The row, or null if there is none. A memory hit is returned without a promise. */
  get(reads: Reads, key: Key): MaybePromise<Row | null> {
    return reads.get(this.source, this.tracked.key.idOf(key));
  }

  /** @internal The same for keys that are spelled as Postgres prints them, and quicker than one by one. */
  getMany(reads: Reads, ids: readonly string[]): MaybePromise<(Row | null)[]> {
    this.reading.path.memory.prefetch(this.source, ids);
    return all(ids.map((id) => reads.get(this.source, id)));
  }

  /** Caches the results of a query that reads this table, and perhaps others. */
  query<V, Argument = string>(
    options: QueryOptions<V, Argument, V, Database> & { inMemory?: undefined },
  ): CachedQuery<V, Argument>;
  query<V, Argument = string, Loaded = V>(
    options: QueryOptions<V, Argument, Loaded, Database>,
  ): CachedQuery<V, Argument>;
  query<V, Argument>(options: QueryOptions<V, Argument, unknown, Database>): CachedQuery<V, Argument> {
    const { name } = options;
    // They would be served each other's entries. Equal code proves nothing, since it may close over a user.
    if (this.queryNames.has(name)) {
      throw new TypeError(
        `The table "${this.tracked.name}" already has another query named "${name}". Declare each query once, and pass what varies as its argument.`,
      );
    }
    const query = new CachedQuery(this.watched, options as QueryOptions<V, Argument, unknown>, this.reading);
    this.queryNames.add(name);
    return query;
  }

  /**
   * Runs a write that returns the rows it changed, deletes those from Redis, and resolves
   * once no node can serve older data.
   */
  async write<R extends Partial<Row>>(
    work: (db: Database) => PromiseLike<R[]>,
    options: WriteOptions = {},
  ): Promise<R[]> {
    checkOptions('A write', options, ['deadline', 'key']);
    const { deadline, key } = options;
    return this.writer.write({
      work: (db) => work(db as Database),
      deadline,
      row: key === undefined ? undefined : this.keyOf(key),
      changedRows: (rows) => this.keysOf(rows),
      evict: (keys) => this.evict(keys),
    });
  }

  /** Drops a row, and the table's lists and query results, from every tier on every node. */
  async purge(key: Key, deadline?: number): Promise<void> {
    const row = this.keyOf(key);
    const collections = this.tracked.collections.map(({ name }) => collectionKey(this.tracked.name, name));
    await this.writer.write({
      work: (db) => logChange(db, [row, ...collections]),
      deadline,
      changedRows: () => [row],
      evict: (keys) => this.evict(keys),
    });
  }

  private async evict(keys: string[]): Promise<void> {
    await this.reading.path.inRedis(this.source)?.delete(keys);
  }

  private keyOf(key: Key): string {
    return rowKey(this.tracked.name, this.tracked.key.idOf(key));
  }

  private keysOf(rows: object[]): string[] | 'any' {
    const ids = rows.map((row) => this.tracked.key.idOfRow(row));
    return ids.every((id) => id !== undefined) ? ids.map((id) => rowKey(this.tracked.name, id)) : 'any';
  }
}

function lookupShape(
  table: PgTable,
  watched: WatchedTable,
  name: string,
  lookup: Lookup,
  { analyst }: ReadServices,
): LoaderShape<Key, object[], unknown> {
  const onlyRow = (rows: object[] | null): object | null => {
    if (!rows || rows.length === 1) return rows?.[0] ?? null;
    throw new TypeError(
      `The loader "${name}" of "${watched.name}" is declared unique, but found ${rows.length} rows for one key.`,
    );
  };
  return {
    source: lookupSource(table, watched, name, lookup, analyst),
    idOf: (key) => lookup.by.idOf(key),
    resultOf: lookup.isUnique ? onlyRow : (rows) => rows ?? [],
  };
}
