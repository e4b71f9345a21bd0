import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { expect, test } from 'vitest';
import { addSampleShops } from '../../src/catalog/samples.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { importer } from './importer.js';

const { load, stored, exported, sql, stack, addNode } = await importer();
const node = await addNode();

const FEED = 'id,name,city,zip,lat,lon\n007,a,X,01234,51.17625779999999,5\n2,b,X,,,';
const NO_IDS = 'name,city,note\na,X,first\na,X,second\nb,X,';
const deleteShop = (id) => node.must(`mutation { deleteShop(id: ${id}) }`);
const names = async () => (await stored()).map(({ name }) => name);

async function editedExport(change) {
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

test('the zeros and digits that a spreadsheet drops are no edit', async () => {
  await load(FEED);
  const before = await stored();
  const sheet = await editedExport(([first]) =>
    Object.assign(first, { externalId: '7', postalCode: '1234', latitude: '51.1762578' }),
  );
  expect(await load(sheet)).toMatchObject({ unchanged: 2, missing: 0 });
  expect(await stored()).toEqual(before);
});

test('an older export keeps the edits made since, and says when it undoes a change of the feed', async () => {
  await load(FEED);
  const sheet = await exported({ format: 'csv' });
  await node.must('mutation { updateShop(id: 1, input: { hidden: true }) { id } }');
  await load(FEED.replace('b,X', 'b,Y'));
  expect((await load(sheet)).said).toEqual([
    '2 editKept: shop 1 keeps its edited "hidden"',
    '3 outdated: shop 2 has changed since this export, which now sets its "city"',
  ]);
  expect((await stored())[0].hidden).toBe(true);
});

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

test.each([FEED, NO_IDS])('a shop deleted through the API stays deleted until --restore', async (feed) => {
  const { created } = await load(feed);
  await deleteShop(1);
  const left = await stored();
  expect(await load(feed, { source: 'shops', prune: true })).toMatchObject({
    ...{ created: 0, updated: 0, unchanged: created - 1, missing: 0 },
    said: expect.arrayContaining(['2 keptDeleted: it is shop 1, which was deleted through the API']),
  });
  expect(await stored()).toEqual(left);
  expect(await load(feed, { restore: true, dryRun: true })).toMatchObject({ created: 1 });
  expect(await load(feed)).toMatchObject({ created: 0 });
  expect(await load(feed, { restore: true })).toMatchObject({ created: 1, counts: { restored: 1 } });
  expect(await sql`select from breakwater.deleted_shops`).toHaveLength(0);
});

test.each([
  ['delete from shops where id = 2', 1],
  ["delete from shops where source = 'shops'", 3],
  ['delete from shops', 3],
  ['truncate shops cascade', 3],
])('after "%s" the feed adds %i shops', async (statement, created) => {
  const feed = `${FEED}\n3,c,X,,,`;
  await load('id,name\n9,other', { source: 'other' });
  await sql`update shops set id = 9`;
  await sql`alter table shops alter id restart`;
  await load(feed);
  await deleteShop(1);
  await sql.unsafe(statement);
  expect(await load(feed)).toMatchObject({ created });
});

test("deleting a source's last shop through the API forgets none", async () => {
  await load(FEED);
  for (const id of [1, 2]) await deleteShop(id);
  expect(await load(FEED)).toMatchObject({
    created: 0,
    warnings: [expect.stringContaining('Nothing was imported')],
  });
});

// Each row is what version 0.1.0 stored for a record of the file.
test.each([
  [
    'an id that was not recognised, of a shop that has moved since',
    [
      { name: 'a', latitude: 1, longitude: 1, attributes: { 'Restaurant ID': '701' } },
      { name: 'a', latitude: 2, longitude: 2, attributes: { 'Restaurant ID': '702' } },
    ],
    'Restaurant ID,name,lat,lon,phone\n702,a,1,1,second\n701,a,3,3,first',
  ],
  [
    'a position that was not recognised',
    [1, 2].map((n) => ({ name: 'a', attributes: { geocode: { latitude: n, longitude: n } } })),
    JSON.stringify(
      [2, 1].map((n) => ({
        name: 'a',
        geocode: { latitude: n, longitude: n },
        phone: n > 1 ? 'second' : 'first',
      })),
    ),
  ],
  [
    'a position the wrong way round, and 0, 0',
    [
      { name: 'a', latitude: -4, longitude: 50 },
      { name: 'a', latitude: 0, longitude: 0 },
    ],
    '[{"name":"a","latlng":[0,0],"phone":"second"},{"name":"a","latlng":[50,-4],"phone":"first"}]',
  ],
  [
    'only the first line of an address',
    ['1 Quay', '2 Quay'].map((line) => ({
      name: 'a',
      address: 'Unit 4',
      attributes: { address2: line, 'Store Town': 'X' },
    })),
    'name,address1,address2,Store Town,phone\na,Unit 4,2 Quay,X,second\na,Unit 4,1 Quay,X,first',
  ],
  [
    'a house number at the wrong end',
    ['1 Kai', '2 Kai'].map((address) => ({ name: 'a', address })),
    'name,Straße,Hausnummer,phone\na,Kai,2,second\na,Kai,1,first',
  ],
  [
    'an id as a formula',
    ['="01"', '="02"'].map((id) => ({ name: 'a', external_id: id })),
    'id,name,phone\n="02",a,second\n="01",a,first',
  ],
])('shops that were stored with %s are found again', async (_title, rows, file) => {
  const columns = sql(['name', 'address', 'latitude', 'longitude', 'attributes', 'external_id']);
  await sql`insert into shops (source, ${columns})
    select 'shops', ${columns} from json_populate_recordset(null::shops, ${JSON.stringify(rows)}::text::json)`;
  expect(await load(file)).toMatchObject({ created: 0, updated: 2, missing: 0 });
  expect((await stored()).map(({ phone, attributes }) => [phone, attributes])).toEqual([
    ['first', undefined],
    ['second', undefined],
  ]);
  expect(await load(file)).toMatchObject({ unchanged: 2 });
});

test('a value that was put in by an edit outlasts the first reading of its column', async () => {
  await sql`insert into shops (source, external_id, name, attributes) values ('shops', '1', 'a', '{"Store Town": "X"}')`;
  await sql`update shops set city = 'edited'`;
  for (const _ of [1, 2]) {
    expect(await load('id,name,Store Town\n1,a,X')).toMatchObject({
      counts: { editKept: 1, editReplaced: 0 },
    });
    expect(await stored()).toEqual([{ externalId: '1', name: 'a', city: 'edited' }]);
  }
});

test('a namesake at another place is a new shop, and a file that loses its ids adds none', async () => {
  await load('name,lat,lon\na,1,1');
  expect(await load('name,lat,lon\na,2,2')).toMatchObject({ created: 1, missing: 1 });
  await load('id,name,lat,lon\n1,b,3,3');
  expect(await load('name,lat,lon\nb,3,3')).toMatchObject({ unchanged: 1 });
});

test('the first import removes the samples that were not edited, and their categories', async () => {
  await withConnection(connectPostgres(stack.url), addSampleShops);
  await sql`update shops set phone = '1' where id = 50`;
  await sql`update categories set icon = 'loaf' where name = 'Bakeries'`;
  expect(await load(await exported({ format: 'csv' }))).toMatchObject({ unchanged: 50, samplesRemoved: 0 });
  expect(await load('name,city\n,')).toMatchObject({ samplesRemoved: 0 });
  const options = { name: 'sample.csv' };
  expect(await load(FEED, { ...options, dryRun: true })).toMatchObject({ created: 2, samplesRemoved: 49 });
  expect(await stored()).toHaveLength(50);

  expect(await load(FEED, options)).toMatchObject({ created: 2, samplesRemoved: 49 });
  expect(await load(FEED, options)).toMatchObject({ unchanged: 2, samplesRemoved: 0 });
  expect(await names()).toEqual(['Jetty Cycles', 'a', 'b']);
  expect(await sql`select name from categories order by id`.values()).toEqual([['Bakeries'], ['Bicycles']]);
});
