// The search peer's facets and clusters. Each is one pass over an index.
import { categories, sql } from './search-store.js';

const IN_VIEW = 'from shops where spot <@ box(point($1, $2), point($3, $4))';

const rowsOf = (text, { west, south, east, north }, ...values) =>
  sql.unsafe(text, [west, south, east, north, ...values], { prepare: true }).values();

const COUNTS = `with found as materialized (select category_ids, city ${IN_VIEW})
  select true, id::text, count(*)::int from (select unnest(category_ids) as id from found) listed group by id
  union all select false, city, count(*)::int from found group by city order by 3 desc`;

export async function countsIn(bounds) {
  const facets = { categories: [], cities: [] };
  let totalCount = 0;
  for (const [isCategory, value, count] of await rowsOf(COUNTS, bounds)) {
    if (isCategory) facets.categories.push({ category: categories.get(value), count });
    else {
      facets.cities.push({ value, count });
      totalCount += count;
    }
  }
  return { totalCount, facets };
}

const CLUSTERS = `select count(*)::int, avg(spot[1]), avg(spot[0]) ${IN_VIEW}
  group by floor(atanh(sind(spot[1])) / (2 * pi()) * $5::float8), floor((spot[0] + 180) / 360 * $5::float8)`;

export async function clustersIn(bounds, zoom) {
  const rows = await rowsOf(CLUSTERS, bounds, 4 * 2 ** zoom);
  return rows.map(([count, latitude, longitude]) => ({ count, location: { latitude, longitude } }));
}
