import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SETTING_NAMES } from '../../src/cli/settings.js';
import { fileScope, postgresPort, testStack } from '../support/fixtures.js';
import { connect, databaseUrl } from '../support/postgres.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';
import { freePort, run, scratchFolder } from '../support/processes.js';
import { breakwater, serve } from '../support/stack.js';

describe('with nothing configured', async () => {
  const scope = fileScope();
  const folder = scratchFolder(scope);
  // Longer than a socket's path may be.
  const env = { DATA_DIR: join(folder, 'long'.repeat(30)), PORT: '0' };
  const first = await serve(scope, env);
  const [, token] = /Admin token +(\w+)/.exec(first.process.stdout);
  const rename = (node, name) =>
    node.query(
      `mutation { updateShop(id: 1, input: { name: "${name}" }) { id } }`,
      {},
      { authorization: `Bearer ${token}` },
    );

  test('it serves sample shops through a private Redis, and prints a curl line that works', async () => {
    expect(first.process.stdout).toMatch(/Postgres +embedded, in \S+\n +Redis +a private/);
    const { stdout } = await run('sh', ['-c', /curl .*/.exec(first.process.stdout)[0]]);
    expect(JSON.parse(stdout).data.searchShops).toMatchObject({
      totalCount: 50,
      edges: [{ node: { id: '1' } }, {}, {}],
    });
    const { searchShops } = await first.read(
      '{ searchShops(filter: { text: "CAFE", near: { latitude: 50.37, longitude: -4.14 } }) { totalCount } }',
    );
    expect(searchShops.totalCount).toBe(10);
    expect(await first.metric('redis_breaker_state{state="closed"}')).toBe(1);
  });

  test.each([['serve'], ['export']])('a second process on the directory is refused: %s', async (command) => {
    expect(await breakwater([command], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Another Breakwater process'),
    });
  });

  test('data and the token survive kill -9, and the private Redis does not', async () => {
    expect((await rename(first, 'survivor')).code).toBeUndefined();
    await first.process.stop('SIGKILL');
    await expect.poll(() => existsSync(/on (\S+redis.sock)/.exec(first.process.stdout)[1])).toBe(false);

    const second = await serve(scope, { ...env, PATH: '' });
    expect(second.process.stdout).toContain('install redis-server');
    expect(await second.warm(1)).toBe('survivor');
    await rename(second, 'again');
    expect(await second.read('{ shop(id: 1) { name } searchShops { totalCount } }')).toEqual({
      shop: { name: 'again' },
      searchShops: { totalCount: 50 },
    });
    expect(await second.process.stop('SIGINT')).toBe(0);
  });

  test('it moves to a Postgres server with its ids kept', async () => {
    const added = join(folder, 'added.csv');
    writeFileSync(added, 'id,name,category\n777,Explicit,New kind\n');
    expect((await breakwater(['import', added, '--keep-ids'], env)).code).toBe(0);
    const target = await testStack({ shops: 0 });
    for (const what of [['--categories'], []]) {
      const exporting = ['export', '--format', 'jsonl', ...what];
      const { stdout } = await breakwater(exporting, env);
      writeFileSync(join(folder, 'moved.jsonl'), stdout);
      expect((await target.cli('import', join(folder, 'moved.jsonl'), '--keep-ids')).code).toBe(0);
      expect((await target.cli(...exporting)).stdout).toBe(stdout);
    }
    expect(await target.sql`insert into shops (name) values ('next') returning id`).toEqual([{ id: '778' }]);
  });
});

test('several nodes that start at once on an empty database migrate it once, as its plain owner', async () => {
  const stack = await testStack({ shops: 0, nodes: 4, template: 'template0' });
  for (const node of stack.nodes)
    expect(await node.read('{ searchShops { totalCount } }')).toEqual({ searchShops: { totalCount: 0 } });
  expect(await stack.sql`select keys from breakwater.inbox`).toEqual([{ keys: ['*'] }]);
  expect((await stack.cli('migrate')).stdout).toBe('The database is up to date.\n');
});

test('without REDIS_URL nodes say so, and stay fresh', async () => {
  const { nodes } = await testStack({ nodes: 2, env: { REDIS_URL: '' } });
  expect(nodes[0].process.stdout).toContain('set REDIS_URL');
  await nodes[0].warm(1);
  await nodes[1].rename(1, 'new');
  expect(await nodes[0].name(1)).toBe('new');
});

test('SIGTERM lets a request in flight finish, fails /readyz meanwhile, and exits with 0', async () => {
  const { nodes } = await testStack({ nodes: 1, env: { SHUTDOWN_NOTICE: '1s' } });
  const [node] = nodes;
  const hold = node.toPostgres.holdReply(SHOP_LOAD);
  const read = node.name(1);
  await hold.answered;
  const exit = node.process.stop('SIGTERM');
  await expect.poll(async () => (await node.http('/readyz')).status).toBe(503);
  await expect.poll(() => node.http('/healthz').catch((error) => error.code)).toBe('ECONNREFUSED');
  hold.release();
  expect([await read, await exit]).toEqual(['Shop 1', 0]);
});

test('bad settings stop start-up, each named, and no secret is repeated', async () => {
  const bad = {
    ...{
      PORT: '80a',
      CACHE_TTL: '30',
      CACHE_REBUILD: 'lazy',
      RATE_LIMIT: 'maybe',
      TRUST_PROXY: 'everyone',
      CORS_ORIGINS: 'example.com',
    },
    ...{
      DATABASE_URL: 'mysql://u:hunter2@h/d',
      REDIS_URL: 'redis+sentinel://:hunter2@h:1',
      ID_SECRET: 'hunter2',
    },
  };
  const { code, stderr } = await breakwater(['serve'], bad);
  expect(code).toBe(1);
  for (const name of Object.keys(bad)) expect(stderr).toContain(`${name} must be`);
  expect(stderr).not.toContain('hunter2');
});

test('a database or a port that cannot be used stops start-up with the cause', async () => {
  const stack = await testStack({ nodes: 1 });
  const ascii = `${stack.database}_ascii`;
  await connect(stack.scope, databaseUrl(postgresPort, 'postgres', 'postgres')).unsafe(
    `create database ${ascii} owner app encoding 'SQL_ASCII' template template0`,
  );
  for (const [env, message] of [
    [{ NODE_ENV: 'production' }, 'DATABASE_URL is required'],
    [{ DATABASE_URL: databaseUrl(await freePort(), 'none') }, 'DATABASE_URL: connect ECONNREFUSED'],
    [{ DATABASE_URL: databaseUrl(postgresPort, ascii) }, 'needs UTF8'],
    [{ DATABASE_URL: stack.url, PORT: new URL(stack.nodes[0].url).port }, 'EADDRINUSE'],
  ]) {
    expect(await breakwater(['serve'], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
  }
});

test('every setting is documented', () => {
  const page = readFileSync('docs/reference/settings.md', 'utf8');
  expect(SETTING_NAMES.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
