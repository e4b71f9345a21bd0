import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { testScope, testStack } from '../support/fixtures.js';
import { startCluster, startSentinel } from '../support/redis.js';

test('a Sentinel primary freezes, its replica is promoted, and caching resumes', async () => {
  const { primary, replica, url } = await startSentinel(testScope());
  const stack = await testStack({ shops: 3000, nodes: 2, env: { REDIS_URL: url } });
  const [a, b] = stack.nodes;
  await a.warm(1);
  await expect.poll(() => replica.keyOf('cache:shop:1')).toBeDefined();

  primary.freeze();
  await a.rename(1, 'new');
  let unread = 2;
  const queriesForOneShop = () => {
    const id = unread++;
    return stack.counting(() => a.name(id).then(() => b.name(id)));
  };
  await expect.poll(queriesForOneShop).toBe(1);

  expect(await replica.client.info('replication')).toContain('role:master');
  expect(await replica.client.get(await replica.keyOf('cache:shop:1'))).toContain('Shop 1');
  expect([await b.name(1), await a.name(1)]).toEqual(['new', 'new']);
});

test('on a Cluster keys reach every shard, a second node needs no SQL, and a dead shard costs only speed', async () => {
  const { shards, url } = await startCluster(testScope());
  const stack = await testStack({ shops: 300 });
  // A URL that names one server, as if it stood alone, does as well as one that names the Cluster.
  const [a, b] = await Promise.all([shards[1].url, url].map((REDIS_URL) => stack.addNode({ REDIS_URL })));
  const expected = (from) => range(from, 100).map((id) => `Shop ${id}`);

  expect(await stack.counting(() => a.names(range(1, 100)))).toBe(1);
  expect(await stack.counting(async () => expect(await b.names(range(1, 100))).toEqual(expected(1)))).toBe(0);
  for (const { client } of shards) expect((await client.keys('*cache:shop:*')).length).toBeGreaterThan(15);
  expect(await a.metric('redis_errors_total')).toBe(0);

  await shards[0].kill();
  expect(await b.names(range(101, 100))).toEqual(expected(101));
  await a.rename(1, 'new');
  expect(await b.name(1)).toBe('new');
});
