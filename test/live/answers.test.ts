import { ApolloClient, gql, InMemoryCache } from '@apollo/client';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { expect, test } from 'vitest';
import { schema } from '../../src/graphql/schema.js';
import { CATEGORY_IDS, madeUp, PUBLIC_ATTRIBUTES } from '../search/made-up.js';
import { ADMIN_TOKEN, range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { liveClient } from '../support/live.js';
import { INDEX_READ, SHOP_LOAD } from '../support/postgres-proxy.js';
import { until } from '../support/processes.js';
import { seeded } from '../support/random.js';

/** For a longer run: SEED=7 ROUNDS=300 npx vitest run --config test/vitest.config.ts live/answers */
const [SEED, ROUNDS] = [Number(process.env.SEED ?? 5), Number(process.env.ROUNDS ?? 5)];

const stack = await fileStack({ nodes: 2, env: { PUBLIC_ATTRIBUTES } });
const { sql } = stack;
const [node, writer] = stack.nodes;
const connect = (options) => liveClient(testScope(), node, options);
const nameOf = (id) => `subscription { shop(id: ${id}) { name } }`;
const named = (name) => ({ shop: { name } });
const update = (id, input) => writer.must(`mutation { updateShop(id: ${id}, input: { ${input} }) { id } }`);
const at = (latitude) => `location: { latitude: ${latitude}, longitude: 5 }`;

test('a subscription has the arguments and the type of its query', () => {
  const signature = ({ args, type }) => [
    args.map((arg) => [arg.name, `${arg.type}`, arg.defaultValue]),
    `${type}`,
  ];
  const { lastChange: _, ...live } = schema.getSubscriptionType().getFields();
  expect(Object.keys(live)).toEqual(['shop', 'shops', 'categories', 'searchShops', 'shopClusters']);
  for (const [name, field] of Object.entries(live))
    expect(signature(field)).toEqual(signature(schema.getQueryType().getFields()[name]));
});

test('Apollo Client gets each different answer, for writes on either node and by plain SQL', async () => {
  const apollo = new ApolloClient({ link: new GraphQLWsLink(connect().client), cache: new InMemoryCache() });
  const names = [];
  apollo.subscribe({ query: gql(nameOf(1)) }).subscribe(({ data }) => names.push(data.shop?.name ?? null));
  const writes = [
    () => writer.rename(1, 'Café 東京'),
    () => update(1, 'rating: 3').then(() => node.rename(1, 'own')),
    () => sql`update shops set name = 'SQL' where id = 1`,
    () => update(1, 'hidden: true'),
  ];
  for (const [index, write] of [() => {}, ...writes].entries()) {
    await write();
    await until('an answer', () => names.length > index);
  }
  expect(names).toEqual(['Shop 1', 'Café 東京', 'own', 'SQL', null]);
  expect((await apollo.query({ query: gql('{ shop(id: 2) { name } }') })).data).toMatchObject(
    named('Shop 2'),
  );
});

test('a shop that does not exist yet is sent when it does', async () => {
  const live = connect().subscribe(nameOf(900));
  await live.reaches({ shop: null });
  await sql`insert into shops (id, name) values (900, 'born')`;
  await writer.rename(2, 'Shop 2');
  await live.reaches(named('born'));
});

test('a change during a run is not missed, for those who share it or join it', async () => {
  const early = connect().subscribe(nameOf(3));
  await early.next();
  const held = node.toPostgres.holdReply(SHOP_LOAD);
  await writer.must('mutation { updateShop(id: 3, input: { name: "first" }) { id } }');
  await held.answered;
  await sql`update shops set name = 'second' where id = 3`;
  await update(4, 'rating: 1');
  const late = connect().subscribe(nameOf(3));
  held.release();
  await Promise.all([early.reaches(named('second')), late.reaches(named('second'))]);
  expect(late.answers).toHaveLength(1);
});

test('a write runs only the subscriptions that it concerns, equal ones once, and idle ones cost no query', async () => {
  await sql`update shops set latitude = id, longitude = 5, city = 'Town ' || id where id between 10 and 30`;
  await update(10, 'rating: 1');
  const { subscribe } = connect();
  const near = (latitude) =>
    subscribe(`subscription { searchShops(filter: { near: { latitude: ${latitude}, longitude: 5 } }, first: 1) {
      edges { node { id } } } }`);
  const all = [
    ...[12.1, 12.1, 12.1, 20.1].map(near),
    subscribe(nameOf(40)),
    subscribe('subscription { searchShops(filter: { city: "town 25" }) { totalCount } }'),
    subscribe('subscription { searchShops(filter: { query: "shop 26" }) { totalCount } }'),
    subscribe(
      'subscription { shopClusters(bounds: { south: 27, north: 28, west: 4, east: 6 }, zoom: 3) { count } }',
    ),
  ];
  await Promise.all(all.map((live) => live.next()));
  const runs = await node.metric('live_runs_total');
  const reads = () => node.toPostgres.count(SHOP_LOAD) + node.toPostgres.count(INDEX_READ);
  const before = reads();
  const applied = () => node.toPostgres.count(/breakwater\.sync/);
  const polls = applied();
  await until('a poll of the log', () => applied() > polls + 1);
  expect(reads()).toBe(before);

  await update(16, 'name: "elsewhere"');
  await update(50, at(12.1));
  for (const live of all.slice(0, 3))
    await live.reaches({ searchShops: { edges: [{ node: { id: '50' } }] } });
  expect((await node.metric('live_runs_total')) - runs).toBe(1);
});

test('a shop enters a typed search by each way of writing its words', async () => {
  await sql`insert into categories (id, name) values (77, 'Fishmongers')`;
  const ways = [
    ['quokka', { name: 'Quokkaville' }],
    ['zyxwagon', { name: 'Zy Xwagon' }],
    ['ox bowery', { name: 'Oxbowery' }],
    ['saint vitus', { name: 'St Vitus' }],
    ['muenster', { name: 'Münster' }],
    ['elmwood', { address: '1 Elmwood Way' }],
    ['fishmonger', { category_ids: ['77'] }],
    ['97209', { postal_code: '97209' }],
    ['火锅', { name: '海底捞火锅店' }],
    ['커피', { name: '메가커피' }],
  ];
  const settle = () => update(2, '');
  for (const [name] of ways) await sql`insert into shops (name) values (${name})`;
  await settle();
  const { subscribe } = connect();
  const all = ways.map(([query]) =>
    subscribe(`subscription { searchShops(filter: { query: "${query}" }) { totalCount } }`),
  );
  for (const live of all) await live.reaches({ searchShops: { totalCount: 1 } });
  for (const [index, [, columns]] of ways.entries())
    await sql`update shops set ${sql(columns)} where id = ${60 + index}`;
  await settle();
  for (const live of all) await live.reaches({ searchShops: { totalCount: 2 } });
});

test('a node that loses its lease says so, and then sends the current answer, changed or not', async () => {
  const { subscribe } = connect();
  const [changed, same] = [subscribe(nameOf(5)), subscribe(nameOf(6))];
  await Promise.all([changed.next(), same.next()]);
  node.toPostgres.freeze();
  await writer.rename(5, 'unseen');
  for (const live of [changed, same])
    expect(await live.next()).toMatchObject({ errors: [{ extensions: { code: 'UNAVAILABLE' } }] });
  node.toPostgres.mend();
  expect([await changed.next(), await same.next()]).toEqual([
    { data: named('unseen') },
    { data: named('Shop 6') },
  ]);
});

const SEARCH = '$filter: ShopFilter, $orderBy: ShopOrder, $first: Int, $after: String';
const PAGE = 'searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after)';
const OPERATIONS = [
  `(${SEARCH}) { ${PAGE} { edges { cursor node { id rating } } pageInfo { hasNextPage endCursor } } }`,
  `(${SEARCH}) { ${PAGE} { correctedQuery pageInfo { hasNextPage startCursor endCursor } } }`,
  `(${SEARCH}) { ${PAGE} { totalCount facets { cities { value count } categories { category { name } count } } } }`,
  `($filter: ShopFilter, $bounds: BoundsInput!, $zoom: Int!) {
    shopClusters(filter: $filter, bounds: $bounds, zoom: $zoom) { count location { latitude } shop { name } } }`,
];

test('after any change, made-up subscriptions end with what their queries give', async () => {
  const random = seeded(SEED);
  const { pick, below, chance } = random;
  const make = madeUp(random);
  await sql`insert into categories ${sql(CATEGORY_IDS.map((id) => ({ id, name: `${make.phrase(2)} ${id}` })))}`;
  const insert = (count) => sql`insert into shops ${sql(range(0, count).map(() => make.shop()))}`;
  await sql`truncate shops`;
  await insert(150);
  const settle = () => writer.must('mutation { updateCategory(id: 1, input: {}) { id } }');
  await settle();
  const shops = await sql`select * from shops`;

  const { subscribe } = connect({ token: ADMIN_TOKEN });
  const asked = [{ operation: '{ categories { name shopCount } }' }];
  for (const index of range(0, 120)) {
    const [operation, variables] = [OPERATIONS[index % 4], { ...make.search(shops), first: pick([0, 1, 3]) }];
    const { searchShops } = await node.must(`query ${operation}`, variables);
    if (chance(0.3)) variables.after = searchShops?.pageInfo?.endCursor;
    asked.push({ operation, variables });
  }
  const all = asked.map(({ operation, variables }) => subscribe(`subscription ${operation}`, variables));

  const some = () => sql(range(0, 1 + below(4)).map(() => pick(shops).id));
  const changes = [
    () => insert(1 + below(5)),
    () => sql`update shops set ${sql(make.shop())} where id in ${some()}`,
    () =>
      sql`update shops set ${sql(make.shop(), pick(['name', 'rating', 'hidden', 'city', 'category_ids']))} where id in ${some()}`,
    () => sql`delete from shops where id in ${some()}`,
  ];
  for (const round of range(0, ROUNDS)) {
    for (const _ of range(0, 3)) await pick(changes)();
    if (round % 7 === 6) await sql`update categories set name = ${`${make.phrase(2)} ${round}`} where id = 2`;
    await settle();
    const answers = await Promise.all(
      asked.map(({ operation, variables }) => writer.must(`query ${operation}`, variables)),
    );
    await expect
      .poll(() => all.map((live) => live.answers.at(-1)), { interval: 5 })
      .toEqual(answers.map((data) => ({ data })));
  }
  expect(all.filter(({ answers }) => answers.length > 1).length).toBeGreaterThan(15);
});
