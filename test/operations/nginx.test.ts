import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { AS_ADMIN, range } from '../support/client.js';
import { startDns } from '../support/dns.js';
import { fileStack, testScope, testStack } from '../support/fixtures.js';
import { liveClient } from '../support/live.js';
import { IMAGE_MAIN, startNginx } from '../support/nginx.js';
import { freePort, until } from '../support/processes.js';

const [, SHUTDOWN_NOTICE] = /SHUTDOWN_NOTICE: (\w+)/.exec(readFileSync('deploy/compose.yaml', 'utf8'));
const loopback = (count) => range(1, count).map((n) => `127.0.0.${n}`);

/** As in the compose file: each node has an address of its own, and one name has them all. */
async function deploy(count, env = {}, start = testStack) {
  const port = await freePort();
  const stack = await start({ env: { TRUST_PROXY: '1', SHUTDOWN_NOTICE, PORT: port, ...env } });
  const dns = await startDns(stack.scope, loopback(count));
  const nodes = await Promise.all(dns.addresses.map((HOST) => stack.addNode({ HOST })));
  return { stack, dns, nodes, nginx: await startNginx(stack.scope, { dns, port }) };
}

const caching = await deploy(1, { HTTP_MAX_AGE: '1m' }, fileStack);

const QUERY = '{ shop(id: 1) { name } }';

test('by default nginx keeps nothing, passes on 304s and the client address, and hides /metrics', async () => {
  const { nginx } = await deploy(2, { RATE_LIMIT: 'on', RATE_LIMIT_MISSING_IDS: '1' });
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
  const { stack, nginx } = caching;
  const query = '{ shop(id: 1) { name attributes } }';
  await nginx.must('mutation { updateShop(id: 1, input: { attributes: { private: 1 } }) { id } }');
  await nginx.get(query, AS_ADMIN);
  await nginx.get(query, { 'if-none-match': (await stack.nodes[0].get(query)).headers.etag });
  expect((await nginx.get(query)).data.shop).toEqual({ name: 'Shop 1', attributes: null });
  await nginx.rename(1, 'new');
  expect((await nginx.get(query)).data.shop).toEqual({ name: 'Shop 1', attributes: null });
  expect((await nginx.get(query, AS_ADMIN)).data.shop).toEqual({ name: 'new', attributes: { private: 1 } });
});

test('a GET passes up to the length that a node takes, and a longer one is told to use POST', async () => {
  const { nginx, nodes } = caching;
  const get = (server, length, headers) =>
    server.http(`/graphql?query={__typename}&x=`.padEnd(length, 'x'), {
      headers: { 'apollo-require-preflight': '1', ...headers },
    });
  // A buffer that is too small fails only the few lengths that nearly fill it, as these do the default one.
  for (const length of [...range(320, 50).map((tens) => tens * 10), 8200, 16_100, 16_100])
    for (const headers of [{}, AS_ADMIN])
      expect((await get(nginx, length, headers)).data).toEqual({ __typename: 'Query' });
  expect((await get(nginx, 100, { cookie: 'x'.repeat(16_000) })).status).toBe(200);
  expect([(await get(nodes[0], 16_350)).status, (await get(nginx, 16_350)).status]).toEqual([431, 431]);

  const refused = [await get(nginx, 17_000), await get(nginx, 100, { cookie: 'x'.repeat(17_000) })];
  expect(refused.map(({ status, json }) => [status, json.errors[0].extensions.limit])).toEqual([
    [414, 'head'],
    [431, 'head'],
  ]);
});

test('every answer varies by Accept-Encoding, compressed or not, and keeps what else it varies by', async () => {
  const { nginx } = caching;
  const plain = await nginx.get(QUERY);
  const unchanged = await nginx.get(QUERY, { 'if-none-match': plain.headers.etag });
  const compressed = await fetch(`${nginx.url}/graphql?query=${QUERY}`, {
    headers: { 'apollo-require-preflight': '1', ...AS_ADMIN },
  });
  expect([unchanged.status, compressed.headers.get('content-encoding')]).toEqual([304, 'gzip']);
  for (const vary of [plain.headers.vary, unchanged.headers.vary, compressed.headers.get('vary')])
    expect(vary).toMatch(/authorization.*Accept-Encoding/);
});

test('an answer that a node has compressed is stored, revalidated, and given only to clients that accept it', async () => {
  const { nginx } = caching;
  const query = `{ shops(ids: [${range(1, 200)}]) { id name } }`;
  const gzip = { 'accept-encoding': 'gzip' };
  for (const _ of range(0, 2)) {
    const [compressed, plain] = [await nginx.get(query, gzip), await nginx.get(query)];
    expect(compressed.headers).toMatchObject({
      'content-encoding': 'gzip',
      etag: expect.stringMatching(/-gzip"$/),
    });
    expect([plain.headers['content-encoding'], plain.text]).toEqual([undefined, compressed.text]);
    expect((await nginx.get(query, { ...gzip, 'if-none-match': compressed.headers.etag })).status).toBe(304);
  }
});

test.each([
  ["the installed package's", undefined],
  ["the image's", IMAGE_MAIN],
])(
  'under %s nginx.conf it starts before any node has an address, and finds the first',
  async (_title, main) => {
    const scope = testScope();
    const { dns, port } = await standIns(scope, [() => {}]);
    const addresses = dns.addresses.splice(0);
    const nginx = await startNginx(scope, { dns, port }, main);
    expect((await nginx.admin(QUERY)).status).toBe(502);
    dns.addresses = addresses;
    await expect.poll(async () => (await nginx.admin(QUERY)).status).toBe(200);
  },
);

/** Servers that misbehave at a chosen moment, as no real node can be made to. Each answers unless it has already. */
async function standIns(scope, behaviours) {
  const port = await freePort();
  const dns = await startDns(scope, loopback(behaviours.length));
  const posts = [];
  for (const [index, behave] of behaviours.entries()) {
    const server = createServer((req, res) => {
      if (req.method === 'POST') posts.push(index);
      behave(req, res, server);
      res.end();
    });
    await once(server.listen(port, dns.addresses[index]), 'listening');
    scope.defer(() => server.close());
  }
  return { dns, port, posts, fixed: dns.addresses.map((address) => `${address}:${port}`) };
}

const dieOnPost = (req) => req.method === 'POST' && req.socket.destroy();
const notReady = (req, res) => req.url === '/readyz' && res.writeHead(503);

test.each(['by name', 'at fixed addresses'])(
  'when nodes %s die with a request, only one without a token is repeated',
  async (kind) => {
    const scope = testScope();
    const { dns, port, fixed, posts } = await standIns(scope, [dieOnPost, dieOnPost]);
    const nginx = await startNginx(scope, kind === 'by name' ? { dns, port } : { fixed });
    expect([(await nginx.admin(QUERY)).status, posts.splice(0).length]).toEqual([502, 1]);
    expect([(await nginx.query(QUERY)).status, posts.length]).toEqual([502, 2]);
  },
);

test.each([
  ['avoids a node that has given notice', [notReady, () => {}], [1]],
  ['reaches a node when none is ready', [notReady], [0]],
  ['goes on when its node closes before it is sent', [(_req, _res, server) => server.close(), notReady], [1]],
])('a request with a token %s', async (_title, behaviours, reached) => {
  const scope = testScope();
  const { dns, port, posts } = await standIns(scope, behaviours);
  const nginx = await startNginx(scope, { dns, port });
  for (const _ of range(0, 20)) expect((await nginx.admin(QUERY)).status).toBe(200);
  expect([...new Set(posts)]).toEqual(reached);
});

const hasTraffic = (node) =>
  until('traffic on the node', async () => (await node.metric('request_duration_seconds_count')) > 100);

async function expectNothingLostOrRepeated(stack, nginx, restart) {
  const counts = { reads: 0, writes: 0 };
  let restarting = true;
  const reader = async (id) => {
    for (; restarting; counts.reads++) expect(await nginx.name(id)).toBe(`Shop ${id}`);
  };
  const writer = async () => {
    for (; restarting; counts.writes++)
      await nginx.must('mutation { createShop(input: { name: "new" }) { id } }');
  };
  const stop = () => {
    restarting = false;
  };
  const subscriber = liveClient(stack.scope, nginx, { headers: { origin: nginx.url }, reconnects: true });
  const live = subscriber.subscribe('subscription { searchShops(filter: { text: "new" }) { totalCount } }');
  await live.next();
  await Promise.all([...range(1, 16).map(reader), writer(), writer(), restart().finally(stop)]);
  expect(counts.reads).toBeGreaterThan(200);
  expect(await stack.sql`select count(*)::int from shops where name = 'new'`).toEqual([
    { count: counts.writes },
  ]);
  await live.reaches({ searchShops: { totalCount: counts.writes } });
  const seen = live.answers.map(({ data }) => data.searchShops.totalCount);
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(subscriber.closings).toContain(1012);
}

test('a rolling restart under load that moves every node to a new address loses no request or subscriber, and repeats no write', async () => {
  const { stack, dns, nodes, nginx } = await deploy(2);
  await expectNothingLostOrRepeated(stack, nginx, async () => {
    for (const [index, node] of nodes.entries()) {
      await hasTraffic(node);
      expect(await node.process.stop('SIGTERM')).toBe(0);
      // As in Docker, the name has the new address before anything listens there.
      dns.addresses[index] = `127.0.0.${index + 3}`;
      await stack.addNode({ HOST: dns.addresses[index] });
    }
    await hasTraffic(stack.nodes.at(-1));
  });
});

test('a rolling restart of 3 nodes at fixed addresses does the same, with no DNS', async () => {
  const stack = await testStack();
  const ports = [await freePort(), await freePort(), await freePort()];
  const nodes = await Promise.all(ports.map((PORT) => stack.addNode({ PORT })));
  const nginx = await startNginx(stack.scope, { fixed: ports.map((port) => `127.0.0.1:${port}`) });
  await expectNothingLostOrRepeated(stack, nginx, async () => {
    for (const [index, node] of nodes.entries()) {
      await hasTraffic(node);
      expect(await node.process.stop('SIGTERM')).toBe(0);
      await stack.addNode({ PORT: ports[index] });
    }
  });
});
