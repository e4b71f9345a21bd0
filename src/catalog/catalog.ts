import { sql } from 'drizzle-orm';
import { all, andThen, type MaybePromise } from '../base/time.js';
import type { Cache, CachedQuery, CachedTable, Reads } from '../cache/index.js';
import { type Db, rowsOf } from '../db/database.js';
import { onlyColumns } from './search/columns.js';
import { Searches } from './search/searches.js';
import { type Category, categories, type Shop, shops } from './tables.js';
import { categoryTracking, shopTracking } from './tracking.js';
import { UpdateGroups } from './update-groups.js';

/** Shops and categories as they are cached. */
export class Catalog {
  readonly shops: CachedTable<Shop>;
  readonly categories: CachedTable<Category>;
  readonly searches: Searches;
  readonly updateGroups: UpdateGroups;
  private readonly categorySizes: CachedQuery<number>;
  private readonly categoryOrder: CachedQuery<string[]>;

  constructor(cache: Cache, { bloom = true }: { bloom?: boolean } = {}) {
    this.shops = cache.table(shops, { ...shopTracking, bloom, packed: true });
    // Clients never ask for a category by id, so there is nothing for a filter to stop.
    this.categories = cache.table(categories, { ...categoryTracking, bloom: false });
    this.searches = new Searches(this.shops, this.categories);
    this.updateGroups = new UpdateGroups(this.shops);

    this.categorySizes = this.shops.query({
      name: 'in_category',
      checkReads: false,
      collection: 'category',
      maxBatch: 1000,
      load: countPerCategory,
    });
    this.categoryOrder = this.categories.query({
      name: 'order',
      checkReads: false,
      collection: 'list',
      lane: 'lookup',
      async load(db) {
        const rows = await db
          .select({ id: categories.id })
          .from(categories)
          .orderBy(categories.sort, categories.id);
        return [rows.map((row) => String(row.id))];
      },
    });
  }

  allCategories(reads: Reads): MaybePromise<Category[]> {
    return andThen(this.categoryOrder.get(reads, 'all'), (ids) => this.existingCategories(reads, ids));
  }

  /** A category may have been deleted since its id was read. */
  existingCategories(reads: Reads, ids: readonly (bigint | string)[]): MaybePromise<Category[]> {
    const found = all(ids.map((id) => this.categories.get(reads, id)));
    return andThen(found, (rows) => rows.filter((row) => row !== null));
  }

  categorySize(reads: Reads, id: bigint): MaybePromise<number> {
    return this.categorySizes.get(reads, String(id));
  }
}

async function countPerCategory(db: Db, categoryIds: string[]): Promise<number[]> {
  const rows = await rowsOf<{ shops: number }>(
    db,
    sql`select (select count(*)::int from ${onlyColumns([shops.categoryIds, shops.hidden])}
        where category_ids @> array[asked.id] and not hidden) as shops
      from unnest(${sql.param(categoryIds)}::bigint[]) with ordinality as asked(id, place) order by place`,
  );
  return rows.map((row) => row.shops);
}
