import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

const stack = await fileStack({ nodes: 1 });
const [other] = stack.nodes;
const audited = await stack.addNode({ CACHE_AUDIT: '' });
const mismatches = () => audited.metric('audit_mismatches_total');

async function roundsPass(rounds) {
  for (const _ of range(0, rounds)) {
    const before = await audited.metric('audited_total');
    await expect.poll(() => audited.metric('audited_total')).toBeGreaterThan(before);
  }
}

test('a write in flight is not a mismatch', async () => {
  await audited.warm(1);
  // The write commits after the entry was sampled and before the auditor's query runs, and the node is slow to hear of it.
  const slow = audited.toPostgres.slowDown(/breakwater\.sync/, 100);
  await new Promise((resolve) => {
    const stop = audited.toPostgres.on(SHOP_LOAD, (link) => {
      stop();
      resolve(stack.sql`update shops set name = 'in flight' where id = 1`.then(link.hold('up')));
    });
  });
  await roundsPass(2);
  slow();
  expect(await mismatches()).toBe(0);
});

test('a change that the log never saw is found, and repaired on every node', async () => {
  await Promise.all([audited.warm(2), other.warm(2)]);
  await stack.sql.begin(async (tx) => {
    await tx`update shops set address = 'unlogged' where id = 2`;
    await tx`delete from breakwater.inbox where xid = pg_current_xact_id()::text::bigint`;
  });
  const query = '{ shop(id: 2) { address } }';
  await other.read(query);
  await expect.poll(mismatches).toBe(1);
  for (const node of [audited, other])
    await expect.poll(() => node.read(query)).toEqual({ shop: { address: 'unlogged' } });
});

test('a corrupted entry in Redis is found and removed', async () => {
  await audited.name(3);
  const key = await stack.redis.keyOf('cache:shop:3');
  await stack.redis.client.set(key, (await stack.redis.client.get(key)).replace('Shop 3', 'Shop X'));
  await expect.poll(mismatches).toBe(2);
  await expect.poll(() => stack.redis.client.get(key)).toBeNull();
});

test('a round is one query for at most 50 shops, and CACHE_AUDIT=off makes none', async () => {
  await Promise.all([audited.names(range(1, 200)), other.names(range(1, 200))]);
  const counts = async () => [
    await audited.metric('audited_total'),
    audited.toPostgres.count(SHOP_LOAD),
    other.toPostgres.count(SHOP_LOAD),
  ];
  await roundsPass(1);
  const before = await counts();
  await roundsPass(2);
  const [entries, queries, otherQueries] = (await counts()).map((count, index) => count - before[index]);
  expect([queries, otherQueries]).toEqual([2, 0]);
  expect(entries).toBeLessThanOrEqual(100);
});
