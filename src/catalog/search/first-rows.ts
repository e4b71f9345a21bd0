import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { type Matches, unindexed } from './matches.js';
import { ORDERS } from './orders.js';
import type { Search } from './search.js';
import { Origin } from './sphere.js';

/** With this many matches in a sample, about one shop in a hundred matches. The order's index then soon meets a page of them. */
const COMMON = 10;
/** Rows read beyond a page, so that a few shops at one distance do not call for a second statement. */
const SPARE_ROWS = 4;

export interface Row {
  id: string;
  sort_key: string;
  chord: number | null;
}

/** The page of a search, and one row more. Postgres misjudges how common a word is, so for text a sample chooses the plan. */
export async function firstRows(db: Db, search: Search, all: Matches): Promise<Row[]> {
  const matches = all.and(pastCursor(search));
  if (!matches.hasText) return inOrder(db, search, matches.rows);

  const ranks = ORDERS[search.order].ranks?.(search.filter);
  const sample = await rowsOf<{ rank: number; count: number }>(
    db,
    sql`select ${ranks ? sortKeyOf(search) : sql`0`} as rank, count(*)::int from ${matches.sampled} group by 1`,
  );
  if (sample.reduce((sum, { count }) => sum + count, 0) < COMMON)
    return sorted(db, search, matches.foundByIndex);
  if (!ranks) return inOrder(db, search, matches.withoutTextIndex().rows);

  // Within a rank shops go by id, and a later rank is looked at only if the page has room.
  const rows: Row[] = [];
  for (const [rank, condition] of ranks.entries()) {
    if (rows.length > search.first || rank < Number(search.after?.sortKey)) continue;
    const ranked = matches.withoutTextIndex().and(unindexed(sql`${sortKeyOf(search)} = ${rank}`));
    const isCommon = sample.some((each) => each.rank === rank && each.count >= COMMON);
    rows.push(
      ...(await sorted(db, search, isCommon ? ranked.rows : ranked.and(condition).foundByIndex, sql`id`)),
    );
  }
  return rows;
}

function sorted(db: Db, search: Search, rows: SQL, orderBy: SQL = sql`sort_key, id`): Promise<Row[]> {
  return pageOf(
    db,
    search,
    sql`select ${columnsOf(search)} from ${rows} order by ${orderBy} limit ${limitOf(search)}`,
  );
}

/** Before Postgres 17 a nearest-first index cannot serve a second sort column, so ties are sorted outside. */
async function inOrder(db: Db, search: Search, rows: SQL): Promise<Row[]> {
  const { index } = ORDERS[search.order];
  if (!index) return sorted(db, search, rows);
  for (let scan = search.first + 1 + SPARE_ROWS; ; ) {
    const found = await pageOf<{ scanned: number; reached: number }>(
      db,
      search,
      sql`select ${index.key(search.filter)} as index_key, ${columnsOf(search)} from ${rows}
        order by index_key fetch first ${sql.raw(String(scan))} rows with ties`,
      sql`, count(*) over ()::int as scanned, max(index_key) over () as reached`,
    );
    const last = found[search.first];
    // A row that the index has not reached yet may still tie with the last one, and have a lower id.
    if (!last || last.scanned < scan || last.reached > Number(last.sort_key) + index.error) return found;
    scan = 4 * last.scanned;
  }
}

function pageOf<More>(db: Db, search: Search, found: SQL, more?: SQL): Promise<(Row & More)[]> {
  return rowsOf(
    db,
    sql`select page.id::text, page.sort_key::text, chord${more} from (${found}) page
      order by page.sort_key, page.id limit ${limitOf(search)}`,
  );
}

function columnsOf(search: Search): SQL {
  const { near } = search.filter;
  return sql`id, ${sortKeyOf(search) ?? sql`0::float8`} as sort_key, ${near ? new Origin(near).chordSql() : sql`null::float8`} as chord`;
}

function pastCursor(search: Search): SQL | undefined {
  const { order, after } = search;
  const sortKey = after && sortKeyOf(search);
  if (!sortKey) return after && sql`id > ${after.id}::bigint`;
  return sql`(${sortKey}, id) > (${String(after.sortKey)}::${sql.raw(ORDERS[order].type ?? 'float8')}, ${after.id}::bigint)`;
}

function sortKeyOf({ filter, order }: Search): SQL | undefined {
  return ORDERS[order].sortKey?.(filter);
}

function limitOf({ first }: Search): SQL {
  return sql.raw(String(first + 1));
}
