import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ shops: 0, env: { RATE_LIMIT: 'off' } });
const { sql } = stack;
const [writer, node] = await Promise.all([stack.addNode(), stack.addNode()]);

async function replaceShops(shops) {
  const columns = [...new Set(shops.flatMap(Object.keys))];
  const blank = { ...Object.fromEntries(columns.map((column) => [column, null])), category_ids: [] };
  await sql`truncate shops restart identity`;
  await sql`insert into shops ${sql(shops.map((shop) => ({ ...blank, ...shop })))}`;
  await writer.admin('mutation { deleteShop(id: 99999999) }');
}

describe("the catalogue's own places", () => {
  const PLACES =
    'query ($query: String!, $first: Int) { places(query: $query, first: $first) { name region country shopCount location { latitude longitude } } }';
  const places = async (query, first) => (await node.read(PLACES, { query, first })).places;
  const labels = async (query) =>
    (await places(query))
      .filter(({ shopCount }) => shopCount > 0)
      .map(({ name, region }) => `${name}, ${region}`);

  test('are towns and postcodes, largest first, and apart from their namesakes', async () => {
    const shop = (city, region, latitude, longitude, postal_code = null) => ({
      city,
      region,
      country: 'US',
      latitude,
      longitude,
      postal_code,
    });
    await replaceShops([
      shop('Portland', 'Maine', 43.6, -70.2, '04101'),
      shop('Portland', 'Maine', 43.8, -70.4, '04101-2345'),
      shop('Portland', 'Oregon', 45.4, -122.7, '97201'),
      shop('PORTLAND ', 'oregon', 45.6, -122.6),
      shop('Portland', 'Oregon', -45.5, 122.6),
      shop('Portland', 'Oregon', 45.5, -122.6),
      shop('Portland', 'Oregon', 45.5, -122.7),
      shop('Portland', 'Oregon', null, null),
      shop('Port Orford', 'Oregon', 42.7, -124.5),
      shop('Portnowhere', 'Oregon', null, null),
      shop('Taveuni', null, -16.8, 179.9, 'SW1A 1AA'),
      shop('Taveuni', null, -16.8, -179.95),
    ]);
    const near = (value) => expect.closeTo(value, 1);
    expect(await places('port', 2)).toEqual([
      {
        name: 'Portland',
        region: 'Oregon',
        country: 'US',
        shopCount: 6,
        location: { latitude: 45.5, longitude: near(-122.62) },
      },
      {
        name: 'Portland',
        region: 'Maine',
        country: 'US',
        shopCount: 2,
        location: { latitude: 43.7, longitude: near(-70.3) },
      },
    ]);
    expect(await labels('Pört')).toEqual(['Portland, Oregon', 'Portland, Maine', 'Port Orford, Oregon']);
    expect(await labels('portland, ma')).toEqual(['Portland, Maine']);
    expect(await labels('portland oregon us')).toEqual(['Portland, Oregon']);
    expect(await labels('port or')).toEqual(['Port Orford, Oregon']);
    expect(await labels('portland me')).toEqual(['Portland, Maine']);
    expect(await labels('sw1a1')).toEqual(['SW1A 1AA, null']);
    expect(await labels('041')).toEqual(['04101, Maine']);
    expect((await places('tav'))[0].location.longitude).toBeCloseTo(179.975, 3);
    for (const query of ['', 'land', '%', "'", '\\']) expect(await labels(query)).toEqual([]);
    expect((await node.query(PLACES, { query: 'a', first: 51 })).text).toContain(
      'first must be from 0 to 50',
    );
  });

  test('follow a write on another node', async () => {
    for (const _ of range(0, 3)) await labels('port');
    await writer.must(
      'mutation { updateShop(id: 10, input: { location: { latitude: 1, longitude: 1 } }) { id } }',
    );
    expect(await labels('port')).toContain('Portnowhere, Oregon');
  });
});

const shopsOf = (rows) =>
  rows.map(([name, city, region, country, postal_code, latitude, longitude, category]) => ({
    ...{ name, city, region, country, postal_code, latitude, longitude },
    category_ids: category ? [category] : [],
  }));
const CHAIN = shopsOf([
  ['Hopworks', 'Portland', 'Oregon', 'United States', '97202', 45.5, -122.63, 1],
  ['Fanno Creek', 'Portland', 'OR', 'US', '97201-1234', 45.51, -122.68, 1],
  ['Golden Valley', 'Beaverton', 'or', 'U.S.A.', '97005', 45.49, -122.8, 1],
  ['Allagash', 'Portland', 'ME', 'USA', '04103', 43.7, -70.3, 1],
  ['Boston Beer Works', 'Seattle', 'WA', 'US', '98101', 47.6, -122.33, 1],
  ['Little Creatures', 'Fremantle', 'WA', 'Australia', '6160', -32.06, 115.74, 1],
  ['De Keizer', 'Gent', null, 'Belgium', '9000', 51.05, 3.72, 1],
  ['Phoenix', 'Leeds', 'West Yorkshire', 'England', 'LS1 4AP', 53.8, -1.55, 2],
  ['Orrin Stores', 'Saint Orrin', null, null, null, 50, -5],
  ['Hafenladen', 'Möwenburg', null, null, null, 54, 9],
  ['Capitol Tap', 'Salem', 'OR', null, null, null, null],
]);
const [MAINE, OREGON] = [
  { latitude: 44, longitude: -70 },
  { latitude: 45, longitude: -123 },
];
const PLACE = '{ kind name region countryCode shopCount }';
const labelOf = (place) => place && [place.name, place.region, place.countryCode].filter(Boolean).join('/');

describe('with the bundled towns', () => {
  const suggested = async (query, near) =>
    (
      await node.read(
        `query ($query: String!, $near: LocationInput) { places(query: $query, near: $near) ${PLACE} }`,
        { query, near },
      )
    ).places;
  async function interpreted(text, near) {
    const { interpret } = await node.read(
      `query ($text: String!, $near: LocationInput) { interpret(text: $text, near: $near) { query place ${PLACE} } }`,
      { text, near },
    );
    return [interpret.query, labelOf(interpret.place)];
  }

  test('places ranks by shops, nearness and size, however a name is spelled', async () => {
    await sql`insert into categories (name) values ('Brewery'), ('Cafe')`;
    await replaceShops(CHAIN);
    const first = {
      portl: 'Portland/OR/US',
      keizer: 'Keizer/Oregon/US',
      'aloha, or': 'Aloha/Oregon/US',
      'st orrin': 'Saint Orrin',
      moewenburg: 'Möwenburg',
      muenchen: 'Munich/Bavaria/DE',
      'ft worth': 'Fort Worth/Texas/US',
      paris: 'Paris/Île-de-France/FR',
      'paris tx': 'Paris/Texas/US',
      ghent: 'Gent/BE',
      97006: '97005/or/US',
    };
    for (const [query, label] of Object.entries(first))
      expect(labelOf((await suggested(query))[0]), query).toBe(label);
    expect(await suggested('portland')).toMatchObject([2, 1, 0, 0, 0].map((shopCount) => ({ shopCount })));
    expect(labelOf((await suggested('portland', MAINE))[0])).toBe('Portland/ME/US');
    expect(labelOf((await suggested('springfield', OREGON))[0])).toBe('Springfield/Oregon/US');
    // Its one shop has no position.
    expect((await suggested('salem'))[0]).toMatchObject({ region: 'OR', shopCount: 1 });
  });

  test.each([
    ['Aloha, Oregon', null, 'Aloha/Oregon/US'],
    ['Keizer', null, 'Keizer/Oregon/US'],
    ['Portland, OR, USA', null, 'Portland/OR/US'],
    ['portland maine', null, 'Portland/ME/US'],
    ['brewery near portland', 'brewery', 'Portland/OR/US'],
    ['cafes in Leeds', 'cafes', 'Leeds/West Yorkshire/GB'],
    ['hopworks austin tx', 'hopworks', 'Austin/Texas/US'],
    ['brewery near me', 'brewery', null],
    ['97006', null, '97005/or/US'],
    ['ls2 7hy', null, 'LS1 4AP/West Yorkshire/GB'],
    ['2944 SE Powell Blvd, Portland, OR 97202', null, '97202/Oregon/US'],
    ['18000 SW Farmington Rd, Aloha, OR 97007', null, 'Aloha/Oregon/US'],
    ['Hauptstraße 5, 50667 Köln', null, 'Köln/North Rhine-Westphalia/DE'],
    ['1 High St, Perth PH1 5TJ', null, 'Perth/Scotland/GB'],
    ['Oregon', null, 'Oregon/US'],
    ['Deutschland', null, 'Germany/DE'],
    ['杭州的咖啡馆', '咖啡馆', '杭州/Zhejiang/CN'],
    ['Phoenix', 'Phoenix', null],
    ['Phoenix, AZ', null, 'Phoenix/Arizona/US'],
    ['Boston Beer Works', 'Boston Beer Works', null],
    ['Golden Valley', 'Golden Valley', null],
    ['xqzzv', 'xqzzv', null],
    [' ', null, null],
  ])('interpret reads %j', async (text, ...expected) => expect(await interpreted(text)).toEqual(expected));

  test('interpret chooses by nearness, and takes any text', async () => {
    expect(await interpreted('brewery in portland', MAINE)).toEqual(['brewery', 'Portland/ME/US']);
    for (const text of [range(0, 60).join(' '), 'in '.repeat(60), ','.repeat(200), '(*[\\', '1, '.repeat(60)])
      expect(await interpreted(text)).toHaveLength(2);
    expect((await node.query(`{ interpret(text: "${'a'.repeat(201)}") { query } }`)).text).toContain(
      'text must',
    );
  });

  test('a country or a region is one, by any name or code', async () => {
    const count = async (filter) =>
      (
        await node.read('query ($filter: ShopFilter) { searchShops(filter: $filter) { totalCount } }', {
          filter,
        })
      ).searchShops.totalCount;
    for (const country of ['US', 'united states', 'Estados Unidos']) expect(await count({ country })).toBe(5);
    for (const region of ['OR', 'Oregon', 'US-OR']) expect(await count({ region })).toBe(4);
    expect(await Promise.all(['UK', 'England', 'Wales'].map((country) => count({ country })))).toEqual([
      1, 1, 0,
    ]);
    const { facets } = (
      await node.read('{ searchShops { facets { regions { value count } countries { value count } } } }')
    ).searchShops;
    expect(facets.countries[0]).toEqual({ value: 'US', count: 5 });
    expect(facets.regions.map(({ value }) => value)).toEqual(
      expect.arrayContaining(['OR', 'Washington', 'Western Australia']),
    );
    for (const { value, count: listed } of facets.regions)
      expect(await count({ region: value }), value).toBe(listed);
  });

  test('towns names a view, with shops or without', async () => {
    const towns = async (bounds) =>
      (await node.read(`{ towns(bounds: { ${bounds} }, first: 6) ${PLACE} }`)).towns;
    const oregon = await towns('south: 43, west: -125, north: 46, east: -120');
    expect(oregon).toHaveLength(6);
    expect(oregon[0]).toMatchObject({ name: 'Portland', shopCount: 2 });
    expect(oregon.map(({ name }) => name)).toContain('Eugene');
    expect((await towns('south: -22, west: 176, north: -13, east: 190')).map(({ name }) => name)).toEqual(
      expect.arrayContaining(['Labasa', 'Apia']),
    );
    expect(await towns('south: -40, west: -130, north: -39, east: -129')).toEqual([]);
  });
});
