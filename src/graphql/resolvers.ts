import { BreakwaterError, overLimit } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import type { Reads } from '../cache/index.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from '../catalog/search/search.js';
import type { Category, Shop } from '../catalog/tables.js';
import { edgesOf, encodeCursor, openConnection, pageInfoOf } from './connection.js';
import type { Context } from './context.js';
import type { Hints } from './execution/hints.js';
import type { QuerySearchShopsArgs, QueryShopsArgs, Resolvers } from './generated.js';
import { LIMITS } from './limits.js';
import { mutations } from './mutations.js';
import { hasLocation, packedFields } from './packed-fields.js';

/** The list has no bound, so a request reads it once, under however many aliases. */
const categoriesOfRequest = new WeakMap<Reads, MaybePromise<Category[]>>();

/** Resolvers return plain values on a memory hit. A promise per field would cost more than the hit. */
export const resolvers: Resolvers = {
  Query: {
    shop: (_root, { id }, context) => shopById(id, context),
    shops(_root, { ids }, context) {
      if (ids.length > LIMITS.ids)
        throw overLimit('ids', `ids must hold at most ${LIMITS.ids} ids, but has ${ids.length}.`);
      // The generated type has no room for a promise of null inside a list.
      return ids.map((id) => shopById(id, context)) as (Shop | null)[];
    },
    categories(_root, _args, { services, reads }) {
      const categories = categoriesOfRequest.get(reads) ?? services.catalog.allCategories(reads);
      categoriesOfRequest.set(reads, categories);
      return categories;
    },
    searchShops: (_root, args, { services }) => openConnection(args, services.ids),
    hotKeys: (_root, _args, { services }) => [...services.cache.status().hotKeys],
    bans: (_root, _args, { services }) => services.bans.list(),
  },
  Mutation: mutations,
  Shop: {
    id: (shop, _args, { services }) => services.ids.encode('shop', shop.id),
    categories({ categoryIds }, _args, { services, reads, budget }) {
      const categories = services.catalog.existingCategories(reads, categoryIds);
      if (categories instanceof Promise) budget.awaitRows(categoryIds.length);
      return categories;
    },
    // A Location's two fields are the shop's own.
    location: (shop) => (hasLocation(shop) ? shop : null),
  },
  Category: {
    id: (category, _args, { services }) => services.ids.encode('category', category.id),
    shopCount: (category, _args, { services, reads }) => services.catalog.categorySize(reads, category.id),
  },
  ShopConnection: {
    edges: (connection, _args, context) => edgesOf(connection, context),
    pageInfo: (connection, _args, context) => pageInfoOf(connection, context),
    totalCount: ({ search }, _args, { services, reads }) => services.catalog.matchCount(reads, search.filter),
  },
  ShopEdge: {
    cursor: ({ hit, order }, _args, { services }) => encodeCursor(hit, order, services.ids),
    distanceMeters: ({ hit }) => hit.distanceMeters,
  },
};

/** An argument past its own limit counts as at the limit, so that its resolver can name that limit. */
export const hints: Hints = {
  fields: {
    'Query.shops': { count: ({ ids }: QueryShopsArgs) => Math.min(ids.length, LIMITS.ids) },
    'Query.searchShops': {
      statement: true,
      count: ({ first }: QuerySearchShopsArgs) =>
        Math.min(Math.max(first ?? DEFAULT_PAGE_SIZE, 1), MAX_PAGE_SIZE),
    },
    'Query.categories': { count: 100 },
    'Query.__schema': { count: 100 },
    'Query.__type': { count: 20 },
    'Shop.categories': { count: 3, readsRows: true },
    ...packedFields(Object.keys(resolvers.Shop ?? {})),
    ...Object.fromEntries(Object.keys(mutations).map((name) => [`Mutation.${name}`, { statement: true }])),
  },
};

function shopById(publicId: string, { services, reads, tally }: Context): MaybePromise<Shop | null> {
  try {
    return andThen(services.catalog.shops.get(reads, services.ids.decode('shop', publicId)), (shop) => {
      if (shop) tally.foundIds++;
      else tally.absentIds.add(publicId);
      return shop;
    });
  } catch (error) {
    if (!(error instanceof BreakwaterError)) throw error;
    tally.malformedIds++;
    // GraphQL raises a returned error at its own place, which in a list spares the other ids.
    return error as never;
  }
}
