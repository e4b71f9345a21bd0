import ExcelJS from 'exceljs';
import { unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { read, shopsIn } from './reading.js';

async function written(rows, change = () => {}) {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet('Shops');
  sheet.addRows(rows);
  change(sheet, book);
  return Buffer.from(await book.xlsx.writeBuffer());
}

/** A workbook with only the parts that it must have, as small writers make them. */
function packed(sheetXml) {
  const parts = {
    'xl/workbook.xml': '<x:workbook><x:sheets><x:sheet name="S" rel:id="a"/></x:sheets></x:workbook>',
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/></Relationships>',
    'xl/s.xml': `<x:worksheet>${sheetXml}</x:worksheet>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)])), {
    level: 1,
  });
}
const text = (value, at = '') =>
  `<x:c ${at && `r="${at}"`} t="inlineStr"><x:is><x:t>${value}</x:t></x:is></x:c>`;
const row = (...cells) => `<x:row>${cells.join('')}</x:row>`;

test('a link gives its address to a website and its text to a name, and an attribute keeps both', async () => {
  const link = (label) => ({ text: label, hyperlink: 'https://example.com/k' });
  const formula = { formula: 'HYPERLINK("https://example.com/g","Site")', result: 'Site' };
  const rows = [
    ['name', 'website', 'menu'],
    [link('Kelp'), link('Site'), link('Menu')],
    ['Gull', formula, link('example.com/k')],
  ];
  expect(await shopsIn(await written(rows))).toEqual([
    {
      name: 'Kelp',
      website: 'https://example.com/k',
      attributes: { menu: { text: 'Menu', url: 'https://example.com/k' } },
    },
    { name: 'Gull', website: 'https://example.com/g', attributes: { menu: 'example.com/k' } },
  ]);
});

test('a formula gives its result, 0 too. An error, and a result that the file lacks, are reported', async () => {
  const rows = [
    ['name', 'price', 'reviews', 'city', 'website'],
    [
      'a',
      { formula: '1-1', result: 0 },
      { formula: 'COUNT(Z:Z)' },
      { error: '#N/A' },
      { formula: 'HYPERLINK(Z1,"Site")', result: 'Site' },
    ],
  ];
  const { shops, said } = await read(await written(rows));
  expect(shops).toEqual([{ name: 'a', avgPrice: 0, attributes: expect.any(Object) }]);
  expect(said.map((note) => note.split('"')[1]).sort()).toEqual(['city', 'reviews', 'website']);
});

test.each([false, true])('dates and times are as shown, where the 1904 system is %s', async (date1904) => {
  const content = await written(
    [
      ['name', 'since', 'opens', 'at', 'phone'],
      ['a', new Date('2020-03-04'), 0.375, new Date('2020-03-04T09:20Z'), 1_632_960_001],
    ],
    (sheet, book) => {
      book.properties.date1904 = date1904;
      sheet.getCell('C2').numFmt = 'h:mm';
      sheet.getCell('D2').numFmt = 'dd/mm/yyyy hh:mm';
      sheet.getCell('E2').numFmt = '00000\\ 000000';
    },
  );
  expect(await shopsIn(content)).toEqual([
    {
      name: 'a',
      phone: '01632 960001',
      attributes: { since: '2020-03-04', opens: '09:00:00', at: '2020-03-04 09:20:00' },
    },
  ]);
});

test.each([
  ['0#" "##" "##" "##" "##', 199_001_234, '01 99 00 12 34'],
  ['[<=99999]00000;00000\\-0000', 2134, '02134'],
  ['[<=99999]00000;00000\\-0000', 21_341_234, '02134-1234'],
  ['\\+0', 441_632_960_001, '+441632960001'],
  ['#,##0', 1234, '1234'],
])(
  'a number in the format %s keeps the zeros and signs that it is shown with',
  async (numFmt, value, phone) => {
    const rows = [
      ['name', 'phone'],
      ['a', value],
    ];
    const content = await written(rows, (sheet) => Object.assign(sheet.getCell('B2'), { numFmt }));
    expect(await shopsIn(content)).toEqual([{ name: 'a', phone }]);
  },
);

test("the letter case of a workbook's parts means nothing", async () => {
  const parts = Object.entries(unzipSync(await written([['name'], ['a']])));
  const content = zipSync(Object.fromEntries(parts.map(([name, bytes]) => [name.toUpperCase(), bytes])));
  expect(await shopsIn(content)).toEqual([{ name: 'a' }]);
});

test('a column with a blank heading can be mapped, also past the last heading', async () => {
  const rows = [['Our shops'], [null, 'Town'], ['a', 'Saltby', '0123']];
  const map = ['name=column 1', 'phone=column 3'];
  const csv = rows.map(([a, b, c]) => [a, b, c].join()).join('\n');
  for (const content of [await written(rows), csv])
    expect(await shopsIn(content, { map })).toEqual([{ name: 'a', city: 'Saltby', phone: '0123' }]);
});

test('tables and comments change nothing, and a value merged down a column belongs to each row', async () => {
  const content = await written([], (sheet) => {
    sheet.addTable({
      name: 'T',
      ref: 'A1',
      columns: [{ name: 'name' }, { name: 'city' }],
      rows: [
        ['a', 'X'],
        ['b', null],
        ['c', null],
      ],
    });
    sheet.getCell('A2').note = 'A comment';
    sheet.mergeCells('B2:B3');
  });
  expect(await shopsIn(content)).toEqual([{ name: 'a', city: 'X' }, { name: 'b', city: 'X' }, { name: 'c' }]);
});

test('ranges over the whole sheet, and a stray last cell, are not expanded', async () => {
  const content = packed(
    `<x:sheetData>${row(text('name'))}${row(text('a_x000D_b'))}<x:row r="1048576">${text('x', 'XFD1048576')}</x:row></x:sheetData>` +
      '<x:mergeCells><x:mergeCell ref="C3:XFC1048575"/></x:mergeCells><x:dataValidation sqref="A1:XFD1048576"/>',
  );
  expect(await read(content)).toEqual({
    shops: [{ name: 'a\rb' }],
    said: ['1048576: it has no name and nothing else that describes a shop'],
  });
});

test('a workbook that expands past the limit is refused, also when it hides its size', async () => {
  const content = Buffer.from(packed(' '.repeat(33 * 2 ** 20)));
  await expect(read(content)).rejects.toThrow('expands to more than');
  const sizeOfLastEntry = content.lastIndexOf('PK\x01\x02') + 24;
  content.writeUInt32LE(1000, sizeOfLastEntry);
  await expect(read(content)).rejects.toThrow('damaged');
});
