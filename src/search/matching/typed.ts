import type { CategoryNames } from '../index/category-names.js';
import { atOnce, type Steps } from '../steps.js';
import { type MaskLoan, rowByRow } from '../structures/masks.js';
import { RowSet } from '../structures/row-set.js';
import { hasGram } from '../structures/words.js';
import type { Query } from '../text/query.js';
import { bytesOf, cutWord, isUnspaced, wordsOf } from '../text/words.js';
import { Finder, type Strictness } from './finder.js';
import type { Matches, Rank } from './matches.js';

/** How typed text is read. */
export interface Reading {
  /** Set if any condition is typed. */
  readonly categories?: CategoryNames | undefined;
  readonly forgivesTypos: boolean;
}

/** The dictionary narrows the rows down, and the names themselves decide. */
export function* applyNameContains(matches: Matches, phrase: string, loan: MaskLoan): Steps {
  const { nameWords, names } = matches.segment;
  const pieces = wordsOf(phrase);
  for (const [place, piece] of pieces.entries()) {
    // Only a piece at the very start can be the middle of a word.
    const isAnywhere = (place === 0 && phrase.startsWith(piece)) || isUnspaced(piece);
    if (isAnywhere && !hasGram(piece)) continue;
    const rows = loan.keep(RowSet.borrow());
    for (const { terms, from, to } of nameWords.withPiece(isAnywhere ? piece : cutWord(piece), isAnywhere))
      terms.addRows(rows, matches.narrowest, from, to);
    matches.narrowTo(rows);
    if (matches.isSparse) break;
    if (place % 4 === 3) yield;
  }
  const bytes = bytesOf(phrase);
  if (pieces[0] !== phrase || !hasGram(phrase))
    matches.tests.push(rowByRow((row) => names.contains(row, bytes)));
}

/** Text with no word in it can be part of a name. */
export function* applyQuery(matches: Matches, query: Query, loan: MaskLoan, reading: Reading): Steps {
  if (query.words.length === 0) {
    yield* applyNameContains(matches, query.phrase, loan);
    matches.ranks = ranksOfSigns(matches, bytesOf(query.phrase));
    return;
  }
  const finder = new Finder(matches.segment, query, reading.categories, reading.forgivesTypos);
  const rows = loan.keep(yield* finder.rowsAmong(matches.narrowest, {}));
  matches.narrowTo(rows);
  matches.ranks = new Ranker(matches, query, finder, loan, reading.forgivesTypos).ranksOf(rows);
  if (!matches.isSparse) yield;
}

function ranksOfSigns({ segment: { names } }: Matches, phrase: string): Rank[] {
  return [
    { sortKey: 0, test: rowByRow((row) => names.is(row, phrase)) },
    { sortKey: 1, test: rowByRow((row) => names.startsWith(row, phrase) && !names.is(row, phrase)) },
    { sortKey: 2, test: rowByRow((row) => !names.startsWith(row, phrase)) },
  ];
}

/** Works out each rank only when it is asked for, since a page is mostly full after a few. */
class Ranker {
  constructor(
    private readonly matches: Matches,
    private readonly query: Query,
    private readonly finder: Finder,
    private readonly loan: MaskLoan,
    private readonly hasTypos: boolean,
  ) {}

  /** Cursors hold the sort keys, so they must not change. */
  *ranksOf(matching: RowSet): Generator<Rank> {
    const { finder, query, loan } = this;
    const { hasRespelled } = finder;
    const left = loan.keep(RowSet.borrow());
    left.addAll(matching);
    const having = (strictness: Strictness): RowSet =>
      loan.keep(left.leafCount > 0 ? atOnce(finder.rowsAmong(left, strictness)) : RowSet.borrow());
    const asTyped = (): RowSet => (hasRespelled ? having({ asTyped: true }) : left);
    const partlyInName = (rows: RowSet): RowSet => loan.keep(finder.rowsWithPartInName(rows));
    /** Those that pass the test, if there is one, go first. */
    function* ranks(
      rows: RowSet,
      sortKey: number,
      first?: [number, () => (row: number) => boolean],
    ): Generator<Rank> {
      if (rows.leafCount === 0) return;
      if (first) {
        const test = rowByRow(first[1]());
        yield { sortKey: first[0], rows, test };
        yield { sortKey, rows, test: (leaf, bits) => bits & ~test(leaf, bits) };
      } else yield { sortKey, rows };
      if (rows !== left) left.removeAll(rows);
    }

    yield* ranks(having({ inName: true, asTyped: true, whole: true }), 1, [0, () => this.isTheQuery()]);
    yield* ranks(having({ inName: true, asTyped: true }), 3, [2, () => this.beginsWithQuery()]);
    if (hasRespelled) {
      yield* ranks(having({ inName: true, whole: true }), 3.5, [3.25, () => this.hasNoOtherWord()]);
      yield* ranks(having({ inName: true }), 3.75);
    }
    if (left.leafCount === 0) return;
    const isLone = new Set(query.words).size === 1;
    if (!isLone) {
      yield* ranks(partlyInName(asTyped()), 4);
      if (hasRespelled) yield* ranks(partlyInName(left), 4.5);
    }
    yield* ranks(asTyped(), isLone ? 4 : 5);
    if (hasRespelled) yield* ranks(left, 5.5);
  }

  private isTheQuery(): (row: number) => boolean {
    if (this.hasTypos) return this.hasNoOtherWord();
    const [{ names }, phrase] = [this.matches.segment, bytesOf(this.query.phrase)];
    return (row) => names.is(row, phrase);
  }

  /** A lone word with typos counts as each of its corrections. */
  private beginsWithQuery(): (row: number) => boolean {
    const { names } = this.matches.segment;
    const finds = this.hasTypos && this.query.words.length === 1 ? this.finder.findsOf(0) : [];
    const meant = finds.flatMap((find) => (find.isName ? (find.meant ?? []) : []));
    const starts = [this.query.phrase, ...meant].map(bytesOf);
    return (row) => starts.some((start) => names.startsWith(row, start));
  }

  /** Whether each word of a name is one that the query finds whole. */
  private hasNoOtherWord(): (row: number) => boolean {
    const { names, nameWords } = this.matches.segment;
    const { terms } = nameWords;
    const wordOf = (term: number): string => terms.texts.at(term);
    const words = new Set<string>();
    const splits: number[][] = [];
    for (let place = 0; place < this.query.spellings.length; place++) {
      for (const { isName, from, wholeTo, heads } of this.finder.findsOf(place)) {
        for (let term = from; isName && term < wholeTo; term++)
          if (heads.length === 0) words.add(wordOf(term));
          else splits.push([...heads, term]);
      }
    }
    const piecesOf = splits.map((split) => split.map(wordOf));
    // A piece counts only with the rest of its split, or other shops' words would change this one's rank.
    const isPiece = (row: number, word: string): boolean =>
      splits.some(
        (split, at) => piecesOf[at]?.includes(word) && split.every((term) => terms.hasRow(term, row)),
      );
    return (row) => names.hasOnly(row, (word) => words.has(word) || isPiece(row, word));
  }
}
