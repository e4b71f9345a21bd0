import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ADMIN_TOKEN, AS_ADMIN, range } from '../support/client.js';
import { startDns } from '../support/dns.js';
import { fileScope, fileStack, testScope } from '../support/fixtures.js';
import { startNginx } from '../support/nginx.js';
import { freePort, until } from '../support/processes.js';
import { openRaw, rawPost } from '../support/raw-http.js';
import { download, startJob, transfer } from '../support/transfer.js';
import { countOf, jobBarrier, keyFor, shopsCsv, slowBody } from './uploads.js';

const LIMIT = 2 * 2 ** 20;
const barrier = jobBarrier(fileScope());
const port = await freePort();
const env = { ...barrier.env, UPLOAD_LIMIT: '2MB', REQUEST_DEADLINE: '2s', TRUST_PROXY: '1', PORT: port };
const stack = await fileStack({ shops: 0, env });
const dns = await startDns(stack.scope, ['127.0.0.1', '127.0.0.2']);
const [node, other] = await Promise.all(dns.addresses.map((HOST) => stack.addNode({ HOST })));
const file = { name: 'shops.csv', body: shopsCsv(3) };

test('only editors and admins get in', async () => {
  const reader = await keyFor(node, 'Reader', 'READER');
  for (const headers of [{}, { authorization: 'Bearer wrong' }, reader.headers]) {
    const answers = await Promise.all([
      ...['mapping', 'preview', 'import'].map((route) => transfer(node, route, { ...file, headers })),
      transfer(node, 'undo', { id: 1, headers }),
      download(node, '', headers),
      node.http('/transfer', { headers }),
    ]);
    expect(answers.map((answer) => answer.status)).toEqual(Array(6).fill(401));
  }
  expect((await node.http('/transfer', { headers: AS_ADMIN })).json).toEqual({
    maxBytes: LIMIT,
    sources: [],
  });
  expect((await node.http('/transfer/undo?id=1', { headers: AS_ADMIN })).status).toBe(405);
});

test.each([
  ['import', { ...file, dryRun: true }, 'There is no parameter "dryRun"'],
  ['import', { ...file, prune: 'no' }, 'prune must be true or false'],
  ['import', { ...file, source: ['a', 'b'] }, 'source is given more than once'],
  ['import', { body: file.body }, "Give the file's name"],
  ['import', { ...file, body: new FormData() }, 'not a form'],
  ['undo', { id: '1 or 1' }, 'An id is 1 to'],
])('%s refuses wrong parameters (%#)', async (route, options, message) => {
  expect(await transfer(node, route, options)).toMatchObject({
    status: 400,
    error: { message: expect.stringContaining(message) },
  });
});

test('a file past the limit is refused, whether its length is declared, unknown or packed', async () => {
  const large = 'a'.repeat(LIMIT + 1);
  for (const body of [large, slowBody(large).body]) {
    const { status, error } = await transfer(node, 'import', { ...file, body });
    expect([status, error.message]).toEqual([413, expect.stringContaining('larger than 2 MB')]);
  }
  const { error } = await transfer(node, 'import', { ...file, body: gzipSync(large.repeat(3)) });
  expect(error.message).toContain('expands to more than 6 MB');
});

// A proxy that is still sending when its connection closes gives its own 502 in place of the refusal.
test.each([
  [401, 'wrong'],
  [413, ADMIN_TOKEN],
])(
  'after a %i the rest of the file can be sent, also on a connection that is to close',
  async (status, token) => {
    const body = 'a'.repeat(4 * LIMIT);
    const socket = connect({ host: '127.0.0.1', port, allowHalfOpen: true }).on('error', () => {});
    testScope().defer(() => socket.destroy());
    socket.write(
      `POST /transfer/import?source=x HTTP/1.1\r\nhost: x\r\nconnection: close\r\n` +
        `authorization: Bearer ${token}\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    expect(String(await once(socket, 'data'))).toMatch(`HTTP/1.1 ${status}`);
    expect(await new Promise((sent) => socket.write(body, sent))).toBeFalsy();
  },
);

test('the mapping gives each column with its values, also where none is a name', async () => {
  const body = 'kennung,zeichen,city\n1,Anker,Kiel\n2,,Kiel\n';
  const { mapping } = await transfer(node, 'mapping', {
    name: 'Läden 2026-08-02.csv',
    body,
    map: 'externalId=kennung',
  });
  expect([mapping.source, ...mapping.columns]).toEqual([
    'läden',
    { name: 'kennung', field: 'externalId', samples: ['1', '2'] },
    { name: 'zeichen', field: null, samples: ['Anker'] },
    { name: 'city', field: 'city', samples: ['Kiel'] },
  ]);
});

test("four uploads may outlast the deadline that ends the public's requests, unless their key is revoked", async () => {
  const key = await keyFor(node, 'Leaver', 'EDITOR');
  const leave = new AbortController();
  const bodies = range(0, 5).map(() => slowBody('id,name\n'));
  const options = { source: 'slow', headers: key.headers, signal: leave.signal };
  const jobs = bodies.map(({ body }) => startJob(node, 'preview', { ...options, body }));
  const refused = await Promise.race(jobs.map((job) => job.last.catch(() => {})));
  expect([refused.status, refused.error.extensions.code]).toEqual([503, 'OVERLOADED']);
  const [first, second] = range(0, 5).filter((index) => jobs[index].status === undefined);

  const slowPublic = openRaw(testScope(), node, rawPost('{', { length: 100 }));
  await slowPublic.closed;
  expect(slowPublic.received).toMatch(/^HTTP\/1.1 408/);
  expect(readdirSync(barrier.temporary)).toEqual([]);
  await bodies[first].finish('1,Slow\n');
  expect((await jobs[first].last).report.created).toBe(1);

  await other.must(`mutation { revokeKey(id: "${key.id}") }`);
  await bodies[second].finish('1,Slow\n');
  expect((await jobs[second].last).status).toBe(401);
  leave.abort();
});

test('a key that is revoked during its import or its export gets no commit, and no more data', async () => {
  const { id, headers } = await keyFor(node, 'Exporter', 'EDITOR');
  await stack.sql`insert into shops (source, attributes)
    select 'large', jsonb_build_object('text', repeat('x', 500000)) from generate_series(1, 60)`;
  const hold = barrier.holdAt('Adding');
  const job = startJob(node, 'import', { ...file, headers });
  const [response] = await Promise.all([download(node, 'source=large', headers), hold.reached()]);
  await other.must(`mutation { revokeKey(id: "${id}") }`);
  hold.release();
  await expect(response.text()).rejects.toThrow('terminated');
  expect((await job.last).error.message).toBe(
    'The key that asked for this has been revoked. Nothing was imported.',
  );
  expect(await countOf(node, 'shops')).toBe(0);
});

test('through nginx a large file goes up, and progress comes back while the import runs', async () => {
  const nginx = await startNginx(testScope(), { dns, port });
  const body = `id,name,note\n${range(1, 150)
    .map((n) => `${n},Far ${n},${'x'.repeat(10_000)}\n`)
    .join('')}`;
  const hold = barrier.holdAt('Adding');
  const job = startJob(nginx, 'import', { source: 'far', body });
  await until('progress', () => job.lines.some(({ progress }) => progress?.step === 'Adding'));
  hold.release();
  expect((await job.last).report.created).toBe(150);
  expect([await countOf(node, 'far'), await countOf(other, 'far')]).toEqual([150, 150]);

  const [downloaded, printed] = await Promise.all([
    download(nginx, 'source=far'),
    stack.cli('export', '--source', 'far'),
  ]);
  expect(await downloaded.text()).toBe(printed.stdout);
  expect((await transfer(nginx, 'import', { ...file, body: body.repeat(2) })).status).toBe(413);
});

test('the command lists an import and undoes it', async () => {
  const [, id] = /^(\d+) .*"upload" into "far" by "ADMIN_TOKEN": 150 created/.exec(
    (await stack.cli('imports')).stdout,
  );
  const [shop] = await stack.sql`update shops set name = 'Mine' where external_id = '7' returning id`;
  expect((await stack.cli('undo-import', id)).stdout).toBe(
    `149 removed, 0 changed back, 0 restored, 1 left because they have changed since.\n  "Mine" (id ${shop.id})\n`,
  );
  expect(await countOf(node, 'far')).toBe(1);
});

test('a node that drains ends an import that is too slow, and says so', async () => {
  const hold = barrier.holdAt('Adding');
  const job = startJob(other, 'import', file);
  await hold.reached();
  expect(await other.process.stop('SIGTERM')).toBe(0);
  expect((await job.last).error.message).toBe('The node is shutting down. Nothing was imported.');
  expect(await countOf(node, 'shops')).toBe(0);
});
