import { describe, expect, test } from 'vitest';
import { tlsFor } from '../../src/redis/tls.js';
import { parseRedisUrl } from '../../src/redis/url.js';
import { range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { freePort, until } from '../support/processes.js';
import { FaultProxy } from '../support/proxy.js';
import { startCluster, startRedis } from '../support/redis.js';
import { makeCertificate } from '../support/redis-certificate.js';
import { openLink } from '../support/redis-link.js';

const stack = await fileStack({ shops: 3000 });
const forName = makeCertificate(stack.scope, 'DNS:localhost');
const forAddress = makeCertificate(stack.scope, 'IP:127.0.0.1');

const startSentinelOf = (scope, port, config, security) =>
  startRedis(scope, [`sentinel monitor cache 127.0.0.1 ${port} 1`, ...config], ['--sentinel'], security);
const write = (link) => link.onKey('key', (redis, key) => redis.set(key, 'value'));

/** A proxy in front of a server, which sees the name in a TLS greeting. */
async function front(scope, server) {
  const proxy = Object.assign(await new FaultProxy(server.port).listen(scope), { sawName: false });
  proxy.onRequest(/localhost/, () => {
    proxy.sawName = true;
  });
  return proxy;
}

/** In each, the URL has one host, and all other servers are announced by address. */
const TOPOLOGIES = {
  async single(scope, certificate, host) {
    const server = await startRedis(scope, [], [], { certificate });
    const proxy = await front(scope, server);
    return { servers: [server], proxies: [proxy], url: `rediss://${host}:${proxy.port}` };
  },
  async Sentinel(scope, certificate, host) {
    const { servers, proxies } = await TOPOLOGIES.single(scope, certificate, host);
    const proxy = await front(scope, await startSentinelOf(scope, proxies[0].port, [], { certificate }));
    return { servers, proxies: [...proxies, proxy], url: `rediss+sentinel://${host}:${proxy.port}/cache` };
  },
  async Cluster(scope, certificate, host) {
    const { shards } = await startCluster(scope, [], { certificate });
    const proxies = await Promise.all(shards.map((shard) => front(scope, shard)));
    for (const [index, { client }] of shards.entries())
      await client.config('SET', 'cluster-announce-tls-port', proxies[index].port);
    await until('the ports to be announced', async () => {
      const slots = String(await shards[0].client.cluster('SLOTS'));
      return proxies.every(({ port }) => slots.includes(`,${port},`));
    });
    return { servers: shards, proxies, url: `rediss+cluster://${host}:${proxies[0].port}` };
  },
};

async function startNode(url, certificate) {
  const node = await stack.addNode({ REDIS_URL: url, NODE_EXTRA_CA_CERTS: certificate.file });
  testScope().defer(() => node.process.stop('SIGTERM'));
  return node;
}

async function expectCaching(node, servers) {
  let unread = 1;
  const reachesEveryServer = async () => {
    await node.names(range(20 * unread++, 20));
    return (await Promise.all(servers.map((server) => server.keyOf('cache:shop:*')))).every(Boolean);
  };
  await expect.poll(reachesEveryServer, { interval: 150 }).toBe(true);
}

describe('TLS', () => {
  test.each(Object.keys(TOPOLOGIES))(
    "%s: a host name's certificate is enough, and SNI is sent",
    async (kind) => {
      const { servers, proxies, url } = await TOPOLOGIES[kind](testScope(), forName, 'localhost');
      await expectCaching(await startNode(url, forName), servers);
      expect(proxies.filter((proxy) => !proxy.sawName)).toEqual([]);
    },
  );

  test("an address's certificate does for a URL with that address", async () => {
    const { servers, url } = await TOPOLOGIES.Sentinel(testScope(), forAddress, '127.0.0.1');
    await expectCaching(await startNode(url, forAddress), servers);
  });

  test('a certificate for another host is refused', async () => {
    const { servers, url } = await TOPOLOGIES.single(testScope(), forName, '127.0.0.1');
    const node = await startNode(url, forName);
    await node.process.printed(/does not match certificate/);
    expect([await node.name(1), await servers[0].client.dbsize()]).toEqual(['Shop 1', 0]);
  });

  test('a certificate from an unknown authority is refused', async () => {
    const scope = testScope();
    const link = openLink(scope, (await TOPOLOGIES.single(scope, forName, 'localhost')).url);
    await expect.poll(() => link.warnings.join()).toMatch(/self.signed/);
  });

  test.each([
    ['b.test', 'b.test', ['DNS:b.test']],
    ['c.test', 'c.test', ['DNS:c.test']],
    ['127.0.0.3', 'a.test', ['DNS:a.test', 'DNS:b.test', 'IP Address:127.0.0.3']],
  ])('in a group of a.test and b.test, %s is greeted as %s and may show %j', (host, greeting, accepted) => {
    const { servername, checkServerIdentity } = tlsFor(host, parseRedisUrl('rediss+cluster://a.test,b.test'));
    const shown = ['DNS:a.test', 'DNS:b.test', 'DNS:c.test', 'IP Address:127.0.0.3', 'IP Address:127.0.0.4'];
    expect(servername).toBe(greeting);
    expect(shown.filter((subjectaltname) => !checkServerIdentity(servername, { subjectaltname }))).toEqual(
      accepted,
    );
  });
});

const APP = 'user app on >secret ~* &* +@all';
const WATCHER = 'user watcher on >p@+/s ~* &* +@all';

test.each([
  ['no password', ':secret', '', undefined, []],
  ['no password, and the URL has a user', 'app:secret', '', undefined, []],
  ["the URL's password", ':secret', '', 'secret', []],
  ["the URL's password but not its user", 'app:secret', '', 'secret', []],
  ["the URL's user", 'app:secret', '', 'other', [APP]],
  ['their own password', 'app:secret', '?sentinelPassword=other', 'other', []],
  ['their own user', ':secret', '?sentinelUsername=watcher&sentinelPassword=p@+%2Fs', 'other', [WATCHER]],
])(
  'Sentinels with %s name the primary and can announce a failover',
  async (_title, login, query, password, users) => {
    const scope = testScope();
    const primary = await startRedis(scope, [APP], [], { password: 'secret' });
    const config = ['sentinel auth-pass cache secret', ...users];
    const sentinel = await startSentinelOf(scope, primary.port, config, { password });
    const link = openLink(scope, `redis+sentinel://${login}@127.0.0.1:${sentinel.port}/cache${query}`);
    await link.ready();
    await expect.poll(() => write(link)).toBe('OK');
    await expect.poll(() => sentinel.client.client('LIST')).toContain(' sub=1 ');
  },
);

test('a wrong password for the Sentinels is logged', async () => {
  const scope = testScope();
  const sentinel = await startSentinelOf(scope, await freePort(), [], { password: 'other' });
  const link = openLink(scope, `redis+sentinel://:secret@127.0.0.1:${sentinel.port}/cache`);
  await expect.poll(() => link.warnings.join()).toContain('WRONGPASS');
});

test.each([
  ['a write', write],
  ['a lock', (link) => link.lock(link.groupOf('key'), ['key'], 60_000)],
])(
  'when the primary is demoted and its address leads to the new one, %s follows it',
  async (_title, work) => {
    const scope = testScope();
    const [old, promoted] = [await startRedis(scope), await startRedis(scope)];
    const address = await new FaultProxy(old.port).listen(scope);
    const link = openLink(scope, `redis://127.0.0.1:${address.port}`);
    await until('a connection', () => link.connected);

    await old.client.replicaof('127.0.0.1', promoted.port);
    address.target = promoted.port;
    await expect.poll(() => work(link)).toBeDefined();
    expect(await promoted.keyOf('key')).toBeDefined();
  },
);
