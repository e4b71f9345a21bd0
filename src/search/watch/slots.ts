import { conditionsOf, type Filter } from '../filters.js';
import type { CategoryNames } from '../index/category-names.js';
import type { Segment } from '../index/segment.js';
import { type TagField, tagAt } from '../index/tags.js';
import { metersToChord } from '../sphere.js';
import { hasRow } from '../structures/masks.js';
import type { Query } from '../text/query.js';
import { isUnspaced } from '../text/words.js';
import { squaresAt, squaresOfBox, squaresOfCircle } from './squares.js';

/*
 * A slot is a name under which questions are filed: a square of the map, a tag, or the start of a word. A change
 * names the slots of its shops, and only the questions filed there are tested. So a question's slots must between
 * them hold every shop that could match, and need not rule out any other.
 */

export const ANYWHERE = 'anywhere';

/** Those that a row lists, the narrowest first. */
const LISTED_FIELDS: TagField[] = ['city', 'region', 'category', 'country'];
const WORD_START = 4;
/** Such text is also found in the middle of a word, or as a postcode. */
const FOUND_OTHERWISE = /^(\d+$|\p{Script=Hangul})/u;

const tagSlot = (field: TagField, value: string): string => `${field} ${value}`;
const startsOf = (text: string): string[] =>
  Array.from({ length: Math.min(text.length, WORD_START) }, (_, last) => text.slice(0, last + 1));

export function sizeSlot(categoryId: string): string {
  return `size ${categoryId}`;
}

export function addSlotsOfRow(slots: Set<string>, segment: Segment, row: number): void {
  const { located, latitudes, longitudes } = segment.positions;
  if (hasRow(located, row))
    for (const square of squaresAt(latitudes[row] as number, longitudes[row] as number)) slots.add(square);
  for (const { lists, listOfRow } of [segment.categories, segment.towns]) {
    for (const term of lists.at(listOfRow[row] as number)) {
      const { field, value } = tagAt(segment.tags, term);
      slots.add(tagSlot(field, value));
    }
  }
}

/** No row lists its words, so this is for the segment that holds just the shops that have changed. */
export function addSlotsOfWords(slots: Set<string>, { nameWords, addressWords }: Segment): void {
  for (const { texts } of [nameWords.terms, addressWords.terms]) {
    for (let term = 0; term < texts.count; term++) {
      // Without the mark of a word that is only implied.
      const word = texts.at(term).replace(/^\p{Cc}/u, '');
      for (const start of startsOf(word)) slots.add(`begins ${start}`);
      if (word.length < WORD_START) slots.add(`word ${word}`);
    }
  }
}

export function slotsOfArea({ near, bounds }: Filter): string[] | undefined {
  if (near?.radiusMeters !== undefined) return squaresOfCircle(near, metersToChord(near.radiusMeters));
  return bounds && squaresOfBox(bounds);
}

export function slotsOfTags(filter: Filter): string[] | undefined {
  const tagged = conditionsOf(filter).flatMap((condition) =>
    condition.kind === 'anyTag' ? [condition] : [],
  );
  const [narrowest] = LISTED_FIELDS.flatMap((wanted) => tagged.filter(({ field }) => field === wanted));
  return narrowest?.values.map((value) => tagSlot(narrowest.field, value));
}

/**
 * For shops as they have become. One that matches as typed has a spelling of the query's first word: as a category,
 * as the start of one of its words, or run together from several.
 */
export function slotsOfQuery(
  query: Query | undefined,
  categories: CategoryNames | undefined,
): string[] | undefined {
  const slots = new Set<string>();
  for (const spelling of query?.ways.spellings.filter(({ from }) => from === 0) ?? []) {
    if (isUnspaced(spelling.text) || FOUND_OTHERWISE.test(spelling.text)) return undefined;
    const starts = startsOf(spelling.text);
    slots.add(`begins ${starts.pop()}`);
    for (const start of starts) slots.add(`word ${start}`);
    categories?.eachFound(spelling, 0, (id) => slots.add(tagSlot('category', id)));
  }
  return slots.size > 0 ? [...slots] : undefined;
}
