import { afterEach, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ shops: 5000, nodes: 2 });
const [writer, reader] = stack.nodes;
const { redis } = stack;
let unread = 1000;

/** Caching works when one node's load spares the other a query. */
async function sharesLoads() {
  const id = unread++;
  return (await stack.counting(() => writer.name(id).then(() => reader.name(id)))) === 1;
}

async function expectFreshWrites(id) {
  for (const name of ['first', 'second']) {
    await writer.rename(id, name);
    expect([await reader.warm(id), await writer.warm(id)]).toEqual([name, name]);
  }
}

afterEach(() => expect.poll(sharesLoads).toBe(true));

test('Redis is killed', async () => {
  await reader.warm(1);
  await redis.kill();
  await expectFreshWrites(1);
  expect(await reader.names([2, 3])).toEqual(['Shop 2', 'Shop 3']);
  expect((await reader.http('/readyz')).status).toBe(200);
  await redis.start();
});

test('Redis freezes: the breaker opens, then closes after a probe', async () => {
  await reader.warm(10);
  redis.freeze();
  await expectFreshWrites(10);
  for (const id of range(11, 5)) expect(await reader.name(id)).toBe(`Shop ${id}`);
  expect(await reader.metric('redis_breaker_state{state="closed"}')).toBe(0);
  const errors = await reader.metric('redis_errors_total');
  for (const id of range(20, 20)) await reader.name(id);
  // Only the probes go to Redis now.
  expect((await reader.metric('redis_errors_total')) - errors).toBeLessThan(10);

  redis.thaw();
  await expect.poll(sharesLoads).toBe(true);
  expect(await reader.metric('redis_breaker_state{state="closed"}')).toBe(1);
  expect(await reader.name(10)).toBe('second');
});

test('the writer alone is cut off, so its delete is lost', async () => {
  await reader.warm(50);
  writer.toRedis.cut();
  await writer.rename(50, 'new');
  expect(await redis.client.get(await redis.keyOf('cache:shop:50'))).toContain('Shop 50');
  expect(await reader.name(50)).toBe('new');
  writer.toRedis.mend();
});

test('Redis restarts from an old dump, which a new node then reads', async () => {
  await reader.names([60, 61]);
  await redis.client.save();
  await writer.rename(60, 'new');
  await redis.kill();
  await redis.start();
  expect(await redis.client.get(await redis.keyOf('cache:shop:60'))).toContain('Shop 60');
  const newcomer = await stack.addNode();
  expect(await stack.counting(() => newcomer.name(61))).toBe(0);
  expect([await newcomer.name(60), await reader.name(60)]).toEqual(['new', 'new']);
});

test.each([
  ['noeviction', 70],
  ['allkeys-lru', 80],
])('Redis is out of memory under %s', async (policy, id) => {
  await reader.warm(id);
  await redis.client.config('SET', 'maxmemory-policy', policy, 'maxmemory', '1');
  await expectFreshWrites(id);
  expect(await reader.names(range(id + 1, 5))).toEqual(range(id + 1, 5).map((each) => `Shop ${each}`));
  await redis.client.config('SET', 'maxmemory', '0');
});

test.each([
  ['text', 100, (key) => redis.client.set(key, 'garbage')],
  ['bytes', 101, (key) => redis.client.set(key, Buffer.from([0xff, 0, 0xfe]))],
  [
    'JSON of another shape',
    102,
    (key) => redis.client.set(key, '1 999999 9999999999999 9999999999999 {"name":1}'),
  ],
  [
    'an edited entry',
    103,
    async (key) => redis.client.set(key, (await redis.client.get(key)).replace('Shop', 'Shoe')),
  ],
  ["another shop's entry", 104, (key) => redis.client.copy(key.replace(/104$/, '99'), key, 'REPLACE')],
  ['a list', 105, (key) => redis.client.multi().del(key).rpush(key, 'x').exec()],
])('%s under our key is a miss, and is replaced', async (_title, id, spoil) => {
  await writer.names([99, id]);
  const key = await redis.keyOf(`cache:shop:${id}`);
  await spoil(key);
  expect(await stack.counting(async () => expect(await reader.name(id)).toBe(`Shop ${id}`))).toBe(1);
  expect(await redis.client.get(key)).toContain(`"Shop ${id}"`);
});

test('a node starts with Redis down, and uses it once it is up', async () => {
  await redis.kill();
  const node = await stack.addNode();
  expect(await node.name(110)).toBe('Shop 110');
  await redis.start();
  const reachesRedis = async () => {
    const id = unread++;
    await node.name(id);
    return redis.keyOf(`cache:shop:${id}`);
  };
  await expect.poll(reachesRedis).toBeDefined();
});
