import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { beforeEach, expect, test } from 'vitest';
import { pruneHistory } from '../../src/catalog/history/pruning.js';
import { withConnection } from '../../src/db/database.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { newRole, testHost } from '../hosting/host.js';
import { fileStack, postgresPort, testScope } from '../support/fixtures.js';
import { connect, createDatabase, databaseUrl, startPostgres } from '../support/postgres.js';
import { FORGET_HISTORY } from './history.js';

const stack = await fileStack({ shops: 0 });
const { sql } = stack;
const as = (role) => connect(stack.scope, databaseUrl(postgresPort, stack.database, role));

beforeEach(() =>
  sql.unsafe(`truncate shops, categories restart identity;
    insert into categories (name) values ('Cafés'), ('Bars');
    insert into shops (name, category_ids, latitude, longitude) values ('One', '{1,2}', 1, 2), ('Two', '{}', null, null);
    ${FORGET_HISTORY}`),
);

/** Of a deletion it gives only the name. */
const recorded = async (db = sql) => [
  ...(await db`select shop_id::int, kind, case kind when 'DELETED' then coalesce(before, to_jsonb(deleted)) -> 'name' else before - 'location_accuracy' end,
    after - 'location_accuracy'
    from breakwater.revisions order by shop_id, id`.values()),
];
const authors = async () => (await sql`select author from breakwater.revisions order by id`.values()).flat();
const created = (id) => [id, 'CREATED', null, null];
const deleted = (id, name) => [id, 'DELETED', name, null];

const STATEMENTS = [
  ["insert into shops (name) values ('Three')", [created(3)]],
  ["update shops set name = 'Two'", [[1, 'UPDATED', { name: 'One' }, { name: 'Two' }]]],
  ['update shops set name = name, updated_at = now()', []],
  [
    'update shops set latitude = 3 where id = 1',
    [[1, 'UPDATED', { latitude: 1, longitude: 2 }, { latitude: 3, longitude: 2 }]],
  ],
  [
    `update shops set attributes = '{"a": null}' where id = 2`,
    [[2, 'UPDATED', { attributes: null }, { attributes: { a: null } }]],
  ],
  [
    'set local extra_float_digits = -10; update shops set rating = 0.1::float8 + 0.2 where id = 2',
    [[2, 'UPDATED', { rating: null }, { rating: 0.1 + 0.2 }]],
  ],
  ['delete from shops where id = 2', [deleted(2, 'Two')]],
  ['truncate shops cascade', [deleted(1, 'One'), deleted(2, 'Two')]],
  ['update shops set id = 7 where id = 2', [deleted(2, 'Two'), created(7)]],
  [
    "insert into shops (id, name) values (2, 'New'), (3, 'Three') on conflict (id) do update set name = excluded.name",
    [[2, 'UPDATED', { name: 'Two' }, { name: 'New' }], created(3)],
  ],
  [
    `merge into shops using (values (1), (2), (3)) v (n) on id = n when matched and n = 1 then delete
      when matched then update set hidden = true when not matched then insert (id) values (n)`,
    [deleted(1, 'One'), [2, 'UPDATED', { hidden: false }, { hidden: true }], created(3)],
  ],
  ['delete from categories where id = 1', [[1, 'UPDATED', { category_ids: [1, 2] }, { category_ids: [2] }]]],
  ["savepoint s; update shops set name = 'x'; rollback to s", []],
];

test.for([
  ['as they are', ''],
  ['under logical replication', 'set local session_replication_role = replica'],
  [
    'with a column renamed and one added',
    'alter table shops rename phone to tel; alter table shops add note text',
  ],
])('statements are recorded in their own transaction, %s', async ([, setUp]) => {
  const tx = await as('postgres').reserve();
  for (const [statement, expected] of STATEMENTS) {
    await tx.unsafe(`begin; ${setUp}; ${statement}`);
    const found = await recorded(tx);
    await tx.unsafe("rollback; select setval('shops_id_seq', 2)");
    expect(found, statement).toEqual(expected);
  }
  expect(await recorded()).toEqual([]);
});

test('a deleted row is kept in its own form, so `breakwater.shop_row` has every column of `shops`', async () => {
  await sql`delete from shops where id = 1`;
  expect(await sql`select before, (deleted).name from breakwater.revisions`).toEqual([
    { before: null, name: 'One' },
  ]);
});

test('COPY is recorded', async () => {
  await pipeline(Readable.from(['Three\nFour\n']), await sql`copy shops (name) from stdin`.writable());
  expect(await recorded()).toEqual([created(3), created(4)]);
});

test('the author is the setting for one transaction, and else the role', async () => {
  const role = await newRole();
  await sql.unsafe(`grant all on shops to ${role}`);
  const session = await as('postgres').reserve();
  await session.unsafe(
    "begin; set local breakwater.author = 'Ada'; update shops set phone = '1' where id = 1; commit",
  );
  await session.unsafe("update shops set phone = '2' where id = 1");
  await session.unsafe(`set role ${role}; update shops set phone = '3' where id = 1`);
  expect(await authors()).toEqual(['Ada', 'postgres', role]);
});

test('a role that may only write shops can neither read history, nor forge or avoid it', async () => {
  const role = await newRole();
  await sql.unsafe(`grant all on shops, categories to ${role}; grant usage on schema breakwater to ${role};
    insert into breakwater.imports (id, source, file, started_by) values (1, '', '', '')`);
  const writer = as(role);
  await writer.unsafe(`set local breakwater.author = 'Ada'; set local breakwater.import = '1'; set local breakwater.copying = 'on';
    set local breakwater.action = '1000';
    update shops set phone = '1' where id = 1; insert into categories (name) values ('Pubs'); truncate shops`);
  expect(await authors()).toEqual([role, role, role]);
  expect(
    await sql`select id from breakwater.revisions where import_id is not null or action_id = 1000
    union all select id from breakwater.action_parts where id = 1000 or author <> ${role}`,
  ).toHaveLength(0);

  for (const statement of [
    ...['revisions', 'imports', 'action_effects', 'action_parts', 'undos'].flatMap((table) => [
      `table breakwater.${table}`,
      `delete from breakwater.${table}`,
    ]),
    'select breakwater.values_after(1, 0, null)',
    'create temp table own (id bigint); create trigger forge after delete on own execute function breakwater.add_revisions()',
  ]) {
    await expect(writer.unsafe(statement), statement).rejects.toThrow('permission denied');
  }
});

test('serializable writers of different shops do not conflict', async () => {
  await sql`insert into shops (id) values (3), (4)`;
  const sessions = [await sql.reserve(), await sql.reserve()];
  for (const step of [
    () => 'begin isolation level serializable; set local enable_seqscan = off',
    (id) => `update shops set sold_count = 1 where id = ${id}`,
    (id) => `update shops set sold_count = 2 where id = ${id}`,
    (id) => `delete from shops where id = ${id + 2}`,
    () => 'commit',
  ]) {
    for (const [index, session] of sessions.entries()) await session.unsafe(step(index + 1));
  }
  for (const session of sessions) session.release();
  expect(await recorded()).toHaveLength(8);
});

test('pruning takes the oldest in batches, and an action before any of its revisions', async () => {
  await sql.unsafe(`insert into breakwater.imports (id, at, source, file, started_by, action_id) values (1, now() - interval '3 days', '', '', '', 2);
    insert into breakwater.revisions (shop_id, at, action_id, kind, author)
    select n, now() - days * interval '1 day', least(n, 2), 'CREATED', '' from unnest('{4,3,3,1,3}'::int[]) with ordinality v (days, n);
    insert into breakwater.action_parts select action_id, min(id), max(id), min(at), count(*), '' from breakwater.revisions group by 1`);
  const prune = () => withConnection(connectPostgres(stack.url), (db) => pruneHistory(db, 2 * 86_400_000, 2));
  await sql.begin(async (undoing) => {
    await undoing`select pg_advisory_xact_lock_shared(hashtext('breakwater.history'))`;
    expect(await prune()).toBe(0);
  });
  expect([await prune(), await prune(), await prune()]).toEqual([2, 1, 0]);
  expect(await recorded()).toEqual([created(4), created(5)]);
  expect(
    await sql`select id from breakwater.imports union select id from breakwater.action_parts`,
  ).toHaveLength(0);
});

test('a subscriber that is sent revisions adds none of its own', async () => {
  const scope = testScope();
  const { port } = await startPostgres(scope, ['fsync=off', 'wal_level=logical']);
  const urls = [await createDatabase(scope, port), await createDatabase(scope, port)].map((name) =>
    databaseUrl(port, name, 'postgres'),
  );
  const [publisher, subscriber] = urls.map((url) => connect(scope, url));
  await publisher`create publication history for table shops, breakwater.revisions`;
  await publisher`select pg_create_logical_replication_slot('history', 'pgoutput')`;
  await subscriber.unsafe(
    `create subscription history connection '${urls[0]}' publication history with (create_slot = false, copy_data = false)`,
  );
  await publisher.unsafe("insert into shops (name) values ('One'); truncate shops");
  await expect.poll(() => recorded(subscriber)).toEqual([created(1), deleted(1, 'One')]);
});

test('an upgrade gives the shops that it finds no revisions, and records their next change', async () => {
  const host = await testHost();
  await host.migrateAsReleased();
  const db = host.as('app');
  await db`insert into shops (name) values ('Old')`;
  await host.migrate();
  expect(await host.migrate()).toBe(0);
  await db`update shops set name = 'New'`;
  expect(await recorded(db)).toEqual([[1, 'UPDATED', { name: 'Old' }, { name: 'New' }]]);
});
