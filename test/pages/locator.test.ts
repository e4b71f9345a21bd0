import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { launchBrowser, textOf } from '../support/browser.js';
import { fileScope, fileStack, testScope, testStack } from '../support/fixtures.js';
import { QUICK } from './console-support.js';
import { HOSTILE, insertShops, NOON, PLYMOUTH } from './locator-shops.js';

const [stack, browser] = await Promise.all([fileStack({ shops: 0 }), launchBrowser(fileScope())]);
await insertShops(stack.sql);
const node = await stack.addNode();

async function open(search = '', { server = node, ...options } = {}) {
  const page = await browser.open(`${server.url}/map${search}`, { ...QUICK, ...options });
  return partsOf(page);
}

function partsOf(page) {
  const map = page.getByRole('region', { name: 'Map' });
  const results = page.getByRole('region', { name: 'Results' });
  const box = page.getByRole('combobox', { name: 'Search' });
  return {
    page,
    map,
    box,
    summary: textOf(results.getByRole('heading')),
    rows: results.getByRole('listitem').getByRole('button'),
    card: page.getByRole('article', { name: 'Shop' }),
    alert: page.getByRole('alert'),
    button: (name) => page.getByRole('button', { name, exact: true }),
    marker: (name) => map.getByRole('button', { name, exact: true }),
    chip: (name) => page.getByRole('checkbox', { name }),
    param: (name) => new URL(page.url()).searchParams.get(name),
    search: (text) => box.fill(text).then(() => box.press('Enter')),
  };
}

const focusOf = (page) => textOf(page.locator(':focus'));

/** Another origin, on loopback. */
async function serveOther(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  await once(server, 'listening');
  testScope().defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

describe('finding shops', () => {
  test('it opens on the shops with few requests, and all its scripts stay under 100 KB', async () => {
    const { page, map, summary, rows, marker } = await open('', { block: [] });
    await summary.toBe('62 shops in this area');
    await textOf(rows.locator('strong')).toMatch(/Trap\nExe Books 1\nExe Books 10\n/);
    await marker('25 shops').waitFor();
    await map.getByText('Exeter').waitFor();
    await page.getByText(/^Made with Natural Earth/).waitFor();

    const fetched = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    const reads = fetched.filter((url) => url.includes('/graphql'));
    // A new minute asks again.
    expect(new Set(reads.map((url) => url.replace(/T\d\d%3A\d\d/g, ''))).size).toBeLessThanOrEqual(7);
    expect(new Set(reads).size).toBe(reads.length);

    // Chunks that are loaded only later count too.
    const scripts = new Set(fetched.flatMap((url) => /[\w-]+\.js$/.exec(url) ?? []));
    let bytes = 0;
    for (const script of scripts) {
      const { text } = await node.http(`/assets/${script}`);
      bytes += gzipSync(text).length;
      for (const [, chunk] of text.matchAll(/\.\/([\w-]+\.js)/g)) scripts.add(chunk);
    }
    expect(bytes).toBeGreaterThan(40_000);
    expect(bytes).toBeLessThan(100_000);
  });

  test('a town and a shop are reached by keyboard alone, and Back and Forward retrace the steps', async () => {
    const { page, box, summary, rows, card, param } = await open('', { locale: 'en-AU' });
    await summary.toBe('62 shops in this area');
    await page.keyboard.press('Tab');
    await page.keyboard.type('plym');
    await textOf(page.getByRole('option').first()).toBe('Plymouth\nDevon, United Kingdom · 2 shops');
    await page.keyboard.press('ArrowDown');
    const active = await page.getByRole('option', { selected: true }).getAttribute('id');
    expect(await box.getAttribute('aria-activedescendant')).toBe(active);
    await page.keyboard.press('Enter');
    await textOf(rows.first()).toContain('1 km');
    expect([param('place'), await box.getAttribute('aria-expanded')]).toEqual(['Plymouth, Devon', 'false']);

    const harbour = rows.filter({ hasText: 'Harbour' });
    for (let tabs = 0; tabs < 15 && !(await harbour.and(page.locator(':focus')).count()); tabs++)
      await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await focusOf(page).toContain('1 km from Plymouth, Devon');
    await page.keyboard.press('Escape');
    await card.waitFor({ state: 'detached' });
    await focusOf(page).toMatch(/^Harbour Bakery/);

    await page.goBack();
    await textOf(card).toContain('Harbour Bakery');
    await page.goBack();
    await page.goBack();
    await summary.toBe('62 shops in this area');
    await page.goForward();
    await textOf(rows.first()).toContain('1 km');
  });

  test('postcodes, typos and shops are suggested or found, but never a hidden shop', async () => {
    const { page, box, summary, rows, card, search, button } = await open();
    await box.fill('pl1');
    await textOf(page.getByRole('option').first()).toContain('PL1 2LS');
    await box.press('Escape');
    await textOf(page.getByRole('option')).toBe('');
    await box.fill('night');
    await page.getByRole('option', { name: 'Night Books' }).click();
    await textOf(card.getByRole('heading')).toBe('Night Books');

    await search('bakrey');
    await textOf(page.locator('.summary')).toMatch(/^1 shop for “bakery”\nNothing matched “bakrey” exactly/);
    await textOf(rows).toContain('Harbour Bakery');
    await search('secret');
    await summary.toBe('No shops for “secret”');
    await page.goBack();
    await expect.poll(() => box.inputValue()).toBe('bakrey');
    await page.goForward();
    await button('Start again').click();
    await summary.toBe('62 shops in this area');

    await page.goto(`${node.url}/map?shop=4`);
    await textOf(card).toContain('This shop is not in the catalogue.');
  });

  test('Enter goes to the place that is meant, with or without shops, and each replaces the last', async () => {
    const geolocation = { latitude: 50.8, longitude: -3.53 };
    const options = { locale: 'en-AU', geolocation, permissions: ['geolocation'] };
    const { page, map, box, summary, rows, search, button, param } = await open('?q=Inverness', options);
    const where = textOf(page.locator('.origin'));
    await where.toBe('Near Inverness, Scotland');
    await textOf(rows.first()).toMatch(/^Exe Books 33\n75\d km/);

    await search('books near Plymouth');
    await summary.toBe('34 shops for “books”');
    await textOf(rows.first()).toMatch(/^Night Books/);
    expect([await box.inputValue(), param('place')]).toEqual(['books', 'Plymouth, Devon']);
    await button('Only this area (1)').click();
    await summary.toBe('1 shop for “books” in this area');

    // Its one shop has no position.
    await search('Totnes');
    await textOf(page.getByRole('group').last()).toMatch(/^1 shop in Totnes, not on the map\nRoaming Van/);
    await map.getByText('Totnes').waitFor();

    await search('United Kingdom');
    await where.toBe('United Kingdom');
    expect([param('country'), param('near')]).toEqual(['GB', null]);
    await search('xqzzy');
    await button('Shops near me').click();
    await where.toBe('Near you');
    await textOf(rows.first()).toMatch(/^Exe Books 33\n7.1 km/);
  });

  test('filters give their counts, last through a reload, and follow the clock', async () => {
    const { page, summary, chip, button, marker, param } = await open('', { clock: NOON });
    const asked = page.waitForRequest((request) =>
      decodeURIComponent(request.url() + request.postData()).includes('"openAt":"2027-07-05T11:00:00.000Z"'),
    );
    await chip('Books 34').check();
    await asked;
    await summary.toBe('34 shops in this area');
    await chip('Open now 0').waitFor();
    await chip('Bakery 1').press('Space');
    await summary.toBe('35 shops in this area');
    await chip('Open now 1').check();
    await summary.toBe('1 shop in this area');
    await chip('Books 0').waitFor();

    await page.reload();
    await marker('Harbour Bakery').waitFor();
    expect(await page.getByRole('checkbox', { checked: true }).count()).toBe(3);
    await page.clock.fastForward('04:00:00');
    await summary.toBe('No shops in this area');
    await button('Include all hours').click();
    await summary.toBe('35 shops in this area');
    expect(param('open')).toBeNull();
    await page.reload();
    await chip('Open now 0').waitFor();
  });

  test('a list that is left open follows closing time', async () => {
    const { page, rows, chip } = await open('?q=harbour', { clock: NOON });
    await textOf(rows).toContain('Open now');
    await page.locator('.summary[aria-busy=false]').waitFor();
    await chip('Open now 1').waitFor();
    await page.getByRole('region', { name: 'Map' }).getByText('Plymouth').waitFor();
    await page.clock.fastForward('03:00:00');
    await textOf(rows).toContain('Closed now');
    await chip('Open now 0').waitFor();
  });

  test.each([
    ['en-US', '1.2 mi'],
    ['en-AU', '2 km'],
  ])('near me in %s gives %s, and keeps the position out of the address', async (locale, distance) => {
    const geolocation = { latitude: PLYMOUTH.latitude + 0.00012, longitude: PLYMOUTH.longitude };
    const options = { locale, geolocation, permissions: ['geolocation'] };
    const { page, summary, rows, button } = await open('', options);
    const sent = [];
    page.on('request', (request) => sent.push(request.url() + request.postData()));
    await button('Near me').click();
    await textOf(rows.nth(1)).toContain(`Night Books\n${distance}`);
    await button('Zoom out').click();
    await summary.toMatch(/in this area$/);
    await page.reload();
    await textOf(rows.nth(1)).toContain(distance);
    expect(page.url()).toBe(`${node.url}/map?all=0`);
    expect(sent.join()).not.toContain('50.37012');
  });

  test('on a phone all categories are within reach, and the ticked ones stay on the screen', async () => {
    const { page, summary, chip, button, param } = await open('?exclude=books', {
      viewport: { width: 360, height: 700 },
    });
    await summary.toBe('28 shops in this area');
    await button('26 more').press('Enter');
    const dialog = page.getByRole('dialog', { name: 'Categories' });
    await dialog.getByRole('checkbox', { name: 'Stall kind 9 1' }).check();
    await dialog.getByRole('searchbox').fill('KIND 25');
    await dialog.getByRole('checkbox').check();
    await dialog.getByRole('searchbox').fill('book');
    await textOf(dialog).toContain('No category has that name.');
    await button('Done').click();
    await summary.toBe('2 shops in this area');
    await focusOf(page).toBe('25 more');
    for (const name of ['Stall kind 9', 'Stall kind 25']) {
      const { x, width } = await chip(name).boundingBox();
      expect(x + width).toBeLessThan(360);
    }
    await chip('Stall kind 9').press('Space');
    await summary.toBe('1 shop in this area');
    expect([param('exclude'), await page.locator('.filters:focus-within').count()]).toEqual(['books', 1]);
  });

  test("it speaks the browser's language, also of a position that is denied", async () => {
    const { page, alert, button } = await open('?shop=1', { permissions: [], locale: 'de-AT', clock: NOON });
    await textOf(page.getByRole('article', { name: 'Geschäft' })).toMatch(
      /Jetzt geöffnet.*Vereinigtes Königreich.*So\., 11\. Juli\s+Geschlossen/s,
    );
    await button('Vergrößern').waitFor();
    await button('In der Nähe').click();
    await textOf(alert).toContain('darf Ihren Standort nicht verwenden');
    expect(await page.locator('html').getAttribute('lang')).toBe('de-AT');
  });

  test('shops without a door, a location or a name are shown as such, and closures are marked', async () => {
    const { page, map, summary, rows, card, search, button, marker } = await open();
    const directions = card.getByRole('link', { name: 'Directions' });
    await marker('Unnamed shop, Approximate position').click();
    await textOf(card).toMatch(/Temporarily closed.*Dartmouth, Devon\nThe map shows its town, not its door/s);
    expect(await directions.getAttribute('href')).toContain('destination=2%20Duke%20Street%2C%20Dartmouth');
    expect([await card.getByRole('table').count(), await map.locator('.map-pin.selected').count()]).toEqual([
      0, 0,
    ]);
    await button('Back to the list').click();
    await button('List all').click();
    await summary.toBe('63 shops');
    await search('roaming');
    await rows.filter({ hasText: 'Roaming Van' }).click();
    await textOf(card).toContain('Not on the map');
    expect(await directions.getAttribute('href')).toContain('destination=5%20Fore%20Street%2C%20Totnes');

    await page.goto(`${node.url}/map?shop=65`);
    await textOf(card).toMatch(/Old Harbour Bakery\nPermanently closed/);
    expect(await directions.count()).toBe(0);
  });

  test('nonsense in the address is harmless', async () => {
    const { page, summary, card, alert, search } = await open(
      '?lang=__proto__&exclude=%00&at=91,x,&near=1e999,0&spot=5,0,4,0&open=no&category=-1&category=%00&q=%00',
    );
    await summary.toBe('62 shops in this area');
    await page.goto(`${node.url}/map?shop=%ff'&at=90,180,99&category=BOOKS&all=1`);
    await textOf(card).toContain('This shop is not in the catalogue.');
    await card.getByRole('button').click();
    await summary.toBe('34 shops');
    await page.goto(`${node.url}/map?q=${'x'.repeat(199)}😀`);
    await summary.toMatch(/^No shops for/);
    await search([...Array(40).keys()].map((n) => `z${n}`).join(' '));
    await textOf(alert).toMatch(/This search was not understood. Try fewer words.$/);
  });
});

describe('the card', () => {
  test('it has the address, links and hours', async () => {
    const { page, map, card } = await open('?shop=1', { locale: 'en-GB', timezoneId: 'UTC', clock: NOON });
    await textOf(card).toMatch(
      /Open now.*Bakery.*1 The Quay\nPlymouth, Devon, PL1 2LS\nUnited Kingdom.*Sun 11 Jul\s+Closed/s,
    );
    await textOf(card.locator('[aria-current]')).toMatch(/^Mon 5 Jul\s+07:00 – 15:00$/);
    expect(await card.getByRole('link').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
      'https://www.google.com/maps/dir/?api=1&destination=50.37%2C-4.14',
      'tel:+441752000111',
      'https://www.harbour.example/bread',
    ]);
    await map.getByRole('img', { name: 'Harbour Bakery' }).waitFor();
    expect(await page.title()).toBe('Harbour Bakery');

    const setHours = (text) =>
      node.must(`mutation { updateShop(id: 1, input: { openHours: "${text}" }) { id } }`);
    await setHours('Mo-Fr 08:30+');
    testScope().defer(() => setHours('Mo-Fr 07:00-15:00'));
    // It is past midnight at the shop, though not in the browser.
    await page.clock.fastForward('12:30:00');
    await textOf(card).toMatch(
      /Hours\s+Tue 6 Jul\s+From 08:30.*Sat 10 Jul\s+Closed.*Mon 12 Jul\s+From 08:30$/s,
    );
  });

  test("a shop's text stays text, and only a web address is a link", async () => {
    const { page, map, box, card, chip } = await open('?shop=3', { clock: true });
    await textOf(card.getByRole('heading')).toBe(`${HOSTILE} Trap`);
    await map.getByText(HOSTILE, { exact: true }).waitFor();
    await chip(HOSTILE).waitFor();
    await box.fill('trap');
    await textOf(page.getByRole('option')).toContain(HOSTILE);
    expect(await page.locator('img').count()).toBe(0);

    for (const website of [
      'javascript:alert(1)',
      'JavaScript://a.example/%0aalert(1)',
      'data:text/html,x',
      '//a.example',
      'https://a.example@b.example',
      'https://[a.example',
    ]) {
      await node.must(
        'mutation ($website: String) { updateShop(id: 3, input: { website: $website }) { id } }',
        { website },
      );
      await page.clock.fastForward('01:00');
      await textOf(card).toContain(website);
      expect(await card.getByRole('link').allInnerTexts()).toEqual(['Directions']);
    }
  });
});

describe('the map', () => {
  test('a cluster zooms in on Enter, the address keeps the view, and Back undoes it', async () => {
    const { page, map, summary, marker, param } = await open('?at=50.5,-3.9,8', {
      reducedMotion: 'no-preference',
    });
    await marker('33 shops').press('Enter');
    await summary.toBe('33 shops in this area');
    const zoomed = param('at');
    expect(zoomed).toMatch(/^50\.72\d+,-3\.5\d+,1\d$/);
    expect(await map.evaluate((element) => element === document.activeElement)).toBe(true);
    await page.keyboard.press('ArrowRight');
    await expect.poll(() => param('at')).not.toBe(zoomed);
    await page.reload();
    await summary.toBe('33 shops in this area');
    await page.goBack();
    await summary.toBe('62 shops in this area');
  });

  test('all the shops on one point can be reached, and a card leaves the list as it was', async () => {
    const { page, summary, rows, card, button, marker } = await open();
    await marker('25 shops').click();
    await summary.toBe('25 shops at this spot');
    await page.reload();
    await button('Show more').press('Enter');
    await focusOf(page).toContain('Stall 21');
    await rows.last().click();
    await textOf(card.getByRole('heading')).toBe('Stall 25');
    // The second half of a double click on the list.
    await button('Back to the list').dispatchEvent('click', { detail: 2 });
    expect(page.url()).toContain('shop=');
    await button('Back to the list').click();
    await focusOf(page).toContain('Stall 25');
    await button('Show others').click();
    await summary.toBe('62 shops in this area');
  });

  test('it shows no near miss of a search that has a match out of view', async () => {
    const { page, marker } = await open('?q=stalk&at=50.55,-4,12');
    await marker('25 shops').waitFor();
    const { createShop } = await node.must('mutation { createShop(input: { name: "Stalk" }) { id } }');
    testScope().defer(() => node.must(`mutation { deleteShop(id: ${createShop.id}) }`));
    const answer = page.waitForResponse((response) =>
      /query\W+Clusters/.test(response.url() + response.request().postData()),
    );
    await page.reload();
    expect((await (await answer).json()).data.shopClusters).toEqual([]);
  });

  test("the numbers add up to the heading's, also where an edge cuts through a town", async () => {
    // Exeter's shops stand in a line from south to north, and this view's upper edge crosses it.
    const { page, map, summary } = await open('?at=50.4337,-3.9,10');
    await summary.toMatch(/^(3\d|4\d|5\d) shops in this area$/);
    const [heading] = await page.locator('.summary h2').allInnerTexts();
    const markers = map.locator('.map-marker button');
    const sum = async () =>
      (await markers.allInnerTexts()).reduce((all, text) => all + (Number(text) || 1), 0);
    await expect.poll(sum).toBe(Number.parseInt(heading, 10));
    for (const marker of await markers.all())
      expect((await marker.boundingBox()).y).toBeGreaterThanOrEqual(0);
  });

  test('close up, with no town in view, it points to the nearest', async () => {
    const { map } = await open('?at=50.46,-4.05,16', { locale: 'en-AU' });
    await textOf(map.locator('.map-label')).toMatch(/^[←↖]\ufe0e Yelverton 4 km$/m);
  });

  test('a view that is wider than the world shows each shop once', async () => {
    const { summary, marker } = await open('?at=0,170,1', { viewport: { width: 2000, height: 500 } });
    await summary.toBe('62 shops in this area');
    await marker('62 shops').click();
    await marker('25 shops').click();
    await summary.toBe('25 shops at this spot');
  });

  test('outlines that cross the antimeridian keep their shape', async () => {
    const { page } = await open('?at=0,0,2', { block: [] });
    /** Reads the pixel of the tiles that is at this point. */
    const isLand = (latitude, longitude) =>
      page.evaluate(
        ([x, y]) => {
          const tiles = [...document.querySelectorAll('canvas')];
          const corners = tiles.map((tile) => tile.getBoundingClientRect());
          const [left, top] = ['left', 'top'].map((side) =>
            Math.min(...corners.map((corner) => corner[side])),
          );
          const at = corners.findIndex(
            (corner) =>
              corner.right > left + x &&
              corner.left <= left + x &&
              corner.bottom > top + y &&
              corner.top <= top + y,
          );
          return tiles[at]?.getContext('2d').getImageData(x % 256, y % 256, 1, 1).data[3] > 0;
        },
        [
          ((longitude + 180) / 360) * 1024,
          512 * (1 - Math.asinh(Math.tan((latitude * Math.PI) / 180)) / Math.PI),
        ],
      );
    await expect.poll(() => isLand(66.8, -177)).toBe(true);
    expect([await isLand(66, 170), await isLand(-83, 60)]).toEqual([true, true]);
    // The sea at the latitudes of Russia's and Fiji's crossings, and off Antarctica.
    expect([await isLand(67, 0), await isLand(-16.5, -20), await isLand(-60, 0)]).toEqual([
      false,
      false,
      false,
    ]);
  });

  test('street tiles come from MAP_TILES_URL, with a credit that is text but for its links, and outlines replace them when they fail', async () => {
    const requests = [];
    let isDown = false;
    const tiles = await serveOther((req, res) => {
      if (isDown) return res.writeHead(503).end();
      requests.push([req.url, req.headers.referer]);
      res.setHeader('content-type', 'image/svg+xml').end('<svg xmlns="http://www.w3.org/2000/svg"/>');
    });
    const server = await stack.addNode({
      READ_TOKENS: 'b41f07c2a9d35e68b41f07c2a9d35e68',
      MAP_TILES_URL: `${tiles}/{z}/{x}/{y}.png`,
      MAP_TILES_ATTRIBUTION: `© OpenStreetMap contributors, [${HOSTILE}](https://tiles.example/terms?a="&b) [x](javascript:alert) ${HOSTILE}`,
    });
    const { page, alert } = await open('?q=harbour&at=50.37,-4.14,10', { server, allow: [tiles] });
    const credit = page.locator('.map-credit');
    await textOf(credit).toBe(`© OpenStreetMap contributors, ${HOSTILE} [x](javascript:alert) ${HOSTILE}`);
    expect(await credit.locator('*').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
      'https://www.openstreetmap.org/copyright',
      'https://tiles.example/terms?a=%22&b',
    ]);
    await credit.getByRole('link').first().click({ trial: true });
    await page.locator('img.leaflet-tile-loaded').first().waitFor();
    await expect.poll(() => requests).toContainEqual(['/10/500/345.png', `${server.url}/`]);
    expect(await page.locator('canvas').count()).toBe(0);
    await textOf(alert).toContain('This catalogue is not public');

    isDown = true;
    await page.goto(`${server.url}/map?at=50.37,-4.14,16`);
    await textOf(credit).toContain('Made with Natural Earth');
    // At zoom 16 the scale would be in feet, over bare ground.
    await textOf(page.locator('.leaflet-control-scale')).toBe('2 mi');
    await page.locator('canvas').first().waitFor();
  });

  test.each([
    [390, 800],
    [300, 300],
  ])('it works in a frame of %i by %i on another origin', async (width, height) => {
    const host = await serveOther((_, res) => {
      res.setHeader('content-type', 'text/html');
      res.end(`<body style="height: 3000px"><iframe src="${node.url}/map" width="${width}" height="${height}"
        sandbox="allow-scripts allow-same-origin allow-popups allow-popups-to-escape-sandbox"></iframe><input>`);
    });
    const page = await browser.open(host, {
      ...QUICK,
      allow: [node.url],
      viewport: { width: 600, height: 850 },
    });
    const { map, summary, rows, card } = partsOf(page.frameLocator('iframe'));
    await summary.toBe('62 shops in this area');
    const steps = await page.evaluate(() => history.length);
    await rows.first().click();
    await textOf(card).toContain('Trap');
    expect(await page.evaluate(() => history.length)).toBe(steps);
    const [above, below] = [await map.boundingBox(), await card.boundingBox()];
    expect([above.width, below.width]).toEqual([width, width]);
    expect(Math.min(above.height, below.height)).toBeGreaterThan(160);
    expect(above.y + above.height).toBeLessThanOrEqual(below.y);

    // This frame has no leave to use the clipboard.
    await card.getByRole('button', { name: 'Copy link' }).click();
    await textOf(card).toContain('Link copied');
    await page.locator('body > input').press('Control+V');
    expect(await page.locator('body > input').inputValue()).toBe(`${node.url}/map?shop=3`);

    await map.hover();
    await expect
      .poll(() => page.mouse.wheel(0, 200).then(() => page.evaluate(() => scrollY)))
      .toBeGreaterThan(0);
  });

  test('it opens on any catalogue: empty, unmapped, across the antimeridian, with a stray, or worldwide', async () => {
    const { nodes, sql } = await testStack({ shops: 0, nodes: 1 });
    const [server] = nodes;
    const { page, summary, rows, chip, button, search, marker } = await open('', { server });
    await page.getByText('This catalogue has no shops yet.').waitFor();
    const reopen = async () => {
      await server.must('mutation { purgeCache }');
      await page.reload();
    };

    await sql`insert into categories (name) values ('مخبز')`;
    await sql`insert into shops (name, category_ids, rating) values ('Nowhere', '{1}', 4)`;
    await reopen();
    await summary.toBe('1 shop');
    // Right-to-left text must not pull the rating to its left.
    const [category, star] = await Promise.all(
      ['مخبز', '★'].map((text) => rows.getByText(text).boundingBox()),
    );
    expect(star.x).toBeGreaterThan(category.x);

    await sql`insert into shops (name, latitude, longitude)
      select 'Fiji ' || n, -16.8, case when n % 2 = 0 then 179.9 else -179.9 end from generate_series(1, 60) n
      union all select 'Stray', 0, 0`;
    await reopen();
    await summary.toBe('60 shops in this area');
    await expect.poll(() => page.getByRole('button', { name: '30 shops' }).count()).toBe(2);

    await sql`insert into shops (name, city, region, latitude, longitude, open_hours)
      select town || ' Inn ' || n, town, case town when 'Denver' then 'CO' end, latitude, longitude, 'ask at the bar'
      from (values ('Denver', 40, -105, 1200), ('Berlin', 52, 13, 200), ('Perth', -32, 116, 90)) as towns (town, latitude, longitude, shops),
        generate_series(1, shops) n`;
    await reopen();
    await summary.toBe('1,401 shops in this area');
    await marker('1,200 shops').waitFor();
    await textOf(rows.first()).toMatch(/^Berlin Inn 1\n/);
    await textOf(page.getByRole('navigation').getByRole('button')).toBe('Denver\nBerlin');
    expect(await chip('Open now').count()).toBe(0);
    // These shops name their region, and no country.
    await search('Colorado');
    await summary.toBe('1,200 shops in this area');
    await page.goBack();
    await button('Berlin').click();
    await summary.toBe('Nearest shops');
    await button('Only this area (200)').click();
    await summary.toBe('200 shops in this area');
    await button('Forget this place').click();
    await search('inn');
    await marker('90 shops').waitFor();
  });
});

describe('a server that gives no shops', () => {
  // It is last, since it stops the file's node.
  test('a frozen node is reported and can be tried again, and a stopped one is reported', async () => {
    const { page, summary, alert, search, button, marker } = await open('', { clock: true });
    await summary.toBe('62 shops in this area');

    node.process.signal('SIGSTOP');
    await search('harbour');
    await page.locator('[aria-busy=true]').waitFor();
    await expect
      .poll(() => page.clock.fastForward(16_000).then(() => alert.allInnerTexts()))
      .toEqual([expect.stringContaining('The server did not answer.')]);
    node.process.signal('SIGCONT');
    await button('Try again').click();
    await summary.toBe('1 shop for “harbour”');
    await marker('Harbour Bakery').waitFor();

    await node.process.stop();
    await marker('Harbour Bakery').click();
    await textOf(alert).toContain('The server did not answer.');
  });
});
