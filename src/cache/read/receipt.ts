import type { Floors } from '../freshness/floors.js';
import type { Node } from '../node.js';
import type { Entry } from './entry.js';

/**
 * Lets a caller keep something it derived from cached reads, such as a whole response, under
 * the rule that entries obey: its stamp must reach the floor of every key that it asked for.
 */
export class Receipt {
  /** The keys it read itself, and the receipts of the parts that it reused. */
  private readonly items: (string | Receipt)[] = [];
  private keyCount = 0;
  /** The first soft expiry among its entries. From then on reads must reach them, to refresh them. */
  private goodUntil = Number.POSITIVE_INFINITY;

  private constructor(
    private readonly generation: number,
    private stamp: number,
  ) {}

  /** @internal Stamped before the first read, so that a change during the request invalidates it. */
  static open(node: Node): Receipt {
    return new Receipt(node.generation, node.floors.applied);
  }

  /** Roughly the memory that keeping it takes. */
  get bytes(): number {
    return 250 + this.keyCount * 100;
  }

  /** @internal */
  blank(): Receipt {
    return new Receipt(this.generation, this.stamp);
  }

  /** @internal */
  add(key: string, entry: Entry): void {
    this.items.push(key);
    this.keyCount++;
    if (entry.refreshAt < this.goodUntil) this.goodUntil = entry.refreshAt;
  }

  /** @internal */
  include(part: Receipt): void {
    if (part.keyCount > 0) this.items.push(part);
    this.keyCount += part.keyCount;
    if (part.goodUntil < this.goodUntil) this.goodUntil = part.goodUntil;
  }

  /** @internal Whether it is current at `now`, for a caller that holds the lease. If so, its keys count as read. */
  redeem(node: Node, now: number): boolean {
    if (this.generation !== node.generation || this.goodUntil <= now) return false;
    const { floors, hotKeys } = node;
    if (this.stamp < floors.applied) {
      if (this.changedAfter(this.stamp, floors)) return false;
      // Nothing it depends on has changed, so it is as good as one made now.
      this.stamp = floors.applied;
    }
    if (!hotKeys.skip(this.keyCount)) for (const key of this.keys()) hotKeys.record(key);
    node.stats.reads.memory += this.keyCount;
    return true;
  }

  private changedAfter(stamp: number, floors: Floors): boolean {
    return this.items.some((item) =>
      typeof item === 'string' ? floors.of(item) > stamp : item.changedAfter(stamp, floors),
    );
  }

  private keys(into: string[] = []): string[] {
    for (const item of this.items) {
      if (typeof item === 'string') into.push(item);
      else item.keys(into);
    }
    return into;
  }
}
