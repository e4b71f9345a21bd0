import { FIELDS, type Field } from './mapping/column-names.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { hasValue, Rejection, type ShopRow } from './rows/shop-row.js';
import type { CategoryStore } from './store/category-store.js';
import { type Sources, type StagedRow, type Staging, toColumns } from './store/staging.js';

/** A report counts each of these under the field that it is a way to give. */
const COUNTED_AS: Partial<Record<string, Field>> = {
  categoryKeys: 'categories',
  street: 'address',
  houseNumber: 'address',
  latitude: 'location',
  longitude: 'location',
};
export const countedAs = (field: Field): Field => COUNTED_AS[field] ?? field;
/** Each field's bit in the `filled` of a staged row. */
export const BITS = new Map<string, number>(
  FIELDS.map((field) => [field, 1 << FIELDS.indexOf(countedAs(field))]),
);

/** What reading the file found. */
export interface Staged {
  lastLine: number;
  sources: Sources;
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
  let [lastLine, unidentified] = [0, 0];

  for await (const records of plan.file.records(onProgress)) {
    const batch: StagedRow[] = [];
    for (const record of records) {
      const { line } = record;
      const row = 'problem' in record ? new Rejection(record.problem) : plan.readRow(record.values);
      lastLine = line;
      if (row instanceof Rejection) {
        report.note('rejected', line, row.reason);
        if (row.externalId && plan.source) batch.push([line, plan.source, row.externalId, null]);
        // In an export, a spreadsheet may have respelt that id.
        if (!row.externalId || plan.kind === 'export') unidentified++;
        continue;
      }
      for (const misfit of row.misfits) report.note('misfit', line, misfit);
      const fields = toColumns(row.fields);
      if (row.categories)
        fields.category_ids =
          categories.idsOf(row.categories) ??
          (plan.kind === 'export'
            ? categories.propose(row.categories)
            : await categories.createFor(row.categories));
      sources.add(row.source);
      const staged: StagedRow = [line, row.source, row.externalId, filledIn(row), fields];
      if (row.identity) staged[5] = toColumns(row.identity);
      batch.push(staged);
    }
    await staging.add(batch);
  }
  await staging.flush();
  return { lastLine, sources: [...sources], unidentified };
}

function filledIn({ externalId, categories, fields }: ShopRow): number {
  const bit = (field: string, value: unknown): number => (hasValue(value) ? (BITS.get(field) ?? 0) : 0);
  let bits = bit('externalId', externalId) | bit('categories', categories?.values);
  for (const field in fields) bits |= bit(field, fields[field]);
  return bits;
}
