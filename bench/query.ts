import { resolve } from 'node:path';
import { Command } from 'commander';
import { seeded } from '../test/support/random.js';
import { CLI } from '../test/support/stack.js';
import { clusteredShopOf } from './lib/clustered-shops.js';
import { keepDataIn } from './lib/databases.js';
import { figure, median, percentile, printTable, timed } from './lib/measure.js';
import { search } from './lib/searches.js';
import { startServer } from './lib/servers.js';
import { Sides } from './lib/sides.js';

const command = new Command('npm run bench -- query')
  .option('--shops <count>', 'how many shops are searched', Number, 200_000)
  .option('--searches <count>', 'how many of each kind', Number, 150)
  .option('--keep <folder>', "keep Postgres's data here, for the next run to start from")
  .exitOverride();

const random = seeded(14);
const firstWord = (text) => text.split(' ')[0];

function withTypo(word) {
  const at = random.below(word.length - 1);
  const [a, b] = word.slice(at);
  return word.slice(0, at) + random.pick([b + a, b, `x${b}`, `${a}x${b}`]) + word.slice(at + 2);
}

/** What a visitor types who has this shop in mind. */
const KINDS = {
  'The first 2 to 12 letters of a name': ({ name }) => ({ query: name.slice(0, 2 + random.below(11)) }),
  'A whole name': ({ name }) => ({ query: name }),
  'A name and a town': ({ name, city }) => ({ query: `${firstWord(name)} ${city}` }),
  'A town or a postcode': ({ city, postalCode }) => ({ query: random.pick([city, postalCode]) }),
  'A trade and a town': ({ name, city }) => ({ query: `${name.split(' ').at(-1)} ${city}` }),
  'A trade, nearest first': ({ name, location }) => ({ query: name.split(' ').at(-1), near: location }),
  'A word with a typo': ({ name }) => ({ query: withTypo(firstWord(name)) }),
  'A name with two typos': ({ name }) => ({
    query: name
      .split(' ')
      .map((word, place) => (place < 2 ? withTypo(word) : word))
      .join(' '),
  }),
};

const WORLD = 'bounds: { south: -90, west: -180, north: 90, east: 180 }';
const CLUSTER = '{ count location { latitude longitude } bounds { south west north east } shop { id name } }';
const FACETS =
  'totalCount facets { categories { category { name } count } cities { value count } regions { value count } }';
const OPEN = 'openAt: "2027-03-10T18:00Z"';

/** The searches that give the event loop the most to do. */
const LARGEST = [
  `{ shopClusters(${WORLD}, zoom: 2) ${CLUSTER} }`,
  `{ shopClusters(${WORLD}, zoom: 12, filter: { ${OPEN}, minRating: 4 }) ${CLUSTER} }`,
  `{ searchShops(filter: { ${WORLD} }) { ${FACETS} } }`,
  `{ searchShops(filter: { query: "s", ${OPEN} }) { totalCount edges { node { name timeZone } } } }`,
  '{ places(query: "s", first: 50) { name } }',
];

/** How long the search box takes when Postgres must answer, and how long the largest searches hold up other requests. */
export default async function benchQuery(scope, postgres, args) {
  const { shops, searches, keep } = command.parse(args, { from: 'user' }).opts();
  if (keep) await keepDataIn(scope, postgres, resolve(keep));
  const side = await new Sides(scope, postgres, { clustered: true, count: shops }).warm(CLI);
  const server = await startServer(scope, side, undefined, { RATE_LIMIT: 'off' });

  const asked = new Set();
  const timeOne = async (filterOf) => {
    let body;
    do body = search(filterOf(clusteredShopOf(1 + random.below(shops))), {}).body;
    while (asked.has(body.toLowerCase()));
    asked.add(body.toLowerCase());
    return timed(async () => {
      const { data, text } = await server.post(body);
      if (!data) throw new Error(`${body} got ${text}`);
    });
  };
  const times = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, []]));
  // The first rounds warm up the code and Postgres's buffers.
  for (let round = -30; round < searches; round++) {
    for (const [kind, filterOf] of Object.entries(KINDS)) {
      const ms = await timeOne(filterOf);
      if (round >= 0) times[kind].push(ms);
    }
  }
  console.log(`\nUncached queries, one at a time (${figure(shops)} shops)`);
  printTable(
    ['Typed', 'Median ms', 'p99 ms'],
    [...Object.entries(times), ['All', Object.values(times).flat()]].map(([kind, each]) => [
      kind,
      figure(median(each), 1),
      figure(percentile(each, 99), 1),
    ]),
  );

  const rows = [];
  for (const query of LARGEST) {
    const rounds = [];
    for (let round = 0; round < 5; round++) rounds.push(await timeBeside(server, `# ${round}\n${query}`));
    const [first, last] = [rounds[0], rounds.at(-1)];
    rows.push([
      query.slice(0, 120),
      ...[first.ms, last.ms, Math.max(...rounds.map(({ waited }) => waited))].map((ms) => figure(ms, 1)),
    ]);
  }
  printTable(['Search', 'First ms', 'Fifth ms', 'Longest wait of another request'], rows);
}

/** Sends one trivial request after another for as long as the search takes. */
async function timeBeside(server, query) {
  let [isOver, waited] = [false, 0];
  const probe = async () => {
    while (!isOver) waited = Math.max(waited, await timed(() => server.query('{ __typename }')));
  };
  const probing = probe();
  const ms = await timed(async () => {
    // Parsing a large answer here would hold up the probe.
    const text = await (
      await fetch(`${server.url}/graphql`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ query }),
      })
    ).text();
    if (text.includes('"errors":')) console.log(`${query} got ${text.slice(0, 200)}`);
  });
  isOver = true;
  await probing;
  return { ms, waited };
}
