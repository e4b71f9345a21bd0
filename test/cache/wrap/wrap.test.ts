import { eq, sql as fragment, inArray, isNull, lt } from 'drizzle-orm';
import { drizzle } from 'drizzle-orm/node-postgres';
import { alias, boolean, integer, pgTable, text, timestamp } from 'drizzle-orm/pg-core';
import pg from 'pg';
import { Registry } from 'prom-client';
import { describe, expect, test } from 'vitest';
import { install } from '../../../src/cache/index.js';
import { newRole } from '../../hosting/host.js';
import { range } from '../../support/client.js';
import { fileScope, postgresPort, testScope } from '../../support/fixtures.js';
import { openNode, startLogEarlier } from '../../support/library.js';
import { asSuperuser, databaseUrl } from '../../support/postgres.js';
import { startStack } from '../../support/stack.js';
import {
  creation,
  DRIVERS,
  FILL,
  plainly,
  projects,
  shares,
  tables,
  tasks,
  users,
  visits,
} from './tracker.js';

const scope = fileScope();
const role = await newRole();

/** Two nodes. `a` writes, and `b` reads. */
async function start(driver) {
  const stack = await startStack(scope, postgresPort, { shops: 0, template: 'template0' });
  await stack.sql.unsafe(`${creation(role)}${FILL};
    create function hidden() returns bigint language plpgsql stable as 'begin return (select count(*) from users); end';
    create function rename(id int) returns int language sql as 'update users set name = ''Renamed'' where id = $1 returning id'`);
  const open = (url = stack.url) => {
    const db = DRIVERS[driver](url);
    scope.defer(() => db.$client.end());
    return db;
  };
  const db = open();
  await install(db, tables);
  await startLogEarlier(stack.sql);
  const logged = [];
  const waits = [];
  const log = (fields) => logged.push(fields);
  const logger = { debug: log, info() {}, warn: log, error: log };
  const options = { database: db, logger, onWriteWait: (ms) => waits.push(ms) };
  const [writer, cache] = [await openNode(stack, options), await openNode(stack, options)];
  const [a, b] = [writer, cache].map((each) => each.wrap(db, tables));
  await Promise.all([a.$count(users), b.$count(users)]);
  const tenant = (id, user = 1) =>
    cache.wrap(db, tables, { settings: { role, 'app.tenant': id, 'app.user': user } });
  /** Whether a read is answered from memory after a write. */
  const survives = async (read, write) => {
    await read();
    await write;
    const { memory } = cache.stats.reads;
    await read();
    return cache.stats.reads.memory > memory;
  };
  return { ...stack, open, db, writer, cache, a, b, tenant, survives, logged, waits };
}
// In turn, since two grants of one role at the same moment collide.
const stacks = [];
for (const driver of Object.keys(DRIVERS)) stacks.push([driver, await start(driver)]);
let made = 0;
const retitle = (db, id) =>
  db
    .update(tasks)
    .set({ title: `Title ${made++}` })
    .where(eq(tasks.id, id));

describe.each(stacks)(
  'on %s',
  (_, { db, sql, database, redis, open, cache, a, b, tenant, survives, logged, waits }) => {
    test("results equal the plain instance's, and a caller may change its own", async () => {
      const odd = fragment`'-0'::float8`;
      const read = (on) =>
        on
          .select({
            projects,
            karma: users.karma,
            bytes: fragment`'ab'::bytea`,
            odd,
            nan: fragment`'nan'::float8`,
            list: fragment`array[1]`,
            at: fragment`point(1, 2)`,
          })
          .from(projects)
          .leftJoin(users, eq(users.id, projects.id))
          .where(eq(projects.id, 1));
      const [first] = await read(b);
      first.projects.extra.tags.push('changed');
      first.bytes.fill(0);
      first.list.pop();
      const { queries } = cache.stats;
      expect([await read(b), cache.stats.queries]).toStrictEqual([await read(db), queries]);
      expect([b instanceof db.constructor, b.$client]).toEqual([true, db.$client]);
    });

    const nameIf = (condition) => (on) =>
      on.select({ name: users.name }).from(users).where(condition).orderBy(users.id);
    test.each([
      ['transaction', '', (on) => on.transaction((tx) => nameIf()(tx))],
      ['lock', '', (on) => nameIf()(on).for('update')],
      ['clock', '', nameIf(fragment`now() > '2020-01-01'`)],
      ['clock', '', nameIf(fragment`${'today'}::date > '2020-01-01'`)],
      ['function', 'random()', nameIf(fragment`random() < 2`)],
      ['function', 'hidden()', nameIf(fragment`hidden() > 0`)],
      ['function', 'pg_backend_pid()', nameIf(fragment`pg_backend_pid() > 0`)],
      ['unlisted', 'visits', nameIf(fragment`id not in (select -user_id from visits)`)],
      ['unlisted', 'pg_class', nameIf(fragment`exists (select from pg_class)`)],
      ['large', '', (on) => on.select({ long: fragment`repeat(name, 50000)` }).from(users).orderBy(users.id)],
      [
        'raw',
        '',
        (on) =>
          on.execute('select name from users order by id').then((result) => [...(result.rows ?? result)]),
      ],
    ])('%s %s: it goes to Postgres, says why, and settles nothing', async (reason, detail, read) => {
      const [before, settled] = [cache.stats.bypasses[reason], waits.length];
      const recording = cache.record();
      await recording.run(async () => [await b.$count(users), await read(b)]);
      expect(await read(b)).toEqual(await read(db));
      expect([cache.stats.bypasses[reason] - before, waits.length, recording.receipt]).toEqual([
        2,
        settled,
        undefined,
      ]);
      expect(logged.at(-1)).toEqual({ reason, detail, statement: expect.stringContaining('select') });
    });

    test('an error is the one that the plain instance gives', async () => {
      const failure = (work) => work.catch(({ message, cause }) => [message, cause.code]);
      for (const work of [
        nameIf(fragment`1 / (id - 1) > 0`),
        nameIf(fragment`nothing`),
        (on) => on.insert(users).values({ id: 1 }),
      ])
        expect(await failure(work(b))).toEqual(await failure(work(db)));
    });

    test('only what changed a cached table waits for the other nodes', async () => {
      const didWait = async (write) => {
        const { length } = waits;
        await write();
        return waits.length > length;
      };
      const writes = {
        'a cached table': [true, () => retitle(a, 1)],
        'a deferred trigger': [true, () => a.insert(visits).values({ userId: 4 })],
        'a function in a select': [true, () => a.select({ id: fragment`rename(4)` }).from(users).limit(1)],
        'a function in raw SQL': [true, () => a.execute(fragment`select rename(${4})`)],
        'a statement that refuses a transaction': [true, () => a.execute('vacuum users')],
        'an ALTER in a transaction': [
          true,
          () => a.transaction((tx) => tx.execute('alter table users alter name drop default')),
        ],
        'another table': [false, () => a.insert(visits).values({ userId: 99 })],
        'no row': [false, () => retitle(a, 99)],
        'a rollback': [
          false,
          () => a.transaction(async (tx) => [await retitle(tx, 1), tx.rollback()]).catch(() => {}),
        ],
      };
      for (const [name, [expected, write]] of Object.entries(writes))
        expect(await didWait(write), name).toBe(expected);
    });

    test('a read depends only on the rows, groups and columns that it pins or uses', async () => {
      const ofProject = () =>
        b
          .select()
          .from(projects)
          .innerJoin(tasks, eq(tasks.projectId, projects.id))
          .where(eq(projects.id, 2));
      const withOwners = () =>
        b.query.projects.findFirst({
          where: eq(projects.id, 2),
          with: { tasks: { with: { owner: { columns: { name: true } } } } },
        });
      const some = () =>
        b
          .select()
          .from(tasks)
          .where(inArray(tasks.id, [1, 2, 3]));
      const name = (id) => () => b.select({ name: users.name }).from(users).where(eq(users.id, id));
      const change = (id, values) => a.update(users).set(values).where(eq(users.id, id));
      const cases = {
        'another project': [true, ofProject, retitle(a, 2)],
        'its project': [false, ofProject, retitle(a, 1)],
        'another project, in a relation': [true, withOwners, retitle(a, 2)],
        'an unused column of a to-one relation': [true, withOwners, change(2, { karma: 7n })],
        'a used one': [false, withOwners, change(2, { name: 'Bo' })],
        'a row outside a list': [true, some, retitle(a, 4)],
        'one in it': [false, some, retitle(a, 3)],
        'an unused column of its row': [true, name(1), change(1, { karma: 8n })],
        'a used column of another row': [true, name(2), change(3, { name: 'Cy' })],
        'another tenant, by the policy alone': [true, () => tenant(1).query.tasks.findMany(), retitle(a, 2)],
        'its tenant': [false, () => tenant(1).query.tasks.findMany(), retitle(a, 1)],
        "another user's grant": [
          true,
          () => tenant(1).query.tasks.findMany(),
          a.insert(shares).values({ taskId: 5, userId: 2 }),
        ],
      };
      for (const [title, [expected, read, write]] of Object.entries(cases))
        expect(await survives(read, write), title).toBe(expected);
    });

    test('settings hold for reads, writes and transactions, and stay on no connection', async () => {
      const ids = async (on) =>
        (await on.select({ id: projects.id }).from(projects).orderBy(projects.id)).map(({ id }) => id);
      expect([
        await ids(tenant(1)),
        await ids(tenant(2)),
        await tenant(2).transaction(ids),
        await ids(b),
      ]).toEqual([
        [2, 4],
        [1, 3],
        [1, 3],
        [1, 2, 3, 4],
      ]);
      expect(await retitle(tenant(2), 1).returning()).toEqual([]);
      expect(await ids(cache.wrap(tenant(1), tables, { settings: { 'APP.tenant': 2 } }))).toEqual([1, 3]);
      expect(await ids(db)).toEqual([1, 2, 3, 4]);
    });

    test('an instance that logs in as another role reads as that role, and follows its rights', async () => {
      const login = await newRole();
      await asSuperuser(postgresPort, `grant ${role} to ${login}`);
      const own = open(databaseUrl(postgresPort, database, login));
      const settings = { 'app.tenant': 1 };
      const count = () => cache.wrap(own, tables, { settings }).$count(projects);
      expect([await cache.wrap(db, tables, { settings }).$count(projects), await count()]).toEqual([4, 2]);
      expect(await survives(count, cache.wrap(own, tables).insert(visits).values({ userId: 1 }))).toBe(true);
      await asSuperuser(postgresPort, `alter role ${login} bypassrls`);
      await expect.poll(count).toBe(await plainly(own, settings, (tx) => tx.$count(projects)));
    });

    test('a view that plain SQL redefines is followed', async () => {
      const count = () => b.$count(fragment`open_tasks`);
      expect(await count()).toBe(12);
      await sql`create or replace view open_tasks as select * from tasks where id in (select task_id from shares)`;
      await expect.poll(count).toBe(3);
      await a.delete(shares).where(eq(shares.taskId, 2));
      expect(await count()).toBe(2);
    });

    test('neither a secret column nor a parameter reaches Redis', async () => {
      const reads = () =>
        Promise.all([
          b.query.tasks.findMany({ with: { owner: true } }),
          b.select({ all: fragment`to_json(users)` }).from(users),
          b.select({ name: users.name }).from(users).where(eq(users.passwordHash, 'hash-1')),
          b.query.users.findMany({ columns: { karma: true }, where: lt(users.name, 'hash-in-a-parameter') }),
          cached.users.loader().load(1),
        ]);
      const cached = cache.tables(tables);
      await reads();
      await a.update(users).set({ karma: 5n });
      await redis.client.flushall();
      await reads();
      const keys = await redis.client.keys('*:cache:*');
      expect(keys).toHaveLength(1);
      expect(`${keys} ${await redis.client.mget(keys)}`).not.toContain('hash-');
      expect(await survives(() => b.select().from(users), undefined)).toBe(true);

      const recording = cache.record();
      await recording.run(() =>
        Promise.all([cached.projects.loader().load(1), b.query.tasks.findFirst({ where: eq(tasks.id, 1) })]),
      );
      await retitle(a, 2);
      expect(cache.isCurrent(recording.receipt)).toBe(true);
      await retitle(a, 1);
      expect(cache.isCurrent(recording.receipt)).toBe(false);
    });

    test('loaders take a condition, and a boolean in a key', async () => {
      const pages = pgTable('pages', {
        id: integer().primaryKey(),
        slug: text(),
        isLive: boolean(),
        deletedAt: timestamp(),
      });
      const declared = {
        pages: {
          table: pages,
          unique: { bySlug: { by: pages.slug, where: isNull(pages.deletedAt) } },
          lists: {
            byState: { by: pages.isLive, where: eq(pages.slug, "it's") },
            recent: { by: pages.slug, where: fragment`${pages.deletedAt} < now()` },
            owned: { by: pages.slug, where: fragment`${pages.id} in (select id from users)` },
          },
        },
      };
      await sql.unsafe(`create table pages (id int primary key, slug text, is_live boolean, deleted_at timestamp);
      insert into pages values (1, 'it''s', true, now()), (2, 'it''s', false, null), (3, 'other', true, null)`);
      await install(db, declared);
      const cached = cache.tables(declared).pages;
      const ids = async () =>
        [await cached.loader('bySlug').load("it's"), ...(await cached.loader('byState').load(true))].map(
          (row) => row?.id,
        );
      expect(await ids()).toEqual([2, 1]);
      await a.update(pages).set({ deletedAt: new Date(), isLive: true }).where(eq(pages.id, 2));
      expect(await ids()).toEqual([undefined, 1, 2]);
      await expect(cached.loader('recent').load('')).rejects.toThrow('uses the clock');
      await expect(cached.loader('owned').load('')).rejects.toThrow('uses users');
    });
  },
);

const [[, stack]] = stacks;

test('statements that are seen once push out no others, and the metric counts what went past', async () => {
  const cache = await openNode({ ...stack, scope: testScope() }, { database: stack.db, memoryBytes: 50_000 });
  const db = cache.wrap(stack.db, tables);
  const read = (id) => db.select().from(tasks).where(lt(tasks.id, id));
  for (const id of [1, 1, ...range(20, 100)]) await read(id);
  const { queries } = cache.stats;
  await read(1);
  expect([queries, cache.stats.queries]).toEqual([101, 101]);
  const registry = new Registry();
  cache.registerMetrics(registry);
  await db.$count(visits);
  expect(await registry.metrics()).toContain('breakwater_bypasses_total{reason="unlisted"} 1');
});

test('a table without its triggers, or an instance on another database, is read from Postgres', async () => {
  const { cache, db, logged } = stack;
  await cache.wrap(db, { visits: { table: visits, key: visits.userId } }).$count(visits);
  expect(logged.at(-1)).toMatchObject({ reason: 'triggers', detail: expect.stringContaining('Run install') });
  const other = stacks[1][1].db;
  await retitle(other, 7);
  expect(await cache.wrap(other, tables).select().from(tasks)).toEqual(await other.select().from(tasks));
  expect(logged.at(-1)).toMatchObject({
    reason: 'unavailable',
    detail: expect.stringContaining('another database'),
  });
});

test("a loader's batch does not take the plan that Postgres kept while its table was small", async () => {
  const grown = pgTable('grown', { id: integer().primaryKey() });
  await stack.sql.unsafe(
    'create table grown (id int primary key) with (autovacuum_enabled = off); insert into grown select generate_series(1, 200); analyze grown',
  );
  await install(stack.db, { grown });
  const cache = await openNode({ ...stack, scope: testScope() });
  const cached = cache.table(grown, { bloom: false });
  for (const id of range(1, 20)) await cached.loader().loadMany(range(-100 * id, 50));
  await stack.sql`insert into grown select generate_series(201, 100000)`;
  await cached.loader().loadMany(range(1000, 101));
  // A connection reports its counts when it ends.
  await cache.close();
  await expect
    .poll(
      async () =>
        Number(
          (await stack.sql`select idx_scan from pg_stat_user_tables where relname = 'grown'`)[0].idx_scan,
        ),
      { timeout: 5000 },
    )
    .toBeGreaterThan(0);
});

test('remembered SQL is what Drizzle builds, also inside another statement', () => {
  const reads = (on, n) => {
    const page = on.select({ id: tasks.id }).from(tasks).where(eq(tasks.ownerId, n));
    const inner = page.as('inner');
    const other = alias(tasks, `other${n % 2}`);
    return [
      page.leftJoin(users, eq(users.id, n)).limit(n).offset(n),
      on.select().from(inner),
      on
        .select({ limit: fragment`${n} + ${[n, 'x']}`.as('a') })
        .from(other)
        .where(eq(other.deletedAt, new Date(n)))
        .for('share'),
      on.selectDistinctOn([users.name]).from(users).where(eq(users.id, n).inlineParams()),
      on.query.users.findMany({
        where: (user, { exists }) =>
          exists(on.select().from(tasks).where(eq(tasks.ownerId, user.id)).limit(n)),
        extras: { twice: fragment`2 * ${n}`.as('twice') },
      }),
      on.query.tasks.findFirst({
        where: (task, { eq }) => eq(task.id, fragment.placeholder('id')),
        with: {
          owner: n > 1 || undefined,
          shares: { limit: n, orderBy: (share) => fragment`${share.userId} = ${n}` },
        },
      }),
    ].map((query) => [query.toSQL().sql, query.toSQL().params]);
  };
  for (const n of [1, 2, 0, 3, 4]) expect(reads(stack.b, n)).toEqual(reads(stack.db, n));
});

test('what cannot work is refused', () => {
  const { cache, db } = stack;
  expect(() => cache.wrap(db, tables, { settings: { 'app.tenant': undefined } })).toThrow('but is undefined');
  expect(() => cache.wrap(db, tables, { settings: { 'a b': 1 } })).toThrow('not the name of a setting');
  expect(() => cache.wrap(db, tables, { setting: {} })).toThrow('has the option "setting"');
  expect(() => cache.wrap(db, { users })).toThrow('already has a table named "users"');
  expect(() => cache.wrap(drizzle(new pg.Client()), tables)).toThrow('on a pool');
});
