import type { Steps } from '../steps.js';
import { BETWEEN_SPELLINGS, type NameForms } from '../text/names.js';
import { bytesOf, textOf, wordsOf } from '../text/words.js';
import { reordered } from './lists.js';
import { Ranking } from './ranking.js';
import { sortedNumbers } from './text-sort.js';
import { type Texts, TextsBuilder } from './texts.js';

/** Sort keys begin with one of these, so that shops with no name come last. Cursors hold them. */
const [NAMED, UNNAMED] = ['0', '1'];
/** No text in Postgres has this character. */
const BEFORE_SORT_KEY = '\0';

/** Each shop's spellings, and after them its sort key unless that follows from them. All text here is as `bytesOf` gives it. */
export class Names {
  readonly ranking: Ranking;

  constructor(
    private readonly texts: Texts,
    sortedRows: Uint32Array,
  ) {
    this.ranking = new Ranking(sortedRows, (rank) => sortKeyIn(texts.at(sortedRows[rank] as number)));
  }

  is(row: number, phrase: string): boolean {
    if (!this.startsWith(row, phrase)) return false;
    const rest = this.texts.at(row).slice(phrase.length);
    return rest === '' || rest.startsWith(BEFORE_SORT_KEY) || rest.startsWith(BETWEEN_SPELLINGS);
  }

  startsWith(row: number, phrase: string): boolean {
    return this.texts.compareStart(row, phrase) === 0;
  }

  /** Whether it has no word that fails the test. */
  hasOnly(row: number, passes: (word: string) => boolean): boolean {
    const text = this.texts.at(row);
    for (let from = 0, to = 0; from < text.length; from = ++to) {
      while (to < text.length && isInWord(text.charCodeAt(to))) to++;
      if (to > from && !wordsOf(textOf(text.slice(from, to))).every(passes)) return false;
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

function isInWord(byte: number): boolean {
  return byte >= 0x80 || (byte >= 0x61 && byte <= 0x7a) || (byte >= 0x30 && byte <= 0x39);
}

function sortKeyIn(text: string): string {
  const at = text.indexOf(BEFORE_SORT_KEY);
  return at < 0 ? NAMED + text : text.slice(at + 1);
}

export class NamesBuilder {
  private readonly texts = new TextsBuilder();
  private readonly sortKeys = new TextsBuilder();

  /** Undefined for a shop with no name. */
  add(forms: NameForms | undefined): void {
    const [spellings, sorted] = [forms?.spellings ?? '', forms?.sorted];
    const text = bytesOf(spellings);
    const sortKey = sorted === undefined ? UNNAMED : NAMED + (sorted === spellings ? text : bytesOf(sorted));
    this.texts.add(sorted === spellings ? text : text + BEFORE_SORT_KEY + sortKey);
    this.sortKeys.add(sortKey);
  }

  *build(shopOfRow: Uint32Array, rowOfShop: Uint32Array): Steps<Names> {
    const sorted = yield* sortedNumbers(this.sortKeys.build());
    return new Names(yield* this.texts.build().reordered(shopOfRow), reordered(rowOfShop, sorted, sorted));
  }
}
