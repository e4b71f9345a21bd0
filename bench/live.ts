import { deepStrictEqual } from 'node:assert';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { range } from '../test/support/client.js';
import { scratchFolder } from '../test/support/processes.js';
import { seeded } from '../test/support/random.js';
import { startStack } from '../test/support/stack.js';
import { awayFrom, clusteredShopOf } from './lib/clustered-shops.js';
import { insertShops } from './lib/insert.js';
import { applyLoad } from './lib/load.js';
import { cpuOf, figure, median, memoryOf, percentile, printTable, sum, timed } from './lib/measure.js';
import { profile, profiledTo } from './lib/profile.js';
import { post } from './lib/requests.js';
import { startServer } from './lib/servers.js';
import { subscribeAll } from './lib/subscribers.js';

const FIELDS = 'id name address location { latitude longitude } rating soldCount';
const SHOP = `($id: ID!) { shop(id: $id) { ${FIELDS} } }`;
const SEARCH = `($filter: ShopFilter) { searchShops(filter: $filter) { edges { distanceMeters node { ${FIELDS} } } } }`;
const UPDATE = 'mutation ($id: ID!, $input: UpdateShopInput!) { updateShop(id: $id, input: $input) { id } }';

/** Each makes the filter of a search from a shop. */
const SEARCHES = {
  near: ({ location }, random) => ({ near: awayFrom(location, 500, random) }),
  city: ({ city, categories }) => ({ city, categoryId: categories[0].id }),
  typed: ({ name }) => ({ query: name }),
};

/** Returns a function that gives the share of all cores that has been in use since. Near 1, times say little about the node. */
function watchBusy() {
  const idle = () => sum(cpus().map(({ times }) => times.idle)) / cpus().length;
  const [before, start] = [idle(), performance.now()];
  return () => 1 - (idle() - before) / (performance.now() - start);
}

/**
 * Subscriptions on one node, half to shops and half to searches, and writes on another. Each write changes a
 * shop that has a subscriber, and every tenth moves it. Writes and reads are also timed before anyone subscribes.
 */
export default async function benchLive(scope, postgres, args) {
  const counts = { shops: 200_000, subscriptions: 20_000, connections: 10_000, writes: 200, seconds: 10 };
  const { values } = parseArgs({
    args,
    options: {
      ...Object.fromEntries(Object.keys(counts).map((name) => [name, { type: 'string' }])),
      searches: { type: 'string', default: 'near' },
      profile: { type: 'boolean' },
    },
  });
  const [shops, subscriptions, connections, perSecond, seconds] = Object.entries(counts).map(
    ([name, usual]) => Number(values[name] ?? usual),
  );
  const stack = await startStack(scope, postgres.port, { shops: 0 });
  await insertShops(stack.sql, shops, clusteredShopOf);
  await stack.sql`vacuum analyze shops`;
  const file = join(scratchFolder(scope), 'live.cpuprofile');
  const [node, writer] = await Promise.all([
    startServer(scope, stack, undefined, { RATE_LIMIT: 'off', ...(values.profile && profiledTo(file)) }),
    startServer(scope, stack),
  ]);
  const { pid } = node.process;

  const random = seeded(1);
  const anyId = () => 1 + random.below(shops);
  const watched = range(0, subscriptions / 2).map(anyId);
  const operations = [
    ...watched.map((id) => [SHOP, { id }]),
    ...watched.map(() => [SEARCH, { filter: SEARCHES[values.searches](clusteredShopOf(anyId()), random) }]),
  ].map(([text, variables]) => ({ text, query: `subscription ${text}`, variables }));

  /** By the number that a write puts in `soldCount`. */
  const sentAt = [];
  let [delays, firstTicket] = [[], 0];
  function onChange(text, before) {
    const now = performance.now();
    const tickets = Array.from(text.matchAll(/"soldCount":(\d+)/g), ([, ticket]) => Number(ticket));
    const isNew = (ticket) => ticket >= firstTicket && !before.includes(`"soldCount":${ticket}}`);
    // Another shop's move can bring in one that was written long ago. That shows in which shops are listed.
    const shopsIn = (answer) => String(answer.match(/"id":"\d+"/g).sort());
    const news = tickets.filter(isNew);
    if (shopsIn(text) === shopsIn(before)) for (const ticket of news) delays.push(now - sentAt[ticket]);
  }

  /** Writes leave on time, whether or not earlier ones have answered. */
  async function writeFor(duration) {
    const [start, writes] = [performance.now(), []];
    for (const count of range(0, duration * perSecond)) {
      const wait = start + (1000 * count) / perSecond - performance.now();
      if (wait > 0) await sleep(wait);
      const id = random.pick(watched);
      const input = { soldCount: sentAt.push(performance.now()) - 1 };
      if (count % 10 === 0) input.location = awayFrom(clusteredShopOf(id).location, 1000, random);
      writes.push(timed(() => writer.must(UPDATE, { id, input })));
    }
    return Promise.all(writes);
  }

  async function shareOfCore(work) {
    const before = cpuOf(pid);
    const ms = await timed(work);
    return figure((cpuOf(pid) - before) / ms / 10);
  }

  const read = () => post(`query ${SHOP}`, `{"id":${random.pick(watched)}}`, { keep() {} });
  async function measure() {
    await Promise.all([writeFor(3), applyLoad(node.url, read, 1)]);
    const idle = await shareOfCore(() => sleep(2000));
    [delays, firstTicket] = [[], sentAt.length];
    let writes;
    const machineBusy = watchBusy();
    const busy = await shareOfCore(async () => {
      writes = await writeFor(seconds);
    });
    const [arrivals, machine] = [delays.splice(0), machineBusy()];
    const [reads] = await Promise.all([applyLoad(node.url, read, seconds / 2), writeFor(seconds / 2)]);
    const spread = (times) =>
      times.length > 0 ? `${figure(median(times), 1)}, ${figure(percentile(times, 99), 1)}` : '';
    return {
      'Idle, % of a core': idle,
      [`With ${perSecond} writes a second, % of a core`]: busy,
      'The whole machine meanwhile, % busy': figure(100 * machine),
      'Changes that arrived': figure(arrivals.length),
      'From sending a write to its arrival, ms at p50 and p99': spread(arrivals),
      'A write, ms at p50 and p99': spread(writes),
      'Reads a second, beside the writes': figure(reads.length / (seconds / 2)),
      'Peak MB': figure(memoryOf(pid)),
    };
  }

  await applyLoad(node.url, read, 2);
  const without = await measure();
  const before = cpuOf(pid);
  const ms = await timed(() => subscribeAll(scope, node, operations, connections, onChange));
  console.log(
    `Subscribing took ${figure(ms / 1000, 1)} s, and ${figure((cpuOf(pid) - before) / 1e6, 1)} s of the node's CPU.`,
  );
  const withAll = await measure();
  if (values.profile) await profile(node, file, () => writeFor(seconds));
  printTable(
    ['The node with subscribers', 'None', `${figure(subscriptions)} on ${figure(connections)} connections`],
    Object.keys(without).map((what) => [what, without[what], withAll[what]]),
  );

  await sleep(1000);
  const sample = operations.filter(() => random.chance(0.1));
  for (const { text, variables, last } of sample)
    deepStrictEqual(JSON.parse(last).payload.data, await writer.read(`query ${text}`, variables));
  console.log(`The last answers of ${figure(sample.length)} subscriptions were those of their queries.`);
}
