import DataLoader from 'dataloader';
import { unavailable } from '../../base/errors.js';
import { type MaybePromise, within } from '../../base/time.js';
import { traced } from '../../base/tracing.js';
import type { Db } from '../../db/database.js';
import type { Floors } from '../freshness/floors.js';
import type { Lease } from '../freshness/lease.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { Tuning } from '../options.js';
import type { Stats } from '../stats.js';
import type { Entry } from './entry.js';
import type { HotKeys } from './hot-keys.js';
import { LoaderCache } from './loader-cache.js';
import type { Asker, ReadPath } from './read-path.js';
import { Receipt } from './receipt.js';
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
  readonly floors: Floors;
  readonly lease: Lease;
  readonly hotKeys: HotKeys;
  readonly stats: Stats;
  readonly tuning: Tuning;
}

/** What a request shares with its forks. */
interface Request extends Asker {
  readonly deadline: number;
  /** The wall clock minus the monotonic one, which spares each read a second look at the time. */
  readonly wallClockOffset: number;
  loaders: Map<AnySource, DataLoader<string, Entry>> | undefined;
  degraded: boolean;
  readUncached: boolean;
}

/**
 * The reads of one request: its DataLoaders, and a receipt of everything it asked for. One that is
 * kept for longer stays fresh, but its receipt grows, and past its deadline it loads nothing more.
 */
export class Reads {
  private constructor(
    private readonly services: ReadServices,
    private readonly request: Request,
    private readonly ownReceipt: Receipt,
    private readonly parent?: Reads,
  ) {}

  /** @internal */
  static begin(services: ReadServices, { deadline, cachedOnly = false, client }: ReadOptions): Reads {
    const now = performance.now();
    const request = {
      deadline: deadline ?? now + services.tuning.deadline,
      cachedOnly,
      client,
      wallClockOffset: Date.now() - now,
      loaders: undefined,
      degraded: false,
      readUncached: false,
    };
    return new Reads(services, request, new Receipt(services.floors.applied));
  }

  /** True if something was served unverified, under `staleIfError`. */
  get degraded(): boolean {
    return this.request.degraded;
  }

  /** What a result built from these reads depends on. Undefined if it must not be kept. */
  get receipt(): Receipt | undefined {
    return this.request.degraded || this.request.readUncached ? undefined : this.ownReceipt;
  }

  /** @internal A memory hit is returned at once. Anything else joins this request's next batch. */
  get<V>(source: Source<V>, id: string): MaybePromise<V | null> {
    const now = this.nowUnderLease();
    const known = now === undefined ? undefined : this.services.path.peek(source, id, now);
    if (known) return this.use(source, known as Entry<V>);
    // An id whose dependencies cannot be named throws here, where it fails no other id of its batch.
    source.dependenciesOf?.(id);
    return this.loader(source)
      .load(id)
      .then((entry) => this.use(source, entry as Entry<V>));
  }

  /** @internal Reads what no cache holds, within this request's limits. Nothing built from these reads may then be kept. */
  uncached<T>(work: (db: Db) => PromiseLike<T>): Promise<T> {
    const { request } = this;
    request.readUncached = true;
    const late = (): Error => unavailable('The read passed its deadline.');
    const left = (): number => request.deadline - performance.now();
    const unlessLate = (db: Db): PromiseLike<T> => (left() > 0 ? work(db) : Promise.reject(late()));
    return within(left(), this.services.path.readUncached(unlessLate, request), late);
  }

  /** @internal For a view. Calls `read` once the floors can be trusted, and then depends on every change to `table`. */
  ofWholeTable<T>(table: WatchedTable, read: (deadline: number) => MaybePromise<T>): MaybePromise<T> {
    const { request, services } = this;
    for (let reads: Reads | undefined = this; reads; reads = reads.parent) {
      reads.ownReceipt.addWholeTable(table.name);
    }
    const result = services.lease.isHeld
      ? read(request.deadline)
      : services.path.verifyWholeTable().then((verified) => {
          if (!verified) request.degraded = true;
          return read(request.deadline);
        });
    if (!(result instanceof Promise)) return result;
    const late = (): Error => unavailable('The read passed its deadline.');
    return within(request.deadline - performance.now(), result, late);
  }

  /** Reads that share these loaders and also get a receipt of their own, for a part of the result. */
  fork(): Reads {
    return new Reads(this.services, this.request, this.ownReceipt.blank(), this);
  }

  /** Whether a result made under `receipt` is still current. If so, this request now depends on it too. */
  reuse(receipt: Receipt): boolean {
    const now = this.nowUnderLease();
    if (now === undefined || !useIfCurrent(this.services, receipt, now)) return false;
    for (let reads: Reads | undefined = this; reads; reads = reads.parent) reads.ownReceipt.include(receipt);
    return true;
  }

  /** The wall clock, or undefined if the floors cannot be trusted at this moment. */
  private nowUnderLease(): number | undefined {
    const now = performance.now();
    return this.services.lease.left(now) > 0 ? now + this.request.wallClockOffset : undefined;
  }

  private use<V>(source: Source<V>, entry: Entry<V>): V | null {
    if (!entry.dependsOn) this.services.hotKeys.record(entry.key);
    for (let reads: Reads | undefined = this; reads; reads = reads.parent) {
      reads.ownReceipt.add(source, entry);
    }
    return valueForCaller(source, entry.value);
  }

  private loader(source: AnySource): DataLoader<string, Entry> {
    this.request.loaders ??= new Map();
    let loader = this.request.loaders.get(source);
    if (!loader) {
      const cacheMap = new LoaderCache<Promise<Entry>>(this.services.floors, this.services.lease);
      loader = new DataLoader((ids) => this.readBatch(source, ids), { cacheMap });
      this.request.loaders.set(source, loader);
    }
    return loader;
  }

  /** @internal */
  readBatch(source: AnySource, ids: readonly string[]): Promise<(Entry | Error)[]> {
    const { request } = this;
    const attributes = { 'breakwater.source': source.name, 'breakwater.keys': ids.length };
    const batch = traced('breakwater.read', attributes, async () => {
      const { outcomes, verified } = await this.services.path.read(source, ids, request);
      if (!verified) request.degraded = true;
      return outcomes;
    });
    const left = request.deadline - performance.now();
    const late = (): Error =>
      unavailable(
        left > 0
          ? 'The read passed its deadline.'
          : 'These reads are past their deadline. Begin new ones for each request.',
      );
    // DataLoader would forget a batch that rejects, and this request must not wait for it twice.
    return within(left, batch, late).catch((error: Error) => ids.map(() => error));
  }
}

/** For a caller that holds the lease. The keys of a current receipt count as read. */
export function useIfCurrent(
  { floors, hotKeys, stats }: ReadServices,
  receipt: Receipt,
  now: number,
): boolean {
  if (!receipt.isCurrent(floors, now)) return false;
  if (!hotKeys.skip(receipt.keyCount)) for (const key of receipt.keys()) hotKeys.record(key);
  stats.reads.memory += receipt.keyCount;
  return true;
}
