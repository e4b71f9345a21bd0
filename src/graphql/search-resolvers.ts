import { BreakwaterError } from '../base/errors.js';
import { all, andThen, type MaybePromise } from '../base/time.js';
import { between } from '../catalog/rules.js';
import type { Category } from '../catalog/tables.js';
import { check } from '../catalog/validation.js';
import { mostClustersIn, planMapView } from '../search/answers/clusters.js';
import { type FacetName, MAX_FACET_VALUES, type ValueCount } from '../search/answers/counts.js';
import { DEFAULT_MAP_TOWNS } from '../search/answers/map-towns.js';
import { DEFAULT_PLACES, MAX_PLACES } from '../search/answers/places.js';
import type { Filter } from '../search/filters.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../search/search.js';
import { edgesOf, encodeCursor, isListed, openConnection, pageInfoOf, searchesOf } from './connection.js';
import type { Context } from './context.js';
import { STATEMENT } from './execution/cost.js';
import type { FieldHint } from './execution/hints.js';
import type { QueryShopClustersArgs, Resolvers } from './generated.js';
import { placeResolvers } from './place-resolvers.js';
import { filterOf } from './shop-filter.js';

interface Limited {
  first?: number | null | undefined;
}

const facetSize = between(0, MAX_FACET_VALUES);

export const searchResolvers = {
  Query: {
    searchShops: (_root, args, context) => openConnection(args, context),
    shopClusters(_root, { bounds, zoom, filter: given }, context) {
      const filter = filterOf(given, context);
      return andThen(searchesOf(context).clusters(context, filter, planMapView(bounds, zoom)), (clusters) =>
        clusters.map((cluster) => ({ cluster, filter })),
      );
    },
    ...placeResolvers.Query,
  },
  ShopConnection: {
    edges: (connection, _args, context) => edgesOf(connection, context),
    pageInfo: (connection, _args, context) => pageInfoOf(connection, context),
    totalCount: ({ search }, _args, context) => searchesOf(context).count(context, search.filter),
    facets: ({ search }) => search.filter,
    correctedQuery: ({ search }, _args, context) =>
      searchesOf(context).correctedQuery(context, search.filter),
  },
  ShopEdge: {
    cursor: ({ hit, order }, _args, { services }) => encodeCursor(hit, order, services.ids),
    distanceMeters: ({ hit }) => hit.distanceMeters,
  },
  Facets: {
    categories: (filter, args, context) =>
      andThen(facet('categories', filter, args, context), (counts) => withCategories(counts, context)),
    cities: (filter, args, context) => facet('cities', filter, args, context),
    regions: (filter, args, context) => facet('regions', filter, args, context),
    countries: (filter, args, context) => facet('countries', filter, args, context),
  },
  Cluster: {
    count: ({ cluster }) => cluster.count,
    location: ({ cluster }) => cluster,
    bounds: ({ cluster }) => cluster,
    shop: ({ cluster: { shopId }, filter }, _args, { services, reads }) =>
      shopId === null
        ? null
        : andThen(services.catalog.shops.get(reads, shopId), (shop) =>
            isListed(shop, filter) ? shop : null,
          ),
  },
  Place: placeResolvers.Place,
} satisfies Resolvers;

function facet(
  name: FacetName,
  filter: Filter,
  { first }: Limited,
  context: Context,
): MaybePromise<ValueCount[]> {
  const size = check(facetSize, first ?? MAX_FACET_VALUES, 'first');
  return andThen(searchesOf(context).facet(context, filter, name), (counts) => counts.slice(0, size));
}

/** A category may have been deleted since it was counted. */
function withCategories(
  counts: ValueCount[],
  { services, reads, budget }: Context,
): MaybePromise<{ category: Category; count: number }[]> {
  const found = all(counts.map(({ value }) => services.catalog.categories.get(reads, value)));
  if (found instanceof Promise) budget.awaitRows(counts.length);
  return andThen(found, (categories) =>
    counts.flatMap(({ count }, index) => (categories[index] ? [{ category: categories[index], count }] : [])),
  );
}

/** It may have to read every shop. */
const SCAN = 2 * STATEMENT;
/** A guess at a facet's length. */
const FACET_VALUES = 100;

/** An argument past its own limit counts as at the limit, so that its resolver can name that limit. */
export const upTo =
  (usual: number, most: number) =>
  ({ first }: Limited): number =>
    Math.min(Math.max(first ?? usual, 1), most);

const facetHint = { cost: SCAN, count: upTo(FACET_VALUES, FACET_VALUES) };

export const searchHints: Record<string, FieldHint> = {
  'Query.searchShops': { cost: STATEMENT, count: upTo(DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE) },
  'Query.shopClusters': { cost: SCAN, count: clustersAtMost },
  'Query.places': { cost: SCAN, count: upTo(DEFAULT_PLACES, MAX_PLACES) },
  'Query.interpret': { cost: 2 * SCAN },
  'Query.towns': { cost: 2 * SCAN, count: upTo(DEFAULT_MAP_TOWNS, MAX_PLACES) },
  'ShopConnection.facets': { isBesideList: true },
  ...Object.fromEntries(Object.keys(searchResolvers.Facets).map((name) => [`Facets.${name}`, facetHint])),
};

function clustersAtMost({ bounds, zoom }: QueryShopClustersArgs): number {
  try {
    return mostClustersIn(planMapView(bounds, zoom));
  } catch (error) {
    if (error instanceof BreakwaterError) return 1;
    throw error;
  }
}
