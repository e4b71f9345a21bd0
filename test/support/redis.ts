import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { freePort, launch, scratchFolder, until } from './processes.js';
import { pathOf } from './programs.js';

/**
 * A private server, with a client for looking into it. It saves to disk only when told to.
 * With a `certificate` it speaks only TLS. `password` is that of its default user.
 */
export async function startRedis(scope, config = [], flags = [], { certificate, password } = {}) {
  const folder = scratchFolder(scope);
  const port = await freePort();
  const file = join(folder, 'redis.conf');
  const listening = certificate ? tlsConfig(port, certificate) : [`port ${port}`];
  const login = password ? [`requirepass ${password}`] : [];
  writeFileSync(file, [...listening, ...login, 'bind 127.0.0.1', `dir ${folder}`, ...config].join('\n'));
  const client = new Redis(port, '127.0.0.1', {
    password,
    tls: certificate && { ca: readFileSync(certificate.file), checkServerIdentity: () => undefined },
    lazyConnect: true,
    retryStrategy: () => 20,
    maxRetriesPerRequest: null,
  });
  client.on('error', () => {});

  let running;
  const server = {
    port,
    url: `redis://127.0.0.1:${port}`,
    client,
    async start() {
      running = launch(scope, pathOf('redis'), [file, ...(flags.length > 0 ? flags : ['--save', ''])]);
      await running.printed(/Ready to accept connections|Sentinel ID/);
    },
    kill: () => running.stop(),
    freeze: () => running.signal('SIGSTOP'),
    thaw: () => running.signal('SIGCONT'),
    async keyOf(suffix) {
      return (await client.keys(`*${suffix}`))[0];
    },
  };
  await server.start();
  scope.defer(() => client.disconnect());
  return server;
}

function tlsConfig(port, { file, keyFile }) {
  return [
    'port 0',
    `tls-port ${port}`,
    `tls-cert-file ${file}`,
    `tls-key-file ${keyFile}`,
    `tls-ca-cert-file ${file}`,
    'tls-auth-clients no',
    'tls-replication yes',
    'tls-cluster yes',
  ];
}

export async function startSentinel(scope) {
  const primary = await startRedis(scope, ['repl-diskless-sync-delay 0']);
  const replica = await startRedis(scope, [`replicaof 127.0.0.1 ${primary.port}`]);
  await until('the replica to connect', async () =>
    /master_link_status:up/.test(await replica.client.info('replication')),
  );
  const config = [
    `sentinel monitor cache 127.0.0.1 ${primary.port} 1`,
    'sentinel down-after-milliseconds cache 1000',
  ];
  const sentinel = await startRedis(scope, config, ['--sentinel']);
  await until('the sentinel to know the replica', async () =>
    /master-link-status,ok/.test(String(await sentinel.client.call('sentinel', 'replicas', 'cache'))),
  );
  return { primary, replica, url: `redis+sentinel://127.0.0.1:${sentinel.port}/cache` };
}

export async function startCluster(scope, config = [], security = {}) {
  const shards = [];
  for (const index of [0, 1, 2]) {
    const busPort = await freePort();
    const shard = await startRedis(
      scope,
      ['cluster-enabled yes', `cluster-port ${busPort}`, ...config],
      [],
      security,
    );
    const slot = (third) => Math.floor((16_384 * third) / 3);
    await shard.client.call('cluster', 'addslotsrange', slot(index), slot(index + 1) - 1);
    for (const other of shards) await other.client.call('cluster', 'meet', '127.0.0.1', shard.port, busPort);
    shards.push(shard);
  }
  for (const { client } of shards)
    await until('the cluster to form', async () => /cluster_state:ok/.test(await client.cluster('INFO')));
  return { shards, url: `redis+cluster://${shards.map(({ port }) => `127.0.0.1:${port}`).join(',')}` };
}
