import { expect, test } from 'vitest';
import { read, shopsIn, warningsOf } from './reading.js';

const withColumn = (header, values) =>
  values.map((value, index) => ({ name: `Shop ${index}`, [header]: value }));
const TOWNS = ['Tampere', 'Oulu', 'Turku', 'Nokia'];
const PHONES = ['+358 9 1234567', '(503) 555-0100', '01632 960001'];
const SITES = ['https://kelp.example.com', 'www.example.org', 'http://example.net/gull'];

test.each([
  ['Kunta', 'city', TOWNS],
  ['Maa', 'country', ['Finland', 'Sweden', 'Germany']],
  ['Alue', 'region', ['Oregon', 'Bavaria', 'Ontario']],
  ['Yhteys', 'phone', PHONES],
  ['Kotisivu', 'website', SITES],
  ['Sijainti', 'address', ['Rantakatu 4', '12 Quay Road', 'Rua da Duna, 7', '바닷가로 12']],
  ['Auki', 'openHours', ['09:00-17:00', '10:00-18:00', '08:00-12:00']],
  ['Tunnus', 'externalId', ['K-1001', 'K-1007', 'K-2040']],
  ['location', 'address', ['Kaistraße 16, 24999 Salzby']],
  ['STORE_ROADADDR', 'address', ['바닷가로 12']],
  ['homepage_address', 'website', ['https://example.com/kamome']],
  ['nom_commune', 'city', ['Selville']],
  ['comuna_nombre', 'city', ['Puerto Alga']],
  ['totalScore', 'rating', [4.6]],
  ['Handle', 'externalId', ['moor-inn', 'beck-chippy']],
])('the column %s gives %s by its values', async (header, field, values) => {
  expect(await shopsIn(withColumn(header, values))).toEqual(withColumn(field, values));
  expect(await warningsOf(withColumn(header, values))).toEqual([]);
});

test.each([
  ['Owner Phone', 'a phone number', PHONES],
  ['Menu', 'a website', SITES],
  ['Kunta', 'a town', ['Tampere']],
  ['Delivery town', 'a town', ['Saltby']],
  ['Sted', 'an address', ['Nyhavn 16', 'Torvet 2', 'Bryggen 40']],
  ['Arvio', 'a rating', [4.5, 3.9, 5]],
])('the column %s only looks like %s, and is warned of', async (header, called, values) => {
  const records = withColumn(header, values);
  expect((await shopsIn(records))[0].attributes).toEqual({ [header]: values[0] });
  expect(await warningsOf(records)).toEqual([`No shop got ${called}, though the file has "${header}".`]);
});

test.each([
  ['Opened', ['2020-03-04', '01.02.2019', '1999-12-31']],
  ['Level', [1, 2, 3]],
  ['Capacity', ['Small', 'Large', 'Huge']],
  ['Tax', ['30-12345678-9', '27-87654321-0', '20-11222333-4']],
  ['Page', ['https://facebook.com/a', 'https://www.instagram.com/b', 'https://example.com/c.jpg']],
  ['Comuna', ['Comuna 1', 'Comuna 2', 'Comuna 3']],
  ['Active', ['Since May', 'No', 'Yes']],
])('the column %s is like no field', async (header, values) => {
  const records = withColumn(header, values);
  expect((await shopsIn(records))[0]).toEqual({ name: 'Shop 0', attributes: { [header]: values[0] } });
  expect(await warningsOf(records)).toEqual([]);
});

test('of two columns that look alike neither is taken, and leaving the field out ends the warning', async () => {
  const records = PHONES.map((phone) => ({ name: 'a', one: phone, two: phone }));
  expect(await warningsOf(records)).toEqual([
    'No shop got a phone number, though the file has "one", "two".',
  ]);
  expect(await warningsOf(records, { map: ['phone='] })).toEqual([]);
});

test('ratings and counts may have their units', async () => {
  const ratings = ['4.3分', '4,5 von 5', '8.6/10', '★★★★☆', '3 stars'];
  expect((await shopsIn(withColumn('rating', ratings))).map(({ rating }) => rating)).toEqual([
    4.3, 4.5, 4.3, 4, 3,
  ]);
  const counts = await shopsIn(withColumn('reviews', ['1,234 reviews', '(31)', '120条']));
  expect(counts.map(({ reviewCount }) => reviewCount)).toEqual([1234, 31, 120]);
});

test('a shop that is flagged as deleted, or as not active, is hidden', async () => {
  const hidden = async (header, values) =>
    (await shopsIn(withColumn(header, values))).map((shop) => shop.hidden);
  expect(await hidden('is_deleted', [false, true, null])).toEqual([false, true, false]);
  expect(await hidden('Active', ['yes', 'no', ''])).toEqual([false, true, false]);
});

test('one key does not make a layout', async () => {
  const properties = { name: 'a', 'fhrs:id': '5501' };
  const features = ['node/1', 'way/2'].map((id) => ({ type: 'Feature', id, properties, geometry: null }));
  expect((await shopsIn({ features })).map(({ externalId }) => externalId)).toEqual(['node/1', 'way/2']);
});

test('a place of Google Places has its display name, and no photo that is only a reference', async () => {
  const place = {
    name: 'places/X',
    displayName: { text: 'Kelp' },
    userRatingCount: 31,
    reviews: [{ rating: 5 }],
  };
  const [{ attributes, ...shop }] = await shopsIn({
    places: [{ ...place, id: 'X', photos: [{ name: 'places/X/photos/A' }] }],
  });
  expect(shop).toEqual({ externalId: 'X', name: 'Kelp', reviewCount: 31 });
});

test("KML's numbers may have an exponent, or no digit before the point", async () => {
  const placemark =
    '<Placemark><name>a</name><Point><coordinates>-5e-05,.5,0</coordinates></Point></Placemark>';
  expect(await shopsIn(`<kml>${placemark}</kml>`)).toEqual([
    { name: 'a', longitude: -0.00005, latitude: 0.5 },
  ]);
});

test('a row of dashes, and a total of postcodes, are no shops', async () => {
  const { shops, said } = await read('name,zip\n,-\na,97201\nTotal,97201');
  expect([shops.length, said]).toEqual([1, [expect.stringContaining('no name'), '4: it is a row of totals']]);
});
