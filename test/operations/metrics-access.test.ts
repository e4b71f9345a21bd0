import { expect, test } from 'vitest';
import { isDirectAndPrivate } from '../../src/http/limits/client-address.js';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';

const stack = await fileStack({ nodes: 1, env: { TRUST_PROXY: '1', READ_TOKENS: 'reader' } });
const [node] = stack.nodes;
const status = async (headers) => (await node.http('/metrics', { headers })).status;

test('through a proxy /metrics needs the admin token, and guesses at it count', async () => {
  const proxied = { 'x-forwarded-for': '10.0.0.9' };
  expect(await status({})).toBe(200);
  for (const name of [
    'x-forwarded-for',
    'forwarded',
    'x-real-ip',
    'x-forwarded-proto',
    'via',
    'cf-connecting-ip',
  ])
    expect(await status({ [name]: '' }), name).toBe(401);
  expect(await status({ ...proxied, authorization: 'Bearer reader' })).toBe(401);
  expect(await status({ ...proxied, ...AS_ADMIN })).toBe(200);
  for (const n of range(0, 20)) await status({ ...proxied, authorization: `Bearer guess${n}` });
  expect(await status({ ...proxied, ...AS_ADMIN })).toBe(429);
});

test.each([
  ['::1', true],
  ['::ffff:192.168.0.1', true],
  ['fd00::1', true],
  ['8.8.8.8', false],
  ['::ffff:8.8.8.8', false],
  ['2606:4700::1', false],
  [undefined, false],
])('a direct caller at %s may go without a token: %s', (remoteAddress, expected) => {
  expect(isDirectAndPrivate({ socket: { remoteAddress }, headers: {} })).toBe(expected);
});

test('an internal error that is sent with status 200 is counted', async () => {
  await stack.sql`alter table shops add constraint unforeseen check (name <> 'x')`;
  expect(await node.tryRename(1, 'x')).toMatchObject({ status: 200, code: 'INTERNAL_SERVER_ERROR' });
  expect(await node.metric('internal_errors_total')).toBe(1);
});
