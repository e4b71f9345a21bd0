import { BreakwaterError, overLimit } from '../base/errors.js';
import { andThen, type MaybePromise } from '../base/time.js';
import type { Shop } from '../catalog/tables.js';
import { edgesOf, encodeCursor, openConnection, pageInfoOf } from './connection.js';
import type { Context } from './context.js';
import type { Resolvers } from './generated.js';
import { LIMITS } from './limits.js';
import { mutations, requireAdmin } from './mutations.js';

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
    categories: (_root, _args, { services, reads }) => services.catalog.allCategories(reads),
    searchShops: (_root, args, { services }) => openConnection(args, services.ids),
    hotKeys: (_root, _args, context) => [...requireAdmin(context).cache.status().hotKeys],
    bans: (_root, _args, context) => requireAdmin(context).bans.list(),
  },
  Mutation: mutations,
  Shop: {
    id: (shop, _args, { services }) => services.ids.encode('shop', shop.id),
    categories: (shop, _args, { services, reads }) =>
      services.catalog.existingCategories(reads, shop.categoryIds),
    location: ({ latitude, longitude }) =>
      latitude === null || longitude === null ? null : { latitude, longitude },
    attributes({ attributes }, _args, { admin, services }) {
      if (admin || attributes === null) return attributes;
      const visible = Object.entries(attributes).filter(([key]) => services.publicAttributes.includes(key));
      return visible.length > 0 ? Object.fromEntries(visible) : null;
    },
  },
  Category: {
    id: (category, _args, { services }) => services.ids.encode('category', category.id),
    shopCount: (category, _args, { services, reads }) => services.catalog.categorySize(reads, category.id),
  },
  ShopConnection: {
    edges: (search, _args, context) => edgesOf(search, context),
    pageInfo: (search, _args, context) => pageInfoOf(search, context),
    totalCount: ({ filter }, _args, { services, reads }) => services.catalog.matchCount(reads, filter),
  },
  ShopEdge: {
    cursor: ({ hit, order }, _args, { services }) => encodeCursor(hit, order, services.ids),
    distanceMeters: ({ hit }) => hit.distanceMeters,
  },
};

function shopById(publicId: string, { services, reads, tally }: Context): MaybePromise<Shop | null> {
  tally.askedIds++;
  try {
    return andThen(services.catalog.shops.get(reads, services.ids.decode('shop', publicId)), (shop) => {
      if (!shop) tally.missingIds.add(publicId);
      return shop;
    });
  } catch (error) {
    if (!(error instanceof BreakwaterError)) throw error;
    tally.missingIds.add(publicId);
    // GraphQL raises a returned error at its own place, which in a list spares the other ids.
    return error as never;
  }
}
