import { readFileSync } from 'node:fs';
import { buildSchema } from 'graphql';
import { describe, expect, test } from 'vitest';
import { FILTERS } from '../../src/search/filters.js';
import { ORDERS } from '../../src/search/orders.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD, UNINDEXED } from '../support/postgres-proxy.js';
import { seeded } from '../support/random.js';

const random = seeded(5);
const maybe = (value) => (random.chance(0.2) ? null : value);
const NAMES = [
  'Café Bräu',
  'BRAUHAUS',
  'Ｂｒａｕ ＆ Co',
  '海底捞火锅',
  '100% Fruit',
  'a_b',
  'axb',
  'back\\slash',
  'Straße',
  'ΟΔΟΣ',
  'Пекарня',
  'ﾗｰﾒﾝ',
  'Łódź',
];
// Around both poles, on both sides of the antimeridian, and at one ordinary place. Many values tie.
const PLACES = [
  [89.99, 0],
  [-89.99, 100],
  [10, 179.99],
  [10, -179.99],
  [48.85, 2.35],
];
const shops = range(1, 300).map((id) => {
  const [latitude, longitude] = maybe(random.pick(PLACES)) ?? [null, null];
  const isPolar = Math.abs(latitude) > 80;
  return {
    id,
    name:
      NAMES[id - 1] ?? maybe(`${random.pick(['zed', 'Zed', 'Émile', 'emile', 'mid'])} ${random.below(5)}`),
    latitude: latitude && latitude - Math.sign(latitude) * random.below(4) * 0.01,
    longitude: isPolar ? random.below(12) * 30 - 170 : longitude,
    rating: maybe(random.below(6)),
    review_count: maybe(random.below(4)),
    avg_price: maybe(random.below(5) * 2.5),
    category_ids: [1, 2].filter(() => random.chance(0.5)),
    source: random.pick(['a', 'b']),
    external_id: String(id),
  };
});

const stack = await fileStack({ shops: 0 });
await stack.sql`insert into categories (name) values ('one'), ('two')`;
await stack.sql`insert into shops ${stack.sql(shops)}`;
const node = await stack.addNode();

const QUERY = `query ($filter: ShopFilter, $orderBy: ShopOrder, $first: Int, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
    totalCount edges { cursor distanceMeters node { id name } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`;
const search = async (variables) => (await node.read(QUERY, variables)).searchShops;

test('the schema and the declarations have the same filters and orders', () => {
  const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
  expect(Object.keys(FILTERS).sort()).toEqual(Object.keys(schema.getType('ShopFilter').getFields()).sort());
  const orders = schema
    .getType('ShopOrder')
    .getValues()
    .map(({ name }) => name);
  expect(Object.keys(ORDERS).sort()).toEqual(['ID_ASC', ...orders].sort());
});

test('shops at one spot are in id order', async () => {
  const { edges } = await search({ filter: { near: { latitude: 48.85, longitude: 2.35 } }, first: 5 });
  const here = shops.filter((shop) => shop.latitude === 48.85).slice(0, 5);
  expect(edges.map((edge) => [Number(edge.node.id), edge.distanceMeters])).toEqual(
    here.map((shop) => [shop.id, 0]),
  );
});

test('a cursor whose chord was not rounded, as in 0.1.0, continues where it was', async () => {
  const filter = { near: { latitude: 48.851, longitude: 2.352 } };
  const { edges } = await search({ filter, first: 10 });
  const [order, id, chord] = Buffer.from(edges[4].cursor, 'base64url').toString().split(' ');
  for (const error of [-1e-16, 1e-16]) {
    const after = Buffer.from(`${order} ${id} ${Number(chord) + error}`).toString('base64url');
    expect((await search({ filter, first: 5, after })).edges).toEqual(edges.slice(5));
  }
});

test('a radius that equals a reported distance includes that shop', async () => {
  const near = { latitude: 48.851, longitude: 2.352 };
  const { edges } = await search({ filter: { near }, first: 100 });
  for (const radiusMeters of new Set(edges.map((edge) => edge.distanceMeters))) {
    const { totalCount } = await search({ filter: { near: { ...near, radiusMeters } }, first: 0 });
    expect(totalCount).toBeGreaterThan(edges.findLastIndex((edge) => edge.distanceMeters === radiusMeters));
  }
});

test('shops on a circle around a pole are equally far from it, and go by id', async () => {
  const filter = {
    near: { latitude: -90, longitude: 0 },
    bounds: { south: -89.975, north: -89.965, west: -180, east: 180 },
  };
  const ring = shops.filter(({ latitude }) => latitude > -89.975 && latitude < -89.965);
  expect(new Set(ring.map((shop) => shop.longitude)).size).toBeGreaterThan(3);
  const { edges } = await search({ filter, first: 100 });
  expect(edges.map((edge) => Number(edge.node.id))).toEqual(ring.map((shop) => shop.id));
});

test.each([
  ['brau', ['Café Bräu', 'BRAUHAUS', 'Ｂｒａｕ ＆ Co']],
  ['ＢＲÄＵＨ', ['BRAUHAUS']],
  ['cafe\u0301', ['Café Bräu']],
  ['火锅', ['海底捞火锅']],
  ['%', ['100% Fruit']],
  ['％', ['100% Fruit']],
  ['a_b', ['a_b']],
  ['\\', ['back\\slash']],
  ['STRASSE', ['Straße']],
  ['οδός', ['ΟΔΟΣ']],
  ['ПЕКАР', ['Пекарня']],
  ['ラーメン', ['ﾗｰﾒﾝ']],
  ['lodz', ['Łódź']],
  ["' or 1=1 --", []],
])('the text %s finds %j', async (text, names) => {
  expect((await search({ filter: { text } })).edges.map((edge) => edge.node.name)).toEqual(names);
});

test('a shop is found by its source and external id', async () => {
  const { edges } = await search({ filter: { source: shops[9].source, externalId: '10' } });
  expect(edges.map((edge) => edge.node.id)).toEqual(['10']);
});

test.each([
  [{ first: 101 }, 'first must be from 0 to 100'],
  [{ first: -1 }, 'first must be from 0 to 100'],
  [{ orderBy: 'DISTANCE_ASC' }, 'needs filter.near'],
  [{ filter: { near: { latitude: 91, longitude: 0 } } }, 'filter.near.latitude must be from -90 to 90'],
  [{ filter: { near: { latitude: 0, longitude: 0, radiusMeters: -1 } } }, 'must not be negative'],
  [{ filter: { bounds: { south: 1, west: 0, north: 0, east: 1 } } }, 'south above north'],
  [{ filter: { text: 'x'.repeat(201) } }, 'at most 200 characters'],
  [{ filter: { text: '\0' } }, 'NUL'],
  [{ after: 'nonsense' }, 'must be a cursor'],
  [{ after: Buffer.from('ID_ASC 1 0').toString('base64url'), orderBy: 'NAME_ASC' }, 'in the same order'],
  [
    { after: Buffer.from('PRICE_ASC 1 1e999').toString('base64url'), orderBy: 'PRICE_ASC' },
    'must be a cursor',
  ],
])('%j is refused', async (variables, message) => {
  expect((await node.query(QUERY, variables)).json.errors).toMatchObject([
    { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
  ]);
});

describe('with writes going on', () => {
  test('a cursor keeps its place when earlier shops, and its own, are deleted', async () => {
    const { pageInfo } = await search({ first: 3 });
    await node.must('mutation { a: deleteShop(id: 2) b: deleteShop(id: 3) }');
    expect((await search({ first: 2, after: pageInfo.endCursor })).edges.map((edge) => edge.node.id)).toEqual(
      ['4', '5'],
    );
  });

  test('an edge whose shop was deleted after the list was read is dropped', async () => {
    await node.must('mutation { purgeShop(id: 1) }');
    const held = new Promise((resolve) => {
      const stop = node.toPostgres.on(SHOP_LOAD, (link) => stop() && resolve(link.hold('up')));
    });
    const page = search({ first: 3, filter: { text: 'a' } });
    const release = await held;
    await node.must('mutation { deleteShop(id: 1) }');
    release();
    expect((await page).edges.map((edge) => edge.node.id)).toEqual(['6', '7']);
  });

  test('searches that are stalled in Postgres hold up neither lookups nor other searches', async () => {
    const before = stack.count(UNINDEXED);
    const release = node.toPostgres.holdReplies(UNINDEXED);
    const searches = Promise.all(range(0, 30).map((n) => search({ filter: { externalId: `${n} stalled` } })));
    await expect.poll(() => stack.count(UNINDEXED) - before).toBe(4);
    await node.rename(20, 'uncached');
    expect(await node.name(20)).toBe('uncached');
    expect((await search({ filter: { query: 'uncached' } })).totalCount).toBe(1);
    expect(stack.count(UNINDEXED) - before).toBe(4);
    release();
    await searches;
  });
});
