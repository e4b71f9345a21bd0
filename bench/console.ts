import { resolve } from 'node:path';
import { Command } from 'commander';
import { chromium } from 'playwright-core';
import { ADMIN_TOKEN } from '../test/support/client.js';
import { pathOf } from '../test/support/programs.js';
import { CLI } from '../test/support/stack.js';
import { clusteredShopOf } from './lib/clustered-shops.js';
import { keepDataIn } from './lib/databases.js';
import { figure, median, printTable } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { Sides } from './lib/sides.js';

const command = new Command('npm run bench -- console')
  .option('--shops <count>', 'how many shops there are', Number, 200_000)
  .option('--rounds <count>', 'how often each step is timed', Number, 5)
  .option('--keep <folder>', "keep Postgres's data here, for the next run to start from")
  .exitOverride();

const [LIST, MAP] = [['ShopPage', 'ShopCount'], ['Clusters']];
const button = (page, name) => page.getByRole('button', { name, exact: true });
const show = (page, params) => page.goto(`${page.url().split('#')[0]}#shops?${new URLSearchParams(params)}`);

/** Each is what staff do next, and the operations whose answers they wait for in the list and on the map. */
const STEPS = [
  ['Load the page', (page) => page.reload(), LIST, MAP],
  ['Next page', (page) => button(page, 'Next').click(), ['ShopPage']],
  ['Sort by name', (page) => page.getByLabel('Sort by').selectOption('name'), ['ShopPage']],
  ['Zoom in', (page) => button(page, 'Zoom in').click(), undefined, MAP],
  ['Only the shops in view', (page) => page.getByLabel('List only the shops in view').check(), LIST],
  ['Filter by the largest category', (page) => show(page, { category: 1 }), LIST, MAP],
  ['Filter by a city', (page, { city }) => show(page, { city }), LIST, MAP],
  ['Search for a common word', (page) => show(page, { q: 'brew' }), LIST, MAP],
  ['Search for a name', (page, { name }) => show(page, { q: name }), LIST, MAP],
  ['Open a shop', (page) => page.getByRole('rowheader').first().click(), ['Shop']],
];

/** How long the console takes to show what was asked for, in Chromium. */
export default async function benchConsole(scope, postgres, args) {
  const { shops, rounds, keep } = command.parse(args, { from: 'user' }).opts();
  if (keep) await keepDataIn(scope, postgres, resolve(keep));
  const side = await new Sides(scope, postgres, { clustered: true, count: shops }).warm(CLI);
  const server = await startServer(scope, side, undefined, { RATE_LIMIT: 'off' });
  const browser = await chromium.launch({ executablePath: pathOf('chromium') });
  scope.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1360, height: 850 } });
  let unanswered = 0;
  page.on('request', () => unanswered++);
  for (const event of ['requestfinished', 'requestfailed']) page.on(event, () => unanswered--);
  await page.goto(server.url);
  await page.getByLabel('Key').fill(ADMIN_TOKEN);
  await button(page, 'Sign in').click();

  async function untilDrawn(operations, start) {
    const isOf = (name) => (request) => new RegExp(`query ${name}\\b`).test(request.postData() ?? '');
    await Promise.all(operations.map((name) => page.waitForEvent('requestfinished', isOf(name))));
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))');
    return performance.now() - start;
  }

  const times = STEPS.map(() => []);
  for (let round = 1; round <= rounds; round++) {
    await show(page, {});
    for (const [index, [, act, ...awaited]] of STEPS.entries()) {
      do await page.waitForTimeout(300);
      while (unanswered > 0);
      // A new shop drops every cached answer to a search.
      await server.must('mutation { createShop(input: { name: "New" }) { id } }');
      const drawn = Promise.all(awaited.map((each) => each && untilDrawn(each, performance.now())));
      times[index].push((await Promise.all([drawn, act(page, clusteredShopOf(round))]))[0]);
    }
  }

  const cell = (runs, part) => (runs[0][part] ? figure(median(runs.map((run) => run[part]))) : '');
  printTable(
    ['Step', 'List or form, median ms', 'Map, median ms'],
    STEPS.map(([name], index) => [name, cell(times[index], 0), cell(times[index], 1)]),
  );
}
