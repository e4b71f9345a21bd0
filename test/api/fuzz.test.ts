import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { seeded } from '../support/random.js';
import { openRaw, rawPost } from '../support/raw-http.js';
import { requestMaker } from './operations.js';

/** `FUZZ_SEED=7 npm test -- fuzz` tries other inputs. */
const SEED = Number(process.env.FUZZ_SEED ?? 1);

const stack = await fileStack({ shops: 12, nodes: 1, env: { TRUST_PROXY: '1' } });
await stack.sql`insert into categories (name) values ('a'), ('b'), ('c')`;
const [node] = stack.nodes;

const ODD_VALUES = [
  ...[null, true, 0, -1, 1.5, 2 ** 31, 2 ** 53, 1e308, -1e308, 5e-324],
  ...[
    '',
    ' ',
    '1',
    '\0',
    '\ud800',
    '%',
    '\\',
    '😀',
    '9223372036854775807',
    '9223372036854775808',
    'x'.repeat(70_000),
  ],
  ...[[], [null], [[1]], {}, { toString: null }, { length: 1e9 }, JSON.parse('{"__proto__":{"a":1}}')],
  JSON.parse(`${'['.repeat(1000)}${']'.repeat(1000)}`),
];
const ODD_TOKENS = [
  ...'{ } ( ) [ ] ! $ @ ... : = " """ # \\u0000 \0 \ud800 - 1e999 null $v0 $none on __proto__ constructor'.split(
    ' ',
  ),
  ...[
    '__typename',
    '__schema { types { name } }',
    '@skip(if: $v0)',
    '@defer',
    '...F0',
    'mutation',
    'subscription',
  ],
  ...['type T { a: Int }', 'query Q', 'a'.repeat(300), '['.repeat(4000), '#\n'.repeat(6000)],
];
const ODD_HEADERS = {
  accept: ['', '*/*', 'text/html', 'multipart/mixed', 'application/json;q=x', ',;='],
  'content-type': ['', 'text/plain', 'application/json; charset=utf-16', 'application/json;;', 'é'],
  authorization: ['', 'Bearer', 'Bearer é', 'Basic x'],
  'x-forwarded-for': [
    '',
    ',',
    '::',
    '[::1',
    'fe80::1%eth0',
    '::ffff:1.2.3.4',
    '::1.2.3.4',
    '1.2.3.4:5:6',
    '01.1.1.1',
  ],
  'if-none-match': ['*', '"'],
  origin: ['null', 'é'],
};
const WRITE = {
  query:
    'mutation ($id: ID!, $input: UpdateShopInput!, $v: Int) { updateShop(id: $id, input: $input, expectedVersion: $v) { id name attributes } }',
  variables: {
    id: 12,
    v: null,
    input: {
      name: 'n',
      images: ['i'],
      categoryIds: [1],
      avgPrice: 1,
      soldCount: 1,
      attributes: { a: { b: 1 } },
      location: { latitude: 1, longitude: 1 },
    },
  },
};
const SEARCH = {
  query:
    'query ($f: ShopFilter, $after: String, $o: ShopOrder) { searchShops(filter: $f, after: $after, orderBy: $o) { totalCount edges { cursor } } }',
  variables: {
    o: 'RATING_DESC',
    after: Buffer.from('RATING_DESC 1 1').toString('base64url'),
    f: {
      text: 'a',
      source: 's',
      categoryId: 1,
      near: { latitude: 1, longitude: 1, radiusMeters: 1 },
      bounds: { south: 0, west: 0, north: 1, east: 1 },
    },
  },
};

function spoilers({ pick, chance, below }) {
  /** Replaces one part of a JSON value, however deep. */
  const value = (given) => {
    const keys = typeof given === 'object' && given !== null ? Object.keys(given) : [];
    if (keys.length === 0 || chance(0.1)) return pick(ODD_VALUES);
    const key = pick(keys);
    return Object.assign(Array.isArray(given) ? [...given] : { ...given }, { [key]: value(given[key]) });
  };
  const text = (given, pieces) => {
    const at = below(given.length);
    return given.slice(0, at) + (chance(0.8) ? pick(pieces) : '') + given.slice(at + pick([0, 0, 1, 20]));
  };
  return { value, text };
}

async function expectHealthy() {
  expect(await node.name(2)).toBe('Shop 2');
  expect(await node.metric('internal_errors_total'), node.process.stdout + node.process.stderr).toBe(0);
  // No more than the request that asks.
  await expect.poll(() => node.metric('request_bytes')).toBeLessThan(5000);
  expect(await node.metric('request_bytes')).toBeGreaterThan(4000);
}

test('every spoiled GraphQL request gets data or a coded error', async () => {
  const random = seeded(SEED);
  const { pick, chance } = random;
  const spoil = spoilers(random);
  const next = requestMaker(random);
  const outcomes = new Set();

  for (const step of range(0, 1500)) {
    const [valid] = [chance(0.3) ? pick([WRITE, SEARCH]) : next()].flat();
    const persistedQuery = { version: 1, sha256Hash: hash('sha256', valid.query) };
    const one = pick([
      () => ({ ...valid, variables: spoil.value(valid.variables) }),
      () => ({ ...valid, variables: spoil.value(valid.variables) }),
      () => ({
        ...valid,
        query: spoil.text(
          valid.query,
          ODD_TOKENS.map((token) => ` ${token} `),
        ),
      }),
      () => ({ ...(chance(0.5) && valid), extensions: spoil.value({ persistedQuery }) }),
      () => spoil.value(valid),
    ])();
    const headers = {
      'x-forwarded-for': `10.0.${step >> 8}.${step & 255}`,
      ...(valid === WRITE && AS_ADMIN),
    };
    if (chance(0.2)) {
      const [name, values] = pick(Object.entries(ODD_HEADERS));
      headers[name] = pick(values);
    }
    const body = JSON.stringify(chance(0.1) ? [valid, one] : one);
    const search = new URLSearchParams(
      Object.entries(typeof one === 'object' ? { ...one } : {}).map(([name, part]) => [
        name,
        typeof part === 'string' ? part : JSON.stringify(part),
      ]),
    ).toString();
    const { status, json, text } = await (chance(0.2) && search.length < 8000
      ? node.http(`/graphql?${search}`, { headers: { 'apollo-require-preflight': '1', ...headers } })
      : node.post(chance(0.05) ? spoil.text(body, ODD_TOKENS) : body, headers));

    const shown = `step ${step}: ${body.slice(0, 600)} got ${status} ${text.slice(0, 600)}`;
    expect(status, shown).toBeLessThan(500);
    if (headers.accept === 'text/html' && !json) continue;
    for (const { data, errors = [] } of [json].flat()) {
      expect(Boolean(data) || errors.length > 0, shown).toBe(true);
      for (const { extensions } of errors) expect(extensions.code, shown).toMatch(/^(?!INTERNAL)[A-Z_]+$/);
      outcomes.add(errors[0]?.extensions.code);
    }
  }
  expect(outcomes.size).toBeGreaterThan(6);
  await expectHealthy();
});

test('every spoiled HTTP request gets a status below 500 or a closed connection', async () => {
  const random = seeded(SEED);
  const { pick, chance } = random;
  const spoil = spoilers(random);
  const scope = testScope();
  const query = { query: '{ shop(id: 1) { name } }' };
  const pieces = [
    ...['\r\n', '\r\n\r\n', '\n', '\0', ' ', ':', '%', '%zz', '?', '/..', 'é', 'x'.repeat(20_000)],
    ...[
      'transfer-encoding: chunked',
      'content-length: -1',
      'expect: 100-continue',
      'connection: upgrade\r\nupgrade: h2c',
    ].map((line) => `\r\n${line}\r\n`),
  ];
  const targets = [
    '/graphql',
    '/graphql?query=%7B__typename%7D',
    '/',
    '/metrics',
    '/status.json',
    '/readyz',
    '*',
    'http://test/graphql',
    '//',
  ];

  for (const step of range(0, 600)) {
    const method = pick(['POST', 'POST', 'POST', 'GET', 'HEAD', 'OPTIONS', 'PUT', 'CONNECT']);
    let text = rawPost(query)
      .replace('POST /graphql', `${method} ${chance(0.5) ? '/graphql' : pick(targets)}`)
      .repeat(pick([1, 1, 3]));
    while (chance(0.5)) text = spoil.text(text, pieces);
    const raw = openRaw(scope, node, text);
    if (chance(0.2)) raw.socket.write('', () => raw.socket.resetAndDestroy());
    else raw.socket.end();
    await raw.closed;
    expect(raw.received, `step ${step}: ${text.slice(0, 600)}`).not.toMatch(/HTTP\/1\.1 5\d\d/);
  }
  await expectHealthy();
});
