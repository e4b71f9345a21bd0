import type { Texts } from './texts.js';

export interface NearWords {
  /** Given some words that follow one another, and how many of their first letters are what was meant. */
  onBeginning(from: number, to: number, length: number): void;
  /** Given each word that is at most one typo away as a whole. */
  onWhole?: ((word: number) => void) | undefined;
}

const MAX_TYPOS = 2;
/** A dictionary is sorted by UTF-16, where the letters from U+E000 to U+FFFF come after all others. They get this added. */
const LAST_LETTERS = 0x110000;
const NO_LETTER = 2 * LAST_LETTERS;

function sortable(codePoint: number): number {
  return codePoint >= 0xe000 && codePoint <= 0xffff ? codePoint + LAST_LETTERS : codePoint;
}

/**
 * Finds the words of a sorted dictionary that have a beginning within `allowed` typos of `typed`.
 * A typo is a letter that is wrong, missing or extra, or a swap of two neighbours.
 */
export function findNear(words: Texts, typed: string, allowed: number, near: NearWords): void {
  if (words.count > 0) new TypoWalk(words, typed, near).walk(0, words.count, 0, 0, allowed, false);
}

/**
 * Words with one beginning are one range, so the dictionary can be walked as a tree of letters. Each letter adds
 * a row to the table of edit distances, and a branch ends when that row has nothing within reach.
 */
class TypoWalk {
  private readonly typed: number[];
  private readonly width: number;
  /** In row `depth` and column `n`, the typos between that many letters of the word and `n` of the typed, unless they are too many. */
  private readonly table: Uint8Array;
  /** The letters that lead to the present branch. */
  private readonly letters: number[] = [];
  /** The lowest number in each row. */
  private readonly least: number[] = [0];

  constructor(
    private readonly words: Texts,
    typed: string,
    private readonly near: NearWords,
  ) {
    this.typed = [...typed].map((letter) => sortable(letter.codePointAt(0) as number));
    this.width = this.typed.length + 1;
    this.table = new Uint8Array((this.width + MAX_TYPOS + 1) * this.width).fill(MAX_TYPOS + 1);
    for (let length = 0; length < this.width; length++) this.table[length] = length;
  }

  /** The words from `from` up to `to` share `depth` letters, which take `offset` places in a string. */
  walk(from: number, to: number, depth: number, offset: number, limit: number, isBegun: boolean): void {
    const { words, near } = this;
    const typos = this.cell(depth, this.width - 1);
    const begins = !isBegun && typos <= limit;
    if (begins) near.onBeginning(from, to, offset);
    const endsHere = words.lengthAt(from) === offset;
    if (endsHere && typos <= 1) near.onWhole?.(from);
    if (begins && !near.onWhole) return;

    const allowed = begins ? 1 : limit;
    const hasSpare = (this.least[depth] as number) < allowed;
    for (let first = endsHere ? from + 1 : from; first < to; ) {
      const letter = sortable(words.codePointAt(first, offset));
      const wanted = hasSpare ? letter : this.nextUseful(depth, letter, allowed);
      const end =
        wanted === NO_LETTER ? to : this.firstFrom(first + 1, to, offset, Math.max(wanted, letter + 1));
      if (wanted === letter && this.addRow(depth, letter) <= allowed)
        this.walk(
          first,
          end,
          depth + 1,
          offset + (letter > 0xffff && letter < LAST_LETTERS ? 2 : 1),
          allowed,
          isBegun || begins,
        );
      first = end;
    }
  }

  private cell(depth: number, length: number): number {
    return this.table[depth * this.width + length] as number;
  }

  /** Fills the row after `depth`, and returns its lowest number. */
  private addRow(depth: number, letter: number): number {
    const { typed, table, width, letters } = this;
    const row = (depth + 1) * width;
    letters[depth] = letter;
    table[row] = depth + 1;
    let least = depth + 1;
    const last = Math.min(depth + 1 + MAX_TYPOS, width - 1);
    for (let length = Math.max(depth + 1 - MAX_TYPOS, 1); length <= last; length++) {
      let typos = Math.min(
        this.cell(depth, length - 1) + (typed[length - 1] === letter ? 0 : 1),
        this.cell(depth, length) + 1,
        (table[row + length - 1] as number) + 1,
      );
      if (depth > 0 && length > 1 && typed[length - 2] === letter && typed[length - 1] === letters[depth - 1])
        typos = Math.min(typos, this.cell(depth - 1, length - 2) + 1);
      table[row + length] = typos;
      if (typos < least) least = typos;
    }
    this.least[depth + 1] = least;
    return least;
  }

  /** With no typo to spare, a letter must be the one that was typed next, or end a swap. This is the first from `letter` on. */
  private nextUseful(depth: number, letter: number, allowed: number): number {
    const { typed } = this;
    let next = NO_LETTER;
    for (let at = Math.max(depth - allowed - 1, 0); at <= depth + allowed && at < typed.length; at++) {
      const code = typed[at] as number;
      if (code < letter || code >= next) continue;
      const endsSwap =
        depth > 0 && typed[at + 1] === this.letters[depth - 1] && this.cell(depth - 1, at) < allowed;
      if (endsSwap || this.cell(depth, at) <= allowed) next = code;
    }
    return next;
  }

  /** The first word whose letter at `offset` is at least `letter`. */
  private firstFrom(from: number, to: number, offset: number, letter: number): number {
    let low = from;
    for (let high = to; low < high; ) {
      const middle = (low + high) >>> 1;
      if (sortable(this.words.codePointAt(middle, offset)) >= letter) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
