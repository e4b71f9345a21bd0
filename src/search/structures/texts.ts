import { inBatches, type Steps } from '../steps.js';
import { sequence } from './lists.js';

/** How many texts a step of sorting may look at. */
const SORTED_PER_STEP = 50_000;

/** Many short texts in one string, which takes a third of the memory and gives the garbage collector nothing to trace. */
export class Texts {
  readonly count: number;

  private constructor(
    private readonly joined: string,
    private readonly starts: Uint32Array,
  ) {
    this.count = starts.length - 1;
  }

  /** The texts that `order` names. */
  static *of(texts: readonly string[], order: Uint32Array = sequence(texts.length)): Steps<Texts> {
    const starts = new Uint32Array(order.length + 1);
    const batches: string[] = [];
    yield* inBatches(order.length, 8192, (from, to) => {
      const batch: string[] = [];
      for (let place = from; place < to; place++) {
        const text = texts[order[place] as number] as string;
        starts[place + 1] = (starts[place] as number) + text.length;
        batch.push(text);
      }
      batches.push(batch.join(''));
    });
    return new Texts(batches.join(''), starts);
  }

  at(index: number): string {
    return this.joined.slice(this.starts[index], this.starts[index + 1]);
  }

  lengthAt(index: number): number {
    return (this.starts[index + 1] as number) - (this.starts[index] as number);
  }

  /** The character's code, or -1 past the text's end. */
  codeAt(index: number, offset: number): number {
    const at = (this.starts[index] as number) + offset;
    return at < (this.starts[index + 1] as number) ? this.joined.charCodeAt(at) : -1;
  }

  /** 0 if the text begins with `prefix`. Otherwise below 0 if it sorts before it, and above 0 if after. */
  compareStart(index: number, prefix: string): number {
    for (let offset = 0; offset < prefix.length; offset++) {
      const difference = this.codeAt(index, offset) - prefix.charCodeAt(offset);
      if (difference !== 0) return difference;
    }
    return 0;
  }

  /**
   * The texts' numbers in sorted order, and those of equal texts in their own. It is a quicksort on
   * one character at a time, since the built-in sort cannot pause.
   */
  *sorted(): Steps<Uint32Array> {
    const order = sequence(this.count);
    const open = [0, this.count, 0];
    while (open.length > 0) {
      for (let done = 0; done < SORTED_PER_STEP && open.length > 0; ) done += this.partition(order, open);
      if (open.length > 0) yield;
    }
    return order;
  }

  /** `open` holds the unsorted ranges, each as its start, its end and the characters that its texts share. */
  private partition(order: Uint32Array, open: number[]): number {
    const offset = open.pop() as number;
    const to = open.pop() as number;
    const from = open.pop() as number;
    if (to - from < 2) return 0;
    const pivot = this.codeAt(order[from + Math.floor(Math.random() * (to - from))] as number, offset);
    let [less, more] = [from, to];
    for (let at = from; at < more; ) {
      const text = order[at] as number;
      const code = this.codeAt(text, offset);
      if (code === pivot) at++;
      else if (code < pivot) {
        order[at++] = order[less] as number;
        order[less++] = text;
      } else {
        order[at] = order[--more] as number;
        order[more] = text;
      }
    }
    if (less - from > 1) open.push(from, less, offset);
    if (to - more > 1) open.push(more, to, offset);
    if (more - less > 1 && pivot >= 0) open.push(less, more, offset + 1);
    else if (more - less > 1) order.subarray(less, more).sort();
    return to - from;
  }
}
