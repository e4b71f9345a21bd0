import { expect, test } from 'vitest';
import { signIn, textOf } from '../support/browser.js';
import { ADMIN_TOKEN } from '../support/client.js';
import { button, confirm, dialog, field, go, shown, startConsole } from './console-support.js';

const { node, browser, open, addShop, addKey, rowOf } = await startConsole();
const alert = (page) => textOf(dialog(page).getByRole('alert'));
const stored = (page) =>
  page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, document.cookie]));

test('no wrong paste or stored value locks the tab out, and signing out leaves nothing', async () => {
  const page = await browser.open(`${node.url}/#categories`);
  await page.evaluate(() =>
    Object.assign(sessionStorage, { 'breakwater.token': 'ключ', 'breakwater.drafts': '[1]' }),
  );
  await page.reload();
  await alert(page).toContain('cannot hold the character “к”');
  await signIn(page, 'guess');
  await alert(page).toContain('not valid');
  await signIn(page, (await addKey('App', 'READER')).token);
  await alert(page).toContain('not for the console');
  await signIn(page, ` “Bearer ${ADMIN_TOKEN}\u200b” `);
  await shown(page, 'No categories yet');
  expect(JSON.parse(await stored(page)).slice(1)).toEqual([{}, '']);

  await page.reload();
  await button(page, 'Sign out').click();
  await field(page, 'Key').waitFor();
  expect(await stored(page)).not.toContain(ADMIN_TOKEN);
});

test('an admin makes a key, whose editor has no admin’s tab and keeps their typing when it is revoked', async () => {
  const admin = await open('#keys', { permissions: ['clipboard-read', 'clipboard-write'] });
  await button(admin, 'New key').click();
  await field(admin, 'Name').fill('Front desk');
  await button(admin, 'Create key').click();
  await button(admin, 'Copy').click();
  await shown(admin, 'Copied.');
  const token = await admin.evaluate(() => navigator.clipboard.readText());
  await confirm(admin, 'Done');
  expect(await admin.content()).not.toContain(token);

  const id = await addShop({ name: 'Open' });
  const editor = await open('#keys', { token });
  await shown(editor, 'This page is for admins');
  await textOf(editor.getByRole('navigation', { name: 'Console' })).toMatch(
    /^Shops\s+Categories\s+History\s+Import$/,
  );
  await go(editor, `#shops?shop=${id}`);
  await field(editor, 'Phone').fill('555');
  await button(admin, 'Revoke Front desk').click();
  await confirm(admin, 'Revoke');

  // The public may ask how hours are understood, so this gets no error from the server.
  await field(editor, 'Opening hours').fill('24/7');
  await alert(editor).toContain('no longer valid');
  const tokens = [];
  editor.on('request', (request) => tokens.push(request.headers().authorization));
  await go(editor, `#shops?shop=${id}&q=open`);
  await editor.getByText('The key was no longer valid').first().waitFor({ state: 'attached' });
  await signIn(editor, (await addKey('Front desk', 'EDITOR')).token);
  await button(editor, 'Save').click();
  await shown(editor, /^1 shop$/);
  await expect.poll(() => rowOf(id)).toMatchObject({ phone: '555', open_hours: '24/7' });
  expect(tokens).not.toContain(`Bearer ${token}`);
});

// It is last, since it stops the file's node.
test('a server that is down is not taken for a wrong key', async () => {
  const page = await browser.open(node.url);
  await field(page, 'Key').waitFor();
  await node.process.stop();
  await signIn(page, ADMIN_TOKEN);
  await alert(page).toBe('The key could not be checked. The server did not answer.');
});
