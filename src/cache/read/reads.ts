import DataLoader from 'dataloader';
import { unavailable } from '../../base/errors.js';
import { type MaybePromise, within } from '../../base/time.js';
import { traced } from '../../base/tracing.js';
import type { Db } from '../../db/database.js';
import type { Floors } from '../freshness/floors.js';
import type { Lease } from '../freshness/lease.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { Tuning } from '../options.js';
import type { Analyst } from '../statements/analyst.js';
import type { Stats } from '../stats.js';
import type { Entry } from './entry.js';
import type { HotKeys } from './hot-keys.js';
import { LoaderCache } from './loader-cache.js';
import type { Asker, Outcome, ReadPath } from './read-path.js';
import { Receipt } from './receipt.js';
import { Recording, spoilRecording } from './recording.js';
import { type AnySource, type Source, valueForCaller } from './source.js';

export interface ReadOptions {
  /** When every read must have ended, on the `performance.now()` clock. Defaults to the cache's deadline from now. */
  deadline?: number;
  /** Refuses with RATE_LIMITED whatever would need Postgres. */
  cachedOnly?: boolean;
  /** Who asks. Postgres is shared between clients by the work that each causes. */
  client?: string | undefined;
}

/** What all the reads of one cache share. */
export interface ReadServices {
  readonly path: ReadPath;
  readonly analyst: Analyst;
  readonly floors: Floors;
  readonly lease: Lease;
  readonly hotKeys: HotKeys;
  readonly stats: Stats;
  readonly tuning: Tuning;
}

/**
 * The reads of one request: its DataLoaders, and a receipt of everything it asked for. One that is
 * kept for longer stays fresh, but its receipt grows, and past its deadline it loads nothing more.
 */
export class Reads {
  private readonly asker: Asker;
  private readonly deadline: number;
  private readonly ownReceipt: Receipt;
  private loaders: Map<AnySource, DataLoader<string, Entry>> | undefined;
  private hasReadUncached = false;
  /** The wall clock, or 0 unless the lease was found to be held in the code that is running now. */
  private leasedNow = 0;

  /** @internal */
  constructor(
    private readonly services: ReadServices,
    { deadline, cachedOnly = false, client }: ReadOptions,
  ) {
    this.asker = { client, cachedOnly, degraded: false };
    this.deadline = deadline ?? performance.now() + services.tuning.deadline;
    this.ownReceipt = new Receipt(services.floors.applied);
  }

  /** True if something was served unverified, under `staleIfError`. */
  get degraded(): boolean {
    return this.asker.degraded;
  }

  /** What a result built from these reads depends on. Undefined if it must not be kept. */
  get receipt(): Receipt | undefined {
    return this.asker.degraded || this.hasReadUncached ? undefined : this.ownReceipt;
  }

  /** @internal A memory hit is returned at once. Anything else joins this request's next batch. */
  get<V>(source: Source<V>, id: string): MaybePromise<V | null> {
    const known = this.holdsLease() ? this.services.path.peek(source, id, this.leasedNow) : undefined;
    return known ? this.use(source, known as Entry<V>) : this.load(source, id);
  }

  /** @internal Reads what no cache holds, within this request's limits. Nothing built from these reads may then be kept. */
  uncached<T>(work: (db: Db) => PromiseLike<T>): Promise<T> {
    this.hasReadUncached = true;
    spoilRecording();
    const unlessLate = (db: Db): PromiseLike<T> =>
      performance.now() < this.deadline ? work(db) : Promise.reject(late());
    return this.byDeadline(this.services.path.readUncached(unlessLate, this.asker));
  }

  /** @internal For a view. Calls `read` once the floors can be trusted, and then depends on every change to `table`. */
  ofWholeTable<T>(table: WatchedTable, read: (deadline: number) => MaybePromise<T>): MaybePromise<T> {
    this.ownReceipt.addWholeTable(table.name);
    Recording.current(this.services.floors)?.addWholeTable(table.name);
    if (!this.holdsLease()) spoilRecording();
    const result = this.holdsLease()
      ? read(this.deadline)
      : this.services.path.verifyWholeTable(this.asker).then(() => read(this.deadline));
    if (!(result instanceof Promise)) return result;
    return this.byDeadline(result).catch((error) => {
      spoilRecording();
      throw error;
    });
  }

  /** @internal */
  readBatch(source: AnySource, ids: readonly string[]): Promise<Outcome[]> {
    const attributes = { 'breakwater.source': source.name, 'breakwater.keys': ids.length };
    const batch = traced('breakwater.read', attributes, () =>
      this.services.path.read(source, ids, this.asker),
    );
    // DataLoader would forget a batch that rejects, and this request must not wait for it twice.
    return this.byDeadline(batch)
      .catch((error: Error) => ids.map(() => error))
      .then((outcomes) => {
        if (this.degraded || outcomes.some((each) => each instanceof Error)) spoilRecording();
        return outcomes;
      });
  }

  /**
   * A look at the clocks takes as long as the rest of a memory hit, so one serves until the running code waits.
   * Until then it cannot have heard of any later write.
   */
  private holdsLease(): boolean {
    if (this.leasedNow === 0 && this.services.lease.isHeld) {
      this.leasedNow = Date.now();
      void SETTLED.then(() => {
        this.leasedNow = 0;
      });
    }
    return this.leasedNow > 0;
  }

  private load<V>(source: Source<V>, id: string): Promise<V | null> {
    // An id whose dependencies cannot be named throws here, where it fails no other id of its batch.
    source.dependenciesOf?.(id);
    this.loaders ??= new Map();
    let loader = this.loaders.get(source);
    if (!loader) {
      const cacheMap = new LoaderCache<Promise<Entry>>(this.services.floors, this.services.lease);
      loader = new DataLoader((ids) => this.readBatch(source, ids), { cacheMap });
      this.loaders.set(source, loader);
    }
    return loader.load(id).then((entry) => this.use(source, entry as Entry<V>));
  }

  private use<V>(source: Source<V>, entry: Entry<V>): V | null {
    if (!entry.dependsOn) this.services.hotKeys.record(entry.key);
    this.ownReceipt.add(source, entry);
    Recording.current(this.services.floors)?.add(source, entry);
    return valueForCaller(source, entry.value);
  }

  private byDeadline<T>(read: Promise<T>): Promise<T> {
    const left = this.deadline - performance.now();
    return within(left, read, left > 0 ? late : expired);
  }
}

const SETTLED = Promise.resolve();
const late = (): Error => unavailable('The read passed its deadline.');
const expired = (): Error =>
  unavailable('These reads are past their deadline. Begin new ones for each request.');

/** For a caller that holds the lease. The keys of a current receipt count as read. */
export function useIfCurrent(
  { floors, hotKeys, stats }: ReadServices,
  receipt: Receipt,
  now: number,
): boolean {
  if (!receipt.isCurrent(floors, now)) return false;
  const { keys } = receipt;
  if (!hotKeys.skip(keys.length)) for (const key of keys) hotKeys.record(key);
  stats.reads.memory += keys.length;
  return true;
}
