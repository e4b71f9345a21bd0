import { describe, expect, test } from 'vitest';
import { fileStack } from '../support/fixtures.js';
import { SHOP_LOAD, UNINDEXED } from '../support/postgres-proxy.js';

const stack = await fileStack({ nodes: 3 });
const [a, b, c] = stack.nodes;

const onEveryNode = (read) => Promise.all(stack.nodes.map(read));
const thrice = (value) => [value, value, value];

/** Asked often enough that each node has the whole response cached. */
async function cachedEverywhere(query) {
  for (let round = 0; round < 2; round++) await onEveryNode((node) => node.read(query));
  return onEveryNode((node) => node.read(query));
}

const newCategory = async (name) =>
  (await b.must(`mutation { createCategory(input: { name: "${name}" }) { id } }`)).createCategory.id;
const listing = (id) => `{ searchShops(filter: { categoryId: ${id} }) { totalCount edges { node { id } } } }`;
const listed = (...ids) => ({
  searchShops: { totalCount: ids.length, edges: ids.map((id) => ({ node: { id } })) },
});

describe('a slow load that read the old row', () => {
  async function overtakenLoad(id) {
    const hold = a.toPostgres.holdReply(SHOP_LOAD);
    const slowRead = a.name(id);
    await hold.answered;
    await b.rename(id, 'new');
    return { hold, slowRead };
  }

  test('leaves nothing stale behind', async () => {
    const { hold, slowRead } = await overtakenLoad(1);
    hold.release();
    expect(await slowRead).toBe('Shop 1');
    expect(await stack.redis.client.get(await stack.redis.keyOf('cache:shop:1'))).toContain('Shop 1');
    expect(await onEveryNode((node) => node.name(1))).toEqual(thrice('new'));
  });

  test('is not joined by a read that began after the write', async () => {
    const { hold } = await overtakenLoad(2);
    const waits = await a.metric('lock_waits_total');
    const laterRead = a.name(2);
    await expect.poll(() => a.metric('lock_waits_total')).toBe(waits + 1);
    hold.release();
    expect(await laterRead).toBe('new');
  });

  test('is joined by a read that began before the write', async () => {
    const hold = a.toPostgres.holdReply(SHOP_LOAD);
    const joins = await a.metric('reads_total{tier="join"}');
    const queries = await stack.counting(async () => {
      const reads = Promise.all([a.name(3), hold.answered.then(() => a.name(3))]);
      await expect.poll(() => a.metric('reads_total{tier="join"}')).toBe(joins + 1);
      await b.rename(3, 'new');
      hold.release();
      await reads;
    });
    expect(queries).toBe(1);
    expect(await onEveryNode((node) => node.name(3))).toEqual(thrice('new'));
  });

  test('leaves nothing stale when Redis is flushed just before it lands', async () => {
    const { hold, slowRead } = await overtakenLoad(4);
    await stack.redis.client.flushall();
    hold.release();
    await slowRead;
    expect(await onEveryNode((node) => node.name(4))).toEqual(thrice('new'));
  });

  test('does not make its response a cached one', async () => {
    await a.name(5);
    await b.must('mutation { purgeShop(id: 5) }');
    // The second sight of a request is the one that is kept.
    const { hold, slowRead } = await overtakenLoad(5);
    hold.release();
    await slowRead;
    expect(await a.name(5)).toBe('new');
  });
});

test('a slow search that missed a new shop leaves no stale list behind', async () => {
  const query = '{ searchShops(filter: { externalId: "late" }) { edges { node { name } } } }';
  const hold = a.toPostgres.holdReply(UNINDEXED);
  const slowRead = a.read(query);
  await hold.answered;
  await b.must(
    'mutation { updateShop(id: 6, input: { name: "Latecomer", source: "feed", externalId: "late" }) { id } }',
  );
  hold.release();
  expect((await slowRead).searchShops.edges).toEqual([]);
  expect(await onEveryNode(async (node) => (await node.read(query)).searchShops.edges)).toEqual(
    thrice([{ node: { name: 'Latecomer' } }]),
  );
});

test('a write waits for a node that is slow to hear of it', async () => {
  await c.warm(7);
  const stop = c.toPostgres.slowDown(/breakwater\.sync/, 200);
  await a.rename(7, 'new');
  const seen = await c.name(7);
  stop();
  expect(seen).toBe('new');
});

test.each([
  ['a no-op', 8, 'updateShop(id: 8, input: { name: "new" }) { id }', undefined],
  ['CONFLICT', 9, 'updateShop(id: 9, input: { name: "new" }, expectedVersion: 1) { id }', 'CONFLICT'],
  ['NOT_FOUND', 10, 'deleteShop(id: 999999)', 'NOT_FOUND'],
])(
  '%s waits too, since it may be the retry of a write that committed',
  async (_title, id, mutation, code) => {
    await c.warm(id);
    const stop = c.toPostgres.slowDown(/breakwater\.sync/, 200);
    await stack.sql`update shops set name = 'new' where id = ${id}`;
    expect((await a.admin(`mutation { ${mutation} }`)).code).toBe(code);
    const seen = await c.name(id);
    stop();
    expect(seen).toBe('new');
  },
);

test('a missing id is found once it is created, and gone again once it is deleted', async () => {
  expect(await onEveryNode((node) => node.warm(201))).toEqual(thrice(null));
  expect((await b.must('mutation { createShop(input: { name: "born" }) { id } }')).createShop.id).toBe('201');
  expect(await onEveryNode((node) => node.warm(201))).toEqual(thrice('born'));
  await b.must('mutation { deleteShop(id: 201) }');
  expect(await onEveryNode((node) => node.name(201))).toEqual(thrice(null));
});

test('a sentinel does not hide a shop that is created later', async () => {
  await b.must('mutation { deleteShop(id: 11) }');
  await onEveryNode((node) => node.warm(11));
  expect(await stack.redis.client.get(await stack.redis.keyOf('cache:shop:11'))).toMatch(/ null$/);
  await stack.sql`insert into shops (id, name) values (11, 'back')`;
  await b.rename(12, 'makes every node catch up');
  expect(await onEveryNode((node) => node.name(11))).toEqual(thrice('back'));
});

test('lists follow a shop into an empty category and on to another', async () => {
  const [first, second] = [await newCategory('first'), await newCategory('second')];
  const sizes = '{ categories { shopCount } }';
  const moveTo = (id) => b.must(`mutation { updateShop(id: 20, input: { categoryIds: [${id}] }) { id } }`);
  expect(await cachedEverywhere(listing(first))).toEqual(thrice(listed()));

  await moveTo(first);
  expect(await cachedEverywhere(listing(first))).toEqual(thrice(listed('20')));
  expect(await cachedEverywhere(listing(second))).toEqual(thrice(listed()));
  expect(await cachedEverywhere(sizes)).toEqual(thrice({ categories: [{ shopCount: 1 }, { shopCount: 0 }] }));

  await moveTo(second);
  expect(await onEveryNode((node) => node.read(listing(first)))).toEqual(thrice(listed()));
  expect(await onEveryNode((node) => node.read(listing(second)))).toEqual(thrice(listed('20')));
  expect(await onEveryNode((node) => node.read(sizes))).toEqual(
    thrice({ categories: [{ shopCount: 0 }, { shopCount: 1 }] }),
  );
});

test('a renamed category shows in its shops without their being loaded again', async () => {
  const id = await newCategory('before');
  await b.must(`mutation { updateShop(id: 21, input: { categoryIds: [${id}] }) { id } }`);
  const query = '{ shops(ids: [21]) { categories { name } } }';
  await cachedEverywhere(query);
  await b.must(`mutation { updateCategory(id: ${id}, input: { name: "after" }) { id } }`);
  const loads = await stack.counting(async () => {
    expect(await onEveryNode((node) => node.read(query))).toEqual(
      thrice({ shops: [{ categories: [{ name: 'after' }] }] }),
    );
  });
  expect(loads).toBe(0);
});

test('a response depends on a key that another operation of its batch asked for first', async () => {
  const batch = [{ query: '{ shop(id: 22) { id } }' }, { query: '{ shop(id: 22) { name } }' }];
  for (let round = 0; round < 3; round++) await a.post(batch);
  await b.rename(22, 'new');
  expect((await a.post(batch)).json[1].data.shop.name).toBe('new');
});
