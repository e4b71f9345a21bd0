import { sql } from 'drizzle-orm';
import { revisions } from '../../catalog/history/tables.js';
import { shops } from '../../catalog/tables.js';
import type { ImportPlan } from '../plan.js';
import type { Report } from '../report.js';
import { IS_NEW, isExported, type Staging } from './staging.js';
import { SLICE_ROWS } from './steps.js';

// A record whose shop has been deleted has the negative of that shop's id as its `shop_id`.

const IS_DELETED = sql`r.shop_id < 0 and r.fields is not null`;
/** What `breakwater.deleted_shops` knows of that shop, or else the history. */
const TRAITS = sql`coalesce(
  (select traits from breakwater.deleted_shops where id = -r.shop_id),
  (select breakwater.shop_traits(before) from ${revisions} where shop_id = -r.shop_id and kind = 'DELETED' order by id desc limit 1))`;

/** Finds the shops that were deleted since an export. One for a source that has been emptied is a backup, and finds none. */
export async function matchDeletedSince(staging: Staging, plan: ImportPlan): Promise<void> {
  const { db } = staging.steps;
  const deleted = sql`(select shop_id as id, (before ->> 'created_at')::timestamptz as created_at, before ->> 'source' as source
    from ${revisions} where kind = 'DELETED')`;
  for await (const { condition } of staging.slices(IS_NEW, SLICE_ROWS.compared)) {
    await db.execute(sql`update import_rows r set shop_id = -s.id from ${deleted} s
      where ${IS_NEW} and ${condition} and ${isExported('s', plan.source !== undefined)}
        and not exists (select from import_rows where shop_id = s.id)
        and (r.source is null and exists (select from ${shops}) or exists (select from ${shops} where source = r.source))`);
  }
}

/** Drops the records whose shops stay deleted, and makes the others new. A shop that was hidden comes back hidden. */
export async function settleDeleted(
  { steps }: Staging,
  { kind, options }: ImportPlan,
  report: Report,
): Promise<void> {
  const { db } = steps;
  // An export that keeps its ids is a backup being restored.
  const restore = Boolean(options.restore || (kind === 'export' && options.keepIds));
  await steps.createTable('import_deleted', {
    query: sql`select line, -shop_id as id, ${kind === 'feed'} and traits ? 'may_return' as may_return,
        -- A feed may show what a feed has hidden.
        (traits ->> 'hidden')::boolean and fields -> 'hidden' is distinct from 'true'
          and (${kind === 'export'} or traits ->> 'hidden_by_edit' = 'true' or not fields ? 'hidden') as hides
      from import_rows r, ${TRAITS} traits where ${IS_DELETED}`,
  });
  const found = steps.fetchAll<{ line: number; id: string; may_return: boolean; hides: boolean }>(
    sql`select line, id::text, may_return, hides from import_deleted order by line`,
  );
  let isAny = false;
  for await (const { line, id, may_return, hides } of found) {
    isAny = true;
    if (!may_return)
      report.note(
        restore ? 'restored' : 'keptDeleted',
        line,
        `it is shop ${id}, which was deleted ${kind === 'export' ? 'since the export' : 'through the API'}`,
      );
    if (hides && (may_return || restore))
      report.note('keptHidden', line, `it was shop ${id}, which was hidden`);
  }
  if (!isAny) return;

  const comesBack = sql`(d.may_return or ${restore})`;
  await db.execute(
    sql`delete from import_rows r using import_deleted d where ${IS_DELETED} and r.line = d.line and not ${comesBack}`,
  );
  await steps.write((tx) =>
    tx.execute(
      sql`delete from breakwater.deleted_shops where id in (select id from import_deleted d where ${comesBack})`,
    ),
  );
  // It is hidden as by an edit, and so outlasts a file that goes on calling it public.
  await db.execute(sql`update import_rows r set shop_id = null,
      fields = fields || case when d.hides then '{"hidden": true, "imported_values": {"hidden": false}}' else '{}' end::jsonb
    from import_deleted d where ${IS_DELETED} and r.line = d.line`);
}
