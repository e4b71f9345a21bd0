import type { Steps } from '../steps.js';
import { sequence } from './lists.js';

/** How many texts one step may look at. */
const TEXTS_PER_STEP = 50_000;
/** A key holds as many characters as a double can, each as its code plus one, or 0 past the text's end. */
const [WIDE_KEY, NARROW_KEY] = [
  { length: 3, base: 2 ** 17 },
  { length: 6, base: 257 },
];

/** Text `n` has the codes from `starts[n]` up to `ends[n]`. */
export interface Sortable {
  readonly codes: Uint8Array | Uint16Array;
  readonly starts: Uint32Array;
  readonly ends: Uint32Array;
}

/** Places in the order whose texts share their first `offset` characters. */
interface Range {
  readonly from: number;
  readonly to: number;
  readonly offset: number;
  readonly hasKeys: boolean;
}

/**
 * The texts' numbers in sorted order, and those of equal texts in their own. The built-in sort cannot pause,
 * so this is a quicksort on a few characters at a time, which it keeps beside the numbers.
 */
export function* sortedNumbers(texts: Sortable): Steps<Uint32Array> {
  const count = texts.starts.length;
  const sort = {
    texts,
    key: texts.codes instanceof Uint8Array ? NARROW_KEY : WIDE_KEY,
    order: sequence(count),
    keys: new Float64Array(count),
  };
  const open: Range[] = count > 1 ? [{ from: 0, to: count, offset: 0, hasKeys: false }] : [];
  while (open.length > 0) {
    partitionSome(sort, open);
    if (open.length > 0) yield;
  }
  return sort.order;
}

interface Sort {
  readonly texts: Sortable;
  readonly key: typeof WIDE_KEY;
  readonly order: Uint32Array;
  readonly keys: Float64Array;
}

function partitionSome(sort: Sort, open: Range[]): void {
  for (let done = 0; done < TEXTS_PER_STEP && open.length > 0; ) {
    const range = open.pop() as Range;
    if (!range.hasKeys) readKeys(sort, range);
    partition(sort, range, open);
    done += range.to - range.from;
  }
}

function readKeys({ texts, order, keys, key: { length, base } }: Sort, { from, to, offset }: Range): void {
  const { codes, starts, ends } = texts;
  for (let place = from; place < to; place++) {
    const text = order[place] as number;
    const start = (starts[text] as number) + offset;
    const end = ends[text] as number;
    let key = 0;
    for (let at = start; at < start + length; at++)
      key = key * base + (at < end ? (codes[at] as number) + 1 : 0);
    keys[place] = key;
  }
}

function partition(
  { order, keys, key: { length, base } }: Sort,
  { from, to, offset }: Range,
  open: Range[],
): void {
  const pivot = keys[from + Math.floor(Math.random() * (to - from))] as number;
  let less = from;
  let more = to;
  for (let place = from; place < more; ) {
    const key = keys[place] as number;
    if (key === pivot) {
      place++;
      continue;
    }
    const other = key < pivot ? less++ : --more;
    const text = order[place] as number;
    order[place] = order[other] as number;
    keys[place] = keys[other] as number;
    order[other] = text;
    keys[other] = key;
    if (key < pivot) place++;
  }
  if (less - from > 1) open.push({ from, to: less, offset, hasKeys: true });
  if (to - more > 1) open.push({ from: more, to, offset, hasKeys: true });
  if (more - less < 2) return;
  if (pivot % base === 0) order.subarray(less, more).sort();
  else open.push({ from: less, to: more, offset: offset + length, hasKeys: false });
}
