import { FIELDS, type Field } from './mapping/column-names.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { hasValue, Rejection, type ShopRow } from './rows/shop-row.js';
import type { CategoryStore } from './store/category-store.js';
import { type Sources, type StagedRow, type Staging, toColumns } from './store/staging.js';

/** What a report counts. Each has a bit in the `filled` of a staged row. */
export const COUNTED_FIELDS = FIELDS.filter(
  (field) => !/^(categoryKeys|street|houseNumber|latitude|longitude)$/.test(field),
);
const BITS = new Map<string, number>(
  COUNTED_FIELDS.map((field, index) => [field === 'location' ? 'latitude' : field, 1 << index]),
);

/** What reading the file found. */
export interface Staged {
  lastLine: number;
  sources: Sources;
  /** The fields that the file has columns for. */
  given: Field[];
  /** Rejected records whose shop is unknown, and may therefore look missing. */
  unidentified: number;
}

/** Reads the file into the staging table, and creates the categories that it names. */
export async function stageRecords(
  plan: ImportPlan,
  staging: Staging,
  categories: CategoryStore,
  report: Report,
  onProgress: (fraction: number) => void,
): Promise<Staged> {
  const sources = new Set<string | null>(plan.source === undefined ? [] : [plan.source]);
  let [lastLine, unidentified, given] = [0, 0, 0];

  for await (const records of plan.file.records(onProgress)) {
    const batch: StagedRow[] = [];
    for (const record of records) {
      const { line } = record;
      const row = 'problem' in record ? new Rejection(record.problem) : plan.readRow(record.values);
      lastLine = line;
      if (row instanceof Rejection) {
        report.note('rejected', line, row.reason);
        if (row.externalId && plan.source) batch.push([line, plan.source, row.externalId, null]);
        else unidentified++;
        continue;
      }
      for (const misfit of row.misfits) report.note('misfit', line, misfit);
      const fields = toColumns(row.fields);
      if (row.categories)
        fields.category_ids =
          categories.idsOf(row.categories) ?? (await categories.createFor(row.categories));
      sources.add(row.source);
      given ||= bitsOf(row, (value) => value !== undefined);
      const staged: StagedRow = [line, row.source, row.externalId, bitsOf(row, hasValue), fields];
      if (row.identity) staged[5] = toColumns(row.identity);
      batch.push(staged);
    }
    await staging.add(batch);
  }
  await staging.flush();
  return {
    lastLine,
    sources: [...sources],
    given: COUNTED_FIELDS.filter((_, index) => given & (1 << index)),
    unidentified,
  };
}

function bitsOf({ externalId, categories, fields }: ShopRow, counts: (value: unknown) => boolean): number {
  let bits = counts(externalId) ? (BITS.get('externalId') as number) : 0;
  if (counts(categories?.values)) bits |= BITS.get('categories') as number;
  for (const field in fields) if (counts(fields[field])) bits |= BITS.get(field) ?? 0;
  return bits;
}
