import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { ADMIN_TOKEN, range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';
import { liveClient, socketUrlOf } from '../support/live.js';
import { until } from '../support/processes.js';

const stack = await fileStack();
const [node, closed] = await Promise.all([
  stack.addNode({
    CORS_ORIGINS: 'https://shop.example',
    TRUST_PROXY: '1',
    RATE_LIMIT_CONNECTIONS: '3',
    RATE_LIMIT_SUBSCRIPTIONS: '12',
    RATE_LIMIT_MISSING_IDS: '50',
  }),
  stack.addNode({ READS_NEED_TOKEN: 'on', LIVE_MEMORY: '1MB' }),
]);

let clients = 0;
const newAddress = () => ({ 'x-forwarded-for': `203.0.113.${++clients}` });
const connect = (options, server = node) =>
  liveClient(testScope(), server, { headers: newAddress(), ...options });
const nameOf = (id) => `subscription { shop(id: ${id}) { name } }`;
const refusalOf = async (live) => (await live.ended())[0].extensions;
const newKey = async (name, role) =>
  (await node.must(`mutation { createKey(name: "${name}", role: ${role}) { token key { id } } }`)).createKey;

/** A socket that speaks the protocol by hand. */
function open(headers = newAddress(), protocol = 'graphql-transport-ws') {
  const socket = new WebSocket(socketUrlOf(node), protocol, { headers });
  testScope().defer(() => socket.terminate());
  const got = [];
  socket.on('message', (data) => got.push(JSON.parse(data))).on('error', () => {});
  const closing = new Promise((resolve) => socket.on('close', resolve));
  const send = (message) => socket.send(typeof message === 'string' ? message : JSON.stringify(message));
  async function greet(payload) {
    await once(socket, 'open');
    send({ type: 'connection_init', payload });
    await once(socket, 'message');
  }
  return { socket, got, closing, send, greet };
}

test('equal subscriptions of staff and of the public each get what they may see', async () => {
  await node.must('mutation { updateShop(id: 1, input: { attributes: { margin: 1 } }) { id } }');
  const query = 'subscription { shop(id: 1) { attributes } }';
  const [staff, visitor] = [connect({ token: ADMIN_TOKEN }), connect()];
  const [inside, outside] = [staff.subscribe(query), visitor.subscribe(query)];
  await Promise.all([inside.next(), outside.next()]);
  await node.must(
    'mutation { updateShop(id: 1, input: { hidden: true, attributes: { margin: 2 } }) { id } }',
  );
  await inside.reaches({ shop: { attributes: { margin: 2 } } });
  await outside.reaches({ shop: null });
  expect(outside.answers[0]).toEqual({ data: { shop: { attributes: null } } });

  for (const selection of ['searchShops(filter: { includeHidden: true }) { totalCount }', 'lastChange'])
    expect(await refusalOf(visitor.subscribe(`subscription { ${selection} }`))).toEqual({
      code: 'UNAUTHENTICATED',
    });
});

test("a token may come in the first message, under its headers as Sandbox's do, or in the handshake", async () => {
  const Authorization = `Bearer ${ADMIN_TOKEN}`;
  for (const [headers, payload] of [
    [{}, { Authorization }],
    [{}, { headers: { Authorization } }],
    [{ Authorization }],
  ]) {
    const { greet, send, got } = open({ ...newAddress(), ...headers });
    await greet(payload);
    send({ id: '1', type: 'subscribe', payload: { query: '{ viewer { role } }' } });
    await expect
      .poll(() => got.slice(1).map(({ payload }) => payload))
      .toEqual([{ data: { viewer: { role: 'ADMIN' } } }, undefined]);
  }
});

test("where reads need a token, a revoked key's subscriptions end before any later write reaches them", async () => {
  expect(await connect({}, closed).subscribe(nameOf(2)).ended()).toMatchObject({ code: 4403 });
  const [revoked, kept] = [await newKey('revoked', 'READER'), await newKey('kept', 'READER')];
  const [ending, lasting] = [revoked, kept].map(({ token }) =>
    connect({ token }, closed).subscribe(nameOf(2)),
  );
  await Promise.all([ending.next(), lasting.next()]);
  await node.must(
    `mutation { revokeKey(id: ${revoked.key.id}) updateShop(id: 2, input: { name: "secret" }) { id } }`,
  );
  await lasting.reaches({ shop: { name: 'secret' } });
  expect([await refusalOf(ending), ending.answers.length]).toEqual([{ code: 'UNAUTHENTICATED' }, 1]);
});

test('what a query would be refused for ends a subscription alike, and spares the others', async () => {
  const { subscribe } = connect({ token: ADMIN_TOKEN });
  const lasting = subscribe(nameOf(3));
  const dear = range(0, 50)
    .map((n) => `a${n}: days(from: "2027-01-01T00:00Z") { date }`)
    .join(' ');
  for (const selection of [
    `shops(ids: [${range(1, 501)}]) { id }`,
    `shops(ids: [${range(1, 500)}]) { ${dear} }`,
    'searchShops(first: 101) { totalCount }',
    'shop(id: 1) { nothing }',
    'shop(',
  ]) {
    const { json } = await node.admin(`{ ${selection} }`);
    expect(await refusalOf(subscribe(`subscription { ${selection} }`))).toEqual(json.errors[0].extensions);
  }
  for (const operation of [
    'subscription { shop(id: 1) { id } categories { id } }',
    'subscription ($no: Boolean!) { shop(id: 1) @skip(if: $no) { id } }',
    'mutation { deleteShop(id: 3) }',
  ])
    expect((await refusalOf(subscribe(operation))).code).toMatch(/BAD_USER_INPUT|GRAPHQL_VALIDATION_FAILED/);
  expect((await node.query(nameOf(3))).json.errors[0].message).toContain('needs a WebSocket');
  await node.rename(3, 'still');
  await lasting.reaches({ shop: { name: 'still' } });
});

test('a client that subscribes to missing ids is banned as one that asks for them', async () => {
  const { subscribe } = connect();
  await subscribe(`subscription { shops(ids: [${range(9000, 60)}]) { id } }`).next();
  expect(await refusalOf(subscribe(nameOf(3)))).toMatchObject({ code: 'RATE_LIMITED', limit: 'ban' });
});

test("a client's connections and subscriptions are bounded, and what it ends is given back", async () => {
  const headers = newAddress();
  const three = range(0, 3).map(() => connect({ headers }));
  const all = three.flatMap(({ subscribe }) => range(10, 4).map((id) => subscribe(nameOf(id))));
  await Promise.all(all.map((live) => live.next()));
  expect(await connect({ headers }).subscribe(nameOf(4)).ended()).toMatchObject({ code: 1013 });
  expect(await refusalOf(three[0].subscribe(nameOf(4)))).toMatchObject({
    code: 'RATE_LIMITED',
    limit: 'subscriptions',
  });
  await connect().subscribe(nameOf(4)).next();
  all[0].stop();
  await three[0].subscribe(nameOf(4)).next();
});

test('subscriptions that watch much are bounded by memory', async () => {
  const { subscribe } = connect({ token: ADMIN_TOKEN }, closed);
  const all = range(0, 10).map(() => subscribe(`subscription { shops(ids: [${range(1, 200)}]) { id } }`));
  await until('all to be answered', () => all.every(({ end, answers }) => end || answers.length > 0));
  expect(new Set(all.map(({ end }) => end?.[0].extensions.limit))).toEqual(new Set([undefined, 'memory']));
});

test('a reader that has stopped is kept one answer, and gets the last when it reads again', async () => {
  const { socket, greet, send, got } = open();
  await greet();
  const copies = range(0, 10)
    .map((n) => `a${n}: name`)
    .join(' ');
  const query = `subscription { shops(ids: [${range(0, 500).fill(5)}]) { ${copies} } }`;
  send({ id: '1', type: 'subscribe', payload: { query } });
  await until('an answer', () => got.length === 2);
  socket.pause();
  const names = range(0, 14).map((n) => String(n).padEnd(190, 'x'));
  for (const name of names) {
    const messages = await node.metric('live_messages_total');
    await node.rename(5, name);
    await until('an answer', async () => (await node.metric('live_messages_total')) > messages);
  }
  // Each answer is a megabyte. One is on its way, and one waits.
  expect(await node.metric('live_bytes')).toBeLessThan(2.5e6);
  socket.resume();
  await expect.poll(() => got.at(-1).payload.data.shops[0].a0).toBe(names.at(-1));
  expect(got.length).toBeLessThan(names.length - 2);
});

test('browsers may connect from listed origins and from the pages of the node itself', async () => {
  for (const origin of ['https://shop.example', node.url]) await open({ ...newAddress(), origin }).greet();
  for (const origin of ['https://other.example', 'https://shop.example.org', 'null'])
    expect((await once(open({ origin }).socket, 'unexpected-response'))[1].statusCode).toBe(403);
});

test("mistakes in the protocol get the protocol's codes, and nothing is held afterwards", async () => {
  const subscribe = { id: '1', type: 'subscribe', payload: { query: nameOf(6) } };
  for (const [code, ...messages] of [
    [4400, 'not JSON'],
    [4400, { id: '1', type: 'next', payload: {} }],
    [4409, subscribe, subscribe],
    [4429, { type: 'connection_init' }],
    [1009, 'x'.repeat(2 ** 20 + 1)],
  ]) {
    const { greet, send, closing } = open();
    await greet();
    messages.forEach(send);
    expect(await closing).toBe(code);
  }
  const early = open();
  early.socket.on('open', () => early.send(subscribe));
  expect([await early.closing, await open(undefined, []).closing]).toEqual([4401, 4406]);

  // As Java's client offers HTTP/2.
  expect((await node.shop(6, { connection: 'upgrade', upgrade: 'h2c' })).data).toEqual({
    shop: { name: 'Shop 6' },
  });
  for (const held of ['bytes', 'connections', 'subscriptions', 'queries'])
    await expect.poll(() => node.metric(`live_${held}`)).toBe(0);
  expect(node.process.stderr + node.process.stdout).not.toMatch(/"level":"?(50|error)/);
});
