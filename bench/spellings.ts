import { resolve } from 'node:path';
import { Command } from 'commander';
import { range } from '../test/support/client.js';
import { seeded } from '../test/support/random.js';
import { CLI, startStack } from '../test/support/stack.js';
import { runScript } from './lib/databases.js';
import { HARD_SPELLINGS, nonsense } from './lib/hard-spellings.js';
import { figure, printTable } from './lib/measure.js';
import { startServer, urlsOf } from './lib/servers.js';

const [SHOWN, GOAL, NONSENSE] = [5, 0.9, 500];
const QUERY = `query ($query: String) {
  searchShops(filter: { query: $query }, first: ${SHOWN}) { correctedQuery edges { node { id } } } }`;

const command = new Command('npm run bench -- spellings')
  .argument('<files...>', 'files of real shops, which are imported into one catalogue')
  .option('--each <count>', 'how many spellings of each kind are tried', Number, 150)
  .option('--seed <number>', 'chooses the shops and their spellings', Number, 24)
  .option('--misses', 'print each spelling that does not find its shop')
  .exitOverride();

/** Those whose name no other has, by what any search must ignore. */
function withUniqueNames(shops) {
  const keyOf = ({ name }) =>
    name
      .normalize('NFKD')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}&+]/gu, '');
  const counts = new Map();
  for (const shop of shops) counts.set(keyOf(shop), (counts.get(keyOf(shop)) ?? 0) + 1);
  return shops.filter((shop) => counts.get(keyOf(shop)) === 1);
}

/** How often the search box has a real shop among its first five, when it is typed in a hard way. It fails below the goal. */
export default async function benchSpellings(outer, postgres, args) {
  const files = command.parse(args, { from: 'user' }).args.map((file) => resolve(file));
  const { each, seed, misses } = command.opts();
  const stack = { ...(await startStack(outer, postgres.port, { shops: 0 })), build: CLI };
  for (const file of files) await runScript([CLI, 'import', file], urlsOf(stack));
  const node = await startServer(outer, stack, undefined, { RATE_LIMIT: 'off' });
  const all = await stack.sql`select id, name, address, city, region, country from shops
    where name is not null and not hidden order by id`;
  const shops = withUniqueNames(all);
  const random = seeded(seed);
  const search = async (query) => (await node.read(QUERY, { query })).searchShops;

  async function foundAmong(kind, typed) {
    let found = 0;
    for (const [shop, query] of typed) {
      const { edges, correctedQuery } = await search(query);
      if (edges.some((edge) => edge.node.id === shop.id)) found++;
      else if (misses) console.log([kind, shop.name, query, correctedQuery, edges.length].join(' | '));
    }
    return [kind, typed.length, found];
  }

  const hard = [];
  for (const [kind, spell] of Object.entries(HARD_SPELLINGS)) {
    const typed = shops
      .map((shop) => [shop, spell(shop, random), random.next()])
      .filter(([shop, query]) => query && query !== shop.name)
      .sort((a, b) => a[2] - b[2]);
    hard.push(await foundAmong(kind, typed.slice(0, each)));
  }
  const total = ['All of these', ...[1, 2].map((at) => hard.reduce((sum, row) => sum + row[at], 0))];
  const exact = await foundAmong(
    'Every unique name, as it is written',
    shops.map((shop) => [shop, shop.name]),
  );
  let empty = 0;
  for (const query of range(0, NONSENSE).map(() => nonsense(random))) {
    const { edges, correctedQuery } = await search(query);
    if (edges.length === 0) empty++;
    else if (misses) console.log(['Nonsense', query, correctedQuery].join(' | '));
  }

  console.log(`\n${figure(all.length)} shops with a name, of which ${figure(shops.length)} are unique`);
  printTable(
    ['Typed', 'Tried', 'Right', '%'],
    [...hard, total, exact, ['Nonsense, which is to find nothing', NONSENSE, empty]].map(
      ([kind, tried, right]) => [
        kind,
        figure(tried),
        figure(right),
        tried > 0 ? figure((100 * right) / tried, 1) : '',
      ],
    ),
  );
  if (total[2] < GOAL * total[1] || exact[2] < exact[1]) throw new Error('Too few shops were found.');
}
