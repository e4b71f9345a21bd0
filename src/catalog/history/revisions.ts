import { and, desc, eq, getTableColumns, lt, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { SHOP_FIELDS, type ShopFieldName } from '../shop-fields.js';
import { shops } from '../tables.js';
import { LOCATION, RECORDED, revisions } from './tables.js';

export type Revision = Omit<typeof revisions.$inferSelect, 'before' | 'after'> & { shopName: string | null };

export interface RevisionSearch {
  shopId: string | undefined;
  importId: string | undefined;
  /** Only revisions that are older than this one. */
  before: string | undefined;
  limit: number;
}

/** A field of `UpdateShopInput`. Categories are given by the database's ids. */
export interface FieldChange {
  field: string;
  before: unknown;
  after: unknown;
}

type Row = Record<string, unknown>;

/**
 * The revisions of one shop or import, from `before` back. It is a range in the order of that column's index,
 * because for an equality the planner may walk all revisions by id instead.
 */
export function newestOf(column: PgColumn, value: string, before?: string): { where: SQL; order: SQL } {
  const start = before
    ? sql`(${column}, ${revisions.id}) < (${value}::bigint, ${before}::bigint)`
    : sql`${column} <= ${value}::bigint`;
  return {
    where: sql`${column} >= ${value}::bigint and ${start}`,
    order: sql`${column} desc, ${revisions.id} desc`,
  };
}

/** The arrays tell a shop without a name from one that is gone. */
const SHOP_NAME = sql<string | null>`(coalesce(
  (select array[name] from ${shops} where id = revisions.shop_id),
  (select array[last.before ->> 'name'] from ${revisions} last where last.shop_id = revisions.shop_id order by last.id desc limit 1)))[1]`;

/** Newest first. */
export function findRevisions(
  db: Db,
  { shopId, importId, before, limit }: RevisionSearch,
): Promise<Revision[]> {
  const { before: _before, after: _after, ...columns } = getTableColumns(revisions);
  const [column, value] = shopId ? [revisions.shopId, shopId] : [revisions.importId, importId];
  const { where, order } = value
    ? newestOf(column, value, before)
    : { where: before ? lt(revisions.id, BigInt(before)) : undefined, order: desc(revisions.id) };
  return db
    .select({ ...columns, shopName: SHOP_NAME })
    .from(revisions)
    .where(and(where, shopId && importId ? eq(revisions.importId, BigInt(importId)) : undefined))
    .orderBy(order)
    .limit(limit);
}

export interface LoadedChanges {
  /** By revision. Undefined if there were too many bytes. */
  changes: Map<string, FieldChange[]> | undefined;
  bytes: number;
}

/** What these revisions changed. No more than `maxBytes` of values leave the database. */
export async function loadChanges(db: Db, ids: bigint[], maxBytes: number): Promise<LoadedChanges> {
  const created = sql`breakwater.values_after(r.shop_id, r.id, (select to_jsonb(s.*) from ${shops} s where s.id = r.shop_id))`;
  // A category's id can be too long for a JavaScript number.
  const recorded = sql`(
    select jsonb_object_agg(key, case key when 'category_ids' then to_jsonb(array(select jsonb_array_elements_text(value))) else value end)
    from jsonb_each(side) where key = any(${sql.param([...RECORDED.keys()])}::text[]))`;
  const rows = await rowsOf<{ id: string; kind: string; sides: string | null; bytes: number }>(
    db,
    sql`select id::text, kind, bytes::float8, case when bytes <= ${maxBytes} then sides end as sides from (
      select *, sum(octet_length(sides)) over () as bytes from (
        select id, kind, array_to_json(array(
          select coalesce(${recorded}, '{}') from unnest(array[before, case kind when 'CREATED' then ${created} else after end]) side
        ))::text as sides
        from ${revisions} r where id = any(${sql.param(ids.map(String))}::bigint[]) offset 0
      ) loaded
    ) measured`,
  );
  const bytes = rows[0]?.bytes ?? 0;
  if (bytes > maxBytes) return { changes: undefined, bytes };
  const changes = rows.map(({ id, kind, sides }) => {
    const [before, after] = JSON.parse(sides as string) as [Row, Row];
    return [id, changesBetween(before, after, kind === 'UPDATED')] as const;
  });
  return { changes: new Map(changes), bytes };
}

/** Its name in `UpdateShopInput`. */
export function fieldOf(column: string): string {
  return LOCATION.includes(column) ? 'location' : (RECORDED.get(column) ?? column);
}

function changesBetween(before: Row, after: Row, isUpdate: boolean): FieldChange[] {
  const columns = [...RECORDED.keys()].filter((column) =>
    isUpdate && column !== 'location_accuracy'
      ? column in after
      : hasValue(before[column] ?? after[column], column),
  );
  const valueIn = (row: Row, column: string): unknown => {
    const value = row[column] ?? null;
    if (column === 'location_accuracy') return value ?? (typeof row.latitude === 'number' ? 'GIVEN' : null);
    return column === 'latitude' && value !== null ? { latitude: value, longitude: row.longitude } : value;
  };
  return columns
    .filter((column) => column !== 'longitude')
    .map((column) => ({
      field: column === 'location_accuracy' ? 'locationAccuracy' : fieldOf(column),
      before: valueIn(before, column),
      after: valueIn(after, column),
    }));
}

function hasValue(value: unknown, column: string): boolean {
  const { empty } = SHOP_FIELDS[RECORDED.get(column) as ShopFieldName];
  return Array.isArray(value) ? value.length > 0 : (value ?? empty) !== empty;
}
