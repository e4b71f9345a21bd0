import type { Node } from '../node.js';
import type { Entry } from './entry.js';

/**
 * Lets a caller keep something it derived from cached reads, such as a whole response, under
 * the rule that entries obey: its stamp must reach the floor of every key that it asked for.
 */
export class Receipt {
  private readonly keys: string[] = [];
  /** The first soft expiry among its entries. From then on reads must reach them, to refresh them. */
  private goodUntil = Number.POSITIVE_INFINITY;

  private constructor(
    private readonly generation: number,
    private stamp: number,
  ) {}

  /** Stamped before the first read, so that a change during the request invalidates it. */
  static open(node: Node): Receipt {
    return new Receipt(node.generation, node.floors.applied);
  }

  /** Roughly the memory that keeping it takes. */
  get bytes(): number {
    return 100 + this.keys.length * 48;
  }

  /** @internal */
  blank(): Receipt {
    return new Receipt(this.generation, this.stamp);
  }

  /** @internal */
  add(key: string, entry: Entry): void {
    this.keys.push(key);
    if (entry.refreshAt < this.goodUntil) this.goodUntil = entry.refreshAt;
  }

  /** @internal */
  include(part: Receipt): void {
    for (const key of part.keys) this.keys.push(key);
    if (part.goodUntil < this.goodUntil) this.goodUntil = part.goodUntil;
  }

  /** @internal Whether it is still current. If so, its keys count as read from memory. */
  redeem(node: Node): boolean {
    if (this.generation !== node.generation || node.follower.lease <= 0 || this.goodUntil <= Date.now())
      return false;
    const { floors } = node;
    if (this.stamp < floors.applied) {
      for (const key of this.keys) if (floors.of(key) > this.stamp) return false;
      // Nothing it depends on has changed, so it is as good as one made now.
      this.stamp = floors.applied;
    }
    for (const key of this.keys) node.hotKeys.record(key);
    node.stats.reads.memory += this.keys.length;
    return true;
  }
}
