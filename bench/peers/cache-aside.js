// What the peers share: the usual DataLoader + MGET read path, written to be quick.
import DataLoader from 'dataloader';
import { Redis } from 'ioredis';
import postgres from 'postgres';

const sql = postgres(process.env.DATABASE_URL, { transform: { column: postgres.toCamel } });
const redis = new Redis(process.env.REDIS_URL, { enableAutoPipelining: true });

export const typeDefs = `
  type Query { shop(id: ID!): Shop, shops(ids: [ID!]!): [Shop]! }
  type Mutation { updateShop(id: ID!, input: UpdateShopInput!): Shop }
  input UpdateShopInput { soldCount: Int }
  type Shop {
    id: ID!, name: String, address: String, city: String, location: Location, rating: Float
    reviewCount: Int, soldCount: Int, avgPrice: Float, categories: [Category!]!
  }
  type Category { id: ID!, name: String! }
  type Location { latitude: Float!, longitude: Float! }`;

// Only the columns that this schema has, which is less than Breakwater caches.
const COLUMNS = {
  shops: [
    'id',
    'name',
    'address',
    'city',
    'latitude',
    'longitude',
    'rating',
    'review_count',
    'sold_count',
    'avg_price',
    'category_ids',
  ],
  categories: ['id', 'name'],
};

export async function loadRows(table, ids) {
  const cached = await redis.mget(ids.map((id) => `peer:${table}:${id}`));
  const missing = ids.filter((_, index) => cached[index] === null);
  if (missing.length === 0) return cached.map((json) => JSON.parse(json));

  const rows =
    await sql`select ${sql(COLUMNS[table])} from ${sql(table)} where id = any(${missing}::bigint[])`;
  const byId = new Map(rows.map((row) => [row.id, row]));
  await Promise.all(
    missing.map((id) => redis.set(`peer:${table}:${id}`, JSON.stringify(byId.get(id) ?? null), 'EX', 3600)),
  );
  return ids.map((id, index) =>
    cached[index] === null ? (byId.get(id) ?? null) : JSON.parse(cached[index]),
  );
}

export const createContext = () => ({
  shops: new DataLoader((ids) => loadRows('shops', ids)),
  categories: new DataLoader((ids) => loadRows('categories', ids)),
});

export const resolvers = {
  Query: {
    shop: (_root, { id }, { shops }) => shops.load(id),
    shops: (_root, { ids }, { shops }) => shops.loadMany(ids),
  },
  Mutation: {
    async updateShop(_root, { id, input }) {
      const [row] =
        await sql`update shops set sold_count = ${input.soldCount} where id = ${id} returning ${sql(COLUMNS.shops)}`;
      await redis.del(`peer:shops:${id}`);
      return row;
    },
  },
  Shop: {
    location: ({ latitude, longitude }) => ({ latitude, longitude }),
    categories: ({ categoryIds }, _args, { categories }) => categories.loadMany(categoryIds),
  },
};
