import { all, andThen, type MaybePromise } from '../base/time.js';
import type { Cache, CachedQuery, CachedTable, Reads } from '../cache/index.js';
import { type Category, categories, type Shop, shops } from './tables.js';
import { categoryTracking, shopTracking } from './tracking.js';
import { UpdateGroups } from './update-groups.js';

/** Shops and categories as they are cached. */
export class Catalog {
  readonly shops: CachedTable<Shop>;
  readonly categories: CachedTable<Category>;
  readonly updateGroups: UpdateGroups;
  private readonly categoryOrder: CachedQuery<string[]>;

  constructor(cache: Cache, { bloom = true }: { bloom?: boolean } = {}) {
    this.shops = cache.table(shops, { ...shopTracking, bloom, packed: true });
    // The list of all their ids does a filter's work.
    this.categories = cache.table(categories, { ...categoryTracking, bloom: false });
    this.updateGroups = new UpdateGroups(this.shops);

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

  /** An id that no category has costs no query. */
  categoryIfListed(reads: Reads, id: string): MaybePromise<Category | null> {
    return andThen(this.categoryOrder.get(reads, 'all'), (ids) =>
      ids.includes(id) ? this.categories.get(reads, id) : null,
    );
  }

  /** A category may have been deleted since its id was read. */
  existingCategories(reads: Reads, ids: readonly (bigint | string)[]): MaybePromise<Category[]> {
    const found = all(ids.map((id) => this.categories.get(reads, id)));
    return andThen(found, (rows) => rows.filter((row) => row !== null));
  }
}
