import { codesOf, textOfCodes } from '../structures/codes.js';
import type { Numbering } from '../structures/numbering.js';

/** Texts are joined by an escape character and a letter, so that any text can stand between. */
export const [ESCAPE, BETWEEN, NULL, ITSELF] = ['\x01', '\x01b', '\x01n', '\x01e'];
const [BETWEEN_LETTER, NULL_LETTER] = [BETWEEN.charCodeAt(1), NULL.charCodeAt(1)];

/** A page's texts of one column, in one piece. Most are only hashed, so cutting them out would be waste. */
export class TextColumn {
  readonly joined: string;
  readonly codes: Uint16Array;
  private readonly starts: Uint32Array;
  private readonly nulls: Uint8Array;

  constructor(escaped: string, count: number) {
    [this.starts, this.nulls] = [new Uint32Array(count + 1), new Uint8Array(count)];
    const codes = codesOf(escaped);
    // Each text is moved up to the last, as its escapes are undone.
    let [length, at] = [0, 0];
    for (let read = 0; read < codes.length; read++) {
      const code = codes[read] as number;
      const letter = code === 1 ? codes[++read] : 0;
      if (letter === BETWEEN_LETTER) this.starts[++at] = length;
      else if (letter === NULL_LETTER) this.nulls[at] = 1;
      else codes[length++] = code;
    }
    this.starts[count] = length;
    this.codes = codes;
    this.joined = textOfCodes(codes.subarray(0, length));
  }

  isNull(at: number): boolean {
    return this.nulls[at] === 1;
  }

  /** Where a text begins in `joined` and `codes`. Null counts as empty. */
  from(at: number): number {
    return this.starts[at] as number;
  }

  to(at: number): number {
    return this.starts[at + 1] as number;
  }

  at(at: number): string | null {
    return this.isNull(at) ? null : this.joined.slice(this.from(at), this.to(at));
  }

  numberIn(numbering: Numbering, at: number): number {
    return numbering.numberOfCodes(this.codes, this.from(at), this.to(at));
  }
}
