import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '../test/support/client.js';
import { asSuperuser } from '../test/support/postgres.js';
import { launch, scratchFolder } from '../test/support/processes.js';
import { CLI, startStack } from '../test/support/stack.js';
import { figure, median, memoryOf, percentile, printTable, timed } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { csvLines, shopOf } from './lib/shops.js';

const SEARCHES = 50;
const WRITERS = 4;
const SHOPS = 1_000_000;
const CHANGED_SHOPS = 100_000;

/**
 * Times the import of a new file and of the same file again. An argument that is the `main.js` of another
 * version is timed beside this one. `writes` and `searches` each run only that part.
 */
export default async function benchImport(scope, postgres, args) {
  const file = join(scratchFolder(scope), 'shops.csv');
  const write = (lines) => pipeline(lines, createWriteStream(file));
  const emptyStack = () => startStack(scope, postgres.port, { shops: 0, template: 'template0' });
  if (args.includes('writes')) return benchWrites(scope, await emptyStack(), file, write);

  await write(csvLines(SHOPS));
  const rows = [];
  for (const cli of [...args.filter((arg) => arg.endsWith('.js')), CLI]) {
    const stack = await emptyStack();
    await runCommand(scope, stack, cli, 'migrate');
    const first = await runCommand(scope, stack, cli, 'import', file);
    if (args.includes('searches')) return benchSearch(scope, stack);
    // Otherwise the second run would share the machine with the upkeep that the first one calls for.
    await stack.sql`vacuum analyze shops`;
    await asSuperuser(postgres.port, 'checkpoint');
    const again = await runCommand(scope, stack, cli, 'import', file);
    const figures = [first, again].flatMap(({ ms, memory }) => [figure(ms / 1000, 1), figure(memory)]);
    rows.push([cli === CLI ? 'This one' : cli, ...figures]);
  }
  printTable(['Version', 'New, seconds', 'Peak MB', 'Unchanged, seconds', 'Peak MB'], rows);
}

export async function runCommand(scope, { url }, cli, ...args) {
  const running = launch(scope, process.execPath, [cli, ...args], { env: { DATABASE_URL: url } });
  let memory = 0;
  const watch = setInterval(() => {
    if (running.alive) memory = Math.max(memory, memoryOf(running.pid));
  }, 100);
  const ms = await timed(() => running.exited);
  clearInterval(watch);
  if ((await running.exited) !== 0) throw new Error(running.stderr);
  return { ms, memory };
}

/** How API updates of the file's shops end, while an import changes none of them and while it changes all. */
async function benchWrites(scope, stack, file, write) {
  await write(csvLines(CHANGED_SHOPS));
  await runCommand(scope, stack, CLI, 'import', file);
  const node = await startServer(scope, stack);
  const rows = [];
  for (const note of ['note', 'changed']) {
    await write(csvLines(CHANGED_SHOPS, note));
    let isRunning = true;
    const importing = runCommand(scope, stack, CLI, 'import', file).finally(() => {
      isRunning = false;
    });
    const outcomes = { written: 0, UNAVAILABLE: 0, OUTCOME_UNKNOWN: 0 };
    const writer = async (first) => {
      for (let n = first; isRunning; n += WRITERS) {
        const id = 1 + ((n * 7919) % CHANGED_SHOPS);
        const { code } = await node.admin(
          `mutation { updateShop(id: ${id}, input: { phone: "${note} ${n}" }) { id } }`,
        );
        const outcome = code ?? 'written';
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        await sleep(20);
      }
    };
    await Promise.all([importing, ...range(0, WRITERS).map(writer)]);
    rows.push([note === 'note' ? 'Unchanged' : 'Every shop changed', JSON.stringify(outcomes)]);
  }
  printTable(['File', 'Updates'], rows);
}

/** Each search is one that the node has not seen, and is timed at the client with its 20 shops loaded. */
async function benchSearch(scope, stack) {
  const node = await startServer(scope, stack);
  const shop = (n) => shopOf(1 + ((n * 104_729) % 1_000_000));
  const near = (n, more = '') =>
    `near: { latitude: ${shop(n).location.latitude + 0.001}, longitude: ${shop(n).location.longitude} ${more} }`;
  const bounds = ({ latitude, longitude }) =>
    `bounds: { south: ${latitude - 0.02}, north: ${latitude + 0.02}, west: ${longitude - 0.02}, east: ${longitude + 0.02} }`;
  const category = (n) => `categoryId: ${1 + (n % 40)}`;
  const kinds = {
    Nearby: (n) => [near(n)],
    'Nearby, within 5 km': (n) => [near(n + 100, ', radiusMeters: 5000')],
    'Nearby, in a category': (n) => [`${near(n + 200)}, ${category(n)}`],
    'Map bounds': (n) => [bounds(shop(n + 300).location)],
    Category: (n) => [category(n)],
    'Category, by rating': (n) => [category(n), 'orderBy: RATING_DESC'],
    'Text, selective': (n) => [`text: "${shop(n).name.split(' ').at(-1)}"`],
    'Text, two characters, common': () => ['text: "火锅"'],
    'Text, one or two characters, no match': (n) => [`text: "${n % 2 ? '餐' : '餐厅'}"`],
    '`totalCount` of a category': (n) => [category(n), '', 'totalCount'],
  };

  const rows = [];
  for (const [title, make] of Object.entries(kinds)) {
    const times = [];
    for (const n of range(0, SEARCHES)) {
      const [filter, order = '', selection = 'edges { distanceMeters node { id name } }'] = make(n);
      // Purging a shop drops every cached list.
      await node.must('mutation { purgeShop(id: 1) }');
      times.push(
        await timed(() => node.read(`{ searchShops(filter: { ${filter} } ${order}) { ${selection} } }`)),
      );
    }
    rows.push([title, figure(median(times), 1), figure(percentile(times, 90), 1)]);
  }
  printTable(['Search', 'Median ms', 'p90 ms'], rows);
  const used =
    await stack.sql`select indexrelname, idx_scan from pg_stat_user_indexes where relname = 'shops' and idx_scan > 0`.values();
  console.log(`Index scans: ${used.map((row) => row.join(' ')).join(', ')}`);
}
