import { inBatches, type Steps } from '../steps.js';
import { firstWhere, increment, placesIn, reordered } from './lists.js';

/** A shop's value in an order, where the lowest comes first. Text is as `bytesOf` gives it. */
export type SortKey = number | string;

/** A segment's rows in one order, with ties by id. A rank is a place in it. */
export class Ranking {
  private ranks: Uint32Array | undefined;

  constructor(
    readonly rows: Uint32Array,
    readonly sortKeyAt: (rank: number) => SortKey,
  ) {}

  /** Made when it is first wanted, since few catalogues are searched in every order. */
  get rankOfRow(): Uint32Array {
    this.ranks ??= placesIn(this.rows);
    return this.ranks;
  }

  /** How many rows have at most this sort key. */
  countUpTo(sortKey: SortKey): number {
    return firstWhere(0, this.rows.length, (rank) => this.sortKeyAt(rank) > sortKey);
  }
}

/** Ranks shops by `values` times `sign`, with NaN last. Both arrays are in order of id. */
export function* rankNumbers(values: Float64Array, sign: 1 | -1, rowOfShop: Uint32Array): Steps<Ranking> {
  const numberOfKey = new Map<number, number>();
  const numbers = new Uint32Array(values.length);
  yield* inBatches(values.length, 16_384, (from, to) => {
    for (let shop = from; shop < to; shop++) {
      const value = values[shop] as number;
      const key = Number.isNaN(value) ? Number.POSITIVE_INFINITY : sign * value;
      const number = numberOfKey.get(key) ?? numberOfKey.size;
      if (number === numberOfKey.size) numberOfKey.set(key, number);
      numbers[shop] = number;
    }
  });
  const keys = Float64Array.from(numberOfKey.keys()).sort();
  yield;

  // A counting sort, which keeps equal keys in order of id.
  const next = new Uint32Array(keys.length);
  for (let shop = 0; shop < numbers.length; shop++) increment(next, numbers[shop] as number);
  const ends = new Uint32Array(keys.length);
  for (let place = 0, end = 0; place < keys.length; place++) {
    const number = numberOfKey.get(keys[place] as number) as number;
    ends[place] = end + (next[number] as number);
    next[number] = end;
    end = ends[place] as number;
  }
  const shops = new Uint32Array(numbers.length);
  for (let shop = 0; shop < numbers.length; shop++) shops[increment(next, numbers[shop] as number)] = shop;
  return new Ranking(reordered(rowOfShop, shops, shops), keyByRank(keys, ends));
}

/** Apart, so that the function keeps nothing else alive. */
function keyByRank(keys: Float64Array, ends: Uint32Array): (rank: number) => number {
  return (rank) => keys[firstWhere(0, ends.length, (place) => (ends[place] as number) > rank)] as number;
}
