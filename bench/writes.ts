import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../test/support/client.js';
import { figure, median, percentile, printTable, timed } from './lib/measure.js';
import { stackOf, startServer } from './lib/servers.js';

/** What freshness costs: the time of a write, and of reads while a part has failed. */
export default async function benchWrites(scope, postgres) {
  const stack = await stackOf(scope, postgres, 10_000);
  const rows = [];
  const row = (title, times) =>
    rows.push([
      title,
      times.length,
      ...[median(times), percentile(times, 99), Math.max(...times)].map((ms) => figure(ms, 1)),
    ]);
  const each = async (ids, work) => {
    const times = [];
    for (const id of ids) times.push(await timed(() => work(id)));
    return times;
  };
  const nodes = [await startServer(scope, stack)];
  const [first] = nodes;
  const write = (id) => first.rename(id, String(Math.random()));
  const addNode = async () => nodes.push(await startServer(scope, stack));

  await each(range(1, 300), write);
  row('Write, 1 node', await each(range(1, 1000), write));
  await addNode();
  await addNode();
  await each(range(1, 300), write);
  row('Write, 3 nodes', await each(range(1, 1000), write));

  const showOnAnotherNode = async (id) => {
    await stack.sql`update shops set name = 'by SQL' where id = ${id}`;
    while ((await nodes[1].name(id)) !== 'by SQL');
  };
  await nodes[1].names(range(1, 300));
  row('Plain SQL, until a node serves it', await each(range(1, 300), showOnAnotherNode));

  const end = performance.now() + 5000;
  let written = 0;
  const writer = async (id) => {
    for (; performance.now() < end; written++) await nodes[id % 3].rename(id, String(Math.random()));
  };
  await Promise.all(range(1, 48).map(writer));

  await nodes.pop().process.stop();
  row('Write, just after a node was killed', await each(range(1, 10), write));

  await sleep(1000);
  stack.redis.freeze();
  row('Uncached read, from the moment Redis freezes', await each(range(5000, 1000), (id) => first.name(id)));

  printTable(['What', 'Samples', 'Median ms', 'p99 ms', 'Worst ms'], rows);
  console.log(`48 clients on 3 nodes: ${figure(written / 5)} writes a second`);
}
