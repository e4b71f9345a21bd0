import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { CELL_LOAD } from '../support/postgres-proxy.js';
import { seeded } from '../support/random.js';

const random = seeded(14);
const maybe = (value) => (random.chance(0.2) ? null : value);
const ANY_SEARCH = /from \(select "shops"\."id"/;

/** Each has its hours east of UTC at both of the times that are asked about. */
const TOWNS = [
  { latitude: 48.85, longitude: 2.35, offset: 1 },
  { latitude: 35.68, longitude: 139.69, offset: 9 },
  { latitude: -16.8, longitude: 179.98, offset: 12 },
];
const TIMES = ['2027-01-04T09:30:00Z', '2027-01-08T17:15:30.000-05:00'];
const HOURS = {
  '24/7': () => true,
  'Mo-Fr 09:00-18:00': (day, hour) => day >= 1 && day <= 5 && hour >= 9 && hour < 18,
  '18:00-08:00': (_day, hour) => hour >= 18 || hour < 8,
  'by appointment': () => false,
};
const CITIES = ['Saint-Ouen', 'saint ouen', 'SAINT-OUEN', 'Évry', 'Evry', 'Chūō', ' ', null];
const folded = (text) => text?.normalize('NFD').replace(/\p{M}/gu, '').replace('-', ' ').trim().toLowerCase();
const wrap = (longitude) => (longitude > 180 ? longitude - 360 : longitude);

function newShop() {
  const town = random.pick([TOWNS[0], ...TOWNS]);
  const spread = random.pick([0.01, 0.1]);
  return {
    latitude: town.latitude + (random.next() - 0.5) * spread,
    longitude: wrap(town.longitude + (random.next() - 0.5) * spread),
    city: random.pick(CITIES),
    region: maybe(random.pick(['North', 'South'])),
    country: random.pick(['FR', 'JP']),
    postal_code: random.pick(['01', '02']),
    rating: maybe(random.below(6)),
    avg_price: maybe(random.below(5) * 2.5),
    category_ids: [1, 2, 3].filter((id) => random.chance([0.6, 0.2, 0.01][id - 1])),
    open_hours: maybe(random.pick(Object.keys(HOURS))),
    time_zone: random.chance(0.1) ? random.pick(['Asia/Dubai', 'Nowhere/Known']) : null,
    hidden: random.chance(0.1),
    source: 'all',
  };
}

const stack = await fileStack({ shops: 0, env: { RATE_LIMIT: 'off', PUBLIC_ATTRIBUTES: 'wifi,tags' } });
const { sql } = stack;
await sql`insert into categories (name) values ('common'), ('some'), ('rare')`;
await sql`insert into shops ${sql(range(0, 3000).map(newShop))}`;
await sql`insert into shops (source, city, category_ids) values ('all', 'Evry', '{1,1}')`;
const [writer, node] = await Promise.all([stack.addNode(), stack.addNode()]);
/** Makes every node catch up with plain SQL. */
const settle = () => writer.admin('mutation { deleteShop(id: 99999999) }');

function isOpen({ open_hours, time_zone, latitude }, time) {
  const town = TOWNS.find((each) => Math.abs(each.latitude - latitude) < 1);
  if (!open_hours || time_zone === 'Nowhere/Known') return false;
  const local = new Date(Date.parse(time) + (time_zone ? 4 : town.offset) * 3_600_000);
  return HOURS[open_hours](local.getUTCDay(), local.getUTCHours());
}

const inBounds = ({ latitude, longitude }, { south, west, north, east }) =>
  latitude !== null &&
  latitude >= south &&
  latitude <= north &&
  [-720, -360, 0, 360, 720].some((turns) => longitude + turns >= west && longitude + turns <= east);

const CONDITIONS = {
  categoryId: [['1', '3'], (shop, id) => shop.category_ids.includes(id)],
  categoryIds: [
    [['2', '3'], ['1', '9'], []],
    (shop, ids) => ids.some((id) => shop.category_ids.includes(id)),
  ],
  excludeCategoryIds: [
    [['1'], ['3', '2'], []],
    (shop, ids) => !ids.some((id) => shop.category_ids.includes(id)),
  ],
  city: [['Saint Ouen', 'évry', 'chuo'], (shop, city) => folded(shop.city) === folded(city)],
  region: [['north'], (shop) => shop.region === 'North'],
  country: [['jp'], (shop) => shop.country === 'JP'],
  postalCode: [['01'], (shop) => shop.postal_code === '01'],
  minRating: [[0, 3, 4.5], (shop, least) => shop.rating !== null && shop.rating >= least],
  minPrice: [[0, 5], (shop, least) => shop.avg_price !== null && shop.avg_price >= least],
  maxPrice: [[0, 7.5], (shop, most) => shop.avg_price !== null && shop.avg_price <= most],
  openAt: [TIMES, isOpen],
  bounds: [[], inBounds],
};

const matches = (shop, filter) =>
  !shop.hidden && Object.entries(filter).every(([name, value]) => CONDITIONS[name][1](shop, value));

function anyView() {
  const { latitude, longitude } = random.pick(TOWNS);
  const zoom = random.pick([0, 5, 11, 13, 15]);
  const half = () => (random.next() * 600) / 2 ** zoom;
  const turns = 360 * random.pick([0, 0, 1, -1]);
  const bounds = {
    south: Math.max(latitude - half(), -90),
    north: Math.min(latitude + half(), 90),
    west: longitude - half() + turns,
    east: longitude + half() + turns,
  };
  const chosen = Object.entries(CONDITIONS).filter(
    ([, [values]]) => values.length > 0 && random.chance(0.15),
  );
  return {
    bounds,
    zoom,
    filter: Object.fromEntries(chosen.map(([name, [values]]) => [name, random.pick(values)])),
  };
}

const COUNTS = '{ value count }';
const VIEW = `query ($bounds: BoundsInput!, $zoom: Int!, $filter: ShopFilter, $inView: ShopFilter) {
  shopClusters(bounds: $bounds, zoom: $zoom, filter: $filter) {
    count location { latitude longitude } bounds { south west north east } shop { id } }
  searchShops(filter: $inView, orderBy: RATING_DESC, first: 30) {
    totalCount edges { node { id } }
    facets { categories { category { id } count } cities ${COUNTS} regions ${COUNTS} countries ${COUNTS} } } }`;

const view = ({ bounds, zoom, filter }, more = {}) =>
  node.read(VIEW, { bounds, zoom, filter: { ...filter, ...more }, inView: { ...filter, ...more, bounds } });

function countsOf(values) {
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
}

function expectClustersOf(shops, clusters, zoom) {
  const inside = ({ bounds }) => shops.filter((shop) => inBounds(shop, bounds));
  expect(
    clusters
      .flatMap(inside)
      .map(({ id }) => id)
      .sort(),
  ).toEqual(shops.map(({ id }) => id).sort());
  for (const cluster of clusters) {
    const members = inside(cluster);
    const mean = (key) =>
      expect.closeTo(members.reduce((sum, shop) => sum + shop[key], 0) / members.length, 6);
    expect(cluster).toMatchObject({
      count: members.length,
      location: { latitude: mean('latitude'), longitude: mean('longitude') },
      shop: members.length === 1 ? { id: members[0].id } : null,
    });
    expect(cluster.bounds.east - cluster.bounds.west).toBeLessThanOrEqual(90 / 2 ** zoom);
  }
}

async function change(id) {
  const { source: _, ...shop } = newShop();
  const columns = random.pick([
    ['hidden'],
    ['rating', 'avg_price'],
    ['city', 'region'],
    ['open_hours'],
    ['time_zone'],
    ['category_ids'],
    ['latitude', 'longitude'],
  ]);
  await sql`update shops set ${sql({ ...shop, hidden: true }, columns)} where id = ${id}`;
  await settle();
}

test('filters, facets and clusters agree in cells, in SQL and by brute force, while shops change', async () => {
  const load = async () => [
    ...(await sql`select ${sql(['id', ...Object.keys(newShop())])} from shops order by id`),
  ];
  let shops = await load();
  for (const _ of range(0, 45)) {
    const asked = anyView();
    for (const round of [0, 1]) {
      const expected = shops.filter((shop) => matches(shop, { ...asked.filter, bounds: asked.bounds }));
      const answer = await view(asked);
      // Every shop has this source, and cells cannot test it.
      expect(await view(asked, { source: 'all' }), JSON.stringify(asked)).toEqual(answer);

      const { totalCount, edges, facets } = answer.searchShops;
      const best = expected.toSorted((a, b) => (b.rating ?? -1) - (a.rating ?? -1)).slice(0, 30);
      expect([totalCount, edges.map(({ node }) => node.id)], JSON.stringify(asked)).toEqual([
        expected.length,
        best.map(({ id }) => id),
      ]);
      expect(facets.categories.map(({ category, count }) => [category.id, count])).toEqual(
        countsOf(expected.flatMap((shop) => shop.category_ids)),
      );
      for (const [facet, column] of Object.entries({
        cities: 'city',
        regions: 'region',
        countries: 'country',
      }))
        expect(facets[facet].map(({ value, count }) => [folded(value), count])).toEqual(
          countsOf(expected.map((shop) => folded(shop[column]))),
        );
      expectClustersOf(expected, answer.shopClusters, asked.zoom);

      if (round > 0 || best.length === 0) break;
      await change(random.pick(best).id);
      shops = await load();
    }
  }
});

const PARIS = { south: 48.7, west: 2.2, north: 49, east: 2.5 };

test('a pan makes no query, and a write reloads only the layer that it changed', async () => {
  const filter = { minRating: 1, openAt: TIMES[0], excludeCategoryIds: ['3'] };
  const pan = (step) => view({ bounds: { ...PARIS, west: 2.2 + step / 100 }, zoom: 10 + (step % 2), filter });
  await pan(0);
  for (const step of range(1, 16)) expect(await stack.counting(() => pan(step), ANY_SEARCH)).toBe(0);

  const [{ id }] = await sql`select id from shops where not hidden and latitude > 48`;
  const queriesAfter = async (input) => {
    await writer.must(`mutation { updateShop(id: ${id}, input: ${input}) { id } }`);
    return stack.counting(() => pan(0), ANY_SEARCH);
  };
  expect(await queriesAfter('{ name: "renamed", avgPrice: 77 }')).toBe(0);
  expect(await queriesAfter('{ openHours: "Su 10:00-11:00" }')).toBe(1);
  expect(await queriesAfter('{ openHours: "24/7", rating: 4.9, city: "Ivry" }')).toBe(3);
});

test('a layer that is newer than its leaf is not matched up with it', async () => {
  const lone = await stack.addNode({ REDIS_URL: '' });
  const found = async (filter) =>
    (
      await lone.read(
        'query ($filter: ShopFilter) { searchShops(filter: $filter) { edges { node { name } } } }',
        {
          filter: { bounds: { south: -61, west: -101, north: -59, east: -99 }, ...filter },
        },
      )
    ).searchShops.edges.map(({ node }) => node.name);
  await sql`insert into shops (name, latitude, longitude, rating) values ('poor', -60, -100, 1), ('good', -80, 0, 5)`;
  await settle();
  expect(await found({})).toEqual(['poor']);

  // 1. The search takes the leaf from memory.  2. A shop moves into its first row.  3. The ratings are loaded.
  const held = new Promise((resolve) => {
    const stop = lone.toPostgres.on(CELL_LOAD, (link) => {
      stop();
      resolve(link.hold('up'));
    });
  });
  const search = found({ minRating: 4 });
  const release = await held;
  await sql`update shops set latitude = -60.001, longitude = -100 where name = 'good'`;
  release();
  expect(await search).toEqual(['good']);
});

test('a view with too many clusters gets those of the highest zoom that has few enough', async () => {
  const counts = async (zoom, filter) =>
    (
      await node.read(
        'query ($zoom: Int!, $filter: ShopFilter) { shopClusters(bounds: { south: -20, west: -500, north: 90, east: 500 }, zoom: $zoom, filter: $filter) { count } }',
        { zoom, filter },
      )
    ).shopClusters.map(({ count }) => count);
  const [{ count }] = await sql`select count(*)::int from shops where not hidden and latitude > -20`;
  const finest = await counts(30);
  expect(count).toBeGreaterThan(2500);
  expect(finest.reduce((a, b) => a + b)).toBe(count);
  expect(finest.length).toBeLessThanOrEqual(2500);
  expect(finest.length).toBeGreaterThan((await counts(16)).length);
  expect(await counts(30, { source: 'all' })).toEqual(finest);
});

test('facets of the whole catalogue count shops with no location, each once, under the commonest spelling', async () => {
  const { searchShops } = await node.read(
    `{ searchShops { facets { categories(first: 1) { count } cities(first: 1) ${COUNTS} } } }`,
  );
  const [{ count }] = await sql`select count(*)::int from shops where not hidden and category_ids @> '{1}'`;
  const spellings =
    await sql`select city, count(*)::int from shops where not hidden and city ilike 'saint%' group by 1 order by 2 desc`;
  expect(searchShops.facets).toEqual({
    categories: [{ count }],
    cities: [{ value: spellings[0].city, count: spellings.reduce((sum, row) => sum + row.count, 0) }],
  });
});

const create = async (input) =>
  (await writer.must('mutation ($input: CreateShopInput!) { createShop(input: $input) { id } }', { input }))
    .createShop.id;
const IDS = 'query ($filter: ShopFilter) { searchShops(filter: $filter) { edges { node { id } } } }';
const idsOf = ({ searchShops }) => searchShops.edges.map(({ node }) => node.id);

test('attributes must be equal, and private ones can be searched only by staff', async () => {
  const id = await create({ name: 'a', attributes: { wifi: true, tags: ['x', 'y'], margin: 12 } });
  const found = async (attributes) => idsOf(await node.read(IDS, { filter: { attributes } }));
  expect(await found({ wifi: true, tags: ['x', 'y'] })).toEqual([id]);
  for (const wrong of [{ wifi: 'true' }, { wifi: null }, { tags: ['x'] }])
    expect(await found(wrong)).toEqual([]);

  const filter = { attributes: { margin: 12 } };
  for (const _ of range(0, 3)) expect(idsOf(await node.must(IDS, { filter }))).toEqual([id]);
  expect(await node.query(IDS, { filter })).toMatchObject({ code: 'BAD_USER_INPUT', data: null });
  expect((await node.query(VIEW, { bounds: PARIS, zoom: 1, filter })).code).toBe('BAD_USER_INPUT');
});

test('updatedSince includes its instant, and follows a write', async () => {
  const touch = async (id) =>
    (
      await writer.must(
        `mutation { updateShop(id: ${id}, input: { phone: "1", hidden: false }) { updatedAt } }`,
      )
    ).updateShop.updatedAt;
  const filter = { updatedSince: await touch(7) };
  expect(idsOf(await node.read(IDS, { filter }))).toEqual(['7']);
  await touch(8);
  expect(idsOf(await node.read(IDS, { filter }))).toEqual(['7', '8']);
});

test('a shop tells its zone and whether it is open, across daylight saving and after plain SQL', async () => {
  const id = await create({
    name: 'b',
    openHours: 'Mon-Sun 9am-5:30pm',
    location: { latitude: 45.52, longitude: -122.68 },
  });
  const read = async () =>
    Object.values(
      (
        await node.read(
          `{ shop(id: ${id}) { timeZone a: isOpen(at: "2027-03-13T16:30Z") b: isOpen(at: "2027-03-14T16:30Z") } }`,
        )
      ).shop,
    );
  const after = async (columns) => {
    await sql`update shops set ${sql(columns)} where id = ${id}`;
    await settle();
    return read();
  };
  expect(await read()).toEqual(['America/Los_Angeles', false, true]);
  expect(await after({ time_zone: 'Europe/London' })).toEqual(['Europe/London', true, true]);
  expect(await after({ open_hours: 'ask inside' })).toEqual(['Europe/London', null, null]);
  expect(
    await after({ open_hours: '09:00-10:00', time_zone: null, latitude: null, longitude: null }),
  ).toEqual([null, null, null]);
  expect(
    (await writer.admin(`mutation { updateShop(id: ${id}, input: { timeZone: "Mars/Olympus" }) { id } }`))
      .text,
  ).toContain('IANA');
});

test('positions that are all but zero are searched in SQL too', async () => {
  const ids = [];
  for (const latitude of [0, 1e-200])
    ids.push(await create({ name: 'zero', location: { latitude, longitude: latitude } }));
  for (const latitude of [0, 1e-200, 5e-324]) {
    const near = { latitude, longitude: latitude, radiusMeters: 1 };
    for (const filter of [{ near }, { near, text: 'zero' }])
      expect(idsOf(await node.read(IDS, { filter }))).toEqual(ids);
  }
});

test('openAt is tested in SQL on more shops than one statement brings', async () => {
  const own = await testStack({ shops: 20_100, nodes: 1 });
  await own.sql`update shops set open_hours = case when id % 50 = 0 then '24/7' else 'Su 03:00-04:00' end, time_zone = 'UTC'`;
  await own.nodes[0].rename(1, 'catches up');
  const { searchShops } = await own.nodes[0].read(
    `{ searchShops(filter: { openAt: "${TIMES[0]}" }) { totalCount edges { node { id } } } }`,
  );
  expect([searchShops.totalCount, idsOf({ searchShops })]).toEqual([
    402,
    range(1, 20).map((n) => String(50 * n)),
  ]);
});

test.each([
  [
    '{ shopClusters(bounds: { south: 0, west: 0, north: 1, east: 1 }, zoom: 31) { count } }',
    'zoom must be from 0 to 30',
  ],
  [
    '{ shopClusters(bounds: { south: 2, west: 0, north: 1, east: 1 }, zoom: 1) { count } }',
    'bounds must not have south above north',
  ],
  ['{ searchShops(filter: { minRating: 6 }) { totalCount } }', 'filter.minRating must be from 0 to 5'],
  ['{ searchShops(filter: { attributes: [1] }) { totalCount } }', 'filter.attributes must be a JSON object'],
  [`{ searchShops(filter: { categoryIds: [${range(1, 201)}] }) { totalCount } }`, 'at most 200 ids'],
  ['{ searchShops(filter: { categoryIds: ["x"] }) { totalCount } }', 'An id is'],
  ['{ searchShops(filter: { openAt: "2027-01-01T10:00" }) { totalCount } }', 'Z or an offset'],
  ['{ searchShops(filter: { updatedSince: "2027-02-30T10:00Z" }) { totalCount } }', 'Z or an offset'],
  ['{ searchShops { facets { cities(first: -1) { value } } } }', 'first must be from 0 to 5000'],
  [
    `{ ${range(0, 30).map((n) => `a${n}: searchShops { facets { ...F } }`)} } fragment F on Facets { cities ${COUNTS} regions ${COUNTS} countries ${COUNTS} }`,
    'cost limit',
  ],
  [
    `{ ${range(0, 30).map((n) => `a${n}: shopClusters(bounds: { south: 0, west: 0, north: 80, east: 90 }, zoom: 9) { count }`)} }`,
    'cost limit',
  ],
  [
    `{ ${range(0, 20).map((n) => `a${n}: searchShops(filter: { openAt: "${TIMES[0]}" }) { totalCount }`)} }`,
    'cost limit',
  ],
  [`{ ${range(0, 100).map((n) => `a${n}: places(query: "a") { name }`)} }`, 'cost limit'],
])('a bad request is refused with no query: %#', async (query, message) => {
  const queries = await stack.counting(
    async () => expect((await node.query(query)).text).toContain(message),
    ANY_SEARCH,
  );
  expect(queries).toBe(0);
});
