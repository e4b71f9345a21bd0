import { nameWords } from '../../places/names.js';
import { BEGUN, fitOf, type Surrounding, UNFIT, WHOLE } from '../../places/qualifiers.js';
import { type Spelling, spellingsOf } from '../../places/spellings.js';
import { QUALIFIER_ONLY_BEGUN } from './scores.js';

/** A name and its qualifier each have at most this many words. */
const MAX_WORDS = 8;

/** One way to read a text as the name of a place. */
export interface NameSearch {
  spellings: Spelling[];
  /** Otherwise the spellings only begin the name. */
  isWhole: boolean;
  /** The words after the name, which must fit the place's county, region or country. */
  qualifier: string[];
  /** How well they must fit. */
  leastFit: number;
}

export function wholeName(name: string): NameSearch {
  return { spellings: [{ text: name, needsUmlaut: false }], isWhole: true, qualifier: [], leastFit: WHOLE };
}

/** The text is a name, or a name and then a qualifier. While someone is typing, either may be only begun. */
export function nameSearchesFor(text: string, isTyping: boolean): NameSearch[] {
  const searches = [{ ...wholeName(text), spellings: spellingsOf(text, !isTyping), isWhole: !isTyping }];
  for (const { index, 0: gap } of [...text.matchAll(/[\s,，]+/g)].slice(0, MAX_WORDS)) {
    const qualifier = nameWords(text.slice(index));
    const hasComma = /[,，]/.test(gap);
    // "Portland, Ore." is finished, and "Portland or" may be anything.
    const mayBeBegun = isTyping || (hasComma && qualifier.every((word) => word.length > 2));
    if (qualifier.length <= MAX_WORDS) {
      const spellings = spellingsOf(text.slice(0, index), true);
      searches.push({ spellings, isWhole: true, qualifier, leastFit: mayBeBegun ? BEGUN : WHOLE });
    }
    if (hasComma) break;
  }
  return searches;
}

/** What the fit of the qualifier adds to a place's score. Undefined if it rules the place out. */
export function qualifierScore(
  { qualifier, leastFit }: NameSearch,
  surroundings: () => Surrounding[],
): number | undefined {
  const fit = qualifier.length === 0 ? WHOLE : fitOf(qualifier, surroundings());
  if (fit === UNFIT || fit < leastFit) return undefined;
  return fit === WHOLE ? 0 : QUALIFIER_ONLY_BEGUN;
}
