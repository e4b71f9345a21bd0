import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, Command } from 'commander';
import { range } from '../test/support/client.js';
import { asSuperuser, connect, createDatabase, databaseUrl } from '../test/support/postgres.js';
import { Scope, until } from '../test/support/processes.js';
import { seeded } from '../test/support/random.js';
import { startRedis } from '../test/support/redis.js';
import { CLI, serve } from '../test/support/stack.js';
import { clusteredShopOf } from './lib/clustered-shops.js';
import { breakwaterDatabase, keepDataIn } from './lib/databases.js';
import { applyLoad } from './lib/load.js';
import { documentOf, keystroke, moveOfMap, requestsOfView } from './lib/locator-requests.js';
import { figure, median, memoryOf, percentile, printTable, timed } from './lib/measure.js';
import { FILTERS, search } from './lib/searches.js';
import { SETTINGS, startServer, urlsOf } from './lib/servers.js';
import { zipf } from './lib/skew.js';
import { anyTyped, TYPED } from './lib/typing.js';

const random = seeded(14);
const WORLD = { south: -85, west: -180, north: 85, east: 180 };
const NOW = '2026-07-08T17:00:00.000Z';

/** What the locator asks when it opens. */
const FIRST_VIEW = requestsOfView({ bounds: WORLD, zoom: 2 }).map(documentOf);
const openLocator = (node) => Promise.all(FIRST_VIEW.map((request) => node.read(...request)));

const IN_WORLD = 'bounds: { south: -90, west: -180, north: 90, east: 180 }';
const CLUSTER = '{ count location { latitude longitude } bounds { south west north east } shop { id name } }';
const FACETS =
  'totalCount facets { categories { category { name } count } cities { value count } regions { value count } }';
const anyMinute = () => `openAt: "${new Date(Date.parse(NOW) + 60_000 * random.below(1e6)).toISOString()}"`;
/** Twenty different words, each a typo or two from one that many shops have, so that none ends the search early. */
const longTyped = () =>
  range(0, 20)
    .map((n) => `categor${'abcdefghijklmnopqrst'[n]}${random.pick([...'yuvw'])}`)
    .join(' ');

/** The searches that give the event loop the most to do. */
const LARGEST = {
  "The world's clusters": () => `{ shopClusters(${IN_WORLD}, zoom: 22) ${CLUSTER} }`,
  'The same, of open shops': () =>
    `{ shopClusters(${IN_WORLD}, zoom: 12, filter: { ${anyMinute()} }) ${CLUSTER} }`,
  "The world's facets": () => `{ searchShops(filter: { ${IN_WORLD} }) { ${FACETS} } }`,
  'A count of names with an "a"': () => '{ searchShops(filter: { text: "a" }) { totalCount } }',
  'Places that begin with "1"': () => '{ places(query: "1", first: 50) { name } }',
  '190 counts of open shops': () =>
    `{ ${range(0, 190).map((n) => `a${n}: searchShops(filter: { ${anyMinute()} }, first: 0) { totalCount }`)} }`,
  '190 typed searches of 20 long words': () =>
    `{ ${range(0, 190).map((n) => `a${n}: searchShops(filter: { query: "${longTyped()}" }, first: 0) { totalCount }`)} }`,
};

/** Runs `ask` again and again while `work` lasts. Gives the longest that it took, and how often it failed. */
async function beside(work, ask, askers = 1) {
  let isOver = false;
  const [times, failures] = [[], []];
  const asking = range(0, askers).map(async () => {
    while (!isOver) times.push(await timed(() => ask().catch((error) => failures.push(error))));
  });
  const ms = await timed(work);
  isOver = true;
  await Promise.all(asking);
  if (failures.length > 0) console.log(String(failures[0]).slice(0, 300));
  return {
    ms,
    asked: times.length,
    failed: failures.length,
    p99: percentile(times, 99),
    worst: percentile(times, 100),
  };
}

const moveMap = (node, shops) => () => node.read(...documentOf(moveOfMap(1 + random.below(shops), random)));
const trivially = (node) => () => node.read('{ __typename }');

/** Each is given a function that starts a node on a copy of the shops, and prints a table. */
const PARTS = {
  async start({ scope, side, shops }) {
    const rows = [];
    for (const SEARCH of ['on', 'on', 'on', 'off']) {
      const [own, start] = [new Scope(), performance.now()];
      scope.defer(() => own.close());
      const node = await serve(own, { ...SETTINGS, ...urlsOf(side), SEARCH });
      await node.name(1);
      const listening = performance.now() - start;
      const isReady = () => sleep(40).then(async () => (await node.http('/readyz')).status === 200);
      const lookups = await beside(
        () => until('the node to be ready', isReady, 120_000),
        () => sleep(20).then(() => node.name(1 + random.below(shops))),
      );
      const ready = performance.now() - start;
      const visits = [];
      for (const _ of SEARCH === 'on' ? [1, 2] : []) visits.push(await timed(() => openLocator(node)));
      const peak = memoryOf(node.process.pid);
      // V8 gives back what loading took when it has been idle for a while.
      if (rows.length >= 2) await sleep(20_000);
      const memory = [peak, rows.length >= 2 ? memoryOf(node.process.pid, 'VmRSS') : undefined];
      const figures = [listening, ready, lookups.worst - 20, lookups.failed, visits[0], visits[1], ...memory];
      rows.push([SEARCH, ...figures.map((each) => (each === undefined ? '' : figure(each)))]);
      await node.process.stop('SIGTERM');
    }
    const times = [
      'First lookup ms',
      'Ready ms',
      'Slowest lookup meanwhile',
      'Failed',
      'First visitor ms',
      'Second',
    ];
    printTable(['SEARCH', ...times, 'Peak MB', 'MB at rest'], rows);
  },

  async typed({ start, shops }) {
    const node = await start();
    const times = Object.fromEntries(Object.keys(TYPED).map((kind) => [kind, []]));
    // The first rounds warm up the code.
    for (let round = -100; round < 300; round++) {
      for (const [kind, filterOf] of Object.entries(TYPED)) {
        const { query, variables } = search(filterOf(clusteredShopOf(1 + random.below(shops)), random), {});
        const ms = await timed(() => node.read(query, JSON.parse(variables)));
        if (round >= 0) times[kind].push(ms);
      }
    }
    printTable(
      ['Typed', 'Median ms', 'p99 ms'],
      Object.entries(times).map(([kind, each]) => [
        kind,
        figure(median(each), 1),
        figure(percentile(each, 99), 1),
      ]),
    );
  },

  async largest({ start, sql }) {
    await sql`insert into categories (name) select 'Category of kind ' || md5(n::text) from generate_series(41, 1000) n`;
    const node = await start();
    const rows = [];
    for (const [title, make] of Object.entries(LARGEST)) {
      const rounds = [];
      for (const round of range(0, 4)) {
        // Parsing a large answer here would hold up the other requests.
        const send = async () => {
          const body = JSON.stringify({ query: `# ${round}\n${make()}` });
          const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body };
          const text = await (await fetch(`${node.url}/graphql`, options)).text();
          if (text.includes('"errors":')) console.log(`${title} got ${text.slice(0, 200)}`);
        };
        rounds.push(await beside(send, trivially(node)));
      }
      rows.push([
        title,
        ...[rounds[0].ms, rounds[3].ms, rounds[0].worst, rounds[3].worst].map((ms) => figure(ms)),
      ]);
    }
    printTable(['Request', 'First ms', 'Fourth ms', "Another request's longest wait, first", 'Fourth'], rows);
  },

  async changes({ start, sql, shops, postgres }) {
    const [node, writer] = [await start(), await start()];
    const rows = [];
    const note = (title, { asked, failed, p99, worst }) =>
      rows.push([title, ...[asked, failed, p99, worst].map((each) => figure(each))]);
    const caughtUp = async () => {
      await node.admin('mutation { deleteShop(id: 999999999) }');
      await until('a search to answer', () => moveMap(node, shops)().then(Boolean, () => false), 120_000);
    };
    const visit = () => sleep(50).then(() => openLocator(node));
    note(
      '200 writes a second through another node, and visitors on the first view',
      await beside(() => writeFor(writer, shops, 10), visit, 4),
    );
    await writer.process.stop('SIGTERM');

    await sql`update shops set rating = 5 - rating, name = name || 's'`;
    note('Just after a change to every shop', await beside(caughtUp, moveMap(node, shops), 4));
    await postgres.stop();
    await postgres.start();
    note('Just after a restart of Postgres', await beside(caughtUp, moveMap(node, shops), 4));
    printTable(['When', 'Asked', 'Failed', 'p99 ms', 'Worst ms'], rows);
    console.log(`Peak ${figure(memoryOf(node.process.pid))} MB`);
  },

  async memory({ start, shops }) {
    const node = await start();
    const id = zipf(shops, random);
    const keep = { keep() {} };
    const kinds = [
      ...['near', 'category', 'open', 'map', 'name'].map(
        (name) => () => search(FILTERS[name](1 + random.below(shops), random), keep),
      ),
      () => search(anyTyped(id(), random), keep),
      () => search(moveOfMap(id(), random), keep, documentOf),
      () => search(keystroke(id(), random), keep, documentOf),
    ];
    const mixed = (seconds) => applyLoad(node.url, () => random.pick(kinds)(), seconds);
    const rows = [];
    const note = (title) =>
      rows.push([title, ...['VmRSS', 'VmHWM'].map((which) => figure(memoryOf(node.process.pid, which)))]);
    await mixed(40);
    note('40 s of mixed searches');
    await Promise.all([mixed(20), writeFor(node, shops, 20)]);
    note('20 s more, with 200 writes a second');
    await beside(
      () => mixed(20),
      () => node.query(random.pick(Object.values(LARGEST))()),
      8,
    );
    note('20 s more, with the largest requests on 8 connections');
    printTable(['After', 'MB', 'Peak MB'], rows);
  },
};

/** Inserts, moves and deletes through the API, up to 200 a second. */
async function writeFor(node, shops, seconds) {
  const added = [];
  const anywhere = () => {
    const { latitude, longitude } = clusteredShopOf(1 + random.below(shops)).location;
    return `location: { latitude: ${latitude}, longitude: ${longitude} }`;
  };
  const writes = [
    async () =>
      added.push(
        (await node.must(`mutation { createShop(input: { name: "New", ${anywhere()} }) { id } }`)).createShop
          .id,
      ),
    () =>
      node.must(`mutation { updateShop(id: ${1 + random.below(shops)}, input: { ${anywhere()} }) { id } }`),
    () => added.length > 0 && node.must(`mutation { deleteShop(id: ${added.shift()}) }`),
  ];
  const start = performance.now();
  let count = 0;
  const writer = async () => {
    while (performance.now() < start + 1000 * seconds) {
      const turn = count++;
      await sleep(Math.max(start + 5 * turn - performance.now(), 0));
      await writes[turn % 3]();
    }
  };
  await Promise.all(range(0, 32).map(writer));
  console.log(`${figure((1000 * count) / (performance.now() - start))} writes a second were made`);
}

const command = new Command('npm run bench -- search')
  .addArgument(new Argument('[parts...]').choices(Object.keys(PARTS)))
  .option('--shops <count>', 'how many shops are searched', Number, 200_000)
  .option('--keep <folder>', "keep Postgres's data here, for the next run to start from")
  .exitOverride();

/** The search index by itself: how soon it is ready, how long it holds others up, and what changes and memory cost. */
export default async function benchSearch(outer, postgres, args) {
  const { args: names } = command.parse(args, { from: 'user' });
  const { shops, keep } = command.opts();
  if (keep) await keepDataIn(outer, postgres, resolve(keep));
  const original = new URL(await breakwaterDatabase(postgres.port, { clustered: true, count: shops }, CLI));

  for (const name of names.length > 0 ? names : Object.keys(PARTS)) {
    const scope = new Scope();
    outer.defer(() => scope.close());
    const url = databaseUrl(
      postgres.port,
      await createDatabase(scope, postgres.port, original.pathname.slice(1)),
    );
    await asSuperuser(postgres.port, 'checkpoint');
    const side = { url, redis: await startRedis(scope), build: CLI };
    console.log(`\n${name}, with ${figure(shops)} shops`);
    const start = () => startServer(scope, side, undefined, { RATE_LIMIT: 'off' });
    await PARTS[name]({ scope, side, start, shops, postgres, sql: connect(scope, url) });
    await scope.close();
  }
}
