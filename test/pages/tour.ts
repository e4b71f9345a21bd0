import { signIn } from '../support/browser.js';
import { button, confirm, field, link } from './console-support.js';

/** A first day with both pages: an upload, an edit and its undoing, each as a visitor then sees it. Returns the visitor's page. */
export async function tour(browser, url, token, options = {}) {
  const staff = await browser.open(`${url}/#import`, { reducedMotion: 'reduce', ...options });
  await signIn(staff, token);
  const buffer = Buffer.from('id,name,phone,lat,lon\n1,Lighthouse Bakery,111,50.37,-4.14\n');
  await staff.getByLabel('Choose a file').setInputFiles({ name: 'ours.csv', mimeType: 'text/csv', buffer });
  for (const step of ['Preview', 'Import', 'Done']) await button(staff, step).click();

  const visitor = await browser.open(`${url}/map?q=lighthuose`, { reducedMotion: 'reduce', ...options });
  await button(visitor.getByRole('region', { name: 'Map' }), 'Lighthouse Bakery').click();
  const card = visitor.getByRole('article', { name: 'Shop' });
  await link(card, '111').waitFor();

  await link(staff, 'Shops').click();
  await staff.getByRole('link', { name: 'Lighthouse Bakery' }).click();
  await field(staff, 'Phone').fill('222');
  await button(staff, 'Save').click();
  await staff.getByText('Saved Lighthouse Bakery').waitFor();
  await visitor.reload();
  await link(card, '222').waitFor();

  await link(staff.getByRole('region', { name: 'Shop', exact: true }), 'History').click();
  await staff.getByRole('button', { name: 'Undo' }).first().click();
  await confirm(staff, 'Undo');
  await visitor.reload();
  await link(card, '111').waitFor();
  return visitor;
}
