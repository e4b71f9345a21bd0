import { type SQL, sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import type { Db } from '../../db/database.js';
import { parseExactJson } from '../files/exact-json.js';
import type { Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import { rereadTraits } from './reread.js';
import { fetchAll, fetchPages, jsonParam } from './sql.js';
import { IS_NEW, inSources, type Sources } from './staging.js';

/** Says what a shop is known by, given as JSON. Null matches nothing. */
type Key = (shop: SQL) => SQL;

const name: Key = (shop) => sql`breakwater.fold(${shop} ->> 'name')`;
const degrees = (shop: SQL, column: string): SQL => sql`round((${shop} ->> ${column}::text)::numeric, 5)`;
const locality: Key = (shop) => sql`${shop} ->> 'city', ${shop} ->> 'postal_code'`;

/** The name with the location, or with the address where there is none. */
const likeness = (shop: SQL, axes: string[] = ['latitude', 'longitude']): SQL =>
  sql`md5(row(${name(shop)}, ${sql.join(
    axes.map((axis) => degrees(shop, axis)),
    sql`, `,
  )},
    case when ${shop} ->> 'latitude' is null then row(${shop} ->> 'address', ${locality(shop)})::text end)::text)`;

/** The same whichever end the house number is at, and however the lines are joined. */
const nameAndAddressWords: Key = (shop) => sql`${name(shop)} || md5(row(${locality(shop)}, array(
  select distinct word from regexp_split_to_table(${shop} ->> 'address', '[,[:space:]]+') word where word <> '' order by 1
))::text)`;

const record = sql`r.fields`;
const candidate = sql`c.shop`;

/** A record and a candidate match if `recordKey` of the one equals `shopKey` of the other, as it stands in `version`. */
interface Pass {
  readonly recordKey: SQL;
  readonly version: SQL;
  readonly shopKey: SQL;
}

const [asEdited, asImported, asReread] = [
  sql`edited`,
  sql`edited || imported`,
  sql`edited || imported || reread`,
];
const alike = (version: SQL): Pass => ({
  recordKey: likeness(record),
  version,
  shopKey: likeness(candidate),
});
const BY_REREAD_ID: Pass = {
  recordKey: sql`r.external_id`,
  version: sql`reread`,
  shopKey: sql`${candidate} ->> 'external_id'`,
};

/** A file knows a shop as it was imported. The last two find one whose location was swapped, or unknown. */
const FEED_PASSES: Pass[] = [
  alike(asImported),
  alike(asEdited),
  alike(asReread),
  {
    ...alike(asImported),
    shopKey: sql`case when ${candidate} ->> 'latitude' is not null then ${likeness(candidate, ['longitude', 'latitude'])} end`,
  },
  {
    recordKey: nameAndAddressWords(record),
    version: asReread,
    shopKey: sql`case when coalesce(abs(${degrees(candidate, 'latitude')}) + abs(${degrees(candidate, 'longitude')}), 0) = 0
      then ${nameAndAddressWords(candidate)} end`,
  },
];
/** An export knows it as it has been edited. */
const EXPORT_PASSES: Pass[] = [alike(asEdited), alike(asImported)];

/**
 * Finds shops for the staged records whose id found none. A shop that was deleted through the API
 * is found too, and shows as the negative of its id.
 */
export async function matchRemaining(db: Db, plan: ImportPlan, sources: Sources): Promise<void> {
  const hasNew = async (): Promise<boolean> =>
    (await db.$count(sql`(select from import_rows r where ${IS_NEW} limit 1) new`)) > 0;
  if (!(await hasNew())) return;
  if (plan.kind === 'export') await matchExportedIds(db);
  await db.execute(sql`update import_rows r set shop_id = -s.id from breakwater.deleted_shops s
    where ${IS_NEW} and (s.source, s.external_id) = (r.source, r.external_id)`);
  if ((await collectCandidates(db, plan, sources)) === 0) return;
  const isReread = plan.kind === 'feed' && (await rereadCandidates(db, plan));
  const passes = plan.kind === 'feed' ? FEED_PASSES : EXPORT_PASSES;

  for (const { recordKey, version, shopKey } of isReread ? [BY_REREAD_ID, ...passes] : passes) {
    if (!(await hasNew())) return;
    // Lookalikes pair off in order. The offsets keep Postgres from computing a value at each of its uses.
    await db.execute(sql`with pairs as (
        select line, id from (
          select *, row_number() over (partition by source, key order by line) as place
          from (select line, coalesce(source, '') as source, ${recordKey} collate "C" as key from import_rows r where ${IS_NEW}) keyed
        ) records join (
          select *, row_number() over (partition by source, key order by abs(id)) as place
          from (
            select id, source, (${shopKey}) collate "C" as key
            from (
              select id, source, ${version} as shop from import_candidates
              where not exists (select from import_rows where shop_id = id) offset 0
            ) c offset 0
          ) keyed where key is not null
        ) candidates using (source, key, place) order by line
      )
      update import_rows r set shop_id = pairs.id from pairs where r.line = pairs.line and r.fields is not null`);
  }
}

/** The records without an id that look like an earlier one. */
export function twins(db: Db): AsyncGenerator<{ line: number; first: number }> {
  return fetchAll(
    db,
    sql`select * from (
      select line, min(line) over (partition by source, ${likeness(record)} collate "C") as first
      from import_rows r where external_id is null and fields is not null
    ) ranked where line > first order by line`,
  );
}

/** Lists the records of deleted shops. Then it makes them new, or else drops them. */
export async function* settleDeleted(db: Db, restore: boolean): AsyncGenerator<{ line: number; id: string }> {
  const isDeleted = sql`shop_id < 0 and fields is not null`;
  yield* fetchAll(
    db,
    sql`select line, (-shop_id)::text as id from import_rows where ${isDeleted} order by line`,
  );
  if (!restore) return void (await db.execute(sql`delete from import_rows where ${isDeleted}`));
  await db.execute(
    sql`delete from breakwater.deleted_shops where id in (select -shop_id from import_rows where ${isDeleted})`,
  );
  await db.execute(sql`update import_rows set shop_id = null where ${isDeleted}`);
}

/** The time of creation shows that an id is of this catalogue. So a shop is found whatever was edited in its row. */
async function matchExportedIds(db: Db): Promise<void> {
  await db.execute(sql`update import_rows r set shop_id = found.id from (
      select s.id, min(r.line) as line from import_rows r join ${shops} s on s.id = (r.identity ->> 'id')::bigint
      where ${IS_NEW} and s.created_at = (r.identity ->> 'created_at')::timestamptz and s.source is not distinct from r.source
        and not exists (select from import_rows where shop_id = s.id)
      group by s.id
    ) found where r.line = found.line and r.fields is not null`);
}

/** The unmatched shops that have no id to be told by. One whose id was cleared by an edit has left its record. */
async function collectCandidates(db: Db, { kind, mapping }: ImportPlan, sources: Sources): Promise<number> {
  const lacksId =
    kind === 'feed' && !mapping.fields.has('externalId')
      ? sql`true`
      : sql`(s.external_id is null or s.external_id like '="%"')`;
  await db.execute(sql`create temp table import_candidates on commit drop as
    select id, coalesce(source, '') as source, edited, coalesce(imported_values, '{}') as imported, '{}'::jsonb as reread from (
      select id, source, external_id, imported_values, breakwater.shop_traits(to_jsonb(s)) as edited
      from (select id, source, external_id, imported_values, name, latitude, longitude, address, city, postal_code, attributes from ${shops}) s
      union all
      select -id, source, external_id, imported_values, traits from breakwater.deleted_shops
    ) s
    where ${inSources(sources)} and ${lacksId} and not exists (select from import_rows where shop_id = s.id)
      and (${kind === 'export'} or imported_values -> 'external_id' is null)`);
  await db.execute(sql`create index on import_candidates (id)`);
  await db.execute(sql`analyze import_candidates (id, source)`);
  return db.$count(sql`import_candidates`);
}

/** An earlier import left in the attributes each column that it did not recognise, perhaps the id. Tells if any had one. */
async function rereadCandidates(db: Db, plan: ImportPlan): Promise<boolean> {
  const keys = [...plan.mapping.fields.values()].flat(2).map(([key]) => key);
  const candidates = sql`select id::text, (${asImported})::text as shop from import_candidates
    where (${asImported}) -> 'attributes' ?| ${sql.param(keys)}::text[] or edited ->> 'external_id' like '="%"'`;
  let isAny = false;
  for await (const page of fetchPages<{ id: string; shop: string }>(db, candidates)) {
    const found = page.map(({ id, shop }) => ({
      id,
      reread: rereadTraits(parseExactJson(shop) as Values, plan),
    }));
    await db.execute(sql`update import_candidates c set reread = found.reread
      from jsonb_to_recordset(${jsonParam(found)}) found (id bigint, reread jsonb)
      where c.id = found.id and c.id = any(${sql.param(page.map(({ id }) => id))}::bigint[])`);
    isAny = true;
  }
  return isAny;
}
