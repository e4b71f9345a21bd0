import { quote } from '../base/errors.js';
import { ADDRESS_COLUMNS, RECORDED } from '../catalog/history/tables.js';
import type { Db } from '../db/database.js';
import { fold } from '../search/text/fold.js';
import { type Exported, exportedStates, findEdits, isCurrent } from './export-edits.js';
import type { Values } from './files/record-file.js';
import { reread, withoutFound, withValues } from './matching/passes.js';
import type { ImportPlan } from './plan.js';
import type { Change, Report } from './report.js';
import { hasValue } from './rows/shop-row.js';
import type { CategoryStore } from './store/category-store.js';
import { merge, noteEdits } from './store/merge.js';
import type { ShopRecord } from './store/shop-rows.js';
import { differingShops } from './store/stored-shops.js';

/** A record, with its columns in `given`, and the shop that it matched. */
type Pair = Exported & { line: number; given: Values };

/** Works out what each record does to its shop, and tells the report. */
export class ShopChanges {
  constructor(
    private readonly plan: ImportPlan,
    private readonly categories: CategoryStore,
    private readonly report: Report,
  ) {}

  /** For each shop that changes, its id and the columns to set. */
  async updatesFor(tx: Db, records: ShopRecord[], shopOf: Map<number, string>): Promise<Values[]> {
    const { kind, options } = this.plan;
    const all = records.map(({ line, source, external_id, fields, identity = {} }) => {
      return { line, identity, given: { ...fields, ...withValues({ source, external_id }) } };
    });
    const wanted = all.map(({ line, given }) => ({ ...given, id: shopOf.get(line) }));
    const differing = await differingShops(tx, wanted, !options.dryRun);
    const shops = new Map<unknown, Values>(differing.map((shop) => [String(shop.id), withTextIds(shop)]));
    const pairs = all.flatMap((pair) => {
      const shop = shops.get(shopOf.get(pair.line));
      return shop ? [{ ...pair, shop }] : [];
    });
    const states =
      kind === 'feed'
        ? undefined
        : options.keepIds
          ? pairs.map(overwritten)
          : await exportedStates(tx, pairs);
    const updates = pairs.flatMap((pair, index) =>
      states ? this.updateFromExport(pair, states[index]?.map(withTextIds) ?? []) : this.updateFromFeed(pair),
    );
    await this.categories.createProposed(tx, updates);
    return updates;
  }

  private updateFromFeed({ line, shop, given }: Pair): Values[] {
    // To a feed a found position is none, so an empty cell does not erase it and a given one replaces no edit.
    const { latitude, longitude: _, ...unplaced } = given;
    const file = shop.location_accuracy && !hasValue(latitude) ? unplaced : given;
    const merged = merge(withoutFound(shop), this.lastImported(shop), file, this.plan.speaksFor);
    noteEdits(merged, `shop ${shop.id}`, line, this.report);
    const { changes, importedValues } = merged;
    const imported_values = Object.keys(importedValues).length > 0 ? importedValues : null;
    return this.update(line, shop, changes).map((update) => ({ ...update, imported_values }));
  }

  /** Its changes are edits, which a trigger remembers as it does any other. */
  private updateFromExport({ line, shop, given }: Pair, states: Values[]): Values[] {
    const { categories, plan, report } = this;
    const known = states.length > 0 ? states : [shop];
    const { exported, saved } = findEdits(given, known, categories, plan.file.isTable);
    const merged = merge(shop, exported, saved, plan.speaksFor);
    const { changes } = merged;
    if (states.length === 0 && Object.keys(changes).length > 0) {
      const kept = `shop ${shop.id} keeps its ${Object.keys(changes).map(quote).join(', ')}`;
      report.note('outdated', line, `${kept}, since what was exported is not known`);
      return [];
    }
    const idsIn = (values: Values): string[] => (values.category_ids ?? []) as string[];
    const isRenamed = (id: string): unknown =>
      !idsIn(given).includes(id) && categories.withId(id)?.former_names;
    if (idsIn(saved).some(isRenamed)) merged.kept.push('category name');
    noteEdits(merged, `shop ${shop.id}`, line, report);
    changes.category_ids &&= [...new Set(idsIn(changes))].filter((id) => categories.withId(id));
    return this.update(line, shop, changes);
  }

  private update(line: number, shop: Values, changes: Values): Values[] {
    if (Object.keys(changes).length === 0) return [];
    // A file that moves a shop gives its position. A backup also restores how that was found.
    if ('latitude' in changes && shop.location_accuracy && !this.plan.options.keepIds)
      changes.location_accuracy ??= null;
    this.notePosition(line, shop, changes);
    const external_id = changes.external_id ?? shop.external_id;
    if (this.plan.options.dryRun) this.list('update', line, { ...shop, external_id }, changes);
    return [{ id: shop.id, ...changes }];
  }

  /** A trigger drops a found position when the address changes. A given one stays, and may now be wrong. */
  private notePosition(line: number, shop: Values, changes: Values): void {
    const changed = ADDRESS_COLUMNS.filter((column) => column in changes);
    const stays = !('latitude' in changes) && !(shop.location_accuracy && changed.length > 0);
    const [had, has] = [shop.latitude, stays ? shop.latitude : changes.latitude].map(hasValue);
    this.report.withoutPosition += Number(had) - Number(has);
    const isMoved = (column: string): boolean =>
      Boolean(shop[column] && changes[column]) && fold(`${shop[column]}`) !== fold(`${changes[column]}`);
    if (stays && had && changed.some(isMoved))
      this.report.note('positionKept', line, `shop ${shop.id} has a new address, and its old position`);
  }

  listCreated(records: ShopRecord[]): void {
    for (const { line, fields } of records.slice(0, this.report.maxChanges)) {
      const { id: _id, source: _source, external_id, ...values } = fields;
      this.list('create', line, { name: values.name, external_id }, withValues(values));
    }
  }

  listDeleted(shops: Values[]): void {
    for (const shop of shops) this.list('delete', null, shop, {});
  }

  /** What the file last said of the edited columns. A value that was not recognised then is in the attributes. */
  private lastImported(shop: Values): Values {
    const imported = withTextIds((shop.imported_values ?? {}) as Values);
    if (imported.category_ids)
      imported.category_ids = (imported.category_ids as string[]).filter((id) => this.categories.withId(id));
    const unknown = Object.keys(imported).filter((column) => imported[column] === null);
    if (unknown.length === 0) return imported;
    const found = reread({ ...shop, ...imported }, this.plan);
    return { ...imported, ...Object.fromEntries(unknown.map((column) => [column, found[column] ?? null])) };
  }

  private list(action: Change['action'], line: number | null, shop: Values, after: Values): void {
    const before = action === 'update' ? shop : undefined;
    const fields = [...RECORDED.keys()]
      .filter((column) => column in after)
      .flatMap((column) => this.differences(column, before?.[column], after[column]))
      .map((change) => (before ? change : { field: change.field, after: change.after }));
    const text = (value: unknown): string | null => (hasValue(value) ? String(value) : null);
    const names = { id: text(shop.id), externalId: text(shop.external_id), name: text(shop.name) };
    this.report.list({ action, line, ...names, fields });
  }

  /** In the terms of a file: categories by name, and each attribute by itself. */
  private differences(column: string, before: unknown, after: unknown): Change['fields'] {
    const names = (ids: unknown): unknown[] =>
      ((ids ?? []) as string[]).map((id) => this.categories.withId(id)?.name);
    if (column === 'category_ids')
      return [{ field: 'categories', before: names(before), after: names(after) }];
    if (column !== 'attributes') return [{ field: RECORDED.get(column) as string, before, after }];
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

/** A backup replaces all but the edits to what a feed gave. An older one must not show a hidden shop all the same. */
function overwritten(pair: Pair): Values[] {
  const { shop } = pair;
  return [isCurrent(pair) ? shop : { ...shop, ...(shop.imported_values as Values), hidden: false }];
}

function withTextIds(values: Values): Values {
  const ids = values.category_ids;
  return Array.isArray(ids) ? { ...values, category_ids: ids.map(String) } : values;
}
