import { and, desc, getTableColumns, type SQL, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { SHOP_FIELDS, type ShopFieldName } from '../shop-fields.js';
import { shops } from '../tables.js';
import { IS_KEPT, isOfAction } from './actions.js';
import { beforeOf, deletedValue, fieldOf, imports, RECORDED, revisions } from './tables.js';

export type Revision = Omit<typeof revisions.$inferSelect, 'before' | 'after'> & { shopName: string | null };

export interface RevisionSearch {
  ids?: string[];
  shopId?: string | undefined;
  importId?: string | undefined;
  actionId?: string | undefined;
  /** Only the first revision of each shop that an undo left alone. */
  isKept?: boolean;
  /** Only revisions that are older than this one. */
  before?: string | undefined;
  limit: number;
}

/** A field of `UpdateShopInput`. Categories are given by the database's ids. */
export interface FieldChange {
  field: string;
  before: unknown;
  after: unknown;
}

type Row = Record<string, unknown>;

const r = alias(revisions, 'r');

/** The arrays tell a shop without a name from one that is gone. */
const SHOP_NAME = sql<string | null>`(coalesce(
  (select array[name] from ${shops} where id = r.shop_id),
  (select array[${deletedValue('last', 'name', 'text')}] from ${revisions} last where last.shop_id = r.shop_id order by last.id desc limit 1)))[1]`;

/** Newest first. */
export function findRevisions(db: Db, search: RevisionSearch): Promise<Revision[]> {
  const { ids, shopId, importId, actionId, isKept, before, limit } = search;
  const { before: _before, after: _after, ...columns } = getTableColumns(r);
  const actions = [
    ...(actionId ? [sql`${actionId}::bigint`] : []),
    ...(importId ? [sql`(select action_id from ${imports} where id = ${importId}::bigint)`] : []),
  ];
  const end = sql`${before ?? '9223372036854775807'}::bigint`;
  // A range in the order of the index by shop, because for an equality the planner may walk all revisions by id instead.
  const inRange: SQL = shopId
    ? sql`r.shop_id >= ${shopId}::bigint and (r.shop_id, r.id) < (${shopId}::bigint, ${end})`
    : sql`r.id < ${end}`;
  return db
    .select({ ...columns, shopName: SHOP_NAME })
    .from(r)
    .where(
      and(
        ids ? sql`r.id = any(${sql.param(ids)}::bigint[])` : inRange,
        ...actions.map(isOfAction),
        isKept ? IS_KEPT : undefined,
      ),
    )
    .orderBy(...(shopId ? [desc(r.shopId)] : []), desc(r.id))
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
          select coalesce(${recorded}, '{}') from unnest(array[${beforeOf('r')}, case kind when 'CREATED' then ${created} else after end]) side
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
