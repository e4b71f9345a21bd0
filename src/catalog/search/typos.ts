import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { mapInSlices } from '../long-work.js';
import { isUnspaced } from '../text/words.js';
import type { Query, Term } from './query.js';

/** Digits do not count, since a postcode or a house number that is nearly right is another one. */
export function typosAllowed(word: string): number {
  const letters = isUnspaced(word) ? 0 : [...word.replace(/\p{N}/gu, '')].length;
  return letters >= 9 ? 2 : letters >= 5 ? 1 : 0;
}

/**
 * The typos between `typed` and each beginning of `word`, by the beginning's length. A typo is
 * a letter that is wrong, missing or extra, or a swap of two: the optimal string alignment distance.
 */
export function typosByLength(typed: string[], word: string[]): number[] {
  let [twoBack, previous] = [[] as number[], Array.from({ length: word.length + 1 }, (_, length) => length)];
  for (let i = 0; i < typed.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < word.length; j++) {
      const isSwap = i > 0 && j > 0 && typed[i] === word[j - 1] && typed[i - 1] === word[j];
      row.push(
        Math.min(
          (previous[j] as number) + (typed[i] === word[j] ? 0 : 1),
          (previous[j + 1] as number) + 1,
          (row[j] as number) + 1,
          isSwap ? (twoBack[j - 1] as number) + 1 : Number.POSITIVE_INFINITY,
        ),
      );
    }
    [twoBack, previous] = [previous, row];
  }
  return previous;
}

/** The same query, with each long word standing for those of the catalogue that are near enough. */
export async function forgiveTypos(db: Db, { phrase, terms }: Query): Promise<Query> {
  const forgiving: Term[] = [];
  for (const term of terms)
    forgiving.push(typosAllowed(term.word) > 0 ? await withCorrections(db, term) : term);
  return { phrase, terms: forgiving };
}

async function withCorrections(db: Db, term: Term): Promise<Term> {
  const [typed, allowed] = [[...term.word], typosAllowed(term.word)];
  const [found] = await rowsOf<{ words: string | null }>(
    db,
    sql`select string_agg(word, ' ') as words from breakwater.words_near(${term.word}, ${allowed}) word`,
  );
  const prefixes = new Set<string>();
  const words: string[] = [];
  await mapInSlices(found?.words?.split(' ') ?? [], (word) => {
    const letters = [...word];
    const typos = typosByLength(typed, letters);
    const length = typos.findIndex((count) => count <= allowed);
    if (length >= 0) prefixes.add(letters.slice(0, length).join(''));
    // The list has words of hidden and deleted shops too, so no word's fate may depend on the others.
    if ((typos.at(-1) as number) <= 1) words.push(word);
  });
  return { ...term, corrections: { prefixes: [...prefixes], words } };
}
