import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

/** The soft and the hard expiry of an entry, from its text in Redis. */
async function expiryOf(stack, id) {
  const [, , soft, hard] = (await stack.redis.client.get(await stack.redis.keyOf(`cache:shop:${id}`))).split(
    ' ',
  );
  return { soft: Number(soft), hard: Number(hard) };
}

/** Ages an entry that no node has read yet, to spare the tests a wait of 24 minutes. */
async function setSoftExpiry(stack, id, soft) {
  const key = await stack.redis.keyOf(`cache:shop:${id}`);
  const [, identity, shape] = key.split(':');
  const body = (await stack.redis.client.get(key)).replace(/^\d+ (\d+) \d+/, `$1 ${soft}`);
  await stack.redis.client.set(
    key,
    `${crc32(body, crc32(`${identity}:${shape}shop:${id}`))} ${body}`,
    'KEEPTTL',
  );
}

const sleepUntil = (time) => sleep(Math.max(time - Date.now() + 5, 0));

describe('past the soft expiry', async () => {
  const stack = await fileStack({ nodes: 3 });
  const [a, b, c] = stack.nodes;
  const [hot, overtaken, failing, later, ...others] = range(1, 25);
  await stack.cli('warm', '--all');
  for (const id of [hot, overtaken, failing, ...others]) await setSoftExpiry(stack, id, Date.now() - 1);

  test('which comes at four fifths of the TTL', async () => {
    const { soft, hard } = await expiryOf(stack, 100);
    expect((soft - Date.now()) / (hard - Date.now())).toBeCloseTo(0.8, 1);
  });

  test('a cached response gives way, so that its entry is refreshed', async () => {
    const soft = Date.now() + 500;
    await setSoftExpiry(stack, later, soft);
    await c.warm(later);
    await sleepUntil(soft);
    await c.name(later);
    await expect.poll(async () => (await expiryOf(stack, later)).soft).toBeGreaterThan(soft);
  });

  test('500 reads on 3 nodes are all answered while the 1 refresh is held up', async () => {
    const releases = stack.nodes.map((node) => node.toPostgres.holdReplies(SHOP_LOAD));
    const before = stack.count();
    const names = await Promise.all(range(0, 500).map((n) => stack.nodes[n % 3].name(hot)));
    expect(new Set(names)).toEqual(new Set([`Shop ${hot}`]));
    await expect.poll(() => stack.count() - before).toBe(1);
    for (const release of releases) release();
    await expect.poll(async () => (await expiryOf(stack, hot)).soft).toBeGreaterThan(Date.now() + 5000);
    await Promise.all(stack.nodes.map((node) => node.name(hot)));
    expect(stack.count() - before).toBe(1);
  });

  test('a refresh that is held while a write lands does not bring the old value back', async () => {
    const hold = a.toPostgres.holdReply(SHOP_LOAD);
    expect(await a.name(overtaken)).toBe(`Shop ${overtaken}`);
    await hold.answered;
    await b.rename(overtaken, 'new');
    hold.release();
    await expect.poll(() => stack.redis.keyOf(`cache:shop:${overtaken}`)).toBeDefined();
    expect(await Promise.all(stack.nodes.map((node) => node.name(overtaken)))).toEqual(['new', 'new', 'new']);
  });

  test('a failed refresh is logged and backs off, and the entry is still served', async () => {
    const stop = a.toPostgres.on(SHOP_LOAD, (link) => link.destroy());
    await a.name(failing);
    await a.process.printed(/refresh failed/);
    const retries = await stack.counting(async () => {
      for (const _ of range(0, 4)) expect(await a.name(failing)).toBe(`Shop ${failing}`);
    });
    stop();
    expect(retries).toBe(0);
  });

  test('at most 10 rebuilds run at once', async () => {
    const release = b.toPostgres.holdReplies(SHOP_LOAD);
    for (const id of others) await b.name(id);
    await expect.poll(() => stack.redis.client.keys('*lock:shop:*')).toHaveLength(10);
    await b.read('{ __typename }');
    expect(await stack.redis.client.keys('*lock:shop:*')).toHaveLength(10);
    release();
  });
});

test('with CACHE_REBUILD=mutex an entry lasts to its end, and then a read waits for the load', async () => {
  const stack = await testStack({ nodes: 1, env: { CACHE_TTL: '1s', CACHE_REBUILD: 'mutex' } });
  const [node] = stack.nodes;
  await node.warm(1);
  const { soft, hard } = await expiryOf(stack, 1);
  expect(soft).toBe(hard);
  await sleepUntil(hard);
  expect(await stack.counting(() => node.name(1))).toBe(1);
  expect(await node.metric('reads_total{tier="postgres"}')).toBe(2);
  expect(await node.metric('rebuilds_total{outcome="done"}')).toBe(0);
});

describe('a hot key', async () => {
  const stack = await fileStack({ nodes: 1, env: { CACHE_TTL: '2s' } });
  const [node] = stack.nodes;
  const hammer = (id) =>
    Promise.all(
      range(0, 10).map(async () => {
        for (const _ of range(0, 200)) await node.name(id);
      }),
    );

  test('is listed, hardly touches Redis, and is refreshed on a schedule with no read to prompt it', async () => {
    await node.name(2);
    await node.name(1);
    const roundTrips = node.toRedis.roundTrips;
    await hammer(1);
    expect(node.toRedis.roundTrips - roundTrips).toBeLessThan(30);
    await expect
      .poll(async () => (await node.must('{ hotKeys { key } }')).hotKeys)
      .toEqual([{ key: 'shop:1' }]);

    const refreshes = await node.metric('rebuilds_total{outcome="done"}');
    await expect.poll(() => node.metric('rebuilds_total{outcome="done"}')).toBeGreaterThan(refreshes + 2);
    expect(await stack.redis.keyOf('cache:shop:2')).toBeUndefined();
    await node.name(1);
    expect(await node.metric('reads_total{tier="postgres"}')).toBe(2);
  });

  test('is warmed again after a change of identity', async () => {
    await hammer(3);
    const [, identity] = (await stack.redis.keyOf('cache:shop:3')).split(':');
    await stack.sql`truncate breakwater.log`;
    await expect
      .poll(async () =>
        (await stack.redis.client.keys('*cache:shop:3')).filter((key) => !key.includes(identity)),
      )
      .toHaveLength(1);
  });
});

test('loads of one key are paced, and the readers that wait share one', async () => {
  const stack = await testStack({ nodes: 1, env: { CACHE_KEY_LOADS_PER_SECOND: '1' } });
  const [node] = stack.nodes;
  await node.rename(1, 'ends the wait of a new node');
  await node.name(1);
  const queries = await stack.counting(async () => {
    const reads = [];
    for (const n of range(0, 5)) {
      await node.rename(1, `${n}`);
      reads.push(node.name(1).then((name) => expect(Number(name)).toBeGreaterThanOrEqual(n)));
    }
    await Promise.all(reads);
  });
  expect(queries).toBe(1);
});

test('purging drops one shop, or everything, on every node', async () => {
  const stack = await testStack({ nodes: 2 });
  const [a, b] = stack.nodes;
  const keysLoaded = async () => {
    const before = await b.metric('reads_total{tier="postgres"}');
    await b.names([1, 2, 3]);
    return (await b.metric('reads_total{tier="postgres"}')) - before;
  };
  expect([await keysLoaded(), await keysLoaded()]).toEqual([3, 0]);
  await a.must('mutation { purgeShop(id: 2) }');
  expect(await keysLoaded()).toBe(1);
  await a.must('mutation { purgeCache }');
  expect(await keysLoaded()).toBe(3);
});
