import { quote } from '../base/errors.js';
import { SHOP_FIELDS } from '../catalog/shop-fields.js';
import { parseExactJson } from './files/exact-json.js';
import type { Values } from './files/record-file.js';
import type { ImportPlan } from './plan.js';
import type { Change, Report } from './report.js';
import { isSpreadsheetSpelling } from './rows/cells.js';
import { hasValue } from './rows/shop-row.js';
import type { CategoryStore } from './store/category-store.js';
import { merge, noteEdits } from './store/merge.js';
import { rereadAttributes, withValues } from './store/reread.js';
import { type PendingRow, type Staging, toColumns } from './store/staging.js';

const FIELD_OF_COLUMN = toColumns(
  Object.fromEntries(Object.keys(SHOP_FIELDS).map((field) => [field, field])),
);

/** Works out what each record does to its shop, and tells the report. */
export class ShopChanges {
  constructor(
    private readonly plan: ImportPlan,
    private readonly categories: CategoryStore,
    private readonly report: Report,
  ) {}

  /** The shop's id and the columns to set, if there are any. */
  updateFor({ line, shop, fields, external_id, is_current }: PendingRow): Values | undefined {
    const { kind, options, speaksFor } = this.plan;
    const current = withTextIds(parseExactJson(shop) as Values);
    const given = { ...(parseExactJson(fields) as Values), ...withValues({ external_id }) };
    // Whatever differs in an export of the shop as it is now was edited in the export.
    const imported = is_current ? {} : this.lastImported(current);
    const merged = merge(current, imported, this.withoutSpreadsheetDamage(given, current), speaksFor);
    noteEdits(merged, `shop ${current.id}`, line, this.report);
    const { changes, importedValues, replaced } = merged;
    if (Object.keys(changes).length === 0) return undefined;

    if (is_current === false && kind === 'export' && replaced.length === 0) {
      const columns = Object.keys(changes).map(quote).join(', ');
      this.report.note(
        'outdated',
        line,
        `shop ${current.id} has changed since this export, which now sets its ${columns}`,
      );
    }
    if (options.dryRun) this.list('update', line, { ...current, external_id }, changes, current);
    // The changes of an export are edits, which a trigger remembers as it does any other.
    if (kind === 'export') return { id: current.id, ...changes };
    return {
      id: current.id,
      ...changes,
      imported_values: Object.keys(importedValues).length > 0 ? importedValues : null,
    };
  }

  async listCreated(rows: ReturnType<Staging['newRows']>): Promise<void> {
    for await (const { line, external_id, fields } of rows) {
      const values = parseExactJson(fields) as Values;
      this.list('create', line, { name: values.name, external_id }, withValues(values));
    }
  }

  async listDeleted(shops: ReturnType<Staging['missing']>): Promise<void> {
    for await (const shop of shops) this.list('delete', null, shop, {});
  }

  /** What the file last said of the edited columns. A value that was not recognised then is in the attributes. */
  private lastImported(shop: Values): Values {
    const imported = withTextIds((shop.imported_values ?? {}) as Values);
    // A shop with no source has no such record. An older export must not show it to the public all the same.
    if (this.plan.kind === 'export') return shop.hidden ? { ...imported, hidden: false } : imported;
    const unknown = Object.keys(imported).filter((column) => imported[column] === null);
    if (unknown.length === 0) return imported;
    const found = rereadAttributes({ ...shop, ...imported }, this.plan);
    return { ...imported, ...Object.fromEntries(unknown.map((column) => [column, found[column] ?? null])) };
  }

  private withoutSpreadsheetDamage(given: Values, shop: Values): Values {
    if (this.plan.kind !== 'export' || !this.plan.file.isTable) return given;
    const repaired = Object.keys(given).filter((column) =>
      isSpreadsheetSpelling(given[column], shop[column]),
    );
    return { ...given, ...Object.fromEntries(repaired.map((column) => [column, shop[column]])) };
  }

  private list(
    action: Change['action'],
    line: number | null,
    shop: Values,
    after: Values,
    before?: Values,
  ): void {
    const fields = Object.keys(FIELD_OF_COLUMN)
      .filter((column) => column in after)
      .flatMap((column) => this.differences(column, before?.[column], after[column]))
      .map((change) => (before ? change : { field: change.field, after: change.after }));
    const text = (value: unknown): string | null => (hasValue(value) ? String(value) : null);
    this.report.list({
      action,
      line,
      id: text(shop.id),
      externalId: text(shop.external_id),
      name: text(shop.name),
      fields,
    });
  }

  /** In the terms of a file: categories by name, and each attribute by itself. */
  private differences(column: string, before: unknown, after: unknown): Change['fields'] {
    if (column === 'category_ids') {
      const [old, next] = [before, after].map((ids) =>
        ((ids ?? []) as string[]).map((id) => this.categories.nameOf(id)),
      );
      return [{ field: 'categories', before: old, after: next }];
    }
    if (column !== 'attributes') return [{ field: FIELD_OF_COLUMN[column] as string, before, after }];
    const [old, next] = [new Map(Object.entries(before ?? {})), new Map(Object.entries(after ?? {}))];
    return [...new Set([...old.keys(), ...next.keys()])]
      .map((key) => ({
        field: `attributes.${key}`,
        before: old.get(key) ?? null,
        after: next.get(key) ?? null,
      }))
      .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after));
  }
}

function withTextIds(values: Values): Values {
  return Array.isArray(values.category_ids)
    ? { ...values, category_ids: values.category_ids.map(String) }
    : values;
}
