import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { waitOutLease } from '../../src/cache/index.js';
import { range } from '../support/client.js';
import { fileStack, testStack } from '../support/fixtures.js';
import { BLOOM_SCAN } from '../support/postgres-proxy.js';
import { scratchFolder } from '../support/processes.js';

// A ban would stop the probing that these tests send at the Bloom filter.
const stack = await fileStack({ shops: 100_000, nodes: 2, env: { RATE_LIMIT: 'off', SEARCH: 'off' } });
const { sql, redis } = stack;

const filterBytes = (node) => node.metric('bloom_bytes{table="shop"}');
const filtersBuilt = (nodes) =>
  expect.poll(async () => (await Promise.all(nodes.map(filterBytes))).every(Boolean)).toBe(true);
const onEveryNode = (id) => Promise.all(stack.nodes.map((node) => node.name(id)));
const everywhere = (value) => stack.nodes.map(() => value);

test('10,000 missing ids against 100,000 shops cost at most 150 queries and 150 Redis keys', async () => {
  await filtersBuilt(stack.nodes);
  const queries = await stack.counting(async () => {
    // One request at a time on each node, so that batching hides no query.
    const probe = async (node, index) => {
      for (const id of range(1_000_000 + index * 5000, 5000))
        expect(await node.read('query ($id: ID!) { shop(id: $id) { name } }', { id })).toEqual({
          shop: null,
        });
    };
    await Promise.all(stack.nodes.map(probe));
  });
  expect(queries).toBeLessThanOrEqual(150);
  expect(await redis.client.dbsize()).toBeLessThanOrEqual(150);
});

test('a shop added by SQL, COPY or import is found on every node', async () => {
  const file = join(scratchFolder(stack.scope), 'new.csv');
  writeFileSync(file, 'name\nimported\n');
  for (const id of [200_001, 200_002, 200_003]) expect(await onEveryNode(id)).toEqual(everywhere(null));
  await sql`insert into shops (id, name) values (200001, 'inserted')`;
  await pipeline(Readable.from(['200002\tcopied\n']), await sql`copy shops (id, name) from stdin`.writable());
  expect((await stack.cli('import', file)).code).toBe(0);
  for (const node of stack.nodes)
    expect(await node.names([200_001, 200_002, 200_003])).toEqual(['inserted', 'copied', 'imported']);
});

test('a node starts from the copy in Redis, and adds what came after it', async () => {
  const late = await stack.addNode();
  await filtersBuilt([late]);
  expect(late.toPostgres.count(BLOOM_SCAN)).toBe(0);
  expect(await late.names([1, 100_000, 200_001])).toEqual(['Shop 1', 'Shop 100000', 'inserted']);
});

test.each([
  ['evicted', (key) => redis.client.del(key)],
  ['blanked', async (key) => redis.client.set(key, Buffer.alloc(await redis.client.strlen(key)))],
])('a copy with a shard %s is not used', async (_title, spoil) => {
  for (const key of await redis.client.keys('*:bloom:shop:*:0')) await spoil(key);
  const late = await stack.addNode();
  await filtersBuilt([late]);
  expect(late.toPostgres.count(BLOOM_SCAN)).toBeGreaterThan(0);
  expect(await late.names(range(50_000, 200))).not.toContain(null);
});

test('a shop added behind the scan during a rebuild is found, then and afterwards', async () => {
  await sql`delete from shops where id = 5`;
  const scanned = stack.count(BLOOM_SCAN);
  const releases = stack.nodes.map((node) => node.toPostgres.holdReplies(BLOOM_SCAN));
  await sql`insert into shops (id, name) select n, 'bulk' from generate_series(300001, 350001) n`;
  await expect.poll(() => stack.count(BLOOM_SCAN)).toBeGreaterThan(scanned);
  await expect.poll(() => stack.nodes.every((node) => node.toPostgres.inFlight(BLOOM_SCAN) === 0)).toBe(true);
  await sql`insert into shops (id, name) values (5, 'behind the scan')`;
  await waitOutLease();
  expect(await onEveryNode(302_000)).toEqual(everywhere('bulk'));

  for (const release of releases) release();
  await filtersBuilt(stack.nodes);
  expect(await onEveryNode(5)).toEqual(everywhere('behind the scan'));
  expect(await onEveryNode(301_999)).toEqual(everywhere('bulk'));
  // One node scanned its 16 pages, and the others took its copy.
  expect(stack.count(BLOOM_SCAN) - scanned).toBe(16);
});

test('the filter is rebuilt larger as the table grows, and forgets deleted shops', async () => {
  const small = await testStack({ shops: 100, nodes: 1 });
  const [node] = small.nodes;
  const before = await filterBytes(node);
  for (const _ of range(0, 3))
    await small.sql`insert into shops (name) select 'more' from generate_series(1, 900)`;
  await expect.poll(() => filterBytes(node)).toBeGreaterThan(2 * before);

  const scans = await node.metric('bloom_scans_total');
  await small.sql`delete from shops where id <= 500`;
  await expect.poll(() => node.metric('bloom_scans_total')).toBeGreaterThan(scans);
  await node.names(range(1, 500));
  expect(await node.metric('bloom_rejections_total')).toBeGreaterThan(480);
});

test('with ID_SECRET ids are opaque, and a guessed one is refused with no I/O', async () => {
  const small = await testStack({ shops: 3, nodes: 1, env: { ID_SECRET: 'sixteen or more characters' } });
  const [node] = small.nodes;
  const { createCategory } = await node.must('mutation { createCategory(input: { name: "a" }) { id } }');
  const { edges } = (await node.read('{ searchShops { edges { cursor node { id } } } }')).searchShops;
  const { id } = edges[0].node;
  expect(id).toMatch(/^[\w-]{22}$/);
  expect(Buffer.from(edges[0].cursor, 'base64url').toString()).toBe(`ID_ASC ${id} 0`);
  await node.must(
    `mutation { updateShop(id: "${id}", input: { categoryIds: ["${createCategory.id}"] }) { id } }`,
  );
  const listed = await node.read(
    `{ searchShops(filter: { categoryId: "${createCategory.id}" }) { edges { node { id name } } } }`,
  );
  expect(listed.searchShops.edges).toEqual([{ node: { id, name: 'Shop 1' } }]);

  const otherSpelling = id.slice(0, -1) + String.fromCharCode(id.charCodeAt(21) + 1);
  const roundTrips = node.toRedis.shopRoundTrips;
  const queries = await small.counting(async () => {
    for (const guess of ['1', 'A'.repeat(22), otherSpelling, createCategory.id])
      expect((await node.shop(guess)).code).toBe('BAD_USER_INPUT');
  });
  expect([queries, node.toRedis.shopRoundTrips - roundTrips]).toEqual([0, 0]);
});
