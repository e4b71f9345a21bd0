import { expect, test } from 'vitest';
import { readSettings } from '../../src/cli/settings.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ shops: 0, nodes: 1, env: { READ_TOKENS: 'secret' } });
const [node] = stack.nodes;
const policyOf = async (server, path) => (await server.http(path)).headers['content-security-policy'];

test('only /map may be framed, and neither page may reach outside or run inline code', async () => {
  const [console, map] = [await policyOf(node, '/'), await policyOf(node, '/map?q=x')];
  expect(console).toMatch(/^default-src 'none'; .*frame-ancestors 'none'$/);
  expect(map).toBe(console.replace("frame-ancestors 'none'", 'frame-ancestors *'));
  expect(console).not.toMatch(/unsafe|http|data:|\*/);
});

test('a page is revalidated, and its assets are compressed and kept for good', async () => {
  const page = await node.http('/map');
  expect([page.status, page.headers['cache-control']]).toEqual([200, 'no-cache']);
  expect((await node.http('/map', { headers: { 'if-none-match': page.headers.etag } })).status).toBe(304);

  const [path] = /\/assets\/[\w.-]+\.js/.exec(page.text);
  const [plain, gzipped] = [
    await node.http(path),
    await node.http(path, { headers: { 'accept-encoding': 'gzip' } }),
  ];
  expect(gzipped.text).toBe(plain.text);
  expect(gzipped.headers).toMatchObject({
    'content-encoding': 'gzip',
    'content-type': 'text/javascript; charset=utf-8',
    'cache-control': expect.stringContaining('immutable'),
  });
});

test.each(['/assets/', '/assets/../console.html', '/console.html', '/licenses.md'])(
  '%s is not served',
  async (path) => {
    expect((await node.http(path)).status).toBe(404);
  },
);

test('tile settings reach the page as text, and open the policy to their host alone', async () => {
  const tiled = await stack.addNode({
    MAP_TILES_URL: 'https://{s}.tiles.example.com/{z}/{x}/{y}.png?a=1&b=$&',
    MAP_TILES_ATTRIBUTION: '"><script>',
  });
  expect(await policyOf(tiled, '/map')).toContain("img-src 'self' data: https://*.tiles.example.com;");
  const { text } = await tiled.http('/map');
  expect(text).toContain('{y}.png?a=1&#38;b=$&#38;"');
  expect(text).toContain('content="&#34;>&#60;script>"');
});

test.each([
  'https://tiles.example.com/',
  'https://tiles.example.com/{z}/{x}.png',
  'https://tiles.example.com/{z}/{x}/{y}.png?key={apikey}',
  'https://a;script-src *.example.com/{z}/{x}/{y}.png',
  'javascript:/{z}/{x}/{y}',
])('MAP_TILES_URL=%s is refused', (MAP_TILES_URL) => {
  expect(() => readSettings({ MAP_TILES_URL })).toThrow('MAP_TILES_URL must be a URL such as');
});
