import type { MaybePromise } from '../../base/time.js';
import type { CachedQuery, CachedTable, Reads } from '../../cache/index.js';
import { Tree } from '../cells/tree.js';
import type { Category, Shop } from '../tables.js';
import { collectionsOf } from '../tracking.js';
import { CategoryWords } from './category-words.js';
import { CLUSTERS, type Cluster, clustersThatFit, type MapView } from './clusters.js';
import { COUNT } from './count.js';
import { FACET, type FacetName, type ValueCounts } from './facets.js';
import { type Filter, withoutOrigin } from './filter.js';
import { NAMES, withStems } from './name-stems.js';
import { PAGE } from './page.js';
import { findPlaces, PLACE_READS, type Place, type PlaceSearch } from './places.js';
import { type Answerer, answerer } from './question.js';
import type { Page, Search } from './search.js';

/** Every way to search the shops. Answers hold ids only, so each row is cached once. */
export class Searches {
  readonly tree: Tree;
  readonly page: Answerer<Search, Page>;
  readonly clusters: Answerer<MapView, Cluster[]>;
  private readonly counts: Answerer<{ filter: Filter }, number>;
  private readonly facets: Answerer<{ filter: Filter; facet: FacetName }, ValueCounts>;
  private readonly foundPlaces: CachedQuery<Place[], PlaceSearch>;

  constructor(shops: CachedTable<Shop>, categories: CachedTable<Category>) {
    this.tree = new Tree(shops);
    const searchable = { shops, tree: this.tree, categoryWords: new CategoryWords(categories) };
    this.page = withStems(answerer(searchable, NAMES), answerer(searchable, PAGE));
    this.clusters = clustersThatFit(answerer(searchable, CLUSTERS));
    this.counts = answerer(searchable, COUNT);
    this.facets = answerer(searchable, FACET);
    this.foundPlaces = shops.query({
      name: 'places',
      checkReads: false,
      collection: (_search: PlaceSearch) => collectionsOf(PLACE_READS),
      load: (db, searches) => Promise.all(searches.map((search) => findPlaces(db, search))),
    });
  }

  count(reads: Reads, filter: Filter): MaybePromise<number> {
    return this.counts(reads, { filter: withoutOrigin(filter) });
  }

  facet(reads: Reads, filter: Filter, facet: FacetName): MaybePromise<ValueCounts> {
    return this.facets(reads, { filter: withoutOrigin(filter), facet });
  }

  places(reads: Reads, search: PlaceSearch): MaybePromise<Place[]> {
    return search.folded === '' ? [] : this.foundPlaces.get(reads, search);
  }
}
