import { readFileSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { expect, test } from 'vitest';
import { ADMIN_TOKEN, AS_ADMIN, range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { pathOf } from '../support/programs.js';

const stack = await fileStack({
  nodes: 2,
  env: { RATE_LIMIT: 'on', TRUST_PROXY: 'loopback', CACHE_AUDIT: 'on' },
});
const [node] = stack.nodes;

test.each(['deploy/grafana-dashboard.json', 'deploy/alerts.yaml'])(
  'every metric that %s names exists',
  async (file) => {
    await node.name(1);
    const { text } = await node.http('/metrics');
    const named = [...readFileSync(file, 'utf8').matchAll(/(breakwater_\w+)(?:\{(\w+="[\w-]+")\})?/g)];
    expect(named.length).toBeGreaterThan(8);
    const isExported = ([, name, label]) =>
      new RegExp(`^${name}${label ? `{${label}}` : '[ {]'}`, 'm').test(text);
    expect(named.filter((match) => !isExported(match)).map(([whole]) => whole)).toEqual([]);
  },
);

test('every alert is explained', () => {
  const page = readFileSync('docs/operations.md', 'utf8');
  const alerts = readFileSync('deploy/alerts.yaml', 'utf8').match(/(?<=alert: )\w+/g);
  expect(alerts.filter((alert) => !page.includes(alert))).toEqual([]);
});

test('breakwater_redis_up falls when Redis dies under warm reads, and a node with no Redis has none', async () => {
  const own = await testStack();
  const [warm, alone] = await Promise.all([own.addNode(), own.addNode({ REDIS_URL: '' })]);
  await warm.warm(1);
  await expect.poll(() => warm.metric('redis_up')).toBe(1);
  await own.redis.kill();
  expect(await warm.name(1)).toBe('Shop 1');
  await expect.poll(() => warm.metric('redis_up')).toBe(0);
  expect((await alone.http('/metrics')).text).not.toMatch(/^breakwater_redis_up/m);
});

test('the status page and its data need the admin token', async () => {
  for (const path of ['/', '/status.json']) {
    expect([(await node.http(path)).status, (await node.http(path, { headers: AS_ADMIN })).status]).toEqual([
      401, 200,
    ]);
  }
});

test('in Chromium the status page asks for the token, then follows the traffic, with nothing from outside', async () => {
  const browser = await chromium.launch({ executablePath: pathOf('chromium') });
  stack.scope.defer(() => browser.close());
  const page = await browser.newPage();
  const [origins, problems] = [new Set(), []];
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => problems.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()),
  );
  const shown = (selector) => expect.poll(() => page.innerText(selector));
  const enter = (token) => page.fill('#token', token).then(() => page.click('button'));

  await page.goto(node.url);
  await enter('wrong');
  await shown('#problem').toContain('not the admin token');
  expect(await page.isVisible('#status')).toBe(false);
  await enter(ADMIN_TOKEN);
  await shown('#nodes').toMatch(
    new RegExp(`(?=.*:${stack.nodes[0].process.pid})(?=.*:${stack.nodes[1].process.pid})`, 's'),
  );

  for (const _ of range(0, 10)) await node.names(Array(100).fill(7));
  for (const first of [1000, 2000]) {
    await node.query(
      `{ shops(ids: [${range(first, 500)}]) { id } }`,
      {},
      { 'x-forwarded-for': '203.0.113.9' },
    );
  }
  await shown('#tiers .bloom strong').toMatch(/^[45]\d\./);
  await shown('#hot-keys').toContain('shop:7');
  await shown('#bans').toContain('203.0.113.9');
  await shown('#latency').toContain('Of 12 requests');
  await shown('#audit').toMatch(/Compared with Postgres\s+[1-9]/);
  expect([[...origins], problems]).toEqual([[node.url], []]);
});
