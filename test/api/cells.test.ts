import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { CELL_LOAD, SEARCH } from '../support/postgres-proxy.js';
import { seeded } from '../support/random.js';

const random = seeded(13);
const [PARIS, TOKYO, CROWD] = [
  [48.85, 2.35],
  [35.68, 139.69],
  [-33.87, 151.21],
];
/** Poles, the antimeridian, and the corners of large and of small cells. */
const PLACES = [
  PARIS,
  TOKYO,
  [90, 0],
  [-90, 180],
  [10, 180],
  [10, -180],
  [0, 0],
  [45, 90],
  [-45 + 180 / 4 ** 6, 360 / 4 ** 6],
];
const maybe = (value) => (random.chance(0.15) ? null : value);

/** On a grid half the time, where shops lie exactly on edges and at equal distances. */
function around([latitude, longitude], degrees) {
  const offset = () =>
    random.chance(0.5) ? (random.below(5) - 2) * (360 / 4 ** 7) : (random.next() - 0.5) * degrees;
  const east = longitude + offset();
  return {
    latitude: Math.max(Math.min(latitude + offset(), 90), -90),
    longitude: east - 360 * Math.sign(Math.trunc(east / 180.000001)),
  };
}

const newShop = (place = random.pick(PLACES)) => ({
  ...around(place, 0.3),
  rating: maybe(random.below(6)),
  review_count: maybe(random.below(400)),
  avg_price: maybe(random.below(5) * 2.5),
  category_ids: [1, 2, 3].filter((id) => random.chance([0.6, 0.1, 0.002][id - 1])),
  source: 'all',
});

const stack = await fileStack({ shops: 0, env: { RATE_LIMIT: 'off' } });
const { sql } = stack;
await sql`insert into categories (name) values ('common'), ('some'), ('rare')`;
await sql`insert into shops ${sql([...range(0, 2500).map(() => newShop()), ...range(0, 2500).map(() => newShop(PARIS))])}`;
await sql`insert into shops (latitude, longitude, rating, source) select ${CROWD[0]}, ${CROWD[1]}, n % 3, 'all' from generate_series(1, 5000) n`;
await sql`insert into shops (id, latitude, longitude, source) values (9223372036854775807, 0, 0, 'all'), (9223372036854775806, 0, 0, 'all')`;
await sql`insert into shops (source) select 'all' from generate_series(1, 20)`;
await sql`analyze shops`;
const [writer, node] = await Promise.all([stack.addNode(), stack.addNode()]);

const QUERY = `query ($filter: ShopFilter, $orderBy: ShopOrder, $first: Int, $after: String) {
  searchShops(filter: $filter, orderBy: $orderBy, first: $first, after: $after) {
    totalCount edges { cursor distanceMeters node { id } } pageInfo { hasNextPage endCursor } } }`;
const search = async (variables) => (await node.read(QUERY, variables)).searchShops;
/** Every shop has this source, and cells cannot test it. */
const inSql = (variables) => search({ ...variables, filter: { ...variables.filter, source: 'all' } });
const nearby = ([latitude, longitude], more = {}) => ({ filter: { near: { latitude, longitude } }, ...more });

/** The haversine formula, which the product does not use. */
function metersBetween(a, b) {
  const radians = (degrees) => (degrees * Math.PI) / 180;
  const half = (degrees) => Math.sin(radians(degrees) / 2) ** 2;
  const h =
    half(a.latitude - b.latitude) +
    Math.cos(radians(a.latitude)) * Math.cos(radians(b.latitude)) * half(a.longitude - b.longitude);
  return 2 * 6_371_008.8 * Math.asin(Math.sqrt(Math.min(h, 1)));
}

const SORT_KEYS = {
  RATING_DESC: (shop) => (shop.rating === null ? 9 : -shop.rating),
  REVIEWS_DESC: (shop) => (shop.review_count === null ? 9 : -shop.review_count),
  PRICE_ASC: (shop) => shop.avg_price ?? 99,
  PRICE_DESC: (shop) => (shop.avg_price === null ? 9 : -shop.avg_price),
};

function bruteForce(shops, { filter: { near, bounds, categoryId }, orderBy }) {
  const inBounds = ({ latitude, longitude }) =>
    latitude >= bounds.south &&
    latitude <= bounds.north &&
    [longitude >= bounds.west, longitude <= bounds.east][bounds.west > bounds.east ? 'some' : 'every'](
      Boolean,
    );
  const sortKey = SORT_KEYS[orderBy] ?? ((shop) => (near ? shop.meters : 0));
  return shops
    .filter(
      (shop) =>
        shop.latitude !== null &&
        (!bounds || inBounds(shop)) &&
        (!categoryId || shop.category_ids.includes(categoryId)),
    )
    .map((shop) => ({ ...shop, meters: near && metersBetween(shop, near) }))
    .filter((shop) => !(shop.meters > near?.radiusMeters))
    .map((shop) => ({ id: shop.id, sortKey: sortKey(shop), meters: shop.meters }))
    .sort((a, b) => a.sortKey - b.sortKey || (BigInt(a.id) < BigInt(b.id) ? -1 : 1));
}

function anySearch() {
  const place = random.pick([...PLACES, PARIS, CROWD]);
  const [a, b] = [around(place, 0.4), around(place, 0.4)];
  const bounds = {
    south: Math.min(a.latitude, b.latitude),
    north: Math.max(a.latitude, b.latitude),
    west: a.longitude,
    east: b.longitude,
  };
  const near = { ...around(place, 0.4), radiusMeters: random.pick([undefined, undefined, 3001, 20_003]) };
  const filter = {
    ...random.pick([{ near }, { near }, { bounds }, { near, bounds }]),
    categoryId: random.pick([undefined, undefined, '1', '2', '3']),
  };
  return {
    filter,
    orderBy: random.pick([undefined, undefined, undefined, ...Object.keys(SORT_KEYS)]),
    first: random.pick([1, 7, 20, 100]),
  };
}

/** Changes shops that a search has just returned, so that the same search is affected. */
async function changeSome(ids) {
  const id = random.pick(ids) ?? '1';
  const shop = newShop();
  const { latitude, longitude, rating, category_ids: categoryIds } = shop;
  const update = (input) =>
    writer.admin(
      'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id } }',
      { id, input },
    );
  await random.pick([
    () => update({ location: { latitude, longitude } }),
    () => update({ rating, categoryIds }),
    () => update({ location: null }),
    () => writer.admin(`mutation { deleteShop(id: "${id}") }`),
    () => sql`update shops set latitude = ${latitude}, longitude = ${longitude} where id = ${id}`,
    () =>
      sql`update shops set avg_price = ${shop.avg_price}, review_count = ${shop.review_count}, category_ids = '{3}' where id = ${id}`,
    () =>
      sql`insert into shops (latitude, longitude, rating, category_ids, source) select latitude, longitude, 5, category_ids, source from shops where id = ${id}`,
  ])();
  // Makes every node catch up with plain SQL.
  await writer.admin('mutation { deleteShop(id: 99999999) }');
}

test('cells, SQL and brute force agree on every page while shops change, whichever gave the cursor', async () => {
  const load = (where = sql`true`) =>
    sql`select id, latitude, longitude, rating, review_count, avg_price, category_ids, updated_at from shops where ${where}`;
  let byCells = 0;
  let shops = await load();
  for (const _ of range(0, 60)) {
    const variables = anySearch();
    for (const round of [0, 1]) {
      const expected = bruteForce(shops, variables);
      const edges = [];
      for (let after, more = true, pages = 0; more && pages < 3; pages++) {
        const statements = node.toPostgres.count(SEARCH);
        const page = await search({ ...variables, after });
        if (node.toPostgres.count(SEARCH) === statements) byCells++;
        expect(await inSql({ ...variables, after }), JSON.stringify(variables)).toEqual(page);
        expect(page.totalCount).toBe(expected.length);
        edges.push(...page.edges);
        ({ endCursor: after, hasNextPage: more } = page.pageInfo);
        expect(more).toBe(edges.length < expected.length);
      }
      const ids = edges.map((edge) => edge.node.id);
      const isByDistance = variables.filter.near && !variables.orderBy;
      if (isByDistance) {
        // Haversine may put shops that are equally far away in another order.
        const meters = new Map(expected.map((shop) => [shop.id, shop.meters]));
        expect(new Set(ids).size).toBe(ids.length);
        const errors = edges.flatMap(({ distanceMeters, node }, index) =>
          [meters.get(node.id), expected[index].meters].map((each) => Math.abs(each - distanceMeters)),
        );
        expect(Math.max(0, ...errors)).toBeLessThan(0.5);
      } else expect(ids).toEqual(expected.slice(0, ids.length).map((shop) => shop.id));

      if (round > 0) continue;
      await changeSome(ids);
      shops = await load();
    }
  }
  expect(byCells).toBeGreaterThan(150);
});

test.each([
  ['cells', search],
  ['SQL', inSql],
])('5,000 shops on one point are paged in the order of their ids by %s', async (_route, find) => {
  const ids = (
    await sql`select id from shops where latitude = ${CROWD[0]} and longitude = ${CROWD[1]} order by id limit 300`.values()
  ).flat();
  const edges = [];
  for (const _ of range(0, 3))
    edges.push(...(await find(nearby(CROWD, { first: 100, after: edges.at(-1)?.cursor }))).edges);
  expect(edges.map((edge) => [edge.node.id, edge.distanceMeters])).toEqual(ids.map((id) => [id, 0]));
});

test('a cursor of the released version, which holds the chord of the index, continues where it was', async () => {
  const variables = nearby([CROWD[0] + 0.001, CROWD[1] + 0.002], { first: 10 });
  const { edges } = await search(variables);
  const [{ chord }] =
    await sql`select breakwater.on_sphere(latitude, longitude) <-> breakwater.on_sphere(${CROWD[0] + 0.001}, ${CROWD[1] + 0.002}) as chord
    from shops where id = ${edges[4].node.id}`;
  const after = Buffer.from(`DISTANCE_ASC ${edges[4].node.id} ${chord}`).toString('base64url');
  expect(after).not.toBe(edges[4].cursor);
  for (const find of [search, inSql])
    expect((await find({ ...variables, first: 5, after })).edges).toEqual(edges.slice(5));
});

test('a radius that equals a reported distance includes that shop', async () => {
  const { edges } = await search(nearby([48.851, 2.352], { first: 30 }));
  for (const [index, { distanceMeters }] of edges.entries()) {
    const { totalCount } = await search({
      filter: { near: { latitude: 48.851, longitude: 2.352, radiusMeters: distanceMeters } },
      first: 0,
    });
    expect(totalCount).toBeGreaterThan(index);
  }
});

test('after `warm --all` a new node searches with no query, and only a write that matters causes one', async () => {
  expect((await stack.cli('warm', '--all', '--rate', '1000000')).code).toBe(0);
  const fresh = await stack.addNode();
  const page = (variables) => fresh.read(QUERY.replace('totalCount', ''), variables);
  const view = {
    filter: { bounds: { south: 48.8, west: 2.3, north: 48.9, east: 2.4 } },
    orderBy: 'RATING_DESC',
  };
  const queries = async (variables) => {
    const counts = () => [fresh.toPostgres.count(CELL_LOAD), fresh.toPostgres.count(SEARCH)];
    const before = counts();
    await page(variables);
    const [loads, searches] = counts().map((count, index) => count - before[index]);
    expect(searches).toBe(0);
    return loads;
  };
  const both = async () => [await queries(nearby(PARIS)), await queries(view)];
  for (const _ of range(0, 20)) expect(await queries(nearby(Object.values(around(PARIS, 0.3))))).toBe(0);
  expect(await both()).toEqual([0, 0]);

  const nearestTo = async (place) => (await search(nearby(place, { first: 1 }))).edges[0].node.id;
  const update = async (place, input) =>
    writer.must(`mutation { updateShop(id: ${await nearestTo(place)}, input: ${input}) { id } }`);
  await update(TOKYO, '{ rating: 1.5, location: { latitude: 35.7, longitude: 139.7 } }');
  await writer.must(
    'mutation { createShop(input: { name: "far", source: "all", location: { latitude: 35.6, longitude: 139.6 } }) { id } }',
  );
  await update(PARIS, '{ name: "renamed", avgPrice: 1 }');
  expect(await both()).toEqual([0, 0]);
  await update(PARIS, '{ rating: 4.75 }');
  expect(await both()).toEqual([0, 1]);
  await update(PARIS, '{ location: { latitude: 35.7, longitude: 139.7 } }');
  expect(await both()).toEqual([1, 1]);
});

test('searches that are seen once reach neither Redis nor the memory of rows, and one that comes again is shared', async () => {
  const small = await stack.addNode({ CACHE_MEMORY: '200KB' });
  const stored = async () => (await stack.redis.client.keys('*cache:shop.count:*')).length;
  const count = (text) => small.read(`{ searchShops(filter: { text: "${text}" }) { totalCount } }`);
  const rows = () => small.must(`{ shops(ids: [${range(7001, 200)}]) { id } }`);
  await rows();
  const before = [await stored(), await small.metric('reads_total{tier="redis"}')];
  for (const hundred of range(0, 5))
    await Promise.all(range(hundred * 100, 100).map((n) => count(`once ${n}`)));
  expect(await stack.counting(rows)).toBe(0);
  expect([await stored(), await small.metric('reads_total{tier="redis"}')]).toEqual(before);

  await count('twice');
  await writer.must('mutation { purgeShop(id: 1) }');
  await count('twice');
  expect(await stored()).toBe(before[0] + 1);
});

test('a split cell that a refresh finds empty notices the next shop', async () => {
  const brief = await stack.addNode({ CACHE_TTL: '1s', REDIS_URL: '' });
  const location = '{ latitude: -60, longitude: -100 }';
  const create = async () =>
    (await writer.must(`mutation { createShop(input: { name: "lone", location: ${location} }) { id } }`))
      .createShop.id;
  const found = async () =>
    (
      await brief.must(
        '{ searchShops(filter: { near: { latitude: -60, longitude: -100, radiusMeters: 9 } }) { totalCount } }',
      )
    ).searchShops.totalCount;
  const id = await create();
  expect(await found()).toBe(1);
  await writer.must(`mutation { deleteShop(id: ${id}) }`);
  await expect
    .poll(async () => (await found()) === 0 && brief.metric('rebuilds_total{outcome="done"}'))
    .toBeGreaterThanOrEqual(6);
  await create();
  expect(await found()).toBe(1);
});

test('shops that are equally far away, but not to the index, are paged by id in SQL', async () => {
  await sql`insert into shops (latitude, longitude, source) select -89.5, n * 7.3 - 180, 'all' from generate_series(1, 48) n`;
  await writer.admin('mutation { deleteShop(id: 99999999) }');
  const ids = (await sql`select id from shops where latitude = -89.5 order by id limit 3`.values()).flat();
  const { edges } = await inSql({
    filter: {
      near: { latitude: -90, longitude: 0 },
      bounds: { south: -89.6, north: -89.4, west: -180, east: 180 },
    },
    first: 3,
  });
  expect(edges.map((edge) => edge.node.id)).toEqual(ids);
});

test('past what one cell can hold, a point is searched in SQL', async () => {
  await sql`insert into shops (latitude, longitude, source) select ${CROWD[0]}, ${CROWD[1]}, 'all' from generate_series(1, 5200)`;
  await writer.admin('mutation { deleteShop(id: 99999999) }');
  const variables = { filter: { near: { latitude: CROWD[0], longitude: CROWD[1], radiusMeters: 1 } } };
  const page = await search(variables);
  expect(page.totalCount).toBeGreaterThan(10_000);
  expect(page).toEqual(await inSql(variables));
});
