import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../support/browser.js';
import { scratchFolder } from '../support/processes.js';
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

const { stack, node, sql, open, addShop, settle } = await startConsole();
await sql`insert into categories (name) select 'Kind ' || n from generate_series(1, 3000) n`;
await sql`insert into shops (name, city, source, latitude, longitude, rating, hidden, category_ids)
  select 'Shop ' || n, case when n <= 20 then 'Bergen' else 'Lima' end, case when n % 100 = 0 then 'partners' end,
    case when n <= 20 then 60 else -12 + n / 1000.0 end, case when n <= 20 then 5 else -77 end,
    n / 200.0, n = 2, array[1 + n % 2]::bigint[]
  from generate_series(1, 520) n`;
await settle();

const names = (page) => textOf(page.getByRole('table', { name: 'Shops' }).getByRole('link'));
const total = (page) => textOf(page.getByRole('region', { name: 'List' }).getByRole('status').first());
const count = async (where) => (await sql`select count(*)::int from shops where ${where}`)[0].count;

/** Returns the function that lets them go. */
async function holdRequests(page) {
  let letGo;
  const gate = new Promise((resolve) => {
    letGo = resolve;
  });
  await page.route('**/graphql', (route) => gate.then(() => route.fallback()));
  return letGo;
}

test('the list is searched, filtered, sorted and paged, and its address holds all that', async () => {
  const page = await open('');
  await total(page).toBe('520 shops');
  await textOf(page.getByRole('rowheader').filter({ hasText: 'Hidden' })).toMatch(
    /^Shop 2\s+Hidden\s+Bergen$/,
  );
  await button(page, 'Next').click();
  await names(page).toMatch(/^Shop 51\n/);
  await button(page, 'Previous').click();
  await names(page).toMatch(/^Shop 1\n/);

  await choose(page, 'Filter by city', 'Lima');
  await choose(page, 'Filter by category', 'Kind 1');
  await total(page).toBe('250 shops');
  await choose(page, 'Filter by source', 'partners');
  await field(page, 'Sort by').selectOption('Best rated');
  await page.reload();
  await names(page).toBe('Shop 500\nShop 400\nShop 300\nShop 200\nShop 100');
  await field(page, 'Search shops').fill('300');
  await names(page).toBe('Shop 300');
  await page.goBack();
  await names(page).toMatch(/^Shop 500/);
  expect(await field(page, 'Search shops').inputValue()).toBe('');

  await go(page, '#shops?map=91,0,99&within=5,0,4,0');
  await total(page).toBe('520 shops');
  await go(page, '#shops?map=nonsense&within=1,2&sort=constructor');
  await field(page, 'Visibility').selectOption('Hidden only');
  await names(page).toBe('Shop 2');
  await button(page.getByRole('region', { name: 'Map of the shops' }), 'Shop 2').click();
  await expect.poll(() => field(page, 'City').inputValue()).toBe('Bergen');

  await go(page, '#shops?map=63,5,6');
  await button(page, '20 shops').click();
  await total(page).toBe('20 shops');
  await button(page, 'Remove At one spot').click();
  await total(page).toBe('520 shops');
  await field(page, 'List only the shops in view').check();
  await total(page).toBe('20 shops');
  await page.getByRole('region', { name: 'Map of the shops' }).press('Shift+ArrowUp');
  await total(page).toBe('0 shops');
});

test('a range, a page or 500 matches are changed by one mutation each', async () => {
  const page = await open('');
  const sent = mutationsOf(page);
  async function act(action, ...steps) {
    await button(page, action).click();
    for (const step of steps) await step();
    await confirm(page, action);
    await page.locator('main :focus').waitFor();
  }
  async function recategorise(how, category) {
    await field(page, 'Select Shop 3').click();
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowDown', 'Shift+Space']) await page.keyboard.press(key);
    await act(
      'Recategorise',
      () => choose(page, 'Choose a category', category),
      () => page.getByRole('radio', { name: how }).check(),
    );
    return (await sql`select category_ids from shops where id between 2 and 7 order by id`).map((row) =>
      row.category_ids.join('+'),
    );
  }
  expect(await recategorise('Add', 'Kind 2999')).toEqual(['1', '2+2999', '1+2999', '2+2999', '1+2999', '2']);
  expect(await recategorise('Remove', 'Kind 1')).toEqual(['1', '2+2999', '2999', '2+2999', '2999', '2']);
  expect(await recategorise('Replace', 'Kind 7')).toEqual(['1', '7', '7', '7', '7', '2']);

  await field(page, 'Select this page').check();
  await button(page, 'Select the first 500').click();
  await shown(page, '500 selected');
  await act('Hide');
  expect(await count(sql`hidden`)).toBe(500);
  await field(page, 'Select this page').check();
  await act('Show');
  expect(await count(sql`hidden`)).toBe(450);
  expect(sent.map(({ ids }) => ids.length)).toEqual([4, 4, 4, 500, 50]);

  await field(page, 'Select Shop 1').check();
  await go(page, '#shops?source=partners');
  await total(page).toBe('5 shops');
  await field(page, 'Select this page').check();
  await node.must('mutation { deleteShop(id: "100") }');
  await button(page, 'Delete').click();
  await button(dialog(page), 'Delete').click();
  await textOf(dialog(page)).toMatch(/Delete 4 shops.*Nothing was changed, because 1 shop has been deleted/s);
  expect(await count(sql`true`)).toBe(519);
  await confirm(page, 'Delete');
  await shown(page, 'No shop matches');
  expect(await count(sql`true`)).toBe(515);
});

test('no shop is selected out of sight, and no typed filter or category is dropped unseen', async () => {
  const page = await open('');
  await field(page, 'Select Shop 1').check();
  await button(page, 'Recategorise').click();
  await choose(page, 'Choose a category', 'Kind 7');
  await page.getByRole('combobox', { name: 'Choose a category' }).fill('ind 2999');
  await button(dialog(page), 'Recategorise').click();
  await textOf(dialog(page)).toContain('“ind 2999” is not chosen');

  let letGo = await holdRequests(page);
  await go(page, '#shops?city=Bergen');
  await dialog(page).waitFor({ state: 'detached' });
  for (const box of ['Select this page', 'Select Shop 30']) await field(page, box).click({ force: true });
  letGo();
  await total(page).toBe('20 shops');
  await names(page).toMatch(/\nShop 20$/);
  await field(page, 'Select Shop 3').check();
  await textOf(page.getByRole('region', { name: 'Selected shops' })).toMatch(/^1 selected/);

  letGo = await holdRequests(page);
  await button(page, 'Select all 20').click();
  expect(await button(page, 'Hide').isDisabled()).toBe(true);
  await field(page, 'Select Shop 4').check();
  letGo();
  await button(page, 'Hide').click();
  await textOf(dialog(page)).toMatch(/^Hide 2 shops/);
  await confirm(page, 'Cancel');

  await page.getByRole('combobox', { name: 'Filter by source' }).fill('part');
  await page.getByRole('combobox', { name: 'Filter by category' }).fill('kind 7');
  await page.keyboard.press('Tab');
  await button(page, 'Remove Category: Kind 7').waitFor();
  await shown(page, 'Not chosen');
  expect(await page.locator('[aria-invalid=true]').inputValue()).toBe('part');
});

test('categories are found among thousands, added, renamed and deleted', async () => {
  const page = await open('#categories');
  await shown(page, '3,000 categories');
  await button(page, 'New category').click();
  await button(dialog(page), 'Save').click();
  await shown(page, 'It must not be blank');
  await field(page, 'Name').fill('kind 1');
  await button(dialog(page), 'Save').click();
  await shown(page, 'Another category has this name');
  await field(page, 'Name').fill('Café');
  await field(page, 'Order').fill('5');
  await confirm(page, 'Save');

  await field(page, 'Search categories').fill('cafe');
  await button(page, 'Edit Café').click();
  await field(page, 'Name').fill('Cafés');
  await sql`update categories set icon = 'cup' where name = 'Café'`;
  await confirm(page, 'Save');
  expect(await sql`select name, icon, sort from categories where name like 'Caf%'`).toEqual([
    { name: 'Cafés', icon: 'cup', sort: 5 },
  ]);
  await button(page, 'Delete Cafés').click();
  await confirm(page, 'Delete');
  await shown(page, 'No category matches');
  await button(page, 'Undo').click();
  await link(page, 'History of Cafés').click();
  await textOf(page.getByRole('list', { name: 'Actions' })).toMatch(
    /^Added.*undoing.*Deleted\s+The category Cafés.*Undone.*Name\s+Café → Cafés/s,
  );
});

test('a bulk change is undone from its toast, and history lists what was left and finishes it', async () => {
  await sql`update shops set hidden = id = 11 where id between 11 and 14`;
  const page = await open('#shops?city=Bergen');
  for (const id of [11, 12, 13, 14]) await field(page, `Select Shop ${id}`).check();
  await button(page, 'Hide').click();
  await confirm(page, 'Hide');
  await shown(page, 'Hid 3 shops. 1 was like that already.');
  await sql`delete from shops where id = 14`;
  await button(page, 'Undo').click();
  await shown(page, 'Undone for 2 shops. Left 1 shop alone.');
  await link(page, 'See why').click();
  await link(page.getByRole('list', { name: 'Left alone' }), 'Shop 14').click();
  await shown(page, 'History of Shop 14');
  await page.getByRole('listitem').filter({ hasText: 'Deleted' }).getByRole('button').click();
  await confirm(page, 'Undo');

  await link(page, 'All history').click();
  await choose(page, 'Filter by shop', 'Shop 13');
  await choose(page, 'Filter by person', 'ADMIN_TOKEN');
  await choose(page, 'Filter by field', 'Hidden');
  await textOf(page.getByRole('listitem').nth(1)).toMatch(
    /Shop 13 by ADMIN_TOKEN, in a change to 3 shops.*Undone/s,
  );
  await button(page, 'Remove Shop: Shop 13').click();
  await button(page, 'Finish undoing Changed: Visibility of 3 shops').click();
  await confirm(page, 'Undo');
  await textOf(page.getByRole('listitem').nth(2)).toMatch(/Visibility of 3 shops.*\sUndone/s);
  expect(await sql`select id from shops where hidden and id between 11 and 14`).toEqual([{ id: '11' }]);
});

test('history reads as words, and undoes a change or a deletion unless a later change is in the way', async () => {
  const id = await addShop({ name: 'Storied', phone: '1', categoryIds: ['8'], attributes: { kept: 1 } });
  const change = (input) => node.must(`mutation { updateShop(id: "${id}", input: { ${input} }) { id } }`);
  await change('phone: "2", categoryIds: ["9"], mergeAttributes: { seats: 4 }');
  await change('phone: "3"');
  await node.must(`mutation { deleteShop(id: "${id}") }`);
  const page = await open('#history');
  const entries = page.getByRole('listitem');
  const undo = (text) => entries.filter({ hasText: text }).getByRole('button').first().click();
  await textOf(entries.first()).toMatch(/^Deleted\s+Storied by ADMIN_TOKEN/);
  await link(entries.first(), 'Storied').click();
  await expect.poll(() => entries.count()).toBe(4);
  await textOf(entries.nth(2)).toMatch(
    /Categories\s+Kind 8 → Kind 9\s+Phone\s+1 → 2\s+Attribute seats\s+none → 4$/,
  );

  await undo('Deleted');
  await confirm(page, 'Undo');
  await undo('1 → 2');
  await button(dialog(page), 'Undo').click();
  await textOf(page.getByRole('alert')).toContain('Nothing was undone. Phone: It has changed since');
  await confirm(page, 'Cancel');
  for (const text of ['2 → 3', '1 → 2']) {
    await undo(text);
    await confirm(page, 'Undo');
  }
  expect(await sql`select phone, category_ids, attributes from shops where id = ${id}`).toEqual([
    { phone: '1', category_ids: ['8'], attributes: { kept: 1 } },
  ]);
});

test('an import is one entry in history, which opens to its shops, at a phone’s width', async () => {
  const file = join(scratchFolder(stack.scope), 'weekly.csv');
  writeFileSync(file, 'id,name\n1,First import\n2,Second import\n');
  expect((await stack.cli('import', file, '--source', 'weekly')).code).toBe(0);
  const page = await open('#history', { viewport: { width: 390, height: 800 } });
  await textOf(page.getByRole('listitem').first()).toMatch(/^Imported\s+weekly.csv, with 2 shops\s+by app/);
  await link(page, 'weekly.csv, with 2 shops').click();
  await expect.poll(() => page.getByRole('list', { name: 'Changes' }).getByRole('listitem').count()).toBe(2);
  expect(await page.locator('.tab').evaluate((tab) => tab.scrollWidth)).toBe(390);
  await link(page, 'First import').click();
  await field(page, 'Name').waitFor();
  expect(await page.locator('.tab').evaluate((tab) => tab.scrollWidth)).toBe(390);

  // A finger may miss the box itself.
  await button(page, 'Close').click();
  await page.getByRole('cell', { name: 'Select Shop 1', exact: true }).click({ position: { x: 3, y: 3 } });
  await shown(page, '1 selected');
});

test("the list, a form, categories and history follow others' changes, and typing and ticks stay", async () => {
  const [id, other] = [await addShop({ name: 'Followed one' }), await addShop({ name: 'Followed two' })];
  const change = (input) => node.must(`mutation { updateShop(id: ${id}, input: { ${input} }) { id } }`);
  const page = await open(`#shops?q=followed&shop=${id}`, {
    live: true,
    viewport: { width: 1400, height: 800 },
  });
  const [phone, tick] = [field(page, 'Phone'), field(page, 'Select Followed two')];
  await tick.check();
  await change('city: "Oslo"');
  await expect.poll(() => field(page, 'City').last().inputValue()).toBe('Oslo');

  await phone.pressSequentially('1234');
  await phone.press('ArrowLeft');
  await sql`update shops set name = 'Followed anew' where id = ${id}`;
  await names(page).toContain('Followed anew');
  await expect.poll(() => field(page, 'Name').inputValue()).toBe('Followed anew');
  await page.keyboard.type('-');
  expect([await phone.inputValue(), await tick.isChecked()]).toEqual(['123-4', true]);
  await button(page, 'Save').click();
  await shown(page, 'Saved Followed anew');

  await phone.fill('mine');
  await change('phone: "theirs"');
  await shown(page, 'Someone else has changed Phone too');
  await button(page, 'Save').click();
  await textOf(dialog(page)).toMatch(/theirs.*mine|mine.*theirs/s);

  await go(page, `#history?shop=${other}`);
  await shown(page, 'History of Followed two');
  await node.rename(other, 'Renamed elsewhere');
  await textOf(page.getByRole('list', { name: 'Actions' })).toContain('Renamed elsewhere');
  await go(page, '#categories');
  await field(page, 'Search categories').fill('latecomer');
  await shown(page, 'No category matches');
  await node.must('mutation { createCategory(input: { name: "Latecomer" }) { id } }');
  await page.getByRole('rowheader', { name: 'Latecomer' }).waitFor();
  expect(await page.getByText('Not live').count()).toBe(0);
});
