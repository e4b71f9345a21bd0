import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import ExcelJS from 'exceljs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSpreadsheetSpelling } from '../../src/transfer/rows/spreadsheet.js';
import { importer } from './importer.js';

const { load, stored, exported, sql } = await importer();

const FEED = 'id,name,city,zip,lat,lon\n007,a,X,01234,51.17625779999999,5\n2,b,X,,,';
const NO_IDS = 'name,city,note\na,X,first\na,X,second\nb,X,';
const column = async (name) => (await stored()).map((shop) => shop[name]);
const categoryNames = async () => (await sql`select name from categories order by id`.values()).flat();

async function editedExport(change = () => {}) {
  const rows = parse(await exported({ format: 'csv' }), { columns: true });
  change(rows);
  return stringify(rows, { header: true });
}

test.each([FEED, NO_IDS])(
  'what is changed in an export is an edit, which outlasts the feed',
  async (feed) => {
    await load(feed);
    const sheet = await editedExport(([first]) =>
      Object.assign(first, { name: 'edited', hidden: 'TRUE', timeZone: 'Europe/Paris' }),
    );
    expect(await load(sheet, { name: 'sheet.csv' })).toMatchObject({ created: 0, updated: 1, missing: 0 });
    expect(await sql`select jsonb_object_keys(imported_values) from shops`.values()).toEqual([
      ['name'],
      ['hidden'],
      ['time_zone'],
    ]);
    expect(await load(feed)).toMatchObject({ created: 0, updated: 0, counts: { editKept: 1 } });
    expect((await stored())[0]).toMatchObject({ name: 'edited', hidden: true, timeZone: 'Europe/Paris' });

    expect(await load(await editedExport(([first]) => Object.assign(first, { name: 'a' })))).toMatchObject({
      updated: 1,
    });
    expect((await stored())[0]).toMatchObject({ name: 'a', hidden: true });
  },
);

test('only an export made since a shop was hidden can show it again', async () => {
  await sql`insert into shops (name) values ('a')`;
  const older = await exported({ format: 'jsonl' });
  await sql`update shops set hidden = true`;
  expect(await load(older)).toMatchObject({ unchanged: 1, counts: { editKept: 1 } });
  await load(await editedExport(([shop]) => Object.assign(shop, { hidden: 'FALSE' })));
  expect(await stored()).toEqual([{ name: 'a' }]);
});

test('a category renamed in an export keeps that name', async () => {
  const types = 'id,name,icon,sort\n1,KTV,k.png,2';
  await load(types);
  await load((await exported({ format: 'csv', categories: true })).replace('KTV', 'Karaoke'));
  expect(await load(types)).toMatchObject({ updated: 0, counts: { editKept: 1 } });
});

test('an older export applies the cells that were changed in it, and says what it keeps and replaces', async () => {
  await load(FEED);
  const sheet = await editedExport(([first, second]) => {
    first.name = 'typed';
    second.city = 'typed';
  });
  await load(FEED.replaceAll(',X,', ',Y,').replace('01234', '09999'));
  await sql`update shops set source = 'moved', hidden = true where id = 1`;
  expect((await load(sheet.replace('01234', '1234'))).said).toEqual([
    '2 editKept: shop 1 keeps its edited "city", "postal_code", "hidden", "source"',
    '3 editReplaced: the file changed "city" of shop 2, which replaces an edit',
  ]);
  expect(await stored()).toMatchObject([
    { name: 'typed', city: 'Y', postalCode: '09999', hidden: true },
    { name: 'b', city: 'typed' },
  ]);
});

test('whatever is written before and after an export, it changes the edited cells and no others', async () => {
  const FIELDS = ['name', 'city', 'a', 'b'];
  const write = fc.record({
    shop: fc.nat(14),
    field: fc.constantFrom(...FIELDS),
    value: fc.constantFrom('p', 'q', 'r'),
  });
  const [earlier, later, typed] = fc.sample(fc.array(write, { minLength: 50, maxLength: 50 }), {
    seed: 1,
    numRuns: 3,
  });
  await sql`insert into shops (name, city, attributes) select 'p', 'p', '{"a": "p", "b": "p"}' from generate_series(0, 14)`;
  const cells = async () =>
    (await stored()).map(({ name, city, attributes }) => ({ name, city, ...attributes }));
  async function apply(writes) {
    for (const { shop, field, value } of writes) {
      const change =
        field.length > 1 ? sql({ [field]: value }) : sql`attributes = attributes || ${{ [field]: value }}`;
      await sql`update shops set ${change} where id = ${shop + 1}`;
    }
  }
  await apply(earlier);
  const [before, edited] = [await cells(), await cells()];
  for (const { shop, field, value } of typed) edited[shop][field] = value;
  const sheet = await editedExport((rows) => {
    for (const [shop, { name, city, a, b }] of edited.entries())
      Object.assign(rows[shop], { name, city, attributes: JSON.stringify({ a, b }) });
  });
  await apply(later);

  const expected = await cells();
  for (const { shop, field } of typed)
    if (edited[shop][field] !== before[shop][field]) expected[shop][field] = edited[shop][field];
  await load(sheet);
  expect(await cells()).toEqual(expected);
});

test.each([1, 2])(
  'a version with no revision does not pass an untouched cell of version %i for an edit',
  async (version) => {
    await load(FEED);
    if (version > 1) await sql`update shops set city = 'exported' where id = 1`;
    const sheet = await editedExport(([first]) => Object.assign(first, { name: 'typed' }));
    await sql`update shops set updated_at = clock_timestamp() + interval '1 ms' where id = 1`;
    await sql`update shops set city = 'later' where id = 1`;
    await load(sheet);
    expect((await stored())[0]).toMatchObject({ name: 'typed', city: 'later' });
  },
);

test.each([
  [
    'its history is gone',
    () => sql`delete from breakwater.revisions where kind = 'CREATED' or after ? 'city'`,
    {},
  ],
  ['its version was cleared', () => {}, { version: '' }],
  ['it is of another catalogue', () => {}, { createdAt: '2020-01-01T00:00:00.000Z' }],
])('a row changes nothing, and says so, if %s', async (_title, forget, cells) => {
  await load(FEED);
  const sheet = await editedExport(([first]) => Object.assign(first, { name: 'typed', ...cells }));
  await sql`update shops set city = 'later' where id = 1`;
  await sql`update shops set phone = 'later' where id = 1`;
  await forget();
  expect(await load(sheet)).toMatchObject({
    updated: 0,
    said: [expect.stringMatching(/^2 outdated: shop 1 keeps its "name", "city", "phone"/)],
    warnings: [expect.stringContaining('1 rows were not applied')],
  });
});

test.each([false, true])(
  'a shop that was deleted since stays deleted, and a backup restores it (sliced: %s)',
  async (isSliced) => {
    await load(`${FEED}\n3,c,X,,,`);
    await sql`insert into shops (name) values ('own')`;
    const sheet = await editedExport();
    await load(FEED.replace(/\n2.*/, ''), { source: 'shops', prune: true, force: true });
    await load('id,name\n3,successor');
    await sql`delete from shops where name = 'own'`;
    expect(await load(sheet, { isSliced })).toMatchObject({
      created: 0,
      updated: 0,
      counts: { keptDeleted: 2, outdated: 1 },
    });
    await load(sheet, { keepIds: true, isSliced });
    expect(await column('name')).toEqual(['a', 'b', 'own', 'c']);
    await sql`delete from shops`;
    expect(await load(sheet)).toMatchObject({ created: 4 });
  },
);

test.each([false, true])(
  'categories that were renamed or deleted since stay so, and typed ones are created (sliced: %s)',
  async (isSliced) => {
    await sql`insert into categories (name) values ('Cafés'), ('Bars'), ('007')`;
    await sql`insert into shops (name, category_ids) values ('a', '{1,2}'), ('b', '{1}'), ('c', '{3}')`;
    const categories = await exported({ format: 'csv', categories: true });
    const sheet = await editedExport((rows) => {
      rows[1].categories += ';Inns';
      rows[2].categories = '7';
      rows.push({ name: 'd', categories: 'Pubs;Inns' });
    });
    await sql`update categories set name = 'Coffee' where id = 1`;
    await sql`delete from categories where id = 2`;
    for (const dryRun of [true, false])
      expect(await load(sheet, { dryRun, isSliced })).toMatchObject({
        created: 1,
        updated: 1,
        categoriesCreated: 2,
      });
    expect(await column('categories')).toEqual([['Coffee'], ['Coffee', 'Inns'], ['007'], ['Pubs', 'Inns']]);
    await load(categories.replace(/2,Bars.*\r\n/, '').replace('007', '7'));
    expect(await categoryNames()).toEqual(['Coffee', '007', 'Pubs', 'Inns']);
  },
);

test('an edited export of categories applies its edits, and reverts nothing that changed since', async () => {
  await sql`insert into categories (name, icon, sort) values ('Cafés', 'cup', 1), ('Bars', '007', 2), ('Inns', null, 3), ('Gone', null, 4)`;
  const rows = parse(await exported({ format: 'csv', categories: true }), { columns: true });
  const all = () => sql`select name, icon, sort from categories order by id`.values();
  await sql`update categories set name = 'Coffee', icon = null, sort = 9 where id = 1`;
  await sql`update categories set icon = 'glass' where id = 2`;
  await sql`delete from categories where id = 4`;
  rows[0].sort = 5;
  Object.assign(rows[1], { name: 'Pubs', icon: '7' });
  const later = [...(await all())];

  const unmarked = rows.map(({ asExported, ...row }) => row);
  const refused = await load(stringify([unmarked[0], unmarked[2]], { header: true }));
  expect(refused.said).toEqual([
    expect.stringMatching(/^2 outdated: .* category 1 in "name", "icon", "sort"/),
  ]);
  expect(await all()).toEqual(later);

  const sheet = stringify([...rows, { name: 'Typed' }], { header: true });
  for (const dryRun of [true, false]) {
    expect(await load(sheet, { dryRun })).toMatchObject({
      created: 1,
      updated: 2,
      unchanged: 1,
      counts: { editKept: 2, editReplaced: 1, keptDeleted: 1 },
    });
  }
  expect(await all()).toEqual([
    ['Coffee', null, 5],
    ['Pubs', 'glass', 2],
    ['Inns', null, 3],
    ['Typed', null, 0],
  ]);

  await load(sheet, { keepIds: true });
  expect((await all()).slice(0, 4)).toEqual([
    ['Cafés', 'cup', 5],
    ['Pubs', '007', 2],
    ['Inns', null, 3],
    ['Gone', null, 4],
  ]);
});

test('an export without its attributes keeps them, also when a column is added', async () => {
  await load(NO_IDS);
  await load(
    await editedExport((rows) =>
      rows.splice(0, 3, ...rows.map(({ attributes, ...row }) => ({ ...row, wifi: 'y' }))),
    ),
  );
  expect((await stored())[0].attributes).toEqual({ note: 'first', wifi: 'y' });
});

test('a spreadsheet that makes one of two ids, and saves in German, changes nothing', async () => {
  await load(`${FEED}\n7,c,X,55044-,-97.74306080000005,-97.74306080000005`.replace('-97.7', '-7.7'));
  const before = await stored();
  const sheet = await editedExport(([first, second, third]) => {
    Object.assign(first, { externalId: '7', postalCode: '1234', latitude: '51,1762578' });
    second.hidden = 'FALSCH';
    Object.assign(third, { postalCode: '-55044', longitude: '-97.7430608000001' });
  });
  expect(await load(sheet)).toMatchObject({ unchanged: 3, missing: 0, said: [] });
  expect(await stored()).toEqual(before);
});

test('nor does a workbook, whose cells hold numbers where the export had text', async () => {
  await load('id,name,category,zip\n007,1.50,24,01234');
  const workbook = new ExcelJS.Workbook();
  const cast = (cell) => (cell === '' || Number.isNaN(Number(cell)) ? cell : Number(cell));
  workbook.addWorksheet('shops').addRows(parse(await editedExport(), { cast }));
  expect(await load(await workbook.xlsx.writeBuffer())).toMatchObject({ unchanged: 1, said: [] });
});

test('a row of totals is no shop, but a new one may be named so', async () => {
  await load(FEED);
  const sheet = await editedExport((rows) => rows.push({ id: 'Total', version: 2 }, { name: 'Total' }));
  expect(await load(sheet)).toMatchObject({ created: 1, said: ['4 rejected: it is a row of totals'] });
});

test('a rejected row whose id was respelt does not cost its shop its place', async () => {
  await load(FEED);
  const sheet = await editedExport(([first]) => Object.assign(first, { externalId: '7', rating: '9' }));
  await expect(load(sheet, { source: 'shops', prune: true })).rejects.toThrow('may be among them');
});

// What LibreOffice 7.4 saves for a cell, as CSV or xlsx, with its detection of special numbers off or on. Excel's forms end the list.
test.each([
  ['01234', '1234'],
  ['55044-', '-55044'],
  ['(123)', '-123'],
  ['12+', '12'],
  [' 12 ', '12'],
  ['1,234', '1234', '1.234'],
  ['1.50', '1.5'],
  ['.5', '0.5'],
  ['5%', '5.00%', '0.05'],
  ['$5', '$5.00', '5'],
  ['12E3', '12000', '1.20E+04'],
  ['12e345', '1.79769313486232E+308'],
  ['12345678901234567890', '1.23456789012346E+019', '12345678901234600000'],
  ['3/4', '03/04/27', '2027-03-04'],
  ['1/2/2020', '01/02/20', '2020-01-02'],
  ['1.2.3', '02/01/03'],
  ['March 2020', '03/01/20'],
  ['9 PM', '09:00:00 PM', '21:00:00'],
  ['25:00', '25:00:00', '1899-12-31 01:00:00'],
  ['true', 'TRUE'],
  ['two\r\nlines', 'two\nlines'],
  ['1 1/2', '1.5'],
  ['Café Süd', 'Cafe\u0301\u00a0Süd'],
  [1.234, 1234],
  [51.17625779999999, 51.1762578],
  [-97.74306080000005, -97.7430608000001],
  ['004412345678901', '4.41235E+12'],
  ['1234567890123456', '1234567890123450'],
  ['12-3', '3-Dec'],
  ['2020-03-04', '3/4/2020'],
  [-0.00123456789123, -0.001234568],
])('%j is untouched if it is saved as %j', (original, ...forms) => {
  expect(forms.filter((saved) => !isSpreadsheetSpelling(saved, original))).toEqual([]);
});

test.each([
  ['55044-', '55044'],
  ['1234', '01234'],
  ['1234', '1235'],
  ['0', '1'],
  ['01234', null],
  ['5551234567', '555-123-4567'],
  ['1234567890123456', '1234567890123457'],
  ['3-4', '4-3'],
  ['3/4', '03/05/27'],
  ['2020-03-04', '2020-04-03'],
  ['9:00', '09:30:00 AM'],
  ['padded ', 'padded'],
  [51.17625779999999, 51.1763],
  [4.5, 4.4],
  [123456789, 123456790],
])('%j was edited if it is saved as %j', (original, saved) => {
  expect(isSpreadsheetSpelling(saved, original)).toBe(false);
});
