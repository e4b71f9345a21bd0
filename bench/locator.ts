import { chromium } from 'playwright-core';
import { pathOf } from '../test/support/programs.js';
import { seeded } from '../test/support/random.js';
import { CLI } from '../test/support/stack.js';
import { clusteredShopOf } from './lib/clustered-shops.js';
import { figure, median, printTable } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { Sides } from './lib/sides.js';

const SHOPS = 200_000;
const VISITORS = 7;

const press = (page, role, name) => page.getByRole(role, { name }).first().dispatchEvent('click');

/** What each visitor does in turn, with a shop of their own in mind. */
const STEPS = {
  'Open the page': (page, { url }) => page.goto(url),
  'Tick "Open now"': (page) => press(page, 'checkbox', 'Open now'),
  'Search for a word of a name': async (page, { name }) => {
    await page.getByRole('combobox').fill(name.split(' ')[0]);
    await page.keyboard.press('Enter');
  },
  'Open a link to a town': (page, { url, location: { latitude, longitude } }) =>
    page.goto(`${url}?near=${latitude},${longitude}`),
  'Zoom out': (page) => press(page, 'button', 'Zoom out'),
  'Tick a category': (page) => press(page, 'checkbox', 'Category'),
  'List all': (page) => press(page, 'button', 'List all'),
};

/** Gives the requests of `action`, and the milliseconds until the last of them has been answered. */
async function untilQuiet(page, action) {
  let [started, ended, lastEnd] = [0, 0, 0];
  const onEnd = () => {
    [ended, lastEnd] = [ended + 1, performance.now()];
  };
  page.on('request', () => started++);
  page.on('requestfinished', onEnd).on('requestfailed', onEnd);
  const start = performance.now();
  await action();
  while (ended === 0 || ended < started || performance.now() - lastEnd < 600) await page.waitForTimeout(50);
  await page.removeAllListeners();
  if (await page.getByRole('alert').count()) throw new Error(await page.getByRole('alert').innerText());
  return { ms: lastEnd - start, requests: started };
}

async function visit(scope, server) {
  const browser = await chromium.launch({ executablePath: pathOf('chromium') });
  scope.defer(() => browser.close());
  const random = seeded(17);
  const runs = Object.keys(STEPS).map(() => []);
  for (let visitor = 0; visitor < VISITORS; visitor++) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, reducedMotion: 'reduce' });
    const plan = { ...clusteredShopOf(1 + random.below(SHOPS)), url: `${server.url}/map` };
    for (const [index, step] of Object.values(STEPS).entries())
      runs[index].push(await untilQuiet(page, () => step(page, plan)));
    await page.close();
  }
  printTable(
    ['Step', 'First visitor, ms', 'Median of the others, ms', 'Requests'],
    Object.keys(STEPS).map((name, index) => {
      const [first, ...others] = runs[index];
      const middle = (key) => figure(median(others.map((run) => run[key])));
      return [name, figure(first.ms), middle('ms'), middle('requests')];
    }),
  );
}

/** How long the locator's visitors wait in Chromium, each with an empty browser cache, on a node that has just started. */
export default async function benchLocator(scope, postgres) {
  const side = await new Sides(scope, postgres, { clustered: true, count: SHOPS }).warm(CLI);
  await visit(scope, await startServer(scope, side));
}
