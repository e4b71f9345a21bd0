import { scheduler } from '../base/scheduler.js';
import type { MaybePromise } from '../base/time.js';
import type { Reads } from '../cache/index.js';
import { hasCategories } from '../catalog/feed/page.js';
import { datedDays, MAX_DATED_DAYS, MAX_DAYS, periodsOf } from '../catalog/hours/periods.js';
import { daysOf, isOpen, zoneOf } from '../catalog/opening.js';
import type { Category, Shop } from '../catalog/tables.js';
import { shopById } from './by-id.js';
import { searchesOf } from './connection.js';
import { DateTime } from './date-time.js';
import { STATEMENT } from './execution/cost.js';
import type { Hints } from './execution/hints.js';
import { subgraphHints } from './federation.js';
import { feedHints, feedResolvers } from './feed-resolvers.js';
import type { QueryShopsArgs, Resolvers, ShopDaysArgs } from './generated.js';
import { historyHints, historyResolvers } from './history-resolvers.js';
import { checkIdCount, idCount } from './limits.js';
import { mutations } from './mutations.js';
import { categoryIdsOf, hasLocation, packedFields } from './packed-fields.js';
import { placeResolvers } from './place-resolvers.js';
import { type PublicIds, plainIds } from './public-ids.js';
import { searchHints, searchResolvers } from './search-resolvers.js';
import { withSubscriptionHints } from './subscriptions.js';

/** The list has no bound, so a request reads it once, under however many aliases. */
const categoriesOfRequest = new WeakMap<Reads, MaybePromise<Category[]>>();

/** Resolvers return plain values on a memory hit. A promise per field would cost more than the hit. */
export const resolvers: Resolvers = {
  ...searchResolvers,
  ...historyResolvers,
  ...feedResolvers,
  DateTime,
  Query: {
    ...searchResolvers.Query,
    ...historyResolvers.Query,
    ...feedResolvers.Query,
    shop: (_root, { id }, context) => shopById(id, context),
    shops(_root, { ids }, context) {
      checkIdCount(ids);
      // The generated type has no room for a promise of null inside a list.
      return ids.map((id) => shopById(id, context)) as (Shop | null)[];
    },
    categories(_root, _args, { services, reads }) {
      const categories = categoriesOfRequest.get(reads) ?? services.catalog.allCategories(reads);
      categoriesOfRequest.set(reads, categories);
      return categories;
    },
    weeklyHours: (_root, { text }) => scheduler.step(() => periodsOf(text)),
    datedHours: (_root, { text, special, from }) =>
      scheduler.step(() => datedDays(text, special ?? false, from.getTime())),
    viewer(_root, _args, { viewer, tokenRefusal, tally }) {
      if (tokenRefusal) throw tokenRefusal;
      tally.namesViewer = true;
      return viewer ?? null;
    },
    keys: (_root, _args, { services, reads }) => services.keys.list(reads),
    hotKeys: (_root, _args, { services }) => [...services.cache.status().hotKeys],
    bans: (_root, _args, { services }) => services.bans.list(),
  },
  Mutation: { ...mutations, ...placeResolvers.Mutation, ...historyResolvers.Mutation },
  Shop: {
    id: (shop, _args, { services }) => services.ids.encode('shop', shop.id),
    categories(shop, _args, { services, reads, budget }) {
      if (hasCategories(shop)) return shop.categories;
      const categoryIds = categoryIdsOf(shop);
      const categories = services.catalog.existingCategories(reads, categoryIds);
      if (categories instanceof Promise) budget.awaitRows(categoryIds.length);
      return categories;
    },
    // The first look at a part of the map of zones takes milliseconds.
    timeZone: (shop) => scheduler.step(() => zoneOf(shop)),
    isOpen: (shop, { at }) => scheduler.step(() => isOpen(shop, at.getTime())),
    weeklyHours: ({ openHours }) => (openHours ? scheduler.step(() => periodsOf(openHours)) : null),
    days: (shop, { from, count }) => scheduler.step(() => daysOf(shop, from.getTime(), count ?? 7)),
    locationAccuracy: (shop) => (hasLocation(shop) ? (shop.locationAccuracy ?? 'GIVEN') : null),
    // A Location's two fields are the shop's own.
    location: (shop) => (hasLocation(shop) ? shop : null),
  },
  Key: { id: (key) => String(key.id) },
  Category: {
    id: (category, _args, { services }) => services.ids.encode('category', category.id),
    shopCount: (category, _args, context) => searchesOf(context).categorySize(context, String(category.id)),
  },
};

const count = ({ ids }: QueryShopsArgs): number => idCount(ids);

export const hintsFor = (ids: PublicIds): Hints => ({
  fields: withSubscriptionHints({
    'Query.shops': { count },
    ...searchHints,
    ...historyHints,
    ...feedHints,
    ...subgraphHints,
    'Query.categories': { count: 100 },
    'Query.keys': { count: 100 },
    'Query.__schema': { count: 100 },
    'Query.__type': { count: 20 },
    'Shop.categories': { count: 3 },
    'Shop.timeZone': { cost: 5 },
    'Query.weeklyHours': { cost: 100, count: 14 },
    'Query.datedHours': { cost: 500, count: MAX_DATED_DAYS },
    'Shop.weeklyHours': { cost: 10, count: 14 },
    'Shop.days': {
      cost: 20,
      count: ({ count }: ShopDaysArgs) => Math.max(Math.min(count ?? 7, MAX_DAYS), 0),
    },
    'ShopDay.periods': { count: 2 },
    'Shop.isOpen': { cost: 10 },
    ...packedFields(Object.keys(resolvers.Shop ?? {}).filter((name) => name !== 'id' || ids !== plainIds)),
    ...Object.fromEntries(
      Object.keys(resolvers.Mutation ?? {}).map((name) => [`Mutation.${name}`, { cost: STATEMENT }]),
    ),
    'Mutation.updateShops': { cost: STATEMENT, count },
  }),
});
