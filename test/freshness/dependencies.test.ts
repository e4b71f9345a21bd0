import { eq, sql as fragment } from 'drizzle-orm';
import { integer, pgEnum, pgSchema, pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { waitOutLease } from '../../src/cache/index.js';
import { sqlState } from '../../src/db/errors.js';
import { range } from '../support/client.js';
import { fileStack, postgresPort, testScope } from '../support/fixtures.js';
import { install, openNode } from '../support/library.js';
import { connect, createDatabase, databaseUrl, startPostgres } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { startStack } from '../support/stack.js';

const stack = await fileStack({ shops: 0, template: 'template0' });
const { sql } = stack;
const columns = () => ({ id: integer('id').primaryKey(), value: text('value') });
await sql`create table first (id int primary key)`;
await install(sql, pgTable('first', { id: integer('id').primaryKey() }));
const [a, b] = [await openNode(stack), await openNode(stack)];

/** A table with the row 1, cached on the second node alone. `after` runs plain SQL, settles on the first, and gives what the second then serves. */
async function cachedTable(
  name,
  create = `create table ${name} (id int primary key, value text)`,
  table = pgTable(name, columns()),
) {
  await sql.unsafe(`${create}; insert into ${name} values (1, 'old')`);
  await install(sql, table);
  const onB = b.table(table);
  const read = (id = 1) =>
    onB
      .loader()
      .load(id)
      .then(
        (row) => row?.value ?? null,
        (error) => error.message,
      );
  expect(await read()).toBe('old');
  await Promise.all([b.filtersBuilt(), a.settle()]);
  async function after(statements, id) {
    await read(id);
    await sql.unsafe(statements);
    await a.settle();
    return read(id);
  }
  return { table, after };
}

test('partitions that are written directly, attached, truncated, detached and dropped', async () => {
  const { after } = await cachedTable(
    'parted',
    `create table parted (id int primary key, value text) partition by range (id);
     create table parted_low partition of parted for values from (0) to (10)`,
  );
  expect(await after("update parted_low set value = 'direct'")).toBe('direct');
  const attach = 'alter table parted attach partition parted_high for values from (10) to (20)';
  expect(
    await after(
      `create table parted_high (like parted); insert into parted_high values (11, 'attached'); ${attach}`,
      11,
    ),
  ).toBe('attached');
  expect(await after("update parted_high set value = 'direct too'", 11)).toBe('direct too');
  expect(await after('update parted set id = 12 where id = 1', 12)).toBe('direct');
  expect(
    await after(
      `alter table parted detach partition parted_high; update parted_high set value = 'while away'; ${attach}`,
      11,
    ),
  ).toBe('while away');
  expect(await after("insert into parted_low values (1, 'back')")).toBe('back');
  expect(await after('truncate parted_low')).toBeNull();
  expect(await after('alter table parted_high disable trigger user', 11)).toContain(
    'missing or disabled on public.parted_high',
  );
  expect(await after('drop table parted_high', 11)).toBeNull();
});

test('a table that becomes a partition, or gains a child, is refused until its triggers are made again', async () => {
  const { table, after } = await cachedTable('joined');
  const refusal = await after(`create table whole (like joined) partition by range (id);
    alter table whole attach partition joined default; update whole set value = 'through the parent'`);
  expect(refusal).toContain('Run install');
  await install(sql, table);
  expect(await after("update whole set value = 'watched'")).toBe('watched');

  const parent = await cachedTable('parent');
  expect(await parent.after('create table child () inherits (parent)')).toContain(
    'disabled on public.parent, public.child',
  );
  await install(sql, parent.table);
  expect(await parent.after("insert into child values (2, 'inherited')", 2)).toBe('inherited');
});

test('a statement on a partitioned table invalidates its rows alone, and past 50,000 its table alone', async () => {
  const { after } = await cachedTable(
    'bulk',
    'create table bulk (id int primary key, value text) partition by hash (id); create table bulk_all partition of bulk for values with (modulus 1, remainder 0)',
  );
  const lastKeys = async () => (await sql`select keys from breakwater.log order by seq desc limit 1`)[0].keys;
  expect(await after("insert into bulk select n, 'few' from generate_series(2, 3) n", 3)).toBe('few');
  expect((await lastKeys()).sort()).toEqual(['bulk:2', 'bulk:3']);
  expect(await after("insert into bulk select n, 'many' from generate_series(4, 110000) n", 110_000)).toBe(
    'many',
  );
  expect((await lastKeys()).filter((key) => !key.includes(':'))).toEqual(['bulk']);
});

test('changes to columns and types that fire no trigger', async () => {
  const { after } = await cachedTable('altered');
  expect(await after("alter table altered alter value type text using 'using'")).toBe('using');
  expect(await after("alter table altered drop value, add value text default 'replaced'")).toBe('replaced');
  expect(await after('alter table altered rename value to other')).toContain(
    'has no column "value". Restore it',
  );
  expect(
    await after("update altered set other = 'meanwhile'; alter table altered rename other to value"),
  ).toBe('meanwhile');
  expect(await after('drop table altered')).toContain('does not exist');

  const mood = pgEnum('mood', ['old']);
  const moods = await cachedTable(
    'moods',
    "create type mood as enum ('old'); create table moods (id int primary key, value mood)",
    pgTable('moods', { ...columns(), value: mood('value') }),
  );
  expect(await moods.after("alter type mood rename value 'old' to 'renamed'")).toBe('renamed');
});

test('installing again, VACUUM and ANALYZE invalidate nothing', async () => {
  const { table, after } = await cachedTable('steady');
  await install(sql, table);
  const queries = b.stats.queries;
  expect(await after('vacuum (freeze, analyze) steady')).toBe('old');
  expect(b.stats.queries).toBe(queries);
});

test('rows that arrive by logical replication', async () => {
  const scope = testScope();
  const server = await startPostgres(scope, ['fsync=off', 'wal_level=logical']);
  const own = await startStack(scope, server.port, { shops: 0, template: 'template0' });
  const origin = await createDatabase(scope, server.port, 'template0');
  const [publisher, subscriber] = [origin, own.database].map((name) =>
    connect(scope, databaseUrl(server.port, name, 'postgres')),
  );
  const books = pgTable('books', columns());
  for (const each of [publisher, own.sql]) await each`create table books (id int primary key, value text)`;
  await install(own.sql, books);
  await publisher.unsafe(
    "insert into books values (1, 'copied'); create publication everything for all tables",
  );
  await publisher`select pg_create_logical_replication_slot('books', 'pgoutput')`;
  const cached = (await openNode(own)).table(books);
  const read = () =>
    cached
      .loader()
      .loadMany([1, 2])
      .then((rows) => rows.map((row) => row?.value ?? row?.code ?? null));
  const arrives = async (values) => {
    await expect
      .poll(async () => (await own.sql`select value from books order by id`.values()).flat())
      .toEqual(values.filter(Boolean));
    await waitOutLease();
    expect(await read()).toEqual(values);
  };

  expect(await read()).toEqual([null, null]);
  await subscriber.unsafe(`create subscription books connection '${databaseUrl(server.port, origin, 'postgres')}'
    publication everything with (create_slot = false)`);
  await arrives(['copied', null]);
  await publisher.unsafe("update books set value = 'updated'; insert into books values (2, 'inserted')");
  await arrives(['updated', 'inserted']);
  await publisher`delete from books where id = 1`;
  await arrives([null, 'inserted']);
  // Enabled in the ordinary way, a trigger does not fire for replication.
  await own.sql`alter table books enable trigger user`;
  await expect.poll(read).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
  await install(own.sql, books);
  await arrives([null, 'inserted']);
});

describe('declarations', () => {
  test('a collection that the triggers lack, or watch otherwise, is refused by name', async () => {
    const table = pgTable('declared', { ...columns(), other: text('other') });
    await sql`create table declared (id int primary key, value text, other text)`;
    await install(sql, table, { collections: { values: [table.value], spare: [table.other] } });
    const verdict = async (collections) =>
      (await openNode(stack))
        .table(table, { collections })
        .loader()
        .load(1)
        .then(
          () => 'served',
          (error) => error.message,
        );
    expect(await verdict({ values: [table.value] })).toBe('served');
    expect(await verdict({ others: [table.other] })).toMatch(/collection "others".*Run install/);
    expect(await verdict({ values: [table.value, table.other] })).toContain('collection "values"');
  });

  test('a column or function that the trigger could not find fails the installation', async () => {
    await sql.unsafe(
      'create table wrong (id int primary key); create function off_path(int) returns int immutable return $1',
    );
    const table = pgTable('wrong', columns());
    await expect(install(sql, table, { collections: { values: [table.value] } })).rejects.toThrow(
      '"value" does not exist',
    );
    await expect(
      install(sql, table, { collections: { any: { groupBy: fragment`off_path(${table.id})` } } }),
    ).rejects.toThrow('off_path(integer) does not exist');
  });

  test('tables of one name in two schemas keep their own rows, triggers and filters', async () => {
    const [north, south] = ['north', 'south'].map((schema) => pgSchema(schema).table('twins', columns()));
    const trackings = [{ collections: { values: [north.value] } }, {}];
    const cached = [];
    for (const [index, schema] of ['north', 'south'].entries()) {
      await sql.unsafe(`create schema ${schema}; create table ${schema}.twins (id int primary key, value text);
        insert into ${schema}.twins values (1, '${schema}'), (${10 + index}, 'only here')`);
      await install(sql, [north, south][index], trackings[index]);
    }
    for (const [index, cache] of [a, b].entries()) {
      cached.push(cache.table([north, south][index], trackings[index]));
      await cache.filtersBuilt();
    }
    const values = async (table) => (await table.loader().loadMany([1, 10, 11])).map((row) => row?.value);
    expect(await values(cached[0])).toEqual(['north', 'only here', undefined]);
    expect(await values(cached[1])).toEqual(['south', undefined, 'only here']);
    expect(() => a.table(south)).toThrow('Give the other one its own name');
  });
});

test('a grouped query is loaded again exactly when a row of its group changes', async () => {
  const posts = pgTable('posts', {
    id: integer('id').primaryKey(),
    author: integer('author'),
    tags: text('tags').array(),
    title: text('title'),
    views: integer('views'),
  });
  const tracking = {
    collections: {
      author: { groupBy: posts.author, columns: [posts.title] },
      tag: { groupBy: fragment`unnest(${posts.tags})`, columns: [posts.title] },
    },
  };
  await sql`create table posts (id int primary key, author int, tags text[], title text, views int)`;
  await install(sql, posts, tracking);
  const cached = b.table(posts, tracking);
  const plain = drizzle(sql);
  const loaded = new Set();
  const conditions = {
    author: (id) => eq(posts.author, id),
    tag: (tag) => fragment`${tag} = any(${posts.tags})`,
  };
  const titles = (db, collection, group) =>
    db
      .select({ id: posts.id, title: posts.title })
      .from(posts)
      .where(conditions[collection](group))
      .orderBy(posts.id);
  const groups = Object.entries({ author: [1, 2, 3], tag: ['x', 'y:/', ''] }).flatMap(
    ([collection, values]) => {
      const query = cached.query({
        name: collection,
        collection,
        load: async (db, [group]) => [await titles(db, collection, loaded.add(group) && group)],
      });
      return values.map((group) => ({ collection, group, query, last: undefined }));
    },
  );
  expect(() => groups[0].query.get(b.reads(), '01')).toThrow('Expected a key of type bigint');

  const row = fc.record({
    id: fc.integer({ min: 1, max: 5 }),
    author: fc.constantFrom(1, 2, 3, null),
    tags: fc.subarray(['x', 'y:/', '']),
    title: fc.constantFrom('one', 'two', null),
    views: fc.nat(3),
  });
  const steps = fc.sample(fc.tuple(fc.constantFrom('put', 'put', 'put', 'view', 'move', 'delete'), row), {
    seed: 1,
    numRuns: 80,
  });
  const changed = { put: 0, view: 0, move: 0, delete: 0 };
  let keptCached = 0;
  for (const [kind, post] of steps) {
    const { id, views } = post;
    const statements = {
      put: (db) => db.insert(posts).values(post).onConflictDoUpdate({ target: posts.id, set: post }),
      view: (db) => db.update(posts).set({ views }),
      move: (db) => db.update(posts).set({ id: fragment`-id` }).where(eq(posts.id, id)),
      delete: (db) => db.delete(posts).where(eq(posts.id, id)),
    };
    const touched = () => sql`select author, tags from posts where abs(id) = ${id}`;
    const before = await touched();
    // A move may find its new key taken.
    const written = await b
      .write((db) => statements[kind](db).returning())
      .catch((error) => (kind === 'move' && sqlState(error) === '23505' ? [] : Promise.reject(error)));
    changed[kind] += written.length;
    const reachable =
      kind === 'view'
        ? []
        : [...before, ...(await touched())].flatMap(({ author, tags }) => [author, ...tags]);
    loaded.clear();
    for (const each of groups) {
      const served = await each.query.get(b.reads(), each.group);
      expect(served).toEqual(await titles(plain, each.collection, each.group));
      if (each.last && !reachable.includes(each.group)) {
        expect(loaded.has(each.group)).toBe(false);
        keptCached += served.length;
      }
      each.last = served;
    }
  }
  expect(Math.min(...Object.values(changed)), JSON.stringify(changed)).toBeGreaterThan(1);
  expect(keptCached).toBeGreaterThan(100);
});

test('reads and loaders that are kept see a later write, and refuse past the lease', async () => {
  const { table } = await cachedTable('kept');
  const proxy = await new PostgresProxy(postgresPort).listen(testScope());
  const cache = await openNode(
    { ...stack, scope: testScope(), url: databaseUrl(proxy.port, stack.database) },
    { deadline: 60_000 },
  );
  const cached = cache.table(table);
  const [reads, loader] = [cache.reads(), cached.loader()];
  const both = () =>
    Promise.all(
      [async () => cached.get(reads, 1), () => loader.load(1)].map((read) =>
        read().then(
          (row) => row.value,
          (error) => error.code,
        ),
      ),
    );
  const write = (value) => a.write((db) => db.update(table).set({ value }));

  for (const _ of range(0, 2)) expect(await both()).toEqual(['old', 'old']);
  await write('new');
  expect(await both()).toEqual(['new', 'new']);
  proxy.cut();
  await write('unheard');
  expect(await both()).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
});
