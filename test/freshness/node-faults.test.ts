import { afterEach, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_UPDATE } from '../support/postgres-proxy.js';

const stack = await fileStack({ shops: 2000, nodes: 2 });
const [a, b] = stack.nodes;

/** The read is in the node's socket before it wakes, so it is the first thing the node does. */
async function readOnWaking(node, id) {
  const read = node.name(id);
  await a.name(id);
  node.process.signal('SIGCONT');
  return read;
}

test('a node is killed between its commit and its delete', async () => {
  const doomed = await stack.addNode();
  await a.warm(1);
  const hold = doomed.toPostgres.holdReply(SHOP_UPDATE);
  const write = doomed.rename(1, 'new').catch(() => 'never answered');
  await hold.answered;
  await doomed.process.stop();
  expect(await write).toBe('never answered');
  await expect.poll(() => a.name(1)).toBe('new');
  expect(await b.name(1)).toBe('new');

  await a.rename(2, 'a dead node does not block this');
  expect(await b.name(2)).toBe('a dead node does not block this');
});

// A test that fails must not leave the node paused for the next.
afterEach(() => b.process.signal('SIGCONT'));

test('a node is paused past its lease', async () => {
  await b.warm(3);
  b.process.signal('SIGSTOP');
  await a.rename(3, 'new');
  expect(await readOnWaking(b, 3)).toBe('new');
});

test('the log is pruned past a paused node', async () => {
  await b.warm(4);
  b.process.signal('SIGSTOP');
  await stack.sql`update shops set name = 'new' where id = 4`;
  await a.rename(5, 'gives that change its number');
  await a.rename(5, 'the newest change, which pruning keeps');
  await stack.sql`select breakwater.prune('0')`;
  expect(await stack.sql`select key from breakwater.changes where key like 'shop:%'`.values()).toEqual([
    ['shop:5'],
  ]);
  expect(await readOnWaking(b, 4)).toBe('new');
});

test('a paused node misses more of the log than it reads at once', async () => {
  await b.warm(6);
  b.process.signal('SIGSTOP');
  await stack.sql`update shops set name = 'new' where id = 6`;
  for (const step of range(0, 4)) {
    await stack.sql`select breakwater_invalidate(array(select 'other:' || repeat('x', 1000) || n from generate_series(1, 4000) n))`;
    await a.rename(7, `step ${step}`);
  }
  expect(await readOnWaking(b, 6)).toBe('new');
});

test('the floor map overflows', async () => {
  await b.warm(8);
  const key = await stack.redis.keyOf('cache:shop:8');
  const old = await stack.redis.client.get(key);
  await a.rename(8, 'new');
  // In steps, so that the follower reads every key instead of skipping to the tail.
  for (const step of range(0, 5)) {
    await stack.sql`select breakwater_invalidate(array(select 'shop:' || ${step}::text || '.' || n from generate_series(1, 50000) n))`;
    await a.rename(9, `step ${step}`);
  }
  await stack.redis.client.set(key, old);
  expect(await b.name(8)).toBe('new');
});

test.each(['cut', 'freeze'])(
  'a node that cannot reach Postgres (%s) refuses even cached shops, then recovers',
  async (fault) => {
    const id = fault === 'cut' ? 10 : 11;
    await b.warm(id);
    b.toPostgres[fault]();
    await a.rename(id, 'new');
    const refused = await b.shop(id);
    expect([refused.status, refused.code, refused.headers['retry-after']]).toEqual([503, 'UNAVAILABLE', '1']);
    expect((await b.http('/readyz')).status).toBe(503);
    expect((await b.http('/healthz')).status).toBe(200);

    b.toPostgres.mend();
    await expect.poll(async () => (await b.http('/readyz')).status).toBe(200);
    expect(await b.name(id)).toBe('new');
  },
);

test('the listening connection stalls silently, and is replaced', async () => {
  await b.warm(12);
  // After the last test's fault the follower may still be syncing on a borrowed connection.
  let stalled;
  const stop = b.toPostgres.on(/breakwater\.sync/, (link) => {
    if (link.isFollower) stalled = link;
  });
  await expect.poll(() => stalled).toBeDefined();
  stop();
  stalled.hold('up', 'down');
  await a.rename(12, 'new');
  expect(await b.name(12)).toBe('new');
  await expect.poll(() => b.toPostgres.followerLinks().filter((link) => link !== stalled)).toHaveLength(1);
});

test('CACHE_STALE_IF_ERROR serves marked answers for as long as it says, and never one known to have changed', async () => {
  const lenient = await stack.addNode({ CACHE_STALE_IF_ERROR: '3s' });
  await lenient.warm(20);
  await lenient.warm(21);
  await a.rename(21, 'known to have changed');
  lenient.toPostgres.cut();
  await a.rename(20, 'unknown to the node');

  const degraded = await lenient.get('{ shop(id: 20) { name } }');
  expect(degraded.json).toEqual({
    data: { shop: { name: 'Shop 20' } },
    extensions: { cache: { degraded: true } },
  });
  expect([degraded.headers['cache-control'], degraded.headers.etag]).toEqual(['no-store', undefined]);
  expect((await lenient.shop(20)).json.extensions).toEqual({ cache: { degraded: true } });
  expect((await lenient.shop(21)).code).toBe('UNAVAILABLE');
  await expect.poll(async () => (await lenient.shop(20)).code).toBe('UNAVAILABLE');

  lenient.toPostgres.mend();
  await expect
    .poll(async () => (await lenient.shop(20)).json)
    .toEqual({ data: { shop: { name: 'unknown to the node' } } });
});

test('CACHE_STALE_IF_ERROR does not serve what this node overwrote just before Postgres went away', async () => {
  const lenient = await stack.addNode({ CACHE_STALE_IF_ERROR: '1m' });
  const list = () => lenient.query('{ searchShops(filter: { text: "shop 30" }) { totalCount } }');
  const overwrites = [
    [30, SHOP_UPDATE, 'updateShop(id: 30, input: { name: "new" }) { id }', 'new'],
    [31, /^delete from "shops"/, 'deleteShop(id: 31)', null],
  ];
  for (const [id, statement, mutation, name] of overwrites) {
    await Promise.all([lenient.warm(id), lenient.warm(32), list()]);
    const hold = lenient.toPostgres.holdReply(statement);
    const stop = lenient.toPostgres.on(/breakwater\.sync/, (link) => link.destroy());
    // Its delete does not reach Redis either.
    lenient.toRedis.cut();
    const write = lenient.must(`mutation { ${mutation} }`);
    await hold.answered;
    hold.release();
    await write;
    lenient.toPostgres.cut();
    lenient.toRedis.mend();

    expect([(await lenient.shop(id)).code, (await list()).code]).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);
    expect((await lenient.shop(32)).json.extensions).toEqual({ cache: { degraded: true } });
    stop();
    lenient.toPostgres.mend();
    await expect
      .poll(async () => (await lenient.shop(id)).json)
      .toEqual({ data: { shop: name && { name } } });
  }
});

test('a node that stops cleanly leaves the registry, so that no write waits for it', async () => {
  const leaving = await stack.addNode();
  const registered = () =>
    stack.sql`select from breakwater.registry where name like ${`%:${leaving.process.pid}`}`;
  expect(await registered()).toHaveLength(1);
  expect(await leaving.process.stop('SIGTERM')).toBe(0);
  expect(await registered()).toHaveLength(0);
});

test('nodes prune the log by themselves', async () => {
  await stack.addNode({ CACHE_LOG_RETENTION: '1s' });
  await expect
    .poll(() => stack.sql`select from breakwater.log union all select from breakwater.inbox`)
    .toHaveLength(1);
});
