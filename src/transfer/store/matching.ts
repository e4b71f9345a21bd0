import { type SQL, sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import { parseExactJson } from '../files/exact-json.js';
import type { Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import {
  asImported,
  BY_REREAD_ID,
  EXPORT_PASSES,
  FEED_PASSES,
  likeness,
  type Pass,
  record,
} from './match-keys.js';
import { rereadAttributes } from './reread.js';
import { jsonParam } from './sql.js';
import { IS_NEW, isExported, type Sources, type Staging } from './staging.js';
import { SLICE_ROWS, type Slice, type SlicedQuery, type Steps } from './steps.js';

/**
 * Finds shops for the staged records whose id found none. A shop in
 * `breakwater.deleted_shops` is found too, and shows as the negative of its id.
 */
export async function matchRemaining(staging: Staging, plan: ImportPlan, sources: Sources): Promise<void> {
  const { steps } = staging;
  const hasNew = async (): Promise<boolean> =>
    (await steps.db.$count(sql`(select from import_rows r where ${IS_NEW} limit 1) new`)) > 0;
  if (!(await hasNew())) return;
  await steps.db.execute(sql`update import_rows r set shop_id = -s.id from breakwater.deleted_shops s
    where ${IS_NEW} and (s.source, s.external_id) = (r.source, r.external_id)`);
  if ((await collectCandidates(staging, plan, sources)) === 0) return;
  const isReread = plan.kind === 'feed' && (await rereadCandidates(steps, plan));
  const passes = plan.kind === 'feed' ? FEED_PASSES : EXPORT_PASSES;

  for (const pass of isReread ? [BY_REREAD_ID, ...passes] : passes) {
    if (!(await hasNew())) return;
    await pairOff(staging, pass);
  }
}

/** Lookalikes pair off in order. The offsets keep Postgres from computing a value at each of its uses. */
async function pairOff(staging: Staging, { recordKey, version, shopKey }: Pass): Promise<void> {
  const { steps } = staging;
  const records: SlicedQuery = {
    slices: staging.slices(IS_NEW, SLICE_ROWS.compared),
    select: (slice) => sql`select line, coalesce(source, '') as source, ${recordKey} collate "C" as key
      from import_rows r where ${IS_NEW} and ${slice}`,
  };
  const candidates: SlicedQuery = {
    slices: candidateSlices(steps),
    select: (slice) => sql`select id, source, (${shopKey}) collate "C" as key
      from (
        select id, source, ${version} as shop from import_candidates
        where ${slice} and not exists (select from import_rows where shop_id = id) offset 0
      ) c offset 0`,
  };
  for await (const [someRecords, someCandidates] of steps.byKey(records, candidates)) {
    await steps.db.execute(sql`with pairs as (
        select line, id from (
          select *, row_number() over (partition by source, key order by line) as place from ${someRecords} keyed
        ) records join (
          select *, row_number() over (partition by source, key order by abs(id)) as place from ${someCandidates} keyed
          where key is not null
        ) candidates using (source, key, place) order by line
      )
      update import_rows r set shop_id = pairs.id from pairs where r.line = pairs.line and r.fields is not null`);
  }
}

function candidateSlices(steps: Steps): AsyncGenerator<Slice> {
  return steps.slices(sql`n`, sql`import_candidates where true`, SLICE_ROWS.compared);
}

/** The records without an id that look like an earlier one. */
export async function* twins(staging: Staging): AsyncGenerator<{ line: number; first: number }> {
  const { steps } = staging;
  const records: SlicedQuery = {
    slices: staging.slices(sql`external_id is null`, SLICE_ROWS.compared),
    select: (slice) => sql`select line, source, ${likeness(record)} collate "C" as key
      from import_rows r where external_id is null and fields is not null and ${slice}`,
  };
  await steps.createTable('import_twins', { columns: sql`line int, first int` });
  for await (const [some] of steps.byKey(records)) {
    await steps.db.execute(sql`insert into import_twins select * from (
      select line, min(line) over (partition by source, key) as first from ${some} keyed) ranked where line > first`);
  }
  yield* steps.fetchAll(sql`select * from import_twins order by line`);
}

/** Finds an export's shops whatever was edited in their rows, or in them. Of a row that was copied, the first counts. */
export async function matchExportedIds(staging: Staging, { source }: ImportPlan): Promise<void> {
  for await (const { condition } of staging.slices(IS_NEW, SLICE_ROWS.compared)) {
    await staging.steps.db.execute(sql`update import_rows r set shop_id = found.id from (
        select s.id, min(r.line) as line from import_rows r join ${shops} s on ${isExported('s', source !== undefined)}
        where ${IS_NEW} and ${condition} and not exists (select from import_rows where shop_id = s.id)
        group by s.id
      ) found where r.line = found.line and r.fields is not null and ${condition}`);
  }
}

/** The unmatched shops that have no id to be told by. One whose id was cleared by an edit has left its record. */
async function collectCandidates(
  staging: Staging,
  { kind, mapping }: ImportPlan,
  sources: Sources,
): Promise<number> {
  const { steps } = staging;
  const lacksId =
    kind === 'feed' && !mapping.fields.has('externalId') ? sql`true` : sql`s.external_id is null`;
  const add = (stored: SQL): Promise<unknown> =>
    steps.db.execute(sql`insert into import_candidates (id, source, edited, imported)
      select id, coalesce(source, ''), edited, coalesce(imported_values, '{}') from (${stored}) s
      where ${staging.inSources(sources)} and ${lacksId} and not exists (select from import_rows where shop_id = s.id)
        and (${kind === 'export'} or imported_values -> 'external_id' is null)`);

  await steps.createTable('import_candidates', {
    columns: sql`n int generated always as identity, id bigint, source text, edited jsonb, imported jsonb, reread jsonb default '{}'`,
  });
  if (steps.isSliced) await steps.db.execute(sql`create index on import_candidates (n)`);
  for await (const { condition } of steps.slices(sql`id`, sql`${shops} where true`, SLICE_ROWS.compared)) {
    await add(sql`select id, source, external_id, imported_values, breakwater.shop_traits(to_jsonb(s)) as edited from (
      select id, source, external_id, imported_values, name, latitude, longitude, address, city, postal_code, attributes
      from ${shops} where ${condition}) s`);
  }
  await add(
    sql`select -id as id, source, external_id, imported_values, traits as edited from breakwater.deleted_shops`,
  );
  await steps.db.execute(sql`create index on import_candidates (id)`);
  await steps.analyze(sql`import_candidates (n, id, source)`);
  return steps.db.$count(sql`import_candidates`);
}

/** An earlier import left in the attributes each column that it did not recognise, perhaps the id. Tells if any had one. */
async function rereadCandidates(steps: Steps, plan: ImportPlan): Promise<boolean> {
  const keys = [...plan.mapping.fields.values()].flat(2).map(([key]) => key);
  let isAny = false;
  for await (const { condition } of candidateSlices(steps)) {
    const candidates = sql`select id::text, (${asImported})::text as shop from import_candidates where ${condition}
      and (${asImported}) -> 'attributes' ?| ${sql.param(keys)}::text[]`;
    for await (const page of steps.fetchPages<{ id: string; shop: string }>(candidates)) {
      const found = page.map(({ id, shop }) => ({
        id,
        reread: rereadAttributes(parseExactJson(shop) as Values, plan),
      }));
      await steps.db.execute(sql`update import_candidates c set reread = found.reread
        from jsonb_to_recordset(${jsonParam(found)}) found (id bigint, reread jsonb)
        where c.id = found.id and c.id = any(${sql.param(page.map(({ id }) => id))}::bigint[])`);
      isAny = true;
    }
  }
  return isAny;
}
