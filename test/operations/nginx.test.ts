import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AS_ADMIN, Client, range } from '../support/client.js';
import { testStack } from '../support/fixtures.js';
import { freePort, launch, scratchFolder, until } from '../support/processes.js';
import { pathOf } from '../support/programs.js';

/** Runs the shipped config, with only its addresses and its cache folder changed. */
async function startNginx({ scope, nodes }) {
  const folder = scratchFolder(scope);
  chmodSync(folder, 0o755);
  const port = await freePort();
  const site = readFileSync('deploy/nginx.conf', 'utf8')
    .replace(/server node1:4000(.*)\n.*node2.*/, (_, options) =>
      nodes.map((node) => `server ${new URL(node.url).host}${options}`).join('\n'),
    )
    .replace('listen 8080', `listen 127.0.0.1:${port}`)
    .replace('/var/cache/nginx', folder);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((kind) => `${kind}_temp_path ${folder}/${kind};`)
    .join(' ');
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; pid ${folder}/pid; events {} http { access_log off; ${temporary} ${site} }`,
  );
  launch(scope, pathOf('nginx'), ['-e', 'stderr', '-c', join(folder, 'nginx.conf')], {
    stopSignal: 'SIGTERM',
  });

  const client = new Client(`http://127.0.0.1:${port}`);
  await until('nginx', () => client.http('/readyz').catch(() => {}));
  return client;
}

const QUERY = '{ shop(id: 1) { name } }';

test('by default nginx keeps nothing, passes on 304s and the client address, and hides /metrics', async () => {
  const stack = await testStack({
    nodes: 2,
    env: { TRUST_PROXY: '1', RATE_LIMIT: 'on', RATE_LIMIT_MISSING_IDS: '1' },
  });
  const nginx = await startNginx(stack);
  const { etag } = (await nginx.get(QUERY)).headers;
  expect((await nginx.get(QUERY, { 'if-none-match': etag })).status).toBe(304);
  await nginx.rename(1, 'new');
  expect((await nginx.get(QUERY)).data.shop.name).toBe('new');
  expect((await nginx.http('/metrics')).status).toBe(404);

  await nginx.query(`{ shops(ids: [${range(9000, 20)}]) { id } }`, {}, { 'x-forwarded-for': '203.0.113.1' });
  await expect
    .poll(async () => (await nginx.must('{ bans { client } }')).bans)
    .toEqual([{ client: '127.0.0.1' }]);
});

test("with HTTP_MAX_AGE nginx serves old anonymous answers, and never an admin's", async () => {
  const stack = await testStack({ nodes: 1, env: { HTTP_MAX_AGE: '1m' } });
  const nginx = await startNginx(stack);
  const query = '{ shop(id: 1) { name attributes } }';
  await nginx.must('mutation { updateShop(id: 1, input: { attributes: { private: 1 } }) { id } }');
  await nginx.get(query, AS_ADMIN);
  await nginx.get(query, { 'if-none-match': (await stack.nodes[0].get(query)).headers.etag });
  expect((await nginx.get(query)).data.shop).toEqual({ name: 'Shop 1', attributes: null });
  await nginx.rename(1, 'new');
  expect((await nginx.get(query)).data.shop).toEqual({ name: 'Shop 1', attributes: null });
  expect((await nginx.get(query, AS_ADMIN)).data.shop).toEqual({ name: 'new', attributes: { private: 1 } });
});

test('a rolling restart of 3 nodes under load loses no request, and repeats no write', async () => {
  const stack = await testStack();
  const ports = [await freePort(), await freePort(), await freePort()];
  const nodes = await Promise.all(ports.map((PORT) => stack.addNode({ PORT })));
  const nginx = await startNginx(stack);
  const counts = { reads: 0, writes: 0 };
  let restarting = true;

  const reader = async (id) => {
    for (; restarting; counts.reads++) expect(await nginx.name(id)).toBe(`Shop ${id}`);
  };
  const writer = async () => {
    for (; restarting; counts.writes++)
      await nginx.must('mutation { createShop(input: { name: "new" }) { id } }');
  };
  const restart = async () => {
    for (const [index, node] of nodes.entries()) {
      await until(
        'traffic on the node',
        async () => (await node.metric('request_duration_seconds_count')) > 100,
      );
      expect(await node.process.stop('SIGTERM')).toBe(0);
      await stack.addNode({ PORT: ports[index] });
    }
  };
  const stop = () => {
    restarting = false;
  };
  await Promise.all([...range(1, 16).map(reader), writer(), writer(), restart().finally(stop)]);
  expect(counts.reads).toBeGreaterThan(300);
  expect(await stack.sql`select count(*)::int from shops where name = 'new'`).toEqual([
    { count: counts.writes },
  ]);
});
