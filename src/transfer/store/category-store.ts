import { sql } from 'drizzle-orm';
import { quote } from '../../base/errors.js';
import { deletedCategories } from '../../catalog/category-deletion.js';
import { categories } from '../../catalog/tables.js';
import { isId } from '../../catalog/validation.js';
import { type Db, rowsOf } from '../../db/database.js';
import type { Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import { OptionError, type Report } from '../report.js';
import type { RowCategories } from '../rows/shop-row.js';
import { isSpreadsheetSpelling } from '../rows/spreadsheet.js';
import { jsonParam } from './sql.js';

/** More new ones than this means that the wrong column was taken for the category. */
const MAX_NEW_CATEGORIES = 10_000;

export interface StoredCategory extends Values {
  id: string;
  name: string;
  icon: string | null;
  sort: number;
  import_key: string | null;
  imported_values: Values | null;
  former_names: string[] | null;
}

type NewCategory = Pick<StoredCategory, 'name' | 'import_key'> & Partial<StoredCategory>;

const UNSET = { icon: null, sort: 0, import_key: null, imported_values: null, former_names: null };

/** Spellings that differ in case, width or a final full stop are one category. */
function nameKey(name: string): string {
  const plain = name.normalize('NFKC').toLowerCase();
  return `name:${plain.replace(/(?<=.)\.$/, '')}`;
}

/** Whether an export may have given the category this name: before a rename, or by way of a spreadsheet. */
export function isExportedName(name: string, category: StoredCategory): boolean {
  return [category.name, ...(category.former_names ?? [])].some((own) => isSpreadsheetSpelling(name, own));
}

/** The categories, as files refer to them. A dry run gives new ones ids that cannot exist, and writes nothing. */
export class CategoryStore {
  private readonly byExactName = new Map<string, StoredCategory>();
  private readonly byName = new Map<string, StoredCategory>();
  private readonly byKey = new Map<string, StoredCategory>();
  private readonly byId = new Map<string, StoredCategory>();
  /** The names of those that staff deleted, by each key that would have found them. */
  private readonly deleted = new Map<string | null, string>();
  private readonly leftOff = new Set<string>();
  /** By the id that each was proposed under: what to create, and then the id that it got. */
  private readonly proposed = new Map<string, NewCategory | string>();

  private constructor(
    private readonly dryRun: boolean,
    private readonly report: Report,
  ) {}

  static async load(db: Db, { kind, source, options }: ImportPlan, report: Report): Promise<CategoryStore> {
    const store = new CategoryStore(options.dryRun ?? false, report);
    if (kind !== 'export' && !options.restore) {
      for (const { name, key } of await deletedCategories(db, kind === 'feed' ? source : undefined))
        store.deleted.set(key, name).set(nameKey(name), name);
    }
    const stored = sql`select id::text, name, icon, sort, import_key, imported_values, former_names from ${categories}`;
    for (const category of await rowsOf<StoredCategory>(db, stored)) store.index(category);
    return store;
  }

  named(name: string): StoredCategory | undefined {
    return this.byExactName.get(name) ?? this.byName.get(nameKey(name));
  }

  keyed(importKey: string): StoredCategory | undefined {
    return this.byKey.get(importKey);
  }

  withId(id: string): StoredCategory | undefined {
    return this.byId.get(id);
  }

  /** Whether staff have deleted the category that had this key. The report is told of each once. */
  staysDeleted(key: string): boolean {
    const name = this.deleted.get(key);
    if (name !== undefined && this.leftOff.size < this.leftOff.add(name).size) {
      const fact = `The category ${quote(name)} was deleted, and stays so. History can bring it back.`;
      this.report.warnings.push({ fact });
    }
    return name !== undefined;
  }

  /** Whether a category has had this id, as far as the role may read the sequence. */
  async hasGivenOut(db: Db, id: string): Promise<boolean> {
    if (!isId(id)) return false;
    const given = sql`(select from pg_get_serial_sequence('categories', 'id') ids where ${id}::bigint <= case
      when has_sequence_privilege(ids, 'select, usage') then pg_sequence_last_value(ids::regclass)
      else (select max(id) from ${categories}) end) given`;
    return (await db.$count(given)) > 0;
  }

  /** The ids of the categories that a shop's row names. A new one is only proposed, since its row may not be written. */
  idsOf({ by, values }: RowCategories): string[] {
    const ids = values.map((value) => this.find(by, value) ?? this.propose(by, value)).filter(Boolean);
    return ids.length > 1 ? [...new Set(ids)] : ids;
  }

  /** Creates the proposed categories that these shops have, and gives the shops their real ids. */
  async createProposed(tx: Db, shops: Values[]): Promise<void> {
    for (const ids of shops.map((shop) => (shop.category_ids ?? []) as string[])) {
      for (const [place, id] of ids.entries()) {
        const proposal = this.proposed.get(id) ?? id;
        ids[place] = typeof proposal === 'string' ? proposal : await this.create(tx, proposal);
        if (typeof proposal === 'string') continue;
        this.proposed.set(id, ids[place]);
        this.report.categoriesCreated++;
      }
    }
  }

  /** A category is found even if it has been renamed since. */
  private find(by: 'name' | 'id', value: string): string | undefined {
    return (by === 'id' ? this.keyed(`id:${value}`) : (this.named(value) ?? this.keyed(nameKey(value))))?.id;
  }

  /** One that is known only by its id is named after it, until a file of categories names it. */
  private propose(by: 'name' | 'id', value: string): string {
    if (this.staysDeleted(by === 'id' ? `id:${value}` : nameKey(value))) return '';
    if (this.proposed.size >= MAX_NEW_CATEGORIES) {
      const fact = `The file has more than ${MAX_NEW_CATEGORIES} new categories, such as ${quote(value)}.`;
      const advice = 'Choose another column with --map categories=COLUMN, or none with --map categories=.';
      throw new OptionError({ fact, option: 'map', advice }, 'BAD_USER_INPUT', { limit: 'categories' });
    }
    let name = by === 'name' ? value : `Type ${value}`;
    while (this.named(name)) name += '*';
    const keyed = { id: value, name, import_key: `id:${value}`, imported_values: { name } };
    const proposal = by === 'id' ? keyed : { name, import_key: nameKey(name) };
    const id = this.impossibleId();
    this.proposed.set(id, proposal);
    this.index({ ...UNSET, ...proposal, id });
    return id;
  }

  /** It gets the id it asks for if that is free. */
  async create(tx: Db, { id: wanted, ...given }: NewCategory): Promise<string> {
    const category = { ...UNSET, ...given, id: this.impossibleId() };
    const { name, icon, sort, import_key, imported_values } = category;
    const id = wanted && isId(wanted) && !this.byId.has(wanted) ? sql`${wanted}::bigint` : sql`default`;
    const insert = sql`insert into ${categories} (id, name, icon, sort, import_key, imported_values)
      values (${id}, ${name}, ${icon}, ${sort}, ${import_key}, nullif(${jsonParam(imported_values)}, 'null')) returning id::text`;
    if (!this.dryRun) Object.assign(category, ...(await rowsOf(tx, insert)));
    this.index(category);
    return category.id;
  }

  async update(tx: Db, category: StoredCategory, changes: Values): Promise<void> {
    this.byExactName.delete(category.name);
    this.byName.delete(nameKey(category.name));
    const { id, name, icon, sort, import_key, imported_values } = Object.assign(category, changes);
    this.index(category);
    if (this.dryRun) return;
    await tx.execute(sql`update ${categories} set name = ${name}, icon = ${icon}, sort = ${sort}, import_key = ${import_key},
      imported_values = ${jsonParam(imported_values ?? {})} where id = ${id}::bigint`);
  }

  private impossibleId(): string {
    return `-${this.byId.size + 1}`;
  }

  private index(category: StoredCategory): void {
    this.byId.set(category.id, category);
    this.byExactName.set(category.name, category);
    this.byName.set(nameKey(category.name), category);
    if (category.import_key) this.byKey.set(category.import_key, category);
  }
}
