import { and, eq, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../db/database.js';
import type { Filter, Order, Page, Search } from './search.js';
import { shops } from './tables.js';

const EARTH_RADIUS_METERS = 6_371_008.8;

/** These match the indexes in drizzle/0002_catalog_rules.sql, and put nulls last. */
const SORT_KEYS: Record<Exclude<Order, 'DISTANCE_ASC'>, SQL> = {
  ID_ASC: sql`0::float8`,
  RATING_DESC: sql`coalesce(-rating, 'Infinity')`,
  REVIEWS_DESC: sql`coalesce(-review_count::float8, 'Infinity')`,
  PRICE_ASC: sql`coalesce(avg_price, 'Infinity')`,
  PRICE_DESC: sql`coalesce(-avg_price, 'Infinity')`,
  NAME_ASC: sql`coalesce('0' || left(search_name, 200), '1')`,
};

const POSITION = sql`breakwater.on_sphere(latitude, longitude)`;

interface Row {
  id: string;
  sort_key: string;
  chord: number | null;
}

export async function findPage(db: Db, { filter, order, first, after }: Search): Promise<Page> {
  const chord = filter.near ? chordTo(filter.near) : sql`null::float8`;
  const sortKey = order === 'DISTANCE_ASC' ? chord : SORT_KEYS[order];
  const limit = sql.raw(String(first + 1));
  const pastCursor =
    after &&
    (order === 'ID_ASC'
      ? sql`id > ${after.id}::bigint`
      : sql`(${sortKey}, id) > (${after.sortKey}::${sql.raw(order === 'NAME_ASC' ? 'text' : 'float8')}, ${after.id}::bigint)`);
  // Before Postgres 17 the nearest-first index cannot serve a second sort column, so ties are sorted outside.
  const firstRows =
    order === 'DISTANCE_ASC'
      ? sql`order by sort_key fetch first ${limit} rows with ties`
      : sql`order by sort_key, id limit ${limit}`;

  const rows = await rowsOf<Row>(
    db,
    sql`select page.id::text, page.sort_key::text, chord from (
          select id, ${sortKey} as sort_key, ${chord} as chord
          from ${shops} where ${and(matching(filter), pastCursor)} ${firstRows}
        ) page order by page.sort_key, page.id limit ${limit}`,
  );
  const hits = rows.slice(0, first).map((row) => ({
    id: row.id,
    sortKey: order === 'NAME_ASC' ? row.sort_key : String(Number(row.sort_key)),
    distanceMeters:
      row.chord === null ? null : 2 * EARTH_RADIUS_METERS * Math.asin(Math.min(row.chord / 2, 1)),
  }));
  return { hits, hasMore: rows.length > first };
}

export async function countMatches(db: Db, filter: Filter): Promise<number> {
  return db.$count(shops, matching(filter));
}

export async function countPerCategory(db: Db, categoryIds: string[]): Promise<number[]> {
  const rows = await rowsOf<{ shops: number }>(
    db,
    sql`select (select count(*)::int from ${shops} where category_ids @> array[asked.id]) as shops
        from unnest(${sql.param(categoryIds)}::bigint[]) with ordinality as asked(id, place) order by place`,
  );
  return rows.map((row) => row.shops);
}

function matching({ text, categoryId, near, bounds, source, externalId }: Filter): SQL {
  const conditions = and(
    text === undefined ? undefined : nameContains(text),
    categoryId === undefined ? undefined : sql`category_ids @> array[${categoryId}::bigint]`,
    near && withinReach(near),
    bounds && insideBounds(bounds),
    source === undefined ? undefined : eq(shops.source, source),
    externalId === undefined ? undefined : eq(shops.externalId, externalId),
  );
  return conditions ?? sql`true`;
}

/** Wildcards are escaped after folding, which turns a full-width percent sign into a plain one. */
function nameContains(text: string): SQL {
  return sql`search_name like '%' || regexp_replace(breakwater.fold(${text}), '([%_\\\\])', '\\\\\\1', 'g') || '%'`;
}

function centre({ latitude, longitude }: NonNullable<Filter['near']>): SQL {
  return sql`breakwater.on_sphere(${latitude}::float8, ${longitude}::float8)`;
}

/** Through a function of ours, because the operators of `cube` may be in a schema off the search path. */
function chordTo(near: NonNullable<Filter['near']>): SQL {
  return sql`breakwater.chord(${POSITION}, ${centre(near)})`;
}

function withinReach(near: NonNullable<Filter['near']>): SQL {
  const angle = (near.radiusMeters ?? Number.POSITIVE_INFINITY) / EARTH_RADIUS_METERS;
  if (angle >= Math.PI) return sql`latitude is not null`;
  const chord = sql`${2 * Math.sin(angle / 2)}::float8`;
  // The box is for the index, and the distance cuts off its corners.
  return sql`latitude is not null
    and breakwater.in_box(${POSITION}, ${centre(near)}, ${chord})
    and ${chordTo(near)} <= ${chord}`;
}

function insideBounds({ south, west, north, east }: NonNullable<Filter['bounds']>): SQL {
  const eitherOrBoth = sql.raw(west > east ? 'or' : 'and');
  return sql`latitude between ${south} and ${north} and (longitude >= ${west} ${eitherOrBoth} longitude <= ${east})`;
}
