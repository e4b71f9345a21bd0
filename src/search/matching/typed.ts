import type { Query } from '../conditions.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Segment } from '../index/segment.js';
import { tagsEqualTo, tagsStartingWith } from '../index/tags.js';
import { inBatches, type Steps } from '../steps.js';
import { type Mask, type MaskLoan, rowByRow } from '../structures/masks.js';
import { hasGram } from '../structures/words.js';
import { bytesOf, cutWord, isUnspaced, wordsOf } from '../text/words.js';
import type { Matches, Way } from './matches.js';

/** A segment with more leaves than this takes long enough over a word to pause after it. */
const LEAVES_PER_STEP = 256;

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

/** The dictionary narrows the rows down, and the names themselves decide. */
export function* applyNameContains(matches: Matches, phrase: string, loan: MaskLoan): Steps {
  const { nameWords, names, leaves } = matches.segment;
  const pieces = wordsOf(phrase);
  const [all, some] = [loan.take(-1), loan.take()];
  for (const [place, piece] of pieces.entries()) {
    // Only a piece at the very start can be the middle of a word.
    if (place > 0 || !phrase.startsWith(piece)) nameWords.markBeginning(some, cutWord(piece), 0);
    else if (hasGram(piece)) nameWords.markContaining(some, piece);
    else continue;
    keepAndClear(all, some, leaves);
    matches.require(all);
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
  const { nameWords, addressWords, tags, leaves } = segment;
  const [all, found] = [loan.take(-1), loan.take()];
  const inName = reading.ranks && { whole: loan.take(-1), begun: loan.take(-1), someBegun: loan.take() };
  /** What the name may be, or begin with, to count as the query. A lone word with typos adds its corrections. */
  const [wholeNames, nameStarts] = [[phrase], [phrase]];
  if (words.length === 0) yield* applyNameContains(matches, phrase, loan);
  else matches.require(all);

  for (const word of words) {
    const typos = reading.forgivesTypos ? typosAllowed(word) : 0;
    const isLone = words.length === 1;
    nameWords.markBeginning(found, word, typos, isLone ? nameStarts : undefined);
    if (inName) combine(inName.begun, inName.someBegun, found, leaves);
    addressWords.markBeginning(found, word, typos);
    tags.mark(found, ...tagsStartingWith(tags, 'postalCode', word));
    const categoryIds = reading.categories?.idsWithWord(word, typos) ?? [];
    if (categoryIds.length > 0) yield* markCategories(found, segment, categoryIds);
    if (!keepAndClear(all, found, leaves)) return;
    if (inName) {
      nameWords.markWhole(found, word, Math.min(typos, 1), isLone ? wholeNames : undefined);
      keepAndClear(inName.whole, found, leaves);
    }
    if (typos > 0 || leaves > LEAVES_PER_STEP) yield;
  }
  if (!inName) return;

  const { names } = segment;
  const [asWhole, asStart] = [wholeNames.map(bytesOf), nameStarts.map(bytesOf)];
  // A cursor holds a place in this list.
  matches.ways = [
    { mask: inName.whole, test: rowByRow((row) => asWhole.some((name) => names.is(row, name))) },
    words.length > 0 && { mask: inName.whole },
    { mask: inName.begun, test: rowByRow((row) => asStart.some((start) => names.startsWith(row, start))) },
    words.length > 0 && { mask: inName.begun },
    words.length > 1 && { mask: inName.someBegun },
    { mask: all },
  ].filter((way): way is Way => way !== false);
}

function markCategories(mask: Mask, { tags }: Segment, ids: readonly string[]): Steps {
  return inBatches(ids.length, 1000, (from, to) => {
    for (let at = from; at < to; at++) tags.mark(mask, ...tagsEqualTo(tags, 'category', ids[at] as string));
  });
}

/** Keeps in `kept` only the rows of `found`, which it empties for the next use. Returns whether any are left. */
function keepAndClear(kept: Mask, found: Mask, leaves: number): boolean {
  let any = 0;
  for (let leaf = 0; leaf < leaves; leaf++) {
    const bits = (kept[leaf] as number) & (found[leaf] as number);
    kept[leaf] = bits;
    any |= bits;
  }
  found.fill(0, 0, leaves);
  return any !== 0;
}

function combine(inEach: Mask, inAny: Mask, found: Mask, leaves: number): void {
  for (let leaf = 0; leaf < leaves; leaf++) {
    const bits = found[leaf] as number;
    inEach[leaf] = (inEach[leaf] as number) & bits;
    inAny[leaf] = (inAny[leaf] as number) | bits;
  }
}
