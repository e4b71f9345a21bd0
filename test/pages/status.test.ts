import { expect, test } from 'vitest';
import { launchBrowser, signIn, textOf } from '../support/browser.js';
import { ADMIN_TOKEN, range } from '../support/client.js';
import { startDns } from '../support/dns.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { startNginx } from '../support/nginx.js';
import { freePort } from '../support/processes.js';

const env = { TRUST_PROXY: 'loopback', CACHE_AUDIT: 'on', PORT: await freePort() };
const stack = await fileStack({ nodes: 1, env });
const browser = await launchBrowser(stack.scope);
const [node] = stack.nodes;

async function openStatus(url, token = ADMIN_TOKEN) {
  const page = await browser.open(`${url}/#status`);
  await signIn(page, token);
  const card = (name) => page.getByRole('region', { name, exact: true });
  return {
    page,
    card,
    shown: (name) => textOf(card(name)),
    rowOf: ({ process }) => textOf(card('Nodes').getByRole('row', { name: new RegExp(`:${process.pid} `) })),
    isGrey: () =>
      card('Requests').evaluate((element) => {
        for (let at = element; at; at = at.parentElement)
          if (/grayscale/.test(getComputedStyle(at).filter)) return true;
        return false;
      }),
  };
}

const total = (requests) => new RegExp(`Total\\s+${requests}\\s`);

test('it shows the traffic from before it opened, lifts a ban by keyboard, and notices that Redis is down', async () => {
  const visitor = { 'x-forwarded-for': '203.0.113.9' };
  for (const _ of range(0, 10)) await node.names(Array(100).fill(7));
  for (const first of [1000, 2000])
    await node.query(`{ shops(ids: [${range(first, 500)}]) { id } }`, {}, visitor);
  expect((await node.shop(1, visitor)).status).toBe(429);

  const { page, card, shown } = await openStatus(node.url);
  await shown('Verdict').toBe('Healthy: 1 node serving');
  // Signing in is one request.
  await shown('Requests').toMatch(/Total\s+14\s.*Failed\s+0\s.*Refused\s+1\s/s);
  await shown('Latency').toMatch(/Of 14 requests.*50%\s+[\d.]+ ms/s);
  await shown('Where reads are answered').toMatch(/Bloom filter\s+[45]\d/);
  await shown('Hot keys').toContain('shop:7');
  await shown('Shield and audit').toMatch(/Compared with Postgres\s+[1-9]/);
  expect(await card('Requests').getByRole('img').getAttribute('aria-label')).toMatch(/Peak: \d+ a second/);

  await shown('Bans').toMatch(/203\.0\.113\.9\s+Asking for missing ids\s+4 min/);
  await page.getByRole('button', { name: 'Lift the ban on 203.0.113.9' }).press('Enter');
  await shown('Bans').toContain('No one is banned');
  await textOf(page.locator(':focus')).toBe('Lifted the ban on 203.0.113.9.');
  expect((await node.shop(1, visitor)).status).toBe(200);

  node.toRedis.cut();
  await shown('Verdict').toMatch(/^Redis is down/);
  node.toRedis.mend();
});

test('without Postgres it says that a named key cannot be checked, and ADMIN_TOKEN still gets figures', async () => {
  const { createKey } = await node.must('mutation { createKey(name: "Watcher", role: ADMIN) { token } }');
  const [named, fromSettings] = await Promise.all([
    openStatus(node.url, createKey.token),
    openStatus(node.url),
  ]);
  for (const tab of [named, fromSettings]) await tab.rowOf(node).toContain('Serving');
  node.toPostgres.cut();
  await named.shown('Verdict').toMatch(/named key cannot be checked.*ADMIN_TOKEN/);
  await fromSettings.rowOf(node).toContain('No Postgres');
  await fromSettings.shown('Verdict').toMatch(/^\S+ cannot reach Postgres/);
  expect([await named.isGrey(), await fromSettings.isGrey()]).toEqual([true, false]);
  node.toPostgres.mend();
  await named.rowOf(node).toContain('Serving');
});

test('when the node freezes or is killed it says so, greys the figures, and recovers by itself', async () => {
  const { shown, rowOf, isGrey } = await openStatus(node.url);
  await rowOf(node).toContain('Serving');

  node.process.signal('SIGSTOP');
  await shown('Verdict').toMatch(/^The server is not answering.*figures below are [3-9] s old/s);
  await rowOf(node).toMatch(/Unknown\s+figures \d+ s old/);
  expect(await isGrey()).toBe(true);
  node.process.signal('SIGCONT');
  await rowOf(node).toContain('Serving');
  expect(await isGrey()).toBe(false);

  await node.process.stop('SIGKILL');
  await shown('Verdict').toMatch(/^The server is not answering/);
  await stack.addNode();
  await shown('Verdict').toMatch(/^Healthy: 1 node serving\s+Ended without notice, and replaced: /);
  await rowOf(node).toMatch(/Replaced\s+figures \d+ s old/);
});

test('behind nginx it adds up two nodes, shows the one that freezes, and takes a 502 for no answer', async () => {
  const port = await freePort();
  const own = await testStack({ env: { TRUST_PROXY: '1', PORT: port } });
  const dns = await startDns(own.scope, ['127.0.0.1', '127.0.0.2']);
  const [a, b] = await Promise.all(dns.addresses.map((HOST) => own.addNode({ HOST })));
  const nginx = await startNginx(own.scope, { dns, port });
  for (const id of range(1, 40)) await nginx.name(id);

  const { page, shown, rowOf, isGrey } = await openStatus(nginx.url);
  await shown('Verdict').toBe('Healthy: 2 nodes serving');
  await shown('Requests').toMatch(total(41));
  const onB = await b.metric('request_duration_seconds_count');
  expect(onB > 0 && onB < 41).toBe(true);

  b.process.signal('SIGSTOP');
  await shown('Verdict').toMatch(new RegExp(`^1 node of 2 is not reporting.*:${b.process.pid}`, 's'));
  await rowOf(b).toMatch(/Not reporting\s+figures \d+ s old/);
  await rowOf(a).toContain('Serving');
  await shown('Requests').toMatch(total(41));
  expect(await isGrey()).toBe(false);
  const choice = page.getByLabel('Figures of');
  await choice.selectOption({
    label: await choice.getByText(new RegExp(`:${b.process.pid} `)).textContent(),
  });
  await shown('Requests').toMatch(total(onB));
  expect(await isGrey()).toBe(true);

  await page.getByRole('button', { name: /^Forget / }).press('Enter');
  await shown('Verdict').toBe('Healthy: 1 node serving');
  b.process.signal('SIGCONT');
  await shown('Verdict').toMatch(/^Healthy: 2 nodes serving/);
  await b.process.stop('SIGTERM');
  await shown('Verdict').toMatch(/^1 node stopped, 1 still serving/);

  const badGateway = page.waitForResponse((response) => response.status() === 502);
  await Promise.all([a.process.stop(), badGateway]);
  await shown('Verdict').toMatch(/^The server is not answering/);
});
