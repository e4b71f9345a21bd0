import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { read, shopsIn } from './reading.js';

const QUAY = { latitude: 50.3712, longitude: -4.1421 };
const one = async (record, options) => (await shopsIn([{ name: 'a', ...record }], options))[0];
const locations = async (records, options) =>
  (
    await shopsIn(
      records.map((record) => ({ name: 'a', ...record })),
      options,
    )
  ).map(({ latitude, longitude }) => [latitude, longitude]);

test.each([
  ['Restaurant ID', 'externalId'],
  ['Outlet Code', 'externalId'],
  ['门店ID', 'externalId'],
  ['Postal/ZIP Code', 'postalCode'],
  ['businessPostcode', 'postalCode'],
  ['Country / Region', 'country'],
  ['City or Town', 'city'],
  ['CITY_NAME', 'city'],
  ['Primary phone', 'phone'],
  ['Phone (main)', 'phone'],
  ['联系电话', 'phone'],
  ['Adresse du magasin', 'address'],
])('the header %j gives %s by its words', async (header, field) => {
  expect(await one({ [header]: 'X1' })).toEqual({ name: 'a', [field]: 'X1' });
});

test.each([
  'Owner Phone',
  'Contact Name',
  'Area Code',
  'Store Area',
  'Storey',
  'Mailing Address 2',
  'City ID',
])('the header %j gives no field', async (header) => {
  expect(await one({ [header]: '12' })).toEqual({ name: 'a', attributes: { [header]: '12' } });
});

test("a file's own word for a shop is learned from its name column", async () => {
  expect(await shopsIn('Owner Name,Pharmacy Name,Pharmacy No,Pharmacy Phone\nAna,Kelp,7,123')).toEqual([
    { externalId: '7', name: 'Kelp', phone: '123', attributes: { 'Owner Name': 'Ana' } },
  ]);
});

test('a first column is the id only if it is nothing else, and a title is not the header', async () => {
  expect(await shopsIn('Permit Ref,Name\n7,a')).toEqual([{ externalId: '7', name: 'a' }]);
  expect(await shopsIn('Zip Code,Name\n7,a')).toEqual([{ postalCode: '7', name: 'a' }]);
  for (const title of ['Shop', 'Business (March)'])
    expect(await shopsIn(`${title}\nName,Note\na,`)).toEqual([{ name: 'a' }]);
});

test('a column that --map names, in any letter case, is not guessed for another field', async () => {
  expect(await shopsIn('Title,Shop\nSaltby,a', { map: ['city=title'] })).toEqual([
    { name: 'a', city: 'Saltby' },
  ]);
});

test('a listed header outranks an inferred one, and an id that repeats is not inferred', async () => {
  expect(await one({ 'Outlet ID': '1', uuid: 'u' })).toMatchObject({ externalId: 'u' });
  const shops = await shopsIn('Company ID,Name\n1,a\n1,b\n1,c');
  expect(shops.map((shop) => shop.externalId)).toEqual([undefined, undefined, undefined]);
});

test.each([
  { latlng: [50.3712, -4.1421] },
  { lngLat: [-4.1421, 50.3712] },
  { 'Lon/Lat': '-4.1421, 50.3712' },
  { lat_lon: '50,3712; -4,1421' },
  { latlon: '[50.3712, -4.1421]' },
  { position: '4.1421° W, 50.3712° N' },
  { position: `50°22'16.32"N 4°8'31.56"W` },
  { geocode: { longitude: '-4.142100', latitude: '50.371200' } },
  { map: { pin: { lat: 50.3712, lng: -4.1421 } } },
  { address: { where: { type: 'Point', coordinates: [-4.1421, 50.3712] } } },
  { Shape: 'POINT (-4.1421 50.3712)', Location: 'By the quay' },
  { 'Latitude (WGS84)': '50.3712', 'Store Longitude': '-4.1421' },
  { geom: '{"type":"Point","coordinates":[-4.1421,50.3712]}' },
  ...[
    'point(-4.1421 50.3712)',
    'POINT Z (-4.1421 50.3712 9)',
    'POINT(-4.1421 50.3712 9)',
    'POINT ZM (-4.1421 5.03712e1 9 1)',
    'SRID=4326;MULTIPOINT((-4.1421 50.3712))',
    'POLYGON((-4.1422 50.3711,-4.1420 50.3711,-4.1420 50.3713,-4.1422 50.3713,-4.1422 50.3711))',
  ].map((wkt) => ({ wkt })),
])('%j is the same place', async (record) => {
  expect(await one(record)).toMatchObject(QUAY);
});

test('a position that is of something else, unknown or not in degrees is no location', async () => {
  const owner = { lat: 1, lng: 2 };
  expect(await one({ owner })).toEqual({ name: 'a', attributes: { owner } });
  expect(await one({ icon: { x: 1, y: 2 } })).not.toHaveProperty('latitude');
  for (const record of [
    { lat: 0, lon: '0.0' },
    { latlng: '0, 0' },
    { wkt: 'POINT EMPTY' },
    { wkt: 'POINT(0 0)' },
  ])
    expect(await one(record)).toEqual({ name: 'a' });
  expect(await one({ lat: 0, lon: 32.5 })).toMatchObject({ latitude: 0, longitude: 32.5 });
  expect((await read([{ name: 'a', wkt: 'SRID=27700;POINT(40 50)' }])).said).toEqual([
    expect.stringContaining('not a location in degrees'),
  ]);
});

test('one record that shows the order settles it for all, wherever it stands', async () => {
  const forms = [
    (a, b) => ({ location: `${a},${b}` }),
    (a, b) => ({ position: [a, b] }),
    (a, b) => ({ coordinates: [a, b] }),
    (a, b) => ({ x: a, y: b }),
  ];
  const degrees = fc.integer({ min: 1, max: 89_000 }).map((thousandths) => thousandths / 1000 + 0.0005);
  const property = fc.asyncProperty(
    ...[
      fc.array(fc.tuple(degrees, degrees), { maxLength: 5 }),
      fc.nat(5),
      fc.constantFrom(...forms),
      fc.boolean(),
    ],
    async (others, place, form, isLatitudeFirst) => {
      const points = others.toSpliced(place, 0, [30.25, -120.5]);
      const records = points.map((point) => form(...(isLatitudeFirst ? point : point.toReversed())));
      expect(await locations(records)).toEqual(points);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
  const late = [...Array(5000).fill({ location: '87.62,43.82' }), { location: '120.15,30.33' }];
  expect((await locations(late))[0]).toEqual([43.82, 87.62]);
});

test('an order that nothing shows is said, with the option that settles it', async () => {
  expect(await read([{ name: 'a', location: '50.3712,-4.1421' }])).toEqual({
    shops: [{ name: 'a', ...QUAY }],
    said: [expect.stringMatching(/"location".*read as latitude, longitude.*--coordinates lon,lat/)],
  });
  await expect(one({ position: [50.3712, -4.1421] })).rejects.toThrow('--coordinates lat,lon');
  expect(await one({ position: [50.3712, -4.1421] }, { coordinates: 'lat,lon' })).toMatchObject(QUAY);
  expect(await one({ location: '-4.1421,50.3712' }, { coordinates: 'lon,lat' })).toMatchObject(QUAY);
});

test.each([
  [
    { AddressLine1: 'Unit 4', AddressLine2: '1 Quay Road', AddressLine3: 'Saltby' },
    'Unit 4, 1 Quay Road, Saltby',
  ],
  [{ address_1: '', address_2: '3 Mill Lane', address_3: 'Saltby' }, '3 Mill Lane, Saltby'],
  [{ Street: '1 Quay Road', 'Street 2': 'Unit 4' }, '1 Quay Road, Unit 4'],
  [{ address: { line1: '1 Quay Road', line2: 'Unit 4' } }, '1 Quay Road, Unit 4'],
  [{ address: ['1 Quay Road', 'Unit 4'] }, '1 Quay Road, Unit 4'],
  [{ address: '1 Quay Road,\r\nUnit 4' }, '1 Quay Road, Unit 4'],
  [{ street: 'Quay Road', 'House No': 1 }, '1 Quay Road'],
  [{ address: 'Quay Road', 'House No': 1 }, '1 Quay Road'],
  [{ address: '1 Quay Road', street: 'Quay Road', 'House No': 1 }, '1 Quay Road'],
  [{ Straße: 'Am Kai', Hausnummer: '16a' }, 'Am Kai 16a'],
  [{ Straße: 'Am Kai', 'Nr.': '16' }, 'Am Kai 16'],
  [{ address: { number: 1, street: 'Quay Road' } }, '1 Quay Road'],
  [{ address1: 'Flat 2', address2: '1', address3: 'Quay Road' }, 'Flat 2, 1 Quay Road'],
  [{ 'addr:street': 'Kaistraße', 'addr:housenumber': '16' }, 'Kaistraße 16'],
  [{ street: 'Nyhavn', housenumber: '16', country: 'Denmark' }, 'Nyhavn 16'],
  [{ street: 'Rue du Quai', housenumber: '16' }, '16 Rue du Quai'],
  [{ street: 'Rue du Quai', housenumber: '16', country: 'BE' }, 'Rue du Quai 16'],
  [{ street: 'Calle Ocho', housenumber: '16', country: 'USA' }, '16 Calle Ocho'],
  [{ street: '码头路', housenumber: '1号' }, '码头路1号'],
])('%j is the address %j', async (record, address) => {
  expect((await one(record)).address).toBe(address);
});

test('--map joins columns, and reaches any nested key and any item of a list', async () => {
  const record = {
    a: 'Kelp',
    b: 'Kiosk',
    no: 1,
    road: 'Quay Road',
    'a+b': 'Saltby',
    at: [50.3712, -4.1421],
    one: { two: { three: { four: [{ tel: '1' }, { tel: '2' }] } } },
  };
  const map = [
    'name=a + b',
    'address=no+road',
    'city=a+b',
    'latitude=at.0',
    'longitude=at[1]',
    'phone=one.two.three.four[1].tel',
  ];
  expect(await shopsIn([record], { map })).toMatchObject([
    { name: 'Kelp Kiosk', address: '1 Quay Road', city: 'Saltby', phone: '2', ...QUAY },
  ]);
  await expect(read([record], { map: ['name=a+nope'] })).rejects.toThrow('which the file does not have');
});

test('a list gives a field of one value its first item, and loses none', async () => {
  expect(await one({ phones: ['1', '2'], websites: ['https://example.com'], zip: [] })).toEqual({
    name: 'a',
    phone: '1',
    website: 'https://example.com',
    attributes: { phones: ['1', '2'] },
  });
});

test("a spreadsheet's text formula is its text, and its error is no value", async () => {
  expect(await read('id,name,zip,phone,city\n="007",Kelp,"=""01234""",="0163",#REF!')).toEqual({
    shops: [
      { externalId: '007', name: 'Kelp', postalCode: '01234', phone: '0163', attributes: { city: '#REF!' } },
    ],
    said: ['2: "city" is "#REF!", which is a spreadsheet\'s error'],
  });
});

test('CSV reads back whatever was written, wherever the pieces of the file end', async () => {
  const cell = fc.oneof(
    fc.constantFrom('a,b', 'a"b', 'a\nb', 'a\r\nb', 'é火', 'x'.repeat(30_000)),
    fc.stringMatching(/^[a-z]{1,9}$/),
  );
  const property = fc.asyncProperty(
    fc.array(cell, { maxLength: 60, size: 'max' }),
    fc.constantFrom('\n', '\r\n', '\r'),
    async (notes, end) => {
      const rows = [['name', 'note'], ...notes.map((note) => ['a', note]), ['short']];
      const { shops, said } = await read(stringify(rows, { record_delimiter: end, quoted_match: /[\r\n]/ }));
      expect(shops.map(({ attributes }) => attributes.note)).toEqual(notes);
      expect(said).toEqual([
        `${2 + notes.length + notes.filter((note) => note.includes('\n')).length}: it has 1 values, but the header has 2`,
      ]);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test.each([
  ['x', true],
  ['Ja', true],
  ['WAHR', true],
  ['perhaps', true],
  ['#N/A', true],
  ['nein', false],
  ['', false],
])('a feed whose hidden cell is %j gives %j', async (cell, hidden) => {
  const { shops, said } = await read(`id,name,hidden\n1,a,${cell}`);
  expect([shops[0].hidden, said.length]).toEqual([hidden, /^[p#]/.test(cell) ? 1 : 0]);
});
