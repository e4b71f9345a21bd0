import { getIntrospectionQuery } from 'graphql';
import { describe, expect, test } from 'vitest';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { openRaw, rawPost } from '../support/raw-http.js';

const stack = await fileStack({ shops: 1100, nodes: 1, env: { TRUST_PROXY: '1' } });
const [node] = stack.nodes;
/** Its images are 100 KB of JSON. The 500 shops after it have 50 categories each. */
const LONG = 600;
await stack.sql`insert into categories (name) select 'c' || n from generate_series(1, 50) n`;
await stack.sql`update shops set images = array_fill(repeat('x', 2000), array[50]) where id = ${LONG}`;
await stack.sql`update shops set category_ids = array(select id from categories) where id > ${LONG}`;
await node.rename(1, 'Shop 1');

const from = (n) => ({ 'x-forwarded-for': `203.0.113.${n}` });
const repeat = (count, text) => range(0, count).map(text).join(' ');
const lists = (count, fields, ids) => ({
  query: `query ($ids: [ID!]!) { ${repeat(count, (n) => `a${n}: shops(ids: $ids) { ${fields} }`)} }`,
  variables: { ids },
});
const megabytes = (count) => lists(1, 'images', Array(count * 10).fill(LONG));
const limitsOf = ({ errors }) => errors?.map(({ extensions }) => extensions.limit ?? extensions.code);

test('a connection that is reset just after its request ends no node', async () => {
  const scope = testScope();
  // A stopped node finds the request and the reset both waiting.
  node.process.signal('SIGSTOP');
  const { socket, closed } = openRaw(scope, node, rawPost({ query: '{ __typename }' }));
  await new Promise((resolve) => socket.write('', resolve));
  socket.resetAndDestroy();
  await closed;
  node.process.signal('SIGCONT');
  expect(await node.name(1)).toBe('Shop 1');
  expect(await node.metric('internal_errors_total')).toBe(0);
});

test('a rejection that nothing handles is counted, and ends no node', async () => {
  const fault = "process.on('SIGUSR2',()=>Promise.reject(Error('stray')))";
  const faulty = await stack.addNode({ NODE_OPTIONS: `--import=data:text/javascript,${fault}` });
  faulty.process.signal('SIGUSR2');
  await expect.poll(() => faulty.metric('internal_errors_total')).toBe(1);
});

describe('the size of an answer', () => {
  test('500 shops with every field pass, and so do 15 MB', async () => {
    const { __type } = await node.read('{ __type(name: "Shop") { fields { name } } }');
    const inner = {
      categories: '{ id name icon sort shopCount }',
      location: '{ latitude longitude }',
      isOpen: '(at: "2026-01-01T00:00:00Z")',
      weeklyHours: '{ day from to known }',
      days: '(from: "2026-01-01T00:00:00Z") { date known }',
    };
    const fields = __type.fields.map(({ name }) => `${name} ${inner[name] ?? ''}`).join(' ');
    const answers = await Promise.all(range(0, 20).map(() => node.post(lists(1, fields, range(101, 500)))));
    for (const { json } of answers) expect([json.errors, json.data.a0.length]).toEqual([undefined, 500]);
    expect((await node.post(megabytes(15))).data.a0).toHaveLength(150);
  });

  test.each([
    ['long values', 'answer', lists(90, 'images', Array(500).fill(LONG))],
    [
      'long aliases',
      'answer',
      lists(
        1,
        repeat(190, (n) => `${'x'.repeat(250)}${n}: id`),
        range(1, 500),
      ),
    ],
    [
      'long lists',
      'values',
      lists(
        1,
        repeat(45, (n) => `c${n}: categories { id }`),
        range(LONG + 1, 500),
      ),
    ],
    [
      'introspection',
      'answer',
      {
        query: `{ __schema { types { fields { ${repeat(900, (n) => `${'x'.repeat(250)}${n}: name`)} } } } }`,
      },
    ],
  ])('with %s it is stopped by the limit on %s', async (_, limit, payload) => {
    await node.read('{ categories { id } }');
    const { json } = await node.post(payload);
    expect([limitsOf(json), json.data === null]).toEqual([[limit], true]);
  });

  test('a batch shares the limit', async () => {
    const { json } = await node.post([megabytes(10), megabytes(10)]);
    expect(json.map(limitsOf).sort()).toEqual([['answer'], undefined]);
  });

  test('a mutation that passes it tells which writes ran', async () => {
    const huge = repeat(200, (n) => `i${n}: images`);
    const { status, json } = await node.admin(`mutation {
      before: updateShop(id: 2, input: { name: "written" }) { name }
      large: updateShop(id: ${LONG}, input: { soldCount: 1 }) { ${huge} }
      after: updateShop(id: 3, input: { name: "written" }) { name } }`);
    expect([status, json.data]).toEqual([200, { before: { name: 'written' }, large: null, after: null }]);
    expect(json.errors.map(({ path, extensions }) => [...path, extensions.limit])).toEqual([
      ['large', 'answer'],
      ['after', 'answer'],
    ]);
    expect(await node.names([2, 3])).toEqual(['written', 'Shop 3']);
  });

  test('waiting for too many rows at once is refused, and not held', async () => {
    // After a purge the other node would reload the categories by itself, since they are hot there.
    const cold = await stack.addNode();
    const payload = lists(
      1,
      repeat(45, (n) => `c${n}: categories { id }`),
      range(LONG + 1, 500),
    );
    expect(await cold.post(payload)).toMatchObject({ status: 503, code: 'OVERLOADED' });
  });
});

describe('the errors of a request', () => {
  const malformed = range(0, 500).map((n) => `x${n}`);

  test('each id of one list has its own', async () => {
    const { json } = await node.post(lists(1, 'id', malformed), from(1));
    expect(json.errors.map(({ path }) => path[1])).toEqual(range(0, 500));
    expect(json.data.a0).toEqual(Array(500).fill(null));
  });

  test('more stop it, and its malformed ids earn a ban', async () => {
    const { json } = await node.post(lists(90, 'id', malformed), from(2));
    expect([json.data, json.errors.length, limitsOf(json).at(-1)]).toEqual([null, 501, 'errors']);
    expect((await node.shop(1, from(2))).status).toBe(429);
  });

  test('asking for the same absent ids under many aliases does not escape a ban', async () => {
    for (const first of [2000, 3000]) await node.post(lists(3, 'id', range(first, 500)), from(3));
    expect((await node.shop(1, from(3))).status).toBe(429);
  });

  test.each([
    ['document', { query: `{ ${repeat(90, (n) => `unknown${n}`)} }` }],
    ['variable', lists(1, 'id', Array(90).fill({}))],
    ['operation name', { query: getIntrospectionQuery(), operationName: 'x'.repeat(500_000) }],
  ])('an invalid %s gets a few short ones', async (_, payload) => {
    const { status, json, text } = await node.post(payload);
    expect([status, json.errors.length <= 11, text.length < 5000]).toEqual([400, true, true]);
    expect(limitsOf(json)).not.toContain('INTERNAL_SERVER_ERROR');
  });
});

describe('the bytes held for all connections', () => {
  const unfinished = (size, client) =>
    Buffer.from(rawPost(' '.repeat(size), { length: 2 ** 20, headers: from(client) }));
  const refused = (raws) => raws.filter(({ received }) => /^HTTP\/1.1 503.*OVERLOADED/s.test(received));

  test.each([
    [60, 1_000_000],
    [900, 60_000],
  ])('of %i unfinished bodies of %i bytes some are refused, and others are served', async (count, size) => {
    const [scope, bytes] = [testScope(), unfinished(size, 10)];
    const raws = range(0, count).map(() => openRaw(scope, node, bytes));
    await expect.poll(() => refused(raws).length, { timeout: 4000 }).toBeGreaterThan(count / 20);
    expect((await node.shop(4, from(10))).data.shop.name).toBe('Shop 4');
    expect((await node.post(megabytes(8), from(11))).data.a0).toHaveLength(80);
  });

  test('unread answers leave no room for a large one of the same client, but do for a small one', async () => {
    const scope = testScope();
    const answered = () => node.metric('request_duration_seconds_count');
    const before = await answered();
    const bytes = rawPost(megabytes(15), { headers: from(12) });
    const raws = range(0, 8).map(() => openRaw(scope, node, bytes, { reads: false }));
    await expect.poll(answered).toBe(before + 8);
    expect((await node.shop(5, from(12))).data.shop.name).toBe('Shop 5');

    const ends = raws.map(({ socket, closed }) => socket.resume().end() && closed);
    await Promise.all(ends);
    expect(raws.filter(({ received }) => received.length > 15e6).length).toBeLessThanOrEqual(2);
    // All of it has been given back.
    expect((await node.post(megabytes(15), from(12))).data.a0).toHaveLength(150);
  });

  test('a reader that stalls is closed', async () => {
    const impatient = await stack.addNode({ REQUEST_DEADLINE: '2s' });
    const raw = openRaw(testScope(), impatient, rawPost(megabytes(15)), { reads: false });
    await expect.poll(() => impatient.metric('request_bytes')).toBeGreaterThan(15e6);
    await expect.poll(() => impatient.metric('request_bytes'), { timeout: 8000 }).toBeLessThan(1e5);
    raw.socket.resume();
    await raw.closed;
    expect(raw.received.length).toBeLessThan(15e6);
  });

  test('a pipelined request is not run until the answer ahead of it has been read', async () => {
    const answered = () => node.metric('request_duration_seconds_count');
    const before = await answered();
    const text = rawPost(megabytes(10), { headers: from(14) }).repeat(2);
    const { socket } = openRaw(testScope(), node, text, { reads: false });
    await expect.poll(answered).toBeGreaterThan(before);
    // This one takes its turn after any that is waiting.
    await node.post(megabytes(10), from(14));
    expect(await answered()).toBe(before + 2);
    socket.resume();
    await expect.poll(answered).toBe(before + 3);
  });

  test('a connection with too many requests unanswered is closed', async () => {
    const text =
      rawPost(megabytes(10), { headers: from(13) }) +
      'GET /healthz HTTP/1.1\r\nhost: test\r\n\r\n'.repeat(1000);
    const raw = openRaw(testScope(), node, text);
    await raw.closed;
    expect(raw.received).toBe('');
    await expect.poll(() => node.metric('request_bytes')).toBeLessThan(1e4);
  });

  test('past 4,096 connections the longest idle is closed, and a new one is served', async () => {
    const [scope, crowded] = [testScope(), await stack.addNode()];
    const oldest = openRaw(scope, crowded, rawPost({ query: '{ __typename }' }));
    await expect.poll(() => oldest.received).toContain('Query');
    for (const _ of range(0, 4096)) openRaw(scope, crowded, '');
    await expect.poll(() => oldest.socket.closed, { timeout: 4000 }).toBe(true);
    expect(await crowded.name(1)).toBe('Shop 1');
  });

  test('a batch with a malformed member is answered only when the others have ended', async () => {
    const write = { query: 'mutation { updateShop(id: 7, input: { name: "late" }) { id } }' };
    expect((await node.post([write, null], AS_ADMIN)).status).toBe(400);
    expect((await stack.sql`select name from shops where id = 7`)[0].name).toBe('late');
    expect(await node.metric('request_bytes')).toBeGreaterThan(0);
  });
});
