import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { importer } from './importer.js';

const { load, stored, sql } = await importer();

const SHOPS = [
  {
    externalId: '11854',
    name: 'Café, “Le Quai”',
    categories: ['cafe', 'bar'],
    postalCode: '02134',
    latitude: 48.5,
    longitude: -2.25,
    avgPrice: 1200.5,
    attributes: { owner: 'Ana' },
  },
  { externalId: '7', name: '12" Records', categories: ['bar'] },
];
const CSV =
  'id,name,category,postal_code,lat,lon,price,owner\n11854,"Café, “Le Quai”",cafe;bar,02134,48.5,-2.25,1200.5,Ana\n7,"12"" Records",bar,,,,,\n';
const RECORDS = [
  {
    id: 11854,
    name: SHOPS[0].name,
    categories: ['cafe', 'bar'],
    address: { zip: '02134' },
    location: { lat: 48.5, lng: -2.25 },
    price: 1200.5,
    owner: 'Ana',
  },
  { id: '7', name: SHOPS[1].name, categories: [{ name: 'bar' }], location: null, owner: null },
];
const FEATURES = RECORDS.map(({ id, location, ...properties }) => ({
  type: 'Feature',
  id,
  geometry: location && { type: 'Point', coordinates: [location.lng, location.lat, 12] },
  properties,
}));
const lines = (records) => records.map((record) => JSON.stringify(record)).join('\r\n');

async function workbook(...sheetNames) {
  const book = new ExcelJS.Workbook();
  book.addWorksheet('Notes').addRow(['Read me first']);
  for (const name of sheetNames) {
    const sheet = book.addWorksheet(name);
    sheet.addRows([
      ['Our shops'],
      [],
      ['ID', 'Name', 'Category', 'ZIP', 'Lat', 'Lon', 'Price', 'owner'],
      [
        11854,
        { richText: [{ text: 'Café, ' }, { text: '“Le Quai”' }] },
        'cafe|bar',
        2134,
        48.5,
        -2.25,
        { formula: '1200+0.5', result: 1200.5 },
        'Ana',
      ],
      [7, { text: '12" Records', hyperlink: 'https://example.com' }, 'bar'],
    ]);
    sheet.mergeCells('A1:H1');
    sheet.getCell('D4').numFmt = '00000';
  }
  return Buffer.from(await book.xlsx.writeBuffer());
}

test.each([
  ['CSV', CSV],
  ['a BOM, CRLF and no last line end', `\ufeff${CSV.trim().replaceAll('\n', '\r\n')}`],
  [
    'a title, empty rows and a repeated header',
    `Shops, by name\n\n${CSV.replace('\n7,', `\n,,,,,,,\n  \n${CSV.split('\n')[0]}\n7,`)}\n\n`,
  ],
  [
    'other spellings of the header',
    CSV.replace(/.*/, ' ID ,Shop Name,CATEGORIES,Post-Code,Latitude,LNG,Avg. Price,owner'),
  ],
  [
    'semicolons and decimal commas',
    'sep=;\nid;nombre;categoría;código postal;lat;long;precio;owner\n11854,0;Café, “Le Quai”;cafe, bar;02134;48,5;−2,25;1.200,50;Ana\n7;12" Records;BAR;;;;;\n',
  ],
  [
    'tabs and spreadsheet ids',
    'id\tname\ttype\tzip\tlat\tlon\tprice\towner\n11854.0\tCafe\u0301, “Le Quai”\tcafe;bar;\t02134\t48.5° N\t2.25° W\t1,200.50\tAna\n7.0\t12" Records\tbar\t\t\t\tNULL\t\n',
  ],
  ['a JSON array', JSON.stringify(RECORDS, null, 2)],
  ['a list inside a JSON object', JSON.stringify({ meta: { tags: ['{'] }, response: { stores: RECORDS } })],
  ['JSON Lines', lines(RECORDS)],
  ['GeoJSON', JSON.stringify({ type: 'FeatureCollection', name: 'shops', features: FEATURES }, null, 1)],
  ['GeoJSON features, one to a line', lines(FEATURES)],
  ['xlsx', await workbook('Shops')],
])('%s gives the same shops, whatever the file is called', async (_title, content) => {
  expect(await load(content, { name: 'shops.json' })).toMatchObject({
    created: 2,
    categoriesCreated: 2,
    said: [],
  });
  expect(await stored()).toEqual(SHOPS);
});

test.each([
  ['euc-kr', '8c63b9e6b0a2c7cf', '똠방각하'],
  ['big5', '9def9df7', '嘅咗'],
])('%s is read with its extensions', async (encoding, hex, name) => {
  await load(Buffer.concat([Buffer.from('name\n'), Buffer.from(hex, 'hex')]), { encoding });
  expect(await stored()).toEqual([{ name }]);
});

test('text that is not UTF-8 needs --encoding, even when that shows only late in the file', async () => {
  const padding = Array.from({ length: 30_000 }, (_, n) => `${n},plain name\n`).join('');
  const windows = Buffer.from(`id,name\n${padding}x,Caf\xe9 \x80\n`, 'latin1');
  for (const content of [
    windows,
    Buffer.from(CSV.replace(/[^ -~\n]/g, ''), 'utf16le'),
    Buffer.from('{"name":"\xe9"}', 'latin1'),
  ]) {
    await expect(load(content)).rejects.toThrow('--encoding');
  }
  expect(await stored()).toEqual([]);
  await load(Buffer.from('name\nCaf\xe9 \x80', 'latin1'), { encoding: 'windows-1252' });
  expect(await stored()).toEqual([{ name: 'Café €' }]);
});

test.each([
  ['', 'The file is empty'],
  ['kennung,firmenzeichen\n1,x', '--map name=COLUMN.*"firmenzeichen"'],
  ['id,name\n1,a\n2,"open\n3,b\n', 'Line 3 opens a quote'],
  ['id,name,city\n1,"open,x\n2,b,y\n3,"c",z\n', 'Line 2 opens a quote'],
  ['[{"name":"a"},{"name":', 'cut off'],
  ['// exported today\n[{"name":"a"}]', 'a comment or a code fence'],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'old .xls'],
  [Buffer.from('504b030400', 'hex'), 'damaged or cut off'],
])('%j is refused with its cause, and nothing is imported', async (content, message) => {
  await expect(load(content)).rejects.toThrow(new RegExp(message));
  expect(await stored()).toEqual([]);
});

test('a workbook with two sheets of shops needs --sheet', async () => {
  const content = await workbook('North', 'South');
  await expect(load(content)).rejects.toThrow('"North", "South". Choose one with --sheet');
  expect(await load(content, { sheet: 'South' })).toMatchObject({ created: 2 });
});

test('a bad row is reported with its line and reason, and the rest are imported', async () => {
  const report = await load(
    'id,name,price\r\n1,"two\r\nlines",1\r\n2,too,many,values\r\n\r\n3,short\r\n1.23457E+11,rounded,1\r\n1,again,2\r\n4,,\r\nTotal,,3\r\n5,good,\r\n',
  );
  expect(report).toMatchObject({ created: 2, rejected: 6 });
  expect(report.said).toEqual([
    '4 rejected: it has 4 values, but the header has 3',
    '6 rejected: it has 2 values, but the header has 3',
    '7 rejected: "id" is "1.23457E+11", which has lost digits in a spreadsheet',
    '9 rejected: it has no name and nothing else that describes a shop',
    '10 rejected: it is a row of totals',
    '8 rejected: it repeats the id "1" of line 2',
  ]);
  expect((await load('{"name":"a"}\n{"name":\n[1]\n{"name":"b\\u0000c"}')).said).toEqual([
    expect.stringMatching(/^2 rejected: it is not JSON/),
    '3 rejected: it is not a JSON object',
    expect.stringMatching(/^4 rejected/),
  ]);
});

test('a value that does not fit its field is kept in attributes and reported', async () => {
  const { said, rejected } = await load(
    'name,price,rating,reviews,lat,lon\na,€€,11,2.5,91,5\nb,"1,234",,"1,234",1,\nc,€12,4,0,0,0',
  );
  expect(await stored()).toEqual([
    { name: 'a', attributes: { price: '€€', rating: '11', reviews: '2.5', lat: '91', lon: '5' } },
    { name: 'b', reviewCount: 1234, attributes: { price: '1,234', lat: '1' } },
    { name: 'c', avgPrice: 12, currency: 'EUR', rating: 4, reviewCount: 0 },
  ]);
  expect([rejected, said.length]).toEqual([0, 6]);
  expect(said).toContain('2 misfit: "price" is "€€", which is not a number');
});

test.each([
  ['2.5', 1234],
  ['2,5', 1.234],
])('beside a price of %s, 1,234 is %d', async (other, price) => {
  await load(`name;price\na;1,234\nb;${other}`);
  expect((await stored())[0].avgPrice).toBe(price);
});

test('nothing is dropped: not nested values, long ids, or repeated, unnamed and odd columns', async () => {
  await load(
    '{"id":9007199254740993,"name":"a","address":{"city":"X","floor":2},"owner":{"name":"Ana","phone":"1"},"open":false,"tags":[]}',
  );
  await load('name,note,note,,__proto__\nb,1,2,3,4');
  expect(await stored()).toEqual([
    {
      externalId: '9007199254740993',
      name: 'a',
      city: 'X',
      attributes: { address: { floor: 2 }, owner: { name: 'Ana', phone: '1' }, open: false, tags: [] },
    },
    { name: 'b', attributes: JSON.parse('{"note":"1","note (2)":"2","column 4":"3","__proto__":"4"}') },
  ]);
});

test('--map overrides the guess, and names what it cannot find', async () => {
  const content = 'name,Trading As,type\nAcme Ltd,The Corner,retail';
  await load(content, { map: ['name=trading as', 'categories='] });
  expect(await stored()).toEqual([{ name: 'The Corner', attributes: { name: 'Acme Ltd', type: 'retail' } }]);
  await expect(load(content, { map: ['name=nope'] })).rejects.toThrow('the column "nope"');
  await expect(load(content, { map: ['colour=type'] })).rejects.toThrow('The fields are');
});

test('an outline is reduced to the centre of its area, and a shop needs no name', async () => {
  // The extra corners on one side would pull a mean of the corners towards it.
  const square = (x) => [
    [x, 0],
    [x + 0.5, 0],
    [x + 1, 0],
    [x + 2, 0],
    [x + 2, 2],
    [x, 2],
    [x, 0],
  ];
  const geometries = [
    { type: 'Polygon', coordinates: [square(0)] },
    { type: 'LineString', coordinates: square(10) },
    { type: 'MultiPolygon', coordinates: [[square(0)], [square(4)]] },
    {
      type: 'Polygon',
      coordinates: [
        [
          [179, 0],
          [-177, 0],
          [-177, 2],
          [179, 2],
          [179, 0],
        ],
      ],
    },
    {
      type: 'LineString',
      coordinates: [
        [0, 0],
        [4, 2],
      ],
    },
  ];
  const features = geometries.map((geometry, id) => ({
    type: 'Feature',
    id,
    geometry,
    properties: { name: id ? undefined : 'x', shop: 'books;gift;' },
  }));
  await load(JSON.stringify({ type: 'FeatureCollection', features }));
  expect((await stored()).map(({ longitude, latitude }) => [longitude, latitude])).toEqual([
    [1, 1],
    [11, 1],
    [3, 1],
    [-179, 1],
    [2, 1],
  ]);
  expect((await stored())[1]).toMatchObject({ externalId: '1', categories: ['books', 'gift'] });
});

const HM_SHOPS = `id,name,type_id,images,area,address,x,y,avg_price,sold,comments,score,open_hours,create_time,update_time
1,小港茶餐厅,2,"https://a.example/1.jpg?w=1,h=2,https://a.example/2.jpg",大关,示例路29号,120.149192,30.316078,80,4215,0000003035,37,10:00-22:00,2021-12-22 18:10:39,2022-01-13 17:32:19`;
const HM_TYPES = 'id,name,icon,sort\n1,KTV,/types/ktv.png,2\n2,美食,/types/ms.png,1\n';

test.each([
  ['types', [HM_TYPES, HM_SHOPS]],
  ['shops', [HM_SHOPS, HM_TYPES]],
])('the hm-dianping layout needs no options, with its %s file first', async (_title, files) => {
  for (const content of files) expect((await load(content)).said).toEqual([]);
  expect(await stored()).toEqual([
    {
      ...{
        externalId: '1',
        name: '小港茶餐厅',
        categories: ['美食'],
        area: '大关',
        address: '示例路29号',
        longitude: 120.149192,
        latitude: 30.316078,
      },
      ...{
        images: ['https://a.example/1.jpg?w=1,h=2', 'https://a.example/2.jpg'],
        avgPrice: 80,
        soldCount: 4215,
        reviewCount: 3035,
        rating: 3.7,
      },
      ...{
        openHours: '10:00-22:00',
        attributes: { create_time: '2021-12-22 18:10:39', update_time: '2022-01-13 17:32:19' },
      },
    },
  ]);
  expect(await sql`select id, name, icon from categories order by sort`).toEqual([
    { id: '2', name: '美食', icon: '/types/ms.png' },
    { id: '1', name: 'KTV', icon: '/types/ktv.png' },
  ]);
  for (const content of files) expect(await load(content)).toMatchObject({ created: 0, updated: 0 });
});

test("hm-dianping's type ids need not be free", async () => {
  await sql`insert into categories (name) values ('a'), ('b')`;
  await load(HM_TYPES);
  await load(HM_SHOPS);
  expect((await stored())[0].categories).toEqual(['美食']);
});
