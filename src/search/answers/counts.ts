import { regionsNamed } from '../../places/lands.js';
import { type TagField, tagAt, tagsStartingWith } from '../index/tags.js';
import type { Matches } from '../matching/matches.js';
import type { Selection } from '../matching/selection.js';
import type { Steps } from '../steps.js';
import { increment } from '../structures/lists.js';
import { countBits, firstRow } from '../structures/masks.js';
import { fold } from '../text/fold.js';

export const MAX_FACET_VALUES = 5000;
const MAX_CODE_LENGTH = 3;

/** One for each field of the schema's `Facets`. */
const FACETS = {
  categories: 'category',
  cities: 'city',
  regions: 'region',
  countries: 'country',
} satisfies Record<string, TagField>;

export type FacetName = keyof typeof FACETS;

export interface ValueCount {
  value: string;
  count: number;
}

/** How many matches have one spelling of a value. */
interface Spelling {
  value: string;
  written: string;
  count: number;
}

export function* countOf(selection: Selection): Steps<number> {
  let count = 0;
  yield* selection.each((matches) =>
    matches.eachMatch((_leaf, bits) => {
      count += countBits(bits);
    }),
  );
  return count;
}

/** Largest first. Spellings that fold alike count as one value, as they do for a filter, under the commonest. */
export function* facetOf(selection: Selection, facet: FacetName): Steps<ValueCount[]> {
  const spellings: Spelling[] = [];
  yield* selection.each((matches) => addSpellings(spellings, matches, FACETS[facet]));
  if (spellings.length > MAX_FACET_VALUES) yield;
  // Each segment's are in this order already, which the sort makes use of.
  spellings.sort((a, b) => compareText(a.value, b.value) || compareText(a.written, b.written));

  const values: ValueCount[] = [];
  let [ofCommonest, ofThisSpelling] = [0, 0];
  spellings.forEach(({ value, written, count }, at) => {
    const before = spellings[at - 1];
    if (before?.value !== value) {
      values.push({ value: written, count: 0 });
      ofCommonest = 0;
    }
    const total = values[values.length - 1] as ValueCount;
    total.count += count;
    ofThisSpelling = before?.written === written ? ofThisSpelling + count : count;
    if (ofThisSpelling > ofCommonest || (ofThisSpelling === ofCommonest && written < total.value)) {
      total.value = written;
      ofCommonest = ofThisSpelling;
    }
  });
  if (facet === 'regions') spellOutSharedCodes(values, [...new Set(spellings.map(({ value }) => value))]);
  if (values.length > MAX_FACET_VALUES) yield;
  return values.sort((a, b) => b.count - a.count);
}

/** As a filter "WA" would find both Washington and Western Australia, so where both are listed they go by their names. */
function spellOutSharedCodes(counts: ValueCount[], values: string[]): void {
  const listed = new Set(values);
  counts.forEach((count, at) => {
    const regions = count.value.length <= MAX_CODE_LENGTH ? regionsNamed(count.value) : [];
    const meant = regions.filter(({ name }) => listed.has(fold(name)));
    if (meant.length > 1)
      count.value = meant.find(({ name }) => fold(name) === values[at])?.name ?? count.value;
  });
}

export function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Counts the matches by their list of tags, and then adds each list's count to its tags. */
function* addSpellings(spellings: Spelling[], matches: Matches, field: TagField): Steps {
  const { tags, categories, towns } = matches.segment;
  const { listOfRow, lists } = field === 'category' ? categories : towns;
  const countOfList = new Uint32Array(lists.count);
  const seen: number[] = [];
  yield* matches.eachMatch((leaf, bits) => {
    for (let rest = bits; rest !== 0; rest &= rest - 1) {
      const list = listOfRow[firstRow(leaf, rest)] as number;
      if (increment(countOfList, list) === 0) seen.push(list);
    }
  });
  if (seen.length === 0) return;

  const [from, to] = tagsStartingWith(tags, field, '');
  const countOfTag = new Uint32Array(to - from);
  for (const list of seen) {
    for (let at = lists.starts[list] as number; at < (lists.starts[list + 1] as number); at++) {
      const tag = lists.items[at] as number;
      if (tag >= from && tag < to) increment(countOfTag, tag - from, countOfList[list]);
    }
  }
  for (let tag = from; tag < to; tag++) {
    const count = countOfTag[tag - from] as number;
    if (count === 0) continue;
    const { value, written } = tagAt(tags, tag);
    spellings.push({ value, written, count });
  }
}
