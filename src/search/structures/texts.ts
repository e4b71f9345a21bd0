import { inBatches, type Steps } from '../steps.js';
import { textOfCodes } from './codes.js';
import { NumbersBuilder } from './lists.js';
import type { Sortable } from './text-sort.js';

/** Many short texts in one string, which takes a third of the memory and gives the garbage collector nothing to trace. */
export class Texts {
  readonly count: number;

  constructor(
    private readonly joined: string,
    private readonly starts: Uint32Array,
  ) {
    this.count = starts.length - 1;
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

  /** For a place inside the text. */
  codePointAt(index: number, offset: number): number {
    return this.joined.codePointAt((this.starts[index] as number) + offset) as number;
  }

  /** 0 if the text begins with `prefix`. Otherwise below 0 if it sorts before it, and above 0 if after. */
  compareStart(index: number, prefix: string): number {
    for (let offset = 0; offset < prefix.length; offset++) {
      const difference = this.codeAt(index, offset) - prefix.charCodeAt(offset);
      if (difference !== 0) return difference;
    }
    return 0;
  }
}

/** Takes texts as their codes. `Uint8Array` will do for those that `bytesOf` gives. */
export class TextsBuilder {
  private readonly starts = new NumbersBuilder();
  codes: Uint8Array | Uint16Array;
  private length = 0;

  constructor(private readonly Codes: Uint8ArrayConstructor | Uint16ArrayConstructor = Uint16Array) {
    this.codes = new Codes(64);
    this.starts.add(0);
  }

  /** Says where its codes begin. */
  add(text: string): number {
    const start = this.addBlank(text.length);
    const { codes } = this;
    for (let at = 0; at < text.length; at++) codes[start + at] = text.charCodeAt(at);
    return start;
  }

  /** Adds a text whose `codes` the caller fills in, and says where they begin. */
  addBlank(length: number): number {
    this.length += length;
    if (this.length > this.codes.length) {
      const larger = new this.Codes(2 * this.length);
      larger.set(this.codes);
      this.codes = larger;
    }
    this.starts.add(this.length);
    return this.length - length;
  }

  /** The texts as they are to be sorted. It is good until the next is added. */
  sortable(): Sortable {
    const starts = this.starts.view();
    return { codes: this.codes, starts: starts.subarray(0, -1), ends: starts.subarray(1) };
  }

  /** `order` must name each text once. */
  *build(order: Uint32Array): Steps<Texts> {
    const [{ codes }, starts] = [this, this.starts.view()];
    const [moved, movedStarts] = [new this.Codes(this.length), new Uint32Array(order.length + 1)];
    yield* inBatches(order.length, 8192, (from, to) => {
      for (let place = from, length = movedStarts[from] as number; place < to; place++) {
        const text = order[place] as number;
        for (let at = starts[text] as number, end = starts[text + 1] as number; at < end; at++)
          moved[length++] = codes[at] as number;
        movedStarts[place + 1] = length;
      }
    });
    return new Texts(textOfCodes(moved), movedStarts);
  }
}
