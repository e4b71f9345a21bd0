import type { Query } from '../conditions.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Segment } from '../index/segment.js';
import { tagsEqualTo, tagsStartingWith } from '../index/tags.js';
import { inBatches, type Steps } from '../steps.js';
import { type Mask, type MaskLoan, rowByRow } from '../structures/masks.js';
import { hasGram } from '../structures/words.js';
import { bytesOf, cutWord, isUnspaced, wordsOf } from '../text/words.js';
import type { Matches, Way } from './matches.js';

/** So many words without typos are quick enough for one step. */
const WORDS_PER_STEP = 4;

/** How typed text is read. */
export interface Reading {
  /** Set if any condition is typed. */
  readonly categories: CategoryNames | undefined;
  readonly forgivesTypos: boolean;
  /** Whether the ways in which shops match are wanted. */
  readonly ranks: boolean;
}

/** Digits do not count, since a postcode or a house number that is nearly right is another one. */
export function typosAllowed(word: string): number {
  const letters = word.length < 5 || isUnspaced(word) ? 0 : [...word.replace(/\p{N}/gu, '')].length;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
}

/** The rows that were found for each of several words. After the first, only the leaves that still have any are looked at. */
class Intersection {
  readonly mask: Mask;
  /** Where the rows of the next word are to be marked. */
  readonly found: Mask;
  leaves: number[] | undefined;

  constructor(private readonly loan: MaskLoan) {
    this.mask = loan.take();
    this.found = loan.take();
  }

  /** Keeps only the rows that were found, and narrows `matches` to them. Returns whether any are left. */
  keepFound(matches: Matches): boolean {
    const { mask, found } = this;
    const left: number[] = [];
    if (this.leaves) {
      keepOnly(mask, found, this.leaves);
      for (const leaf of this.leaves) if (mask[leaf] !== 0) left.push(leaf);
    } else {
      this.loan.copy(found, mask);
      for (let leaf = 0, end = this.loan.leaves; leaf < end; leaf++) if (mask[leaf] !== 0) left.push(leaf);
    }
    this.loan.clear(found);
    this.leaves = left;
    matches.require(mask);
    matches.onlyLeaves = left;
    return left.length > 0;
  }
}

/** The dictionary narrows the rows down, and the names themselves decide. */
export function* applyNameContains(matches: Matches, phrase: string, loan: MaskLoan): Steps {
  const { nameWords, names } = matches.segment;
  const pieces = wordsOf(phrase);
  const all = new Intersection(loan);
  for (const [place, piece] of pieces.entries()) {
    // Only a piece at the very start can be the middle of a word.
    if (place > 0 || !phrase.startsWith(piece)) nameWords.markBeginning(all.found, cutWord(piece));
    else if (hasGram(piece)) nameWords.markContaining(all.found, piece);
    else continue;
    all.keepFound(matches);
    if (matches.isSparse) break;
    if (place % 4 === 3) yield;
  }
  const bytes = bytesOf(phrase);
  if (pieces[0] !== phrase || !hasGram(phrase))
    matches.tests.push(rowByRow((row) => names.contains(row, bytes)));
}

/** Each word must begin a word of the shop's name, address or categories. Text with no word in it can be part of a name. */
export function* applyQuery(
  matches: Matches,
  { phrase, words }: Query,
  loan: MaskLoan,
  reading: Reading,
): Steps {
  const { segment } = matches;
  const { nameWords, addressWords, tags, names } = segment;
  const all = new Intersection(loan);
  const { found } = all;
  // These three are right only in the leaves that have a match.
  const inName = reading.ranks && { whole: loan.take(-1), begun: loan.take(-1), someBegun: loan.take() };
  /** What the name may be, or begin with, to count as the query. A lone word with typos adds its corrections. */
  const [wholeNames, nameStarts] = [[phrase], [phrase]];
  const foundWhole = inName
    ? { mask: loan.take(), ...(words.length === 1 && { words: wholeNames, beginnings: nameStarts }) }
    : undefined;
  if (words.length === 0) yield* applyNameContains(matches, phrase, loan);

  for (const word of words) {
    const typos = reading.forgivesTypos ? typosAllowed(word) : 0;
    nameWords.markBeginning(found, word, typos, foundWhole);
    if (inName && all.leaves) {
      keepOnly(inName.begun, found, all.leaves);
      for (const leaf of all.leaves)
        inName.someBegun[leaf] = (inName.someBegun[leaf] as number) | (found[leaf] as number);
    } else if (inName) loan.copy(found, inName.begun, inName.someBegun);
    addressWords.markBeginning(found, word, typos);
    tags.mark(found, ...tagsStartingWith(tags, 'postalCode', word));
    const categoryIds = reading.categories?.idsWithWord(word, typos) ?? [];
    if (categoryIds.length > 0) yield* markCategories(found, segment, categoryIds);
    if (!all.keepFound(matches)) return;
    if (inName && foundWhole) {
      keepOnly(inName.whole, foundWhole.mask, all.leaves as number[]);
      loan.clear(foundWhole.mask);
    }
    if (typos > 0 || !matches.isSparse || words.length > WORDS_PER_STEP) yield;
  }
  if (!inName) return;

  const [asWhole, asStart] = [wholeNames.map(bytesOf), nameStarts.map(bytesOf)];
  // A cursor holds a place in this list.
  matches.ways = [
    { mask: inName.whole, test: rowByRow((row) => asWhole.some((name) => names.is(row, name))) },
    words.length > 0 && { mask: inName.whole },
    { mask: inName.begun, test: rowByRow((row) => asStart.some((start) => names.startsWith(row, start))) },
    words.length > 0 && { mask: inName.begun },
    words.length > 1 && { mask: inName.someBegun },
    { mask: matches.masks[0] as Mask },
  ].filter((way): way is Way => way !== false);
}

function markCategories(mask: Mask, { tags }: Segment, ids: readonly string[]): Steps {
  return inBatches(ids.length, 1000, (from, to) => {
    for (let at = from; at < to; at++) tags.mark(mask, ...tagsEqualTo(tags, 'category', ids[at] as string));
  });
}

function keepOnly(kept: Mask, found: Mask, leaves: readonly number[]): void {
  for (const leaf of leaves) kept[leaf] = (kept[leaf] as number) & (found[leaf] as number);
}
