import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import type { Leaf } from '../cells/leaf.js';
import { PageCollector } from '../cells/page-collector.js';
import { EFFORTS } from '../cells/walk.js';
import { firstRows, type Row } from './first-rows.js';
import type { Candidates } from './matches.js';
import { ORDERS } from './orders.js';
import type { Question } from './question.js';
import type { Page, Search } from './search.js';
import { chordToMeters, Origin } from './sphere.js';

const MAX_BATCH = 10_000;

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

  async inSql(db, search, candidates) {
    const { first, order } = search;
    const rows = await firstMatches(db, { ...search, filter: candidates.filter }, candidates);
    const hits = rows.slice(0, first).map((row) => ({
      id: row.id,
      sortKey: ORDERS[order].type === 'text' ? row.sort_key : String(Number(row.sort_key)),
      distanceMeters: row.chord === null ? null : chordToMeters(row.chord),
    }));
    return { hits, hasMore: rows.length > first };
  },
};

/** Where SQL cannot decide a condition, candidates are taken in growing batches until the page is full. */
async function firstMatches(db: Db, search: Search, candidates: Candidates): Promise<Row[]> {
  const { undecided } = candidates;
  if (candidates.areMatches) return firstRows(db, search, undecided);

  const matches: Row[] = [];
  for (let { after } = search, first = 200; ; first = Math.min(8 * first, MAX_BATCH)) {
    const batch = (await firstRows(db, { ...search, first, after }, undecided)).slice(0, first);
    const { rows } = await candidates.decide(db, undecided.withIds(batch.map(({ id }) => id)));
    const passed = new Set((await rowsOf<Row>(db, sql`select id::text from ${rows}`)).map(({ id }) => id));
    matches.push(...batch.filter(({ id }) => passed.has(id)));
    const last = batch[first - 1];
    if (!last || matches.length > search.first) return matches;
    after = { id: last.id, sortKey: last.sort_key };
  }
}
