import { BreakwaterError } from '../base/errors.js';
import { all, andThen, type MaybePromise } from '../base/time.js';
import { between } from '../catalog/rules.js';
import { type Cluster, mostClustersIn, planMapView } from '../catalog/search/clusters.js';
import { type FacetName, MAX_FACET_VALUES, type ValueCounts } from '../catalog/search/facets.js';
import type { Filter } from '../catalog/search/filter.js';
import { DEFAULT_PLACES, MAX_PLACES, planPlaceSearch } from '../catalog/search/places.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../catalog/search/search.js';
import type { Category } from '../catalog/tables.js';
import { check } from '../catalog/validation.js';
import { edgesOf, encodeCursor, listedShop, openConnection, pageInfoOf } from './connection.js';
import type { Context } from './context.js';
import { STATEMENT } from './execution/cost.js';
import type { FieldHint } from './execution/hints.js';
import type { QueryShopClustersArgs, Resolvers, ValueCount } from './generated.js';
import { filterOf } from './shop-filter.js';

export interface FoundCluster {
  cluster: Cluster;
  filter: Filter;
}

interface Limited {
  first?: number | null | undefined;
}

const facetSize = between(0, MAX_FACET_VALUES);

export const searchResolvers = {
  Query: {
    searchShops: (_root, args, context) => openConnection(args, context),
    shopClusters(_root, { bounds, zoom, filter: given }, context) {
      const filter = filterOf(given, context);
      return andThen(
        context.services.catalog.searches.clusters(context.reads, planMapView(bounds, zoom, filter)),
        (clusters) => clusters.map((cluster) => ({ cluster, filter })),
      );
    },
    places: (_root, { query, first }, { services, reads }) =>
      services.catalog.searches.places(reads, planPlaceSearch(query, first)),
  },
  ShopConnection: {
    edges: (connection, _args, context) => edgesOf(connection, context),
    pageInfo: (connection, _args, context) => pageInfoOf(connection, context),
    totalCount: ({ search }, _args, { services, reads }) =>
      services.catalog.searches.count(reads, search.filter),
    facets: ({ search }) => search.filter,
  },
  ShopEdge: {
    cursor: ({ hit, order }, _args, { services }) => encodeCursor(hit, order, services.ids),
    distanceMeters: ({ hit }) => hit.distanceMeters,
  },
  Facets: {
    categories: (filter, args, context) =>
      andThen(facet('categories', filter, args, context), (counts) => withCategories(counts, context)),
    cities: valueFacet('cities'),
    regions: valueFacet('regions'),
    countries: valueFacet('countries'),
  },
  Cluster: {
    count: ({ cluster }) => cluster.count,
    location: ({ cluster }) => cluster,
    bounds: ({ cluster }) => cluster,
    shop: ({ cluster, filter }, _args, context) =>
      cluster.shopId === null ? null : listedShop(cluster.shopId, filter, context),
  },
  Place: { location: (place) => place },
} satisfies Resolvers;

function facet(
  name: FacetName,
  filter: Filter,
  { first }: Limited,
  { services, reads }: Context,
): MaybePromise<ValueCounts> {
  const size = check(facetSize, first ?? MAX_FACET_VALUES, 'first');
  return andThen(services.catalog.searches.facet(reads, filter, name), (counts) => counts.slice(0, size));
}

function valueFacet(
  name: FacetName,
): (filter: Filter, args: Limited, context: Context) => MaybePromise<ValueCount[]> {
  return (filter, args, context) =>
    andThen(facet(name, filter, args, context), (counts) =>
      counts.map(([value, count]) => ({ value, count })),
    );
}

/** A category may have been deleted since it was counted. */
function withCategories(
  counts: ValueCounts,
  { services, reads, budget }: Context,
): MaybePromise<{ category: Category; count: number }[]> {
  const found = all(counts.map(([id]) => services.catalog.categories.get(reads, id)));
  if (found instanceof Promise) budget.awaitRows(counts.length);
  return andThen(found, (categories) =>
    counts.flatMap(([, count], index) => (categories[index] ? [{ category: categories[index], count }] : [])),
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

/** Where cells cannot answer, the node itself tests the hours of every other match. */
const withOpenAt =
  (cost: number) =>
  ({ filter }: Pick<QueryShopClustersArgs, 'filter'>): number =>
    filter?.openAt ? 10 * cost : cost;

const facetHint = { cost: SCAN, count: upTo(FACET_VALUES, FACET_VALUES) };

export const searchHints: Record<string, FieldHint> = {
  'Query.searchShops': { cost: withOpenAt(STATEMENT), count: upTo(DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE) },
  'Query.shopClusters': { cost: withOpenAt(SCAN), count: clustersAtMost },
  'Query.places': { cost: SCAN, count: upTo(DEFAULT_PLACES, MAX_PLACES) },
  'ShopConnection.facets': { isBesideList: true },
  ...Object.fromEntries(Object.keys(searchResolvers.Facets).map((name) => [`Facets.${name}`, facetHint])),
};

function clustersAtMost({ bounds, zoom }: QueryShopClustersArgs): number {
  try {
    return mostClustersIn(planMapView(bounds, zoom, { includeHidden: false }));
  } catch (error) {
    if (error instanceof BreakwaterError) return 1;
    throw error;
  }
}
