import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { seeded } from '../support/random.js';

const random = seeded(14);

const TOWNS = [
  { latitude: 48.85, longitude: 2.35 },
  { latitude: 35.68, longitude: 139.69 },
  { latitude: -16.8, longitude: 179.98 },
];
const CITIES = ['Saint-Ouen', 'saint ouen', 'SAINT-OUEN', 'Évry', 'Evry', 'Chūō', ' ', null];
const wrap = (longitude) => (longitude > 180 ? longitude - 360 : longitude);

function newShop() {
  const town = random.pick([TOWNS[0], ...TOWNS]);
  const spread = random.pick([0.01, 0.1]);
  return {
    latitude: town.latitude + (random.next() - 0.5) * spread,
    longitude: wrap(town.longitude + (random.next() - 0.5) * spread),
    city: random.pick(CITIES),
    category_ids: [1, 2, 3].filter((id) => random.chance([0.6, 0.2, 0.01][id - 1])),
    hidden: random.chance(0.1),
  };
}

const stack = await fileStack({ shops: 0, env: { RATE_LIMIT: 'off', PUBLIC_ATTRIBUTES: 'wifi,tags' } });
const { sql } = stack;
await sql`insert into categories (name) values ('common'), ('some'), ('rare')`;
await sql`insert into shops ${sql(range(0, 3000).map(newShop))}`;
await sql`insert into shops (city, category_ids) values ('Evry', '{1,1}')`;
const [writer, node] = await Promise.all([stack.addNode(), stack.addNode()]);
/** Makes every node catch up with plain SQL. */
const settle = () => writer.admin('mutation { deleteShop(id: 99999999) }');

const COUNTS = '{ value count }';

test('a view with too many clusters gets those of the highest zoom that has few enough', async () => {
  const counts = async (zoom) =>
    (
      await node.read(
        'query ($zoom: Int!) { shopClusters(bounds: { south: -20, west: -500, north: 90, east: 500 }, zoom: $zoom) { count } }',
        { zoom },
      )
    ).shopClusters.map(({ count }) => count);
  const [{ count }] = await sql`select count(*)::int from shops where not hidden and latitude > -20`;
  const finest = await counts(30);
  expect(count).toBeGreaterThan(2500);
  expect(finest.reduce((a, b) => a + b)).toBe(count);
  expect(finest.length).toBeLessThanOrEqual(2500);
  expect(finest.length).toBeGreaterThan((await counts(16)).length);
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
  const clusters =
    'query ($filter: ShopFilter) { shopClusters(bounds: { south: 0, west: 0, north: 9, east: 9 }, zoom: 1, filter: $filter) { count } }';
  expect((await node.query(clusters, { filter })).code).toBe('BAD_USER_INPUT');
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

test('dates, holidays, special hours and the status count alike for a shop and for a search', async () => {
  const id = await create({
    name: 'Kalender',
    openHours: 'Mo-Sa 09:00-18:00; Aug off; PH off',
    location: { latitude: 48.14, longitude: 11.58 },
  });
  // Epiphany is a holiday in Bavaria, and not in Berlin.
  const DATES = ['2027-01-05', '2027-01-06', '2027-08-03'];
  const after = async (input) => {
    await writer.must(
      'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id } }',
      { id, input },
    );
    const states = [];
    for (const at of DATES.map((date) => `"${date}T11:00Z"`)) {
      const { shop, searchShops } = await node.read(`{
        shop(id: ${id}) { isOpen(at: ${at}) days(from: ${at}, count: 1) { known periods { from } } }
        searchShops(filter: { text: "Kalender", openAt: ${at} }) { totalCount } }`);
      const [{ known, periods }] = shop.days;
      expect([searchShops.totalCount, known && periods.length]).toEqual([
        Number(shop.isOpen),
        shop.isOpen === null ? false : Number(shop.isOpen),
      ]);
      states.push(shop.isOpen);
    }
    return states;
  };
  expect(await after({ phone: '1' })).toEqual([true, null, false]);
  expect(await after({ region: 'Bayern' })).toEqual([true, false, false]);
  expect(await after({ country: 'Germany', region: 'BE' })).toEqual([true, true, false]);
  expect(await after({ specialHours: '2027 Jan 05 off; Aug 03 10:00-16:00' })).toEqual([false, true, true]);
  expect(await after({ openHours: '24/7' })).toEqual([false, true, true]);
  expect(await after({ status: 'TEMPORARILY_CLOSED' })).toEqual([false, false, false]);
  expect(await after({ status: null, specialHours: null })).toEqual([true, true, true]);
});

test('positions that are all but zero are found', async () => {
  const ids = [];
  for (const latitude of [0, 1e-200])
    ids.push(await create({ name: 'zero', location: { latitude, longitude: latitude } }));
  for (const latitude of [0, 1e-200, 5e-324]) {
    const near = { latitude, longitude: latitude, radiusMeters: 1 };
    for (const filter of [{ near }, { near, text: 'zero' }])
      expect(idsOf(await node.read(IDS, { filter }))).toEqual(ids);
  }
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
  [`{ ${range(0, 100).map((n) => `a${n}: places(query: "a") { name }`)} }`, 'cost limit'],
])('a bad request is refused: %#', async (query, message) => {
  expect((await node.query(query)).text).toContain(message);
});
