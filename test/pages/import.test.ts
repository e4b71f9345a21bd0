import { readFileSync } from 'node:fs';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { launchBrowser, signIn, textOf } from '../support/browser.js';
import { fileScope, fileStack } from '../support/fixtures.js';
import { jobBarrier, keyFor, shopsCsv } from '../transfer/uploads.js';

const barrier = jobBarrier(fileScope());
const stack = await fileStack({ shops: 0, nodes: 1, env: { UPLOAD_LIMIT: '1MB', ...barrier.env } });
const [node] = stack.nodes;
const browser = await launchBrowser(stack.scope);
const { token } = await keyFor(node, 'Editor', 'EDITOR');

async function openTab() {
  const page = await browser.open(`${node.url}/#import`);
  await signIn(page, token);
  const button = (name) => page.getByRole('button', { name, exact: true });
  return {
    page,
    button,
    choose: (name, content) =>
      page
        .getByLabel('Choose a file')
        .setInputFiles({ name, mimeType: 'text/csv', buffer: Buffer.from(content) }),
    totals: () => expect.poll(async () => (await page.getByRole('definition').allInnerTexts()).join(' ')),
    fieldFor: (column) => page.getByLabel(`Field for ${column}`, { exact: true }),
  };
}
const shops = () => stack.sql`select name, city, phone, source from shops order by external_id`.values();

test("a mapping is corrected, next week's file updates the same source, and that import is undone", async () => {
  const { page, button, choose, totals, fieldFor } = await openTab();
  const header = 'id,name,Sign,city,phone\n';
  await choose(
    'partners.csv',
    `${header}1,Ltd A,<b>Anchor</b>,Hull,11\n2,Ltd B,Bell,Hull,22\n2,Ltd C,Copy,Hull,33\n`,
  );
  await textOf(page.getByRole('row', { name: /^Sign/ })).toContain('<b>Anchor</b>');
  // Passing over a field on the way takes nothing from the column that has it.
  await fieldFor('Sign').selectOption('City');
  await fieldFor('Sign').selectOption('Name');
  await fieldFor('phone').selectOption('Attributes');
  expect([await fieldFor('name').inputValue(), await fieldFor('city').inputValue()]).toEqual(['', 'city']);
  await button('Preview').click();
  await totals().toBe('2 0 0 0 1');
  await textOf(page.getByRole('list', { name: 'Rejected records' })).toMatch(
    /line 4\s+it repeats the id "2" of line 3/,
  );
  expect(await shops()).toEqual([]);
  await button('Import').press('Enter');
  await button('Done').click();
  const first = [
    ['<b>Anchor</b>', 'Hull', null, 'partners'],
    ['Bell', 'Hull', null, 'partners'],
  ];
  expect(await shops()).toEqual(first);

  await choose('week 2.csv', 'id,name,Sign,city\n2,Ltd B,Bell,York\n3,Ltd C,Crown,York\n');
  await button('Preview').click();
  const source = page.getByRole('combobox', { name: 'Source' });
  expect(
    await source.evaluate((select) => select.validity.valueMissing && select === document.activeElement),
  ).toBe(true);
  await source.selectOption('A new source');
  await page.getByLabel('Name of the new source').fill('partners');
  await button('Preview').click();
  await textOf(page.getByRole('alert')).toContain('There is already a source named "partners".');
  await source.selectOption('partners');
  await expect.poll(() => fieldFor('Sign').inputValue()).toBe('name');
  await page.getByLabel("Delete the source's shops").check();
  await button('Preview').click();
  await totals().toBe('1 1 0 1 0');
  await textOf(page.getByRole('list', { name: 'Changed' })).toMatch(/Bell\s+City Hull → York/);
  await stack.sql`insert into shops (source, name) values ('partners', 'Late')`;
  await button('Import').click();
  await textOf(page.getByRole('alert')).toContain('The catalogue has changed since the preview');
  expect(await stack.sql`delete from shops where name = 'Late' returning id`).toHaveLength(1);
  await button('Preview').click();
  await button('Import').click();
  await textOf(page.getByRole('heading', { name: 'Imported week 2.csv' })).not.toBe('');
  expect((await shops()).map(([name]) => name)).toEqual(['Bell', 'Crown']);

  await stack.sql`update shops set city = 'Leeds' where name = 'Crown'`;
  expect(await page.getByRole('link', { name: '1 new, 1 changed, 1 deleted' }).getAttribute('href')).toBe(
    '#history?import=3',
  );
  await button('Undo week 2.csv').click();
  await button('Undo the import').click();
  await textOf(page.getByRole('list', { name: 'Left alone' })).toBe('Crown');
  expect(await shops()).toEqual([...first, ['Crown', 'Leeds', null, 'partners']]);

  await page.getByLabel('Format').selectOption('JSON Lines');
  const [saved] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  expect(saved.suggestedFilename()).toMatch(/^shops-.*\.jsonl$/);
  expect(readFileSync(await saved.path(), 'utf8')).toBe(
    (await stack.cli('export', '--format', 'jsonl')).stdout,
  );
});

test('a file that cannot be read says what to choose on the page', async () => {
  // An import that has just failed would be shown too.
  await stack.sql`delete from breakwater.running_imports`;
  const { page, button, choose } = await openTab();
  const alert = () => textOf(page.getByRole('alert'));
  await choose('large.csv', 'x'.repeat(2 ** 20 + 1));
  await alert().toContain('large.csv is larger than 1 MB');

  await choose('old.csv', Buffer.from('name\nCafé Süd\n', 'latin1'));
  await alert().toBe('The file is not UTF-8 text. Choose its text encoding.');
  await page.getByLabel('Text encoding').selectOption('windows-1252');
  await textOf(page.getByRole('table')).toContain('Café Süd');
  await button('Choose another file').click();

  const workbook = new ExcelJS.Workbook();
  for (const sheet of ['North', 'South'])
    workbook.addWorksheet(sheet).addRows([
      ['name', 'city'],
      [`${sheet} Inn`, 'Hull'],
    ]);
  await choose('both.xlsx', await workbook.xlsx.writeBuffer());
  await alert().toBe('Several sheets hold records: "North", "South". Choose a sheet.');
  await page.getByLabel('Sheet').selectOption('South');
  await textOf(page.getByRole('table')).toContain('South Inn');
});

test('an import that commits after its connection was lost appears without a reload', async () => {
  const { page, button, choose } = await openTab();
  await choose('partners.csv', 'id,name\nlate,Latecomer\n');
  await button('Preview').click();
  const sent = page.waitForRequest(/transfer\/import/);
  await page.route(/transfer\/import/, (route) => route.abort());
  await button('Import').click();
  await page.getByText('A change was not confirmed').waitFor();
  await fetch((await sent).url(), {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: 'id,name\nlate,Latecomer\n',
  }).then((response) => response.text());
  await page.getByRole('link', { name: '1 new', exact: true }).waitFor();
});

test('a running import shows its progress after a reload, and is cancelled', async () => {
  const { page, button, choose } = await openTab();
  const before = await shops();
  await choose('partners.csv', shopsCsv(9));
  await button('Preview').click();
  const hold = barrier.holdAt('Adding');
  await button('Import').click();
  await hold.reached();
  await page.reload();
  await textOf(page.getByRole('region', { name: 'Importing partners.csv' })).toContain('Adding…');
  await button('Cancel').click();
  await textOf(page.getByRole('alert')).toBe('The import was cancelled. Nothing was imported.');
  expect(await shops()).toEqual(before);
});
