import { and, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { between } from '../rules.js';
import { shops } from '../tables.js';
import { fold } from '../text/fold.js';
import { typedWords } from '../text/words.js';
import { check, searchText } from '../validation.js';
import { onlyColumns, searchWords } from './columns.js';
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

/** A place is a name, a region and a country, each folded. It lies at the median of its shops, which one wrong position cannot move. */
export async function findPlaces(db: Db, { folded, first }: PlaceSearch): Promise<Place[]> {
  const named = (kind: 'city' | 'postalCode'): SQL =>
    sql`select ${shops[kind]} as name, region, country, latitude, longitude from ${onlyColumns(PLACE_READS)}
      where not hidden and (${isCalled(kind, folded)})`;
  const median = (value: SQL): SQL => sql`percentile_cont(0.5) within group (order by ${value})`;
  const key = (column: string): SQL => sql.raw(`coalesce(breakwater.fold_text(${column}), '') collate "C"`);
  const commonest = (column: string): SQL =>
    sql.raw(`(array_agg(${column} order by count desc, ${column} collate "C"))[1]`);
  return rowsOf<Place>(
    db,
    sql`with found as materialized (${named('city')} union all ${named('postalCode')}),
      spellings as materialized (
        select *, array[${key('name')}, ${key('region')}, ${key('country')}] as key from (
          select name, region, country, array[name, region, country] as written, count(*), count(latitude) as located
          from found group by name, region, country
        ) counted
      ),
      largest as (
        select key, ${commonest('name')} as name, ${commonest('region')} as region, ${commonest('country')} as country, sum(count)::int as count
        from spellings group by key having sum(located) > 0 order by sum(count) desc, key limit ${first}
      )
      select largest.name, largest.region, largest.country, largest.count as "shopCount",
        round(${median(sql`latitude`)}::numeric, 7)::float8 as latitude,
        round(atan2d(${median(sql`sind(longitude)`)}, ${median(sql`cosd(longitude)`)})::numeric, 7)::float8 as longitude
      from largest join spellings using (key) join found on array[found.name, found.region, found.country] = written
      group by key, 1, 2, 3, 4 order by 4 desc, key`,
  );
}

/** The text begins the name, or is the whole name and then the beginnings of its region's or country's words. */
function isCalled(kind: 'city' | 'postalCode', folded: string): SQL {
  const ends = [...folded.matchAll(/,? |,/g)].slice(0, MAX_WORDS);
  const qualified = ends.map(({ index }) => {
    const words = typedWords(folded.slice(index)).slice(0, MAX_WORDS);
    return and(hasAny([exactly(kind, folded.slice(0, index))]), ...words.map(beginsWordOfLand)) as SQL;
  });
  return sql.join([hasAny([startingWith(kind, folded)]), ...qualified], sql` or `);
}

function beginsWordOfLand(typed: string): SQL {
  return sql`exists (select from unnest(breakwater.words_of(breakwater.fold_text(concat_ws(' ', region, country)))) word
    where starts_with(word, ${typed}))`;
}
