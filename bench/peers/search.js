// Mercurius with JIT. A search is one prepared, indexed query, or GEOSEARCH and MGET.
import Fastify from 'fastify';
import mercurius from 'mercurius';
import * as locator from './search-locator.js';
import { clustersIn, countsIn } from './search-map.js';
import { JSON_OF, redis, rowsOf, sql } from './search-store.js';

const schema = `
  type Query {
    shops(ids: [ID!]!): [Shop]!
    searchShops(filter: ShopFilter, orderBy: ShopOrder, first: Int, after: String): ShopConnection!
    shopClusters(bounds: BoundsInput!, zoom: Int!, filter: ShopFilter): [Cluster!]!
    places(query: String!, first: Int, near: LocationInput): [Place!]!
  }
  type Mutation { updateShop(id: ID!, input: UpdateShopInput!): Shop }
  input UpdateShopInput { rating: Float }
  scalar DateTime
  input ShopFilter {
    query: String, text: String, categoryId: ID, near: NearInput, bounds: BoundsInput
    excludeCategoryIds: [ID!], minRating: Float, maxPrice: Float, openAt: DateTime, status: [ShopStatus!]
  }
  enum ShopStatus { OPERATING, COMING_SOON, TEMPORARILY_CLOSED, PERMANENTLY_CLOSED }
  enum LocationAccuracy { GIVEN, ADDRESS, TOWN }
  input LocationInput { latitude: Float!, longitude: Float! }
  input NearInput { latitude: Float!, longitude: Float!, radiusMeters: Float }
  input BoundsInput { south: Float!, west: Float!, north: Float!, east: Float! }
  enum ShopOrder { RATING_DESC, NAME_ASC }
  type ShopConnection { edges: [ShopEdge!]!, totalCount: Int, facets: Facets!, pageInfo: PageInfo!, correctedQuery: String }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type Place { name: String!, region: String, country: String, shopCount: Int!, location: Location! }
  type Bounds { south: Float!, west: Float!, north: Float!, east: Float! }
  type Facets { categories(first: Int): [CategoryCount!]!, cities: [ValueCount!]! }
  type CategoryCount { category: Category!, count: Int! }
  type ValueCount { value: String!, count: Int! }
  type Cluster { count: Int!, location: Location!, bounds: Bounds!, shop: Shop }
  type ShopEdge { node: Shop!, distanceMeters: Float }
  type Shop {
    id: ID!, name: String, address: String, city: String, region: String, postalCode: String, country: String
    phone: String, website: String, location: Location, rating: Float, reviewCount: Int, avgPrice: Float
    categories: [Category!]!, isOpen(at: DateTime!): Boolean, status: ShopStatus!, locationAccuracy: LocationAccuracy
  }
  type Category { id: ID!, name: String! }
  type Location { latitude: Float!, longitude: Float! }`;

const SHOWN = 'id, name, address, rating, latitude, longitude';
const DISTANCE = 'place <-> st_point($1, $2)::geography';

const edgeOf = ([id, name, address, rating, latitude, longitude, distanceMeters]) => ({
  node: { id, name, address, rating, location: { latitude, longitude } },
  distanceMeters,
});

// The limit is written into each statement, since a generic plan would guess it to be a tenth of the table.
const select = async (pool, text, values) => (await rowsOf(pool, text, values)).map(edgeOf);

const nearest = ({ longitude, latitude }, first) =>
  select(sql, `select ${SHOWN}, ${DISTANCE} as meters from shops order by meters limit ${first}`, [
    longitude,
    latitude,
  ]);

const nearestWhere = (condition, { longitude, latitude }, values, first) =>
  select(
    sql,
    `select ${SHOWN}, ${DISTANCE} as meters from shops where ${condition} order by meters limit ${first}`,
    [longitude, latitude, ...values],
  );

const FILTERED = 'rating >= $3 and avg_price <= $4 and not category_ids && $5::bigint[]';
const OPEN = locator.openAt('$3');

const nearestInCategory = ({ longitude, latitude }, categoryId, first) =>
  select(
    sql,
    `select ${SHOWN}, meters from (
       select shop_id as id, ${DISTANCE} as meters from shop_categories where category_id = $3 order by meters limit ${first}
     ) page join shops using (id) order by meters`,
    [longitude, latitude, categoryId],
  );

const bestInView = ({ west, south, east, north }, first) =>
  select(
    sql,
    `select ${SHOWN} from (
       select id from shops where spot <@ box(point($1, $2), point($3, $4)) order by rating desc nulls last, id limit ${first}
     ) page join shops using (id) order by rating desc nulls last, id`,
    [west, south, east, north],
  );

const named = (text, first) =>
  select(
    locator.plannedEachTime,
    `select ${SHOWN} from shops where search_name like '%' || fold($1) || '%' order by id limit ${first}`,
    [text.replace(/[%_\\]/g, '\\$&')],
  );

async function within({ longitude, latitude, radiusMeters }, first) {
  const area = ['FROMLONLAT', longitude, latitude, 'BYRADIUS', radiusMeters, 'm'];
  const hits = await redis.geosearch('places', ...area, 'ASC', 'COUNT', first, 'WITHDIST');
  if (hits.length === 0) return [];
  const rows = await redis.mget(hits.map(([id]) => `positions:${id}`));
  return rows.map((json, index) => ({ node: JSON.parse(json), distanceMeters: Number(hits[index][1]) }));
}

async function edgesOf(filter, first) {
  const { near, categoryId, bounds, text, openAt, minRating, maxPrice, excludeCategoryIds } = filter;
  if (filter.query) return (await locator.typed(SHOWN, filter, first)).map(edgeOf);
  if (openAt) return nearestWhere(OPEN, near, [openAt], first);
  if (minRating) return nearestWhere(FILTERED, near, [minRating, maxPrice, `{${excludeCategoryIds}}`], first);
  if (text) return named(text, first);
  if (bounds) return bestInView(bounds, first);
  if (categoryId) return nearestInCategory(near, categoryId, first);
  return near.radiusMeters ? within(near, first) : nearest(near, first);
}

/** Each of the locator's operations gets statements that read just what it shows. */
const LOCATOR_SEARCHES = {
  Results: (filter, _first, { now }) => locator.listInView(filter, now, 20),
  Counts: async (filter) =>
    filter.openAt
      ? { totalCount: await locator.countInView(filter) }
      : { facets: { categories: await locator.categoriesInView(filter) } },
  Suggestions: async (filter, first) => ({
    edges: (await locator.typed('id, name, city', filter, first)).map(([id, name, city]) => ({
      node: { id, name, city },
    })),
  }),
};

const resolvers = {
  Query: {
    shops: async (_root, { ids }) =>
      (await redis.mget(ids.map((id) => `details:${id}`))).map((json) => JSON.parse(json)),
    async searchShops(_root, { filter, first }, _context, { operation, variableValues }) {
      const byOperation = LOCATOR_SEARCHES[operation.name?.value];
      if (byOperation) return byOperation(filter, first, variableValues);
      return first ? { edges: await edgesOf(filter, first) } : countsIn(filter.bounds);
    },
    shopClusters: (_root, { bounds, zoom, filter }) =>
      (filter ? locator.clustersWithShops : clustersIn)(bounds, zoom),
    places: (_root, { query, first }) => locator.places(query, first),
  },
  Mutation: {
    async updateShop(_root, { id, input }) {
      const [forms] = await sql.unsafe(
        `update shops set rating = $2 where id = $1
         returning ${JSON_OF.positions} as positions, ${JSON_OF.details} as details`,
        [id, input.rating],
        { prepare: true },
      );
      await Promise.all(
        Object.entries(forms).map(([form, shop]) => redis.set(`${form}:${id}`, JSON.stringify(shop), 'XX')),
      );
      return forms.details;
    },
  },
};

const app = Fastify();
app.register(mercurius, { schema, resolvers, jit: 1 });
console.log(`serving ${await app.listen({ port: 0, host: '127.0.0.1' })}/graphql`);
