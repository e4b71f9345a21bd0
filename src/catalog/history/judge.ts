import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { shops } from '../tables.js';
import {
  ADDRESS_COLUMNS,
  beforeOf,
  deletedValue,
  LOCATION,
  RECORDED,
  type RevisionKind,
  revisions,
  undos,
} from './tables.js';

/** What an undo is to take back. */
export interface UndoScope {
  actionId: string;
  /** Its revisions lie between these two. */
  first: string;
  last: string;
  isOneRevision: boolean;
  /** Then a change to any field keeps a shop, and what imports remember of it goes back too. */
  asImport: boolean;
}

/**
 * Why a change is not taken back: the shop is as before already (`needless`), has `changed`, has been `deleted` or
 * `hidden` since, another has `taken` its id or a unique value, or only `categories` that are gone would come back.
 */
export type Obstacle = 'needless' | 'changed' | 'deleted' | 'hidden' | 'taken' | 'categories';

/** All that an action did to one shop. It is taken back whole or not at all. */
export interface ShopChange {
  shopId: string;
  name: string | null;
  /** Oldest first. */
  revisions: [string, ...string[]];
  kind: RevisionKind;
  obstacle: Obstacle | null;
  /** The columns that stand in the way. */
  changed: string[];
  needsCategories: boolean;
}

/** Whether the revision `r` is still to be undone. One that was chosen by itself may be undone again. */
function isPending({ actionId, isOneRevision, first }: UndoScope): SQL {
  return isOneRevision
    ? sql`r.id = ${first}::bigint`
    : sql`r.action_id = ${actionId}::bigint and r.undone is not true`;
}

/** Locks the shops of at most `size` revisions, from `newest` back, in the order that other writes do. */
export async function lockShops(
  tx: Db,
  scope: UndoScope,
  newest: bigint,
  size: number,
): Promise<{ oldest: bigint; count: number }> {
  const [row] = await rowsOf<{ oldest: string | null; count: number }>(
    tx,
    sql`with batch as (
        select id, shop_id from ${revisions} r
        where id between ${scope.first}::bigint and ${String(newest)}::bigint and ${isPending(scope)} order by id desc limit ${size}
      ) select min(id)::text as oldest, count(*)::int, (select count(*) from (
        select from ${shops} where id = any(array(select shop_id from batch)) order by id for update) locked) as locked
      from batch`,
  );
  return { oldest: BigInt(row?.oldest ?? newest + 1n), count: row?.count ?? 0 };
}

/** What the revisions with these ids replaced. For a column that several changed, the oldest has it. */
export const valuesBefore = (ids: SQL): SQL => sql`case cardinality(${ids})
  when 1 then (select ${beforeOf('r')} from ${revisions} r where r.id = (${ids})[1])
  else (select jsonb_object_agg(key, value order by r.id desc) from ${revisions} r, jsonb_each(${beforeOf('r')}) where r.id = any(${ids})) end`;

// These are of the change `c` and its shop `s`.

/** Written as a range in the index by shop, since for `id >` alone the planner may walk all revisions. */
const LATER = sql`${revisions} later where later.shop_id = c.shop_id and (later.shop_id, later.id) > (c.shop_id, c.last)`;
/** It has not been taken back, and does not take another back. */
const STANDS = sql`later.undone is not true and not exists (select from ${undos} where id = later.action_id)`;
const CREATED_AT = sql`(c.before ->> 'created_at')::timestamptz`;

/** A later shop may have the same id. One that is brought back keeps its time of creation. */
const IS_SAME_SHOP = sql`coalesce(s.created_at = (
  select ${deletedValue('later', 'created_at', 'timestamptz')} from ${LATER} and later.kind = 'DELETED' order by later.id + 0 limit 1), true)`;

/** The columns in which the shop differs from how the change left it. Calling `values_after` for each shop takes several times as long. */
const CHANGED_SINCE = sql`select key from (
    select distinct on (key collate "C") key, value <> present -> key as differs
    from (select later.id, ${beforeOf('later')} as before from ${LATER}) steps, jsonb_each(before),
      (select to_jsonb(s.*) as present offset 0) shop
    order by key collate "C", id
  ) earliest where differs and key = any(${sql.param([...RECORDED.keys()])}::text[])`;

const IS_AS_BEFORE = sql`breakwater.differences(c.before - '{version,updated_at,imported_values}'::text[], to_jsonb(s.*)) is null`;

const OF_DELETION = sql`case
  when s.created_at = ${CREATED_AT} then 'needless'
  when s.id is not null then 'taken'
  when c.has_later and exists (select from ${LATER} and later.kind = 'DELETED' and ${STANDS}
    and ${deletedValue('later', 'created_at', 'timestamptz')} = ${CREATED_AT}) then 'deleted'
  -- Its record has made another shop since, which was hidden.
  when c.before -> 'hidden' = 'false' and exists (select from breakwater.deleted_shops d
    where (d.source, d.external_id) = (c.before ->> 'source', c.before ->> 'external_id') and d.traits -> 'hidden' = 'true'
    offset 0) then 'hidden'
end`;

/** Values alone cannot tell that a shop was shown and then hidden anew, for a reason of its own. */
const WOULD_PUBLISH = sql`c.before -> 'hidden' = 'false' and s.hidden
  and exists (select from ${LATER} and later.after -> 'hidden' = 'true' and ${STANDS})`;

/** The changes whose newest revisions lie between these two, newest first. Their shops must be locked. */
export async function judge(tx: Db, scope: UndoScope, oldest: bigint, newest: bigint): Promise<ShopChange[]> {
  const kindOf = (id: SQL): SQL => sql`(select kind from ${revisions} where id = ${id})`;
  const changes = sql`
    select b.shop_id, own.ids, own.last, own.last < own.newest as has_later, ${valuesBefore(sql`own.ids`)} as before,
      own.first_kind = 'CREATED' as is_new, own.last_kind = 'DELETED' as is_gone
    from (
      select distinct shop_id from ${revisions} r
      where id between ${String(oldest)}::bigint and ${String(newest)}::bigint and ${isPending(scope)}
    ) b, lateral (
      select ids, ids[cardinality(ids)] as last, newest, ${kindOf(sql`ids[1]`)} as first_kind, ${kindOf(sql`ids[cardinality(ids)]`)} as last_kind
      from (
        select array_agg(r.id order by r.id) filter (where ${isPending(scope)}) as ids, max(r.id) as newest from ${revisions} r
        where r.shop_id = b.shop_id and (r.shop_id, r.id) >= (b.shop_id, ${scope.first}::bigint)
      ) found offset 0
    ) own where own.last <= ${String(newest)}::bigint offset 0`;
  const [row] = await rowsOf<{ changes: string | null }>(
    tx,
    sql`select json_agg(json_build_object(
        'shopId', c.shop_id::text, 'name', coalesce(s.name, c.before ->> 'name'), 'revisions', c.ids::text[], 'changed', since.columns,
        'kind', case when c.is_new then 'CREATED' when c.is_gone then 'DELETED' else 'UPDATED' end,
        'needsCategories', not c.is_new and c.before ? 'category_ids',
        'obstacle', case
          when c.is_new and c.is_gone then 'needless'
          when c.is_gone then ${OF_DELETION}
          when s.id is null or c.has_later and not ${IS_SAME_SHOP} then 'deleted'
          when since.columns <> '{}' then case when not c.is_new and ${IS_AS_BEFORE} then 'needless' else 'changed' end
          when c.has_later and not c.is_new and ${WOULD_PUBLISH} then 'hidden'
        end) order by c.last desc)::text as changes
      from (${changes}) c
      left join lateral (select * from ${shops} where id = c.shop_id limit 1) s on true
      cross join lateral (
        select case when c.has_later and s.id is not null then array(
          select name from (${CHANGED_SINCE}) changed (name) where (c.is_new or ${scope.asImport} or c.before ? name)
            -- A position that was found since only follows from the address.
            and not (s.location_accuracy is not null and name = any(${sql.param(LOCATION)}::text[])
              and (c.is_new or ${scope.asImport} or c.before ?| ${sql.param(ADDRESS_COLUMNS)}::text[]))
        ) else '{}' end as columns offset 0) since`,
  );
  return JSON.parse(row?.changes ?? '[]') as ShopChange[];
}
