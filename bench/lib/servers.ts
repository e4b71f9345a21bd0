import { ADMIN_TOKEN, range } from '../../test/support/client.js';
import { until } from '../../test/support/processes.js';
import { serve, startStack } from '../../test/support/stack.js';
import { insertShops } from './insert.js';
import { manyShops } from './requests.js';
import { shopOf } from './shops.js';

/** Breakwater's defaults, except that one client may make any number of requests. They are still counted. */
export const SETTINGS = { NODE_ENV: 'production', PORT: '0', ADMIN_TOKEN, RATE_LIMIT_REQUESTS: '2000000000' };

export async function stackOf(scope, postgres, shops) {
  const stack = await startStack(scope, postgres.port, { shops: 0 });
  await insertShops(stack.sql, shops, shopOf);
  await stack.sql`vacuum analyze shops`;
  return stack;
}

export const peerScript = (name) => new URL(`../peers/${name}.js`, import.meta.url).pathname;

export const urlsOf = ({ url, redis }) => ({ DATABASE_URL: url, REDIS_URL: redis.url });

/** Breakwater, or the peer of that name. Nothing stands between it and its servers. */
export async function startServer(scope, stack, peer, settings = {}) {
  const script = peer ? peerScript(peer) : stack.build;
  const server = await serve(scope, { ...SETTINGS, ...urlsOf(stack), ...settings }, script);
  server.process.exited.then((ending) => {
    const wasStopped = [0, 'SIGTERM', 'SIGKILL'].includes(ending);
    if (!wasStopped)
      console.error(`${peer ?? 'Breakwater'} ended with ${ending}:\n${server.process.stderr.slice(-2000)}`);
  });
  if (!peer)
    await until('the node to be ready', async () => (await server.http('/readyz')).status === 200, 120_000);
  return server;
}

/** That leaves them in Redis, and in its memory as far as they fit. */
export async function readEveryShop(server, shops) {
  const firstIds = range(0, shops / 200).map((page) => 1 + page * 200);
  const fill = async () => {
    for (let first = firstIds.pop(); first; first = firstIds.pop()) {
      const { status, text } = await server.post(manyShops(range(first, 200)).body);
      if (status !== 200) throw new Error(text);
    }
  };
  await Promise.all([fill(), fill()]);
}
