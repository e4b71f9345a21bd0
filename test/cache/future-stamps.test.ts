import { crc32 } from 'node:zlib';
import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { expect, test } from 'vitest';
import { fileStack, postgresPort } from '../support/fixtures.js';
import { install, openNode, startLogEarlier } from '../support/library.js';
import { databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';

const notes = pgTable('notes', { id: integer('id').primaryKey(), body: text('body') });
const stack = await fileStack({ shops: 0, template: 'template0' });
const { sql } = stack;
const redis = stack.redis.client;
await sql`create table notes as select id, 'old' as body from generate_series(1, 9) id`;
await install(sql, notes);
await startLogEarlier(sql);

async function open(options) {
  const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
  const cache = await openNode(stack, { database: databaseUrl(proxy.port, stack.database) });
  const table = cache.table(notes, options);
  await cache.filtersBuilt();
  return { cache, proxy, body: async (id) => (await table.loader().load(id))?.body };
}
const [a, b] = [await open({ bloom: false }), await open({ bloom: false })];
const FAR = 10 ** 12;

/** Reads the entry of a note, and returns the function that stores it again, changed but with a right checksum. */
async function copyOfEntry(id) {
  const name = await stack.redis.keyOf(`cache:notes:${id}`);
  const [, scope, key] = /([0-9a-f]{16}:\w+):cache:(.*)$/.exec(name);
  const body = (await redis.get(name)).replace(/^\d+ /, '');
  return (change) => redis.set(name, `${crc32(change(body), crc32(key, crc32(scope)))} ${change(body)}`);
}

test('an entry that is rewritten as these tests do it is taken', async () => {
  await a.body(1);
  await (await copyOfEntry(1))((body) => body.replace('old', 'planted'));
  expect(await b.body(1)).toBe('planted');
});

test.each([
  ['a row', 2, `update notes set body = 'new' where id = 2`],
  ['a sentinel', 20, `insert into notes values (20, 'new')`],
])('%s with a stamp from the future is not served, and is replaced', async (_title, id, change) => {
  await a.body(id);
  const store = await copyOfEntry(id);
  await sql.unsafe(change);
  await a.cache.settle();
  await store((body) => body.replace(/^\d+/, FAR));
  expect(await a.body(id)).toBe('new');
  const { queries } = b.cache.stats;
  expect([await b.body(id), b.cache.stats.queries]).toEqual(['new', queries]);
});

test('an entry that cannot be parsed is a miss', async () => {
  await a.body(3);
  await (await copyOfEntry(3))((body) => body.slice(0, -3));
  expect(await b.body(3)).toBe('old');
});

test('an entry from a node that is a moment ahead is shared', async () => {
  const hold = b.proxy.holdReply(/breakwater\.sync/);
  await hold.answered;
  await sql`update notes set body = 'new' where id = 4`;
  const [{ head }] = await sql`select head::int from breakwater.number_changes()`;
  await a.body(5);
  await (await copyOfEntry(5))((body) => body.replace(/^\d+/, head));

  const { queries } = b.cache.stats;
  const asked = () => redis.info('commandstats').then((text) => /mget:calls=(\d+)/.exec(text)[1]);
  const before = await asked();
  const read = b.body(5);
  await expect.poll(asked, { interval: 5 }).not.toBe(before);
  expect(b.cache.status().applied).toBeLessThan(head);
  hold.release();
  expect([await read, b.cache.stats.queries]).toEqual(['old', queries]);
});

test('a copy of a Bloom filter with a stamp from the future is not used', async () => {
  await open();
  expect((await open()).cache.stats.bloomCopiesLoaded).toBe(1);
  const [key] = await redis.keys('*:bloom:notes:*:0.01');
  const [name] = /[0-9a-f]{16}:bloom.*/.exec(key);
  const manifest = JSON.stringify({ ...JSON.parse((await redis.get(key)).split(' ')[1]), seq: FAR });
  await redis.set(key, `${crc32(name + manifest)} ${manifest}`);
  await sql`insert into notes values (30, 'born later')`;
  await a.cache.settle();

  const late = await open();
  expect([await late.body(30), late.cache.stats.bloomCopiesLoaded]).toEqual(['born later', 0]);
});

test('a table with "redis: false" leaves nothing there, and takes nothing from there', async () => {
  await a.body(6);
  await (await copyOfEntry(6))((body) => body.replace('old', 'planted'));
  const apart = await open({ redis: false });
  expect([await apart.body(6), apart.cache.stats.bloomCopiesLoaded]).toEqual(['old', 0]);
  await apart.body(7);
  expect(await redis.keys('*notes:7')).toEqual([]);
});
