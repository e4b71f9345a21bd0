import { inBatches, type Steps } from '../steps.js';
import { firstWhere, increment, Lists, ListsBuilder, NumbersBuilder, placesIn } from './lists.js';
import { firstRow, leavesFor, type Mask, type MaskLoan } from './masks.js';
import { Numbering } from './numbering.js';
import { RowSet } from './row-set.js';
import { sortedNumbers } from './text-sort.js';
import { type Texts, TextsBuilder } from './texts.js';

/** Looking up one leaf in a mask takes as long as reading this many postings, and searching for it eight times that. */
const POSTINGS_PER_LEAF = 2;

/** Some terms that follow one another, from the first up to but not including the second. */
export type TermRange = readonly [from: number, to: number];

/**
 * A sorted dictionary in which each term has its rows, so a prefix is one range of both. A posting
 * stands for half a leaf: its number in the upper 16 bits, and its rows in the lower. A term
 * that is common, or belongs to one town, so takes a few bits for each shop.
 */
export class Terms {
  private readonly commonMasks = new Map<number, Mask>();

  constructor(
    readonly texts: Texts,
    private readonly postings: Lists,
    private readonly leaves: number,
  ) {}

  startingWith(prefix: string): TermRange {
    const { texts } = this;
    const from = firstWhere(0, texts.count, (term) => texts.compareStart(term, prefix) >= 0);
    const isPast = (term: number): boolean => texts.compareStart(term, prefix) > 0;
    // Most ranges are short, and their end is in memory that was just read.
    let reach = 1;
    while (from + reach < texts.count && !isPast(from + reach)) reach *= 4;
    return [from, firstWhere(from, Math.min(from + reach, texts.count), isPast)];
  }

  /** Adds the rows of these terms to `mask`. */
  mark(mask: Mask, from: number, to: number = from + 1): void {
    const { starts, items } = this.postings;
    for (let at = starts[from] as number, end = starts[to] as number; at < end; at++) {
      const posting = items[at] as number;
      mask[posting >>> 17] = (mask[posting >>> 17] as number) | bitsOf(posting);
    }
  }

  postingsIn(from: number, to: number): number {
    return (this.postings.starts[to] as number) - (this.postings.starts[from] as number);
  }

  /** Adds to `rows` those of these terms that are among some others. Returns whether there were any. */
  addRows(rows: RowSet, among: Mask | RowSet, from: number, to: number = from + 1): boolean {
    if (!(among instanceof RowSet)) return this.addPostings(rows, among, from, to);
    if (among.leafCount === 0) return false;
    // A term with many more postings than `among` has leaves is asked about each leaf.
    const many = among.leafCount * POSTINGS_PER_LEAF;
    if (this.postingsIn(from, to) <= many) return this.addPostings(rows, among.mask, from, to);
    let [found, first] = [false, from];
    for (let term = from; term < to; term++) {
      if (this.postingsIn(term, term + 1) <= many) continue;
      const common = this.commonMaskOf(term);
      if (!common && this.postingsIn(term, term + 1) <= many * 8) continue;
      for (let at = 0; at < among.leafCount; at++) {
        const leaf = among.leaves[at] as number;
        const bits =
          (common ? (common[leaf] as number) : this.rowsIn(term, leaf)) & (among.mask[leaf] as number);
        if (bits !== 0) rows.add(leaf, bits);
        found ||= bits !== 0;
      }
      found = this.addPostings(rows, among.mask, first, term) || found;
      first = term + 1;
    }
    return this.addPostings(rows, among.mask, first, to) || found;
  }

  private addPostings(rows: RowSet, mask: Mask, from: number, to: number): boolean {
    const { starts, items } = this.postings;
    let found = 0;
    // This is `rows.add` without a branch, which would often be guessed wrong.
    const { mask: added, leaves } = rows;
    let { leafCount } = rows;
    for (let at = starts[from] as number, end = starts[to] as number; at < end; at++) {
      const posting = items[at] as number;
      const leaf = posting >>> 17;
      const bits = bitsOf(posting) & (mask[leaf] as number);
      const known = added[leaf] as number;
      added[leaf] = known | bits;
      leaves[leafCount] = leaf;
      leafCount += ((bits | -bits) & ~(known | -known)) >>> 31;
      found |= bits;
    }
    rows.leafCount = leafCount;
    return found !== 0;
  }

  hasRow(term: number, row: number): boolean {
    return (this.rowsIn(term, row >> 5) & (1 << row)) !== 0;
  }

  haveRowInCommon(a: number, b: number): boolean {
    if (this.postingsIn(a, a + 1) > this.postingsIn(b, b + 1)) return this.haveRowInCommon(b, a);
    const { starts, items } = this.postings;
    const common = this.commonMaskOf(b);
    for (let at = starts[a] as number; at < (starts[a + 1] as number); at++) {
      const posting = items[at] as number;
      const bits = common ? (common[posting >>> 17] as number) : this.rowsIn(b, posting >>> 17);
      if ((bits & bitsOf(posting)) !== 0) return true;
    }
    return false;
  }

  private rowsIn(term: number, leaf: number): number {
    const { starts, items } = this.postings;
    const end = starts[term + 1] as number;
    let at = starts[term] as number;
    for (let high = end; at < high; ) {
      const middle = (at + high) >>> 1;
      if ((items[middle] as number) >>> 17 < leaf) at = middle + 1;
      else high = middle;
    }
    let bits = 0;
    for (; at < end && (items[at] as number) >>> 17 === leaf; at++) bits |= bitsOf(items[at] as number);
    return bits;
  }

  /** The rows of these terms, in a mask that must not be changed. */
  maskOf(ranges: readonly TermRange[], loan: MaskLoan): Mask {
    const [from, to] = ranges.length === 1 ? (ranges[0] as TermRange) : [0, 0];
    const common = to === from + 1 && this.commonMaskOf(from);
    if (common) return common;
    const mask = loan.take();
    for (const range of ranges) this.mark(mask, ...range);
    return mask;
  }

  /** The mask of a common term is kept, as it is hardly larger than its postings. */
  private commonMaskOf(term: number): Mask | undefined {
    if (this.postingsIn(term, term + 1) <= this.leaves / 3) return undefined;
    let mask = this.commonMasks.get(term);
    if (mask) return mask;
    mask = new Int32Array(this.leaves);
    this.mark(mask, term);
    this.commonMasks.set(term, mask);
    return mask;
  }

  eachRow(term: number, visit: (row: number) => void): void {
    const { starts, items } = this.postings;
    for (let at = starts[term] as number; at < (starts[term + 1] as number); at++) {
      const posting = items[at] as number;
      for (let rest = bitsOf(posting); rest !== 0; rest &= rest - 1) visit(firstRow(posting >>> 17, rest));
    }
  }
}

function bitsOf(posting: number): number {
  return (posting & 0xffff) << ((posting >>> 12) & 16);
}

/** Terms that many shops have together, such as those of a town. Rows that have the same ones share a list. */
export interface SharedTerms {
  readonly listOfRow: Uint16Array | Uint32Array;
  readonly lists: Lists;
}

/** Takes the terms of one shop after another. */
export class TermsBuilder {
  private readonly numbering = new Numbering();
  private readonly texts = new TextsBuilder();
  private readonly ofShops = new ListsBuilder();

  /** A term's number until the dictionary is sorted. */
  numberOf(term: string): number {
    const { count } = this.numbering;
    const number = this.numbering.numberOf(term);
    if (number === count) this.texts.add(term);
    return number;
  }

  add(term: string): void {
    this.ofShops.add(this.numberOf(term));
  }

  addNumber(number: number): void {
    this.ofShops.add(number);
  }

  endShop(): void {
    this.ofShops.endList();
  }

  /** `shopOfRow` says which shop takes each row. It also gives the sorted number of each term. */
  *build(
    shopOfRow: Uint32Array,
    ...shared: SharedTerms[]
  ): Steps<[terms: Terms, sortedNumbers: Uint32Array]> {
    const order = yield* sortedNumbers(this.texts.sortable());
    const sorted = placesIn(order);
    const postings = new PostingsBuilder(
      [{ listOfRow: shopOfRow, lists: this.ofShops.view() }, ...shared],
      sorted,
    );
    yield* inBatches(Math.ceil(shopOfRow.length / 16), 512, (from, to) => {
      for (let half = from; half < to; half++) postings.addHalf(half);
    });
    return [
      new Terms(yield* this.texts.build(order), yield* postings.build(), leavesFor(shopOfRow.length)),
      sorted,
    ];
  }
}

/** Makes postings in the order of rows, and then sorts them by term. */
class PostingsBuilder {
  private readonly terms = new NumbersBuilder();
  private readonly postings = new NumbersBuilder();
  /** For each term, the rows that it has in the present half of a leaf. */
  private readonly bits: Uint16Array;

  constructor(
    private readonly sources: SharedTerms[],
    private readonly sorted: Uint32Array,
  ) {
    this.bits = new Uint16Array(sorted.length);
  }

  addHalf(half: number): void {
    const { terms, postings, bits } = this;
    for (const { listOfRow, lists } of this.sources) {
      const { starts, items } = lists;
      const end = Math.min(16 * half + 16, listOfRow.length);
      for (let row = 16 * half; row < end; ) {
        const list = listOfRow[row] as number;
        let rows = 0;
        for (; row < end && listOfRow[row] === list; row++) rows |= 1 << (row & 15);
        for (let at = starts[list] as number, last = starts[list + 1] as number; at < last; at++) {
          const term = items[at] as number;
          if (bits[term] === 0) terms.add(term);
          bits[term] = (bits[term] as number) | rows;
        }
      }
    }
    while (postings.length < terms.length) {
      const term = terms.at(postings.length);
      postings.add((half << 16) | (bits[term] as number));
      bits[term] = 0;
    }
  }

  *build(): Steps<Lists> {
    const { sorted } = this;
    const [terms, postings] = [this.terms.view(), this.postings.view()];
    // Shifted by one, each start moves on as its list fills, and ends up as the start of the next.
    const next = new Uint32Array(sorted.length + 2);
    const items = new Uint32Array(postings.length);
    yield* inBatches(terms.length, 131_072, (from, to) => {
      for (let at = from; at < to; at++) {
        terms[at] = sorted[terms[at] as number] as number;
        increment(next, (terms[at] as number) + 2);
      }
    });
    for (let term = 2; term < next.length; term++) increment(next, term, next[term - 1]);
    yield* inBatches(terms.length, 131_072, (from, to) => {
      for (let at = from; at < to; at++)
        items[increment(next, (terms[at] as number) + 1)] = postings[at] as number;
    });
    return new Lists(next.subarray(0, sorted.length + 1), items);
  }
}
