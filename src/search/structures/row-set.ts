import { leavesFor, MAX_SEGMENT_ROWS, type Mask } from './masks.js';

const MAX_LEAVES = leavesFor(MAX_SEGMENT_ROWS);
const MAX_SPARE_SETS = 32;

const spare: RowSet[] = [];

/** A mask that lists the leaves in which it has rows, so that work on it grows with those and not with the segment. */
export class RowSet {
  readonly mask: Mask = new Int32Array(MAX_LEAVES);
  /** The first `leafCount` of them, in no order. There is always room for one more. */
  readonly leaves = new Uint16Array(MAX_LEAVES + 1);
  leafCount = 0;

  /** An empty one. Allocating it each time would cost more than a search. */
  static borrow(): RowSet {
    return spare.pop() ?? new RowSet();
  }

  giveBack(): void {
    const { mask, leaves, leafCount } = this;
    if (leafCount > MAX_LEAVES / 16) mask.fill(0);
    else for (let at = 0; at < leafCount; at++) mask[leaves[at] as number] = 0;
    this.leafCount = 0;
    if (spare.length < MAX_SPARE_SETS) spare.push(this);
  }

  /** `bits` must not be 0. */
  add(leaf: number, bits: number): void {
    const known = this.mask[leaf] as number;
    if (known === 0) this.leaves[this.leafCount++] = leaf;
    this.mask[leaf] = known | bits;
  }

  /** Of the rows that are in `among`. The caller gives it back. */
  copy(among: Mask = this.mask): RowSet {
    const copy = RowSet.borrow();
    for (let at = 0; at < this.leafCount; at++) {
      const leaf = this.leaves[at] as number;
      const bits = (this.mask[leaf] as number) & (among[leaf] as number);
      if (bits !== 0) copy.add(leaf, bits);
    }
    return copy;
  }

  removeAll(other: RowSet): void {
    if (other.leafCount === 0) return;
    const { mask, leaves, leafCount } = this;
    this.leafCount = 0;
    for (let at = 0; at < leafCount; at++) {
      const leaf = leaves[at] as number;
      mask[leaf] = (mask[leaf] as number) & ~(other.mask[leaf] as number);
      if (mask[leaf] !== 0) leaves[this.leafCount++] = leaf;
    }
  }
}
