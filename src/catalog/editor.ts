import { eq, getTableColumns, sql } from 'drizzle-orm';
import { taken } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { sqlState } from '../db/errors.js';
import { signedBy } from './author.js';
import { atVersion, type ChosenShops, deleteAll, explain, updateAll } from './bulk-edits.js';
import type { Catalog } from './catalog.js';
import { CategoryDeletion, noCategory } from './category-deletion.js';
import { revert } from './history/revert.js';
import { Undo, type UndoTotals } from './history/undo.js';
import { type CategoryInput, categoryColumns, onlySetsColumns, type ShopInput, shopEdit } from './inputs.js';
import type { LongWrites } from './long-writes.js';
import { brokenReference } from './references.js';
import { label } from './rules.js';
import { createShop } from './shop-creation.js';
import { updateShop } from './shop-update.js';
import { type Category, categories, type Shop } from './tables.js';
import { check } from './validation.js';

const UNIQUE_VIOLATION = '23505';
const idempotencyKey = label(200).nullish();

/** The catalogue's writes. The common ones are one statement, so that no lock is held across a round trip. */
export class Editor {
  /** The action that its last bulk edit, deletion or undo was. */
  actionId: string | undefined;

  /** History names `author`. `deadline` is on the `performance.now()` clock. */
  constructor(
    private readonly catalog: Catalog,
    private readonly longWrites: LongWrites,
    private readonly author: string,
    private readonly deadline: number,
  ) {}

  async createShop(input: ShopInput, key?: string | null): Promise<Shop> {
    const { columns } = shopEdit(input);
    const checked = check(idempotencyKey, key, 'idempotencyKey') ?? undefined;
    const [shop] = await this.writeShops([], (db) => createShop(db, columns, this.author, checked));
    return shop as Shop;
  }

  /** `chosen` is one shop. */
  async updateShop(
    chosen: ChosenShops,
    input: ShopInput,
    expectedVersion: number | null = null,
  ): Promise<Shop> {
    const { author, deadline } = this;
    const [id] = [...chosen.keys()] as [string];
    const edit = shopEdit(input);
    const write = async (work: (db: Db) => Promise<Shop[]>): Promise<Shop> =>
      (await this.writeShops([id], work))[0] as Shop;
    if (!onlySetsColumns(edit)) return write((db) => updateAll(db, chosen, edit, expectedVersion, author));

    const update = { id, expectedVersion, changes: edit.columns, author, deadline };
    return this.catalog.updateGroups.write(update, () =>
      write(async (db) => {
        const rows = await updateShop(db, update);
        return rows.length > 0 ? rows : explain(db, chosen, atVersion(expectedVersion));
      }),
    );
  }

  /** Gives the shops in the order chosen. */
  async updateShops(chosen: ChosenShops, input: ShopInput): Promise<Shop[]> {
    const ids = [...chosen.keys()];
    const edit = shopEdit(input);
    const rows = await this.writeShops(ids, (db) => updateAll(db, chosen, edit, null, this.author));
    this.actionId = rows[0]?.actionId;
    const byId = new Map(rows.map((shop) => [String(shop.id), shop]));
    return ids.map((id) => byId.get(id) as Shop);
  }

  async deleteShops(chosen: ChosenShops, expectedVersion: number | null = null): Promise<void> {
    const rows = await this.writeShops([...chosen.keys()], (db) =>
      deleteAll(db, chosen, expectedVersion, this.author),
    );
    this.actionId = rows[0]?.actionId;
  }

  /** Gives null if undoing the revision deletes its shop. */
  async revert(revisionId: string): Promise<Shop | null> {
    const [shop] = await this.writeShops([], (db) => revert(db, revisionId, this.author));
    return shop && 'version' in shop ? shop : null;
  }

  async undo(actionId: string): Promise<UndoTotals> {
    const undo = new Undo({ actionId }, this.author);
    await this.runLong(undo);
    return undo.totals;
  }

  createCategory(input: CategoryInput): Promise<Category> {
    const columns = categoryColumns(input) as typeof categories.$inferInsert;
    return this.writeCategory(undefined, (db) =>
      db.insert(categories).values(columns).returning(this.signedCategory()),
    );
  }

  updateCategory(id: string, input: CategoryInput): Promise<Category> {
    const columns = { sort: sql`${categories.sort}`, ...categoryColumns(input) };
    return this.writeCategory(id, (db) =>
      db
        .update(categories)
        .set(columns)
        .where(eq(categories.id, BigInt(id)))
        .returning(this.signedCategory()),
    );
  }

  deleteCategory(id: string): Promise<void> {
    return this.runLong(new CategoryDeletion(id, this.author));
  }

  private async runLong(write: Undo | CategoryDeletion): Promise<void> {
    await this.longWrites.run((tx, size) => write.step(tx, size));
    this.actionId = write.actionId;
  }

  private signedCategory() {
    return { ...getTableColumns(categories), ...signedBy(this.author) };
  }

  /** `ids` are the existing shops that it locks. */
  private async writeShops<Row extends Pick<Shop, 'id'>>(
    ids: string[],
    work: (db: Db) => PromiseLike<Row[]>,
  ): Promise<Row[]> {
    const key = ids.length === 1 ? ids[0] : undefined;
    try {
      return await this.catalog.shops.write(work, { key, deadline: this.deadline });
    } catch (error) {
      if (sqlState(error) === UNIQUE_VIOLATION)
        throw taken('externalId', 'Another shop has this source and externalId.');
      throw brokenReference(error) ?? error;
    }
  }

  private async writeCategory(
    key: string | undefined,
    work: (db: Db) => PromiseLike<Category[]>,
  ): Promise<Category> {
    try {
      const [category] = await this.catalog.categories.write(work, { key, deadline: this.deadline });
      if (!category) throw noCategory();
      return category;
    } catch (error) {
      throw sqlState(error) === UNIQUE_VIOLATION ? taken('name', 'Another category has this name.') : error;
    }
  }
}
