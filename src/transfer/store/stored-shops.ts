import { type SQL, sql } from 'drizzle-orm';
import { beforeOf, deletedValue, listOf, revisions } from '../../catalog/history/tables.js';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import { OWN_COLUMNS, type ShopRecord, WRITTEN_COLUMNS } from './shop-rows.js';
import { idsParam, jsonParam, jsonRows } from './sql.js';

/** What a record's ids lead to. Here, as in all of matching, a deleted shop has the negative of its id. */
export interface Found {
  /** The shop that has its source and its id, and that shop's values for the columns of the first record. */
  id: string | null;
  values: unknown[];
  /** The shop that it was exported from. */
  origin?: string | null;
  /** Whether it has the time of creation of the shop that has its source and its id. */
  isOriginal?: boolean | null;
}

/** What an import reads of the catalogue. Shops are called `s` in its statements. */
export class StoredShops {
  private readonly isThere: SQL;

  /** The shops with `goneIds` count as deleted, since the import will begin by removing them. */
  constructor(
    private readonly db: Db,
    private readonly plan: ImportPlan,
    readonly goneIds: bigint[],
  ) {
    this.isThere = sql`s.id <> all(${idsParam(goneIds)})`;
  }

  /** One answer for each record. The limits keep each lookup an index scan, whatever the statistics say. */
  find(records: ShopRecord[], columns: string[]): Promise<Found[]> {
    const isExport = this.plan.kind === 'export';
    const keys = records.map(({ source, external_id, identity }) => [source, external_id, identity]);
    const values = columns.map(
      (name) => sql`s.${sql.identifier(name)}${sql`::text[]`.if(name === 'category_ids')}`,
    );
    // The time of creation shows that an id is of this catalogue.
    const isOrigin = (shop: SQL): SQL => sql`select id, source from ${shop} s
      where id = (r -> 2 ->> 'id')::bigint and created_at = (r -> 2 ->> 'created_at')::timestamptz
        ${sql`and source = r ->> 0`.if(this.plan.source !== undefined)}`;
    // An export for a source that has been emptied is a backup, in which no shop counts as deleted.
    const deleted = sql`(select shop_id as id, ${deletedValue('v', 'created_at', 'timestamptz')} as created_at,
      ${deletedValue('v', 'source', 'text')} as source from ${revisions} v where kind = 'DELETED')`;
    const origin = sql`, coalesce(own.id, (select -id from (${isOrigin(deleted)} limit 1) gone
      where case when r ->> 0 is null then exists (select from ${shops} s where ${this.isThere})
        else exists (select from ${shops} s where source = r ->> 0 and ${this.isThere}) end))::text as origin,
      found.created_at = (r -> 2 ->> 'created_at')::timestamptz as "isOriginal"`;
    // A spreadsheet makes 7 of 007, which may be another shop's.
    const isNoOthers = sql`and (own.id <> s.id and own.source is not distinct from s.source) is not true`;
    return jsonRows(
      this.db,
      sql`select found.id::text, found.values ${origin.if(isExport)}
        from ${sql`jsonb_array_elements(${jsonParam(keys)})`} with ordinality given (r, place)
        ${sql`left join lateral (${isOrigin(sql`${shops}`)} and ${this.isThere} limit 1) own on true`.if(isExport)}
        left join lateral (
          select s.id, s.created_at, json_build_array(${sql.join(values, sql`, `)}) as values from ${shops} s
          where s.external_id = r ->> 1 and coalesce(s.source, '') = coalesce(r ->> 0, '') and ${this.isThere}
            ${isNoOthers.if(isExport)} limit 1
        ) found on true order by place`,
    );
  }

  async hasSource(table = sql`${shops}`): Promise<boolean> {
    const first = sql`select from ${table} s where source = ${this.plan.source ?? null} and ${this.isThere} limit 1`;
    return (await jsonRows(this.db, first)).length > 0;
  }

  /** The shops of these sources that meet the condition, in order. */
  async idsIn(sources: (string | null)[], condition = sql`true`, table = sql`${shops}`): Promise<string[]> {
    const named = sql`s.source = any(${sql.param(sources.filter((source) => source !== null))}::text[])`;
    const ids = sql`select array_agg(id::text order by id) as ids from ${table} s
      where (${named} ${sql`or s.source is null`.if(sources.includes(null))}) and ${this.isThere} and (${condition})`;
    return (await jsonRows<{ ids: string[] | null }>(this.db, ids))[0]?.ids ?? [];
  }

  /** What these shops, living or deleted, are known by, in the order of their ids. */
  traitsOf(ids: string[]): Promise<Values[]> {
    const columns = sql`external_id, name, latitude, longitude, location_accuracy, address, city, postal_code, attributes`;
    return jsonRows<{ traits: Values }>(
      this.db,
      sql`select traits || jsonb_build_object('id', id::text, 'source', source, 'imported_values', imported_values) as traits from (
          select id, source, imported_values, (select to_jsonb(t) from (select ${columns}) t) as traits
          from ${shops} where id = any(${idsParam(ids)})
          union all
          select id, coalesce(d.source, v.before ->> 'source'), d.imported_values, coalesce(d.traits, breakwater.shop_traits(v.before))
          from unnest(${idsParam(ids.filter((id) => id < '0'))}) given (id)
          left join lateral (select source, imported_values, traits from breakwater.deleted_shops where id = -given.id) d on true
          left join lateral (select ${beforeOf('v')} as before from ${revisions} v where shop_id = -given.id and kind = 'DELETED' order by id desc limit 1) v on true
        ) s order by abs(id)`,
    ).then((rows) => rows.map(({ traits }) => traits));
  }

  /** Those of these ids that shops have. */
  async taken(ids: unknown[]): Promise<string[]> {
    const found = sql`select id::text from ${shops} s where id = any(${idsParam(ids)}) and ${this.isThere}`;
    return (await jsonRows<{ id: string }>(this.db, found)).map(({ id }) => id);
  }

  /** The other source that has the most of these ids. */
  async likeliestSource(externalIds: unknown[]): Promise<{ source: string; count: number } | undefined> {
    const sources = sql`select source, count(*) from ${shops} s where external_id = any(${sql.param(externalIds)}::text[])
      and source <> ${this.plan.source ?? null} and ${this.isThere} group by 1 order by 2 desc, 1 limit 1`;
    return (await jsonRows<{ source: string; count: number }>(this.db, sources))[0];
  }
}

/** The shops that differ from the columns given with their `id`. With `lock`, no edit can slip in before the update. */
export function differingShops(tx: Db, given: Values[], lock: boolean): Promise<Values[]> {
  return jsonRows(
    tx,
    sql`select ${listOf([...OWN_COLUMNS, ...WRITTEN_COLUMNS])}
      from jsonb_array_elements(${jsonParam(given)}) given (columns) join ${shops} s on s.id = (columns ->> 'id')::bigint
      where s.id = any(${idsParam(given.map(({ id }) => id))}) and jsonb_populate_record(s, columns) is distinct from s
      ${sql`for no key update of s`.if(lock)}`,
  );
}
