import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { cube } from '@electric-sql/pglite/contrib/cube';
import { pg_trgm } from '@electric-sql/pglite/contrib/pg_trgm';
import { unaccent } from '@electric-sql/pglite/contrib/unaccent';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { expect, test } from 'vitest';
import { changeLogSql, openCache, waitOutLease } from '../../src/cache/index.js';
import { findActions } from '../../src/catalog/history/actions.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { undoInSteps } from '../history/history.js';
import { Client } from '../support/client.js';
import { testScope } from '../support/fixtures.js';
import { freePort, launch, scratchFolder } from '../support/processes.js';
import { breakwater } from '../support/stack.js';
import { testHost } from './host.js';

const MIGRATIONS = readMigrationFiles({ migrationsFolder: 'drizzle' });
const FORMAT_1 = MIGRATIONS.slice(0, 4);
const migrating = (migrations) =>
  [
    'create schema breakwater; create table breakwater.migrations (hash text primary key)',
    ...migrations.flatMap(({ sql, hash }) => [
      ...sql,
      `insert into breakwater.migrations values ('${hash}')`,
    ]),
  ].join(';\n');
/** What makes a database of each released format. The file holds format 2's `changeLogSql` and its `triggerSql` for each table. */
const FORMATS = {
  1: migrating(FORMAT_1),
  2: `${migrating(MIGRATIONS.slice(0, 13))};\n${gunzipSync(readFileSync('test/hosting/format-2-log.sql.gz'))}`,
};
const RELEASED_SYNC = readFileSync('test/hosting/released-sync.sql', 'utf8');
/** The second migration is the released `changeLogSql`, then `triggerSql` for shops and for categories. */
const releasedStatements = FORMAT_1[1].sql;
const RELEASED_LOG = releasedStatements.slice(
  0,
  releasedStatements.findIndex((text) => text.includes('record_shop')),
);

const DATA = `
  insert into categories (name, icon, sort, import_key) values ('Cafés', 'cup', 2, 'name:cafes'), ('火锅', null, 1, null);
  insert into shops (id, name, category_ids, latitude, longitude, images, avg_price, rating, attributes, source, external_id)
  values (1, 'Żółć "Café"', '{2,1}', 50.123456789012345, -4.5, '{"a,b"}', 0.1, 4.5, '{"private": [1.5, null]}', 'feed', '007'),
         (9007199254740993, null, '{}', null, null, '{}', null, null, null, null, null);
  update shops set phone = 'edited' where id = 1`;
/** Without the generated columns. Later migrations add others, so it is compared with `toMatchObject`. */
const rowsOf = (table) =>
  `(select json_agg(to_jsonb(t) - '{search_name,folded_name,search_words}'::text[] || jsonb_build_object('id', id::text) order by id) from ${table} t) as ${table}`;
const EVERYTHING = `select ${rowsOf('shops')}, ${rowsOf('categories')}`;

/** The columns, indexes, triggers, tables and functions that an upgrade must leave as a new database has them. */
const OBJECTS = `select attname::text from pg_attribute where attrelid = 'shops'::regclass and attnum > 0 and not attisdropped
  union all select indexname from pg_indexes where tablename = 'shops'
  union all select tgname from pg_trigger where tgrelid = 'shops'::regclass
  union all select tablename from pg_tables where schemaname = 'breakwater'
  union all select proname from pg_proc where pronamespace = 'breakwater'::regnamespace order by 1`;

async function expectServedWhole(node) {
  const found = await node.must(`{ shops(ids: ["9007199254740993"]) { version }
    searchShops(filter: { text: "zolc", near: { latitude: 50, longitude: -4 } }) { edges { node { phone version attributes categories { name shopCount } } } } }`);
  const categories = [
    { name: '火锅', shopCount: 1 },
    { name: 'Cafés', shopCount: 1 },
  ];
  expect(found).toEqual({
    shops: [{ version: 1 }],
    searchShops: {
      edges: [{ node: { phone: 'edited', version: 2, attributes: { private: [1.5, null] }, categories } }],
    },
  });
}

test('a Postgres database of format 1 opens whole, and a released node can neither follow nor restore its log', async () => {
  const host = await testHost();
  const sql = host.as('app');
  await host.migrateAsReleased();
  await sql.unsafe(DATA);
  await sql.unsafe(RELEASED_SYNC);
  const before = await sql.unsafe(EVERYTHING);

  const node = await host.serve(await host.env());
  expect(await sql.unsafe(EVERYTHING)).toMatchObject([...before]);
  await expectServedWhole(node);

  await expect(sql.unsafe(RELEASED_SYNC)).rejects.toThrow('does not exist');
  // A released program that installs its log at start-up gets part of the way, and harms nothing.
  const installReleased = async () => {
    for (const statement of RELEASED_LOG) await sql.unsafe(statement);
  };
  await expect(installReleased()).rejects.toThrow('"changes" is a view');
  await expect(sql.unsafe(RELEASED_SYNC)).rejects.toThrow('does not exist');
  await sql`update shops set name = 'by SQL' where id = 1`;
  await waitOutLease();
  expect(await node.name(1)).toBe('by SQL');
});

test('a Postgres database of format 2 opens whole, and keeps nothing of the search that it held', async () => {
  const [host, fresh] = [await testHost(), await testHost('migrated')];
  const sql = host.as('app');
  await sql.begin((tx) => tx.unsafe(FORMATS[2]));
  await sql.unsafe(DATA);
  const before = await sql.unsafe(EVERYTHING);
  const ofSearch = async () =>
    (await sql.unsafe(OBJECTS).values())
      .flat()
      .filter((name) => /word|search_name|folded|cell|shops_by|sphere/.test(name));
  expect((await ofSearch()).length).toBeGreaterThan(15);

  await sql`create view report as select * from shops`;
  const refusal = await breakwater(['migrate'], await host.env());
  expect(refusal).toMatchObject({ code: 1, stderr: expect.stringMatching(/Drop what uses.*view report/s) });
  await sql`drop view report`;

  const node = await host.serve(await host.env());
  expect(await sql.unsafe(EVERYTHING)).toMatchObject([...before]);
  await expectServedWhole(node);
  expect(await ofSearch()).toEqual([]);
  // It stays for the nodes of that release that are still running.
  await sql`drop function breakwater.reads_of(text, text[])`;
  expect([...(await sql.unsafe(OBJECTS))]).toEqual([...(await fresh.as('app').unsafe(OBJECTS))]);
  await node.rename(1, 'Renamed');
  expect(await node.read('{ searchShops(filter: { query: "renamde" }) { totalCount } }')).toEqual({
    searchShops: { totalCount: 1 },
  });
});

test('the history of format 2 becomes actions, and an undo that left a shop can be finished', async () => {
  const host = await testHost();
  const sql = host.as('app');
  await sql.begin((tx) => tx.unsafe(FORMATS[2]));
  await sql.unsafe(readFileSync('test/hosting/format-2-history.sql', 'utf8'));
  await host.migrate();
  const list = () => withConnection(connectPostgres(host.url()), (db) => findActions(db, { limit: 20 }));
  const actions = await list();
  const [ratings, , edit, third, second, first] = actions;
  expect(
    actions.map(({ file, shopCount, columns, keptCount }) => [file, shopCount, columns, keptCount]),
  ).toEqual([
    [null, 3, ['rating'], 0],
    [null, 1, [], 0],
    [null, 1, ['city'], 0],
    ['three.csv', 2, [], 1],
    ['two.csv', 3, ['phone'], 0],
    ['one.csv', 3, [], 0],
  ]);
  expect(third).toMatchObject({ author: 'app', undoneAt: expect.any(String), keptCategoryCount: 1 });

  const undo = ({ id }) => undoInSteps(host.url(), { actionId: id });
  for (const action of [ratings, edit, third, second]) expect((await undo(action)).kept).toEqual([]);
  expect([...(await sql`select name, phone, category_ids, status from shops order by id`.values())]).toEqual(
    ['Anchor', 'Bollard', 'Capstan'].map((name, index) => [name, String(index + 1), ['1'], 'OPERATING']),
  );
  expect(await undo(first)).toMatchObject({ removed: 3 });
  expect(await sql`select from shops union all select from categories`).toHaveLength(0);
});

test.each([1, 2])('an embedded database of format %i opens whole', async (format) => {
  const host = await testHost();
  const DATA_DIR = scratchFolder(testScope());
  const withCluster = async (work) => {
    const db = await PGlite.create(join(DATA_DIR, 'postgres'), { extensions: { cube, pg_trgm, unaccent } });
    return work(db).finally(() => db.close());
  };
  const before = await withCluster(async (db) => {
    await db.exec(FORMATS[format]);
    await db.exec(DATA);
    return (await db.query(EVERYTHING)).rows;
  });

  const node = await host.serve({ DATA_DIR });
  await expectServedWhole(node);
  await node.warm(1);
  const { createShop } = await node.must('mutation { createShop(input: { name: "new" }) { id } }');
  expect([createShop.id, await node.name(createShop.id)]).toEqual(['9007199254740994', 'new']);
  await node.must(`mutation { deleteShop(id: "${createShop.id}") }`);
  await node.process.stop('SIGTERM');
  expect(await withCluster(async (db) => (await db.query(EVERYTHING)).rows)).toMatchObject([...before]);
});

test('the example runs over the database that its released version made', async () => {
  const host = await testHost();
  const sql = host.as('app');
  const triggers = releasedStatements
    .slice(RELEASED_LOG.length)
    .filter((text) => !text.includes('categor') || text.includes('record_shop'));
  const asBooks = (text) =>
    text
      .replace(/\n {2}if tg_op <> 'UPDATE'.*end if;/s, '')
      .replace(/shops?/g, 'books')
      .replaceAll('"id"', '"isbn"');
  await sql`create table books (isbn text primary key, title text not null)`;
  for (const statement of [...RELEASED_LOG, ...triggers.map(asBooks)]) await sql.unsafe(statement);
  await sql`insert into books values ('1', 'Kept')`;
  expect(await sql`select keys from breakwater.changes`).toEqual([{ keys: ['books:1'] }]);
  await expect(openCache({ database: host.url() })).rejects.toThrow('Run install');

  const env = { ...process.env, DATABASE_URL: host.url(), PORT: await freePort() };
  const [address] = await launch(host.scope, process.execPath, ['--import', 'tsx', 'examples/books.ts'], {
    env,
  }).printed(/http:\S+/);
  const books = new Client(address);
  expect((await books.http('/1')).json).toEqual([{ isbn: '1', title: 'Kept' }]);
  await books.http('/1', { method: 'PUT', body: 'Changed' });
  expect((await books.http('/1')).json).toEqual([{ isbn: '1', title: 'Changed' }]);
});

test('a log of a later version is neither followed nor overwritten', async () => {
  const host = await testHost('migrated');
  const sql = host.as('app');
  await sql`create or replace function breakwater.log_version() returns int return 99`;
  await expect(openCache({ database: host.url() })).rejects.toThrow('has version 99');
  await expect(sql.unsafe(changeLogSql[0])).rejects.toThrow('has version 99');
});
