import type DataLoader from 'dataloader';
import { checkChoice, checkOptions } from '../../base/options.js';
import type { MaybePromise } from '../../base/time.js';
import type { Db } from '../../db/database.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import { checkName } from '../keys.js';
import { Loader } from '../read/loader.js';
import type { ReadServices, Reads } from '../read/reads.js';
import { MAX_BATCH, type Source } from '../read/source.js';
import { fingerprintOf } from '../sql/conventions.js';
import type { Key } from '../tables/column-key.js';
import { copyUnshared, freezeShared } from '../tables/sharing.js';
import { decode, encode } from '../tables/value-codec.js';
import { Dependency, type DependencyOptions } from './dependency.js';
import { ReadCheck } from './read-check.js';

/** Any `CachedTable`. */
interface AnyTable {
  purge(key: Key): Promise<void>;
  /** @internal */
  readonly watched: WatchedTable;
}

const DEPENDENCY_OPTIONS = ['collection', 'groupOf'];
const OPTIONS = [
  ...['name', 'load', ...DEPENDENCY_OPTIONS, 'alsoReads', 'checkReads', 'version'],
  ...['maxBatch', 'lane', 'isPermanent', 'inMemory'],
];

export interface QueryOptions<V, Argument = string, Loaded = V, Database = Db>
  extends DependencyOptions<Argument> {
  name: string;
  /** One result for each argument, in order. It must send its statements through `db`. */
  load(db: Database, args: Argument[]): PromiseLike<Loaded[]>;
  /** The other tables that it reads, each as a whole or with a collection. */
  alsoReads?: readonly (AnyTable | ({ table: AnyTable } & DependencyOptions<Argument>))[];
  /** With false, nothing checks that it reads only what it declares. */
  checkReads?: boolean;
  /** Change it when the results change for another reason than their rows or the text of `load`. */
  version?: number;
  /** The most arguments that one call of `load` is given, up to 1,000. Defaults to 1. */
  maxBatch?: number;
  /** Queries run in the search lane unless they are as cheap as a lookup by key. */
  lane?: 'lookup' | 'search';
  /** Whether no change to a row can make this result wrong. */
  isPermanent?(result: V): boolean;
  /** Makes the form that is kept in memory, and says what memory it takes. Callers share it as it is. */
  inMemory?: { from(loaded: Loaded): V; bytesOf(result: V): number };
}

/** A query whose results are read through the cache. */
export class CachedQuery<V, Argument = string> {
  private readonly source: Source<V>;
  private readonly dependencies: Dependency<Argument>[];
  private readonly check: ReadCheck<Argument> | undefined;

  /** @internal */
  constructor(
    table: WatchedTable,
    private readonly options: QueryOptions<V, Argument, unknown>,
    private readonly reading: ReadServices,
  ) {
    const {
      name,
      alsoReads = [],
      version = 1,
      maxBatch = 1,
      lane = 'search',
      inMemory,
      isPermanent,
    } = options;
    checkOptions(`The query "${name}"`, options, OPTIONS);
    checkOptions(`"inMemory" of the query "${name}"`, inMemory ?? {}, ['from', 'bytesOf']);
    checkChoice('lane', lane, ['lookup', 'search']);
    const others = alsoReads.map((each) => {
      const other = 'table' in each ? each : { table: each };
      checkOptions(`"alsoReads" of the query "${name}"`, other, ['table', ...DEPENDENCY_OPTIONS]);
      return new Dependency(name, watchedOf(other.table, name), other);
    });
    this.dependencies = [new Dependency(name, table, options), ...others];
    this.check =
      options.checkReads === false
        ? undefined
        : new ReadCheck(`The query "${name}"`, this.dependencies, reading.analyst);
    this.source = {
      // The dot keeps it apart from every table's keys.
      name: `${table.name}.${checkName(name)}`,
      shape: fingerprintOf([version, String(options.load), table.session.ofQueries]),
      table,
      otherTables: others.length > 0 ? others.map((other) => other.table) : undefined,
      lane,
      maxBatch: Math.min(maxBatch, MAX_BATCH),
      dependenciesOf: (id) => this.keysFor(decode(id) as Argument),
      load: (db, ids) => this.load(db, ids),
      toJson: encode,
      fromJson: (text) => (inMemory ? inMemory.from(decode(text)) : freezeShared(decode(text) as V)),
      forCaller: inMemory ? undefined : copyUnshared,
      bytesOf: inMemory?.bytesOf,
      isPermanent,
    };
  }

  /** A DataLoader of results by argument, for one request. */
  loader(): DataLoader<Argument, V, string>;
  loader(options: object = {}): DataLoader<Argument, V, string> {
    checkOptions('A loader', options, []);
    const idOf = (argument: Argument): string => {
      // An argument whose dependencies cannot be named throws here, where it fails no other of its batch.
      this.keysFor(argument);
      return encode(argument);
    };
    return new Loader({ source: this.source, idOf, resultOf: (result) => result as V }, this.reading);
  }

  /** A memory hit is returned without a promise. */
  get(reads: Reads, argument: Argument): MaybePromise<V> {
    return reads.get(this.source, encode(argument)) as MaybePromise<V>;
  }

  private keysFor(argument: Argument): string[] {
    return this.dependencies.flatMap((dependency) => dependency.keysFor(argument));
  }

  private async load(db: Db, ids: string[]): Promise<Map<string, unknown>> {
    const { name, load } = this.options;
    const args = ids.map(decode) as Argument[];
    const results = await (this.check ? this.check.run(db, args, load) : load(db, args));
    if (results.length !== ids.length) {
      throw new TypeError(`The query "${name}" must give ${ids.length} results, but gave ${results.length}.`);
    }
    return new Map(ids.map((id, index) => [id, results[index]]));
  }
}

function watchedOf(table: AnyTable, query: string): WatchedTable {
  if (table.watched) return table.watched;
  throw new TypeError(
    `"alsoReads" of the query "${query}" takes tables as the cache returns them, not Drizzle's.`,
  );
}
