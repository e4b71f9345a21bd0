import { and, or, type SQL, sql } from 'drizzle-orm';
import type { z } from 'zod';
import { fold } from '../text/fold.js';
import { typedWords } from '../text/words.js';
import { searchText } from '../validation.js';
import { exactly, hasAny, startingWith } from './lexemes.js';

const MAX_WORDS = 20;

/** What a visitor typed. */
export interface Query {
  /** All of it, folded. */
  phrase: string;
  terms: Term[];
}

/** One typed word, and what is taken to match it. */
export interface Term {
  word: string;
  /** Those with a word that it begins. */
  categoryIds?: string[];
  /** Those that it matches if typos are forgiven. */
  categoryIdsWithTypos?: string[];
  /** Set once typos are forgiven: what a shop's word may begin with, and the whole words that are one typo away. */
  corrections?: { prefixes: string[]; words: string[] };
}

export const queryInput: z.ZodType<Query | undefined> = searchText
  .transform((text) => {
    const phrase = fold(text);
    return phrase ? { phrase, terms: [...new Set(typedWords(phrase))].map((word) => ({ word })) } : undefined;
  })
  .refine((query) => !query || query.terms.length <= MAX_WORDS, `must have at most ${MAX_WORDS} words`);

export function nameContains(folded: string): SQL {
  return sql`folded_name like ${`%${folded.replace(/[%_\\]/g, '\\$&')}%`}`;
}

/** Text with no word in it, such as "&", can still be part of a name. */
export function querySql({ phrase, terms }: Query): SQL {
  return and(...terms.map(termSql)) ?? nameContains(phrase);
}

function termSql(term: Term): SQL {
  const inText = hasAny([...beginningsOf(term, 'nameWord'), ...beginningsOf(term, 'addressWord')]);
  const categoryIds = term.corrections ? term.categoryIdsWithTypos : term.categoryIds;
  return categoryIds?.length
    ? sql`(${inText} or category_ids && ${sql.param(categoryIds)}::bigint[])`
    : inText;
}

function beginningsOf({ word, corrections }: Term, kind: 'nameWord' | 'addressWord'): string[] {
  return (corrections?.prefixes ?? [word]).map((prefix) => startingWith(kind, prefix));
}

/** Ways to match, best first. The index can find the shops of each, so a common word does not rank all of its own. */
export function ranksOf(query: Query): SQL[] {
  const { phrase, terms } = query;
  const isNameWord = ({ word, corrections }: Term): SQL =>
    hasAny((corrections?.words ?? [word]).map((each) => exactly('nameWord', each)));
  const beginsNameWord = (term: Term): SQL => hasAny(beginningsOf(term, 'nameWord'));
  const lone = terms.length === 1 ? terms[0]?.corrections : undefined;
  return [
    hasAny((lone?.words ?? [phrase]).map((name) => exactly('name', name))),
    and(...terms.map(isNameWord)),
    hasAny((lone?.prefixes ?? [phrase]).map((name) => startingWith('name', name))),
    and(...terms.map(beginsNameWord)),
    terms.length > 1 ? and(or(...terms.map(beginsNameWord)), querySql(query)) : undefined,
    querySql(query),
  ].filter((rank) => rank !== undefined);
}
