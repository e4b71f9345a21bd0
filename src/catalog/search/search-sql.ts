import { and, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { shops } from '../tables.js';
import { onlyColumns } from './columns.js';
import { conditionsOf, type Filter } from './filters.js';
import { ORDERS } from './orders.js';
import { columnsRead, type Page, type Search } from './search.js';
import { chordToMeters, Origin } from './sphere.js';

/** Rows read beyond a page, so that a few shops at one distance do not call for a second statement. */
const SPARE_ROWS = 4;

interface Row {
  id: string;
  sort_key: string;
  chord: number | null;
  /** Of all that an approximate index gave: how many, and the highest of its keys. */
  scanned: number;
  reached: number;
}

export async function findPage(db: Db, search: Search): Promise<Page> {
  const { first, order } = search;
  const { type, index } = ORDERS[order];
  let scan = first + 1 + SPARE_ROWS;
  let rows = await firstRows(db, search, scan);
  // A row that the index has not reached yet may still tie with the last one, and have a lower id.
  for (
    let last = rows[first];
    index && last && last.scanned >= scan && last.reached <= Number(last.sort_key) + index.error;
    last = rows[first]
  ) {
    scan = 4 * last.scanned;
    rows = await firstRows(db, search, scan);
  }
  const hits = rows.slice(0, first).map((row) => ({
    id: row.id,
    sortKey: type === 'text' ? row.sort_key : String(Number(row.sort_key)),
    distanceMeters: row.chord === null ? null : chordToMeters(row.chord),
  }));
  return { hits, hasMore: rows.length > first };
}

/** One row more than the page. With an approximate index, they are the best of the `scan` first that it gives. */
function firstRows(db: Db, { filter, order, first, after }: Search, scan: number): Promise<Row[]> {
  const { type = 'float8', index, ...declared } = ORDERS[order];
  const sortKey = declared.sortKey?.(filter);
  const limit = sql.raw(String(first + 1));
  const pastCursor =
    after &&
    (sortKey
      ? sql`(${sortKey}, id) > (${String(after.sortKey)}::${sql.raw(type)}, ${after.id}::bigint)`
      : sql`id > ${after.id}::bigint`);
  const found = sql`id, ${sortKey ?? sql`0::float8`} as sort_key, ${filter.near ? new Origin(filter.near).chordSql() : sql`null::float8`} as chord
    from ${onlyColumns(columnsRead(filter, order))} where ${and(matching(filter), pastCursor)}`;
  // Before Postgres 17 a nearest-first index cannot serve a second sort column, so ties are sorted outside.
  const page = index
    ? sql`count(*) over ()::int as scanned, max(index_key) over () as reached from (
        select ${index.key(filter)} as index_key, ${found} order by index_key fetch first ${sql.raw(String(scan))} rows with ties)`
    : sql`0 as scanned from (select ${found} order by sort_key, id limit ${limit})`;
  return rowsOf<Row>(
    db,
    sql`select page.id::text, page.sort_key::text, chord, ${page} page order by page.sort_key, page.id limit ${limit}`,
  );
}

export async function countMatches(db: Db, filter: Filter): Promise<number> {
  return db.$count(onlyColumns(columnsRead(filter)), matching(filter));
}

export async function countPerCategory(db: Db, categoryIds: string[]): Promise<number[]> {
  const rows = await rowsOf<{ shops: number }>(
    db,
    sql`select (select count(*)::int from ${shops} where category_ids @> array[asked.id]) as shops
        from unnest(${sql.param(categoryIds)}::bigint[]) with ordinality as asked(id, place) order by place`,
  );
  return rows.map((row) => row.shops);
}

function matching(filter: Filter): SQL {
  return and(...conditionsOf(filter).map(([{ where }, value]) => sql`(${where(value)})`)) ?? sql`true`;
}
