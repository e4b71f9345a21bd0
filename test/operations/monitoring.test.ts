import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileStack, testStack } from '../support/fixtures.js';

const stack = await fileStack({ nodes: 1 });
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
  const page = readFileSync('docs/operate/monitoring.md', 'utf8');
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
