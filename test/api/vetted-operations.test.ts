import { describe, expect, test } from 'vitest';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { asGet, asPost, persistedAs, send } from './request-forms.js';

const stack = await fileStack({ nodes: 1 });
const [node] = stack.nodes;

let queries = 0;
/** One that the node has never seen. */
const newQuery = () => `query Q${queries++}($id: ID! = 7) { shop(id: $id) { name } }`;

/** The response without its date, and whether Apollo had a part in it. */
async function observe(request) {
  const before = await node.metric('apollo_requests_total');
  const { status, headers, text } = await send(node, request);
  const askedApollo = (await node.metric('apollo_requests_total')) > before;
  return { status, headers: Object.entries({ ...headers, date: '' }), text, askedApollo };
}

const register = (query) => send(node, asPost({ query, extensions: persistedAs(query) }, { accept: '*/*' }));

describe.each([
  ['a POST', (query, variables) => asPost({ query, variables })],
  ['a GET', (query, variables) => asGet({ variables, query })],
  ['a persisted POST', (query, variables) => asPost({ variables, extensions: persistedAs(query) })],
  ['a persisted GET', (query, variables) => asGet({ extensions: persistedAs(query), variables })],
  ['a batch of one', (query, variables) => asPost([{ query, variables }])],
  [
    'a batch',
    (query, variables) => asPost([{ query }, { variables, extensions: persistedAs(query) }, { query }]),
  ],
])('%s', (_, form) => {
  test.each([
    ['skips Apollo', { id: 2, unused: 'é +&%' }, false],
    ["has a field's error worded by Apollo", { id: 'x' }, true],
    ["has a variable's error worded by Apollo", { id: null }, true],
  ])('of a known kind %s, and gets the answer that a new kind gets', async (_, variables, askedApollo) => {
    // The padding makes their names equally long, since errors give columns.
    const [known, unknown] = [newQuery(), newQuery()].map((query) => query.padStart(60));
    await Promise.all([register(known), register(unknown)]);
    await send(node, form(known, { id: 1 }));
    const first = await observe(form(unknown, variables));
    expect(first.askedApollo).toBe(true);
    expect(await observe(form(known, variables))).toEqual({ ...first, askedApollo });
  });
});

test('a verdict is not lent to a request that Apollo would refuse', async () => {
  const query = newQuery();
  const [variables, extensions] = [{ id: 1 }, persistedAs(query)];
  const get = asGet({ query, variables });
  await register(query);
  for (const request of [get, asPost({ query }), asPost({ extensions })])
    expect((await send(node, request)).status).toBe(200);

  const withVariables = (text) => ({
    ...get,
    search: get.search.replace(/variables=.*/, `variables=${text}`),
  });
  for (const [request, message] of [
    [{ ...get, headers: {} }, 'CSRF'],
    [asGet({ query, variables }, { 'content-type': 'text/plain' }), 'content-type'],
    [asGet({ query, variables }, { accept: 'image/png' }), 'accept'],
    [withVariables('{}&variables={}'), 'only be specified once'],
    [withVariables('[]'), 'JSON-encoded object'],
    [withVariables('%'), 'invalid JSON'],
    [asPost({ query, variables: [] }), 'must be an object'],
    [asPost([{ query }, null]), 'POST body missing'],
    [asPost({ query: newQuery(), extensions }), 'does not match'],
    [asPost({ query: extensions.persistedQuery.sha256Hash }), 'Syntax Error'],
    [asPost({ extensions: persistedAs(newQuery()) }), 'PersistedQueryNotFound'],
    [asPost({ extensions: { persistedQuery: { ...extensions.persistedQuery, version: 2 } } }), 'Unsupported'],
  ]) {
    for (const _ of range(0, 2)) expect((await send(node, request)).text).toContain(message);
  }
});

test('a wrong operation name earns no verdict in a batch that has status 200', async () => {
  const misnamed = { query: newQuery(), operationName: 'Other' };
  const unknownHash = { extensions: persistedAs(newQuery()) };
  for (const batch of [
    [misnamed, unknownHash],
    [unknownHash, misnamed],
  ])
    await send(node, asPost(batch));
  expect((await send(node, asPost(misnamed))).text).toContain('Unknown operation named');
});

test('a mutation that was accepted by POST is refused by GET', async () => {
  const query = 'mutation { purgeShop(id: 9) }';
  const headers = { ...AS_ADMIN, 'content-type': 'application/json', 'apollo-require-preflight': '1' };
  for (const payload of [
    { query },
    { query, extensions: persistedAs(query) },
    { extensions: persistedAs(query) },
  ]) {
    expect((await send(node, asPost(payload, headers))).status).toBe(200);
    for (const _ of range(0, 2)) expect((await send(node, asGet(payload, headers))).status).toBe(405);
  }
});

test("a URL's variables are found as Apollo finds them", async () => {
  const get = asGet({ query: newQuery() });
  for (const [rest, name] of [
    ['&%76ariables={"id":3}', 'Shop 3'],
    ['&other=?variables={"id":3}', 'Shop 7'],
  ]) {
    for (const _ of range(0, 2))
      expect((await send(node, { ...get, search: get.search + rest })).data.shop.name).toBe(name);
  }
});

test('each write of a batch runs once when another member fails', async () => {
  const query = 'mutation ($name: String!) { createShop(input: { name: $name }) { name } }';
  const batch = (...names) =>
    asPost(
      names.map((name) => ({ query, variables: { name } })),
      AS_ADMIN,
    );
  await send(node, batch('first'));
  const { json } = await send(node, batch('once a', ' ', 'once b'));
  expect(json.map(({ data }) => data.createShop?.name)).toEqual(['once a', undefined, 'once b']);
  expect(await stack.sql`select from shops where name like 'once %'`).toHaveLength(2);
});

describe('when Apollo has forgotten a persisted query', () => {
  /** Each of these takes an eighth of Apollo's store, and a registration leaves no verdict. */
  async function crowdOut() {
    for (const _ of range(0, 10)) await register(`${newQuery()} #${'x'.repeat(2 ** 18)}`);
  }

  test('a write that has run is not answered with a request to send it again', async () => {
    const query = 'mutation ($id: ID!) { purgeShop(id: $id) }';
    const byHash = (id) =>
      send(node, asPost({ variables: { id }, extensions: persistedAs(query) }, AS_ADMIN));
    await register(query);
    await byHash(1);
    await crowdOut();
    expect((await byHash('x')).code).toBe('BAD_USER_INPUT');
  });

  test('it can be registered again', async () => {
    const query = newQuery();
    const extensions = persistedAs(query);
    await send(node, asGet({ query, extensions, variables: { id: 1 } }));
    await crowdOut();
    expect((await send(node, asGet({ extensions }))).code).toBe('PERSISTED_QUERY_NOT_FOUND');
    await send(node, asGet({ query, extensions, variables: { id: 2 } }));
    expect((await send(node, asGet({ extensions }))).data.shop.name).toBe('Shop 7');
  });
});
