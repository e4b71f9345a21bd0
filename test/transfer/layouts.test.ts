import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { read, shopsIn, signOfPart } from './reading.js';

const KELP = { name: 'Kelp Kiosk', latitude: 50.3712, longitude: -4.1421 };
const POINT = { type: 'Point', coordinates: [-4.1421, 50.3712] };
const feature = (properties, more) => ({ type: 'Feature', geometry: POINT, properties, ...more });
const collection = (...features) => ({ type: 'FeatureCollection', features });
const CSV = 'name,lat,lon\r\nKelp Kiosk,50.3712,-4.1421\r\n';
const kml = (
  inside,
) => `<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Map</name>
  <Folder><Placemark id="p1"><name><![CDATA[Kelp Kiosk]]></name>${inside}</Placemark></Folder></Document></kml>`;
const KML = kml('<Point><coordinates>\n -4.1421,50.3712,0\n</coordinates></Point>');
const utf16 = Buffer.from(`\ufeff${CSV.replaceAll(',', '\t')}`, 'utf16le');

test.each([
  ['gzip', gzipSync(CSV)],
  ['a zip of one file', zipSync({ 'shops.csv': Buffer.from(CSV), 'README.txt': Buffer.from('Read me') })],
  ["Excel's Unicode text", utf16],
  ['UTF-16 with the high byte first', Buffer.from(utf16).swap16()],
  ['KML', KML],
  ['KMZ', zipSync({ 'doc.kml': Buffer.from(KML) })],
  ['a GeoJSON sequence', `\x1e${JSON.stringify(feature({ name: KELP.name }), null, 1)}\n`],
  [
    'ArcGIS',
    {
      fields: [{ name: 'NAME' }],
      features: [{ attributes: { NAME: KELP.name }, geometry: { x: -4.1421, y: 50.3712 } }],
    },
  ],
])('%s needs no options', async (_title, content) => {
  expect(await shopsIn(content)).toEqual([KELP]);
});

test('a GeoJSON sequence of lines gives each feature', async () => {
  const lines = ['a', 'b'].map((name) => `\x1e${JSON.stringify(feature({ name }))}\n`);
  expect(await shopsIn(lines.join(''))).toMatchObject([{ name: 'a' }, { name: 'b' }]);
});

test("KML gives its extended data, and an outline's centre", async () => {
  const content = kml(`<ExtendedData><Data name="Phone"><value>0163</value></Data>
    <SchemaData><SimpleData name="Town">Salt &amp; Sea &#128031;</SimpleData></SchemaData></ExtendedData>
    <Polygon><outerBoundaryIs><LinearRing><coordinates>1,1 3,1 3, 3 1,3 1,1</coordinates></LinearRing></outerBoundaryIs></Polygon>`);
  expect(await shopsIn(content)).toEqual([
    { name: KELP.name, phone: '0163', city: 'Salt & Sea 🐟', latitude: 2, longitude: 2 },
  ]);
});

test('ArcGIS in Web Mercator is turned into degrees', async () => {
  const features = [
    { attributes: { OBJECTID: 1, NAME: 'a' }, geometry: { x: 20_037_508.3428 / 2, y: 5_621_521.4862 } },
  ];
  expect(await shopsIn({ features, spatialReference: { wkid: 102_100 } })).toEqual([
    { externalId: '1', name: 'a', latitude: 45, longitude: 90 },
  ]);
});

test('Overpass gives nodes, ways and relations a place, and no shop for their corners', async () => {
  const corners = [
    [1, 1],
    [1, 3],
    [3, 3],
    [3, 1],
  ].map(([lat, lon]) => ({ lat, lon }));
  const tags = { name: 'a', shop: 'kiosk' };
  const elements = [
    { type: 'node', id: 9, lat: 2, lon: 2, tags },
    { type: 'way', id: 9, center: { lat: 2, lon: 2 }, nodes: [7, 8], tags },
    { type: 'way', id: 20, nodes: [1, 2, 3, 4, 1], tags },
    { type: 'way', id: 21, geometry: [...corners, corners[0]], tags },
    { type: 'relation', id: 30, members: [{ type: 'way', ref: 22, role: 'outer' }], tags },
    { type: 'way', id: 22, nodes: [1, 2, 3, 4, 1] },
    ...corners.map((corner, n) => ({
      type: 'node',
      id: n + 1,
      ...corner,
      tags: n === 0 ? { entrance: 'yes' } : undefined,
    })),
  ];
  expect(await shopsIn({ version: 0.6, elements })).toMatchObject(
    ['9', 'way/9', '20', '21', '30'].map((externalId) => ({
      externalId,
      categories: ['kiosk'],
      latitude: 2,
      longitude: 2,
    })),
  );
});

test.each([
  [
    'Overture',
    collection(
      feature({
        id: 'o1',
        names: { primary: KELP.name, common: null },
        categories: { primary: 'cafe', alternate: ['bakery'] },
        phones: ['+44'],
        addresses: [{ freeform: '1 Quay Road', locality: 'Saltby', country: 'GB' }],
        brand: { names: { primary: 'Kelp' } },
      }),
    ),
    {
      externalId: 'o1',
      categories: ['cafe', 'bakery'],
      phone: '+44',
      address: '1 Quay Road',
      city: 'Saltby',
      country: 'GB',
      attributes: { brand: { names: { primary: 'Kelp' } } },
    },
  ],
  [
    'Amap',
    {
      suggestion: { keywords: [], cities: [] },
      pois: [
        {
          id: 'B0',
          name: KELP.name,
          location: '-4.1421,50.3712',
          tel: [],
          pname: '省',
          cityname: '市',
          adname: '区',
          biz_ext: { rating: '4.5', cost: [] },
          photos: [{ title: [], url: 'https://example.com/a' }],
        },
      ],
    },
    {
      externalId: 'B0',
      region: '省',
      city: '市',
      area: '区',
      rating: 4.5,
      images: ['https://example.com/a'],
    },
  ],
  [
    'All The Places',
    collection(
      feature(
        { ref: '17', '@spider': 'kelp', brand: KELP.name, 'addr:street_address': '1 Quay Road' },
        { id: 'a1' },
      ),
    ),
    { externalId: 'a1', address: '1 Quay Road', attributes: { ref: '17', '@spider': 'kelp' } },
  ],
  [
    'a Google Business Profile sheet',
    'Store code,Business name,Address line 1,Address line 2,Administrative area,Latitude,Longitude,Primary category,Additional categories,Sunday hours,Monday hours,Tuesday hours\n' +
      'K1,Kelp Kiosk,1 Quay Road,Unit 4,Devon,50.3712,-4.1421,Cafe,"Bakery, Deli",X,"09:00-12:00, 13:00-17:00",',
    {
      externalId: 'K1',
      address: '1 Quay Road, Unit 4',
      region: 'Devon',
      categories: ['Cafe', 'Bakery', 'Deli'],
      openHours: 'Mon 09:00-12:00, 13:00-17:00; Sun closed',
    },
  ],
  [
    "Google's saved places",
    collection(
      feature({
        google_maps_url: 'u',
        location: { name: KELP.name, address: '1 Quay Road', country_code: 'GB' },
      }),
    ),
    { address: '1 Quay Road', country: 'GB', attributes: { google_maps_url: 'u' } },
  ],
  [
    'a food hygiene register',
    {
      establishments: [
        { BusinessName: KELP.name, FHRSID: 9001, geocode: { longitude: '-4.142100', latitude: '50.371200' } },
      ],
    },
    { externalId: '9001' },
  ],
])('%s needs no options', async (_title, content, shop) => {
  expect(await shopsIn(content)).toEqual([{ ...KELP, ...shop }]);
});

const named = (...names) => names.map((name, id) => ({ id, name }));
const placed = (...names) => names.map((name) => ({ name, city: 'Saltby' }));

test.each([
  { categories: named('x', 'y', 'z'), filialen: placed('a', 'b') },
  { data: named('x'), result: { list: placed('a', 'b') } },
  { name: 'Acme', phone: '1', filialen: placed('a', 'b') },
  { cities: placed('x'), empty: [], stores: named('a', 'b') },
  {
    regions: [
      { name: 'x', stores: placed('a') },
      { name: 'y', stores: placed('b') },
    ],
  },
  [
    { town: 'x', list: named('a') },
    { town: 'y', list: named('b') },
  ],
  [{ name: 'a', menu: named('x'), suppliers: placed('y') }, { name: 'b' }],
])('the shops of %j are a and b', async (content) => {
  expect((await shopsIn(content)).map(({ name }) => name)).toEqual(['a', 'b']);
});

test('one shop with a list is that shop, and an empty collection is no shop', async () => {
  expect(await shopsIn({ items: named('x', 'y'), name: 'a', city: 'Saltby' })).toEqual([
    { name: 'a', city: 'Saltby', attributes: { items: named('x', 'y') } },
  ]);
  expect(await shopsIn({ name: 'shops', ...collection() })).toEqual([]);
});

test('a list of places whose names are not recognised is not passed over for another', async () => {
  const content = { departments: named('x'), filialen: [{ firma: 'a', city: 'Saltby' }] };
  await expect(read(content)).rejects.toThrow('"filialen", "departments"');
  expect(await shopsIn(content, { map: ['name=firma'] })).toEqual(placed('a'));
});

test('two lists of shops are named, and --list chooses', async () => {
  const content = { stores: placed('a'), more: { depots: placed('b') } };
  await expect(read(content)).rejects.toThrow('"stores", "more.depots". Choose one with --list');
  expect(await shopsIn(content, { list: 'more.depots' })).toEqual(placed('b'));
  await expect(read(content, { list: 'nope' })).rejects.toThrow('Its lists are "stores"');
});

const LONG = 'x'.repeat(5 * 2 ** 20);

test.each([
  ['NaN', '[{"name":"é"},\n{"name":"b","lat":NaN}]', 'Line 2 is not JSON at "NaN.*write null'],
  ['a stray comma', '[{"name":"a"},\n\n{"name":"b",}]', 'Line 3 is not JSON at "}]"'],
  ['deep JSON', `[{"a":${'['.repeat(1000)}`, 'nested more than 100 levels'],
  ['other XML', '<?xml version="1.0"?><shops/>', 'only KML'],
  ['a PDF', '%PDF-1.4\n1 0 obj', 'is a PDF'],
  ['a PNG', Buffer.from('89504e470d0a1a0a', 'hex'), 'is a picture'],
  ['a JPEG', Buffer.from('ffd8ffe000104a464946', 'hex'), 'is a picture'],
  ['an SVG', '<?xml version="1.0"?><svg/>', 'is a picture'],
  ['broken KML', KML.slice(0, -9), 'broken or cut off'],
  ['gzip that is cut off', gzipSync(CSV).subarray(0, 30), 'damaged or cut off'],
  ['a zip of other things', zipSync({ 'a.pdf': Buffer.from('x') }), 'It holds "a.pdf"'],
  ['gzip that expands too far', gzipSync(Buffer.alloc(33 * 2 ** 20, '\n')), 'expands to more than 32 MB'],
  ['a long line of CSV', `name\na\n${LONG.replaceAll('x', ',')}`, 'Line 3 .* longer than 4194304'],
  ['a long line of JSON Lines', `{"name":"a"}\n{"name":"${LONG}"}`, 'Line 2 is longer than 4194304'],
  ['a long JSON record', `[{"name":"${LONG}"}]`, 'longer than 4194304'],
  ['a long placemark', kml(LONG), 'longer than 4194304'],
])('%s is refused with its cause', async (_title, content, message) => {
  await expect(read(content)).rejects.toThrow(new RegExp(message));
});

const signIn = (answer) => signOfPart(answer.replace('SHOPS', '[{"id": "2", "name": "b"}]'));

test.each([
  ['{"features": SHOPS, "exceededTransferLimit": true}', '"exceededTransferLimit": true'],
  ['{"features": SHOPS, "properties": {"exceededTransferLimit": true}}', 'exceededTransferLimit'],
  ['{"elements": SHOPS, "remark": "runtime error: Query timed out"}', 'Query timed out'],
  ['{"features": SHOPS, "numberMatched": 2}', '"numberMatched": 2'],
  [
    '{"features": SHOPS, "links": [{"rel": "self", "href": "/1"}, {"rel": "next", "href": "/2"}]}',
    '"next": "/2"',
  ],
  ['{"results": SHOPS, "next_page_token": "t"}', 'next_page_token'],
  ['{"results": SHOPS, "next": null, "previous": "/1"}', 'previous'],
  ['{"value": SHOPS, "@odata.nextLink": "/2"}', 'nextLink'],
  ['{"data": SHOPS, "meta": {"pagination": {"total_pages": 2}}}', 'total_pages'],
  ['{"data": {"shops": {"nodes": SHOPS, "pageInfo": {"hasNextPage": true}}}}', 'hasNextPage'],
  ['{"data": {"shops": SHOPS}, "errors": [{"message": "timeout"}]}', 'timeout'],
  ['{"pois": SHOPS, "count": "900"}', '"count": "900"'],
])('%s is a part of an answer', async (answer, sign) => {
  expect(await signIn(answer)).toContain(sign);
});

test.each([
  '{"features": SHOPS, "exceededTransferLimit": false, "errors": []}',
  '{"elements": SHOPS, "remark": "runtime remark: Timeout is 180"}',
  '{"result": {"records": SHOPS, "total": 1, "_links": {"next": "/2"}}}',
  '{"results": SHOPS, "count": 1, "next": null, "offset": 0, "categories": {"total": 9}}',
  '{"results": [{"id": "3", "name": "c"}], "next": "/2"}\n{"results": SHOPS, "previous": "/1"}',
])('%s is whole', async (answer) => {
  expect(await signIn(answer)).toBeUndefined();
});
