import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { CachedQuery, CachedTable, Collection } from '../../cache/index.js';
import { type Db, oncePerDb } from '../../db/database.js';
import { onlyColumns } from '../search/columns.js';
import { ORDERS, type Order } from '../search/orders.js';
import { UNIT_VECTOR } from '../search/sphere.js';
import { type Shop, shops } from '../tables.js';
import { MAX_DEPTH } from './cell.js';
import { Leaf, type LoadedLeaf, RECORD } from './leaf.js';

/** A cell that holds too many shops for one entry. That is never wrong, since its children cover it. */
export const SPLIT = 'split';

/** The cells of the globe for one order, by their paths. */
export type Tree = CachedQuery<Leaf | typeof SPLIT>;

/** A cell above this depth, which is some 600 km wide, is split unless it is empty. So no write reaches further. */
const MIN_LEAF_DEPTH = 3;
/** Triggers name cells down to this depth, which is about 2 km wide. A smaller cell depends on the one around it. */
const MAX_WATCHED_DEPTH = 7;
const LEAF_SHOPS = 512;
/** The smallest cells cannot be split. Searches that reach one with more shops than this run in SQL. */
const SMALLEST_LEAF_SHOPS = 10_000;

/** The orders that have a tree, which holds their sort keys. So a new rating drops no cell of another order. */
export const TREE_ORDERS = (Object.keys(ORDERS) as Order[]).filter(
  (order) => ORDERS[order].cells === 'stored',
);

function columnsOf(order: Order): PgColumn[] {
  return [shops.latitude, shops.longitude, shops.categoryIds, ...ORDERS[order].reads];
}

function collectionOf(order: Order): string {
  return ['cells', ...ORDERS[order].reads.map((column) => column.name)].join('_');
}

const watchedCells = sql`left(breakwater.cell_path(${shops.latitude}, ${shops.longitude}), generate_series(0, ${MAX_WATCHED_DEPTH}))`;

/** A shop is in the group of each cell around it. */
export const CELL_COLLECTIONS: Record<string, Collection> = Object.fromEntries(
  TREE_ORDERS.map((order) => [collectionOf(order), { groupBy: watchedCells, columns: columnsOf(order) }]),
);

const EMPTY = new Leaf({ records: '', categories: {} });

export function cacheTree(table: CachedTable<Shop>, order: Order): Tree {
  const statementOn = oncePerDb((db) => prepareLoad(db, order));
  return table.query<Leaf | typeof SPLIT, string, LoadedLeaf | typeof SPLIT>({
    name: `cell_${order.toLowerCase()}`,
    collection: collectionOf(order),
    groupOf: (path) => path.slice(0, MAX_WATCHED_DEPTH),
    isPermanent: (cell) => cell === SPLIT,
    lane: 'lookup',
    maxBatch: 64,
    async load(db, paths) {
      const rows = await statementOn(db).execute({ paths, capacities: paths.map(capacityOf) });
      return rows.map(({ leaf }) => (leaf === null ? SPLIT : JSON.parse(leaf)));
    },
    inMemory: {
      from: (loaded) => (loaded === SPLIT ? SPLIT : loaded.records === '' ? EMPTY : new Leaf(loaded)),
      bytesOf: (cell) => (cell === SPLIT || cell === EMPTY ? 0 : cell.bytes),
    },
  });
}

function capacityOf({ length: depth }: string): number {
  if (depth < MIN_LEAF_DEPTH) return 0;
  return depth < MAX_DEPTH ? LEAF_SHOPS : SMALLEST_LEAF_SHOPS;
}

interface Prepared {
  execute(values: { paths: string[]; capacities: number[] }): Promise<{ leaf: string | null }[]>;
}

/** Reads at most one shop more than a cell may hold, in the order of the index. */
function prepareLoad(db: Db, order: Order): Prepared {
  const path = sql`breakwater.cell_path(latitude, longitude) collate "C"`;
  const inCell = sql`${onlyColumns(columnsOf(order))}
    where latitude is not null and ${path} >= cell.path and ${path} < cell.path || 'g' order by ${path}`;
  const record = RECORD.map((name) => (name === 'id' ? 'int8send(id)' : `float8send(${name})`)).join(' || ');
  const leaf: SQL<string | null> =
    sql`case when (select 1 from ${inCell} offset cell.capacity limit 1) is null then (
    with leaf as (
      select *, row_number() over (order by sort_key, id) - 1 as place from (
        select id, latitude, longitude, category_ids, ${ORDERS[order].sortKey?.({}) ?? sql`0::float8`} as sort_key,
          ${UNIT_VECTOR.x} as x, ${UNIT_VECTOR.y} as y, ${UNIT_VECTOR.z} as z
        from ${inCell} limit cell.capacity
      ) found
    )
    select json_build_object(
      'records', coalesce((select encode(string_agg(${sql.raw(record)}, '' order by place), 'base64') from leaf), ''),
      'categories', coalesce((
        select json_object_agg(category, places) from (
          select category, json_agg(distinct place order by place) as places from leaf, unnest(category_ids) category group by category
        ) members), '{}')
    )::text) end`;
  return db
    .select({ leaf })
    .from(
      sql`unnest(${sql.placeholder('paths')}::text[], ${sql.placeholder('capacities')}::int[])
        with ordinality cell (path, capacity, asked)`,
    )
    .orderBy(sql`asked`)
    .prepare('load_cells') as unknown as Prepared;
}
