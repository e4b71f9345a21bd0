import { beforeEach, expect, test } from 'vitest';
import { pruneStream } from '../../src/catalog/feed/stream.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { opaqueIds } from '../../src/graphql/public-ids.js';
import { ADMIN_TOKEN, AS_ADMIN, range } from '../support/client.js';
import { fileStack, postgresPort } from '../support/fixtures.js';
import { exactCopy, Follower } from '../support/follower.js';
import { connect, databaseUrl } from '../support/postgres.js';
import { seeded } from '../support/random.js';

const ID_SECRET = '5d0c7a3e91b84f26c8e1a7503bd96f42';
const UNLIMITED = { RATE_LIMIT: 'off' };
const stack = await fileStack({ shops: 0, nodes: 2, env: UNLIMITED });
const { sql } = stack;
const [a, b] = stack.nodes;
const superuser = connect(stack.scope, databaseUrl(postgresPort, stack.database, 'postgres'));
const { token } = (await a.must('mutation { createKey(name: "Copy", role: READER) { token } }')).createKey;
const AS_READER = { authorization: `Bearer ${token}` };

const PAGE = `query ($after: String, $first: Int) {
  changes(after: $after, first: $first) { items { shopId shop { name categories { name } } } cursor hasMore }
}`;
const ask = (after, first, headers = AS_READER, node = a) => node.query(PAGE, { after, first }, headers);
const page = async (...args) => (await ask(...args)).data.changes;
const namesOf = ({ items }) =>
  Object.fromEntries(items.map(({ shopId, shop }) => [shopId, shop?.name ?? null]));

let cursor;
beforeEach(async () => {
  await sql.unsafe(`truncate shops, categories restart identity;
    insert into categories (name) values ('Cafe'), ('Bar');
    insert into shops (name, hidden, category_ids) values ('One', false, '{1}'), ('Two', false, '{}'), ('Secret', true, '{1,2}');
    truncate breakwater.feed`);
  ({ cursor } = await page());
});

test('it begins with every shop that the key may see, and needs a key', async () => {
  expect(namesOf(await page())).toEqual({ 1: 'One', 2: 'Two' });
  expect(namesOf(await page(null, 9, AS_ADMIN))).toEqual({ 1: 'One', 2: 'Two', 3: 'Secret' });
  expect((await ask(null, 9, {})).code).toBe('UNAUTHENTICATED');
  for (const [after, first] of [['nonsense'], [cursor.slice(2)], [null, 0], [null, 1001]])
    expect((await ask(after, first)).code).toBe('BAD_USER_INPUT');
});

test('a transaction that commits late is not missed, and holds up no other', async () => {
  const slow = await sql.reserve();
  await slow.unsafe("begin; update shops set name = 'Slow' where id = 1");
  await b.rename(2, 'Quick');
  const first = await page(cursor);
  expect([namesOf(first), first.hasMore]).toEqual([{ 2: 'Quick' }, false]);
  await slow.unsafe('commit');
  slow.release();
  expect(namesOf(await page(first.cursor, 9, AS_READER, b))).toEqual({ 1: 'Slow' });
});

test('a shop that joins a category while that is being renamed gets the new name', async () => {
  const renaming = await sql.reserve();
  await renaming.unsafe("begin; update categories set name = 'Pub' where id = 2");
  await sql`update shops set category_ids = '{2}' where id = 2`;
  const first = await page(cursor);
  expect(first.items).toEqual([{ shopId: '2', shop: { name: 'Two', categories: [{ name: 'Bar' }] } }]);
  await renaming.unsafe('commit');
  renaming.release();
  expect((await page(first.cursor)).items).toEqual([
    { shopId: '2', shop: { name: 'Two', categories: [{ name: 'Pub' }] } },
  ]);
});

test("a reader's page is the same, cursor and all, whatever happens to hidden shops", async () => {
  const before = await ask(cursor);
  await sql.unsafe(`insert into shops (name, hidden) values ('New', true);
    update shops set name = 'Renamed' where hidden; delete from shops where id = 3`);
  expect((await ask(cursor)).text).toBe(before.text);
});

test('a reader is not told of a shop that was public only inside a transaction', async () => {
  await sql.unsafe(`insert into shops (name) values ('Hidden at once'), ('Deleted at once');
    update shops set hidden = false where id = 3; update shops set hidden = true where id in (1, 3, 4);
    update shops set hidden = false where id = 1; delete from shops where id in (1, 5)`);
  expect(namesOf(await page(cursor))).toEqual({ 1: null });
});

test('a page costs the same statements after a large change, and one when nothing has changed', async () => {
  const statements = (after) =>
    stack.counting(() => page(after), /advance_feed|breakwater\.feed |"hidden" = \$/);
  expect(await statements(cursor)).toBe(1);
  await sql`insert into shops (name) values ('Three')`;
  const forOne = await statements(cursor);
  await sql`insert into shops (name) select n from generate_series(1, 2500) n`;
  expect(await statements(cursor)).toBe(forOne);

  const ids = [];
  for (let next = { cursor, hasMore: true }; next.hasMore; ) {
    next = await page(next.cursor, 700);
    expect(next.items).toHaveLength(next.hasMore ? 700 : 401);
    ids.push(...next.items.map(({ shopId }) => Number(shopId)));
  }
  expect(ids).toEqual(range(4, 2501));
});

test('a cursor expires with the changes after it, and not before', async () => {
  const prune = (ms) => withConnection(connectPostgres(stack.url), (db) => pruneStream(db, 'public', ms));
  await sql`update shops set name = 'A' where id = 1`;
  await sql`update shops set name = 'B' where id = 2`;
  const halfway = await page(cursor, 1);
  const current = await page(halfway.cursor);
  await prune(60_000);
  expect(namesOf(await page(cursor))).toEqual({ 1: 'A', 2: 'B' });

  await prune(0);
  expect((await ask(cursor)).code).toBe('CURSOR_EXPIRED');
  expect(namesOf(await page(halfway.cursor))).toEqual({ 2: 'B' });
  await sql`delete from shops where id = 1`;
  expect(namesOf(await page(current.cursor))).toEqual({ 1: null });
});

test('a cursor from before a restore expires if its page showed a change that was lost', async () => {
  await sql`update shops set name = 'Saved' where id = 1`;
  await page(cursor);
  await sql`create table backup as table breakwater.feed`;
  // This change commits after the page has found its ids, and before it reads their shops.
  const hold = a.toPostgres.holdReply(/array_to_string\(ids/);
  const reading = page(cursor);
  await hold.answered;
  await sql`update shops set name = 'Lost' where id = 1`;
  hold.release();
  const seen = await reading;
  expect([namesOf(seen), seen.hasMore]).toEqual([{ 1: 'Lost' }, false]);

  await sql.unsafe(`update shops set name = 'Saved' where id = 1; truncate breakwater.feed;
    insert into breakwater.feed overriding system value table backup; drop table backup;
    update shops set name = 'Takes its position' where id = 2`);
  expect((await ask(seen.cursor)).code).toBe('CURSOR_EXPIRED');
  expect(namesOf(await page(cursor))).toEqual({ 1: 'Saved', 2: 'Takes its position' });
});

test.for([
  'alter table shops rename hidden to h; delete from shops where id = 1; alter table shops rename h to hidden',
  'set transaction isolation level repeatable read; truncate shops',
  'truncate breakwater.feed',
])('a cursor expires after: %s', async (statements) => {
  await sql.begin((tx) => tx.unsafe(statements));
  expect((await ask(cursor)).code).toBe('CURSOR_EXPIRED');
});

test('ids are opaque in items and cursors, and a cursor is for one way of seeing shops', async () => {
  const opaque = await stack.addNode({ ID_SECRET });
  const id = opaqueIds(ID_SECRET).encode('shop', 1n);
  const first = await page(null, 1, AS_READER, opaque);
  expect(namesOf(first)).toEqual({ [id]: 'One' });
  expect(Buffer.from(first.cursor, 'base64url').toString().split(' ').at(-1)).toBe(id);
  expect((await page(first.cursor, 1, AS_READER, opaque)).items[0].shop.name).toBe('Two');
  expect((await ask(first.cursor)).code).toBe('CURSOR_EXPIRED');
  expect((await ask(cursor, 1, AS_ADMIN)).code).toBe('CURSOR_EXPIRED');
  await opaque.process.stop('SIGTERM');
});

test("the guide's follower ends with an exact copy, whatever is written and in whatever order it commits", async () => {
  const random = seeded(28);
  const [reader, staff] = [new Follower(token), new Follower(ADMIN_TOKEN)];
  const everPublic = new Set(['1', '2']);
  // Each writer has shops of its own, so that none waits for another.
  const statementOf = (writer) => {
    const id = () => 10 + 3 * random.below(8) + writer;
    const own = `id >= 10 and (id - 10) % 3 = ${writer}`;
    const [one, other] = [id(), id()];
    return random.pick([
      `insert into shops (id, name, hidden) values (${one}, 'New', ${random.chance(0.4)}) on conflict (id) do update set name = 'Again'`,
      `insert into shops (id, name, hidden) values (${1000 + 3 * random.below(1e6) + writer}, 'Draft', true)`,
      `update shops set name = '${random.next()}' where ${own} and id <= ${one}`,
      `update shops set hidden = not hidden where id in (${one}, ${other})`,
      `update shops set category_ids = '{${random.pick(['', '1', '2,1'])}}' where id = ${one}`,
      `update shops set id = ${one} where id = ${other} and not exists (select from shops where id = ${one})`,
      `delete from shops where id = ${one}`,
      writer < 2 ? `update categories set name = '${random.next()}' where id = ${writer + 1}` : 'select',
      `set local session_replication_role = ${random.pick(['replica', 'origin'])}`,
    ]);
  };
  const writers = await Promise.all(range(0, 3).map(() => superuser.reserve()));
  const end = async (writer, how) => {
    await writer.unsafe(`${how}; begin`);
    for (const { id } of await sql`select id from shops where not hidden`) everPublic.add(id);
  };
  const following = () =>
    Promise.all([reader, staff].map((follower) => follower.catchUp(random.pick([a, b]))));

  for (const writer of writers) await writer.unsafe('begin');
  for (let step = 0; step < 600; step++) {
    const index = random.below(3);
    await writers[index].unsafe(statementOf(index));
    if (random.chance(0.25)) await end(writers[index], random.chance(0.9) ? 'commit' : 'rollback');
    if (!random.chance(0.1)) continue;
    await following();
    expect(reader.shops, `step ${step}`).toEqual(await exactCopy(sql, false));
    expect(staff.shops, `step ${step}`).toEqual(await exactCopy(sql, true));
  }
  for (const writer of writers) {
    await writer.unsafe('rollback');
    writer.release();
  }
  for (const statement of ['delete from categories where id = 2', 'truncate categories', 'truncate shops']) {
    await sql.unsafe(statement);
    await following();
    expect([reader.shops, staff.shops]).toEqual([await exactCopy(sql, false), await exactCopy(sql, true)]);
  }
  expect(reader.mentioned.size).toBeGreaterThan(15);
  expect([...reader.mentioned].filter((id) => !everPublic.has(id))).toEqual([]);
  expect(reader.restarts + staff.restarts).toBe(0);
});
