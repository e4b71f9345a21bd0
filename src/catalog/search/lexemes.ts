import { type SQL, sql } from 'drizzle-orm';
import { LONGEST_WORD } from '../text/characters.js';

/**
 * `breakwater.search_words` puts a shop's folded text into one indexed column, as lexemes.
 * A mark in front says what each is, and some are cut to a length.
 */
const KINDS = {
  nameWord: { mark: '@', length: LONGEST_WORD },
  addressWord: { mark: '', length: LONGEST_WORD },
  name: { mark: '=', length: 60 },
  city: { mark: '#c', length: 400 },
  region: { mark: '#r', length: 400 },
  country: { mark: '#n', length: 400 },
  postalCode: { mark: '#p', length: 400 },
};

export type LexemeKind = keyof typeof KINDS;

/** The text of a tsquery, in which `folded` stays text whatever it holds. */
export function exactly(kind: LexemeKind, folded: string): string {
  const { mark, length } = KINDS[kind];
  const cut = folded.length > length ? [...folded].slice(0, length).join('') : folded;
  return `'${mark}${cut.replace(/['\\]/g, '\\$&')}'`;
}

export function startingWith(kind: LexemeKind, folded: string): string {
  return `${exactly(kind, folded)}:*`;
}

export function hasAny(lexemes: string[]): SQL {
  return lexemes.length > 0 ? sql`search_words @@ ${lexemes.join(' | ')}::tsquery` : sql`false`;
}
