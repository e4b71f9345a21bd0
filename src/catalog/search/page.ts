import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import type { Leaf } from '../cells/leaf.js';
import { PageCollector } from '../cells/page-collector.js';
import { EFFORTS } from '../cells/walk.js';
import { conditionsOf } from './filter.js';
import type { Matches } from './matches.js';
import { ORDERS } from './orders.js';
import type { Question } from './question.js';
import type { Page, Search } from './search.js';
import { chordToMeters, Origin } from './sphere.js';

/** Up to this many matches of a text are simply sorted. With more, an index of the order soon meets enough of them. */
const FEW_MATCHES = 2000;
/** Rows read beyond a page, so that a few shops at one distance do not call for a second statement. */
const SPARE_ROWS = 4;

export const PAGE: Question<Search, Page> = {
  name: 'page',
  reads: ({ order }) => ORDERS[order].reads,
  isEmpty: ({ hits, hasMore }) => hits.length === 0 && !hasMore,

  inCells({ filter, order, first, after }, matcher) {
    const cellOrder = ORDERS[order].inCells?.(filter);
    if (!cellOrder || !(cellOrder.leastIn || matcher.limitsArea)) return undefined;
    const visitor = new PageCollector(matcher, cellOrder, first, after);
    const origin = filter.near && new Origin(filter.near);
    const distanceOf = origin && ((leaf: Leaf, row: number) => chordToMeters(origin.chordTo(leaf, row)));
    const effort = filter.openAt === undefined ? EFFORTS.light : EFFORTS.heavy;
    return { visitor, effort, answer: () => visitor.page(distanceOf) };
  },

  async inSql(db, search, matches) {
    const { first, order } = search;
    const rows = await firstRows(db, { ...search, filter: matches.filter }, matches);
    const hits = rows.slice(0, first).map((row) => ({
      id: row.id,
      sortKey: ORDERS[order].type === 'text' ? row.sort_key : String(Number(row.sort_key)),
      distanceMeters: row.chord === null ? null : chordToMeters(row.chord),
    }));
    return { hits, hasMore: rows.length > first };
  },
};

interface Row {
  id: string;
  sort_key: string;
  chord: number | null;
  /** Of the rows that it was the best of: how many, and the highest of an approximate index's keys. */
  scanned: number;
  reached: number;
}

/** One row more than the page. */
async function firstRows(db: Db, search: Search, all: Matches): Promise<Row[]> {
  const { ranks, index } = ORDERS[search.order];
  const matches = all.and(pastCursor(search));
  const isText = conditionsOf(search.filter).some(([{ isText }]) => isText);
  const few = isText ? await bestIfFew(db, search, matches) : undefined;
  if (few) return few;
  if (ranks) return bestByRank(db, search, matches, ranks(search.filter));
  return index
    ? bestByIndex(db, search, matches, index.key(search.filter), index.error)
    : best(db, search, matches);
}

async function bestIfFew(db: Db, search: Search, matches: Matches): Promise<Row[] | undefined> {
  const found = sql`select ${columnsOf(search)} from ${matches.some(FEW_MATCHES + 1)}`;
  const rows = await pageOf(db, search, sql`count(*) over ()::int as scanned`, found);
  return (rows[0]?.scanned ?? 0) > FEW_MATCHES ? undefined : rows;
}

function best(db: Db, search: Search, matches: Matches, orderBy: SQL = sql`sort_key, id`): Promise<Row[]> {
  const found = sql`select ${columnsOf(search)} from ${matches.rows} order by ${orderBy} limit ${limitOf(search)}`;
  return pageOf(db, search, sql`0 as scanned`, found);
}

/** Within a rank shops go by id, and the later ranks are looked at only if the page has room. */
async function bestByRank(db: Db, search: Search, matches: Matches, ranks: SQL[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [rank, condition] of ranks.entries()) {
    if (rows.length > search.first || rank < Number(search.after?.sortKey)) continue;
    const ranked = matches.and(sql`${condition} and ${sortKeyOf(search)} = ${rank}`);
    rows.push(...((await bestIfFew(db, search, ranked)) ?? (await best(db, search, ranked, sql`id`))));
  }
  return rows;
}

/** Before Postgres 17 a nearest-first index cannot serve a second sort column, so ties are sorted outside. */
async function bestByIndex(
  db: Db,
  search: Search,
  matches: Matches,
  key: SQL,
  error: number,
): Promise<Row[]> {
  for (let scan = search.first + 1 + SPARE_ROWS; ; ) {
    const found = sql`select ${key} as index_key, ${columnsOf(search)} from ${matches.rows}
      order by index_key fetch first ${sql.raw(String(scan))} rows with ties`;
    const rows = await pageOf(
      db,
      search,
      sql`count(*) over ()::int as scanned, max(index_key) over () as reached`,
      found,
    );
    const last = rows[search.first];
    // A row that the index has not reached yet may still tie with the last one, and have a lower id.
    if (!last || last.scanned < scan || last.reached > Number(last.sort_key) + error) return rows;
    scan = 4 * last.scanned;
  }
}

function pageOf(db: Db, search: Search, summary: SQL, found: SQL): Promise<Row[]> {
  return rowsOf<Row>(
    db,
    sql`select page.id::text, page.sort_key::text, chord, ${summary} from (${found}) page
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
