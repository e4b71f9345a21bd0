import { quote } from '../base/errors.js';
import { categoryFields } from '../catalog/validation.js';
import type { Path, Values } from './files/record-file.js';
import { findColumn } from './mapping/mapping.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { type Misfit, readCode, readNumber, readText, unguardFormula } from './rows/cells.js';
import { fitting, RecordReader } from './rows/record-reader.js';
import { CategoryStore, isExportedName } from './store/category-store.js';
import { merge, noteEdits } from './store/merge.js';
import type { Steps } from './store/steps.js';

interface CategoryRow {
  id: string | undefined;
  /** How shops' files refer to it. */
  key: string | null;
  fields: Values & { name: string };
  isExport: boolean;
}

/** Imports hm-dianping's types file, or the output of `export --categories`. */
export async function importCategories(
  { db, write }: Steps,
  { file, options }: ImportPlan,
  report: Report,
): Promise<void> {
  const { dryRun = false } = options;
  const store = await CategoryStore.load(db, write, dryRun, report);
  const seen = new Map<string, number>();

  for await (const records of file.records()) {
    for (const record of records) {
      const row = 'problem' in record ? record.problem : readCategory(record.values, file.columns);
      if (typeof row === 'string') {
        report.note('rejected', record.line, row);
        continue;
      }
      const first = seen.get(row.id ?? row.fields.name);
      const problem = first
        ? `it repeats ${file.unit} ${first}`
        : await save(row, record.line, store, report, dryRun);
      if (problem) report.note('rejected', record.line, problem);
      else seen.set(row.id ?? row.fields.name, record.line);
    }
  }
}

/** The row, or why it cannot be imported. A category has no attributes to keep a misfit in. */
function readCategory(values: Values, columns: readonly Path[]): CategoryRow | string {
  const record = new RecordReader(values);
  const isExport = findColumn(columns, 'importKey') !== undefined;
  const text = (value: unknown): string | Misfit =>
    readText(isExport ? unguardFormula(String(value)) : value);
  const take = <T>(name: string, parse: (value: unknown) => T | Misfit): T | null | undefined => {
    const path = findColumn(columns, name);
    return path && record.take([[path]], parse);
  };

  const id = take('id', (value) => fitting(categoryFields.name, readCode(value))) ?? undefined;
  const exportedKey = take('importKey', (value) => fitting(categoryFields.icon, text(value)));
  const name = take('name', (value) => fitting(categoryFields.name, text(value)));
  const icon = take('icon', (value) => fitting(categoryFields.icon, text(value)));
  const sort = take('sort', (value) => fitting(categoryFields.sort, readNumber(value, undefined)));
  if (record.misfits.length > 0 || !name) return record.misfits[0] ?? 'it has no name';
  const fields = {
    name,
    ...(icon !== undefined && { icon }),
    ...(sort !== undefined && { sort: sort ?? 0 }),
  };
  return { id, key: (isExport ? exportedKey : id && `id:${id}`) ?? null, fields, isExport };
}

/** Returns why it could not be saved, if it could not. */
async function save(
  { id, key, fields: given, isExport }: CategoryRow,
  line: number,
  store: CategoryStore,
  report: Report,
  dryRun: boolean,
): Promise<string | undefined> {
  const exported = isExport && id ? store.withId(id) : undefined;
  // Such a name is what was exported, and no edit.
  const original = exported && isExportedName(given.name, exported) ? exported : undefined;
  const fields = original ? { ...given, name: original.name } : given;
  if (original?.former_names?.includes(given.name) && given.name !== original.name)
    report.note('editKept', line, `category ${original.id} keeps its edited "name"`);
  const namesake = store.named(fields.name);
  const stored = (key ? store.keyed(key) : undefined) ?? namesake;
  const list = (action: 'create' | 'update', changed: Values): void => {
    const changes = Object.entries(changed).map(([field, after]) => ({
      field,
      before: stored?.[field],
      after,
    }));
    if (dryRun)
      report.list({
        action,
        line,
        id: stored?.id ?? null,
        externalId: null,
        name: fields.name,
        fields: changes,
      });
  };
  if (!stored) {
    list('create', fields);
    await store.create({ id, ...fields, import_key: key, imported_values: fields });
    report.created++;
    return undefined;
  }
  // What differs in an export is an edit. It leaves what a file last said, so that the edit outlasts that file.
  const merged = merge(stored, isExport ? {} : (stored.imported_values ?? {}), fields);
  const { changes } = merged;
  const keyIsTaken = key !== null && key !== stored.import_key && stored.import_key?.startsWith('id:');
  if (keyIsTaken || ('name' in changes && namesake && namesake !== stored)) {
    return `another category is already named ${quote(fields.name)}`;
  }

  noteEdits(merged, `category ${stored.id}`, line, report);
  if (key !== null && key !== stored.import_key) changes.import_key = key;
  if (Object.keys(changes).length === 0) report.unchanged++;
  else {
    list('update', changes);
    await store.update(stored, isExport ? changes : { ...changes, imported_values: fields });
    report.updated++;
  }
  return undefined;
}
