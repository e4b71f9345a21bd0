// Mercurius with JIT. A search is one prepared, indexed query, or GEOSEARCH and MGET.
import Fastify from 'fastify';
import mercurius from 'mercurius';
import { clustersIn, countsIn } from './search-map.js';
import { connect, JSON_OF, redis, sql } from './search-store.js';

const schema = `
  type Query {
    shops(ids: [ID!]!): [Shop]!
    searchShops(filter: ShopFilter, orderBy: ShopOrder, first: Int): ShopConnection!
    shopClusters(bounds: BoundsInput!, zoom: Int!): [Cluster!]!
  }
  type Mutation { updateShop(id: ID!, input: UpdateShopInput!): Shop }
  input UpdateShopInput { rating: Float }
  scalar DateTime
  input ShopFilter {
    text: String, categoryId: ID, near: NearInput, bounds: BoundsInput
    excludeCategoryIds: [ID!], minRating: Float, maxPrice: Float, openAt: DateTime
  }
  input NearInput { latitude: Float!, longitude: Float!, radiusMeters: Float }
  input BoundsInput { south: Float!, west: Float!, north: Float!, east: Float! }
  enum ShopOrder { RATING_DESC }
  type ShopConnection { edges: [ShopEdge!]!, totalCount: Int, facets: Facets! }
  type Facets { categories: [CategoryCount!]!, cities: [ValueCount!]! }
  type CategoryCount { category: Category!, count: Int! }
  type ValueCount { value: String!, count: Int! }
  type Cluster { count: Int!, location: Location! }
  type ShopEdge { node: Shop!, distanceMeters: Float }
  type Shop {
    id: ID!, name: String, address: String, city: String, region: String, postalCode: String, country: String
    phone: String, website: String, location: Location, rating: Float, reviewCount: Int, avgPrice: Float
    categories: [Category!]!
  }
  type Category { id: ID!, name: String! }
  type Location { latitude: Float!, longitude: Float! }`;

/** The best plan for a text depends on how common it is. */
const plannedEachTime = connect('force_custom_plan');

const SHOWN = 'id, name, address, rating, latitude, longitude';
const DISTANCE = 'place <-> st_point($1, $2)::geography';

const edgeOf = ([id, name, address, rating, latitude, longitude, distanceMeters]) => ({
  node: { id, name, address, rating, location: { latitude, longitude } },
  distanceMeters,
});

// The limit is written into each statement, since a generic plan would guess it to be a tenth of the table.
const select = async (pool, text, values) =>
  (await pool.unsafe(text, values, { prepare: true }).values()).map(edgeOf);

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
/** The first of January 2001 was a Monday. */
const OPEN = `open_minutes @> (date_part('epoch', ($3::timestamptz at time zone time_zone) - '2001-01-01'::timestamp) / 60)::int % 10080`;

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
    plannedEachTime,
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

function edgesOf({ near, categoryId, bounds, text, openAt, minRating, maxPrice, excludeCategoryIds }, first) {
  if (openAt) return nearestWhere(OPEN, near, [openAt], first);
  if (minRating) return nearestWhere(FILTERED, near, [minRating, maxPrice, `{${excludeCategoryIds}}`], first);
  if (text) return named(text, first);
  if (bounds) return bestInView(bounds, first);
  if (categoryId) return nearestInCategory(near, categoryId, first);
  return near.radiusMeters ? within(near, first) : nearest(near, first);
}

const resolvers = {
  Query: {
    shops: async (_root, { ids }) =>
      (await redis.mget(ids.map((id) => `details:${id}`))).map((json) => JSON.parse(json)),
    searchShops: async (_root, { filter, first }) =>
      first ? { edges: await edgesOf(filter, first) } : countsIn(filter.bounds),
    shopClusters: (_root, { bounds, zoom }) => clustersIn(bounds, zoom),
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
