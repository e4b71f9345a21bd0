import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { buildSchema } from 'graphql';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FILTERS } from '../../src/search/filters.js';
import { ORDERS } from '../../src/search/orders.js';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SEARCH } from '../support/postgres-proxy.js';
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

const fold = (text) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();

/** The haversine formula, which the product does not use. */
function metersBetween(a, b) {
  const radians = (degrees) => (degrees * Math.PI) / 180;
  const half = (degrees) => Math.sin(radians(degrees) / 2) ** 2;
  const h =
    half(a.latitude - b.latitude) +
    Math.cos(radians(a.latitude)) * Math.cos(radians(b.latitude)) * half(a.longitude - b.longitude);
  return 2 * 6_371_008.8 * Math.asin(Math.sqrt(Math.min(h, 1)));
}

function matches(shop, { text, categoryId, source, near, bounds }) {
  const { latitude, longitude } = shop;
  if ((near || bounds) && latitude === null) return false;
  const edges = bounds && [longitude >= bounds.west, longitude <= bounds.east];
  return [
    !text || fold(shop.name ?? '').includes(text),
    !categoryId || shop.category_ids.includes(categoryId),
    !source || shop.source === source,
    !near?.radiusMeters || metersBetween(shop, near) <= near.radiusMeters,
    !bounds ||
      (latitude >= bounds.south &&
        latitude <= bounds.north &&
        edges[bounds.west > bounds.east ? 'some' : 'every'](Boolean)),
  ].every(Boolean);
}

const SORT_KEYS = {
  RATING_DESC: (shop) => (shop.rating === null ? null : -shop.rating),
  REVIEWS_DESC: (shop) => (shop.review_count === null ? null : -shop.review_count),
  PRICE_ASC: (shop) => shop.avg_price,
  PRICE_DESC: (shop) => (shop.avg_price === null ? null : -shop.avg_price),
  NAME_ASC: (shop) => shop.name && fold(shop.name).replace('ß', 'ss').replace('ł', 'l'),
};

test('any filter in any order, page by page, gives what a search by hand gives', async () => {
  const optional = (...values) => fc.constantFrom(undefined, ...values);
  const near = fc.record({
    latitude: fc.constantFrom(90, -90, 10.003, 48.8, 89.9),
    longitude: fc.constantFrom(180, -180, 179.9, 2.3),
    radiusMeters: optional(2500, 15_000, 9e6, 3e7),
  });
  const filter = fc.record({
    text: optional(undefined, 'emile', 'emile 3', 'e'),
    categoryId: optional(1, 2),
    source: optional(undefined, 'a'),
    near: fc.option(near, { nil: undefined, freq: 2 }),
    bounds: optional(
      undefined,
      { south: 0, west: 179, north: 20, east: -179 },
      { south: 9.985, west: -180, north: 90, east: 10 },
    ),
  });

  const property = fc.asyncProperty(
    filter,
    optional(undefined, undefined, ...Object.keys(SORT_KEYS)),
    fc.constantFrom(7, 40, 100),
    async (filter, orderBy, first) => {
      const expected = shops.filter((shop) => matches(shop, filter));
      const edges = [];
      for (let after, more = true; more; ) {
        const page = await search({ filter, orderBy, first, after });
        expect(page.totalCount).toBe(expected.length);
        expect(page.pageInfo).toMatchObject({
          hasPreviousPage: after !== undefined,
          startCursor: page.edges[0]?.cursor ?? null,
        });
        edges.push(...page.edges);
        ({ endCursor: after, hasNextPage: more } = page.pageInfo);
      }

      const distances = new Map(edges.map((edge) => [Number(edge.node.id), edge.distanceMeters]));
      for (const shop of filter.near ? expected : [])
        expect(distances.get(shop.id)).toBeCloseTo(metersBetween(shop, filter.near), -0.5);
      if (filter.near && !orderBy) {
        expect([...distances.values()]).toEqual([...distances.values()].sort((a, b) => a - b));
        expect(edges.map((edge) => Number(edge.node.id)).sort((a, b) => a - b)).toEqual(
          expected.map((shop) => shop.id),
        );
        return;
      }
      const key = SORT_KEYS[orderBy] ?? (() => 0);
      expected.sort(
        (a, b) =>
          (key(a) === null) - (key(b) === null) || (key(a) > key(b)) - (key(a) < key(b)) || a.id - b.id,
      );
      expect(edges.map((edge) => Number(edge.node.id))).toEqual(expected.map((shop) => shop.id));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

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
])('%j is refused with no query', async (variables, message) => {
  const queries = await stack.counting(async () => {
    const { json } = await node.query(QUERY, variables);
    expect(json.errors).toMatchObject([
      { message: expect.stringContaining(message), extensions: { code: 'BAD_USER_INPUT' } },
    ]);
  }, SEARCH);
  expect(queries).toBe(0);
});

test('each further letter of a name is answered with no query, however common its beginning is', async () => {
  await stack.sql`insert into shops (id, name, hidden) select n, 'Quayside ' || n, n = 1003 from generate_series(1001, 1012) n
    union all select n, 'Quay Road', false from generate_series(2001, 2300) n`;
  onTestFinished(() =>
    stack.sql`delete from shops where id > 1000`.then(() => node.admin('mutation { deleteShop(id: 9999) }')),
  );
  await node.admin('mutation { deleteShop(id: 9999) }');
  const EDGES = QUERY.replace('totalCount', '');
  const typed = async (text, after) =>
    (await node.read(EDGES, { filter: { text }, first: 5, after })).searchShops;
  const ids = ({ edges }) => edges.map(({ node }) => Number(node.id));

  expect(ids(await typed('quay r'))).toEqual(range(2001, 5));
  const { pageInfo } = await typed('quaysi');
  const queries = await stack.counting(async () => {
    expect(ids(await typed('Quayside 101'))).toEqual([1010, 1011, 1012]);
    expect(ids(await typed('quayside 100', pageInfo.endCursor))).toEqual([1007, 1008, 1009]);
  }, SEARCH);
  expect(queries).toBe(0);
  await node.rename(1011, 'Elsewhere');
  expect(ids(await typed('Quayside 101'))).toEqual([1010, 1012]);
});

describe('with writes going on', () => {
  test('a list stays cached through a change that no list depends on, and shows that change', async () => {
    const read = () => node.read('{ searchShops(first: 1) { edges { node { phone } } } }');
    const change = (input) => node.must(`mutation { updateShop(id: 1, input: ${input}) { id } }`);
    await read();
    await change('{ phone: "555" }');
    expect(
      await stack.counting(
        async () => expect((await read()).searchShops.edges[0].node.phone).toBe('555'),
        SEARCH,
      ),
    ).toBe(0);
  });

  test('a change drops exactly the searches that read its column', async () => {
    const searches = {
      all: {},
      name: { filter: { text: 'a' } },
      byName: { orderBy: 'NAME_ASC' },
      category: { filter: { categoryId: 1 } },
      // Cells cannot test a source, so these two run in SQL.
      near: { filter: { near: { latitude: 1, longitude: 1 }, source: 'a' } },
      viewByRating: {
        filter: { bounds: { south: 0, west: 0, north: 9, east: 9 }, source: 'a' },
        orderBy: 'RATING_DESC',
      },
      byPrice: { orderBy: 'PRICE_DESC' },
      byReviews: { orderBy: 'REVIEWS_DESC' },
      source: { filter: { source: 'a', externalId: '1' } },
    };
    const droppedBy = async (mutation) => {
      for (const variables of Object.values(searches)) await search(variables);
      await node.must(`mutation { ${mutation} { id } }`);
      const dropped = [];
      for (const [name, variables] of Object.entries(searches))
        if (await stack.counting(() => search(variables), SEARCH)) dropped.push(name);
      return dropped;
    };
    const update = (input) => droppedBy(`updateShop(id: 200, input: ${input})`);
    expect(await update('{ rating: 4.25 }')).toEqual(['viewByRating']);
    expect(await update('{ name: "zzz" }')).toEqual(['name', 'byName']);
    expect(await update('{ name: "ZZZ" }')).toEqual([]);
    expect(await update('{ location: { latitude: 3, longitude: 3 } }')).toEqual(['near', 'viewByRating']);
    expect(await update('{ avgPrice: 99, reviewCount: 99 }')).toEqual(['byPrice', 'byReviews']);
    expect(await update('{ externalId: "other", categoryIds: [2, 1] }')).toEqual(['category', 'source']);
    expect(await droppedBy('createShop(input: { name: "zzz" })')).toEqual(Object.keys(searches));
  });

  test("a category's size stays cached while shops come and go in the others", async () => {
    const sizes = async () =>
      (await node.read('{ categories { shopCount } }')).categories.map((each) => each.shopCount);
    const [one, two] = await sizes();
    await node.must('mutation { createShop(input: { name: "zzz", categoryIds: [2] }) { id } }');
    const before = await node.metric('reads_total{tier="postgres"}');
    expect(await sizes()).toEqual([one, two + 1]);
    expect(await node.metric('reads_total{tier="postgres"}')).toBe(before + 1);
  });

  test('a cursor keeps its place when earlier shops, and its own, are deleted', async () => {
    const { pageInfo } = await search({ first: 3 });
    await node.must('mutation { a: deleteShop(id: 2) b: deleteShop(id: 3) }');
    expect((await search({ first: 2, after: pageInfo.endCursor })).edges.map((edge) => edge.node.id)).toEqual(
      ['4', '5'],
    );
  });

  test('an edge whose shop was deleted after the list was read is dropped', async () => {
    const hold = node.toPostgres.holdReply(SEARCH);
    const page = search({ first: 3, filter: { text: 'a' } });
    await hold.answered;
    await node.must('mutation { deleteShop(id: 1) }');
    hold.release();
    expect((await page).edges.map((edge) => edge.node.id)).toEqual(['6', '7']);
  });

  test('stalled searches do not hold up lookups by id', async () => {
    const [{ id }] = await stack.sql`insert into shops (name) values ('uncached') returning id`;
    await node.rename(id, 'still uncached');
    const before = stack.count(SEARCH);
    const release = node.toPostgres.holdReplies(SEARCH);
    const searches = Promise.all(range(0, 30).map((n) => search({ filter: { text: `${n} stalled` } })));
    await expect.poll(() => stack.count(SEARCH) - before).toBe(4);
    expect(await node.name(id)).toBe('still uncached');
    expect(stack.count(SEARCH) - before).toBe(4);
    release();
    await searches;
  });
});
