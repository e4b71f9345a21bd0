import { sql } from 'drizzle-orm';
import { BreakwaterError, quote } from '../base/errors.js';
import { shops } from '../catalog/tables.js';
import type { Db } from '../db/database.js';
import { parseExactJson } from './files/exact-json.js';
import type { Values } from './files/record-file.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { Rejection, type ShopRow } from './rows/shop-row.js';
import { CategoryStore } from './store/category-store.js';
import { merge } from './store/merge.js';
import { type MatchedRow, type StagedRow, Staging, toColumns } from './store/staging.js';

const BATCH_ROWS = 1000;
/** Statistics are refreshed after a change of this many rows, so that searches use their indexes at once. */
const ANALYZE_ROWS = 1000;

export type Progress = (step: string, fraction: number) => void;

/** What reading the file found. */
interface Staged {
  lastLine: number;
  sources: (string | null)[];
  /** Rejected records whose shop is unknown, and may therefore look missing. */
  unidentified: number;
}

/** Imports a file of shops inside the caller's transaction. */
export async function importShops(
  db: Db,
  plan: ImportPlan,
  report: Report,
  progress: Progress,
): Promise<void> {
  const { dryRun, prune, keepIds = false } = plan.options;
  const staging = await Staging.create(db);
  const staged = await stage(
    plan,
    staging,
    await CategoryStore.load(db, dryRun ?? false, report),
    report,
    progress,
  );

  progress('Matching', 0);
  const { unit } = plan.file;
  for await (const { line, first, id } of staging.removeRepeats()) {
    report.note('rejected', line, `it repeats the id ${quote(id)} of ${unit} ${first}`);
  }
  for await (const { line, first } of staging.match(plan.mapping.layout === 'export')) {
    report.note('twin', line, `it has no id, and the name and location of ${unit} ${first}`);
  }
  const { records, matched, missing, stored } = await staging.counts(staged.sources);
  report.missing = missing;
  report.created = records - matched;
  if (prune && missing > 0) {
    if (!plan.options.force) checkPrune(missing, stored, staged.unidentified);
    report.deleted = missing;
    if (!dryRun) await staging.deleteMissing(staged.sources);
  }

  for await (const rows of staging.differing(!dryRun)) {
    const changes = rows.flatMap((row) => changesOf(row, plan, report));
    report.updated += changes.length;
    if (!dryRun && changes.length > 0) await staging.update(changes);
    progress('Updating', (rows.at(-1)?.line ?? 0) / staged.lastLine);
  }
  report.unchanged = matched - report.updated;

  if (dryRun) return;
  if (report.created > 0)
    await staging.insertNew(keepIds, staged.lastLine, (fraction) => progress('Adding', fraction));
  if (report.created + report.updated + report.deleted > ANALYZE_ROWS)
    await db.execute(sql`analyze ${shops}`);
}

async function stage(
  plan: ImportPlan,
  staging: Staging,
  categories: CategoryStore,
  report: Report,
  progress: Progress,
): Promise<Staged> {
  const sources = new Set<string | null>(plan.source === undefined ? [] : [plan.source]);
  let [lastLine, unidentified] = [0, 0];
  let batch: StagedRow[] = [];
  // Postgres takes in one batch while the next is parsed.
  let sending: Promise<void> = Promise.resolve();

  for await (const record of plan.file.records((fraction) => progress('Reading', fraction))) {
    const { line } = record;
    const row = 'problem' in record ? new Rejection(record.problem) : plan.readRow(record.values);
    lastLine = line;
    if (row instanceof Rejection) {
      report.note('rejected', line, row.reason);
      if (row.externalId && plan.source)
        batch.push({ line, source: plan.source, external_id: row.externalId, fields: null });
      else unidentified++;
      continue;
    }
    for (const misfit of row.misfits) report.note('misfit', line, misfit);
    const fields = toColumns(row.fields);
    if (row.categories) fields.category_ids = await categoryIds(row.categories, categories);
    sources.add(row.source);
    batch.push({
      line,
      source: row.source,
      external_id: row.externalId,
      fields,
      identity: row.identity && toColumns(row.identity),
    });
    if (batch.length < BATCH_ROWS) continue;
    await sending;
    sending = staging.add(batch);
    // Its failure surfaces at the next await of it.
    sending.catch(() => {});
    batch = [];
  }
  await sending;
  await staging.add(batch);
  return { lastLine, sources: [...sources], unidentified };
}

async function categoryIds(
  { by, values }: NonNullable<ShopRow['categories']>,
  store: CategoryStore,
): Promise<string[]> {
  const ids = new Set<string>();
  for (const value of values) ids.add(store.find(by, value) ?? (await store.createFor(by, value)));
  return [...ids];
}

/** The update that one record calls for, if any. */
function changesOf({ line, shop, fields }: MatchedRow, plan: ImportPlan, report: Report): Values[] {
  const current = withTextIds(parseExactJson(shop) as Values);
  const imported = withTextIds((current.imported_values ?? {}) as Values);
  const { changes, importedValues, kept, replaced } = merge(
    current,
    imported,
    parseExactJson(fields) as Values,
    plan.speaksFor,
  );
  const list = (names: string[]): string => names.map(quote).join(', ');
  if (kept.length > 0) report.note('editKept', line, `shop ${current.id} keeps its edited ${list(kept)}`);
  if (replaced.length > 0)
    report.note(
      'editReplaced',
      line,
      `the file changed ${list(replaced)} of shop ${current.id}, which replaces an edit`,
    );
  if (Object.keys(changes).length === 0) return [];
  return [
    {
      id: current.id,
      ...changes,
      imported_values: Object.keys(importedValues).length > 0 ? importedValues : null,
    },
  ];
}

function withTextIds(values: Values): Values {
  return Array.isArray(values.category_ids)
    ? { ...values, category_ids: values.category_ids.map(String) }
    : values;
}

/** A fifth of the source is a large drop. In a small source it takes half, or ten shops. */
function checkPrune(missing: number, stored: number, unidentified: number): void {
  const isLarge = missing > Math.max(stored / 5, Math.min(stored / 2, 10));
  if (!isLarge && unidentified === 0) return;
  const doubt = isLarge
    ? 'which suggests an incomplete file'
    : `and ${unidentified} rejected records may be among them`;
  throw new BreakwaterError(
    'CONFLICT',
    `--prune would delete ${missing} of ${stored} shops, ${doubt}. Add --force to do it anyway.`,
  );
}
