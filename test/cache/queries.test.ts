import { eq, sql as fragment, gt, inArray } from 'drizzle-orm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { copyUnshared, freezeShared } from '../../src/cache/tables/sharing.js';
import { decode, encode } from '../../src/cache/tables/value-codec.js';
import { fileScope } from '../support/fixtures.js';
import { DRIVERS, posts, startBlog, users } from './blog.js';

const scope = fileScope();
const blogs = await Promise.all(
  Object.keys(DRIVERS).map(async (driver) => [driver, await startBlog(scope, driver)]),
);
let made = 0;

describe.each(blogs)('on %s', (_, { db, sql, a, b, proxy }) => {
  test('a relational query keeps its types through Redis, and follows both its tables', async () => {
    const find = (own, { since, minKarma }) =>
      own.query.posts
        .findMany({ with: { author: true }, where: gt(posts.postedAt, since), orderBy: posts.id })
        .then((rows) => rows.filter(({ author }) => author.karma >= minKarma));
    const [onA, onB] = [a, b].map((node) =>
      node.posts.query({
        name: 'recent',
        lane: 'lookup',
        alsoReads: [node.users],
        load: (own, args) => Promise.all(args.map((each) => find(own, each))),
      }),
    );
    const argument = { since: new Date(4500), minKarma: 2n };
    const expectFresh = async () => {
      await a.cache.settle();
      const { redis } = b.cache.stats.reads;
      const truth = await find(db, argument);
      expect(truth.length).toBeGreaterThan(0);
      expect([await onA.loader().load(argument), await onB.loader().load(argument)]).toStrictEqual([
        truth,
        truth,
      ]);
      expect(b.cache.stats.reads.redis).toBe(redis + 1);
    };
    await expectFresh();
    for (const statement of [
      "update users set full_name = 'Renamed' where id = 3",
      "update posts set title = 'Retitled' where id = 6",
      'alter table users alter karma type bigint using karma + 5',
    ]) {
      const reads = b.cache.reads();
      await onB.get(reads, argument);
      expect(b.cache.isCurrent(reads.receipt)).toBe(true);
      await sql.unsafe(statement);
      await expectFresh();
      expect(b.cache.isCurrent(reads.receipt)).toBe(false);
    }
  });

  test('a collection of another table spares the query its other changes, and a statement is checked once', async () => {
    const query = b.posts.query({
      name: 'bylines',
      collection: 'authors',
      maxBatch: 10,
      alsoReads: [{ table: b.users, collection: 'names' }],
      async load(own, authors) {
        const rows = await own
          .select({ id: users.id, name: users.fullName })
          .from(posts)
          .innerJoin(users, eq(users.id, posts.authorId))
          .where(inArray(posts.authorId, authors));
        return authors.map((author) => rows.find(({ id }) => id === author)?.name);
      },
    });
    const checks = proxy.count(/reads_of/);
    await query.loader().loadMany([1, 2, 99]);
    const { queries } = b.cache.stats;
    await sql.unsafe("update users set karma = karma + 1; update posts set title = title || '!'");
    await a.cache.settle();
    expect([await query.loader().load(99), b.cache.stats.queries]).toEqual([undefined, queries]);
    await sql`update users set full_name = 'New' where id = 1`;
    await a.cache.settle();
    expect(await query.loader().load(1)).toBe('New');
    expect(proxy.count(/reads_of/)).toBe(checks + 1);
  });

  test.each([
    [
      'a join',
      (own) => own.query.posts.findMany({ columns: { title: true }, with: { author: true } }),
      'reads the table users',
    ],
    ['a count', (own) => own.$count(users), 'reads the table users'],
    [
      'a transaction',
      (own) => own.transaction((tx) => tx.transaction((inner) => inner.select().from(users))),
      'reads the table users',
    ],
    [
      'a prepared statement',
      (own) => own.select().from(posts).prepare('all').execute(),
      'reads the column "author_id" of posts',
    ],
    ["the application's own instance", () => db.select().from(users), 'sent no statement through the "db"'],
  ])('what is read undeclared through %s is refused', async (_, read, message) => {
    const query = b.posts.query({
      name: `q${made++}`,
      collection: 'titles',
      load: async (own) => [await read(own)],
    });
    await expect(query.loader().load('')).rejects.toThrow(message);
  });
});

const [[, blog]] = blogs;
await blog.sql.unsafe(`create view bylines as select title, full_name from posts join users on users.id = author_id;
  create view late as select 'now'::text::date; create type due as enum ('today');
  create view titles as select title from posts;
  alter table posts add loud text generated always as (upper(title)) stored, add link text generated always as (url_slug || '/') stored;
  create function people() returns bigint stable return (select count(*) from users);
  create function hidden() returns bigint language plpgsql stable as 'begin return (select count(*) from users); end';
  create function twice(int) returns int language plpgsql immutable as 'begin return 2 * $1; end'`);

const verdictOn = (statement, options) =>
  blog.b.posts
    .query({
      name: `q${made++}`,
      collection: 'titles',
      load: async (own) => [
        (await own.execute(typeof statement === 'string' ? fragment.raw(statement) : statement)).rows,
      ],
      ...options,
    })
    .loader()
    .load('')
    .then(
      () => 'served',
      (error) => error.message,
    );

test.each([
  ['select id, title, twice(id) from posts;', 'served'],
  ["select count(*), '$1 users' as author_id from posts -- users", 'served'],
  ['select to_json(p), * from (select title from posts) p', 'served'],
  ['select * from titles', 'served'],
  ['select loud from posts', 'served'],
  ['select link from posts', 'the column "link"'],
  ['select title from posts order by posted_at', 'the column "posted_at"'],
  ['select to_json(posts) from posts', 'whole rows of posts'],
  ['select title from posts where false and exists (select from public.users)', 'the table users'],
  ['select title from bylines', 'the table users'],
  ['select people()', 'the table users'],
  ['select hidden()', 'calls hidden()'],
  ['select title, now() from posts', 'reads the clock'],
  ['select title, current_date from posts', 'reads the clock'],
  ["select 'now'::timestamptz", 'reads the clock'],
  ["select date 'TODAY'", 'reads the clock'],
  ["select to_timestamp(0) < ' tomorrow 10:00'", 'reads the clock'],
  ['select $tag$yesterday$tag$::date', 'reads the clock'],
  ["select 'now' = 'now', '{2020-01-01,today}'::date[]", 'reads the clock'],
  ["select '[now,)'::tstzrange", 'reads the clock'],
  ["select 'now'::text::timestamp", 'reads the clock'],
  ['select * from late', 'reads the clock'],
  [
    `select title = 'now', 'today'::due, '{"a": "now"}'::jsonb, date '2020-01-01' as "today" from posts`,
    'served',
  ],
  ["select title -- it's 'now'::date; $1\nfrom posts; -- that's all", 'served'],
  ["select /* it's /* nested; */ ' */ title, '--', e'\\';', $$;'$$ from posts", 'served'],
  ["select '/*', (select 1 from users limit 1), '*/'", 'the table users'],
])('%s: %s', async (statement, verdict) => {
  expect(await verdictOn(statement)).toContain(verdict);
});

test('parameters are found past comments and quotes, and may not stand for the clock', async () => {
  const verdicts = await Promise.all(
    [
      fragment`select title -- the author's\n from posts where title = ${'today'} and title <> 'x'`,
      fragment`select /* it's */ e'it\\'s', $$'$$ from posts where title in ${['a', 'now', 'b']} and title <> 'x'`,
      fragment`select ${'today'}::date`,
      fragment`select to_timestamp(0) in ${['2020-01-01', 'now']}`,
      fragment`select ${fragment.param(['now'])}::date[]`,
      fragment`select ${'now'}::text::date`,
    ].map((statement) => verdictOn(statement)),
  );
  expect(verdicts).toEqual([
    'served',
    'served',
    ...Array(4).fill(expect.stringContaining('reads the clock')),
  ]);
});

test('a statement is checked even where it follows one that reads nothing', async () => {
  const load = async (own) => [(await own.execute('show timezone; select from users')).length];
  expect(await verdictOn('', { load })).toContain('reads the table users');
});

test('a query without a collection may read any column, and one can vouch for itself', async () => {
  expect(await verdictOn('select to_json(posts), link from posts', { collection: undefined })).toBe('served');
  expect(await verdictOn('select hidden()', { checkReads: false })).toBe('served');
});

test('two queries cannot share a name, and a class instance is refused', async () => {
  const url = blog.b.posts.query({ name: 'same', load: async () => [new URL('http://localhost')] });
  await expect(url.loader().load('')).rejects.toThrow('cannot take or give a URL');
  expect(() => blog.b.posts.query({ name: 'same', load: async () => [1] })).toThrow(
    'another query named "same"',
  );
  const declareFor = (user) => blog.b.posts.query({ name: 'mine', load: async () => [user] });
  expect(await declareFor('Ann').loader().load('')).toBe('Ann');
  expect(() => declareFor('Bob')).toThrow('another query named "mine"');
});

test('no caller can change what another is given, even through one loader', async () => {
  const whole = blog.b.posts.query({
    name: 'whole',
    load: async (own) => [await own.select().from(posts).where(eq(posts.id, 1))],
  });
  for (const [loader, key, rowOf] of [
    [blog.b.posts.loader(), 1, (row) => row],
    [blog.b.posts.loader('bySlug'), 'post-1', (row) => row],
    [blog.b.posts.loader('byAuthor'), 1, (rows) => rows.pop()],
    [whole.loader(), '', (rows) => rows[0]],
  ]) {
    const row = rowOf(await loader.load(key));
    row.postedAt.setTime(5);
    expect(() => row.extra.a.push(2)).toThrow(TypeError);
    expect(rowOf(await loader.load(key))).toMatchObject({
      id: 1,
      postedAt: new Date(1000),
      extra: { a: [1] },
    });
  }
  expect(await blog.b.posts.loader('bySlug').prime('primed', { id: 0 }).load('primed')).toEqual({ id: 0 });
});

test('any value comes back as it was, whatever a caller does to its copy', () => {
  const { value } = fc.letrec((any) => ({
    value: fc.oneof(
      { depthSize: 'small' },
      fc.constantFrom(null, true, '~', 'array', Number.NaN, -Infinity, 0.1),
      fc.bigInt(),
      fc.date(),
      fc.uint8Array().chain((bytes) => fc.constantFrom(bytes, Buffer.from(bytes))),
      fc.array(fc.option(any('value'), { nil: undefined }), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', '__proto__', 'toJSON'), any('value'), {
        noNullPrototype: true,
      }),
      fc.array(any('value'), { maxLength: 2 }).map((items) => new Set(items)),
      fc.array(fc.tuple(fc.nat(), any('value')), { maxLength: 2 }).map((pairs) => new Map(pairs)),
    ),
  }));
  const vandalise = (each) => {
    if (typeof each !== 'object' || each === null) return;
    for (const inner of each instanceof Map || each instanceof Set ? each.values() : Object.values(each))
      vandalise(inner);
    if (each instanceof Date) each.setTime(1);
    else if (each instanceof Uint8Array) each.fill(7);
    else if (each instanceof Map || each instanceof Set) each.clear();
    else Reflect.set(each, 0, 'changed');
  };
  const property = fc.property(value, (original) => {
    const cached = freezeShared(decode(encode(original)));
    vandalise(copyUnshared(cached));
    expect(copyUnshared(cached)).toStrictEqual(original);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
