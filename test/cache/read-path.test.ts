import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

const stack = await fileStack({ shops: 2000, nodes: 3 });
const [a, b] = stack.nodes;
const redis = stack.redis.client;

async function lockKeyOf(id) {
  await a.name(1);
  return (await stack.redis.keyOf('cache:shop:1')).replace('cache:shop:1', `lock:shop:${id}`);
}

test('1,000 concurrent reads of a cold shop on 3 nodes make 1 query to a slow database', async () => {
  const burst = (id) => Promise.all(range(0, 1000).map((n) => stack.nodes[n % 3].name(id)));
  // Opens the sockets, so that the reads that are counted arrive together.
  await burst(2);
  const restore = stack.nodes.map((node) => node.toPostgres.slowDown(SHOP_LOAD, 200));
  const queries = await stack.counting(async () =>
    expect(new Set(await burst(3))).toEqual(new Set(['Shop 3'])),
  );
  for (const stop of restore) stop();
  expect(queries).toBe(1);
});

test('100 cold ids take 1 query and no more Redis round trips than 2, and a second node needs no query', async () => {
  const roundTrips = async (ids) => {
    const before = a.toRedis.shopRoundTrips;
    expect(await stack.counting(() => a.names(ids))).toBe(1);
    return a.toRedis.shopRoundTrips - before;
  };
  await a.names([10]);
  // MGET, the lock, MGET again, the fill and the release. The last two may arrive together.
  for (const ids of [range(11, 2), range(100, 100)]) expect([4, 5]).toContain(await roundTrips(ids));

  const expected = range(100, 100).map((id) => `Shop ${id}`);
  expect(await stack.counting(async () => expect(await b.names(range(100, 100))).toEqual(expected))).toBe(0);
});

test('20 batched operations share 1 query', async () => {
  const batch = range(300, 20).map((id) => ({ query: `{ shop(id: ${id}) { name } }` }));
  const roundTrips = a.toRedis.shopRoundTrips;
  const queries = await stack.counting(async () => {
    const { json } = await a.post(batch);
    expect(json.map(({ data }) => data.shop.name)).toEqual(range(300, 20).map((id) => `Shop ${id}`));
  });
  expect(queries).toBe(1);
  expect(a.toRedis.shopRoundTrips - roundTrips).toBeLessThanOrEqual(5);
  expect(await stack.counting(() => b.post(batch))).toBe(0);
});

test('warm, cold, repeated, missing and malformed ids each get their own answer', async () => {
  await a.name(400);
  const ids = ['400', '401', '400', '999999', '0402', 'x', '9223372036854775808', 403, '9223372036854775807'];
  const { data, json } = await a.query('query ($ids: [ID!]!) { shops(ids: $ids) { id } }', { ids });
  expect(data.shops.map((shop) => shop?.id ?? null)).toEqual([
    '400',
    '401',
    '400',
    null,
    null,
    null,
    null,
    '403',
    null,
  ]);
  expect(json.errors.map(({ path, extensions }) => [path[1], extensions.code])).toEqual(
    [4, 5, 6].map((at) => [at, 'BAD_USER_INPUT']),
  );
});

test('Postgres, Redis and memory give identical JSON', async () => {
  await stack.sql`update shops set name = 'Żółć "火锅" \\ 😀', latitude = -0.1, longitude = 179.999999999, avg_price = 0,
    images = '{"a,b","NULL"}', attributes = '{"z": 1, "a": [1.5, null]}', created_at = '2020-02-29 23:59:59.123+05' where id = 500`;
  await a.rename(501, 'makes every node catch up');
  const query =
    '{ shop(id: 500) { id name location { latitude longitude } avgPrice rating images attributes createdAt updatedAt version } }';
  const texts = [];
  const queries = await stack.counting(async () => {
    for (const node of [a, b, b]) texts.push((await node.admin(query)).text);
  });
  expect(queries).toBe(1);
  expect(new Set(texts).size).toBe(1);
  expect(JSON.parse(texts[0]).data.shop).toMatchObject({
    avgPrice: 0,
    rating: null,
    images: ['a,b', 'NULL'],
    createdAt: '2020-02-29T18:59:59.123Z',
  });
});

test('rows are kept for about 30 minutes and sentinels for about 2', async () => {
  await a.must('mutation { deleteShop(id: 601) }');
  await a.names([600, 601]);
  const minutes = async (id) => (await redis.pttl(await stack.redis.keyOf(`cache:shop:${id}`))) / 60_000;
  expect(Math.abs((await minutes(600)) - 30)).toBeLessThan(3.1);
  expect(Math.abs((await minutes(601)) - 2)).toBeLessThan(0.25);
  expect(await stack.counting(() => b.name(601))).toBe(0);
});

test('a write deletes the Redis key after its commit, not before', async () => {
  await a.name(610);
  let write;
  await stack.sql.begin(async (blocker) => {
    await blocker`select from shops where id = 610 for update`;
    write = a.rename(610, 'changed');
    await expect.poll(() => stack.sql`select from pg_locks where not granted`).toHaveLength(1);
    expect(await stack.redis.keyOf('cache:shop:610')).toBeDefined();
  });
  await write;
  expect(await stack.redis.keyOf('cache:shop:610')).toBeUndefined();
});

test('a failed load caches nothing and frees its lock', async () => {
  const stop = a.toPostgres.on(SHOP_LOAD, (link) => link.destroy());
  const failed = await a.shop(700);
  stop();
  expect([failed.status, failed.code]).toEqual([503, 'UNAVAILABLE']);
  expect(await redis.keys('*shop:700')).toEqual([]);
  expect(await a.name(700)).toBe('Shop 700');
});

test("a load that outlasts its lock succeeds, and leaves the next holder's lock alone", async () => {
  const hold = a.toPostgres.holdReply(SHOP_LOAD);
  const read = a.name(710);
  await hold.answered;
  const lock = await stack.redis.keyOf('lock:shop:710');
  await redis.set(lock, 'another node', 'PX', 10_000);
  hold.release();
  expect(await read).toBe('Shop 710');
  expect(await redis.get(lock)).toBe('another node');
});

test('a waiter takes the entry that the lock holder stores, and does not query', async () => {
  const hold = a.toPostgres.holdReply(SHOP_LOAD);
  const waitsBefore = await b.metric('lock_waits_total');
  const queries = await stack.counting(async () => {
    const first = a.name(720);
    await hold.answered;
    const second = b.name(720);
    await expect.poll(() => b.metric('lock_waits_total')).toBe(waitsBefore + 1);
    hold.release();
    expect(await Promise.all([first, second])).toEqual(['Shop 720', 'Shop 720']);
  });
  expect(queries).toBe(1);
});

test('Redis is checked again after the lock is won', async () => {
  await a.name(730);
  const key = await stack.redis.keyOf('cache:shop:730');
  const entry = await redis.get(key);
  await redis.del(key);
  // The entry comes back between the first look and the lock.
  const stop = b.toRedis.onRequest(/lock:shop:730/, (link) => {
    stop();
    redis.set(key, entry).then(link.hold('up'));
  });
  expect(await stack.counting(async () => expect(await b.name(730)).toBe('Shop 730'))).toBe(0);
});

test("a dead lock holder costs readers a short wait, not the lock's whole life", async () => {
  const lock = await lockKeyOf(740);
  await redis.set(lock, 'a node that died', 'PX', 600_000);
  const timeouts = await a.metric('lock_timeouts_total');
  expect(await a.name(740)).toBe('Shop 740');
  expect(await a.metric('lock_timeouts_total')).toBe(timeouts + 1);
});

test('a node fills the keys it won before it waits for those it lost', async () => {
  const hold = a.toPostgres.holdReply(SHOP_LOAD);
  const first = a.names([750]);
  await hold.answered;
  const second = b.names([750, 751]);
  await expect.poll(() => redis.keys('*shop:751')).toEqual([expect.stringMatching(/cache:shop:751$/)]);
  hold.release();
  expect(await Promise.all([first, second])).toEqual([['Shop 750'], ['Shop 750', 'Shop 751']]);
});

test('a node that starts later uses what Redis already holds', async () => {
  await a.names(range(800, 50));
  await a.rename(900, 'a later change to another shop');
  const late = await stack.addNode();
  expect(await stack.counting(() => late.names(range(800, 50)))).toBe(0);
});

test('the memory tier stays within its bound, and Redis answers the rest', async () => {
  const small = await stack.addNode({ CACHE_MEMORY: '40KB' });
  await small.names(range(1000, 500));
  expect(await small.metric('memory_bytes')).toBeLessThanOrEqual(40 * 1024);
  expect(await stack.counting(() => small.names(range(1000, 500)))).toBe(0);
  expect(await small.metric('reads_total{tier="redis"}')).toBeGreaterThan(300);
});

test('a full memory tier keeps its shops through a crawl, and takes a new one when it comes again', async () => {
  await a.names(range(1500, 500));
  const small = await stack.addNode({ CACHE_MEMORY: '100KB' });
  // An admin's answers are not kept whole, so each of these reads reaches the tiers.
  const fromRedis = async (ids) => {
    const before = await small.metric('reads_total{tier="redis"}');
    await small.must(`{ shops(ids: [${ids}]) { name } }`);
    return (await small.metric('reads_total{tier="redis"}')) - before;
  };
  const [popular, crawled] = [range(1500, 20), range(1520, 479)];
  expect([await fromRedis(popular), await fromRedis(crawled), await fromRedis(popular)]).toEqual([
    20, 479, 0,
  ]);
  expect([await fromRedis([1999]), await fromRedis([1999]), await fromRedis([1999])]).toEqual([1, 1, 0]);
});

test('a full memory tier keeps what Postgres gave at once', async () => {
  const small = await stack.addNode({ CACHE_MEMORY: '100KB', REDIS_URL: '' });
  await small.names(range(1000, 500));
  expect(await stack.counting(() => small.must('{ shop(id: 1998) { name } }'))).toBe(1);
  expect(await stack.counting(() => small.must('{ shop(id: 1998) { name } }'))).toBe(0);
});

test('a shop stays in memory as it grows larger than a block of rows, and as it shrinks again', async () => {
  for (const length of [10, 70_000, 20]) {
    const website = 'x'.repeat(length);
    await stack.sql`update shops set website = ${website} where id = 1990`;
    await a.rename(1989, `settles ${length}`);
    const read = async () => [
      (await b.must('{ shop(id: 1990) { website } }')).shop.website,
      await b.metric('reads_total{tier="memory"}'),
    ];
    const [, hits] = await read();
    expect(await read()).toEqual([website, hits + 1]);
  }
});
