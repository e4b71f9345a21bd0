import { inBatches, type Steps } from '../steps.js';
import { firstWhere, Lists, ListsBuilder, placesIn } from './lists.js';
import { firstRow, type Mask, type MaskLoan } from './masks.js';
import { Numbering } from './numbering.js';
import { sortedNumbers } from './text-sort.js';
import { type Texts, TextsBuilder } from './texts.js';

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

  /** The rows of these terms, in a mask that must not be changed. That of one common term is kept, as it is hardly larger than its postings. */
  maskOf(ranges: readonly TermRange[], loan: MaskLoan): Mask {
    const { starts } = this.postings;
    const [from, to] = ranges.length === 1 ? (ranges[0] as TermRange) : [0, 0];
    const isCommon = to === from + 1 && (starts[to] as number) - (starts[from] as number) > loan.leaves / 3;
    let mask = isCommon ? this.commonMasks.get(from) : undefined;
    if (mask) return mask;
    mask = isCommon ? new Int32Array(loan.leaves) : loan.take();
    for (const range of ranges) this.mark(mask, ...range);
    if (isCommon) this.commonMasks.set(from, mask);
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

  addNumbers(numbers: readonly number[]): void {
    for (let at = 0; at < numbers.length; at++) this.ofShops.add(numbers[at] as number);
  }

  endShop(): void {
    this.ofShops.endList();
  }

  /** `shopOfRow` says which shop takes each row. It also gives the sorted number of each term. */
  *build(shopOfRow: Uint32Array): Steps<[terms: Terms, sortedNumbers: Uint32Array]> {
    const unsorted = this.texts.build();
    const order = yield* sortedNumbers(unsorted);
    const rows = yield* this.ofShops.view().inverted(unsorted.count, shopOfRow);
    return [new Terms(yield* unsorted.reordered(order), yield* postingsOf(rows, order)), placesIn(order)];
  }
}

function* postingsOf({ starts, items: rows }: Lists, order: Uint32Array): Steps<Lists> {
  const postings = new Uint32Array(rows.length);
  const ends = new Uint32Array(order.length + 1);
  let length = 0;
  yield* inBatches(order.length, 4096, (from, to) => {
    for (let term = from; term < to; term++) {
      const list = order[term] as number;
      for (let at = starts[list] as number, half = -1; at < (starts[list + 1] as number); at++) {
        const row = rows[at] as number;
        if (row >> 4 !== half) length++;
        half = row >> 4;
        postings[length - 1] = (postings[length - 1] as number) | (half << 16) | (1 << (row & 15));
      }
      ends[term + 1] = length;
    }
  });
  return new Lists(ends, postings.slice(0, length));
}
