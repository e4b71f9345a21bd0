import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitOutLease } from '../../src/cache/index.js';
import { range } from '../support/client.js';
import { fileScope, postgresPort, testScope, testStack } from '../support/fixtures.js';
import { databaseUrl, postgresTool, startPostgres } from '../support/postgres.js';
import { SHOP_LOAD, SHOP_UPDATE } from '../support/postgres-proxy.js';
import { run, scratchFolder } from '../support/processes.js';
import { startStack } from '../support/stack.js';

const scope = fileScope();
const server = await startPostgres(scope);
const stack = await startStack(scope, server.port, { nodes: 2, env: { REQUEST_DEADLINE: '3s' } });
const [a, b] = stack.nodes;

/** Waits until both nodes have noticed that `event` gave the database a new identity. */
async function throughNewIdentity(event) {
  const changes = () => Promise.all([a, b].map((node) => node.metric('identity_changes_total')));
  const before = await changes();
  await event();
  await expect.poll(async () => (await changes()).every((count, index) => count > before[index])).toBe(true);
}

async function tool(name, ...args) {
  expect(await run(postgresTool(name), args)).toMatchObject({ code: 0 });
}

test.each(['stop', 'crash'])('Postgres restarts after a %s', async (ending) => {
  await b.warm(1);
  await throughNewIdentity(async () => {
    await server[ending]();
    expect((await a.tryRename(1, 'refused')).code).toMatch(/UNAVAILABLE|OUTCOME_UNKNOWN/);
    await server.start();
  });
  await a.rename(1, ending);
  expect(await b.name(1)).toBe(ending);
});

test('Postgres is restored from an older copy of its files, and gives out the same numbers again', async () => {
  const backup = `${server.data}.backup`;
  const offline = (script) =>
    throughNewIdentity(async () => {
      await server.stop();
      await run('sh', ['-c', script, server.data, backup], server.options);
      await server.start();
    });
  await offline('cp -a "$0" "$1"');
  await a.rename(2, 'lost in the restore');
  await b.warm(2);
  await offline('rm -r "$0" && mv "$1" "$0"');
  await a.rename(3, 'takes the lost number');
  expect([await a.name(2), await b.name(2)]).toEqual(['Shop 2', 'Shop 2']);
});

test('a dump is restored into the running database, which nodes read between its steps', async () => {
  const dump = join(scratchFolder(testScope()), 'dump');
  await tool('pg_dump', '-Fc', '-f', dump, stack.url);
  await a.rename(4, 'lost in the restore');
  await b.warm(4);

  const restore = (section) =>
    tool('pg_restore', '--no-comments', `--section=${section}`, '-d', stack.url, dump);
  await stack.sql.unsafe(
    'drop schema breakwater cascade; drop table shops, categories; drop function breakwater_invalidate',
  );
  await restore('pre-data');
  // The table is there but empty. Taking that for "no such shop" would outlast the restore.
  await expect.poll(async () => (await b.shop(4)).code).toBe('UNAVAILABLE');
  await restore('data');
  expect((await b.shop(4)).code).toBe('UNAVAILABLE');
  await restore('post-data');
  await expect.poll(async () => (await b.shop(4)).data?.shop).toEqual({ name: 'Shop 4' });
});

test('the log is emptied and its numbers start again', async () => {
  await a.rename(5, 'before');
  await b.warm(5);
  await throughNewIdentity(() =>
    stack.sql.unsafe(`truncate breakwater.log; update shops set name = 'after' where id = 5`),
  );
  expect(await b.name(5)).toBe('after');
});

test('after a failover no connection to the old primary is used, though it still answers', async () => {
  const promoted = await startStack(testScope(), postgresPort);
  await promoted.sql`update shops set name = 'on the new primary'`;
  const superuser = databaseUrl(postgresPort, 'postgres', 'postgres');
  await promoted.sql.end();
  await tool('psql', superuser, '-c', `alter database ${promoted.database} rename to ${stack.database}`);

  const node = await stack.addNode();
  await node.names([6]);
  node.toPostgres.target = postgresPort;
  for (const link of node.toPostgres.followerLinks()) link.destroy();
  await expect.poll(() => node.metric('identity_changes_total')).toBe(1);
  expect(await node.names([6, 7])).toEqual(['on the new primary', 'on the new primary']);
});

test('writes are cut off more often than the pool has connections, and it still works', async () => {
  const stop = a.toPostgres.on(SHOP_UPDATE, (link) => link.destroy());
  const outcomes = await Promise.all(range(10, 40).map((id) => a.tryRename(id, 'cut')));
  stop();
  expect(new Set(outcomes.map(({ code, status }) => `${status} ${code}`))).toEqual(
    new Set(['200 OUTCOME_UNKNOWN']),
  );
  await a.rename(10, 'whole');
  expect(await b.name(10)).toBe('whole');
});

test('five times as many concurrent updates as the pool has connections all finish', async () => {
  const update = (n) =>
    a.must(`mutation { updateShop(id: ${60 + (n % 2)}, input: { soldCount: ${n} }) { version } }`);
  await Promise.all(range(0, 100).map(update));
  expect(await b.read('{ shops(ids: [60, 61]) { version } }')).toEqual({
    shops: [{ version: 51 }, { version: 51 }],
  });
});

test('a follower that loses its connection while Postgres has none to spare borrows one of the node', async () => {
  const own = await testStack({ nodes: 1 });
  const [node] = own.nodes;
  await node.warm(1);
  const superuser = databaseUrl(postgresPort, 'postgres', 'postgres');
  const limit = (connections) =>
    tool('psql', superuser, '-c', `alter database ${own.database} connection limit ${connections}`);
  await limit(0);
  const [stalled] = node.toPostgres.followerLinks();
  stalled.hold('up', 'down');
  await expect.poll(() => node.toPostgres.links.has(stalled)).toBe(false);

  await own.sql`update shops set name = 'new' where id = 1`;
  await waitOutLease();
  expect([await node.name(1), (await node.http('/readyz')).status]).toEqual(['new', 200]);
  await limit(-1);
  const followers = () =>
    own.sql`select from pg_stat_activity where datname = current_database() and application_name = 'breakwater-follower'`;
  await expect.poll(followers).toHaveLength(1);
});

test('a read and a write whose replies never come end with a coded error', async () => {
  const release = a.toPostgres.holdReplies(new RegExp(`${SHOP_LOAD.source}|${SHOP_UPDATE.source}`, 's'));
  const [read, write] = await Promise.all([a.shop(70), a.tryRename(71, 'committed')]);
  release();
  expect([read.code, write.code]).toEqual(['UNAVAILABLE', 'OUTCOME_UNKNOWN']);
  expect(await b.name(71)).toBe('committed');
});
