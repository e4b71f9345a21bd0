import { COMPOSING, DROPPED, LONGEST_COMPOSED_RUN, REPLACEMENTS } from './characters.js';

const replacementOf = new Map(
  Object.entries(REPLACEMENTS).flatMap(([folded, characters]) =>
    [...characters].map((character) => [character, folded]),
  ),
);

const DROPPED_RUN = new RegExp(`[${DROPPED}]+`, 'gu');
const COMPOSING_RUN = new RegExp(`[${COMPOSING}]{1,${LONGEST_COMPOSED_RUN}}`, 'gu');
const LONE_SURROGATE = /\p{Surrogate}/gu;

/**
 * Text without case, optional marks, invisible characters or apostrophes, and with single spaces for
 * hyphens and full stops. It equals `breakwater.fold_text` in SQL, which has the same table.
 */
export function fold(text: string): string {
  // A lone surrogate reaches Postgres as the replacement character.
  const kept = text.replace(LONE_SURROGATE, '\ufffd').replace(DROPPED_RUN, '');
  let folded = '';
  for (const character of kept) folded += replacementOf.get(character) ?? character;
  return folded
    .replace(COMPOSING_RUN, (run) => run.normalize('NFC'))
    .replace(/ {2,}/g, ' ')
    .trim();
}
