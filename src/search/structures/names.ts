import type { Steps } from '../steps.js';
import { BETWEEN_SPELLINGS, type NameForms, SIMPLE_CODES } from '../text/names.js';
import { bytesOf, textOf, wordsOf } from '../text/words.js';
import { NumbersBuilder, reordered } from './lists.js';
import { Ranking } from './ranking.js';
import { sortedNumbers } from './text-sort.js';
import { type Texts, TextsBuilder } from './texts.js';

/** Sort keys begin with one of these, so that shops with no name come last. Cursors hold them. */
const [NAMED, UNNAMED] = ['0', '1'];
/** No text in Postgres has this character. */
const BEFORE_SORT_KEY = '\0';
const SPACE = 0x20;
/** No UTF-8 has this byte. A shop with no name sorts by it. */
const AFTER_ALL = '\xff';

/** Each shop's spellings, and after them its sort key unless that follows from them. All text here is as `bytesOf` gives it. */
export class Names {
  readonly ranking: Ranking;

  constructor(
    private readonly texts: Texts,
    /** The `openingOf` each name, which rules most out without a read of their text. */
    private readonly openings: Uint8Array,
    sortedRows: Uint32Array,
  ) {
    this.ranking = new Ranking(sortedRows, (rank) => sortKeyIn(texts.at(sortedRows[rank] as number)));
  }

  is(row: number, phrase: string): boolean {
    if (!this.startsWith(row, phrase)) return false;
    const next = this.texts.codeAt(row, phrase.length);
    return next <= 0 || (next === SPACE && this.texts.codeAt(row, phrase.length + 1) === SPACE);
  }

  startsWith(row: number, phrase: string): boolean {
    if (phrase.length >= 2 && this.openings[row] !== openingOf(phrase.charCodeAt(0), phrase.charCodeAt(1)))
      return false;
    return this.texts.compareStart(row, phrase) === 0;
  }

  /** A test for names that have no word but these. */
  havingOnly(words: readonly string[]): (row: number) => boolean {
    const openings = [0, ...words.map((word) => openingOf(word.charCodeAt(0), word.charCodeAt(1)))];
    return (row) => openings.includes(this.openings[row] as number) && this.hasOnly(row, words);
  }

  private hasOnly(row: number, words: readonly string[]): boolean {
    const text = this.texts.at(row);
    for (let from = 0, to = 0; from < text.length; from = ++to) {
      let bits = 0;
      for (; to < text.length && isInWord(text.charCodeAt(to)); to++) bits |= text.charCodeAt(to);
      if (to > from && !words.some((word) => word.length === to - from && text.startsWith(word, from))) {
        // Beyond ASCII, not every character is a letter.
        if (
          bits < 0x80 ||
          !wordsOf(textOf(text.slice(from, to))).every((word) => words.includes(bytesOf(word)))
        )
          return false;
      }
      if (text.startsWith(BEFORE_SORT_KEY, to) || text.startsWith(BETWEEN_SPELLINGS, to)) break;
    }
    return true;
  }

  /** In any of its spellings. */
  contains(row: number, phrase: string): boolean {
    const text = this.texts.at(row);
    const at = text.indexOf(phrase);
    return at >= 0 && text.lastIndexOf(BEFORE_SORT_KEY, at) < 0;
  }
}

/** A hash of two bytes, which is 0 unless both are ASCII letters or digits. */
function openingOf(first: number, second: number): number {
  const isPlain = first < 0x80 && second < 0x80 && isInWord(first) && isInWord(second);
  return isPlain ? 1 + ((first * 37 + second) % 255) : 0;
}

function isInWord(byte: number): boolean {
  return byte >= 0x80 || (byte >= 0x61 && byte <= 0x7a) || (byte >= 0x30 && byte <= 0x39);
}

function sortKeyIn(text: string): string {
  const at = text.indexOf(BEFORE_SORT_KEY);
  return at < 0 ? NAMED + text : text.endsWith(AFTER_ALL) ? UNNAMED : text.slice(at + 1);
}

export class NamesBuilder {
  private readonly texts = new TextsBuilder(Uint8Array);
  /** Where the part of each text begins that it sorts by. */
  private readonly sortStarts = new NumbersBuilder();

  /** For a name that `isSimple`. */
  addSimple(written: Uint16Array, from: number, to: number): void {
    const start = this.texts.addBlank(to - from);
    const { codes } = this.texts;
    for (let at = from; at < to; at++)
      codes[start + at - from] = SIMPLE_CODES[written[at] as number] || SPACE;
    this.sortStarts.add(start);
  }

  /** Undefined for a shop with no name. */
  add(forms: NameForms | undefined): void {
    const [spellings, sorted] = forms ? [bytesOf(forms.spellings), bytesOf(forms.sorted)] : ['', AFTER_ALL];
    const text = sorted === spellings ? sorted : spellings + BEFORE_SORT_KEY + (forms ? NAMED : '') + sorted;
    this.sortStarts.add(this.texts.add(text) + text.length - sorted.length);
  }

  *build(shopOfRow: Uint32Array, rowOfShop: Uint32Array): Steps<Names> {
    const sorted = yield* sortedNumbers({ ...this.texts.sortable(), starts: this.sortStarts.view() });
    const texts = yield* this.texts.build(shopOfRow);
    const openings = new Uint8Array(texts.count);
    for (let row = 0; row < texts.count; row++)
      openings[row] = openingOf(texts.codeAt(row, 0), texts.codeAt(row, 1));
    return new Names(texts, openings, reordered(rowOfShop, sorted, sorted));
  }
}
