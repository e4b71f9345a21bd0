import { and, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { between } from '../rules.js';
import { shops } from '../tables.js';
import { fold } from '../text/fold.js';
import { typedWords } from '../text/words.js';
import { check, searchText } from '../validation.js';
import { onlyColumns, searchWords } from './columns.js';
import { commonest } from './facets.js';
import { exactly, hasAny, startingWith } from './lexemes.js';
import type { Point } from './sphere.js';

export const DEFAULT_PLACES = 5;
export const MAX_PLACES = 50;
/** A name and what tells it from its namesakes are looked for in this many words. */
const MAX_WORDS = 8;
const firstInput = between(0, MAX_PLACES);

export const PLACE_READS = [
  searchWords,
  ...[shops.city, shops.postalCode, shops.region, shops.country],
  ...[shops.latitude, shops.longitude, shops.hidden],
];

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

export function planPlaceSearch(query: string, first: number | null | undefined): PlaceSearch {
  return {
    folded: fold(check(searchText, query, 'query')),
    first: check(firstInput, first ?? DEFAULT_PLACES, 'first'),
  };
}

/** The four digits after a US ZIP code would split it into single streets. */
const NAMES = {
  city: sql`city`,
  postalCode: sql`regexp_replace(postal_code, '^([0-9]{5})-[0-9]{4}$', '\\1')`,
};

/** A place is a name, a region and a country, each folded. */
export function findPlaces(db: Db, { folded, first }: PlaceSearch): Promise<Place[]> {
  const named = (kind: keyof typeof NAMES): SQL =>
    sql`select ${NAMES[kind]} as name, region, country, latitude, longitude from ${onlyColumns(PLACE_READS)}
      where not hidden and (${isCalled(kind, folded)})`;
  const found = sql`${named('city')} union all ${named('postalCode')}`;

  // Folding is dear, so it is done for each spelling and not for each shop.
  const key = (column: string): SQL => sql.raw(`coalesce(breakwater.fold_text(${column}), '') collate "C"`);
  const spellings = sql`select *, array[${key('name')}, ${key('region')}, ${key('country')}] as key from (
    select name, region, country, array[name, region, country] as written, count(*), count(latitude) as located
    from found group by name, region, country) counted`;

  const largest = sql`select key, ${commonest('name')} as name, ${commonest('region')} as region, ${commonest('country')} as country,
      sum(count)::int as count
    from spellings group by key having sum(located) > 0 order by sum(count) desc, key limit ${first}`;

  // One wrong position cannot move a median. That of the sines and cosines holds across the antimeridian.
  const median = (value: SQL): SQL => sql`percentile_cont(0.5) within group (order by ${value})`;
  return rowsOf<Place>(
    db,
    sql`with found as materialized (${found}), spellings as materialized (${spellings}), largest as (${largest})
      select largest.name, largest.region, largest.country, largest.count as "shopCount",
        round(${median(sql`latitude`)}::numeric, 7)::float8 as latitude,
        round(atan2d(${median(sql`sind(longitude)`)}, ${median(sql`cosd(longitude)`)})::numeric, 7)::float8 as longitude
      from largest join spellings using (key) join found on array[found.name, found.region, found.country] = written
      group by key, 1, 2, 3, 4 order by 4 desc, key`,
  );
}

/** The text begins the name, or is the whole name and then words that fit its region or country. */
function isCalled(kind: keyof typeof NAMES, folded: string): SQL {
  const ends = [...folded.matchAll(/,? |,/g)].slice(0, MAX_WORDS);
  const qualified = ends.map(({ index }) => {
    const words = typedWords(folded.slice(index)).slice(0, MAX_WORDS);
    return and(hasAny([exactly(kind, folded.slice(0, index))]), ...words.map(fitsRegionOrCountry)) as SQL;
  });
  return sql.join([hasAny([startingWith(kind, folded)]), ...qualified], sql` or `);
}

/** It begins one of their words, or is a code such as "me" or "nsw": the first letter and some later ones. */
function fitsRegionOrCountry(typed: string): SQL {
  const code = /^[a-z]{2,3}$/.test(typed) ? `${[...typed].join('%')}%` : null;
  return sql`exists (
    select from unnest(array[breakwater.fold_text(region), breakwater.fold_text(country)]) land, unnest(breakwater.words_of(land)) word
    where starts_with(word, ${typed}) or land like ${code})`;
}
