import { and, eq, sql } from 'drizzle-orm';
import { BreakwaterError, badInput } from '../base/errors.js';
import type { Db } from '../db/database.js';
import { sqlState } from '../db/errors.js';
import type { Catalog } from './catalog.js';
import { type CategoryInput, categoryColumns, type ShopInput, shopColumns } from './inputs.js';
import { shopAt, updateShop } from './shop-update.js';
import { type Category, categories, type Shop, shops } from './tables.js';

const UNIQUE_VIOLATION = '23505';
const FOREIGN_KEY_VIOLATION = '23503';
/** Always true. It tells a trigger to remember the shop, so that no import brings it back. */
const KEEP_DELETED = sql`set_config('breakwater.keep_deleted', 'on', true) = 'on'`;

/** The catalogue's writes. Each is one statement, so no lock is held across a round trip. */
export class Editor {
  /** `deadline` is on the `performance.now()` clock. */
  constructor(
    private readonly catalog: Catalog,
    private readonly deadline: number,
  ) {}

  createShop(input: ShopInput): Promise<Shop> {
    const columns = shopColumns(input);
    return this.writeShop(undefined, (db) => db.insert(shops).values(columns).returning());
  }

  updateShop(id: string, input: ShopInput, expectedVersion: number | null = null): Promise<Shop> {
    const changes = shopColumns(input);
    return this.catalog.updateGroups.write({ id, expectedVersion, changes, deadline: this.deadline }, () =>
      this.writeShop(id, async (db) => {
        const rows = await updateShop(db, id, expectedVersion, changes);
        return rows.length > 0 ? rows : explainNoShop(db, id, expectedVersion);
      }),
    );
  }

  deleteShop(id: string, expectedVersion: number | null = null): Promise<Shop> {
    return this.writeShop(id, async (db) => {
      const rows = await db
        .delete(shops)
        .where(and(shopAt(id, expectedVersion), KEEP_DELETED))
        .returning();
      return rows.length > 0 ? rows : explainNoShop(db, id, expectedVersion);
    });
  }

  createCategory(input: CategoryInput): Promise<Category> {
    const columns = categoryColumns(input) as typeof categories.$inferInsert;
    return this.writeCategory(undefined, (db) => db.insert(categories).values(columns).returning());
  }

  updateCategory(id: string, input: CategoryInput): Promise<Category> {
    const columns = { sort: sql`${categories.sort}`, ...categoryColumns(input) };
    return this.writeCategory(id, (db) =>
      db
        .update(categories)
        .set(columns)
        .where(eq(categories.id, BigInt(id)))
        .returning(),
    );
  }

  deleteCategory(id: string): Promise<Category> {
    return this.writeCategory(id, (db) =>
      db
        .delete(categories)
        .where(eq(categories.id, BigInt(id)))
        .returning(),
    );
  }

  private async writeShop(key: string | undefined, work: (db: Db) => PromiseLike<Shop[]>): Promise<Shop> {
    try {
      const [shop] = await this.catalog.shops.write(work, { key, deadline: this.deadline });
      return shop as Shop;
    } catch (error) {
      if (sqlState(error) === UNIQUE_VIOLATION)
        throw conflict('Another shop has this source and externalId.');
      if (sqlState(error) === FOREIGN_KEY_VIOLATION)
        throw badInput('categoryIds names a category that does not exist.');
      throw error;
    }
  }

  private async writeCategory(
    key: string | undefined,
    work: (db: Db) => PromiseLike<Category[]>,
  ): Promise<Category> {
    try {
      const [category] = await this.catalog.categories.write(work, { key, deadline: this.deadline });
      if (!category) throw new BreakwaterError('NOT_FOUND', 'There is no category with this id.');
      return category;
    } catch (error) {
      throw sqlState(error) === UNIQUE_VIOLATION ? conflict('Another category has this name.') : error;
    }
  }
}

async function explainNoShop(db: Db, id: string, expectedVersion: number | null): Promise<never> {
  if (expectedVersion !== null) {
    const [shop] = await db.select({ version: shops.version }).from(shops).where(shopAt(id, null));
    if (shop)
      throw conflict(`Expected version ${expectedVersion}, but the shop is at version ${shop.version}.`);
  }
  throw new BreakwaterError('NOT_FOUND', 'There is no shop with this id.');
}

function conflict(message: string): BreakwaterError {
  return new BreakwaterError('CONFLICT', message);
}
