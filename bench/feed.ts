import { parseArgs } from 'node:util';
import { range } from '../test/support/client.js';
import { startStack } from '../test/support/stack.js';
import { insertShops } from './lib/insert.js';
import { figure, median, printTable, timed } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { shopOf } from './lib/shops.js';

const SMALL = 20_000;
const PAGES = 100;
const PAGE = `query ($after: String) {
  changes(after: $after) { items { shopId shop { name address city location { latitude longitude } categories { name } } } cursor hasMore }
}`;

/** How long a page of the change feed takes, in a small catalogue and after a large insert. */
export default async function benchFeed(scope, postgres, args) {
  const { values } = parseArgs({ args, options: { shops: { type: 'string', default: '1000000' } } });
  const stack = await startStack(scope, postgres.port, { shops: 0 });
  const { sql } = stack;
  const node = await startServer(scope, stack, undefined, { SEARCH: 'off' });
  const page = async (after) => (await node.must(PAGE, { after })).changes;
  const rows = [];
  const measure = async (title, from) => {
    const times = [];
    let cursor = from;
    for (const _ of range(0, PAGES)) times.push(await timed(async () => ({ cursor } = await page(cursor))));
    rows.push([title, ...[times[0], median(times), Math.max(...times)].map((ms) => figure(ms, 1))]);
  };

  let cursor;
  for (const count of [SMALL, Number(values.shops)]) {
    await sql`truncate shops, categories restart identity`;
    ({ cursor } = await page());
    await insertShops(sql, count, shopOf);
    await measure(`After ${figure(count)} new shops`, cursor);
    await measure('The same, for a new follower');
  }

  ({ cursor } = await page());
  await sql`update categories set name = name || '!'`;
  await measure('After every category was renamed', cursor);
  printTable(['Pages of 100, in ms', 'First', 'Median', 'Slowest'], rows);
}
