import type { MaybePromise } from '../../base/time.js';
import type { Db } from '../../db/database.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { checkName, collectionKey } from '../keys.js';
import type { Reads } from '../read/reads.js';
import type { Source } from '../read/source.js';
import { checkKey, type Key } from './table-key.js';
import { shapeOf } from './table-source.js';
import type { TrackedCollection } from './tracking.js';

export interface QueryOptions<V, Argument = string, Loaded = V> {
  name: string;
  /**
   * The collection of this table whose changes can alter the results, or a function that names
   * them for each argument. With a grouped collection, the argument is the group.
   */
  collection: string | ((argument: Argument) => readonly string[]);
  /** For a grouped collection, where the argument is not itself the group. */
  groupOf?(argument: Argument): Key;
  /** Whether no change to a row can make this result wrong. */
  isPermanent?(result: V): boolean;
  /** Change it when the form of the results changes. */
  version?: number;
  /** The most arguments that one call of `load` is given. Defaults to 1. */
  maxBatch?: number;
  /** Queries run in the search lane unless they are as cheap as a lookup by key. */
  lane?: 'lookup' | 'search';
  /** One result for each argument, in order. Arguments and results must survive `JSON.stringify`. */
  load(db: Db, args: Argument[]): Promise<Loaded[]>;
  /** Makes the form that is kept in memory and returned, and says what memory it takes. */
  inMemory?: { from(loaded: Loaded): V; bytesOf(result: V): number };
}

/** A query whose results are read through the cache. */
export class CachedQuery<V, Argument = string> {
  private readonly source: Source<V>;

  /** @internal */
  constructor(
    private readonly table: WatchedTable,
    private readonly options: QueryOptions<V, Argument, unknown>,
  ) {
    const { name, collection, version = 1, maxBatch = 1, lane = 'search', inMemory, isPermanent } = options;
    if (typeof collection === 'string') this.collectionNamed(collection);
    this.source = {
      // The dot keeps it apart from every table's keys.
      name: `${table.name}.${checkName(name)}`,
      shape: shapeOf(String(version)),
      table,
      lane,
      maxBatch,
      dependenciesOf: (id) => this.dependenciesOf(JSON.parse(id)),
      load: (db, ids) => this.load(db, ids),
      toJson: JSON.stringify,
      fromJson: inMemory ? (json) => inMemory.from(JSON.parse(json)) : JSON.parse,
      bytesOf: inMemory?.bytesOf,
      isPermanent,
    };
  }

  /** A memory hit is returned without a promise. */
  get(reads: Reads, argument: Argument): MaybePromise<V> {
    return reads.get(this.source, JSON.stringify(argument)) as MaybePromise<V>;
  }

  private dependenciesOf(argument: Argument): string[] {
    const { collection, name, groupOf } = this.options;
    const names = typeof collection === 'string' ? [collection] : collection(argument);
    if (names.length === 0)
      throw new TypeError(`The query "${name}" must depend on at least one collection.`);
    return names.flatMap((each) => {
      const { groups } = this.collectionNamed(each);
      // A purge, or a statement that changes many groups, logs the collection itself.
      const whole = collectionKey(this.table.name, each);
      if (!groups) return [whole];
      const given = groupOf ? groupOf(argument) : (argument as Key);
      const group = groups.type ? checkKey(groups.type, given) : String(given);
      return [whole, collectionKey(this.table.name, each, group)];
    });
  }

  private collectionNamed(name: string): TrackedCollection {
    const found = this.table.tracked.collections.find((collection) => collection.name === name);
    if (!found) throw new TypeError(`The table "${this.table.name}" has no collection named "${name}".`);
    return found;
  }

  private async load(db: Db, ids: string[]): Promise<Map<string, unknown>> {
    const { name, load } = this.options;
    const results = await load(
      db,
      ids.map((id) => JSON.parse(id)),
    );
    if (results.length !== ids.length) {
      throw new TypeError(`The query "${name}" must give ${ids.length} results, but gave ${results.length}.`);
    }
    return new Map(results.map((result, index) => [ids[index] as string, result]));
  }
}
