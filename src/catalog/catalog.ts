import { all, andThen, type MaybePromise } from '../base/time.js';
import type { Cache, CachedQuery, CachedTable, Reads } from '../cache/index.js';
import { Cells } from './cells/cells.js';
import type { Filter } from './search/filters.js';
import type { Page, Search } from './search/search.js';
import { countMatches, countPerCategory, findPage } from './search/search-sql.js';
import { type Category, categories, type Shop, shops } from './tables.js';
import { categoryTracking, collectionsRead, shopTracking } from './tracking.js';
import { UpdateGroups } from './update-groups.js';

/** Shops and categories as they are cached. Lists hold ids only, so each row is cached once. */
export class Catalog {
  readonly shops: CachedTable<Shop>;
  readonly categories: CachedTable<Category>;
  readonly cells: Cells;
  readonly updateGroups: UpdateGroups;
  private readonly pages: CachedQuery<Page, Search>;
  private readonly matchCounts: CachedQuery<number, Filter>;
  private readonly categorySizes: CachedQuery<number>;
  private readonly categoryOrder: CachedQuery<string[]>;

  constructor(cache: Cache, { bloom = true }: { bloom?: boolean } = {}) {
    this.shops = cache.table(shops, { ...shopTracking, bloom, packed: true });
    // Clients never ask for a category by id, so there is nothing for a filter to stop.
    this.categories = cache.table(categories, { ...categoryTracking, bloom: false });
    this.cells = new Cells(this.shops);
    this.updateGroups = new UpdateGroups(this.shops);

    this.pages = this.shops.query({
      name: 'page',
      collection: ({ filter, order }: Search) => collectionsRead(filter, order),
      load: (db, searches) => Promise.all(searches.map((search) => findPage(db, search))),
    });
    this.matchCounts = this.shops.query({
      name: 'count',
      collection: (filter: Filter) => collectionsRead(filter),
      load: (db, filters) => Promise.all(filters.map((filter) => countMatches(db, filter))),
    });
    this.categorySizes = this.shops.query({
      name: 'in_category',
      collection: 'category',
      maxBatch: 1000,
      load: countPerCategory,
    });
    this.categoryOrder = this.categories.query({
      name: 'order',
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

  page(reads: Reads, search: Search): MaybePromise<Page> {
    return andThen(this.cells.page(reads, search), (page) => page ?? this.pages.get(reads, search));
  }

  matchCount(reads: Reads, filter: Filter): MaybePromise<number> {
    // Without a radius, `near` counts the same shops wherever it is, so all visitors can share the result.
    const isUnlimited = filter.near && filter.near.radiusMeters === undefined;
    const counted = isUnlimited
      ? { ...filter, near: { latitude: 0, longitude: 0, radiusMeters: undefined } }
      : filter;
    return andThen(
      this.cells.count(reads, counted),
      (count) => count ?? this.matchCounts.get(reads, counted),
    );
  }
}
