import { z } from 'zod';
import { quote } from '../base/errors.js';
import { categoryFields } from '../catalog/validation.js';
import type { Db } from '../db/database.js';
import type { Path, Values } from './files/record-file.js';
import { findColumn } from './mapping/mapping.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { type Misfit, parseJson, readCode, readNumber, readText, unguardFormula } from './rows/cells.js';
import { fitting, RecordReader } from './rows/record-reader.js';
import { isSpreadsheetSpelling } from './rows/spreadsheet.js';
import { CategoryStore, isExportedName, type StoredCategory } from './store/category-store.js';
import { merge, noteEdits } from './store/merge.js';

interface CategoryRow {
  id: string | undefined;
  /** How shops' files refer to it. */
  key: string | null;
  fields: Values & { name: string };
  isExport: boolean;
  isTyped: boolean;
  /** What the row held before anyone edited the file. */
  asExported: (Values & { name: string }) | undefined;
}

const AS_EXPORTED = z
  .tuple([z.string(), z.string().nullable(), z.number()])
  .transform(([name, icon, sort]) => ({ name, icon, sort }));

/** Imports hm-dianping's types file, or the output of `export --categories`. */
export async function importCategories(db: Db, plan: ImportPlan, report: Report): Promise<void> {
  const { file, options } = plan;
  const store = await CategoryStore.load(db, plan, report);
  const seen = new Map<string, number>();

  const rows = new Map<number, CategoryRow>();
  for await (const records of file.records()) {
    for (const record of records) {
      const row = 'problem' in record ? record.problem : readCategory(record.values, file.columns);
      if (typeof row === 'string') report.note('rejected', record.line, row);
      else rows.set(record.line, row);
    }
  }
  // Deleted ones are found first, since creating a category moves the sequence on.
  const isOfThisCatalog = [...rows.values()].some((row) => exportedFrom(row, store));
  for (const [line, { id, isExport, fields }] of isOfThisCatalog && !options.restore && !options.keepIds
    ? rows
    : []) {
    if (
      !isExport ||
      !id ||
      store.withId(id) ||
      store.named(fields.name) ||
      !(await store.hasGivenOut(db, id))
    )
      continue;
    report.note('keptDeleted', line, `it is category ${id}, which was deleted since the export`);
    rows.delete(line);
  }

  for (const [line, row] of rows) {
    const first = seen.get(row.id ?? row.fields.name);
    const problem = first ? `it repeats ${file.unit} ${first}` : await save(row, line);
    if (problem) report.note('rejected', line, problem);
    else seen.set(row.id ?? row.fields.name, line);
  }

  /** Returns why it could not be saved, if it could not. */
  async function save(row: CategoryRow, line: number): Promise<string | undefined> {
    const { dryRun, keepIds } = options;
    const { id, key, isExport, isTyped, asExported } = row;
    const original = exportedFrom(row, store);
    const fields = { ...row.fields };
    // A spreadsheet's spelling of what was exported is no edit.
    for (const [field, value] of Object.entries(asExported ?? {}))
      if (field in fields && isSpreadsheetSpelling(fields[field], value)) fields[field] = value;
    const namesake = store.named(fields.name);
    const stored = original ?? (key ? store.keyed(key) : undefined) ?? namesake;
    const list = (action: 'create' | 'update', changed: Values): void => {
      const changes = Object.keys(changed).map((field) => ({
        field,
        before: stored?.[field],
        after: changed[field],
      }));
      const names = { id: stored?.id ?? null, externalId: null, name: fields.name };
      if (dryRun) report.list({ action, line, ...names, fields: changes });
    };
    if (!stored) {
      if (!isExport && key && store.staysDeleted(key)) return undefined;
      list('create', fields);
      await store.create(db, { id, ...fields, import_key: key, imported_values: fields });
      report.created++;
      return undefined;
    }
    // What differs in an export is an edit. It leaves what a file last said, so that the edit outlasts that file.
    const base = isExport ? (keepIds ? {} : asExported) : stored.imported_values;
    const merged = merge(stored, base ?? {}, fields);
    const { changes } = merged;
    if (isExport && !isTyped && !base && Object.keys(changes).length > 0) {
      const differing = Object.keys(changes).map(quote).join(', ');
      const reason = `it differs from category ${stored.id} in ${differing}, and has no "asExported" to tell an edit from a later change`;
      report.note('outdated', line, `${reason}. Export again, and repeat the edits`);
      return undefined;
    }
    const keyIsTaken =
      !original && key !== null && key !== stored.import_key && stored.import_key?.startsWith('id:');
    if (keyIsTaken || ('name' in changes && namesake && namesake !== stored)) {
      return `another category is already named ${quote(fields.name)}`;
    }

    noteEdits(merged, `category ${stored.id}`, line, report);
    if (key !== null && key !== stored.import_key && !(original && stored.import_key))
      changes.import_key = key;
    if (Object.keys(changes).length === 0) report.unchanged++;
    else {
      list('update', changes);
      await store.update(db, stored, isExport ? changes : { ...changes, imported_values: fields });
      report.updated++;
    }
    return undefined;
  }
}

/** The category that a row of an export is of, if it is here under the same id. */
function exportedFrom(row: CategoryRow, store: CategoryStore): StoredCategory | undefined {
  const { id, isExport, asExported, fields } = row;
  const category = isExport && id ? store.withId(id) : undefined;
  return category && isExportedName((asExported ?? fields).name, category) ? category : undefined;
}

/** The row, or why it cannot be imported. A category has no attributes to keep a misfit in. */
function readCategory(values: Values, columns: readonly Path[]): CategoryRow | string {
  const record = new RecordReader(values);
  const isExport = ['importKey', 'asExported'].some((name) => findColumn(columns, name));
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
  // A row without an id was typed, or copied from another.
  const isTyped = id === undefined && findColumn(columns, 'id') !== undefined;
  const asExported = isTyped
    ? undefined
    : AS_EXPORTED.safeParse(take('asExported', (cell) => parseJson(String(cell)))).data;
  const key = (isExport ? exportedKey : id && `id:${id}`) ?? null;
  return { id, key, fields, isExport, isTyped, asExported };
}
