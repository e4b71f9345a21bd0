import { launchBrowser } from '../support/browser.js';
import { ADMIN_TOKEN } from '../support/client.js';
import { fileScope, fileStack } from '../support/fixtures.js';

/** For tests that look at neither animations nor coasts. The outlines are most of the work of loading a map. */
export const QUICK = { reducedMotion: 'reduce', block: ['*/countries-*'] };

const NO_SOCKETS =
  'WebSocket = class { static CONNECTING = 0; static OPEN = 1; static CLOSING = 2; static CLOSED = 3 }';

export const button = (within, name) => within.getByRole('button', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });
export const field = (within, label) => within.getByLabel(label, { exact: true });
export const dialog = (page) => page.getByRole('dialog');
export const go = (page, hash) => page.evaluate((next) => location.assign(next), hash);
export const shown = (page, text) => page.getByText(text).first().waitFor();

/** Answers the open dialog, and waits until it has closed. */
export async function confirm(page, action) {
  await button(dialog(page), action).click();
  await dialog(page).waitFor({ state: 'detached' });
}

export async function choose(page, label, option) {
  await page.getByRole('combobox', { name: label }).fill(option);
  await page
    .getByRole('option', { name: new RegExp(`^“?${option}`) })
    .first()
    .click();
}

/** The variables of each mutation that the page sends from now on. */
export function mutationsOf(page) {
  const sent = [];
  page.on('request', (request) => {
    const { query, variables } = request.postDataJSON() ?? {};
    if (/^\s*mutation/.test(query)) sent.push(variables);
  });
  return sent;
}

/** A node and a browser, for the tests of one file. */
export async function startConsole(env = {}) {
  const [stack, browser] = await Promise.all([
    fileStack({ shops: 0, nodes: 1, env }),
    launchBrowser(fileScope()),
  ]);
  const [node] = stack.nodes;
  const create = async (type, input) =>
    (
      await node.must(`mutation ($input: Create${type}Input!) { it: create${type}(input: $input) { id } }`, {
        input,
      })
    ).it.id;

  return {
    stack,
    node,
    browser,
    sql: stack.sql,
    addShop: (input) => create('Shop', input),
    addCategory: (name) => create('Category', { name }),
    async addKey(name, role) {
      const query =
        'mutation ($name: String!, $role: Role!) { createKey(name: $name, role: $role) { key { id } token } }';
      const { key, token } = (await node.must(query, { name, role })).createKey;
      return { token, revoke: () => node.must(`mutation { revokeKey(id: "${key.id}") }`) };
    },
    /** Waits until the node has seen what plain SQL wrote. */
    settle: () => node.must('mutation { purgeCache }'),
    rowOf: async (id) => (await stack.sql`select * from shops where id = ${id}`)[0],
    /** Unless it is `live` its WebSocket never opens, so a test decides when it learns of others' changes. */
    async open(hash, { token = ADMIN_TOKEN, url = node.url, live = false, ...options } = {}) {
      const page = await browser.open(`${url}/${hash}`, {
        ...QUICK,
        script: `sessionStorage.setItem('breakwater.token', ${JSON.stringify(token)}); ${live ? '' : NO_SOCKETS}`,
        ...options,
      });
      await button(page, 'Sign out').waitFor();
      return page;
    },
  };
}
