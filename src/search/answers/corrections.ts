import { rowWithId, type Segment } from '../index/segment.js';
import { Finder } from '../matching/finder.js';
import type { Selection } from '../matching/selection.js';
import type { Steps } from '../steps.js';
import { hasRow } from '../structures/masks.js';
import { type Query, queryOf, rewritten, typosAllowed } from '../text/query.js';
import { MINOR_WORDS } from '../text/word-lists.js';
import { isUnspaced } from '../text/words.js';
import { compareText, countOf } from './counts.js';
import { pageOf } from './page.js';

/** In a longer query, one word more or less seldom decides. */
const MAX_WORDS_TO_WEIGH = 8;
/** Words that find no more shops than this tell which one is meant, if they have this many letters. */
const [FEW_SHOPS, TELLING_LETTERS] = [10, 4];
const MINOR_INSIDE = new RegExp([...MINOR_WORDS].filter(isUnspaced).join('|'), 'g');

/** An answer, and the reading of the query that gave it. */
export interface Forgiven<Answer> {
  readonly answer: Answer;
  readonly selection: Selection;
}

/** Answers a question about the matches. Only if there are none is the query read more loosely, step by step. */
export function* forgiving<Answer>(
  exact: Selection,
  ask: (selection: Selection) => Steps<Answer>,
  isEmpty: (answer: Answer) => boolean,
): Steps<Forgiven<Answer>> {
  function* attempt(selection: Selection): Steps<Forgiven<Answer> | undefined> {
    const answer = yield* ask(selection);
    // A last page is empty too, and so is a facet that no match has a value for, or a view that has none in it.
    return !isEmpty(answer) || (yield* selection.hasMatch()) ? { answer, selection } : undefined;
  }
  function* withTypos(query: Query): Steps<Forgiven<Answer> | undefined> {
    return query.words.some(typosAllowed) ? yield* attempt(exact.reading(query, true)) : undefined;
  }

  const asTyped = { answer: yield* ask(exact), selection: exact };
  const { query } = exact;
  if (!query || !isEmpty(asTyped.answer) || (yield* exact.hasMatch())) return asTyped;
  let found = yield* withTypos(query);
  if (found) return found;

  const major = withoutMinorWords(query);
  if (major) found = (yield* attempt(exact.reading(major, false))) ?? (yield* withTypos(major));
  if (found) return found;

  for (const shorter of yield* withoutOneWord(exact, major ?? query)) {
    if (yield* isTelling(shorter)) found = yield* attempt(shorter.selection);
    if (found) return found;
  }
  return asTyped;
}

/** Undefined if it has no such word, or no other. */
function withoutMinorWords(query: Query): Query | undefined {
  const major = (word: string): string => (MINOR_WORDS.has(word) ? '' : word.replace(MINOR_INSIDE, ' '));
  return query.words.every((word) => major(word) === word) ? undefined : queryOf(rewritten(query, major));
}

interface Shorter {
  readonly selection: Selection;
  /** How many shops have the word that was left out. */
  readonly count: number;
}

/** The query without each of its words in turn, and first without the one that most shops have. */
function* withoutOneWord(exact: Selection, query: Query): Steps<Shorter[]> {
  const words = [...new Set(query.words)];
  if (words.length < 2 || words.length > MAX_WORDS_TO_WEIGH) return [];
  const counted: [word: string, count: number][] = [];
  let unknown: string | undefined;
  for (const word of words) {
    const alone = queryOf(rewritten(query, (other) => (other === word ? word : ''))) as Query;
    const count = yield* countOf(exact.reading(alone, false).unfiltered());
    // Two words that no shop has are nonsense.
    if (count === 0 && unknown) return [];
    if (count === 0) unknown = word;
    counted.push([word, count]);
  }
  return counted
    .filter(([word]) => !unknown || word === unknown || typosAllowed(unknown) > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([word, count]) => {
      const rest = queryOf(rewritten(query, (other) => (other === word ? '' : other))) as Query;
      return { selection: exact.reading(rest, unknown !== undefined && unknown !== word), count };
    });
}

/** What is left must tell more than what was left out, so "xqzt brewing" does not find every brewery. */
function* isTelling({ selection, count }: Shorter): Steps<boolean> {
  const left = yield* countOf(selection.unfiltered());
  if (left === 0) return false;
  const letters = (selection.query as Query).words.join('');
  return left <= count || (left <= FEW_SHOPS && (letters.length >= TELLING_LETTERS || isUnspaced(letters)));
}

/** What a loose reading looks for. A word with a typo is given as the most relevant shop writes it. */
export function* correctedTextOf(selection: Selection): Steps<string> {
  const query = selection.query as Query;
  if (!selection.forgivesTypos) return query.text;
  const search = { filter: { includeHidden: false }, order: 'RELEVANCE', first: 1 } as const;
  const id = BigInt((yield* pageOf(selection, search)).hits[0]?.id ?? 0);
  const meant = new Map<string, string>();
  for (const { segment, live } of selection.parts) {
    const row = rowWithId(segment, id);
    if (row >= 0 && hasRow(live, row)) yield* addCorrections(meant, selection, segment, row);
  }
  return rewritten(query, (word) => meant.get(word) ?? word);
}

function* addCorrections(
  meant: Map<string, string>,
  selection: Selection,
  segment: Segment,
  row: number,
): Steps {
  const query = selection.query as Query;
  const [exact, loose] = [false, true].map(
    (typos) => new Finder(segment, query, selection.categories, typos),
  );
  const wordsFound = (finder: Finder, place: number): string[] =>
    finder.findsOf(place).flatMap(({ terms, from, to, heads, meant: word }) => {
      if (!heads.every((head) => terms.hasRow(head, row))) return [];
      const words: string[] = [];
      for (let term = from; term < to; term++)
        if (terms.hasRow(term, row)) words.push((terms === segment.tags && word) || terms.texts.at(term));
      return words;
    });
  for (const [place, { text, from, isTyped }] of query.ways.spellings.entries()) {
    if (!isTyped || typosAllowed(text) === 0) continue;
    const isRight = query.ways.spellings.some(
      (other, at) => other.from <= from && from < other.to && wordsFound(exact as Finder, at).length > 0,
    );
    const apart = (word: string): number => Math.abs(word.length - text.length);
    const [nearest] = isRight
      ? []
      : wordsFound(loose as Finder, place).sort((a, b) => apart(a) - apart(b) || compareText(a, b));
    if (nearest) meant.set(text, nearest);
    yield;
  }
}
