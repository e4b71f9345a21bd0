import { readFileSync } from 'node:fs';
import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from '@apollo/gateway';
import { ApolloServer } from '@apollo/server';
import { startStandaloneServer } from '@apollo/server/standalone';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { parse } from 'graphql';
import { expect, test } from 'vitest';
import { opaqueIds } from '../../src/graphql/public-ids.js';
import { AS_ADMIN, Client, range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

// Otherwise a gateway asks cloud providers where it is running, and reports to Apollo.
process.env.APOLLO_TELEMETRY_DISABLED = 'true';

const ID_SECRET = '5d0c7a3e91b84f26c8e1a7503bd96f42';
const ids = opaqueIds(ID_SECRET);
const shopId = (id) => ids.encode('shop', BigInt(id));
const [HIDDEN, MISSING] = [7, 999];

const stack = await fileStack({ shops: 100 });
await stack.sql`insert into categories (name) values ('Cafe'), ('Bar')`;
await stack.sql`update shops set hidden = id = ${HIDDEN}, category_ids = '{1}', latitude = 1, longitude = 2`;
const node = await stack.addNode({ ID_SECRET });

async function listen(options) {
  const server = new ApolloServer({ stopOnTerminationSignals: false, ...options });
  const { url } = await startStandaloneServer(server, {
    listen: { host: '127.0.0.1', port: 0 },
    context: async ({ req }) => ({ authorization: req.headers.authorization }),
  });
  stack.scope.defer(() => server.stop());
  return url.replace(/\/$/, '');
}

const [, GUIDE_SUBGRAPH] = /```gql\n(.*?)```/s.exec(readFileSync('docs/guide/federation.md', 'utf8'));
const reviews = await listen({
  schema: buildSubgraphSchema({
    typeDefs: parse(`${GUIDE_SUBGRAPH}
      extend type Query { reviewsOf(ids: [ID!]!): [Review!]!, page: PageInfo, featured: Category }
      type Category @key(fields: "id", resolvable: false) { id: ID! }
      type PageInfo @federation__shareable {
        hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String, endCursor: String
      }`),
    resolvers: {
      Query: {
        reviewsOf: (_root, args) => args.ids.map((id) => ({ text: 'Good', shop: { id } })),
        featured: () => ({ id: ids.encode('category', 2n) }),
      },
      Shop: { reviews: ({ id }) => [{ text: `Of ${ids.decode('shop', id)}`, shop: { id } }] },
    },
  }),
});
const subgraphs = [
  { name: 'shops', url: `${node.url}/graphql` },
  { name: 'reviews', url: reviews },
];
const gateway = new Client(
  await listen({
    gateway: new ApolloGateway({
      supergraphSdl: new IntrospectAndCompose({ subgraphs }),
      buildService: ({ url }) =>
        new RemoteGraphQLDataSource({
          url,
          willSendRequest({ request, context: { authorization } }) {
            if (authorization) request.http.headers.set('authorization', authorization);
          },
        }),
    }),
  }),
);
stack.scope.defer(() => gateway.close());

const REVIEWED = 'query ($ids: [ID!]!) { reviewsOf(ids: $ids) { shop { name categories { name } } } }';
const ENTITIES = `query ($of: [_Any!]!) {
  _entities(representations: $of) { __typename ... on Shop { name } ... on Category { title: name } } }`;

test("another subgraph's references load as one batch", async () => {
  const wanted = range(20, 50);
  const loads = await stack.counting(async () => {
    const { reviewsOf } = await gateway.read(REVIEWED, { ids: wanted.map(shopId) });
    expect(reviewsOf).toEqual(
      wanted.map((id) => ({ shop: { name: `Shop ${id}`, categories: [{ name: 'Cafe' }] } })),
    );
  }, SHOP_LOAD);
  expect(loads).toBe(1);
  expect(await gateway.read('{ featured { name shopCount } }')).toEqual({
    featured: { name: 'Bar', shopCount: 0 },
  });
});

test('another subgraph adds fields to the shops of a search', async () => {
  const { searchShops } = await gateway.read(
    '{ searchShops(first: 2) { pageInfo { hasNextPage } edges { node { reviews { text shop { name } } } } } }',
  );
  expect(searchShops).toEqual({
    pageInfo: { hasNextPage: true },
    edges: [1, 2].map((id) => ({ node: { reviews: [{ text: `Of ${id}`, shop: { name: `Shop ${id}` } }] } })),
  });
});

test('a write through the gateway shows in the next read of its entity', async () => {
  const variables = { ids: [shopId(3)] };
  const nameNow = async () => (await gateway.read(REVIEWED, variables)).reviewsOf[0].shop.name;
  for (const _time of range(0, 3)) expect(await nameNow()).toBe('Shop 3');
  await gateway.rename(shopId(3), 'Renamed');
  expect(await nameNow()).toBe('Renamed');
});

test('a hidden shop is no different from a missing one, but for staff', async () => {
  const ask = async (id, headers) => (await gateway.query(REVIEWED, { ids: [shopId(id)] }, headers)).text;
  expect(await ask(HIDDEN, AS_ADMIN)).toContain(`Shop ${HIDDEN}`);
  expect(await ask(HIDDEN)).toBe(await ask(MISSING));
});

test('a bad representation fails alone, and too many are refused', async () => {
  const of = [
    { __typename: 'Shop', id: shopId(1) },
    { __typename: 'Category', id: ids.encode('category', 1n) },
    { __typename: 'Shop', id: '1' },
    { __typename: 'Category', id: shopId(1) },
    { __typename: 'Key', id: '1' },
    { __typename: 'Shop', id: {} },
    'Shop',
  ];
  const { data, json } = await node.query(ENTITIES, { of });
  expect(data._entities.map((entity) => entity?.name ?? entity?.title ?? null)).toEqual([
    'Shop 1',
    'Cafe',
    ...Array(5).fill(null),
  ]);
  expect(json.errors.map(({ path, extensions }) => [path[1], extensions.code]).sort()).toEqual(
    range(2, 5).map((index) => [index, 'BAD_USER_INPUT']),
  );

  const tooMany = await node.query(ENTITIES, { of: Array(501).fill(of[0]) });
  expect(tooMany.json.errors).toMatchObject([{ extensions: { limit: 'ids' } }]);
});

test('categories that do not exist cost no query', async () => {
  const unknown = (id) => ({ __typename: 'Category', id: ids.encode('category', BigInt(id)) });
  await node.read(ENTITIES, { of: [unknown(9)] });
  const loads = await stack.counting(async () => {
    const { _entities } = await node.read(ENTITIES, { of: range(10, 100).map(unknown) });
    expect(_entities).toEqual(Array(100).fill(null));
  }, /from "categories"/);
  expect(loads).toBe(0);
});
