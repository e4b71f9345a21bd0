import DataLoader from 'dataloader';
import type { MaybePromise } from '../../base/time.js';
import type { Db } from '../../db/database.js';
import { logChange } from '../freshness/statements.js';
import { collectionKey, rowKey } from '../keys.js';
import { LoaderCache } from '../read/loader-cache.js';
import { type ReadServices, Reads } from '../read/reads.js';
import type { Source } from '../read/source.js';
import type { Tiers } from '../read/tiers.js';
import type { Writer } from '../writer.js';
import { CachedQuery, type QueryOptions } from './cached-query.js';
import { checkKey, type Key } from './table-key.js';
import type { TrackedTable, Tracking } from './tracking.js';

export interface TableOptions extends Tracking {
  /** Whether to keep a Bloom filter of the table's keys. Defaults to true. */
  bloom?: boolean;
  /** Keeps each row as a `PackedRow`, which takes a third of the memory and parses a column on each access. */
  packed?: boolean;
}

export interface WriteOptions {
  /** When the write must have ended, on the `performance.now()` clock. */
  deadline?: number | undefined;
  /** The row that it changes. Writes to one row then take turns, so a locked row cannot hold up the others. */
  key?: Key;
}

/** A table whose rows are read through the cache. */
export class CachedTable<Row extends object> {
  private readonly tracked: TrackedTable;

  /** @internal */
  constructor(
    private readonly source: Source<Row>,
    private readonly reading: ReadServices,
    private readonly writer: Writer,
    private readonly tiers: Tiers,
  ) {
    this.tracked = source.table.tracked;
  }

  /** The row, or null if there is none. A memory hit is returned without a promise. */
  get(reads: Reads, key: Key): MaybePromise<Row | null> {
    return reads.get(this.source, checkKey(this.tracked.key, key));
  }

  /** A DataLoader for one request. It remembers what it has loaded until anything changes. */
  loader(): DataLoader<Key, Row | null, string> {
    const load = async (reads: Reads, key: Key): Promise<Row | null> => this.get(reads, key);
    return new DataLoader<Key, Row | null, string>(
      (keys) => {
        const reads = Reads.begin(this.reading, {});
        return Promise.all(keys.map((key) => load(reads, key).catch((error: Error) => error)));
      },
      {
        // The number 2 ** 60 is no key, and must not share its error with the string that is one.
        cacheKeyFn: (key) => this.tracked.key.canonical(key) ?? `\0${key}`,
        cacheMap: new LoaderCache(this.reading.floors, this.reading.lease),
      },
    );
  }

  /**
   * Runs a write that returns the rows it changed, deletes those from Redis, and resolves
   * once no node can serve older data.
   */
  async write<R extends Partial<Row>>(
    work: (db: Db) => PromiseLike<R[]>,
    { deadline, key }: WriteOptions = {},
  ): Promise<R[]> {
    const property = this.tracked.key.property as keyof Row;
    return this.writer.write({
      work,
      deadline,
      row: key === undefined ? undefined : this.keyOf(key),
      changedRows: (rows) =>
        rows.every((row) => property in row)
          ? rows.map((row) => rowKey(this.tracked.name, String(row[property])))
          : 'any',
      evict: (keys) => this.evict(keys),
    });
  }

  /** Drops a row, and the results of the table's queries, from every tier on every node. */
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

  /** Caches a query that reads only this table's key and the columns of the collections it names. */
  query<V, Argument = string, Loaded = V>(
    options: QueryOptions<V, Argument, Loaded>,
  ): CachedQuery<V, Argument> {
    return new CachedQuery(this.source.table, options);
  }

  private async evict(keys: string[]): Promise<void> {
    await this.tiers.inRedis(this.source)?.delete(keys);
  }

  private keyOf(key: Key): string {
    return rowKey(this.tracked.name, checkKey(this.tracked.key, key));
  }
}
