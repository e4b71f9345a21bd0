import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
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

const prune = (file) => load(file, { source: 'shops', prune: true, force: true });
const without = (feed) => feed.replace(/\n.*/, '');
const hiddenNames = async () => (await sql`select name from shops where hidden order by id`.values()).flat();

describe.each(['id,name\n1,a\n2,b', 'name,city\na,X\nb,X', 'id,name,hidden\n1,a,no\n2,b,'])(
  'a hidden shop of %j',
  (feed) => {
    test.each([
      ['a prune', () => prune(without(feed)), {}],
      ['plain SQL', () => sql`delete from shops where id = 1`, {}],
      ['the API', () => deleteShop(1), { restore: true }],
    ])('comes back hidden after %s, and stays so', async (_title, remove, options) => {
      await load(feed);
      await sql`update shops set hidden = true where id = 1`;
      await remove();
      expect(await load(feed, options)).toMatchObject({
        created: 1,
        counts: { keptHidden: 1, keptDeleted: 0 },
      });
      expect(await load(feed)).toMatchObject({ unchanged: 2 });
      expect(await hiddenNames()).toEqual(['a']);
    });
  },
);

test('an upgrade learns from the history which of the deleted shops were hidden', async () => {
  const feed = 'id,name\n1,a\n2,b\n3,c\n4,d';
  await load(feed);
  await sql`update shops set hidden = true where id < 3`;
  await deleteShop(1);
  await prune('id,name\n4,d');
  // What an earlier version would have left.
  await sql`update breakwater.revisions set before = coalesce(before, to_jsonb(deleted)), deleted = null`;
  await sql`delete from breakwater.deleted_shops where traits ? 'may_return'`;
  await sql`update breakwater.deleted_shops set traits = traits - 'hidden' - 'hidden_by_edit'`;
  await sql.unsafe(
    readFileSync('drizzle/0013_import_keeping.sql', 'utf8').split('--> statement-breakpoint').at(-1),
  );
  expect(await load(feed)).toMatchObject({ created: 2, counts: { keptDeleted: 1 } });
  await load(feed, { restore: true });
  expect(await hiddenNames()).toEqual(['b', 'a']);
});

test('a hidden shop that a backup restores is not shown by its feed', async () => {
  const feed = 'id,name,hidden\n1,a,no';
  await load(feed);
  await sql`update shops set hidden = true`;
  const backup = await exported({ format: 'jsonl' });
  await sql`delete from shops`;
  await load(backup, { keepIds: true });
  await load(feed);
  expect(await hiddenNames()).toEqual(['a']);
});

test('a feed can show what a feed has hidden, also after a prune', async () => {
  await load('id,name,hidden\n1,a,x\n2,b,\n3,c,x');
  await prune('id,name\n2,b');
  await load('id,name,hidden\n1,a,');
  await load('id,name\n3,c');
  expect(await hiddenNames()).toEqual(['c']);
});

test('a part of an answer is imported with a warning, and deletes nothing', async () => {
  await load(FEED);
  const page = (isCut) =>
    JSON.stringify({ features: [{ attributes: { id: 2, name: 'b' } }], exceededTransferLimit: isCut });
  await expect(prune(page(true))).rejects.toThrow('it says "exceededTransferLimit": true');
  await expect(prune('{"elements": [], "remark": "runtime error: out of memory"}')).rejects.toThrow(
    'out of memory',
  );
  expect((await load(page(true))).warnings).toEqual([expect.stringContaining('only a part of an answer')]);
  expect(await names()).toEqual(['a', 'b']);
  expect(await prune(page(false))).toMatchObject({ deleted: 1, warnings: [] });
});

test('an import deletes the shops of its preview, or none', async () => {
  await load(`${FEED}\n3,c,X,,,`);
  const options = { source: 'shops', prune: true };
  const { deletions } = await load(FEED, { ...options, dryRun: true });
  await sql`update shops set source = 'other' where id = 3`;
  await load('id,name\n4,d');
  await expect(load(FEED, { ...options, deletions })).rejects.toThrow('changed since the preview');
  await sql`update shops set source = case id when 3 then 'shops' else 'other' end where id > 2`;
  expect(await load(FEED, { ...options, deletions })).toMatchObject({ deleted: 1 });
});

test('a new source must have no shops', async () => {
  await load(FEED, { newSource: true });
  await expect(load('id,name\n2,other', { newSource: true })).rejects.toThrow(
    'already a source named "shops"',
  );
});

test.each([false, true])(
  'an import whose key is revoked before its commit writes no shop (sliced: %s)',
  async (isSliced) => {
    const [{ id }] = await sql`insert into breakwater.keys (name, role, token_sha256)
    values (${`Key ${isSliced}`}, 'EDITOR', ${String(Number(isSliced)).repeat(64)}) returning id`;
    await load(FEED, { keyId: id, isSliced });
    await sql`delete from breakwater.keys where id = ${id}`;
    await expect(load('id,name\n3,c', { keyId: id, isSliced })).rejects.toThrow(
      'has been revoked. Nothing was imported.',
    );
    expect(await names()).toEqual(['a', 'b']);
  },
);

test('an import gives up on a shop that an idle transaction holds, and names that', async () => {
  await load(FEED);
  await sql.begin(async (tx) => {
    const [{ pid }] = await tx`select pg_backend_pid() as pid from shops where id = 2 for update`;
    await expect(load('id,name\n007,changed\n2,changed\n3,new')).rejects.toThrow(
      new RegExp(
        `locked for over 3 seconds.* process ${pid} \\(app, idle in transaction\\).* Nothing was imported`,
      ),
    );
  });
  expect(await names()).toEqual(['a', 'b']);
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

// Each row is what an import with other options, or of an earlier file, stored for a record.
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
    'a position the wrong way round, or none',
    [{ name: 'a', latitude: -4, longitude: 50 }, { name: 'a' }],
    '[{"name":"a","latlng":[1,2],"phone":"second"},{"name":"a","latlng":[50,-4],"phone":"first"}]',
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
