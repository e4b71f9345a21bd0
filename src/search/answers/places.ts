import { between } from '../../catalog/rules.js';
import { check, searchText } from '../../catalog/validation.js';
import type { Part } from '../index/segment.js';
import { type Tag, tagAt, tagsEqualTo, tagsStartingWith } from '../index/tags.js';
import { type Point, RADIANS } from '../sphere.js';
import { inBatches, type Steps } from '../steps.js';
import { hasRow } from '../structures/masks.js';
import type { TermRange } from '../structures/terms.js';
import { fold } from '../text/fold.js';
import { cutWord, isUnspaced, wordsOf } from '../text/words.js';
import { compareText } from './counts.js';

export const DEFAULT_PLACES = 5;
export const MAX_PLACES = 50;
/** A name and what tells it from its namesakes are looked for in this many words. */
const MAX_WORDS = 8;
/** The four digits after a US ZIP code would split it into single streets. */
const ZIP_PLUS_FOUR = /^(\d{5})-\d{4}$/;
const firstInput = between(0, MAX_PLACES);

export interface Place extends Point {
  name: string;
  region: string | null;
  country: string | null;
  shopCount: number;
}

export interface PlaceSearch {
  folded: string;
  first: number;
}

/** The shops of one segment that write a name one way. */
interface Spelling {
  part: Part;
  term: number;
  written: string;
  /** If the name was typed whole, each list of words that followed it. One of them must fit a shop's region or country. */
  qualifiers: string[][] | undefined;
}

/** All the places of one name. */
interface Namesakes {
  name: string;
  shopCount: number;
  spellings: Spelling[];
}

/** Some shops of one place, which write it alike. */
interface Shops {
  part: Part;
  rows: number[];
  written: Record<'name' | 'region' | 'country', string | undefined>;
}

/** A place is a name, a region and a country, each folded. `key` holds the three. */
interface Candidate {
  key: string;
  shopCount: number;
  isLocated: boolean;
  shops: Shops[];
}

export function planPlaceSearch(query: string, first: number | null | undefined): PlaceSearch {
  return {
    folded: fold(check(searchText, query, 'query')),
    first: check(firstInput, first ?? DEFAULT_PLACES, 'first'),
  };
}

/** Largest first. No place is larger than its name's total, so names are split into places only until the rest are too small. */
export function* placesOf(parts: readonly Part[], { folded, first }: PlaceSearch): Steps<Place[]> {
  if (folded === '' || first === 0) return [];
  const byName = new Map<string, Namesakes>();
  for (const part of parts) {
    for (const field of ['city', 'postalCode'] as const) yield* addNames(byName, part, field, folded);
  }
  const bySize = (a: Candidate, b: Candidate): number =>
    b.shopCount - a.shopCount || compareText(a.key, b.key);
  if (byName.size > 1024) yield;
  const names = [...byName.values()].sort((a, b) => b.shopCount - a.shopCount);
  let largest: Candidate[] = [];
  for (const [at, namesakes] of names.entries()) {
    const last = largest[first - 1];
    if (last && namesakes.shopCount < last.shopCount) break;
    if (at % 64 === 0) yield;
    if (last && namesakes.shopCount === last.shopCount && namesakes.name > last.key) continue;
    largest = [...largest, ...candidatesOf(namesakes)].sort(bySize).slice(0, first);
  }
  const places: Place[] = [];
  for (const candidate of largest) places.push(yield* placeOf(candidate));
  return places;
}

/** The text begins the name, or is the whole name and then words that fit its region or country. */
function* addNames(
  byName: Map<string, Namesakes>,
  part: Part,
  field: 'city' | 'postalCode',
  folded: string,
): Steps {
  const { tags } = part.segment;
  const ranges: [TermRange, string[] | undefined][] = [[tagsStartingWith(tags, field, folded), undefined]];
  for (const { index } of [...folded.matchAll(/,? |,/g)].slice(0, MAX_WORDS)) {
    const qualifier = wordsOf(folded.slice(index)).slice(0, MAX_WORDS).map(cutWord);
    ranges.push([tagsEqualTo(tags, field, folded.slice(0, index)), qualifier]);
  }
  // A postcode has a second tag without its spaces, and both may be found.
  const seen = new Map<string, Spelling>();
  for (const [[first, end], qualifier] of ranges) {
    yield* inBatches(end - first, 1024, (from, to) => {
      for (let term = first + from; term < first + to; term++) {
        const tag = tagAt(tags, term);
        const known = seen.get(tag.written);
        if (known && qualifier) known.qualifiers?.push(qualifier);
        if (known) continue;
        const written = field === 'city' ? tag.written : tag.written.replace(ZIP_PLUS_FOUR, '$1');
        const spelling = { part, term, written, qualifiers: qualifier && [qualifier] };
        seen.set(tag.written, spelling);
        const name = field === 'city' || written === tag.value ? tag.value : fold(written);
        const namesakes = byName.get(name) ?? { name, shopCount: 0, spellings: [] };
        byName.set(name, namesakes);
        namesakes.spellings.push(spelling);
        eachShownRow(spelling, () => namesakes.shopCount++);
      }
    });
  }
}

function eachShownRow({ part: { segment, live }, term }: Spelling, visit: (row: number) => void): void {
  segment.tags.eachRow(term, (row) => hasRow(live, row) && hasRow(segment.shown, row) && visit(row));
}

function candidatesOf({ name, spellings }: Namesakes): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const spelling of spellings) {
    const { part, written, qualifiers } = spelling;
    const { towns, tags, positions } = part.segment;
    const rowsOfTown = new Map<number, number[]>();
    eachShownRow(spelling, (row) => {
      const town = towns.listOfRow[row] as number;
      if (!rowsOfTown.get(town)?.push(row)) rowsOfTown.set(town, [row]);
    });
    for (const [town, rows] of rowsOfTown) {
      const ofTown = Array.from(towns.lists.at(town), (term) => tagAt(tags, term));
      const [region, country] = ['region', 'country'].map((field) =>
        ofTown.find((tag) => tag.field === field),
      );
      const fits = (word: string): boolean => fitsLand(word, region) || fitsLand(word, country);
      if (qualifiers && !qualifiers.some((words) => words.every(fits))) continue;
      const key = `${name}\0${region?.value ?? ''}\0${country?.value ?? ''}`;
      const candidate = candidates.get(key) ?? { key, shopCount: 0, isLocated: false, shops: [] };
      candidates.set(key, candidate);
      candidate.shopCount += rows.length;
      candidate.isLocated ||= rows.some((row) => hasRow(positions.located, row));
      candidate.shops.push({
        part,
        rows,
        written: { name: written, region: region?.written, country: country?.written },
      });
    }
  }
  return [...candidates.values()].filter(({ isLocated }) => isLocated);
}

/** It begins one of the words of a region or country, or is a code such as "me" or "nsw": the first letter and some later ones. */
function fitsLand(typed: string, land: Tag | undefined): boolean {
  if (!land) return false;
  if (/^[a-z]{2,3}$/.test(typed) && new RegExp(`^${[...typed].join('.*?')}`, 's').test(land.value))
    return true;
  return isUnspaced(typed)
    ? land.value.includes(typed)
    : wordsOf(land.value).some((word) => word.startsWith(typed));
}

/** One wrong position cannot move a median. That of the sines and cosines holds across the antimeridian. */
function* placeOf({ shops, shopCount }: Candidate): Steps<Place> {
  const [latitudes, sines, cosines]: [number[], number[], number[]] = [[], [], []];
  for (const { part, rows } of shops) {
    const { positions } = part.segment;
    yield* inBatches(rows.length, 32_768, (from, to) => {
      for (const row of rows.slice(from, to).filter((each) => hasRow(positions.located, each))) {
        latitudes.push(positions.latitudes[row] as number);
        sines.push(Math.sin((positions.longitudes[row] as number) * RADIANS));
        cosines.push(Math.cos((positions.longitudes[row] as number) * RADIANS));
      }
    });
  }
  const rounded = (degrees: number): number => Number(degrees.toFixed(7));
  return {
    name: commonest(shops, 'name') as string,
    region: commonest(shops, 'region'),
    country: commonest(shops, 'country'),
    shopCount,
    latitude: rounded(yield* medianOf(latitudes)),
    longitude: rounded(Math.atan2(yield* medianOf(sines), yield* medianOf(cosines)) / RADIANS),
  };
}

function* medianOf(values: number[]): Steps<number> {
  if (values.length > 4096) yield;
  const sorted = new Float64Array(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

function commonest(shops: Shops[], field: keyof Shops['written']): string | null {
  const counts = new Map<string, number>();
  for (const { written, rows } of shops) {
    const text = written[field];
    if (text !== undefined) counts.set(text, (counts.get(text) ?? 0) + rows.length);
  }
  return [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b))[0]?.[0] ?? null;
}
