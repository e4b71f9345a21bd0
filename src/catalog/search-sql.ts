import { and, type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../db/database.js';
import { conditionsOf, type Filter } from './search/filters.js';
import { ORDERS, type Order } from './search/orders.js';
import { chordTo, chordToMeters } from './search/sphere.js';
import { columnsRead, type Page, type Search } from './search.js';
import { shops } from './tables.js';

interface Row {
  id: string;
  sort_key: string;
  chord: number | null;
}

export async function findPage(db: Db, { filter, order, first, after }: Search): Promise<Page> {
  const { type = 'float8', leavesTies, ...declared } = ORDERS[order];
  const sortKey = declared.sortKey?.(filter);
  const limit = sql.raw(String(first + 1));
  const pastCursor =
    after &&
    (sortKey
      ? sql`(${sortKey}, id) > (${after.sortKey}::${sql.raw(type)}, ${after.id}::bigint)`
      : sql`id > ${after.id}::bigint`);
  const firstRows = leavesTies
    ? sql`order by sort_key fetch first ${limit} rows with ties`
    : sql`order by sort_key, id limit ${limit}`;

  const rows = await rowsOf<Row>(
    db,
    sql`select page.id::text, page.sort_key::text, chord from (
          select id, ${sortKey ?? sql`0::float8`} as sort_key, ${filter.near ? chordTo(filter.near) : sql`null::float8`} as chord
          from ${declaredColumns(filter, order)} where ${and(matching(filter), pastCursor)} ${firstRows}
        ) page order by page.sort_key, page.id limit ${limit}`,
  );
  const hits = rows.slice(0, first).map((row) => ({
    id: row.id,
    sortKey: type === 'text' ? row.sort_key : String(Number(row.sort_key)),
    distanceMeters: row.chord === null ? null : chordToMeters(row.chord),
  }));
  return { hits, hasMore: rows.length > first };
}

export async function countMatches(db: Db, filter: Filter): Promise<number> {
  return db.$count(declaredColumns(filter), matching(filter));
}

export async function countPerCategory(db: Db, categoryIds: string[]): Promise<number[]> {
  const rows = await rowsOf<{ shops: number }>(
    db,
    sql`select (select count(*)::int from ${shops} where category_ids @> array[asked.id]) as shops
        from unnest(${sql.param(categoryIds)}::bigint[]) with ordinality as asked(id, place) order by place`,
  );
  return rows.map((row) => row.shops);
}

/** Reading a column that was not declared is then an error, not a stale result. Postgres flattens the subquery. */
function declaredColumns(filter: Filter, order?: Order): SQL {
  return sql`(select ${sql.join([shops.id, ...columnsRead(filter, order)], sql`, `)} from ${shops}) shops`;
}

function matching(filter: Filter): SQL {
  return and(...conditionsOf(filter).map(([{ where }, value]) => sql`(${where(value)})`)) ?? sql`true`;
}
