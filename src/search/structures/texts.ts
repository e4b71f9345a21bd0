import { inBatches, type Steps } from '../steps.js';
import { NumbersBuilder } from './lists.js';

const TEXTS_PER_PIECE = 1024;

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

  /** The texts that `order` names. */
  *reordered(order: Uint32Array): Steps<Texts> {
    const builder = new TextsBuilder();
    yield* inBatches(order.length, 4096, (from, to) => {
      for (let place = from; place < to; place++) builder.add(this.at(order[place] as number));
    });
    return builder.build();
  }
}

export class TextsBuilder {
  private readonly starts = new NumbersBuilder();
  private readonly pieces: string[] = [];
  /** They are joined soon, before the garbage collector has moved them. */
  private recent: string[] = [];
  private length = 0;

  constructor() {
    this.starts.add(0);
  }

  add(text: string): void {
    this.length += text.length;
    this.starts.add(this.length);
    if (this.recent.push(text) < TEXTS_PER_PIECE) return;
    this.pieces.push(compact(this.recent.join('')));
    this.recent = [];
  }

  build(): Texts {
    return new Texts([...this.pieces.splice(0), compact(this.recent.join(''))].join(''), this.starts.build());
  }
}

/** Text that was cut from a string of two bytes a character stays that wide, until it is copied. */
function compact(text: string): string {
  return /[^\0-\xff]/.test(text) ? text : Buffer.from(text, 'latin1').toString('latin1');
}
