import { expect, test } from 'vitest';
import { textOf } from '../support/browser.js';
import { fileScope } from '../support/fixtures.js';
import { featureAt, startGeocoder } from '../support/geocoder.js';
import { SHOP_UPDATE } from '../support/postgres-proxy.js';
import {
  button,
  choose,
  confirm,
  dialog,
  field,
  go,
  link,
  mutationsOf,
  shown,
  startConsole,
} from './console-support.js';

const geocoder = await startGeocoder(fileScope());
const { stack, node, sql, open, addShop, addCategory, addKey, rowOf, settle } = await startConsole({
  GEOCODER_URL: geocoder.url,
  GEOCODER_RATE: '100',
});
const bakery = await addCategory('Bakery');

const PARIS = { latitude: 48.86, longitude: 2.35 };

const form = (page) => page.getByRole('region', { name: 'Shop', exact: true });
const save = (page) => button(form(page), 'Save').first().click();
const saved = (page) => button(page, 'Discard').waitFor({ state: 'detached' });
/** What a screen reader says after the field's name. */
const noteOf = (page, label) =>
  expect.poll(() =>
    field(page, label).evaluate(
      (input) => document.getElementById(input.getAttribute('aria-describedby'))?.textContent,
    ),
  );

async function fill(page, texts) {
  for (const [label, text] of Object.entries(texts)) await field(page, label).fill(text);
}

test('a new shop gets every field, and each mistake is told beside its field', async () => {
  await addShop({ name: 'Twin', source: 'partners', externalId: 'taken' });
  const page = await open('#shops?shop=new');
  await page.getByRole('region', { name: 'The shop’s position' }).click();
  await expect.poll(() => field(page, 'Longitude').inputValue()).toMatch(/\d/);
  await fill(page, { 'Average price': '1,200', Latitude: '45,515', Longitude: '' });
  await save(page);
  await noteOf(page, 'Name').toBe('A shop needs a name.');
  await noteOf(page, 'Average price').toContain('Write 1200 or 1.200');
  await noteOf(page, 'Longitude').toBe('Give both numbers, or neither.');

  await fill(page, {
    Name: ' Anchor Café ',
    'Average price': '6,50',
    Longitude: '200',
    Rating: '7',
    'Time zone': 'Mars',
  });
  await save(page);
  await noteOf(page, 'Longitude').toContain('-180 to 180');
  await noteOf(page, 'Rating').toBe('It must be from 0 to 5.');
  await noteOf(page, 'Time zone').toContain('IANA');

  await fill(page, { 'Opening hours': 'when the tide is in' });
  await shown(page, 'These hours are not understood');
  await fill(page, { 'Opening hours': 'Mo-Fr 09:00-17:30' });
  await textOf(page.getByRole('row', { name: /^(Friday|Sunday)/ })).toMatch(/9:00.*5:30.*\n.*Closed/);
  await fill(page, { 'Special hours': 'shut for stocktaking' });
  await shown(page, 'They could close any day');
  await fill(page, { 'Special hours': 'Dec 24 09:00-13:00' });
  await textOf(page.getByRole('row', { name: /December 24/ }).first()).toMatch(/9:00.*1:00/);
  await page.getByLabel('Status').selectOption('Coming soon');

  const texts = {
    address: '1 Quay',
    area: 'Docks',
    city: 'Salem',
    region: 'OR',
    country: 'US',
    phone: '555',
    source: 'partners',
  };
  await fill(
    page,
    Object.fromEntries(
      Object.entries(texts).map(([name, text]) => [name[0].toUpperCase() + name.slice(1), text]),
    ),
  );
  await fill(page, {
    ...{
      Longitude: '-122,6',
      Rating: '4,5',
      'Time zone': 'Europe/Paris',
      'Postal code': '01234',
      Currency: 'eur',
    },
    ...{
      Reviews: '0',
      Sales: '12',
      Website: 'example.com',
      Images: 'a.jpg\n\nb.jpg',
      'External id': 'taken',
    },
  });
  await choose(page, 'Choose a category', 'Bakery');
  await page.getByRole('checkbox', { name: /^Hidden/ }).check();
  for (const [index, name] of ['code', 'seats'].entries()) {
    await button(page, 'Add an attribute').click();
    await fill(page, { [`Name of attribute ${index + 1}`]: name, [`Value of ${name}`]: '40' });
  }
  await field(page, 'Read seats as JSON').check();
  await save(page);
  await noteOf(page, 'External id').toContain('Another shop has this');
  await fill(page, { 'External id': 'A-1' });
  await button(page, 'Save').dblclick();
  await link(form(page), 'History').waitFor();

  expect(await sql`select * from shops where name = 'Anchor Café'`).toMatchObject([
    {
      ...{
        ...texts,
        postal_code: '01234',
        latitude: 45.515,
        longitude: -122.6,
        website: 'example.com',
        hidden: true,
      },
      ...{
        images: ['a.jpg', 'b.jpg'],
        open_hours: 'Mo-Fr 09:00-17:30',
        special_hours: 'Dec 24 09:00-13:00',
        status: 'COMING_SOON',
        time_zone: 'Europe/Paris',
        external_id: 'A-1',
      },
      ...{
        avg_price: 6.5,
        currency: 'EUR',
        rating: 4.5,
        review_count: 0,
        sold_count: 12,
        category_ids: [bakery],
      },
      attributes: { code: '40', seats: 40 },
    },
  ]);

  await field(page, 'Latitude').evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text', '1.5, -2.5');
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  });
  await fill(page, { 'External id': 'taken' });
  await save(page);
  await noteOf(page, 'External id').toContain('Another shop has this');
  expect(await field(page, 'Longitude').inputValue()).toBe('-2.5');
});

test('only what changed is sent, hostile text stays text, and the pin can be dragged', async () => {
  const name = '<img src=x onerror=alert(1)>';
  const [{ id }] =
    await sql`insert into shops (name, address, area, website, images, latitude, longitude, avg_price, attributes)
    values (${name}, ${' Unit 1\r\nThe Quay '}, '', 'javascript:alert(1)', ${['https://pictures.example/a.jpg', 'data:text/html,x']},
      45.12345678901234, -122.5, 0.30000000000000004,
      '{"big": 12345678901234567890.10, "deep": {"a": [null]}, "none": null, "old": "x", "<b>": "y"}') returning id`;
  await settle();
  const untouched = () =>
    sql`select address, area, latitude, avg_price, time_zone, (attributes - 'old' - '<b>')::text from shops where id = ${id}`;
  const before = await untouched();
  const page = await open(`#shops?shop=${id}`);
  const sent = mutationsOf(page);
  await fill(page, { Phone: '555', Address: 'Mistake', 'Value of <b>': 'z' });
  await fill(page, { Address: ' Unit 1\nThe Quay ' });
  await button(page, 'Remove old').click();
  await save(page);
  await saved(page);
  expect(sent).toEqual([
    { id, expectedVersion: 1, input: { phone: '555', mergeAttributes: { old: null, '<b>': 'z' } } },
  ]);
  expect(await untouched()).toEqual(before);
  await textOf(form(page).getByRole('heading', { level: 2 })).toBe(name);
  expect(await form(page).getByRole('link').allInnerTexts()).toEqual(['History', 'pictures.example/a.jpg']);

  const pin = page.getByRole('button', { name: /^Pin/ });
  await pin.hover();
  const { x, y } = await pin.boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + 90, y - 20, { steps: 3 });
  await page.mouse.up();
  await save(page);
  await expect.poll(() => rowOf(id)).toSatisfy((row) => row.latitude > 45.124 && row.longitude > -122.497);

  await link(form(page), 'History').click();
  await shown(page, `History of ${name}`);
  expect(await page.locator('main img, main b, a[href^="javascript:"]').count()).toBe(0);
});

test('a shop is found, edited and saved by keyboard alone', async () => {
  const id = await addShop({ name: 'Keyed Books', location: { latitude: 10, longitude: 10 } });
  const page = await open('');
  const { keyboard } = page;
  async function tabTo(locator) {
    for (let presses = 0; !(await locator.evaluate((it) => it === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(25);
      await keyboard.press('Tab');
    }
  }
  await tabTo(field(page, 'Search shops'));
  await keyboard.type('keyed');
  await shown(page, /^1 shop$/);
  await tabTo(link(page, 'Keyed Books'));
  await keyboard.press('Enter');
  await tabTo(page.getByRole('combobox', { name: 'Choose a category' }));
  await keyboard.type('bak');
  await page.getByRole('option', { name: 'Bakery' }).waitFor();
  await keyboard.press('Enter');
  await tabTo(page.getByRole('button', { name: /^Pin/ }));
  await keyboard.press('ArrowUp');
  await tabTo(field(page, 'Rating'));
  await keyboard.type('9\n');
  await noteOf(page, 'Rating').toContain('It must be');
  await keyboard.press('Backspace');
  await keyboard.type('3\n');
  await saved(page);
  const row = await rowOf(id);
  expect(row).toMatchObject({ rating: 3, category_ids: [bakery], version: 2 });
  expect(row.latitude).toBeGreaterThan(10);

  await button(page, 'Delete').press('Enter');
  await dialog(page).waitFor();
  await keyboard.press('Escape');
  await dialog(page).waitFor({ state: 'detached' });
  await textOf(page.locator(':focus')).toBe('Delete');
  await keyboard.press('Escape');
  await textOf(page.locator('a:focus')).toBe('Keyed Books');
});

test('two people who edit one shop choose by field, and the second can bring it back from deletion', async () => {
  const id = await addShop({ name: 'Shared', phone: '1', attributes: { a: '1' } });
  const { token } = await addKey('Front desk', 'EDITOR');
  const [first, second] = await Promise.all([
    open(`#shops?shop=${id}`, { token }),
    open(`#shops?shop=${id}`),
  ]);
  await fill(second, { Phone: '3', City: 'Bend', Area: 'West', 'Value of a': '3' });
  await fill(first, { Phone: '2', City: 'Salem', Region: 'OR' });
  await choose(first, 'Choose a category', 'Bakery');
  await save(first);
  await saved(first);

  await save(second);
  await textOf(dialog(second)).toMatch(
    /by Front desk.*Categories\s+Bakery\s+Not changed.*Area\s+Not changed\s+West/s,
  );
  await confirm(second, 'Back to the form');
  expect(await field(second, 'Phone').inputValue()).toBe('3');
  await save(second);
  await field(second, 'Keep yours for Phone: 3').check();
  await button(dialog(second), 'Save').click();
  await field(second, 'Keep theirs for City: Salem').check();
  await confirm(second, 'Save');
  await saved(second);
  const merged = {
    phone: '3',
    city: 'Salem',
    region: 'OR',
    area: 'West',
    category_ids: [bakery],
    attributes: { a: '3' },
  };
  expect(await rowOf(id)).toMatchObject({ ...merged, version: 3 });

  await fill(second, { Country: 'US' });
  await button(first, 'Delete').click();
  await button(dialog(first), 'Delete').click();
  await shown(first, 'Someone has changed this shop since you opened it');
  await expect.poll(() => field(first, 'Phone').inputValue()).toBe('3');
  await confirm(first, 'Delete');
  await save(second);
  await shown(second, /has been deleted by Front desk/);
  await button(second, 'Bring it back').click();
  await button(second, 'Delete').waitFor();
  await save(second);
  await saved(second);
  expect(await rowOf(id)).toMatchObject({ ...merged, country: 'US' });
});

test('typing outlasts another tab of the console, a reload, and the deletion of its shop', async () => {
  const id = await addShop({ name: 'Patient', location: PARIS });
  const page = await open(`#shops?shop=${id}`);
  await fill(page, { Phone: '555' });
  await link(page, 'Categories').click();
  await node.must(`mutation { deleteShop(id: "${id}") }`);
  const warnings = [];
  page.on('dialog', (warning) => warnings.push(warning.type()) && warning.accept());
  await page.reload();
  expect(warnings).toEqual(['beforeunload']);
  await button(page, 'Sign out').click();
  await textOf(dialog(page)).toContain('unsaved changes to 1 shop');
  await confirm(page, 'Cancel');
  await link(page, 'Patient').click();
  await button(page, 'Save as a new shop').click();
  await saved(page);
  expect(await sql`select phone, time_zone from shops where name = 'Patient'`).toEqual([
    { phone: '555', time_zone: null },
  ]);

  // A zone that was set or typed is kept, even if it is the location's own.
  for (const [timeZone, typed] of [['Europe/Paris'], [null, 'Asia/Tokyo']]) {
    const name = `Zoned ${timeZone}`;
    const zoned = await addShop({ name, location: PARIS, timeZone });
    await go(page, `#shops?shop=${zoned}`);
    await form(page).getByRole('heading', { name }).waitFor();
    await fill(page, { Phone: '1', ...(typed && { 'Time zone': typed }) });
    await node.must(`mutation { deleteShop(id: "${zoned}") }`);
    await save(page);
    await button(page, 'Save as a new shop').click();
    await saved(page);
    expect(await sql`select time_zone from shops where name = ${name}`).toEqual([
      { time_zone: typed ?? timeZone },
    ]);
  }
});

test('a category that is typed but not chosen is kept, and stops a save unless it is a whole name', async () => {
  const id = await addShop({ name: 'Undecided' });
  const page = await open(`#shops?shop=${id}`);
  const sent = mutationsOf(page);
  await fill(page, { 'Choose a category': 'Bak', Phone: '1' });
  await noteOf(page, 'Choose a category').toBe('Not chosen');
  await button(page, 'Close').click();
  await go(page, `#shops?shop=${id}`);
  await save(page);
  await shown(page, '“Bak” is not chosen');
  await page.keyboard.press('End');
  await page.keyboard.type('ery');
  await save(page);
  await saved(page);
  expect(sent).toEqual([{ id, expectedVersion: 1, input: { categoryIds: [bakery], phone: '1' } }]);
});

test('categories that two people add are merged, a new one is made in the form, and Discard clears errors', async () => {
  const [deli, old] = [await addCategory('Deli'), await addCategory('Old')];
  const id = await addShop({ name: 'Merged', categoryIds: [old] });
  const page = await open(`#shops?shop=${id}`);
  await fill(page, { Rating: '9' });
  await save(page);
  await noteOf(page, 'Rating').toContain('It must be');
  await button(page, 'Discard').click();
  await confirm(page, 'Discard');
  await noteOf(page, 'Rating').toBe('0 to 5');

  await button(page, 'Remove Old').click();
  await fill(page, { 'Choose a category': 'Wine bar' });
  await page.getByRole('option', { name: 'New: “Wine bar”' }).click();
  await button(page, 'Remove Wine bar').waitFor();
  await node.must(`mutation { updateShop(id: "${id}", input: { addCategoryIds: ["${deli}"] }) { id } }`);
  await save(page);
  await saved(page);
  const [wineBar] = await sql`select id from categories where name = 'Wine bar'`;
  expect((await rowOf(id)).category_ids).toEqual([deli, wineBar.id]);
});

test('a new shop whose answer is lost is made once, with what was typed since', async () => {
  const page = await open('#shops?shop=new');
  let isLost = true;
  await page.route('**/graphql', async (route) => {
    const { query, variables } = route.request().postDataJSON();
    if (!isLost || !query.startsWith('mutation')) return route.fallback();
    isLost = false;
    await node.must(query, variables);
    await route.abort();
  });
  await fill(page, { Name: 'Once' });
  await save(page);
  await shown(page, 'It is safe to save again');
  page.on('dialog', (warning) => warning.accept());
  await page.reload();
  await fill(page, { Phone: '1' });
  await save(page);
  await link(form(page), 'History').waitFor();
  expect(await sql`select phone from shops where name = 'Once'`).toEqual([{ phone: '1' }]);
});

test('after a write that is not confirmed, the page shows what the database holds', async () => {
  const id = await addShop({ name: 'Doubtful' });
  const page = await open(`#shops?q=doubtful&shop=${id}`, { clock: true });
  await link(page, 'Doubtful').waitFor();

  // Postgres commits, and its answer is lost.
  const stop = node.toPostgres.on(SHOP_UPDATE, (connection, answered) => {
    stop();
    connection.hold('down');
    answered.then(() => connection.destroy());
  });
  await fill(page, { Name: 'Doubtful Too' });
  await save(page);
  await shown(page, 'A change was not confirmed');
  await link(page, 'Doubtful Too').waitFor();
  await saved(page);

  // The connection breaks, and the write is made only after the page has read the shop again.
  let late;
  let isDown = false;
  await page.route('**/graphql', (route) => {
    const body = route.request().postDataJSON();
    if (body.query.startsWith('mutation')) late = body;
    return isDown || late === body ? route.abort() : route.fallback();
  });
  await fill(page, { Phone: '2' });
  const reread = page.waitForResponse(
    (response) => late && /query Shop\(/.test(response.request().postData()),
  );
  await save(page);
  await reread;
  await textOf(form(page).getByRole('alert')).toContain('may or may not have been made');
  await button(page, 'Discard').click();
  await confirm(page, 'Discard');
  await node.must(late.query, late.variables);
  isDown = true;
  await page.clock.fastForward(2000);
  await shown(page, 'This may not be the shop as it is now');
  isDown = false;
  await page.clock.fastForward(8000);
  await expect.poll(() => field(page, 'Phone').inputValue()).toBe('2');
  await expect
    .poll(() =>
      page.clock.fastForward(15_000).then(() => page.getByText('A change was not confirmed').count()),
    )
    .toBe(0);
});

// It is last, since it stops the file's node.
test('a save to a frozen or a stopped node keeps the typing, and can be made again', async () => {
  const id = await addShop({ name: 'Unlucky' });
  const page = await open(`#shops?shop=${id}`, { clock: true });
  await fill(page, { Phone: '1' });
  node.process.signal('SIGSTOP');
  await save(page);
  await shown(page, 'Saving…');
  await page.clock.fastForward(15_000);
  await textOf(form(page).getByRole('alert')).toContain('may or may not have been made');

  // The write that got no answer may still be made, and must not count as someone else's.
  await sql`update shops set phone = '1' where id = ${id}`;
  await save(page);
  await fill(page, { City: 'Typed while saving' });
  node.process.signal('SIGCONT');
  await shown(page, 'Saved Unlucky');

  node.process.signal('SIGSTOP');
  for (const tab of ['Categories', 'History', 'Keys']) {
    await go(page, `#${tab.toLowerCase()}`);
    await textOf(page.getByRole('main')).toMatch(new RegExp(`^${tab}.*Loading…`, 's'));
  }
  node.process.signal('SIGCONT');
  await go(page, `#shops?shop=${id}`);
  await button(page, 'Delete').waitFor();

  await node.process.stop();
  await save(page);
  await textOf(form(page).getByRole('alert')).toContain('What you typed is kept');
  await stack.addNode({ PORT: new URL(node.url).port });
  await save(page);
  await saved(page);
  expect(await rowOf(id)).toMatchObject({ phone: '1', city: 'Typed while saving', version: 3 });
});

test('shops without a position are marked, found, and placed by hand', async () => {
  await sql`delete from shops`;
  const inSalem = { city: 'Salem', region: 'OR' };
  const vague = await addShop({ name: 'Vague', address: '1 Lost St', ...inSalem });
  await addShop({ name: 'Nowhere' });
  await addShop({ name: 'Next door', ...inSalem, location: { latitude: 44.9505, longitude: -123.022 } });
  geocoder.answer = (text) => (text.startsWith('2 Known') ? [featureAt(44.95, -123.02)] : []);
  const page = await open('#shops');
  const rows = page.getByRole('rowheader');
  await link(page, '2 shops have no position').click();
  await textOf(rows).toMatch(/^Vague\s+No position.*Nowhere\s+No position\s*$/s);
  await button(page, 'Find positions').click();
  await link(page, '1 at the middle of their town').click();
  await textOf(rows).toMatch(/^Vague\s+Town only\s+1 Lost St, Salem, OR$/);

  await link(page, 'Vague').click();
  await shown(page, 'This is only the middle of its town.');
  await shown(page, 'Without opening hours, the shop is missing from “open now”.');
  await fill(page, { Address: '2 Known St' });
  await shown(page, 'so saving drops it');
  await button(page, 'Find').click();
  await shown(page, 'The pin is at 2 Known St, Salem, OR.');
  const map = page.getByRole('region', { name: 'The shop’s position' });
  await textOf(map).toContain('Next door');
  await map.click({ position: { x: 60, y: 60 } });
  await save(page);
  await saved(page);
  expect(await rowOf(vague)).toSatisfy((row) => row.location_accuracy === null && row.latitude > 44.951);
  await fill(page, { Address: '3 New St' });
  await shown(page, 'The address has changed, and the pin has not.');
  expect(geocoder.asked.map(({ text }) => text)).toEqual(['1 Lost St, Salem, OR', '2 Known St, Salem, OR']);
});

test('finding positions can be stopped, resumed and undone as one', async () => {
  await sql`delete from shops; insert into shops (name, address, city) values ('A', '1 Slow St', 'Leeds')`.simple();
  await settle();
  const page = await open('#shops');
  // The first step learns of no second shop, so its answer is made to say that one is left.
  await page.route('**/graphql', async (route) => {
    if (
      !route.request().postData()?.includes('FindPositions') ||
      route.request().postDataJSON().variables.after
    )
      return route.fallback();
    const json = await (await route.fetch()).json();
    await addShop({ name: 'B', city: 'York', country: 'GB' });
    await button(page, 'Stop').click();
    json.data.findPositions.remaining = 1;
    await route.fulfill({ json });
  });
  await button(page, 'Find positions').click();
  await shown(page, 'Stopped at 1 of 2.');
  await button(page, 'Resume').click();
  await shown(page, '2 at the middle of their town');
  await button(page, 'Undo').click();
  await shown(page, '2 shops have no position');
});
