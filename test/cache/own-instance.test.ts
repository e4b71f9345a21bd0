import { and, eq, sql as fragment } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { char, customType, date, integer, pgSchema, pgTable, primaryKey, text } from 'drizzle-orm/pg-core';
import fc from 'fast-check';
import pg from 'pg';
import { Registry } from 'prom-client';
import { describe, expect, test } from 'vitest';
import { connectPostgres, install, openCache, triggerSql } from '../../src/cache/index.js';
import { sqlState } from '../../src/db/errors.js';
import { range } from '../support/client.js';
import { fileScope, postgresPort, testScope, testStack } from '../support/fixtures.js';
import { openNode } from '../support/library.js';
import { databaseUrl, startPgBouncer } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { DRIVERS, posts, startBlog, users, userTags } from './blog.js';

const scope = fileScope();
const blogs = await Promise.all(
  Object.keys(DRIVERS).map(async (driver) => [driver, await startBlog(scope, driver)]),
);

describe.each(blogs)('on %s', (driver, blog) => {
  const { db, a, b, proxy } = blog;
  const ids = (rows) => rows.map(({ id }) => id);

  test("rows are those of the application's own queries, and each loader sends one statement", async () => {
    const before = proxy.count(/from "posts" where/);
    const [byId, bySlug, byAuthor, byBoth] = await Promise.all([
      b.posts.loader().loadMany([1, 2]),
      b.posts.loader('bySlug').loadMany(['post-1', 'post-2', 'none']),
      b.posts.loader('byAuthor').loadMany([1, 2, '3', 99, 'x']),
      b.posts
        .loader('byAuthorAndTitle')
        .loadMany([{ authorId: 1, title: 'Post 2' }, { title: 'Post 2', authorId: 2 }, { authorId: 1 }, 1]),
    ]);
    const own = await db.query.posts.findMany({ orderBy: posts.id, limit: 2 });
    expect([byId, bySlug]).toStrictEqual([own, [...own, null]]);
    expect(byAuthor.map((each) => each.code ?? ids(each))).toEqual([
      [2, 1],
      [4, 3],
      [6, 5],
      [],
      'BAD_USER_INPUT',
    ]);
    expect(byBoth.map((each) => each?.code ?? each)).toEqual([
      own[1],
      null,
      'BAD_USER_INPUT',
      'BAD_USER_INPUT',
    ]);
    expect(proxy.count(/from "posts" where/) - before).toBe(4);
  });

  test('a post of one author leaves other authors and other slugs cached', async () => {
    const read = async () => {
      const before = b.cache.stats.reads.postgres;
      const lists = await b.posts.loader('byAuthor').loadMany([1, 2, 3]);
      await b.posts.loader('bySlug').loadMany(['post-1', 'post-2']);
      return [lists.map(ids), b.cache.stats.reads.postgres - before];
    };
    await read();
    await db.transaction((tx) => tx.insert(posts).values({ id: 7, authorId: 2, postedAt: new Date(0) }));
    await a.cache.settle();
    expect(await read()).toEqual([
      [
        [2, 1],
        [4, 3, 7],
        [6, 5],
      ],
      1,
    ]);
    await db.update(posts).set({ authorId: 3 }).where(eq(posts.id, 7));
    await a.cache.settle();
    expect(await read()).toEqual([
      [
        [2, 1],
        [4, 3],
        [6, 5, 7],
      ],
      2,
    ]);
  });

  test('loaders by a composite key and by a list agree with Postgres after every write', async () => {
    const tags = ['x', '', 'a","b', '\\\n\u0001\u007f火😀', 'NULL', '{1,2}'];
    const keys = [1, -2].flatMap((userId) => tags.map((tag) => ({ userId, tag })));
    const key = fc.constantFrom(...keys);
    const changed = [0, 0, 0];
    for (const [kind, one, other, weight] of fc.sample(fc.tuple(fc.nat(3), key, key, fc.nat()), {
      seed: 1,
      numRuns: 40,
    })) {
      const isOne = and(eq(userTags.userId, one.userId), eq(userTags.tag, one.tag));
      const writes = [
        db.delete(userTags).where(isOne),
        db.update(userTags).set(other).where(isOne),
        db
          .insert(userTags)
          .values({ ...one, weight })
          .onConflictDoUpdate({ target: [userTags.userId, userTags.tag], set: { weight } }),
      ];
      const chosen = Math.min(kind, 2);
      // A move may find its new key taken.
      const written = await writes[chosen]
        .returning()
        .catch((error) => (chosen === 1 && sqlState(error) === '23505' ? [] : Promise.reject(error)));
      changed[chosen] += written.length;
      await a.cache.settle();
      const rows = await db.select().from(userTags).orderBy(userTags.userId);
      expect(await b.userTags.loader().loadMany(keys)).toEqual(
        keys.map(({ userId, tag }) => rows.find((row) => row.userId === userId && row.tag === tag) ?? null),
      );
      expect(await b.userTags.loader('byTag').loadMany(tags)).toEqual(
        tags.map((tag) => rows.filter((row) => row.tag === tag)),
      );
    }
    expect(Math.min(...changed), `deleted, moved and put: ${changed}`).toBeGreaterThan(1);
  });

  test('settle waits for a node that has not heard of the commit', async () => {
    await b.users.loader().load(1);
    proxy.freeze();
    await db.update(users).set({ fullName: 'Settled' }).where(eq(users.id, 1));
    await a.cache.settle();
    const read = b.users.loader().load(1);
    proxy.mend();
    expect((await read).fullName).toBe('Settled');
  });

  test('cut connections give coded errors, and the pools recover', async () => {
    const rename = (fullName) =>
      b.cache.write((own) =>
        own.transaction((tx) => tx.update(users).set({ fullName }).where(eq(users.id, 2))),
      );
    for (const statement of [/^begin/, /^update/]) {
      const stop = proxy.on(statement, (link) => link.destroy());
      const outcomes = await Promise.all(range(0, 10).map(() => rename('cut').catch((error) => error.code)));
      stop();
      expect(new Set(outcomes)).toEqual(new Set(['OUTCOME_UNKNOWN']));
    }
    await rename('whole');
    const stop = proxy.on(/from "users" where/, (link) => link.destroy());
    await expect(b.users.loader().load(2)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    stop();
    expect((await b.users.loader().load(2)).fullName).toBe('whole');
  });

  test('behind PgBouncer, with no option', async () => {
    const port = await startPgBouncer(testScope(), postgresPort);
    const node = await blog.nodeOn(DRIVERS[driver](testScope(), databaseUrl(port, blog.database)));
    for (const karma of [10n, 11n]) {
      await db.update(users).set({ karma }).where(eq(users.id, 3));
      await a.cache.settle();
      expect((await node.users.loader().load(3)).karma).toBe(karma);
    }
    await node.cache.close();
  });
});

const [[, blog]] = blogs;

test("the cache works while the application's pool is exhausted, and has its session settings", async () => {
  const db = DRIVERS['node-postgres'](testScope(), blog.url, { max: 1 });
  db.$client.on('connect', (client) => client.query("set time zone 'Asia/Tokyo'"));
  const node = await blog.nodeOn(db);
  const day = node.posts.query({
    name: 'hour',
    load: async (own, [id]) =>
      own
        .select({ at: fragment`to_char(${posts.postedAt}, 'HH24')` })
        .from(posts)
        .where(eq(posts.id, id)),
  });
  await db.transaction(async () => expect(await day.loader().load(1)).toEqual({ at: '09' }));
});

test('settle on a lone node is one sync, unless the epoch is new and so may have nodes that it does not list', async () => {
  const stack = await testStack({ shops: 0 });
  const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
  const syncsToSettle = async () => {
    const cache = await openNode(stack, { database: databaseUrl(proxy.port, stack.database) });
    const before = proxy.count(/breakwater.sync/);
    await cache.settle();
    await cache.close();
    return proxy.count(/breakwater.sync/) - before;
  };
  expect(await syncsToSettle()).toBeGreaterThan(5);
  await stack.sql`update breakwater.log set numbered_at = now() - interval '1 minute'`;
  // The node's first report and a poll may fall in between.
  expect(await syncsToSettle()).toBeLessThanOrEqual(3);
});

test('a single node-postgres client will do, and another driver is refused', async () => {
  const client = new pg.Client(blog.url);
  await client.connect();
  const node = await blog.nodeOn(drizzle(client, { casing: 'snake_case' }));
  await client.end();
  expect((await node.posts.loader().load(1)).urlSlug).toBe('post-1');
  await expect(openCache({ database: drizzle.mock() })).rejects.toThrow('on node-postgres or postgres.js');
});

test('keys of enum, date, char and custom columns, in a table without a primary key', async () => {
  class Code {
    constructor(readonly text) {}
  }
  const code = customType({
    dataType: () => 'text',
    toDriver: (value) => value.text,
    fromDriver: (value) => new Code(value),
  });
  const kind = pgSchema('Kinds').enum('Kind', ['a', 'b c']);
  const odd = pgTable('odd', { kind: kind(), day: date(), land: char({ length: 3 }), code: code() });
  const declared = {
    odd: {
      table: odd,
      key: [odd.kind, odd.day, odd.land, odd.code],
      lists: { byDay: odd.day, byKind: odd.kind },
    },
  };
  await blog.sql.unsafe(`create schema "Kinds"; create type "Kinds"."Kind" as enum ('a', 'b c');
    create table odd (kind "Kinds"."Kind", day date, land char(3), code text)`);
  await install(blog.db, declared);
  const cached = blog.b.cache.tables(declared).odd;
  const row = { kind: 'b c', day: '2024-02-29', land: 'NL ', code: new Code('x') };
  const read = async () => [
    await cached.loader().load({ ...row, land: 'NL' }),
    await cached.loader('byDay').load(row.day),
    await cached.loader('byKind').load('b c'),
  ];
  expect(await read()).toEqual([null, [], []]);
  await blog.sql.begin((tx) =>
    tx.unsafe("set local datestyle = 'German'; insert into odd values ('b c', '2024-02-29', 'NL', 'x')"),
  );
  await blog.a.cache.settle();
  (await read())[0].code.text = 'changed by a caller';
  expect(await read()).toStrictEqual([row, [row], [row]]);
  const malformed = [
    ...(await cached.loader('byDay').loadMany(['2023-02-29', 'today'])),
    ...(await cached.loader('byKind').loadMany(['d'])),
  ];
  expect(malformed.map((error) => error.code)).toEqual(Array(3).fill('BAD_USER_INPUT'));
});

test('the Bloom filter of a composite key holds every row, across pages', async () => {
  const pairs = pgTable('pairs', { x: integer(), y: text() }, ({ x, y }) => [
    primaryKey({ columns: [y, x] }),
  ]);
  await blog.sql.unsafe(
    'create table pairs (x int, y text, primary key (y, x)); insert into pairs select n, n % 3 from generate_series(1, 12000) n',
  );
  await install(blog.db, { pairs });
  const cache = await openNode({ ...blog, scope: testScope() }, { redisUrl: undefined });
  const loader = cache.table(pairs).loader();
  await cache.filtersBuilt();
  const rows = range(1, 12_000).map((x) => ({ x, y: String(x % 3) }));
  expect(await loader.loadMany(rows)).toEqual(rows);
  await loader.loadMany(range(1, 100).map((x) => ({ x, y: 'none' })));
  expect(cache.stats.reads.bloom).toBeGreaterThan(90);
});

test.each([
  [{ table: posts, list: {} }, 'has the option "list"'],
  [{ table: posts, unique: { x: users.id } }, 'Expected a column of the table "posts", but got users.id'],
  [{ table: posts, unique: { x: posts.postedAt } }, 'The loader "x" needs integer'],
  [{ table: posts, lists: { x: { by: posts.id, orderBy: fragment`random()` } } }, 'ordered only by columns'],
  [{ table: posts, unique: { x: posts.id }, lists: { x: posts.id } }, 'two loaders or collections named "x"'],
  [
    { table: posts, lists: { x: { by: posts.id, filter: fragment`true` } } },
    'loader "x" has the option "filter"',
  ],
  [{ table: posts, unique: { x: { column: posts.id } } }, 'loader "x" has the option "column"'],
  [
    { table: posts, collections: { x: { groupBy: posts.id, column: [] } } },
    'collection "x" has the option "column"',
  ],
  [{ table: posts, redis: 'false' }, '"redis" must be true or false'],
  ['posts', 'must be a Drizzle table'],
])('a wrong declaration is named: %#', async (declaration, message) => {
  await expect(install(blog.db, { declaration })).rejects.toThrow(message);
});

const load = async () => [];
const wrong = { nonsense: 1 };
test.each([
  ['openCache', () => openCache({ database: blog.db, ...wrong })],
  ['connectPostgres', () => connectPostgres(blog.url, wrong)],
  ['install', () => install(blog.db, { users }, wrong)],
  ['triggerSql', () => triggerSql(users, wrong)],
  ['table', () => blog.a.cache.table(users, wrong)],
  ['reads', () => blog.a.cache.reads(wrong)],
  ['write', () => blog.a.users.write(load, wrong)],
  ['loader', () => blog.a.posts.loader('bySlug', wrong)],
  ["a query's loader", () => blog.a.users.query({ name: 'fine', load }).loader(wrong)],
  ['query', () => blog.a.users.query({ name: 'x', load, ...wrong })],
  [
    'alsoReads',
    () => blog.a.users.query({ name: 'x', load, alsoReads: [{ table: blog.a.posts, ...wrong }] }),
  ],
  ['inMemory', () => blog.a.users.query({ name: 'x', load, inMemory: wrong })],
])('%s refuses an option that does not exist', async (_, call) => {
  await expect(async () => call()).rejects.toThrow('has the option "nonsense"');
});

test('a loader that is not installed, not declared or not unique says so', async () => {
  const declared = { posts: { table: posts, name: 'again', unique: { byAuthor: posts.authorId } } };
  await install(blog.db, { posts: { table: posts, name: 'again' } });
  const cached = blog.b.cache.tables(declared).posts;
  await expect(cached.loader('byAuthor').load(1)).rejects.toThrow('do not watch the loader "byAuthor"');
  expect(() => cached.loader('other')).toThrow('has no loader "other"');
  await install(blog.db, declared);
  await blog.a.cache.settle();
  await expect(cached.loader('byAuthor').load(1)).rejects.toThrow('declared unique, but found 2 rows');
});

test("the cache's metrics go into the application's registry", async () => {
  const { cache, users } = await blog.nodeOn(blog.db, { redisUrl: undefined });
  const registry = new Registry();
  cache.registerMetrics(registry);
  await users.loader().loadMany([1, 2]);
  await cache.settle();
  expect((await registry.metrics()).split('\n')).toEqual(
    expect.arrayContaining([
      'breakwater_reads_total{tier="postgres"} 2',
      'breakwater_write_wait_seconds_count 1',
    ]),
  );
});

test('lists follow a partitioned table, a statement of many rows and a table whose name is not plain', async () => {
  const events = pgTable('évents of-2027', { id: integer().primaryKey(), userId: integer(), note: text() });
  await blog.sql.unsafe(`create table "évents of-2027" (id int primary key, user_id int, note text) partition by hash (id);
    create table all_events partition of "évents of-2027" for values with (modulus 1, remainder 0);
    create table bulk (like all_events); insert into all_events values (1, 1, 'old'); insert into bulk select n, n, 'old' from generate_series(1, 3000) n`);
  const bulk = pgTable('bulk', { id: integer().primaryKey(), userId: integer(), note: text() });
  const both = {
    events: { table: events, lists: { byUser: events.userId } },
    bulk: { table: bulk, lists: { byUser: bulk.userId } },
  };
  await install(blog.db, both);
  const cached = Object.values(blog.b.cache.tables(both));
  const notes = () =>
    Promise.all(cached.map(async (table) => (await table.loader('byUser').load(1))[0].note));
  expect(await notes()).toEqual(['old', 'old']);
  await blog.sql.unsafe("update all_events set note = 'new'; update bulk set note = 'new'");
  await blog.a.cache.settle();
  expect(await notes()).toEqual(['new', 'new']);
});
