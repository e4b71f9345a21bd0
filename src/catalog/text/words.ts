import { LONGEST_WORD, SPACED, UNSPACED } from './characters.js';

const wordOf = (letters: string): string => `([${letters}]{1,${LONGEST_WORD}})[${letters}]*`;
const WORD = new RegExp(`${wordOf(SPACED)}|${wordOf(UNSPACED)}`, 'gu');
const UNSPACED_START = new RegExp(`^[${UNSPACED}]`, 'u');

/**
 * The runs of letters, digits and marks in folded text, each cut to `LONGEST_WORD` characters. A run
 * also ends where a script with spaces meets one without. `breakwater.words_of` splits alike in SQL.
 */
export function typedWords(folded: string): string[] {
  return Array.from(folded.matchAll(WORD), ([, spaced, unspaced]) => (spaced ?? unspaced) as string);
}

/** Whether one of `typedWords` is in a script without spaces, and so may match in the middle of a run. */
export function isUnspaced(word: string): boolean {
  return UNSPACED_START.test(word);
}
