import { readFileSync } from 'node:fs';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { eq, sql as fragment } from 'drizzle-orm';
import {
  bigint,
  customType,
  doublePrecision,
  integer,
  jsonb,
  pgSchema,
  pgTable,
  text,
  timestamp,
  uuid,
} from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { changeLogSql, openCache, triggerSql, waitOutLease } from '../../src/cache/index.js';
import { Client, range } from '../support/client.js';
import { fileStack, postgresPort, testScope, testStack } from '../support/fixtures.js';
import { startLogEarlier } from '../support/library.js';
import { databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { freePort, launch } from '../support/processes.js';

const bytes = customType({ dataType: () => 'bytea' });
const counters = pgTable('counters', { id: integer('id').primaryKey(), value: integer('value') });
const words = pgSchema('odd "schema"').table('Words', {
  word: text('The Word').primaryKey(),
  value: integer('value'),
});
const things = pgTable('things', {
  id: uuid('id').primaryKey(),
  value: integer('value'),
  big: bigint('big', { mode: 'bigint' }).array(),
  at: timestamp('at', { withTimezone: true }),
  ratio: doublePrecision('ratio'),
  data: jsonb('data'),
  raw: bytes('raw'),
});
const untracked = pgTable('untracked', { id: integer('id').primaryKey() });

const stack = await fileStack({ shops: 0, template: 'template0' });
await stack.sql.unsafe(`create table counters (id int primary key, value int); create table untracked (id int primary key);
  create schema "odd ""schema"""; create table "odd ""schema"""."Words" ("The Word" text primary key, value int);
  create table things (id uuid primary key, value int, big bigint[], at timestamptz, ratio float8, data jsonb, raw bytea)`);
for (const statement of [...changeLogSql, ...[counters, words, things].flatMap((table) => triggerSql(table))])
  await stack.sql.unsafe(statement);
await startLogEarlier(stack.sql);

const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
async function openNode() {
  const cache = await openCache({
    database: databaseUrl(proxy.port, stack.database),
    redisUrl: stack.redis.url,
    audit: false,
  });
  stack.scope.defer(() => cache.close());
  const tables = { counters: cache.table(counters), words: cache.table(words), things: cache.table(things) };
  await cache.filtersBuilt();
  return { cache, ...tables };
}
const [a, b] = [await openNode(), await openNode()];
const UUID = '0f8fad5b-d9cb-469f-a165-70867728950e';

test.each([
  ['counters', counters, { id: -5 }, '-5'],
  ['words', words, { word: 'a:b {c}/ 火"\n' }, 'a:b {c}/ 火"\n'],
  ['words', words, { word: '' }, ''],
  ['things', things, { id: UUID }, UUID.toUpperCase()],
])(
  '%s by the key %#: absent, created, changed by SQL and deleted, as another node sees it',
  async (name, table, row, key) => {
    const read = async () => (await b[name].loader().load(key))?.value;
    expect(await read()).toBeUndefined();
    await a[name].write((db) =>
      db
        .insert(table)
        .values({ ...row, value: 1 })
        .returning(),
    );
    expect([await read(), await read()]).toEqual([1, 1]);
    await stack.sql.unsafe(`update ${name === 'words' ? '"odd ""schema"""."Words"' : name} set value = 2`);
    await (name === 'counters' ? waitOutLease() : a.cache.settle());
    expect(await read()).toBe(2);
    await a[name].write((db) => db.delete(table).returning());
    expect(await read()).toBeUndefined();
  },
);

test('a row from Redis has the types that Drizzle gives, and cannot be changed by its reader', async () => {
  const row = {
    id: UUID,
    value: null,
    big: [2n ** 63n - 1n, -1n],
    at: new Date(1234),
    ratio: Number.NaN,
    data: { a: [null] },
    raw: Buffer.from([0, 255]),
  };
  await a.things.write((db) => db.insert(things).values(row).returning());
  expect(await a.things.loader().load(UUID)).toEqual(row);
  const hits = b.cache.stats.reads.redis;
  const fromRedis = await b.things.loader().load(UUID);
  expect([fromRedis, b.cache.stats.reads.redis]).toEqual([row, hits + 1]);
  expect(() => Object.assign(fromRedis, { value: 1 })).toThrow(TypeError);
});

test('a loader batches, and a malformed key fails alone', async () => {
  await a.cache.write((db) => db.insert(counters).values(range(1, 50).map((id) => ({ id, value: id }))));
  const before = proxy.count(/from "counters" where/);
  const rows = await b.counters.loader().loadMany([...range(1, 50), '1', 1n, 2 ** 40, 1.5, '01']);
  expect(rows.map((row) => row?.value ?? row?.code ?? row)).toEqual([
    ...range(1, 50),
    1,
    1,
    null,
    'BAD_USER_INPUT',
    'BAD_USER_INPUT',
  ]);
  expect(proxy.count(/from "counters" where/) - before).toBe(1);
});

test.each([/^begin/, /^update/])(
  'transactions are cut at %s more often than the pool has connections, and it still works',
  async (statement) => {
    const increment = () =>
      a.cache.write((db) =>
        db.transaction((tx) =>
          tx.update(counters).set({ value: fragment`value + 1` }).where(eq(counters.id, 1)),
        ),
      );
    const { value } = await b.counters.loader().load(1);
    const stop = proxy.on(statement, (link) => link.destroy());
    const outcomes = await Promise.all(range(0, 40).map(() => increment().catch((error) => error.code)));
    stop();
    expect(new Set(outcomes)).toEqual(new Set(['OUTCOME_UNKNOWN']));
    await Promise.all(range(0, 85).map(increment));
    expect((await b.counters.loader().load(1)).value).toBe(value + 85);
  },
);

test('reads and writes leave OpenTelemetry spans', async () => {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  await a.counters.write((db) => db.update(counters).set({ value: 0 }).where(eq(counters.id, 2)).returning());
  await b.counters.loader().load(2);
  const spans = exporter.getFinishedSpans();
  const named = (name) => spans.find((span) => span.name === `breakwater.${name}`);
  for (const name of ['redis.get', 'redis.lock', 'redis.set', 'postgres', 'read'])
    expect(named(name), name).toBeDefined();
  expect(named('write.wait').parentSpanContext.spanId).toBe(named('write').spanContext().spanId);
});

test('what cannot be kept fresh is refused', async () => {
  await expect(a.cache.table(untracked).loader().load(1)).rejects.toThrow(
    'triggers of "untracked" are missing',
  );
  expect(() => triggerSql(pgTable('heap', { x: integer('x') }))).toThrow('has no primary key');
  expect(() => triggerSql(pgTable('timed', { at: timestamp('at').primaryKey() }))).toThrow(
    'but "at" is timestamp',
  );
  const empty = await testStack({ shops: 0, template: 'template0' });
  await expect(openCache({ database: empty.url })).rejects.toThrow('Run install');
});

test('the example is under 60 lines, and two copies of it stay fresh', async () => {
  expect(readFileSync('examples/books.ts', 'utf8').split('\n').length).toBeLessThan(60);
  const { url, redis } = await testStack({ shops: 0, template: 'template0' });
  const start = async () => {
    const env = { ...process.env, DATABASE_URL: url, REDIS_URL: redis.url, PORT: await freePort() };
    const [address] = await launch(testScope(), process.execPath, ['--import', 'tsx', 'examples/books.ts'], {
      env,
    }).printed(/http:\S+/);
    return new Client(address);
  };
  const [first, second] = [await start(), await start()];
  for (const title of ['Draft', 'Final']) {
    await first.http('/978-0', { method: 'PUT', body: title });
    expect((await second.http('/978-0,978-1')).json).toEqual([{ isbn: '978-0', title }, null]);
  }
});
