import { describe, expect, test } from 'vitest';
import { RESTRICTIONS } from '../../src/graphql/access.js';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';

const stack = await fileStack({ nodes: 2, env: { HTTP_MAX_AGE: '1m', RATE_LIMIT: 'off' } });
const [a, b] = stack.nodes;

const CREATE =
  'mutation ($name: String!, $role: Role!) { createKey(name: $name, role: $role) { token key { id } } }';
const VIEWER = '{ viewer { name role } }';
const KEY_LOAD = /from "breakwater"."keys"/;
const bearing = (token) => ({ authorization: `Bearer ${token}` });

async function newKey(node, name, role) {
  const { key, token } = (await node.must(CREATE, { name, role })).createKey;
  return { id: key.id, token, headers: bearing(token) };
}
const viewerOn = async (node, headers) => (await node.query(VIEWER, undefined, headers)).data.viewer;

test('a key works on every node at once, and on none once its revocation has answered', async () => {
  for (const round of range(0, 10)) {
    const name = `Round ${round}`;
    const { id, headers } = await newKey(a, name, 'EDITOR');
    for (const node of [b, a, b]) expect(await viewerOn(node, headers)).toEqual({ name, role: 'EDITOR' });
    expect(await a.must(`mutation { revokeKey(id: ${id}) }`)).toEqual({ revokeKey: id });
    expect((await b.query('mutation { deleteShop(id: 1) }', undefined, headers)).code).toBe(
      'UNAUTHENTICATED',
    );
    expect(await viewerOn(a, headers)).toBeNull();
  }
  expect((await a.admin('mutation { revokeKey(id: 9999) }')).code).toBe('NOT_FOUND');
});

test('plain SQL can change or revoke a key', async () => {
  const { id, headers } = await newKey(a, 'By SQL', 'ADMIN');
  await viewerOn(b, headers);
  await stack.sql`update breakwater.keys set role = 'READER' where id = ${id}`;
  await expect.poll(() => viewerOn(b, headers)).toMatchObject({ role: 'READER' });
  await stack.sql`delete from breakwater.keys where id = ${id}`;
  await expect.poll(() => viewerOn(b, headers)).toBeNull();
});

test('the token is stored nowhere, and neither good nor wrong ones cost a query', async () => {
  const { token, headers } = await newKey(a, ' Stored ', 'READER');
  await Promise.all(stack.nodes.map((node) => viewerOn(node, headers)));
  const queries = await stack.counting(async () => {
    for (const each of range(0, 50)) {
      expect(await viewerOn(b, headers)).toEqual({ name: 'Stored', role: 'READER' });
      expect(await viewerOn(b, bearing(token + each))).toBeNull();
    }
  }, KEY_LOAD);
  expect([queries, stack.count(KEY_LOAD) > 0]).toEqual([0, true]);

  const stored = JSON.stringify(await stack.sql`select * from breakwater.keys`);
  expect(stored).toContain('Stored');
  expect(stored).not.toContain(token.slice(4));
  expect((await b.must('{ keys { name role createdAt } }')).keys).toContainEqual({
    name: 'Stored',
    role: 'READER',
    createdAt: expect.stringMatching(/Z$/),
  });
});

test('no key is read from Redis or written to it', async () => {
  let commands = 0;
  const stops = stack.nodes.map((node) =>
    node.toRedis.onRequest(/:(cache|lock|bloom):key\b/, () => commands++),
  );
  const { id, headers } = await newKey(a, 'Not in Redis', 'READER');
  for (const node of [a, b, a, b]) expect(await viewerOn(node, headers)).toMatchObject({ role: 'READER' });
  await a.must(`mutation { revokeKey(id: ${id}) }`);
  expect(await viewerOn(b, headers)).toBeNull();
  for (const stop of stops) stop();
  expect([commands, await stack.redis.client.keys('*:key[.:]*')]).toEqual([0, []]);
});

test.each([
  ['  ', 'BAD_USER_INPUT'],
  ['x'.repeat(101), 'BAD_USER_INPUT'],
  ['two\nlines', 'BAD_USER_INPUT'],
  ['admin_token', 'BAD_USER_INPUT'],
  ['TAKEN', 'CONFLICT'],
])('the name %j is refused', async (name, code) => {
  await a.admin(CREATE, { name: 'Taken', role: 'READER' });
  const { extensions } = (await a.admin(CREATE, { name, role: 'READER' })).json.errors[0];
  expect(extensions).toMatchObject({ code, fields: { name: expect.any(String) } });
});

describe('roles', async () => {
  const [reader, editor, admin] = await Promise.all(
    ['READER', 'EDITOR', 'ADMIN'].map(async (role) => (await newKey(a, `An ${role}`, role)).headers),
  );
  const FOR_EDITORS = [
    '{ geocoderRate }',
    'mutation { findPositions { tried } }',
    'mutation { createShop(input: { name: "x" }) { id } }',
    'mutation { updateShop(id: 2, input: {}) { id } }',
    'mutation { updateShops(ids: [2], input: {}) { id } }',
    'mutation { deleteShop(id: 9999) }',
    'mutation { deleteShops(ids: [9999]) }',
    'mutation { revert(revisionId: 999999) { id } }',
    'mutation { createCategory(input: { name: "x" }) { id } }',
    'mutation { updateCategory(id: 99, input: {}) { id } }',
    'mutation { deleteCategory(id: 99) }',
    '{ revisions { edges { cursor } } }',
    '{ imports { id } }',
    '{ actions { edges { cursor } } }',
    '{ action(id: 1) { id } }',
    '{ authors }',
    'mutation { undo(actionId: 999999) { kept } }',
    'mutation { lastAction { id } }',
    '{ searchShops(filter: { includeHidden: true }) { totalCount } }',
  ];
  const FOR_ADMINS = [
    '{ keys { name } }',
    '{ bans { client } }',
    '{ hotKeys { key } }',
    'mutation { createKey(name: "", role: ADMIN) { token } }',
    'mutation { revokeKey(id: 9999) }',
    'mutation { liftBan(client: "192.0.2.1") }',
    'mutation { purgeShop(id: 2) }',
    'mutation { purgeCache }',
  ];
  const refusals = async (query) => {
    const codes = [];
    for (const headers of [admin, editor, reader, {}])
      codes.push((await b.query(query, undefined, headers)).code);
    return codes.map((code) => (/UNAUTHENTICATED|FORBIDDEN/.test(code) ? code : 'let in'));
  };

  test('every restricted field is tried below', () => {
    const tried = [...FOR_EDITORS, ...FOR_ADMINS].map((query) => /{ (\w+)/.exec(query)[1]);
    // test/live/access.test.ts tries the one that needs a WebSocket.
    const listed = Object.entries(RESTRICTIONS).filter(
      ([field, each]) => typeof each === 'string' && field !== 'Subscription.lastChange',
    );
    expect(tried).toEqual(expect.arrayContaining(listed.map(([field]) => field.split('.')[1])));
  });

  test.each(FOR_EDITORS)('%s is for staff', async (query) => {
    expect(await refusals(query)).toEqual(['let in', 'let in', 'UNAUTHENTICATED', 'UNAUTHENTICATED']);
  });

  test.each(FOR_ADMINS)('%s is for admins', async (query) => {
    expect(await refusals(query)).toEqual(['let in', 'FORBIDDEN', 'UNAUTHENTICATED', 'UNAUTHENTICATED']);
  });

  test('so are the figures', async () => {
    const statuses = [admin, editor, reader].map(
      async (headers) => (await b.http('/status.json', { headers })).status,
    );
    expect(await Promise.all(statuses)).toEqual([200, 403, 401]);
  });

  test('no answer to staff, and none that names its viewer, reaches the next caller', async () => {
    await a.must('mutation { updateShop(id: 5, input: { hidden: true }) { id } }');
    await a.must('mutation { updateShop(id: 6, input: { attributes: { margin: 3 } }) { id } }');
    const other = (await newKey(a, 'Another reader', 'READER')).headers;
    const shops = '{ shops(ids: [5, 6]) { attributes categories { id } } }';
    const forStaff = [null, { margin: 3 }].map((attributes) => ({ attributes, categories: [] }));
    const forOthers = [null, { attributes: null, categories: [] }];
    const callers = [
      [editor, 'An EDITOR', forStaff],
      [reader, 'An READER', forOthers],
      [AS_ADMIN, 'ADMIN_TOKEN', forStaff],
      [other, 'Another reader', forOthers],
      [bearing('wrong'), undefined, forOthers],
    ];
    for (const [headers, name, expected] of [...callers, ...callers]) {
      for (const _ of range(0, 3)) {
        const answer = await b.get(shops, headers);
        expect([answer.data.shops, answer.headers['cache-control']]).toEqual([expected, 'private, no-cache']);
        expect((await viewerOn(b, headers))?.name).toBe(name);
      }
    }
    expect((await b.get(shops)).data.shops).toEqual(forOthers);
  });
});

test('where reads need a token a reader key is one, and no key is trusted while the database is away', async () => {
  const env = { READS_NEED_TOKEN: 'on', CACHE_STALE_IF_ERROR: '1h' };
  const [node] = (await testStack({ nodes: 1, env })).nodes;
  const { headers } = await newKey(node, 'Partner', 'READER');
  expect([(await node.shop(1)).status, (await node.shop(1, headers)).status]).toEqual([401, 200]);

  await node.shop(1, AS_ADMIN);
  node.toPostgres.cut();
  await expect.poll(async () => (await node.shop(1, headers)).status).toBe(503);
  expect((await node.shop(1, AS_ADMIN)).data).toEqual({ shop: { name: 'Shop 1' } });
});

test('a ban for wrong tokens spares the keys at that address', async () => {
  const [node] = (await testStack({ nodes: 1, env: { TRUST_PROXY: '0', RATE_LIMIT_WRONG_TOKENS: '2' } }))
    .nodes;
  const { headers } = await newKey(node, 'Colleague', 'ADMIN');
  for (const _ of range(0, 2)) await node.shop(1, bearing('bwk_revoked'));
  const status = async (headers) => (await node.http('/status.json', { headers })).status;
  expect([await status(AS_ADMIN), await status(headers)]).toEqual([429, 200]);
});

test('there may be 1,000 keys', async () => {
  await stack.sql`insert into breakwater.keys (name, role, token_sha256)
    select n, 'READER', n from generate_series((select count(*) + 2 from breakwater.keys), 1000) n`;
  const { headers } = await newKey(a, 'The last', 'READER');
  expect(await viewerOn(b, headers)).toMatchObject({ name: 'The last' });
  const { json } = await a.admin(CREATE, { name: 'One more', role: 'READER' });
  expect(json.errors[0].extensions).toEqual({ code: 'BAD_USER_INPUT', limit: 'keys' });

  // They are more than this node's memory tier holds.
  const small = await stack.addNode({ CACHE_MEMORY: '100KB' });
  for (const each of range(0, 20)) expect(await viewerOn(small, bearing(`bwk_${each}`))).toBeNull();
  expect(small.toPostgres.count(KEY_LOAD)).toBe(1);
});
