import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { range } from '../test/support/client.js';
import { launch, scratchFolder } from '../test/support/processes.js';
import { CLI, startStack } from '../test/support/stack.js';
import { figure, median, memoryOf, percentile, printTable, timed } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { shopOf } from './lib/shops.js';

const SEARCHES = 50;

/** CSV import against a bare INSERT ... SELECT, then searches over what it imported. */
export default async function benchImport(scope, postgres) {
  const rows = [];
  let stack;
  for (const count of [100_000, 1_000_000]) {
    const file = join(scratchFolder(scope), 'shops.csv');
    await pipeline(csvLines(count), createWriteStream(file));
    stack = await startStack(scope, postgres.port, { shops: 0 });
    const [first, again] = [await runImport(scope, stack, file), await runImport(scope, stack, file)];
    const bare = await bareInsert(stack);
    const rate = (ms) => figure((1000 * count) / ms);
    rows.push([
      figure(count),
      figure(first.ms / 1000, 1),
      rate(first.ms),
      rate(bare),
      figure(bare / first.ms, 2),
      figure(first.memory),
      figure(again.ms / 1000, 1),
    ]);
  }
  printTable(
    ['Shops', 'Seconds', 'Rows/s', 'Bare rows/s', 'Ratio', 'Peak MB', 'Seconds when unchanged'],
    rows,
  );
  await benchSearch(scope, stack);
}

function* csvLines(count) {
  yield 'id,name,category,address,city,latitude,longitude,rating,reviews,price,notes\n';
  for (let n = 1; n <= count; n++) {
    const { name, categories, address, city, location, rating, reviewCount, avgPrice } = shopOf(n);
    const kinds = categories.map((category) => category.name).join(';');
    yield `${[`e${n}`, name, kinds, address, city, location.latitude, location.longitude, rating, reviewCount, avgPrice, `note ${n}`]}\n`;
  }
}

async function runImport(scope, { url }, file) {
  const running = launch(scope, process.execPath, [CLI, 'import', file], { env: { DATABASE_URL: url } });
  let memory = 0;
  const watch = setInterval(() => {
    if (running.alive) memory = Math.max(memory, memoryOf(running.pid));
  }, 100);
  const ms = await timed(() => running.exited);
  clearInterval(watch);
  if ((await running.exited) !== 0) throw new Error(running.stderr);
  return { ms, memory };
}

/** The same rows into a table with the same indexes and checks, and no triggers. */
async function bareInsert({ sql }) {
  await sql`create table bare (like shops including all)`;
  const columns = sql([
    'name',
    'category_ids',
    'address',
    'city',
    'latitude',
    'longitude',
    'rating',
    'review_count',
    'avg_price',
    'attributes',
    'source',
    'external_id',
  ]);
  const ms = await timed(() => sql`insert into bare (${columns}) select ${columns} from shops`);
  await sql`drop table bare`;
  return ms;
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
