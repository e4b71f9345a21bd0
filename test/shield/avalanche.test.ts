import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

const stack = await fileStack({ shops: 10_000 });
const redis = stack.redis.client;

test('`warm --all` fills Redis with 10,000 keys whose expiry is spread out', async () => {
  expect(await stack.cli('warm', '--all', '--rate', '100000')).toMatchObject({
    code: 0,
    stdout: 'Warmed 10000 shops.\n',
  });
  const keys = await redis.keys('*cache:shop:*');
  const ends = (await redis.pipeline(keys.map((key) => ['pttl', key])).exec()).map(([, ms]) =>
    Math.floor(ms / 10_000),
  );
  const perTenSeconds = new Map();
  for (const end of ends) perTenSeconds.set(end, (perTenSeconds.get(end) ?? 0) + 1);
  expect(keys).toHaveLength(10_000);
  expect(perTenSeconds.size).toBeGreaterThanOrEqual(36);
  expect(Math.max(...perTenSeconds.values())).toBeLessThan(400);

  const node = await stack.addNode();
  expect(await stack.counting(() => node.names(range(9501, 500)))).toBe(0);
});

test('`warm` takes ids or a category, and says what is wrong otherwise', async () => {
  await stack.sql`insert into categories (name) values ('Cafés')`;
  await stack.sql`update shops set category_ids = '{1}' where id in (7, 8)`;
  await redis.flushall();
  expect((await stack.cli('warm', '1', '2', '99999')).stdout).toBe(
    'Warmed 2 shops. 1 of the ids do not exist.\n',
  );
  expect((await stack.cli('warm', '--category', 'cafés')).stdout).toBe('Warmed 2 shops.\n');
  const warmed = (await redis.keys('*:cache:*')).map((key) => key.split(':cache:')[1]);
  expect(warmed.sort()).toEqual(['category:1', 'shop:1', 'shop:2', 'shop:7', 'shop:8', 'shop:99999']);
  expect(await stack.cli('warm', '--category', 'none')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No category'),
  });
  expect(await stack.cli('warm')).toMatchObject({ code: 1, stderr: expect.stringContaining('--all') });
});

test('after FLUSHALL under load, the queries in flight reach the bulkhead and never pass it', async () => {
  const node = await stack.addNode({ CACHE_MEMORY: '1KB' });
  let peak = 0;
  node.toPostgres.slowDown(SHOP_LOAD, 50);
  node.toPostgres.on(SHOP_LOAD, () => {
    peak = Math.max(peak, node.toPostgres.inFlight(SHOP_LOAD));
  });
  const reader = async (first) => {
    for (const id of range(first, 4)) {
      if (id === 3) await redis.flushall();
      expect(await node.name(id)).toBe(`Shop ${id}`);
    }
  };
  const readers = [];
  // Started one at a time, because misses that arrive together share a query.
  for (const n of range(0, 100)) {
    readers.push(reader(1 + n * 50));
    await node.http('/healthz');
  }
  await Promise.all(readers);
  expect(peak).toBe(8);
});

test('past the bulkhead and its queue a read is OVERLOADED, while cached reads and writes go on', async () => {
  // The index's catch-up after a write would take the one place in the queue.
  const node = await stack.addNode({ DATABASE_CONCURRENCY: '1', DATABASE_QUEUE: '1', SEARCH: 'off' });
  await node.rename(6000, 'ends the wait of a new node');
  await node.name(6001);
  const hold = node.toPostgres.holdReply(SHOP_LOAD);
  const running = node.name(6002);
  await hold.answered;
  const queued = node.name(6003);
  await expect.poll(() => stack.redis.keyOf('lock:shop:6003')).toBeDefined();

  const shed = await node.shop(6004);
  expect([shed.status, shed.code, shed.headers['retry-after']]).toEqual([503, 'OVERLOADED', '1']);
  expect(await node.name(6001)).toBe('Shop 6001');
  await node.rename(6005, 'written');
  hold.release();
  expect([await running, await queued, await node.name(6004)]).toEqual([
    'Shop 6002',
    'Shop 6003',
    'Shop 6004',
  ]);
});

test('every key in Redis is documented, and only the Bloom copy outlasts its documented time', async () => {
  const env = {
    CACHE_TTL: '2s',
    CACHE_NULL_TTL: '1s',
    RATE_LIMIT: 'on',
    RATE_LIMIT_WRONG_TOKENS: '3',
    RATE_LIMIT_BAN: '2s',
  };
  const own = await testStack({ nodes: 1, env });
  const [node] = own.nodes;
  const { client } = own.redis;
  const documented = [
    ...readFileSync('docs/operate/deploying.md', 'utf8').matchAll(/^\| `(breakwater:\S+)`/gm),
  ].map(([, key]) => new RegExp(`^${key.replace(/[A-Z]+$/, '.+').replace(/[A-Z]+/g, '[^:]+')}$`));
  await node.must('mutation { deleteShop(id: 2) }');
  await node.read(
    '{ shops(ids: [1, 2]) { id } categories { id } searchShops { totalCount edges { cursor } } }',
  );
  await node.shop(1, { authorization: 'Bearer wrong' });
  await expect.poll(() => own.redis.keyOf('client:*')).toBeDefined();
  const keys = await client.keys('*');
  for (const _ of range(0, 2)) await node.shop(1, { authorization: 'Bearer wrong' });
  await expect.poll(() => own.redis.keyOf(':bans')).toBeDefined();

  for (const key of [...keys, ...(await client.keys('*'))]) {
    expect(
      documented.some((pattern) => pattern.test(key)),
      key,
    ).toBe(true);
    expect(await client.pttl(key), key).not.toBe(-1);
  }
  expect(await client.pttl(await own.redis.keyOf('client:*'))).toBeLessThanOrEqual(60_000);
  await expect
    .poll(async () => (await client.keys('*')).filter((key) => !/:(bloom|client):/.test(key)))
    .toEqual([]);
});
