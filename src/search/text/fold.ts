import { COMPOSING, DROPPED, LONGEST_COMPOSED_RUN, REPLACEMENTS } from './characters.js';

const replacementOf = new Map(
  Object.entries(REPLACEMENTS).flatMap(([folded, characters]) =>
    [...characters].map((character) => [character, folded]),
  ),
);

const DROPPED_RUN = new RegExp(`[${DROPPED}]+`, 'gu');
const COMPOSING_RUN = new RegExp(`[${COMPOSING}]{1,${LONGEST_COMPOSED_RUN}}`, 'gu');
const NOT_LOWER_CASE = /[^a-z ]/gu;
/** Most text is words of ASCII between single spaces, and needs only its case changed. */
const PLAIN = /^(?:[!-&(-,/-_a-~]+(?: |$))*(?<! )$/;

/** What folding gives for one character, if that is not the character itself. */
export function replacementFor(character: string): string | undefined {
  return replacementOf.get(character);
}

/** Text without case, optional marks, invisible characters or apostrophes, and with single spaces for hyphens and full stops. */
export function fold(text: string): string {
  if (PLAIN.test(text)) return text.toLowerCase();
  return text
    .replace(DROPPED_RUN, '')
    .replace(NOT_LOWER_CASE, (character) => replacementOf.get(character) ?? character)
    .replace(COMPOSING_RUN, (run) => run.normalize('NFC'))
    .replace(/ {2,}/g, ' ')
    .trim();
}
