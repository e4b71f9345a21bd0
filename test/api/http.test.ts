import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { buildSchema, isIntrospectionType, isSpecifiedScalarType } from 'graphql';
import { auditServer } from 'graphql-http';
import { describe, expect, test } from 'vitest';
import { SANDBOX_EXAMPLE } from '../../src/graphql/plugins.js';
import { ResponseCache, requestText } from '../../src/http/response-cache.js';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD } from '../support/postgres-proxy.js';

const stack = await fileStack({ nodes: 1 });
const [node] = stack.nodes;
const configured = await stack.addNode({ CORS_ORIGINS: 'https://shop.example', HTTP_MAX_AGE: '1m' });
const QUERY = '{ shop(id: 1) { name } }';

test("graphql-http's audit has no failing MUST", async () => {
  const results = await auditServer({ url: `${node.url}/graphql` });
  const musts = results.filter(({ name }) => name.startsWith('MUST'));
  expect(musts.length).toBeGreaterThan(10);
  expect(musts.filter(({ status }) => status !== 'ok')).toEqual([]);
});

test('a browser gets Sandbox, opening on an example that works', async () => {
  const page = await node.http('/graphql', { headers: { accept: 'text/html' } });
  expect(page.text).toMatch(/embeddable-sandbox.*query FirstShops.*<\/html>/s);
  expect((await node.read(SANDBOX_EXAMPLE)).searchShops.edges).toHaveLength(5);
});

test('everything in the schema is described', () => {
  const types = Object.values(buildSchema(readFileSync('schema.graphql', 'utf8')).getTypeMap());
  const own = types.filter((type) => !isIntrospectionType(type) && !isSpecifiedScalarType(type));
  const members = own.flatMap((type) => Object.values(type.getFields?.() ?? type.getValues?.() ?? {}));
  const everything = [...own, ...members, ...members.flatMap((member) => member.args ?? [])];
  expect(everything.filter(({ description }) => !description).map(({ name }) => name)).toEqual([]);
});

test.each([
  ['{"query":', 'not JSON'],
  [Buffer.from([0x22, 0xff, 0x22]), 'not UTF-8'],
  ['[]', 'No operations'],
  ['[null]', 'POST body missing'],
  ['{"query":"query ($id: ID = 1) { shops(ids: [$id]) { id } }","variables":{"id":null}}', 'Argument'],
])('the body %s is a 400 that names the cause', async (body, message) => {
  const { status, json } = await node.http('/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  expect([status, json.errors[0].message]).toEqual([400, expect.stringContaining(message)]);
});

describe('one connection', () => {
  const open = (...ids) => {
    const socket = connect(new URL(node.url).port, '127.0.0.1');
    for (const id of ids) {
      const body = JSON.stringify({ query: `{ shop(id: "${id}") { name } }` });
      socket.write(
        `POST /graphql HTTP/1.1\r\nhost: test\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
    }
    return socket;
  };

  test('gets its answers in order when a cached one is ready before a cold one', async () => {
    await node.warm(20);
    let received = '';
    const socket = open(21, 20, 22, 20).on('data', (chunk) => {
      received += chunk;
    });
    await expect.poll(() => received.match(/Shop \d+/g)).toEqual([21, 20, 22, 20].map((id) => `Shop ${id}`));
    socket.destroy();
  });

  test('may close before its answer is ready', async () => {
    const answered = () => node.metric('request_duration_seconds_count');
    const before = await answered();
    const hold = node.toPostgres.holdReply(SHOP_LOAD);
    const socket = open(23);
    await hold.answered;
    socket.resetAndDestroy();
    expect(await answered()).toBe(before);
    hold.release();
    await expect.poll(answered).toBe(before + 1);
    expect(await node.name(23)).toBe('Shop 23');
  });
});

describe('a cached response', () => {
  test('is used, counted in the metrics, and the same as the first', async () => {
    const counts = () =>
      Promise.all(
        ['response_cache_hits_total', 'request_duration_seconds_count'].map((name) => node.metric(name)),
      );
    const first = await node.shop(2);
    await node.shop(2);
    const [hits, requests] = await counts();
    const again = await node.shop(2);
    expect(await counts()).toEqual([hits + 1, requests + 1]);
    expect([again.text, again.headers['content-type']]).toEqual([first.text, first.headers['content-type']]);
  });

  test('is kept only once its request has come twice', async () => {
    const hits = await node.metric('response_cache_hits_total');
    await node.shop(6);
    await node.shop(6);
    expect(await node.metric('response_cache_hits_total')).toBe(hits);
  });

  test('does not skip the CSRF check', async () => {
    for (let round = 0; round < 3; round++) {
      expect((await node.get(QUERY)).status).toBe(200);
      expect((await node.post({ query: QUERY })).status).toBe(200);
      expect((await node.http(`/graphql?query=${encodeURIComponent(QUERY)}`)).text).toContain('CSRF');
      expect((await node.post({ query: QUERY }, { 'content-type': 'text/plain' })).text).toContain('CSRF');
    }
  });

  test('does not skip content negotiation', async () => {
    for (let round = 0; round < 3; round++) {
      for (const accept of ['application/json', 'application/graphql-response+json']) {
        expect((await node.post({ query: QUERY }, { accept })).headers['content-type']).toBe(
          `${accept}; charset=utf-8`,
        );
      }
      expect((await node.post({ query: QUERY }, { accept: 'image/png' })).status).toBe(406);
    }
  });
});

describe('revalidation', () => {
  test('a GET has an ETag that holds on every node until the data changes', async () => {
    const query = '{ shop(id: 3) { name } }';
    const { etag, ...headers } = (await node.get(query)).headers;
    expect(headers['cache-control']).toBe('no-cache');
    for (const server of [node, node, configured]) {
      expect(await server.get(query, { 'if-none-match': `"other", W/${etag}` })).toMatchObject({
        status: 304,
        text: '',
        headers: { etag },
      });
    }
    await configured.rename(3, 'new');
    expect(await node.get(query, { 'if-none-match': etag })).toMatchObject({
      status: 200,
      data: { shop: { name: 'new' } },
    });
  });

  test('a persisted query is registered once, and then has an ETag by GET and by POST', async () => {
    const query = '{ shop(id: 4) { name } }';
    const extensions = { persistedQuery: { version: 1, sha256Hash: hash('sha256', query) } };
    const get = (headers) =>
      node.http(`/graphql?extensions=${encodeURIComponent(JSON.stringify(extensions))}`, {
        headers: { 'apollo-require-preflight': '1', ...headers },
      });
    for (let round = 0; round < 2; round++) expect((await get()).code).toBe('PERSISTED_QUERY_NOT_FOUND');
    await node.post({ query, extensions });
    const { data, headers } = await get();
    expect(data.shop.name).toBe('Shop 4');
    expect((await get({ 'if-none-match': headers.etag })).status).toBe(304);
    expect((await node.post({ extensions }, { 'if-none-match': headers.etag })).status).toBe(304);
  });

  test('HTTP_MAX_AGE applies to anonymous answers without errors only', async () => {
    const cacheControl = async (...request) => (await configured.get(...request)).headers['cache-control'];
    expect(await cacheControl(QUERY)).toBe('public, max-age=60');
    expect(await cacheControl(QUERY, AS_ADMIN)).toBe('private, no-cache');
    expect(await cacheControl('{ shop(id: "x") { name } }')).toBe('no-store');
  });

  test('a mutation is refused by GET', async () => {
    expect((await node.get('mutation { deleteShop(id: 5) }', AS_ADMIN)).status).toBe(405);
  });
});

describe('compression', () => {
  const GZIP = { 'accept-encoding': 'gzip, deflate, br, zstd' };
  const listOf = (copies) =>
    `query ($ids: [ID!] = [${range(101, 100)}]) {
      ${range(0, copies).map((n) => `a${n}: shops(ids: $ids) { id name createdAt }`)} }`;
  const SIZES = [
    ['a cached answer', listOf(1)],
    ['one too large to cache', listOf(25)],
  ];

  test.each([
    ['gzip', 'gzip'],
    ['br, GZIP;q=0.5', 'gzip'],
    ['*', 'gzip'],
    ['identity;q=0, gzip;q=0.1', 'gzip'],
    ['gzip;q=0', undefined],
    ['*, gzip;q=0', undefined],
    ['gzip;q=0.5, identity', undefined],
    ['br', undefined],
    ['', undefined],
    [';;,q=', undefined],
  ])('for Accept-Encoding %j is %s', async (header, encoding) => {
    const { headers, data } = await node.query(listOf(1), undefined, { 'accept-encoding': header });
    expect([headers['content-encoding'], headers.vary, data.a0.length]).toEqual([
      encoding,
      'accept-encoding',
      100,
    ]);
  });

  test('leaves a small answer alone', async () => {
    expect((await node.get(QUERY, GZIP)).headers).not.toHaveProperty('content-encoding');
  });

  test.each(SIZES)('of %s keeps its text, and follows writes', async (_, query) => {
    for (const name of ['Café 火锅 🍺', 'Bräu']) {
      await node.rename(101, name);
      for (const _ of range(0, 3)) {
        const [compressed, plain] = [await node.get(query, GZIP), await node.get(query)];
        expect([compressed.data.a0[0].name, compressed.text]).toEqual([name, plain.text]);
        expect(plain.headers).not.toHaveProperty('content-encoding');
        expect(compressed.headers['content-length'] * 4).toBeLessThan(
          Number(plain.headers['content-length']),
        );
      }
    }
  });

  test.each(SIZES)('of %s gives it a tag of its own, which holds on every node', async (_, query) => {
    const origin = 'https://shop.example';
    const vary = 'accept, authorization, origin, accept-encoding';
    const [plain, compressed] = [
      (await node.get(query)).headers.etag,
      (await node.get(query, GZIP)).headers.etag,
    ];
    for (const _ of range(0, 3)) {
      for (const [accepts, etag, other] of [
        [{}, plain, compressed],
        [GZIP, compressed, plain],
      ]) {
        const ask = (tag) => configured.get(query, { ...accepts, origin, 'if-none-match': tag });
        const headers = { etag, vary, 'access-control-allow-origin': origin };
        expect(await ask(other)).toMatchObject({ status: 200, headers });
        const unchanged = await ask(etag);
        expect(unchanged).toMatchObject({ status: 304, headers });
        expect(Object.keys(unchanged.headers).join()).not.toMatch(/content-(length|encoding)/);
      }
    }
  });

  test('of many large answers at once mixes none of them up, and gives their memory back', async () => {
    const answers = await Promise.all(
      range(20, 10).map((copies) => node.query(listOf(copies), undefined, GZIP)),
    );
    expect(
      answers.map(({ headers, data }) => [headers['content-encoding'], Object.keys(data).length]),
    ).toEqual(range(20, 10).map((copies) => ['gzip', copies]));
    expect(await node.metric('request_bytes')).toBeLessThan(10_000);
  });

  test('of a cached answer happens once', () => {
    const responses = new ResponseCache({ isCurrent: () => true }, 2 ** 20);
    const req = { method: 'GET', url: '/graphql?query=a', headers: GZIP };
    const key = requestText(req, Buffer.alloc(0));
    const answer = { headers: [], body: 'x'.repeat(5000), compressible: true };
    for (const _ of range(0, 2)) responses.offer(key, answer, { bytes: 0 });
    expect(responses.get(key, req).body.length).toBeLessThan(100);
    expect(responses.get(key, req)).toBe(responses.get(key, req));
  });
});

test('CORS is closed unless the origin is listed, also for a cached response', async () => {
  const allowed = async (server, origin, method = 'POST') => {
    const response =
      method === 'POST'
        ? server.post({ query: QUERY }, { origin })
        : server.http('/graphql', { method, headers: { origin } });
    return (await response).headers['access-control-allow-origin'];
  };
  for (const method of ['OPTIONS', 'POST', 'POST', 'POST']) {
    expect(await allowed(node, 'https://shop.example', method)).toBeUndefined();
    expect(await allowed(configured, 'https://shop.example', method)).toBe('https://shop.example');
    expect(await allowed(configured, 'https://other.example', method)).toBeUndefined();
  }
});

test('with READ_TOKENS every read needs one, cached or not, and it allows no write', async () => {
  const closed = await stack.addNode({ READ_TOKENS: 'first, second' });
  const reader = { authorization: 'Bearer second' };
  for (let round = 0; round < 3; round++) {
    expect((await closed.shop(1, reader)).data.shop.name).toBe('Shop 1');
    expect(await closed.shop(1)).toMatchObject({ status: 401, code: 'UNAUTHENTICATED' });
    expect(await closed.shop(1, { authorization: 'Bearer third' })).toMatchObject({
      status: 401,
      code: 'UNAUTHENTICATED',
    });
  }
  const smuggled = await closed.http('/graphql', {
    headers: { 'content-type': 'application/json', 'content-length': 36 },
    body: JSON.stringify({ query: QUERY }),
  });
  expect(smuggled.text).not.toContain('Shop 1');
  expect((await closed.query('mutation { deleteShop(id: 1) }', {}, reader)).code).toBe('UNAUTHENTICATED');
  expect((await closed.http('/graphql', { headers: { accept: 'text/html' } })).status).toBe(200);
});

test('an address past 16 KiB gets a coded error', async () => {
  const { status, text } = await node.http(`/graphql?query=${'x'.repeat(17_000)}`);
  expect([status, JSON.parse(text).errors[0].extensions]).toEqual([
    431,
    { code: 'BAD_USER_INPUT', limit: 'head' },
  ]);
});
