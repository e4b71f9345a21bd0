import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { getIntrospectionQuery } from 'graphql';
import { AS_ADMIN, range } from '../test/support/client.js';
import { Scope } from '../test/support/processes.js';
import { openRaw, rawPost } from '../test/support/raw-http.js';
import { figure, median, memoryOf, printTable, timed } from './lib/measure.js';
import { readEveryShop, stackOf, startServer } from './lib/servers.js';
import { shopOf } from './lib/shops.js';

const SECONDS = 5;
const [MAX_READ_MS, MAX_MB] = [500, 300];
/** It has the longest values that a shop may have. */
const LONG_SHOP = 600;

const repeat = (count, text) => range(0, count).map(text).join(' ');
const lists = (count, fields, ids) => ({
  query: `query ($ids: [ID!]!) { ${repeat(count, (n) => `a${n}: shops(ids: $ids) { ${fields} }`)} }`,
  variables: { ids },
});
const longValues = (count, field = 'images') => lists(1, `v: ${field}`, Array(count).fill(LONG_SHOP));
const searches = (argument, value) => ({
  query: `query ($v: String) { ${repeat(150, (n) => `a${n}: searchShops(${argument}) { totalCount }`)} }`,
  variables: { v: value },
});
let serial = 0;
const freshIds = () => range(1 + ((serial++ * 500) % 19_500), 500);

/** Each of `connections` asks again as soon as it has read its answer. */
const asking =
  (connections, make, headersOf = () => ({})) =>
  (node, _scope, isOver) =>
    Promise.all(
      range(0, connections).map(async (n) => {
        const fixed =
          typeof make === 'function'
            ? undefined
            : Buffer.from(typeof make === 'string' ? make : JSON.stringify(make));
        const options = { method: 'POST', headers: { 'content-type': 'application/json', ...headersOf(n) } };
        while (!isOver()) {
          await new Promise((resolve) =>
            request(`${node.url}/graphql`, options, (res) => res.resume().on('close', resolve))
              .on('error', resolve)
              .end(fixed ?? JSON.stringify(make())),
          );
        }
      }),
    );

/** Each of `connections` sends `text` once, and reads nothing. */
const holding = (connections, text) => async (node, scope) => {
  const bytes = Buffer.from(text);
  for (const n of range(0, connections)) {
    openRaw(scope, node, bytes, { reads: false });
    if (n % 20 === 0) await sleep(1);
  }
};

const ATTACKS = {
  'An alias of 10,000 characters': asking(8, lists(1, `${'x'.repeat(10_000)}: id`, range(1, 500))),
  '90 lists of 500, with the longest alias': asking(8, lists(90, `${'x'.repeat(256)}: id`, range(1, 500))),
  '90 lists of 500 uncached shops': asking(32, () => lists(90, 'id name', freshIds())),
  'Long values under many aliases': asking(8, lists(90, 'images', Array(500).fill(LONG_SHOP))),
  'Answers just under the limit': asking(32, longValues(160)),
  'The same, for an admin': asking(8, longValues(250, 'attributes'), () => AS_ADMIN),
  'The same, from 32 addresses': asking(32, longValues(160), (n) => ({
    'x-forwarded-for': `203.0.113.${n}`,
  })),
  'A batch of long answers': asking(8, Array(50).fill(longValues(100))),
  'Long lists under many aliases': asking(
    8,
    lists(
      1,
      repeat(45, (n) => `c${n}: categories { id }`),
      range(19_501, 500),
    ),
  ),
  '90 lists of 500 malformed ids': asking(
    8,
    lists(
      90,
      'id',
      range(0, 500).map((n) => `x${n}`),
    ),
  ),
  'Aliased introspection': asking(8, {
    query: `{ __schema { types { fields { type { ofType { fields { ${repeat(900, (n) => `d${n}: description`)} } } } } } } }`,
  }),
  'Batches of new documents': asking(8, () =>
    range(0, 50).map(() => ({ query: `{ ${repeat(1600, (n) => `a${n}:__typename`)} } #${serial++}` })),
  ),
  'Batches of introspection': asking(8, Array(50).fill({ query: getIntrospectionQuery() })),
  'Conflicting fields': asking(8, {
    query: `{ ${repeat(2, (side) => `s: shop(id: 1) { ${repeat(750, (n) => `a${n % 50}: ${side ? 'id' : 'name'}`)} }`)} }`,
  }),
  'A megabyte of empty objects': asking(32, {
    query: '{ __typename }',
    variables: { v: Array(340_000).fill({}) },
  }),
  'A megabyte of ids': asking(8, lists(90, 'id', Array(500_000).fill(1))),
  'A megabyte of text in 150 searches': asking(8, searches('filter: { source: $v }', 'x'.repeat(1e6))),
  '100 unread answers of 8 MB': holding(100, rawPost(longValues(80))),
  '50 connections, each with 900 unread answers': holding(50, rawPost(longValues(1)).repeat(900)),
  '400 unfinished bodies of 1 MB': holding(400, rawPost(' '.repeat(1e6), { length: 2 ** 20 })),
  '9,000 unfinished headers of 15 KB': holding(9000, `POST /graphql HTTP/1.1\r\nx: ${'x'.repeat(15_000)}`),
  '3,000 unfinished bodies of 60 KB': holding(3000, rawPost(' '.repeat(60_000), { length: 2 ** 20 })),
};

/** What one abusive client does to another's reads, and to the node's memory. An argument picks attacks by title. */
export default async function benchAbuse(scope, postgres, [only = '']) {
  const stack = await stackOf(scope, postgres, 20_000);
  await stack.sql`update shops set
    images = array_fill(repeat('x', 2000), array[50]),
    attributes = jsonb_build_object('text', repeat('x', 65000))
    where id = ${LONG_SHOP}`;
  await stack.sql`update shops set category_ids = array(select id from categories) where id > ${20_000 - 500}`;
  const rows = [];
  for (const [title, attack] of Object.entries(ATTACKS).filter(([each]) => each.includes(only))) {
    const round = new Scope();
    scope.defer(() => round.close());
    // The two clients share an address, which is the harder case. No ban may end the attack.
    const node = await startServer(round, stack, undefined, {
      TRUST_PROXY: '1',
      RATE_LIMIT_MISSING_IDS: '2000000000',
    });
    // A node in service has full caches.
    await readEveryShop(node, 20_000);
    await node.warm(1);
    const end = performance.now() + SECONDS * 1000;
    const isOver = () => performance.now() > end;
    const attacking = attack(node, round, isOver);

    let [worst, failed] = [0, 0];
    const read = async (query) => {
      const { data } = await node.query(query).catch(() => ({}));
      if (!data?.shop) failed++;
    };
    while (!isOver()) {
      // A document that is new to the node takes the longest way to a cached shop.
      worst = Math.max(worst, await timed(() => read(`{ shop(id: 1) { a${serial++}: name } }`)));
      await sleep(10);
    }
    const megabytes = memoryOf(node.process.pid);
    await round.close();
    await attacking;
    if (worst > MAX_READ_MS || megabytes > MAX_MB || failed > 0) process.exitCode = 1;
    rows.push([title, figure(worst), failed, figure(megabytes)]);
  }
  printTable(['Attack', "Another client's worst read, ms", 'Its failed reads', 'Peak MB'], rows);
  if ('searches'.includes(only)) await shareSearches(scope, postgres);
}

const counts = (filterOf) => () => ({
  query: `{ ${repeat(150, (n) => `a${n}: searchShops(filter: ${filterOf(serial++)}, first: 0) { totalCount }`)} }`,
});
const SEARCH_ATTACKS = {
  None: async () => {},
  '150 counts that read every shop': asking(
    4,
    counts((n) => `{ text: "${String.fromCharCode(0x4e00 + (n % 20_000))}" }`),
  ),
  'The same, on 32 connections': asking(
    32,
    counts((n) => `{ text: "${String.fromCharCode(0x4e00 + (n % 20_000))}" }`),
  ),
  '150 counts of a continent': asking(
    4,
    counts((n) => `{ bounds: { south: -50, west: -170, north: 0, east: ${n / 1e6 - 50} } }`),
  ),
};

/** What one client's searches do to the uncached searches of another, at another address. */
async function shareSearches(scope, postgres) {
  const stack = await stackOf(scope, postgres, 100_000);
  const rows = [];
  for (const [title, attack] of Object.entries(SEARCH_ATTACKS)) {
    const round = new Scope();
    scope.defer(() => round.close());
    const node = await startServer(round, stack, undefined, { TRUST_PROXY: '1' });
    await node.warm(1);
    const end = performance.now() + 2 * SECONDS * 1000;
    const attacking = attack(node, round, () => performance.now() > end);
    const [searches, reads] = [[], []];
    let failed = 0;
    const ask = async (query) => {
      const { json } = await node.query(query, undefined, { 'x-forwarded-for': '203.0.113.1' });
      if (json.errors) failed++;
    };
    while (performance.now() < end) {
      const text = shopOf(1 + (serial++ % 100_000))
        .name.split(' ')
        .at(-1);
      searches.push(
        await timed(() => ask(`{ searchShops(filter: { text: "${text}" }) { edges { node { name } } } }`)),
      );
      reads.push(await timed(() => ask(`{ shop(id: 1) { a${serial++}: name } }`)));
      await sleep(20);
    }
    const megabytes = memoryOf(node.process.pid);
    await round.close();
    await attacking;
    if (Math.max(...reads) > MAX_READ_MS || megabytes > MAX_MB || failed > 0) process.exitCode = 1;
    rows.push([
      title,
      ...[median(searches), Math.max(...searches), Math.max(...reads), failed, megabytes].map((value) =>
        figure(value),
      ),
    ]);
  }
  printTable(
    [
      'Attack',
      "Another client's median search, ms",
      'Its worst',
      'Its worst cached read',
      'Failed',
      'Peak MB',
    ],
    rows,
  );
}
