import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import type { Collection } from '../../cache/index.js';
import { type Db, oncePerDb } from '../../db/database.js';
import { onlyColumns } from '../search/columns.js';
import { UNIT_VECTOR } from '../search/sphere.js';
import { shops } from '../tables.js';
import { MAX_DEPTH } from './cell.js';
import type { Layer } from './layers.js';
import { RECORD } from './leaf.js';

/** A cell above this depth, which is some 600 km wide, is split unless it is empty. So no write reaches further. */
const MIN_LEAF_DEPTH = 3;
/** Triggers name cells down to this depth, which is about 2 km wide. A smaller cell depends on the one around it. */
const MAX_WATCHED_DEPTH = 7;
const LEAF_SHOPS = 512;
/** The smallest cells cannot be split. Searches that reach one with more shops than this run in SQL. */
const SMALLEST_LEAF_SHOPS = 10_000;

/** These decide which shops a cell has. */
const MEMBERSHIP = [shops.latitude, shops.longitude, shops.hidden];
export const LEAF_READS = [shops.categoryIds];

/** A shop is in the group of each cell around it. */
export function cellCollection(reads: readonly PgColumn[]): Collection {
  return {
    groupBy: sql`left(breakwater.cell_path(${shops.latitude}, ${shops.longitude}), generate_series(0, ${MAX_WATCHED_DEPTH}))`,
    columns: [...MEMBERSHIP, ...reads],
  };
}

export function groupOfCell(path: string): string {
  return path.slice(0, MAX_WATCHED_DEPTH);
}

/** Gives JSON for each path, or null for a cell that holds too many shops. */
export type CellLoader = (db: Db, paths: string[]) => Promise<(string | null)[]>;

const record = RECORD.map((name) => (name === 'id' ? 'int8send(id)' : `float8send(${name})`)).join(' || ');

export const loadLeaves = cellLoader(
  LEAF_READS,
  sql`'records', coalesce((
      select encode(string_agg(${sql.raw(record)}, '' order by place), 'base64')
      from (select *, ${UNIT_VECTOR.x} as x, ${UNIT_VECTOR.y} as y, ${UNIT_VECTOR.z} as z from leaf) on_sphere), ''),
    'categories', coalesce((
      select json_object_agg(category, places) from (
        select category, json_agg(distinct place order by place) as places from leaf, unnest(category_ids) category group by category
      ) listed), '{}')`,
);

export function layerLoader({ reads }: Layer): CellLoader {
  const columns = sql.raw(reads.map((column) => column.name).join(', '));
  return cellLoader(
    reads,
    sql`'rows', coalesce((select json_agg(json_build_array(${columns}) order by place) from leaf), '[]')`,
  );
}

interface Prepared {
  execute(values: { paths: string[]; capacities: number[] }): Promise<{ json: string | null }[]>;
}

/** Reads at most one shop more than a cell may hold, in the order of the index. `properties` are made of them, as `leaf`. */
function cellLoader(reads: readonly PgColumn[], properties: SQL): CellLoader {
  const path = sql`breakwater.cell_path(latitude, longitude) collate "C"`;
  const inCell = sql`${onlyColumns([...MEMBERSHIP, ...reads])}
    where latitude is not null and not hidden and ${path} >= cell.path and ${path} < cell.path || 'g' order by ${path}`;
  const json = sql`case when (select 1 from ${inCell} offset cell.capacity limit 1) is null then (
    with leaf as (
      select *, row_number() over (order by latitude, id) - 1 as place from (select * from ${inCell} limit cell.capacity) found
    )
    select json_build_object(
      'members', (select bit_xor(hashfloat8extended(latitude, hashfloat8extended(longitude, id)))::text from leaf),
      ${properties}
    )::text) end`;
  const cells = sql`unnest(${sql.placeholder('paths')}::text[], ${sql.placeholder('capacities')}::int[])
    with ordinality cell (path, capacity, asked)`;
  const statementOn = oncePerDb(
    (db) => db.select({ json }).from(cells).orderBy(sql`asked`).prepare('load_cells') as unknown as Prepared,
  );
  return async (db, paths) =>
    (await statementOn(db).execute({ paths, capacities: paths.map(capacityOf) })).map((row) => row.json);
}

function capacityOf({ length: depth }: string): number {
  if (depth < MIN_LEAF_DEPTH) return 0;
  return depth < MAX_DEPTH ? LEAF_SHOPS : SMALLEST_LEAF_SHOPS;
}
