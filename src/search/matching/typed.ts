import type { CategoryNames } from '../index/category-names.js';
import { inBatches, type Steps } from '../steps.js';
import { type MaskLoan, rowByRow } from '../structures/masks.js';
import { RowSet } from '../structures/row-set.js';
import { hasGram } from '../structures/words.js';
import type { Query } from '../text/query.js';
import { bytesOf, cutWord, isNumber, isUnspaced, wordsOf } from '../text/words.js';
import { Finder, type Strictness } from './finder.js';
import type { Matches, Rank, Ranks } from './matches.js';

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
  const rows = loan.keep(yield* finder.matching(matches.narrowest));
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
  /** The matches that have no rank yet. */
  private left!: RowSet;

  constructor(
    private readonly matches: Matches,
    private readonly query: Query,
    private readonly finder: Finder,
    private readonly loan: MaskLoan,
    private readonly hasTypos: boolean,
  ) {}

  /** Cursors hold the sort keys, so they must not change. */
  *ranksOf(matching: RowSet): Ranks {
    const { finder, query, loan } = this;
    const { hasRespelled } = finder;
    const left = loan.keep(matching.copy());
    this.left = left;

    const whole = yield* this.having({ inName: true, asTyped: true, whole: true });
    if (this.hasTypos) yield* this.rank(0, yield* this.takeWithNoOtherWord(whole));
    yield* this.rank(1, whole, this.hasTypos ? undefined : this.isTheQuery);
    if (left.leafCount === 0) return;
    const respelled = hasRespelled && (yield* this.having({ inName: true, whole: true }));
    if (respelled) yield* this.rank(1.5, yield* this.takeWithNoOtherWord(respelled));
    const begun = yield* this.having({ inName: true, asTyped: true });
    yield* this.rank(3, begun, this.beginsWithQuery);
    if (respelled) {
      respelled.removeAll(begun);
      yield* this.rank(3.25, respelled);
      yield* this.rank(3.5, yield* this.having({ inName: true }));
    }
    if (left.leafCount === 0) return;

    const isLone = new Set(query.words).size === 1;
    // "4 Mill Rd" means that house, and not each of those from 40 on.
    if (!isLone && query.words.some(isNumber)) {
      yield* this.rank(3.75, yield* this.having({ asTyped: true, whole: true }));
      if (hasRespelled) yield* this.rank(3.875, yield* this.having({ whole: true }));
    }
    const asTyped = hasRespelled ? yield* this.having({ asTyped: true }) : left;
    if (!isLone) {
      const partly = loan.keep(finder.rowsWithPartInName(left));
      if (hasRespelled) {
        const partlyAsTyped = loan.keep(partly.copy(asTyped.mask));
        asTyped.removeAll(partly);
        partly.removeAll(partlyAsTyped);
        yield* this.rank(4, partlyAsTyped);
      }
      yield* this.rank(hasRespelled ? 4.5 : 4, partly);
    }
    yield* this.rank(isLone ? 4 : 5, asTyped);
    yield* this.rank(5.5, left);
  }

  private *having(strictness: Strictness): Steps<RowSet> {
    const { left, finder } = this;
    return left.leafCount > 0 ? this.loan.keep(yield* finder.rowsAmong(left, strictness)) : left;
  }

  /** Those that pass the test, if there is one, have the sort key before. */
  private *rank(sortKey: number, rows: RowSet, makeTest?: (this: Ranker) => (row: number) => boolean): Ranks {
    if (rows.leafCount === 0) return;
    const test = makeTest && rowByRow(makeTest.call(this));
    if (test) yield { sortKey: sortKey - 1, rows, test };
    yield { sortKey, rows, test: test && ((leaf, bits) => bits & ~test(leaf, bits)) };
    this.left.removeAll(rows);
  }

  private *takeWithNoOtherWord(rows: RowSet): Steps<RowSet> {
    const taken = this.loan.keep(RowSet.borrow());
    if (rows.leafCount === 0) return taken;
    const test = rowByRow(this.hasNoOtherWord());
    yield* inBatches(rows.leafCount, 512, (from, to) => {
      for (const leaf of rows.leaves.subarray(from, to)) {
        const bits = test(leaf, rows.mask[leaf] as number);
        if (bits !== 0) taken.add(leaf, bits);
      }
    });
    rows.removeAll(taken);
    return taken;
  }

  private isTheQuery(): (row: number) => boolean {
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
    const wordOf = (term: number): string => bytesOf(terms.texts.at(term));
    const words = new Set<string>();
    const splits: number[][] = [];
    for (let place = 0; place < this.query.ways.spellings.length; place++) {
      for (const { isName, from, wholeTo, heads } of this.finder.findsOf(place)) {
        for (let term = from; isName && term < wholeTo; term++)
          if (heads.length === 0) words.add(wordOf(term));
          else splits.push([...heads, term]);
      }
    }
    const withPieces = (some: number[][]): string[] => [...words, ...some.flat().map(wordOf)];
    const mayPass = names.havingOnly(withPieces(splits));
    // A piece counts only with the rest of its split, or other shops' words would change this one's rank.
    const splitsOf = (row: number): number[][] =>
      splits.filter((split) => split.every((term) => terms.hasRow(term, row)));
    return (row) => mayPass(row) && (splits.length === 0 || names.havingOnly(withPieces(splitsOf(row)))(row));
  }
}
