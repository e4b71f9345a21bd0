import { COMPOSING, DROPPED, LONGEST_COMPOSED_RUN, REPLACEMENTS } from './characters.js';

const replacementOf = new Map(
  Object.entries(REPLACEMENTS).flatMap(([folded, characters]) =>
    [...characters].map((character) => [character, folded]),
  ),
);

const DROPPED_RUN = new RegExp(`[${DROPPED}]+`, 'gu');
const COMPOSING_RUN = new RegExp(`[${COMPOSING}]{1,${LONGEST_COMPOSED_RUN}}`, 'gu');
const MAY_BE_REPLACED = /[^a-z\d ]/gu;
/** Most text is words of Latin-1 between single spaces, in which nothing is dropped or composed. */
const PLAIN = /^(?:[!-&(-,/-_a-~À-ÿ]+(?: |$))*(?<! )$/;
const LATIN_1_LETTER = /[À-ÿ]/g;

const replace = (character: string): string => replacementOf.get(character) ?? character;

/** What folding gives for one character, if that is not the character itself. */
export function replacementFor(character: string): string | undefined {
  return replacementOf.get(character);
}

/** Text without case, optional marks, invisible characters or apostrophes, and with single spaces for hyphens and full stops. */
export function fold(text: string): string {
  if (PLAIN.test(text)) return text.toLowerCase().replace(LATIN_1_LETTER, replace);
  return text
    .replace(DROPPED_RUN, '')
    .replace(MAY_BE_REPLACED, replace)
    .replace(COMPOSING_RUN, (run) => run.normalize('NFC'))
    .replace(/ {2,}/g, ' ')
    .trim();
}
