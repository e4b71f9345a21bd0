import type { OnProgress } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import type { Report } from '../report.js';
import { Rejection } from '../rows/shop-row.js';
import type { CategoryStore } from '../store/category-store.js';
import { type ShopRecord, toColumns } from '../store/columns.js';
import type { Matching } from './matching.js';

/** Of about 64 KB each. Large records make a smaller batch. */
const BATCH_PIECES = 32;

/** Gives the file's records to `matching`. Counts the rejected ones whose shop is unknown, and may therefore look missing. */
export async function readRecords(
  plan: ImportPlan,
  matching: Matching,
  categories: CategoryStore,
  report: Report,
  onProgress: OnProgress,
): Promise<{ lastLine: number; unidentified: number }> {
  const rejected: ShopRecord[] = [];
  let [batch, pieces, lastLine, unidentified] = [[] as ShopRecord[], 0, 0, 0];
  let matched = Promise.resolve();

  for await (const records of plan.file.records(onProgress)) {
    for (const record of records) {
      const { line } = record;
      const row = 'problem' in record ? new Rejection(record.problem) : plan.readRow(record.values);
      lastLine = line;
      if (row instanceof Rejection) {
        report.note('rejected', line, row.reason);
        if (row.externalId && plan.source)
          rejected.push({ line, source: plan.source, external_id: row.externalId, fields: {} });
        // In an export, a spreadsheet may have respelt that id.
        if (!row.externalId || plan.kind === 'export') unidentified++;
        continue;
      }
      for (const misfit of row.misfits) report.note('misfit', line, misfit);
      const fields = toColumns(row.fields);
      if (row.categories) fields.category_ids = categories.idsOf(row.categories);
      const identity = row.identity && toColumns(row.identity);
      batch.push({ line, source: row.source, external_id: row.externalId, fields, identity });
    }
    if (batch.length < matching.batchSize && ++pieces < BATCH_PIECES) continue;
    // Postgres looks one batch up while the next is read. Its failure surfaces at the next await of it.
    await matched;
    matched = matching.add(batch);
    matched.catch(() => {});
    [batch, pieces] = [[], 0];
  }
  await matched;
  await matching.add(batch);
  await matching.spare(rejected);
  return { lastLine, unidentified };
}
