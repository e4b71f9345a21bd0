import { inBatches, type Steps } from '../steps.js';

/** Many lists of whole numbers in two arrays. List `n` is `items` from `starts[n]` up to `starts[n + 1]`. */
export class Lists {
  constructor(
    readonly starts: Uint32Array,
    readonly items: Uint32Array,
  ) {}

  get count(): number {
    return this.starts.length - 1;
  }

  at(list: number): Uint32Array {
    return this.items.subarray(this.starts[list], this.starts[list + 1]);
  }

  /** For each number below `count`, the places in `order` of the lists that hold it, lowest first. */
  *inverted(count: number, order: Uint32Array): Steps<Lists> {
    const { starts, items } = this;
    // Shifted by one, each start moves on as its list fills, and ends up as the start of the next.
    const next = new Uint32Array(count + 2);
    for (let at = 0; at < items.length; at++) increment(next, (items[at] as number) + 2);
    for (let item = 2; item < next.length; item++)
      next[item] = (next[item] as number) + (next[item - 1] as number);
    const places = new Uint32Array(items.length);
    yield* inBatches(order.length, 8192, (from, to) => {
      for (let place = from; place < to; place++) {
        const list = order[place] as number;
        for (let at = starts[list] as number; at < (starts[list + 1] as number); at++)
          places[increment(next, (items[at] as number) + 1)] = place;
      }
    });
    return new Lists(next.subarray(0, count + 1), places);
  }
}

/** An array of whole numbers that grows outside the heap. */
export class NumbersBuilder {
  length = 0;
  private numbers = new Uint32Array(16);

  add(number: number): void {
    if (this.length === this.numbers.length) {
      const larger = new Uint32Array(2 * this.length);
      larger.set(this.numbers);
      this.numbers = larger;
    }
    this.numbers[this.length++] = number;
  }

  at(place: number): number {
    return this.numbers[place] as number;
  }

  /** Good until the next `add`. */
  view(): Uint32Array {
    return this.numbers.subarray(0, this.length);
  }

  /** A copy with no room to spare. */
  build(): Uint32Array {
    return this.numbers.slice(0, this.length);
  }
}

export class ListsBuilder {
  private readonly starts = new NumbersBuilder();
  private readonly items = new NumbersBuilder();

  constructor() {
    this.starts.add(0);
  }

  add(item: number): void {
    this.items.add(item);
  }

  get count(): number {
    return this.starts.length - 1;
  }

  addList(items: readonly number[]): void {
    for (const item of items) this.items.add(item);
    this.endList();
  }

  /** Ends a list with what was added since the last. */
  endList(): void {
    this.starts.add(this.items.length);
  }

  view(): Lists {
    return new Lists(this.starts.view(), this.items.view());
  }

  build(): Lists {
    return new Lists(this.starts.build(), this.items.build());
  }
}

/** Returns what it was before. */
export function increment(counts: Uint32Array, at: number, by: number = 1): number {
  const before = counts[at] as number;
  counts[at] = before + by;
  return before;
}

/** 0, 1, 2 and so on. */
export function sequence(count: number): Uint32Array {
  const numbers = new Uint32Array(count);
  for (let at = 0; at < count; at++) numbers[at] = at;
  return numbers;
}

/** Where each number stands in `order`. */
export function placesIn(order: Uint32Array): Uint32Array {
  const places = new Uint32Array(order.length);
  for (let place = 0; place < order.length; place++) places[order[place] as number] = place;
  return places;
}

/** Fills `into` with the values that `order` names. */
export function reordered<Values extends Uint8Array | Uint16Array | Uint32Array>(
  values: Uint32Array,
  order: Uint32Array,
  into: Values,
): Values {
  for (let place = 0; place < order.length; place++) into[place] = values[order[place] as number] as number;
  return into;
}

/** The same for values of eight bytes. Moved as halves, all kinds take one fast loop. */
export function reorderedWide<Values extends Float64Array | BigInt64Array>(
  values: Values,
  order: Uint32Array,
  into: Values,
): Values {
  const halvesOf = ({ buffer, byteOffset, length }: Values): Int32Array =>
    new Int32Array(buffer, byteOffset, 2 * length);
  const [from, to] = [halvesOf(values), halvesOf(into)];
  for (let place = 0; place < order.length; place++) {
    const at = 2 * (order[place] as number);
    to[2 * place] = from[at] as number;
    to[2 * place + 1] = from[at + 1] as number;
  }
  return into;
}

/** The first number from `from` that passes a test which all later ones pass too, or else `to`. */
export function firstWhere(from: number, to: number, passes: (at: number) => boolean): number {
  let low = from;
  for (let high = to; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
