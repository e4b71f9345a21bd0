import DataLoader from 'dataloader';
import { unavailable } from '../../base/errors.js';
import { type MaybePromise, within } from '../../base/time.js';
import { traced } from '../../base/tracing.js';
import type { Node } from '../node.js';
import type { Entry } from './entry.js';
import { Receipt } from './receipt.js';
import type { AnySource, Source } from './source.js';

export interface ReadOptions {
  /** When every read must have ended, on the `performance.now()` clock. Defaults to the cache's deadline from now. */
  deadline?: number;
  /** Refuses with RATE_LIMITED whatever would need Postgres. */
  cachedOnly?: boolean;
  /** Who asks. Postgres is shared between clients by the work that each causes. */
  client?: string | undefined;
}

/** What a request shares with its forks. */
interface Request {
  readonly deadline: number;
  readonly cachedOnly: boolean;
  /** The wall clock when the lease was found good, which holds for every read that began before then. */
  trustedAt: number | undefined;
  loaders: Map<AnySource, DataLoader<string, Entry>> | undefined;
  degraded: boolean;
}

/** The reads of one request: its DataLoaders, and a receipt of everything it asked for. */
export class Reads {
  private readonly tab: Receipt;

  private constructor(
    private readonly node: Node,
    private readonly request: Request,
    private readonly parent?: Reads,
  ) {
    this.tab = parent ? parent.tab.blank() : Receipt.open(node);
  }

  static begin(node: Node, { deadline, cachedOnly = false }: ReadOptions): Reads {
    const end = deadline ?? performance.now() + node.tuning.deadline;
    return new Reads(node, {
      deadline: end,
      cachedOnly,
      trustedAt: trustedNow(node),
      loaders: undefined,
      degraded: false,
    });
  }

  /** True if something was served unverified, under `staleIfError`. */
  get degraded(): boolean {
    return this.request.degraded;
  }

  /** What a result built from these reads depends on. Undefined if it must not be kept. */
  get receipt(): Receipt | undefined {
    return this.request.degraded ? undefined : this.tab;
  }

  /** A memory hit is returned at once. Anything else joins this request's next batch. */
  get<V>(source: Source<V>, id: string): MaybePromise<V | null> {
    const { trustedAt } = this.request;
    const known = trustedAt === undefined ? undefined : this.node.path.peek(source, id, trustedAt);
    if (known) return this.use(source, known as Entry<V>);
    return this.loader(source)
      .load(id)
      .then((entry) => this.use(source, entry as Entry<V>));
  }

  /** Reads that share these loaders and also get a receipt of their own, for a part of the result. */
  fork(): Reads {
    return new Reads(this.node, this.request, this);
  }

  /** Whether a result made under `receipt` is still current. If so, this request now depends on it too. */
  reuse(receipt: Receipt): boolean {
    const { trustedAt } = this.request;
    if (trustedAt === undefined || !receipt.redeem(this.node, trustedAt)) return false;
    for (let reads: Reads | undefined = this; reads; reads = reads.parent) reads.tab.include(receipt);
    return true;
  }

  /** Forgets what the loaders hold. Call it after a write. */
  clear(): void {
    this.request.loaders = undefined;
    this.request.trustedAt = trustedNow(this.node);
  }

  private use<V>(source: Source<V>, entry: Entry<V>): V | null {
    const dependency = source.collection ?? entry.key;
    this.node.hotKeys.record(dependency);
    for (let reads: Reads | undefined = this; reads; reads = reads.parent) reads.tab.add(dependency, entry);
    return entry.value;
  }

  private loader(source: AnySource): DataLoader<string, Entry> {
    this.request.loaders ??= new Map();
    let loader = this.request.loaders.get(source);
    if (!loader) {
      loader = new DataLoader((ids) => this.readBatch(source, ids));
      this.request.loaders.set(source, loader);
    }
    return loader;
  }

  private readBatch(source: AnySource, ids: readonly string[]): Promise<(Entry | Error)[]> {
    const { node, request } = this;
    const attributes = { 'breakwater.source': source.name, 'breakwater.keys': ids.length };
    const batch = traced('breakwater.read', attributes, async () => {
      if (!(await node.awaitLease())) request.degraded = true;
      return request.cachedOnly
        ? node.path.readCached(source, ids)
        : Promise.all(node.path.read(source, ids));
    });
    const late = (): Error => unavailable('The read passed its deadline.');
    // DataLoader would forget a batch that rejects, and this request must not wait for it twice.
    return within(request.deadline - performance.now(), batch, late).catch((error: Error) =>
      ids.map(() => error),
    );
  }
}

function trustedNow(node: Node): number | undefined {
  return node.follower.lease > 0 ? Date.now() : undefined;
}
