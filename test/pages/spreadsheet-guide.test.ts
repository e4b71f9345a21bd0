import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launchBrowser, textOf } from '../support/browser.js';
import { testStack } from '../support/fixtures.js';
import { featureAt, startGeocoder } from '../support/geocoder.js';
import { scratchFolder } from '../support/processes.js';
import { breakwater } from '../support/stack.js';
import { button, link, QUICK } from './console-support.js';

const guide = readFileSync('docs/guide/from-a-spreadsheet.md', 'utf8');
const blocks = (language) =>
  [...guide.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);

const DOORS = {
  'Couch St': [45.524, -122.682],
  'Liberty St': [44.943, -123.037],
  'Wall St': [44.059, -121.314],
  'Olive St': [44.05, -123.094],
  'Alder St': [45.52, -122.68],
};

test("a chain's sheet becomes a working locator, by the guide's own commands", async () => {
  const stack = await testStack({ shops: 0 });
  const geocoder = await startGeocoder(stack.scope, (text) =>
    Object.keys(DOORS)
      .filter((street) => text.includes(street))
      .map((street) => featureAt(...DOORS[street])),
  );
  const withGeocoder = { GEOCODER_URL: geocoder.url, GEOCODER_RATE: '1000' };
  const sheet = join(scratchFolder(stack.scope), 'stores.csv');
  const steps = blocks('sh').map((command, index) => [command.trim(), blocks('text')[index].trim()]);

  /** Runs the guide's next command, which must print the lines that the guide shows. */
  async function follow() {
    const [command, printed] = steps.shift();
    const [settings, args] = command.split('npx breakwater ');
    const { stdout } = await breakwater(
      args.split(' ').map((word) => word.replace('stores.csv', sheet)),
      { DATABASE_URL: stack.url, ...(settings.startsWith('GEOCODER_URL=') && withGeocoder) },
    );
    expect(stdout.split('\n')).toEqual(expect.arrayContaining(printed.split('\n')));
  }

  writeFileSync(sheet, blocks('csv')[0]);
  await follow();
  await follow();
  const [node, browser] = await Promise.all([stack.addNode(withGeocoder), launchBrowser(stack.scope)]);
  // A Tuesday, at noon in Oregon.
  const clock = new Date('2029-12-18T20:00:00Z');
  const page = await browser.open(`${node.url}/map`, { ...QUICK, clock, locale: 'en-US' });
  const [rows, card, box] = [page.locator('.result'), page.getByRole('article'), page.getByRole('combobox')];
  const search = (text) => box.fill(text).then(() => box.press('Enter'));
  await textOf(page.getByRole('heading', { level: 2 })).toBe('3 shops in this area');
  await expect.poll(() => page.locator('.map-vague').count()).toBe(3);

  await search('Keizer');
  await textOf(rows).toMatch(
    /^Fernwood Salem\nabout \d mi.*Temporarily closed.*Pearl\nabout \d\d mi.*Open now/s,
  );
  await rows.nth(1).click();
  expect(await link(card, 'Directions').getAttribute('href')).toContain('destination=12%20NW%20Couch%20St');
  await page.clock.fastForward('48:00:00');
  await textOf(card).toMatch(
    /Dec 24\s+9:00\sAM – 1:00\sPM\s+Not the usual hours.*Dec 25\s+Closed\s+Christmas Day\s+Wed, Dec 26\s+9:00/s,
  );
  await button(card, 'Back to the list').click();

  await follow();
  writeFileSync(sheet, blocks('csv')[0].replace('Temporarily closed', 'Open'));
  await follow();
  expect(steps).toEqual([]);
  await search('500 SW Alder St, Portland, OR');
  await textOf(rows).toMatch(/^Fernwood Pearl\n0\.3 mi.*Salem\n43 mi\n.*?\nOpen now/s);
  await textOf(page.locator('.origin-credit')).toBe('© OpenStreetMap contributors');
  await button(page.getByRole('region', { name: 'Map' }), 'Fernwood Pearl').waitFor();
});
