import { setTimeout as sleep } from 'node:timers/promises';
import { INDEX_READ, SHOP_LOAD } from '../support/postgres-proxy.js';

const during = async (ms, end) => {
  await sleep(ms);
  await end();
};

function cutFor(ms, proxy) {
  proxy.cut();
  return during(ms, () => proxy.mend());
}

/** Each fault strikes for `ms`, and is over when it resolves. */
export const FAULTS = {
  'slow follower': ({ node, ms }) => during(ms, node.toPostgres.slowDown(/breakwater\.sync/, 50)),
  'slow fills': ({ node, ms }) =>
    during(
      ms,
      node.toPostgres.on(SHOP_LOAD, (link) => setTimeout(link.hold('down'), 50)),
    ),
  'slow index': ({ node, ms }) =>
    during(
      ms,
      node.toPostgres.on(INDEX_READ, (link) => setTimeout(link.hold('down'), 80)),
    ),
  'stalled follower': async ({ node, ms }) => {
    for (const link of node.toPostgres.followerLinks()) link.hold('up', 'down');
    await sleep(ms);
  },
  'node cut off from Postgres': ({ node, ms }) => cutFor(ms, node.toPostgres),
  'node cut off from Redis': ({ node, ms }) => cutFor(ms, node.toRedis),
  'node paused': ({ node, ms }) => {
    node.process.signal('SIGSTOP');
    return during(ms, () => node.process.signal('SIGCONT'));
  },
  'node killed': async ({ stack, node }) => {
    node.killed = true;
    stack.nodes.splice(stack.nodes.indexOf(node), 1);
    await node.process.stop();
    await stack.addNode();
  },
  'Redis flushed': ({ stack }) => stack.redis.client.flushall(),
  'Redis frozen': ({ stack: { redis }, ms }) => {
    redis.freeze();
    return during(ms, redis.thaw);
  },
  'Redis rolled back': async ({ stack: { redis }, ms }) => {
    await redis.client.save();
    await during(ms, redis.kill);
    await redis.start();
  },
  'log pruned': ({ stack }) => stack.sql`select breakwater.prune('0')`,
  'table rewritten': ({ stack }) => stack.sql`vacuum full categories`,
  'Postgres crashed': ({ postgres }) => postgres.crash().then(postgres.start),
};
