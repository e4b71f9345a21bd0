import { expect, test } from 'vitest';
import { fileScope } from '../support/fixtures.js';
import { freePort, until } from '../support/processes.js';
import { startCluster, startRedis } from '../support/redis.js';
import { openLink } from '../support/redis-link.js';

const scope = fileScope();

const command =
  (...words) =>
  (redis) =>
    redis.client.call(...words);
const rights = (rule) => command('acl', 'setuser', 'default', rule);
const makeReadOnly = async (redis) => redis.client.replicaof('127.0.0.1', await freePort());
const lock = (link, name) => link.lock(link.groupOf(name), [name], 60_000);

async function workingLink(url) {
  const link = openLink(scope, url);
  await until('a lock', () => lock(link, 'first'));
  await until('health', () => link.healthy);
  return link;
}

test.concurrent.each([
  ['dead', (redis) => redis.kill(), (redis) => redis.start()],
  ['frozen', (redis) => redis.freeze(), (redis) => redis.thaw()],
  ['read-only', makeReadOnly, command('replicaof', 'no', 'one')],
  ['denied scripting', rights('-@scripting'), rights('+@all')],
  ['denied reads', rights('-mget'), rights('+@all')],
  ['full', command('config', 'set', 'maxmemory', '1'), command('config', 'set', 'maxmemory', '0')],
])('with no traffic, a node notices that Redis is %s, and that it is back', async (_title, spoil, mend) => {
  const redis = await startRedis(scope);
  const link = await workingLink(redis.url);
  await spoil(redis);
  await until('the fault to be noticed', () => !link.healthy, 15_000);
  await mend(redis);
  await until('the recovery to be noticed', () => link.healthy && link.breaker === 'closed', 15_000);
});

test.concurrent('with no traffic, a node notices one shard of a Cluster that runs no scripts', async () => {
  const { shards, url } = await startCluster(scope);
  const link = await workingLink(url);
  await rights('-@scripting')(shards[1]);
  await until('the fault to be noticed', () => !link.healthy, 15_000);
});

test.concurrent('a lone server in cluster mode takes batches, though the address it announces is wrong', async () => {
  const config = [
    'cluster-enabled yes',
    `cluster-port ${await freePort()}`,
    `cluster-announce-port ${await freePort()}`,
  ];
  const { client, port } = await startRedis(scope, config, [], { password: 'secret' });
  await client.call('cluster', 'addslotsrange', 0, 16_383);
  await until('the cluster to form', async () => /cluster_state:ok/.test(await client.cluster('INFO')));
  const link = openLink(scope, `redis://:secret@127.0.0.1:${port}`);
  await link.ready();
  expect(await link.lock(link.groupOf('a'), ['a', 'b', 'c'], 60_000)).toHaveProperty('release');
  expect([link.healthy, link.warnings]).toEqual([true, []]);
});

test('a server that refuses batches is never healthy, though it takes single locks', async () => {
  const redis = await startRedis(scope);
  await redis.client.call(
    'acl',
    'setuser',
    'app',
    'on',
    '>secret',
    '~test:single*',
    '~test:probe:*0',
    '+@all',
  );
  const link = openLink(scope, `redis://app:secret@127.0.0.1:${redis.port}`);
  await link.ready();
  expect(await lock(link, 'single')).toHaveProperty('release');
  expect([link.connected, link.healthy]).toEqual([true, false]);
});

test('reads that succeed, and locks found taken, do not hide writes that fail', async () => {
  const redis = await startRedis(scope);
  const link = await workingLink(redis.url);
  await rights('-set')(redis);
  expect(await lock(link, 'second')).toBeUndefined();
  expect(await link.onKey('first', (client, key) => client.exists(key))).toBe(1);
  expect(await lock(link, 'first')).toBe('taken');
  expect([link.connected, link.breaker, link.healthy]).toEqual([true, 'closed', false]);
});
