import { clusteredShopOf } from './clustered-shops.js';
import { documentOf, keystroke, moveOfMap } from './locator-requests.js';
import { FORMS, manyShops, oneShop, write } from './requests.js';
import { FILTERS } from './searches.js';
import { anyTyped } from './typing.js';

/** A data set without a `count` has the size that the run was given. */
const [SEARCHED, SMALL] = [{ clustered: true }, { clustered: false, count: 10_000 }];

const searches = (title, filter, peer) => ({
  title,
  data: SEARCHED,
  peers: { [`Mercurius, ${peer}`]: 'search' },
  filter,
});

const byId = (title, data, request) => ({
  title,
  data,
  peers: { Mercurius: 'mercurius' },
  request,
  countsServerOnly: true,
});

const one = byId('One shop, warm', SMALL, (id) => oneShop(id()));
const near = searches('Near me', FILTERS.near, 'PostGIS');
const inEveryForm = (workload, title) => ({ ...workload, title, peers: {}, forms: FORMS, warmUp: 5 });

/** Each has a `filter` to search with, or makes its own `request`. Those that share data are listed together. */
export const WORKLOADS = {
  near,
  within: { ...searches('Within 5 km', FILTERS.within, 'Redis GEO'), peerKeeps: 'positions' },
  category: searches('Near me in a category', FILTERS.category, 'PostGIS'),
  map: searches('A map view by rating', FILTERS.map, 'Postgres GiST'),
  name: searches('Typing a name', FILTERS.name, 'Postgres trigrams'),
  box: { ...searches('The search box', anyTyped, 'Postgres tsvector'), check: 'typed' },
  filtered: searches('Near me, by rating, price and category', FILTERS.filtered, 'PostGIS'),
  open: searches('Near me, open then', FILTERS.open, 'PostGIS'),
  facets: { ...searches("A screen's facets", FILTERS.screen, 'Postgres GiST'), question: 'facets' },
  clusters: { ...searches("A screen's clusters", FILTERS.screen, 'Postgres GiST'), question: 'clusters' },
  moves: {
    ...searches("The locator's moves of the map", moveOfMap, 'PostGIS and GiST'),
    question: documentOf,
    check: 'move',
  },
  suggestions: {
    ...searches("The locator's suggestions", keystroke, 'Postgres tsvector'),
    question: documentOf,
    check: 'suggestions',
  },
  'near-forms': inEveryForm(near, 'Near me, by form of request'),
  cold: { ...near, title: 'Near me, on a new node with an empty Redis', peers: {}, isCold: true },
  fifty: {
    title: '50 shops by id',
    data: { clustered: true, count: 10_000 },
    peers: { 'Mercurius, MGET': 'search' },
    peerKeeps: 'details',
    request: (id, _random, ratings) =>
      manyShops(Array.from({ length: 50 }, id), {
        moreFields: 'region postalCode country phone website',
        expectedOf(each) {
          const shop = clusteredShopOf(each);
          return { ...shop, rating: ratings.get(each) ?? shop.rating };
        },
      }),
  },
  one: { ...one, peers: { ...one.peers, Apollo: 'apollo', 'Bare node:http': 'bare' } },
  'one-forms': inEveryForm(one, 'One shop, by form of request'),
  writes: {
    ...byId('One shop, 1% writes', SMALL, (id, random) =>
      random.chance(0.01) ? write(id(), random.below(1e9)) : oneShop(id()),
    ),
    // V8 is slow to optimise code that one request in a hundred reaches.
    warmUp: 20,
  },
  million: byId('One shop of a million', { clustered: false, count: 1_000_000 }, (id) => oneShop(id())),
};
