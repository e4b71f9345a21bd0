import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { eq } from 'drizzle-orm';
import { install } from '../dist/cache/index.js';
import { range } from '../test/support/client.js';
import { Scope } from '../test/support/processes.js';
import { startStack } from '../test/support/stack.js';
import { CACHES, openDb, posts } from './lib/caches.js';
import { cpuOf, figure, median, printTable, sum, timed } from './lib/measure.js';

const ROUNDS = 5;
const BATCHES = 300;
const ROWS = 100 * BATCHES * (ROUNDS + 1);
const WARM_READS = 100_000;
const NAMES = Object.keys(CACHES);

/** The library against BentoCache, on the same rows, driver, Postgres and Redis. */
export default async function benchLibrary(scope, postgres) {
  const stack = await startStack(scope, postgres.port, { shops: 0, template: 'template0' });
  await stack.sql.unsafe(`create table posts as
      select n as id, n % 1000 as author_id, 'post-' || n as slug, 'The title of post ' || n as title,
        repeat(md5(n::text), 6) as body, 0 as version, to_timestamp(n) as created_at from generate_series(1, ${ROWS}) n;
    alter table posts add primary key (id); analyze posts`);
  const db = openDb(scope, stack.url);
  await install(db, { posts });

  const servers = [
    Number.parseInt(readFileSync(`${postgres.data}/postmaster.pid`, 'utf8'), 10),
    Number(/process_id:(\d+)/.exec(await stack.redis.client.info('server'))[1]),
  ];
  const serverCpu = () => sum(servers.map(cpuOf));
  /** Gives `work` new nodes of one cache, over an empty Redis. */
  async function withNodes(name, count, work) {
    const own = new Scope();
    await stack.redis.client.flushall();
    const nodes = [];
    for (const _ of range(0, count)) nodes.push(await CACHES[name](own, stack, { isShared: count > 2 }));
    return work(nodes).finally(() => own.close());
  }

  const costs = {};
  for (const name of NAMES) {
    costs[name] = await withNodes(name, 2, async (nodes) => {
      const rounds = [];
      for (const round of range(0, ROUNDS + 1)) rounds.push(await measureCosts(nodes, round, serverCpu));
      // The first round warms the compiler.
      return rounds.slice(1);
    });
  }
  for (const kind of ['cpu', 'elapsed']) printCosts(costs, kind);

  const results = [];
  for (const name of NAMES) {
    results.push({
      ...(await withNodes(name, 3, (nodes) => countStaleReads(nodes, db))),
      'Queries for 300 reads of a cold key on three nodes': await withNodes(name, 3, countStampede),
      'Queries for 10,000 missing ids': await withNodes(name, 1, countMissing),
    });
  }
  printTable(
    ['', ...NAMES],
    Object.keys(results[0]).map((title) => [title, ...results.map((each) => each[title])]),
  );
}

/** The median round, and for a peer its ratio to Breakwater in the same round: median, lowest and highest. */
function printCosts(costs, kind) {
  const rows = Object.keys(costs.Breakwater[0]).map((title) => {
    const [own, ...peers] = NAMES.map((name) => costs[name].map((round) => round[title][kind]));
    const shown = (rounds) => figure(median(rounds), median(rounds) < 100 ? 1 : 0);
    const withRatio = (peer) => {
      const ratios = peer.map((cost, round) => cost / own[round]);
      const [middle, low, high] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((each) =>
        figure(each, 1),
      );
      return `${shown(peer)}, ${middle}× (${low}–${high})`;
    };
    return [title, shown(own), ...peers.map(withRatio)];
  });
  printTable([`µs of a request, ${kind}`, ...NAMES], rows);
}

/** Each round has rows of its own. Memory is full from about the fourth. */
async function measureCosts([first, second], round, serverCpu) {
  async function perRequest(requests, work) {
    const [servers, own] = [serverCpu(), process.cpuUsage()];
    const ms = await timed(work);
    const cpu = sum(Object.values(process.cpuUsage(own))) + serverCpu() - servers;
    return { cpu: cpu / requests, elapsed: (1000 * ms) / requests };
  }
  const readAll = async (node) => {
    for (const batch of range(round * BATCHES, BATCHES)) {
      const rows = await Promise.all(range(1 + 100 * batch, 100).map(node.request()));
      assert.equal(rows[99].createdAt.getTime(), 1000 * (100 * batch + 100));
    }
  };
  const cold = await perRequest(BATCHES, () => readAll(first));
  const coldQueries = first.queries();
  const fromRedis = await perRequest(BATCHES, () => readAll(second));
  const warm = await perRequest(WARM_READS, async () => {
    for (let count = 0; count < WARM_READS; count++) {
      assert((await first.request()(7)).id === 7);
      // A server's timers and sockets get their turns.
      if (count % 1000 === 0) await nextTurn();
    }
  });
  assert.deepEqual([first.queries(), second.queries()], [coldQueries, 0]);
  return { 'One warm key': warm, '100 keys from Redis': fromRedis, '100 cold keys': cold };
}

/** A read is stale if it gives an older version than one whose write had answered before the read began. */
async function countStaleReads(nodes, db) {
  await db.update(posts).set({ version: 0 }).where(eq(posts.id, 1));
  await nodes[0].afterWrite(1);
  const tally = { reads: 0, stale: 0, answered: 0, isOver: false };
  const readers = nodes.map(async (node) => {
    for (; !tally.isOver; await sleep(1)) {
      const { answered } = tally;
      if ((await node.request()(1)).version < answered) tally.stale++;
      tally.reads++;
    }
  });
  const waits = [];
  for (const version of range(1, 1000)) {
    await db.update(posts).set({ version }).where(eq(posts.id, 1));
    waits.push(await timed(() => nodes[0].afterWrite(1)));
    tally.answered = version;
  }
  tally.isOver = true;
  await Promise.all(readers);
  return {
    'Stale reads on three nodes during 1,000 writes': `${figure(tally.stale)} of ${figure(tally.reads)}`,
    'Median ms that a write waits after its commit': figure(median(waits), 1),
  };
}

/** The mean over 100 keys. */
async function countStampede(nodes) {
  for (const id of range(1, 100))
    await Promise.all(range(0, 300).map((index) => nodes[index % 3].request()(id)));
  return figure(sum(nodes.map((node) => node.queries())) / 100, 1);
}

async function countMissing([node]) {
  for (const id of range(ROWS + 1, 10_000)) assert.equal(await node.request()(id), null);
  return figure(node.queries());
}
