// The search peer's typed searches, and its answers to the locator's own requests.
import { categories, connect, rowsOf, sql } from './search-store.js';

/**
 * Every generated shop has these, so the peer is spared reading and testing them.
 * With closed shops it would have the same plans, on partial indexes.
 */
const USUAL = { status: 'OPERATING', locationAccuracy: 'GIVEN' };

/** The best plan for typed words depends on how common they are. */
export const plannedEachTime = connect('force_custom_plan');

const PREFIXES = `to_tsquery('simple', fold($1))`;
const prefixesOf = (query) =>
  (query.match(/[\p{L}\p{N}]+/gu) ?? ['0']).map((word) => `${word}:*`).join(' & ');

/** Each word is a prefix. Name words weigh most. It forgives no typo. */
export function typed(columns, { query, near }, first) {
  const order = near ? 'place <-> st_point($2, $3)::geography' : `ts_rank(words, ${PREFIXES}) desc, id`;
  const text = `select ${columns}${near ? `, ${order}` : ''} from shops where words @@ ${PREFIXES} order by ${order} limit ${first}`;
  return rowsOf(plannedEachTime, text, [prefixesOf(query), ...(near ? [near.longitude, near.latitude] : [])]);
}

export async function places(query, first) {
  const text = `select city, region, country, shops, latitude, longitude from places
    where folded >= fold($1) and folded < fold($1) || chr(1114111) order by shops desc limit ${first}`;
  return (await rowsOf(sql, text, [query])).map(
    ([name, region, country, shopCount, latitude, longitude]) => ({
      name,
      region,
      country,
      shopCount,
      location: { latitude, longitude },
    }),
  );
}

const IN_VIEW = 'spot <@ box(point($1, $2), point($3, $4))';
const cornersOf = ({ west, south, east, north }) => [west, south, east, north];

/** The first of January 2001 was a Monday. */
export const openAt = (parameter) =>
  `open_minutes @> (date_part('epoch', (${parameter}::timestamptz at time zone time_zone) - '2001-01-01'::timestamp) / 60)::int % 10080`;

export async function countInView({ bounds, openAt: at }) {
  const text = `select count(*)::int from shops where ${IN_VIEW} ${at ? `and ${openAt('$5')}` : ''}`;
  return (await rowsOf(sql, text, [...cornersOf(bounds), ...(at ? [at] : [])]))[0][0];
}

export async function categoriesInView({ bounds }) {
  const text = `select id::text, count(*)::int from (select unnest(category_ids) as id from shops where ${IN_VIEW}) listed
    group by id order by 2 desc`;
  return (await rowsOf(sql, text, cornersOf(bounds))).map(([id, count]) => ({
    category: categories.get(id),
    count,
  }));
}

/** From this many shops in view on, it is quicker to walk the order's own index than to sort them. */
const MANY = 1000;

export async function listInView({ bounds, near }, now, first) {
  const totalCount = await countInView({ bounds });
  const order = near ? 'place <-> st_point($6, $7)::geography' : 'search_name';
  // Postgres cannot tell how many shops a box holds, so it is shown only the index that suits.
  const from =
    totalCount < MANY
      ? `(select * from shops where ${IN_VIEW} offset 0) shops`
      : `shops where (${IN_VIEW}) is true`;
  const text = `select id, name, address, city, region, rating, review_count, ${openAt('$5')}, category_ids::text[], latitude, longitude, key
    from (select *, ${order} as key from ${from} order by key${near ? '' : ', id'} limit ${first + 1}) page`;
  const rows = await rowsOf(sql, text, [
    ...cornersOf(bounds),
    now,
    ...(near ? [near.longitude, near.latitude] : []),
  ]);
  const page = rows.slice(0, first);
  const endCursor =
    page.length > 0 ? Buffer.from(`${page.at(-1)[0]} ${page.at(-1)[11]}`).toString('base64url') : null;
  return {
    totalCount,
    pageInfo: { hasNextPage: rows.length > first, endCursor },
    edges: page.map(
      ([id, name, address, city, region, rating, reviewCount, isOpen, ids, latitude, longitude, key]) => ({
        distanceMeters: near ? key : null,
        node: {
          ...{ id, name, address, city, region, rating, reviewCount, isOpen },
          ...USUAL,
          categories: ids.map((each) => categories.get(each)),
          location: { latitude, longitude },
        },
      }),
    ),
  };
}

const CLUSTERS = `select count, latitude, longitude, south, west, north, east, id, case when count = 1 then (select name from shops s where s.id = squares.id) end
  from (
    select count(*)::int, avg(spot[1]) as latitude, avg(spot[0]) as longitude, min(id) as id,
      min(spot[1]) as south, min(spot[0]) as west, max(spot[1]) as north, max(spot[0]) as east
    from shops where ${IN_VIEW}
    group by floor(atanh(sind(spot[1])) / (2 * pi()) * $5::float8), floor((spot[0] + 180) / 360 * $5::float8)
  ) squares`;

export async function clustersWithShops(bounds, zoom) {
  const rows = await rowsOf(sql, CLUSTERS, [...cornersOf(bounds), 4 * 2 ** zoom]);
  return rows.map(([count, latitude, longitude, south, west, north, east, id, name]) => ({
    count,
    location: { latitude, longitude },
    bounds: { south, west, north, east },
    shop: count === 1 ? { id, name, ...USUAL } : null,
  }));
}
