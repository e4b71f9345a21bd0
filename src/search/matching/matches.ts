import type { Segment } from '../index/segment.js';
import type { Steps } from '../steps.js';
import { LEAF_ROWS, type LeafTest, type Mask } from '../structures/masks.js';
import { ALL, type Circle, NONE, type Region } from '../structures/regions.js';
import type { RowSet } from '../structures/row-set.js';

const FEW_LEAVES = 200;
/** A power of two, so that they are one node of the tree. */
const LEAVES_PER_STEP = 1024;

/** The matches that are equally relevant: those among some rows that pass a test. */
export interface Rank {
  readonly sortKey: number;
  readonly rows?: RowSet;
  readonly test?: LeafTest | undefined;
}

/** Best first, with nothing in a place where the search may pause. */
// biome-ignore lint/suspicious/noConfusingVoidType: it is what `Steps` yield.
export type Ranks = Iterable<Rank | void>;

export type LeafVisitor = (leaf: number, bits: number) => void;

/**
 * The rows of one segment that meet some conditions. A candidate is in every mask and region, which is
 * cheap to tell. A match also passes every test, which is left until a row is known to be wanted.
 */
export class Matches {
  /** The narrowest tends to be first. */
  readonly masks: Mask[];
  readonly tests: LeafTest[] = [];
  readonly regions: Region[] = [];
  /** The one among the regions that a radius gives. */
  circle: Circle | undefined;
  /** If set, no other row is a candidate. */
  only: RowSet | undefined;
  /** For an order by relevance. They can be gone through once. */
  ranks: Ranks = [];

  constructor(
    readonly segment: Segment,
    ...masks: Mask[]
  ) {
    this.masks = masks;
  }

  /** Whether there are so few candidates that it is quickest to look at them all. */
  get isSparse(): boolean {
    return (this.only?.leafCount ?? this.segment.leaves) <= FEW_LEAVES;
  }

  require(mask: Mask): void {
    if (!this.masks.includes(mask)) this.masks.unshift(mask);
  }

  /** The rows that typed words need to be looked for in. */
  get narrowest(): Mask | RowSet {
    return this.only ?? (this.masks[0] as Mask);
  }

  /** `rows` must be among the `narrowest`. */
  narrowTo(rows: RowSet): void {
    this.only = rows;
    this.masks.unshift(rows.mask);
  }

  ofRank({ rows = this.only, test }: Rank): Matches {
    const narrower = new Matches(this.segment, ...this.masks);
    if (rows) narrower.narrowTo(rows);
    if (test) narrower.tests.push(test);
    narrower.tests.push(...this.tests);
    narrower.regions.push(...this.regions);
    return narrower;
  }

  inMasks(leaf: number): number {
    const { masks } = this;
    let bits = -1;
    for (let at = 0; at < masks.length && bits !== 0; at++) bits &= (masks[at] as Mask)[leaf] as number;
    return bits;
  }

  /** The first leaf from `from` that has a row in every mask, or else `to`. */
  nextLeaf(from: number, to: number): number {
    const first = this.masks[0] as Mask;
    for (let leaf = from; leaf < to; leaf++) if (first[leaf] !== 0 && this.inMasks(leaf) !== 0) return leaf;
    return to;
  }

  inRegions(leaf: number, bits: number, except?: Region): number {
    let kept = bits;
    for (const region of this.regions)
      if (region !== except) kept = region.keep(this.segment.positions, leaf, kept);
    return kept;
  }

  passing(leaf: number, candidates: number): number {
    const { tests } = this;
    let bits = candidates;
    for (let at = 0; at < tests.length && bits !== 0; at++) bits = (tests[at] as LeafTest)(leaf, bits);
    return bits;
  }

  has(row: number): boolean {
    const leaf = row >> 5;
    const bit = this.inMasks(leaf) & (1 << (row % LEAF_ROWS));
    return bit !== 0 && this.passing(leaf, this.inRegions(leaf, bit)) !== 0;
  }

  *eachMatch(visit: LeafVisitor): Steps {
    const visitCandidates: LeafVisitor = (leaf, candidates) => {
      const bits = this.passing(leaf, candidates);
      if (bits !== 0) visit(leaf, bits);
    };
    if (this.isSparse) return this.eachCandidate(visitCandidates);
    const { firstLeaf } = this.segment.positions;
    const leaves = Math.min(firstLeaf, LEAVES_PER_STEP);
    for (let leaf = 0; leaf < this.segment.leaves; leaf += leaves) {
      if (leaf > 0) yield;
      this.visitNode((firstLeaf + leaf) / leaves, leaf, leaves, visitCandidates);
    }
  }

  eachCandidate(visit: LeafVisitor): void {
    const { only } = this;
    if (!only || (this.regions.length > 0 && !this.isSparse)) {
      this.visitNode(1, 0, this.segment.positions.firstLeaf, visit);
      return;
    }
    for (let at = 0; at < only.leafCount; at++) {
      const leaf = only.leaves[at] as number;
      const bits = this.inRegions(leaf, this.inMasks(leaf));
      if (bits !== 0) visit(leaf, bits);
    }
  }

  private visitNode(node: number, firstLeaf: number, leaves: number, visit: LeafVisitor): void {
    let share: number = ALL;
    for (const region of this.regions) share = Math.min(share, region.shareOf(this.segment.positions, node));
    if (share === NONE) return;
    if (share === ALL) {
      const end = Math.min(firstLeaf + leaves, this.segment.leaves);
      const first = this.masks[0] as Mask;
      for (let leaf = firstLeaf; leaf < end; leaf++) {
        const bits = first[leaf] === 0 ? 0 : this.inMasks(leaf);
        if (bits !== 0) visit(leaf, bits);
      }
    } else if (leaves === 1) {
      const bits = this.inRegions(firstLeaf, this.inMasks(firstLeaf));
      if (bits !== 0) visit(firstLeaf, bits);
    } else {
      this.visitNode(2 * node, firstLeaf, leaves / 2, visit);
      this.visitNode(2 * node + 1, firstLeaf + leaves / 2, leaves / 2, visit);
    }
  }
}
