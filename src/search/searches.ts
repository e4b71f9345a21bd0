import { andThen, type MaybePromise } from '../base/time.js';
import type { Cache, Reads, View } from '../cache/index.js';
import type { Catalog } from '../catalog/catalog.js';
import { type Cluster, clustersOf, type MapView } from './answers/clusters.js';
import { correctedTextOf, forgiving } from './answers/corrections.js';
import { countOf, type FacetName, facetOf, type ValueCount } from './answers/counts.js';
import { type Interpretation, interpretationOf } from './answers/interpretation.js';
import { type TownsView, townsOfView } from './answers/map-towns.js';
import { pageOf } from './answers/page.js';
import { type PlaceSearch, type PlaceText, placesOf } from './answers/places.js';
import type { Filter } from './filters.js';
import { CategoryIndex } from './index/category-names.js';
import type { Part } from './index/segment.js';
import { ShopReader } from './index/shop-reader.js';
import { Selection } from './matching/selection.js';
import type { Place } from './places/place.js';
import { ShownShops } from './places/shown-shops.js';
import type { Page, Search } from './search.js';
import { runSearch, type Steps } from './steps.js';
import { UnindexedFilters } from './unindexed.js';
import { categorySizesIn, WatchedIndex } from './watch/index-changes.js';
import type { Questions, Scope } from './watch/questions.js';

export interface SearchOptions {
  publicAttributes: readonly string[];
  /** Past this many, searches are refused and lookups go on. */
  maxShops: number;
}

interface Request {
  readonly reads: Reads;
  /** On the `performance.now()` clock. */
  readonly deadline: number;
  readonly questions?: Questions | undefined;
}

/** Every way to search the shops. Answers hold ids only, so rows take the one read path. */
export class Searches {
  /** For those who watch its changes. Searches read it through its view. */
  index!: WatchedIndex;
  private readonly shops: View<WatchedIndex>;
  private readonly categories: View<CategoryIndex>;
  private readonly unindexed: UnindexedFilters;
  /** All categories are counted in one pass, which is good until the index changes. */
  private readonly categorySizes = new WeakMap<readonly Part[], MaybePromise<Map<string, number>>>();

  /** How each filter's query was read, so that its page, count and facets need to find that out only once. */
  private readonly readings = new WeakMap<Filter, Selection>();

  constructor(cache: Cache, catalog: Catalog, { publicAttributes, maxShops }: SearchOptions) {
    this.shops = cache.view(catalog.shops, (run) => {
      this.index = new WatchedIndex(new ShopReader(run, publicAttributes), maxShops);
      return this.index;
    });
    this.categories = cache.view(catalog.categories, (run) => new CategoryIndex(run));
    this.unindexed = new UnindexedFilters(catalog.shops, publicAttributes);
  }

  get isLoaded(): boolean {
    return this.shops.isLoaded && this.categories.isLoaded;
  }

  async loaded(): Promise<void> {
    await Promise.all([this.shops.loaded, this.categories.loaded]);
  }

  /** Has the index take in its changes now, though no search waits for it. */
  catchUp(): void {
    this.shops.hurry();
  }

  page(request: Request, search: Search): MaybePromise<Page> {
    const isEmpty = ({ hits, hasMore }: Page): boolean => hits.length === 0 && !hasMore;
    return this.answer(request, search, (selection) => pageOf(selection, search), isEmpty);
  }

  count(request: Request, filter: Filter): MaybePromise<number> {
    return this.answer(request, { filter }, countOf, (count) => count === 0);
  }

  correctedQuery(request: Request, filter: Filter): MaybePromise<string | null> {
    if (!filter.query) return null;
    function* ask(selection: Selection): Steps<string | null> {
      const isAsTyped = selection.query === filter.query && !selection.forgivesTypos;
      return isAsTyped ? null : yield* correctedTextOf(selection);
    }
    return this.answer(request, { filter }, ask, () => true);
  }

  facet(request: Request, filter: Filter, facet: FacetName): MaybePromise<ValueCount[]> {
    return this.answer(request, { filter }, (selection) => facetOf(selection, facet), isEmptyList);
  }

  clusters(request: Request, filter: Filter, view: MapView): MaybePromise<Cluster[]> {
    return this.answer(
      request,
      { filter, bounds: view.bounds },
      (selection) => clustersOf(selection, view),
      isEmptyList,
    );
  }

  places(request: Request, search: PlaceSearch): MaybePromise<Place[]> {
    return andThen(this.shops.read(request.reads), ({ parts }) =>
      runSearch(placesOf(parts, search), request.reads, request.deadline),
    );
  }

  interpret(request: Request, text: PlaceText): MaybePromise<Interpretation> {
    return this.ofShownShops(request, (shops) => interpretationOf(shops, text));
  }

  towns(request: Request, view: TownsView): MaybePromise<Place[]> {
    return this.ofShownShops(request, (shops) => townsOfView(shops, view));
  }

  /** Its shops that are not hidden. */
  categorySize(request: Request, id: string): MaybePromise<number> {
    return andThen(this.shops.read(request.reads), ({ parts, version }) => {
      request.questions?.noteCategorySize(id, version);
      const sizes =
        this.categorySizes.get(parts) ?? runSearch(categorySizesIn(parts), parts, Number.POSITIVE_INFINITY);
      this.categorySizes.set(parts, sizes);
      return andThen(sizes, (counts) => counts.get(id) ?? 0);
    });
  }

  private ofShownShops<Answer>(
    { reads, deadline }: Request,
    ask: (shops: ShownShops) => Steps<Answer>,
  ): MaybePromise<Answer> {
    return andThen(this.categories.read(reads), ({ names }) =>
      andThen(this.shops.read(reads), ({ parts }) =>
        runSearch(ask(new ShownShops(parts, names)), reads, deadline),
      ),
    );
  }

  private answer<Answer>(
    { reads, deadline, questions }: Request,
    scope: Scope,
    ask: (selection: Selection) => Steps<Answer>,
    isEmpty: (answer: Answer) => boolean,
  ): MaybePromise<Answer> {
    const { filter } = scope;
    return andThen(this.unindexed.conditionsOf(reads, filter), (conditions) =>
      andThen(filter.query && this.categories.read(reads), (categories) =>
        andThen(this.shops.read(reads), ({ parts, version }) => {
          const selection = new Selection(parts, conditions, categories?.names);
          const steps = this.forgiving(filter, selection, ask, isEmpty);
          return runSearch(questions?.noting(steps, selection, scope, version) ?? steps, reads, deadline);
        }),
      ),
    );
  }

  private *forgiving<Answer>(
    filter: Filter,
    exact: Selection,
    ask: (selection: Selection) => Steps<Answer>,
    isEmpty: (answer: Answer) => boolean,
  ): Steps<Answer> {
    if (!filter.query) return yield* ask(exact);
    const known = this.readings.get(filter);
    if (known?.parts === exact.parts && known.categories === exact.categories) return yield* ask(known);
    const { answer, selection } = yield* forgiving(exact, ask, isEmpty);
    this.readings.set(filter, selection);
    return answer;
  }
}

function isEmptyList(list: unknown[]): boolean {
  return list.length === 0;
}
