import { readFileSync } from 'node:fs';
import { sql as fragment } from 'drizzle-orm';
import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import { expect, test } from 'vitest';
import { migrationSql } from '../../src/cache/command/migration.js';
import { changeLogSql, install, openCache, triggerSql, uninstall } from '../../src/cache/index.js';
import { fingerprintOf, LOG_REVISION } from '../../src/cache/sql/conventions.js';
import { trackAll } from '../../src/cache/tables/tracking.js';
import { withConnection } from '../../src/db/database.js';
import { openEmbedded } from '../../src/db/embedded.js';
import { testHost } from '../hosting/host.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { openNode, startLogEarlier } from '../support/library.js';
import { scratchFolder } from '../support/processes.js';

const REVISION_0 = readFileSync('test/cache/revision-0.sql', 'utf8');
const COLUMNS = '(id int primary key, title text, author text)';
const tableNamed = (name) =>
  pgTable(name, { id: integer('id').primaryKey(), title: text('title'), author: text('author') });
const books = tableNamed('books');
const withLists = (table, ...columns) => ({
  books: {
    table,
    lists: Object.fromEntries(
      columns.map((each) => [`by${each[0].toUpperCase()}${each.slice(1)}`, table[each]]),
    ),
  },
});
const ids = (rows) => rows.map(({ id }) => id);

const stack = await fileStack({ shops: 0, template: 'template0' });
const { sql } = stack;
const db = drizzle(sql);
await install(db, {});
await startLogEarlier(sql);
const nodeWith = async (tables) => {
  const cache = await openNode({ ...stack, scope: testScope() });
  return { cache, books: cache.tables(tables).books };
};
const recordersOf = async (name) =>
  (await sql`select from pg_proc where proname ~ ${`^record_${name}_[0-9a-f]+$`}`).length;
const recordersOn = async (client, name) =>
  (
    await client`select distinct tgfoid from pg_trigger where tgrelid = ${name}::regclass and tgname ~ '^breakwater_'`
  ).length;

test.each([
  ['plain', ''],
  [
    'parted',
    'partition by hash (id); create table part partition of parted for values with (modulus 1, remainder 0)',
  ],
])(
  'versions with other loaders run side by side on a %s table, until one replaces the rest',
  async (name, shape) => {
    await sql.unsafe(`create table ${name} ${COLUMNS} ${shape}; insert into ${name} values (1, 'a', 'a')`);
    const table = tableNamed(name);
    const [first, second] = [withLists(table, 'title'), withLists(table, 'author')];
    await install(db, first);
    const old = await nodeWith(first);
    await install(db, second);
    const next = await nodeWith(second);
    const read = (value) =>
      Promise.all([
        old.books.loader('byTitle').load(value).then(ids),
        next.books.loader('byAuthor').load(value).then(ids),
      ]);
    expect([await install(db, first), await install(db, second), await install(db, { table })]).toEqual([
      false,
      false,
      false,
    ]);
    expect(await read('b')).toEqual([[], []]);
    await old.cache.write((own) => own.update(table).set({ title: 'b', author: 'b' }));
    expect([await read('b'), await recordersOf(name)]).toEqual([[[1], [1]], 2]);

    const replace = () => install(db, second, { replace: true });
    expect([await replace(), await replace(), await recordersOf(name)]).toEqual([true, false, 1]);
    await next.cache.write((own) => own.update(table).set({ author: 'c' }));
    expect(ids(await next.books.loader('byAuthor').load('c'))).toEqual([1]);
    await expect(old.books.loader().load(1)).rejects.toThrow('do not watch the loader "byTitle"');

    await install(db, first);
    await uninstall(db, first);
    expect([await recordersOf(name), await recordersOn(sql, name)]).toEqual([0, 0]);
  },
);

test('a version that needs more takes over from those that need less, which then install nothing', async () => {
  await sql.unsafe(`create table grown ${COLUMNS}`);
  const table = tableNamed('grown');
  const versions = [
    withLists(table, 'title'),
    withLists(table, 'author'),
    withLists(table, 'title', 'author'),
  ];
  for (const version of versions) await install(db, version);
  for (const statement of triggerSql(table)) await sql.unsafe(statement);
  expect([await install(db, versions[0]), await recordersOf('grown')]).toEqual([false, 1]);
  expect(await (await nodeWith(versions[1])).books.loader('byAuthor').load('a')).toEqual([]);
});

test('generated migrations add too, and replace once when asked', async () => {
  await sql.unsafe(`create table generated ${COLUMNS}`);
  const table = tableNamed('generated');
  const migrations = [];
  const migrateTo = async (column, replace) => {
    const text = migrationSql(migrations, trackAll(withLists(table, column)), replace);
    migrations.push(text);
    await sql.unsafe(text);
    return [text !== '', await recordersOn(sql, 'generated')];
  };
  await migrateTo('title');
  expect(await migrateTo('author')).toEqual([true, 2]);
  expect(await migrateTo('author', true)).toEqual([true, 1]);
  for (const replace of [true, false]) expect(await migrateTo('author', replace)).toEqual([false, 1]);
});

test('triggers that read a dropped column go, or every write would drop the whole table from the cache', async () => {
  await sql.unsafe(`create table shrunk ${COLUMNS}`);
  const table = tableNamed('shrunk');
  await install(db, withLists(table, 'title', 'author'));
  await sql`alter table shrunk drop author`;
  expect(await install(db, withLists(table, 'title'))).toBe(true);
  await sql`insert into shrunk values (1, 'a')`;
  expect(
    await sql`select keys from breakwater.inbox where 'shrunk:1' = any(keys) or xid = (
    select xmin::text::bigint from shrunk)`,
  ).toEqual([{ keys: ['shrunk:1', 'shrunk/byTitle:a'] }]);
});

test("the catalogue's migrations replace what earlier versions watch, and a mere start does not", async () => {
  const host = await testHost();
  const own = host.as('app');
  await host.migrateAsReleased();
  const shops = pgTable('shops', { id: integer('id').primaryKey(), phone: text('phone') });
  const other = { shops: { table: shops, name: 'shop', lists: { byPhone: shops.phone } } };
  const logsPhone = async (phone) => {
    await own`insert into shops (name, phone) values ('x', ${phone})`;
    return (await own`select from breakwater.inbox where ${`shop/byPhone:${phone}`} = any(keys)`).length > 0;
  };
  await install(drizzle(own), other);
  expect(await logsPhone('1')).toBe(true);
  await host.migrate();
  expect(await logsPhone('2')).toBe(false);
  await install(drizzle(own), other);
  expect([await host.migrate(), await logsPhone('3')]).toEqual([0, true]);
});

test('the revision rises with each change to the SQL of the log', () => {
  expect([LOG_REVISION, fingerprintOf(changeLogSql)]).toEqual([2, '5058339f1414']);
});

test('a log of the first revision is upgraded with its triggers kept, and one of a later revision is left alone', async () => {
  const host = await testHost();
  const own = host.as('app');
  await own.unsafe(`create table books ${COLUMNS}; ${REVISION_0}`);
  await expect(openCache({ database: host.url() })).rejects.toThrow(/earlier release.*Run install/);
  await expect(own.unsafe(triggerSql(books)[0])).rejects.toThrow('does not exist');
  const comment = () => own`select obj_description('breakwater.log_version'::regproc)`;
  const before = await comment();

  await install(drizzle(own), withLists(books, 'author'));
  expect(await comment()).toEqual(before);
  await startLogEarlier(own);
  const cache = await openNode({ ...stack, scope: host.scope, url: host.url() });
  const byTitle = cache.tables(withLists(books, 'title')).books.loader('byTitle');
  expect(await byTitle.load('a')).toEqual([]);
  await cache.write((tx) => tx.insert(books).values({ id: 1, title: 'a' }));
  expect(ids(await byTitle.load('a'))).toEqual([1]);

  await own.unsafe(
    changeLogSql.find((each) => each.includes("'revision'")).replace(/'revision', \d+/, "'revision', 99"),
  );
  expect(await install(drizzle(own), withLists(books, 'author'))).toBe(false);
  await cache.close();
  await uninstall(drizzle(own));
  expect(await own`select from pg_namespace where nspname = 'breakwater'`).toHaveLength(0);
});

test('on Postgres 18 and later, a published inbox is pruned and virtual columns are followed', async () => {
  const scope = testScope();
  const database = await openEmbedded(scratchFolder(scope));
  scope.defer(() => database.close());
  const run = (statement) => withConnection(database, (own) => own.execute(fragment.raw(statement)));
  const runAll = (statements) => run(`do $all$ begin execute $text$${statements}$text$; end $all$`);
  await runAll(`create table books ${COLUMNS}; ${REVISION_0} create publication everything for all tables;
    create table loud (id int primary key, title text, shout text generated always as (upper(title)) virtual)`);
  const prune = () => run("select breakwater.prune('1 hour')");
  await expect(prune()).rejects.toMatchObject({
    cause: { message: expect.stringContaining('cannot delete from table "inbox"') },
  });

  const loud = pgTable('loud', {
    id: integer('id').primaryKey(),
    title: text('title'),
    shout: text('shout').generatedAlwaysAs(''),
  });
  const tables = {
    loud: { table: loud, lists: { byShout: loud.shout }, collections: { shouts: [loud.shout] } },
    keyed: { table: loud, name: 'keyed', key: loud.shout },
  };
  await withConnection(database, (own) => install(own, tables));
  const cache = await openNode({ ...stack, scope }, { database });
  const cached = cache.tables(tables);
  const shouts = cached.loud.query({
    name: 'shouts',
    collection: 'shouts',
    load: async (own) => [(await own.select({ shout: loud.shout }).from(loud)).map(({ shout }) => shout)],
  });
  const after = async (statement) => {
    await run(statement);
    await cache.settle();
    return [
      ...(await cached.loud.loader('byShout').loadMany(['A', 'B'])).map(ids),
      await shouts.loader().load(''),
    ];
  };
  expect(await after('select 1')).toEqual([[], [], []]);
  expect(await after("insert into loud values (1, 'a')")).toEqual([[1], [], ['A']]);
  expect(await after("update loud set title = 'b'")).toEqual([[], [1], ['B']]);
  expect(await after("alter table loud alter shout set expression as (translate(title, 'b', 'A'))")).toEqual([
    [1],
    [],
    ['A'],
  ]);
  expect(await after('delete from loud')).toEqual([[], [], []]);
  await expect(cached.keyed.loader().load('A')).rejects.toThrow('has the virtual column "shout"');

  await prune();
  expect((await run('select from breakwater.inbox')).rows).toEqual([]);
});
