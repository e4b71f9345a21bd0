import { getIntrospectionQuery } from 'graphql';
import { describe, expect, test } from 'vitest';
import { clientAddresses } from '../../src/http/limits/client-address.js';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';

const LIMITED = {
  RATE_LIMIT_REQUESTS: '50',
  RATE_LIMIT_MISSING_IDS: '20',
  RATE_LIMIT_WRONG_TOKENS: '5',
};
const from = (address) => ({ 'x-forwarded-for': address });
const askFor = (node, ids, headers) =>
  node.query('query ($ids: [ID!]!) { shops(ids: $ids) { id } }', { ids }, headers);

function expectLimited({ status, json, headers }, limit) {
  expect([status, json.errors[0].extensions]).toEqual([
    429,
    expect.objectContaining({ code: 'RATE_LIMITED', limit }),
  ]);
  expect(Number(headers['retry-after'])).toBeGreaterThan(0);
}

describe('the size of a request', async () => {
  const stack = await fileStack({ nodes: 1 });
  const [node] = stack.nodes;
  const WIDE =
    'fragment Wide on Shop { id name city area region phone rating version categories { id name } }';
  const aliases = (count) =>
    range(0, count)
      .map((n) => `a${n}: shops(ids: $ids) { ...Wide }`)
      .join(' ');
  const costly = (count) => ({
    query: `query ($ids: [ID!]!) { ${aliases(count)} } ${WIDE}`,
    variables: { ids: range(1, 500) },
  });
  const doubling = range(0, 14)
    .map((n) => `fragment F${n} on __Type { a: ofType { ...F${n + 1} } b: ofType { ...F${n + 1} } }`)
    .join(' ');

  test.each([
    ['body', { query: `{ __typename } #${'x'.repeat(2 ** 20)}` }],
    ['operations', Array(51).fill({ query: '{ shop(id: 1) { id } }' })],
    ['tokens', { query: `{ shops(ids: [${'1 '.repeat(5000)}]) { id } }` }],
    ['depth', { query: `{ __type(name: "Shop") { ${'ofType { '.repeat(20)} name ${'}'.repeat(20)} } }` }],
    ['depth', { query: '{ ...Loop } fragment Loop on Query { shop(id: 1) { ...Loop } }' }],
    [
      'selections',
      { query: `{ __type(name: "Shop") { ...F0 } } ${doubling} fragment F14 on __Type { name }` },
    ],
    ['nameLength', { query: `{ shop(id: 1) { ${'x'.repeat(257)}: id } }` }],
    ['repeats', { query: `{ shop(id: 1) { ${'id '.repeat(4000)} } }` }],
    ['ids', { query: 'query ($ids: [ID!]!) { shops(ids: $ids) { id } }', variables: { ids: range(1, 501) } }],
    [
      'first',
      {
        query: 'query ($n: Int) { searchShops(first: $n) { edges { cursor } } }',
        variables: { n: 1_000_000 },
      },
    ],
    ['cost', costly(14)],
  ])('past the limit on %s is refused by name, with no query', async (limit, payload) => {
    const queries = await stack.counting(async () => {
      expect((await node.post(payload)).json.errors[0].extensions).toEqual({ code: 'BAD_USER_INPUT', limit });
    }, /"shops"/);
    expect(queries).toBe(0);
  });

  test('a body sent in chunks is cut off too', async () => {
    const headers = { 'content-type': 'application/json', 'transfer-encoding': 'chunked' };
    expect((await node.http('/graphql', { method: 'POST', headers, body: ' '.repeat(2 ** 21) })).status).toBe(
      413,
    );
  });

  test('the operations of a batch share one cost limit', async () => {
    expect((await node.post(costly(7))).json.errors).toBeUndefined();
    const { json } = await node.post([costly(7), costly(7)]);
    expect(json.map(({ errors }) => errors?.[0].extensions.limit)).toEqual([undefined, 'cost']);
  });

  test('introspection passes, and so does a batch of 50', async () => {
    const options = {
      descriptions: true,
      specifiedByUrl: true,
      directiveIsRepeatable: true,
      schemaDescription: true,
      inputValueDeprecation: true,
    };
    expect((await node.read(getIntrospectionQuery(options))).__schema.queryType.name).toBe('Query');
    expect(
      (await node.post(Array(50).fill({ query: '{ searchShops { edges { node { id name } } } }' }))).text,
    ).not.toContain('errors');
  });
});

describe('behind a trusted proxy', async () => {
  const stack = await fileStack({ nodes: 2, env: { ...LIMITED, TRUST_PROXY: 'loopback' } });
  const [a, b] = stack.nodes;
  const status = async (node, address) => (await node.shop(1, from(address))).status;

  test('a client over its rate is refused, cached response or not, and no one else is', async () => {
    for (const _ of range(0, 50)) expect(await status(a, '203.0.113.1')).toBe(200);
    expectLimited(await a.shop(1, from('203.0.113.1')), 'requests');
    expectLimited(await a.shop(1, from('198.51.100.9, 203.0.113.1')), 'requests');
    expect(await status(a, '203.0.113.2')).toBe(200);
    expect((await a.shop(1, { ...from('203.0.113.1'), ...AS_ADMIN })).status).toBe(200);
  });

  test('nodes share the count through Redis', async () => {
    for (const node of [a, b]) for (const _ of range(0, 24)) await status(node, '203.0.113.3');
    const shared = () => stack.redis.client.hget('breakwater:client:203.0.113.3', 'requests');
    await expect.poll(shared).toBe('48');
    for (const _ of range(0, 3)) await status(a, '203.0.113.3');
    await expect.poll(shared).toBe('51');
    await expect.poll(() => status(a, '203.0.113.3'), { interval: 200, timeout: 2000 }).toBe(429);
  });

  test('a client that keeps asking for missing ids is banned on every node, until an admin lifts it', async () => {
    await askFor(a, range(1000, 25), from('2001:db8::1'));
    expectLimited(await a.shop(1, from('2001:db8::2')), 'ban');
    expect((await a.must('{ bans { client reason } }')).bans).toEqual([
      { client: '2001:db8::/64', reason: 'MISSING_IDS' },
    ]);
    await expect.poll(() => b.metric('bans')).toBe(1);
    expect(await status(b, '2001:db8::1')).toBe(429);

    expect(await b.must('mutation { liftBan(client: "2001:db8::/64") }')).toEqual({ liftBan: true });
    expect(await status(b, '2001:db8::1')).toBe(200);
    await expect.poll(() => status(a, '2001:db8::1')).toBe(200);
  });

  test('missing ids count when their response is cached, but not when most ids exist', async () => {
    for (const _ of range(0, 20)) await a.shop(9999, from('203.0.113.4'));
    expect(await status(a, '203.0.113.4')).toBe(429);
    await askFor(a, range(101, 130), from('203.0.113.5'));
    expect(await status(a, '203.0.113.5')).toBe(200);
  });

  const guess = async (node, address) => {
    for (const n of range(0, 5)) await node.shop(1, { ...from(address), authorization: `Bearer guess${n}` });
  };
  const askStatus = (node, headers) => node.http('/status.json', { headers });

  test('wrong tokens cost an address no reads, and it then learns nothing from a right one', async () => {
    const gateway = from('203.0.113.6');
    const foreign = { ...gateway, authorization: 'Bearer for.another.service' };
    await stack.sql`update shops set hidden = true where id = 50`;
    await guess(a, '203.0.113.6');
    await expect.poll(async () => (await askStatus(b, { ...gateway, ...AS_ADMIN })).status).toBe(429);

    for (const node of [a, b]) {
      expect((await node.shop(60, gateway)).data).toEqual({ shop: { name: 'Shop 60' } });
      expect((await node.shop(61, foreign)).data).toEqual({ shop: { name: 'Shop 61' } });
      expectLimited(await askStatus(node, foreign), 'ban');
      for (const query of ['{ viewer { role } }', 'mutation { deleteShop(id: 1) }'])
        expectLimited(await node.query(query, undefined, { ...gateway, ...AS_ADMIN }), 'ban');
    }
    for (const ask of [
      (headers) => a.shop(50, headers),
      (headers) => a.get('{ shop(id: 1) { name } }', headers),
      (headers) => a.query('{ viewer { role } }', undefined, headers),
      (headers) => a.query('mutation { deleteShop(id: 1) }', undefined, headers),
      (headers) => a.http('/metrics', { headers }),
      (headers) => a.http('/transfer/export', { headers }),
    ]) {
      const seen = async (headers) => {
        const { status, text, headers: got } = await ask(headers);
        return [status, text.replace(/"retryAfter":\d+/, ''), Object.keys(got), got['cache-control']];
      };
      expect(await seen({ ...gateway, ...AS_ADMIN })).toEqual(await seen(foreign));
    }
  });

  test('malformed ids count as missing', async () => {
    for (const n of range(0, 20)) await a.shop(`guess${n}`, from('203.0.113.10'));
    expect(await status(a, '203.0.113.10')).toBe(429);
  });

  test.each([
    ['203.0.113.8', 'before'],
    ['203.0.113.9', 'after'],
  ])(
    '%s, banned for missing ids %s it guesses, keeps both bans until they are lifted',
    async (address, when) => {
      const asAdmin = () => askStatus(a, { ...from(address), ...AS_ADMIN });
      if (when === 'after') await guess(a, address);
      await askFor(a, range(1000, 25), from(address));
      if (when === 'before') {
        expect((await asAdmin()).status).toBe(200);
        await guess(a, address);
      }
      const { bans } = await a.must('{ bans { client reason } }');
      expect(bans.filter(({ client }) => client === address)).toHaveLength(2);
      expect([await status(a, address), (await asAdmin()).status]).toEqual([429, 429]);
      await a.must(`mutation { liftBan(client: "${address}") }`);
      expect([await status(a, address), (await asAdmin()).status]).toEqual([200, 200]);
    },
  );

  test('a ban for wrong tokens is no way around the rate limit', async () => {
    for (const _ of range(0, 45)) await status(a, '203.0.113.11');
    await guess(a, '203.0.113.11');
    expectLimited(await a.shop(1, from('203.0.113.11')), 'requests');
  });

  test('memory hits wait for no Redis call, and limits hold without Redis', async () => {
    a.toRedis.freeze();
    const errors = await a.metric('redis_errors_total');
    for (const _ of range(0, 50)) expect(await status(a, '203.0.113.7')).toBe(200);
    expect(await status(a, '203.0.113.7')).toBe(429);
    expect((await a.metric('redis_errors_total')) - errors).toBeLessThan(5);
  });
});

test('behind an unconfigured proxy an abuser cannot hide, nor lock others out of cached shops', async () => {
  const stack = await testStack({ nodes: 1, env: LIMITED });
  const [node] = stack.nodes;
  await node.name(1);
  await stack.cli('warm', '2');
  for (const n of range(0, 20)) await node.shop(1000 + n, from(`203.0.113.${n}`));

  const queries = await stack.counting(async () => {
    expectLimited(await node.shop(2000, from('203.0.113.99')), 'ban');
    expectLimited(await node.shop(3), 'ban');
    for (const _ of range(0, 60))
      expect([await node.name(1), await node.name(2)]).toEqual(['Shop 1', 'Shop 2']);
  });
  expect(queries).toBe(0);
  await node.must('mutation { liftBan(client: "127.0.0.1") }');
  expect(await node.name(3)).toBe('Shop 3');

  // A ban for wrong tokens spares a token that is too long to guess.
  const wrong = { authorization: 'Bearer wrong' };
  for (const _ of range(0, 5)) await node.shop(1, wrong);
  expectLimited(await node.http('/status.json', { headers: wrong }), 'ban');
  expect((await node.http('/status.json', { headers: AS_ADMIN })).status).toBe(200);
  expect(await node.name(4)).toBe('Shop 4');
  for (const _ of range(0, 50)) await node.name(1);
  expectLimited(await node.shop(5), 'requests');
});

test('a token that can be guessed is not spared behind an unconfigured proxy', async () => {
  const [node] = (await testStack({ nodes: 1, env: { ...LIMITED, READ_TOKENS: 'password-password' } })).nodes;
  const read = (token) => node.shop(1, { authorization: `Bearer ${token}` });
  expect((await read('password-password')).status).toBe(200);
  for (const n of range(0, 5)) expect((await read(`guess${n}`)).status).toBe(401);
  for (const token of ['guess', 'password-password']) expectLimited(await read(token), 'ban');
});

test.each([
  [undefined, '8.8.8.8', undefined, { name: '8.8.8.8', shared: false }],
  [undefined, '::ffff:8.8.8.8', '1.1.1.1', { name: '8.8.8.8', shared: true }],
  [undefined, '10.0.0.1', undefined, { name: '10.0.0.1', shared: true }],
  [0, '10.0.0.1', '1.1.1.1', { name: '10.0.0.1', shared: false }],
  [1, '10.0.0.1', '9.9.9.9, 1.1.1.1:5000', { name: '1.1.1.1', shared: false }],
  [1, '10.0.0.1', 'not an address', { name: '10.0.0.1', shared: true }],
  [['10.0.0.0/8'], '8.8.8.8', '1.1.1.1', { name: '8.8.8.8', shared: false }],
])('with TRUST_PROXY %j a request from %s for %s is from %j', (trust, remoteAddress, forwarded, expected) => {
  expect(clientAddresses(trust)({ socket: { remoteAddress }, headers: from(forwarded) })).toEqual(expected);
});
