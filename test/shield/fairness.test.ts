import { expect, test } from 'vitest';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack } from '../support/fixtures.js';
import { SHOP_UPDATE, UNINDEXED } from '../support/postgres-proxy.js';

const SHOP_DELETE = /^delete from "shops"/;
/** Only a search by external id asks Postgres. A page adds an attribute, which tells its statement from a count's. */
const COUNT = new RegExp(`${UNINDEXED.source}(?!.*attributes)`);
const SEARCH = new RegExp(`${UNINDEXED.source}.*attributes`);
const stack = await fileStack({ env: { TRUST_PROXY: '1', PUBLIC_ATTRIBUTES: 'wifi' } });
const as = (client) => ({ 'x-forwarded-for': `203.0.113.${client}` });
const counts = (texts) =>
  `{ ${texts.map((text, n) => `c${n}: searchShops(filter: { externalId: "${text}" }, first: 0) { totalCount }`)} }`;
const page = (text) =>
  `{ searchShops(filter: { externalId: "${text}", attributes: { wifi: true } }) { edges { cursor } } }`;

test("a client's slow searches leave a connection to the others, who do not queue behind them", async () => {
  const node = await stack.addNode({ REQUEST_DEADLINE: '20s' });
  const slow = node.toPostgres.slowDown(COUNT, 150);
  await node.query(counts(range(0, 4)), undefined, as(1));
  slow();
  await node.query(page('company'), undefined, as(2));

  const before = node.toPostgres.count(COUNT);
  const release = node.toPostgres.holdReplies(COUNT);
  const flood = node.query(counts(range(100, 100)), undefined, as(1));
  await expect.poll(() => node.toPostgres.count(COUNT) - before).toBe(3);
  for (const n of range(0, 3)) expect((await node.query(page(n), undefined, as(2))).code).toBeUndefined();
  expect([node.toPostgres.count(SEARCH), node.toPostgres.count(COUNT) - before]).toEqual([4, 3]);

  // Not even for a search that the first client has asked for too.
  const shared = node.query(counts([199]), undefined, as(2));
  await expect.poll(() => node.metric('reads_total{tier="join"}')).toBe(1);
  const next = node.query(page('stirs the queue'), undefined, as(1));
  await expect.poll(() => node.toPostgres.count(COUNT) - before).toBe(4);
  release();
  for (const answer of [shared, flood, next]) expect((await answer).code).toBeUndefined();
});

test('a full queue turns away the client that filled it', async () => {
  const node = await stack.addNode({
    DATABASE_CONCURRENCY: '1',
    DATABASE_QUEUE: '5',
    REQUEST_DEADLINE: '20s',
  });
  const hold = node.toPostgres.holdReply(COUNT);
  const flood = node.query(counts(range(200, 10)), undefined, as(3));
  await expect.poll(() => node.metric('shed_total')).toBe(4);
  const other = node.query(page('other'), undefined, as(4));
  await expect.poll(() => node.metric('shed_total')).toBe(5);

  let countsBeforeOther;
  node.toPostgres.on(SEARCH, () => {
    countsBeforeOther = node.toPostgres.count(COUNT);
  });
  hold.release();
  expect([(await other).code, (await flood).code, countsBeforeOther]).toEqual([undefined, 'OVERLOADED', 1]);
});

test('writes to a locked row fail early and definitely, and hold up no other write', async () => {
  const node = await stack.addNode();
  await node.rename(2, 'ends the wait of a new node');
  await stack.sql.begin(async (blocker) => {
    await blocker`select from shops where id = 1 for update`;
    let peak = 0;
    node.toPostgres.on(SHOP_DELETE, () => {
      peak = Math.max(peak, node.toPostgres.inFlight(SHOP_DELETE));
    });
    const deletes = range(0, 20).map(() => node.admin('mutation { deleteShop(id: 1) }'));
    await expect.poll(() => peak).toBeGreaterThan(0);
    const blocked = Promise.all([...deletes, ...range(0, 20).map((n) => node.tryRename(1, `blocked ${n}`))]);
    await Promise.all(range(10, 20).map((id) => node.rename(id, 'free')));
    const outcomes = (await blocked).map(({ status, json }) => `${status} ${json.errors[0].message}`);
    expect(new Set(outcomes)).toEqual(
      new Set(['503 Another transaction holds a lock that this write needs. Nothing was written.']),
    );
    expect(peak).toBe(1);
    // The first to fail speaks for those that waited behind it.
    expect(node.toPostgres.count(SHOP_DELETE)).toBeLessThan(5);
  });
  await node.rename(2, 'anything left would have committed by now');
  expect(await stack.sql`select name from shops where id = 1`).toEqual([{ name: 'Shop 1' }]);
});

test('updates that arrive together share a statement, and each still gets its own outcome', async () => {
  const node = await stack.addNode();
  await stack.sql`update shops set source = 'feed', external_id = id, phone = 'kept', city = 'cleared' where id >= 100`;
  await node.rename(2, 'ends the wait of a new node');
  const together = async (updates) => {
    const hold = node.toPostgres.holdReply(SHOP_UPDATE);
    const first = node.rename(99, 'under way');
    await hold.answered;
    const before = node.toPostgres.count(SHOP_UPDATE);
    const query = (update) =>
      `mutation { updateShop(${update}) { version phone city rating images attributes } }`;
    const { json } = await node.post(
      updates.map((update) => ({ query: query(update) })),
      AS_ADMIN,
    );
    const statements = node.toPostgres.count(SHOP_UPDATE) - before;
    hold.release();
    await first;
    return [statements, ...json.map(({ data, errors }) => errors?.[0].extensions.code ?? data.updateShop)];
  };
  const shop = (changes) => ({
    version: 3,
    phone: 'kept',
    city: 'cleared',
    rating: null,
    images: [],
    attributes: null,
    ...changes,
  });

  expect(
    await together([
      'id: 100, input: { city: null, rating: 0.1 }',
      'id: 101, input: { images: ["a,b"], attributes: { deep: [null] } }, expectedVersion: 2',
      'id: 102, input: {}',
    ]),
  ).toEqual([
    1,
    shop({ city: null, rating: 0.1 }),
    shop({ images: ['a,b'], attributes: { deep: [null] } }),
    shop({ version: 2 }),
  ]);

  await stack.sql.begin(async (blocker) => {
    await blocker`select from shops where id = 110 for update`;
    const refused = ['id: 110, input: {}', 'id: 111, input: {}, expectedVersion: 9', 'id: 9999, input: {}'];
    expect(await together([...refused, 'id: 112, input: { rating: 1 }'])).toEqual([
      4,
      'UNAVAILABLE',
      'CONFLICT',
      'NOT_FOUND',
      shop({ rating: 1 }),
    ]);
  });
  expect(await together(['id: 120, input: { externalId: "100" }', 'id: 121, input: { rating: 2 }'])).toEqual([
    3,
    'CONFLICT',
    shop({ rating: 2 }),
  ]);
});
