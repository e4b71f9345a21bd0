import { randomUUID } from 'node:crypto';
import { integer, pgTable } from 'drizzle-orm/pg-core';
import { describe, expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileScope, postgresPort, testScope, testStack } from '../support/fixtures.js';
import { install, openNode } from '../support/library.js';
import { startPostgres } from '../support/postgres.js';
import { startStack } from '../support/stack.js';

const counters = pgTable('counters', { id: integer('id').primaryKey(), value: integer('value') });
const others = pgTable('others', { id: integer('id').primaryKey(), value: integer('value') });

async function addTables({ sql }, rows) {
  await sql.unsafe(`create table counters (id int primary key, value int); create table others (like counters including all);
    insert into counters select n, 0 from generate_series(1, ${rows}) n; insert into others values (1, 0)`);
  for (const table of [counters, others]) await install(sql, table);
}

async function emptyStack(rows = 100) {
  const stack = await testStack({ shops: 0, template: 'template0' });
  await addTables(stack, rows);
  return stack;
}

/** Follows the log as a node does, and returns the keys that are new to it. */
function follower(sql) {
  const id = randomUUID();
  let known = { identity: '', head: 0 };
  return async () => {
    const [{ log }] =
      await sql`call breakwater.sync(${id}, 'test', ${known.identity}, ${known.head}, 'renew', null, null, null, null)`;
    known = JSON.parse(log);
    return known.changes.flatMap(({ keys, deletedKeys }) => [...keys, ...deletedKeys]);
  };
}

test('each of two followers hears of every change once, under 16 writers and an open transaction', async () => {
  const { sql } = await emptyStack(2000);
  const followers = [follower(sql), follower(sql)];
  for (const sync of followers) await sync();
  let writing = true;
  const heard = followers.map(async (sync) => {
    const keys = [];
    while (writing) keys.push(...(await sync()));
    return [...keys, ...(await sync())];
  });
  await sql.begin(async (slow) => {
    await slow`update counters set value = 1 where id = 1601`;
    await Promise.all(
      range(0, 16).map(async (writer) => {
        for (const id of range(1 + writer * 100, 100))
          await sql`update counters set value = 1 where id = ${id}`;
      }),
    );
  });
  writing = false;
  const expected = range(1, 1601).map((id) => `counters:${id}`);
  for (const keys of await Promise.all(heard)) expect(keys.sort()).toEqual(expected.sort());
});

test('writers neither wait for each other nor abort because of the log', async () => {
  const { sql, nodes } = await testStack({ nodes: 1 });
  await sql`insert into categories (name) values ('shared')`;
  await sql`update shops set category_ids = '{1}'`;
  // With room in their pages the updates touch no index, where Postgres itself would see a conflict.
  await sql.unsafe('alter table shops set (fillfactor = 20); cluster shops using shops_pkey');
  const writers = await Promise.all(range(0, 8).map(() => sql.reserve()));
  for (const [index, writer] of writers.entries()) {
    await writer.unsafe(`begin isolation level serializable; set local enable_seqscan = off; set local lock_timeout = 1;
      update shops set phone = 'serializable' where id = ${index + 1}; set constraints all immediate`);
  }
  await nodes[0].rename(100, 'not held up');
  for (const writer of writers) await writer`commit`;
  await nodes[0].rename(100, 'numbers them');
  const { shops } = await nodes[0].read(`{ shops(ids: [${range(1, 8)}]) { phone } }`);
  expect(shops).toEqual(range(1, 8).map(() => ({ phone: 'serializable' })));
});

test('a prepared transaction counts when it commits, also after a crash', async () => {
  const server = await startPostgres(testScope(), ['fsync=off', 'max_prepared_transactions=2']);
  const { sql, nodes } = await startStack(testScope(), server.port, { nodes: 1 });
  const [node] = nodes;
  const writer = await sql.reserve();
  for (const id of [1, 2])
    await writer.unsafe(`begin; update shops set name = 'new' where id = ${id}; prepare transaction '${id}'`);
  writer.release();
  for (const id of [1, 2]) {
    await node.rename(3, 'numbers what has committed');
    expect(await node.warm(id)).toBe(`Shop ${id}`);
    await sql.unsafe(`commit prepared '${id}'`);
    await node.rename(3, 'numbers it');
    expect(await node.name(id)).toBe('new');
    if (id === 2) break;
    await server.crash();
    await server.start();
    await expect.poll(() => node.metric('identity_changes_total')).toBe(1);
  }
});

describe('a large statement', async () => {
  const scope = fileScope();
  const stack = await startStack(scope, postgresPort, { shops: 0, template: 'template0' });
  await addTables(stack, 60_000);
  const cache = await openNode(stack);
  const tables = { counters: cache.table(counters), others: cache.table(others) };

  /** What a statement makes the node load again: a changed row, an unchanged one, another table's row, and filters. */
  async function reloadedAfter(statement) {
    const reads = [
      () => tables.counters.loader().load(50_000),
      () => tables.counters.loader().load(60_000),
      () => tables.others.loader().load(1),
    ];
    await cache.filtersBuilt();
    for (const read of reads) await read();
    const scans = cache.stats.bloomScans;
    await stack.sql.unsafe(statement);
    await cache.settle();
    await cache.filtersBuilt();
    const reloaded = [];
    for (const read of reads) {
      const before = cache.stats.reads.memory;
      await read();
      reloaded.push(cache.stats.reads.memory === before);
    }
    return [...reloaded, cache.stats.bloomScans - scans];
  }

  test('of 50,000 rows invalidates only those, time after time', async () => {
    for (const _ of range(0, 2))
      expect(await reloadedAfter('update counters set value = value + 1 where id <= 50000')).toEqual([
        true,
        false,
        false,
        0,
      ]);
    expect((await tables.counters.loader().load(50_000)).value).toBe(2);
  });

  test.each([
    'update counters set value = 9 where id <= 50001',
    Array(6).fill('update counters set value = value + 1 where id <= 50000').join(';'),
    'delete from counters where id <= 50001',
    'truncate counters',
  ])('past that invalidates only its own table: %#', async (statement) => {
    const [changed, unchanged, otherTable, scans] = await reloadedAfter(statement);
    expect([changed, unchanged, otherTable]).toEqual([true, true, false]);
    expect(scans).toBeGreaterThan(0);
    expect(await stack.redis.client.keys('*:bloom:others:*:0')).toHaveLength(1);
  });
});

/** The pages of the log's tables and indexes that one sync reads, with one change to number. */
async function pagesReadBySync(sql) {
  const connection = await sql.reserve();
  const pages = async () => {
    const [{ sum }] =
      await connection`select sum(pg_stat_get_xact_blocks_fetched(oid))::int from pg_class where relnamespace = 'breakwater'::regnamespace`;
    return sum;
  };
  let read;
  // The first sync of a connection also plans its statements.
  for (const _ of range(0, 2)) {
    await connection.unsafe('update counters set value = value + 1 where id = 1; commit; begin');
    const before = await pages();
    await connection`select breakwater.register(gen_random_uuid(), 'test', '', 0), breakwater.number_changes()`;
    await connection`select breakwater.read_log(gen_random_uuid(), identity, seq - 1) from (select * from breakwater.log order by seq desc limit 1) newest`;
    read = (await pages()) - before;
    await connection`commit`;
  }
  connection.release();
  return read;
}

test('a sync reads a few pages, whatever an old snapshot keeps alive and an open transaction has written', async () => {
  const { sql } = await emptyStack();
  await follower(sql)();
  const [old, node] = [await sql.reserve(), randomUUID()];
  await old.unsafe(`begin isolation level repeatable read; select from counters;
    insert into breakwater.inbox (table_key, keys) select 'others', array['others:' || n] from generate_series(1, 20000) n`);
  await sql.unsafe(`do $$ begin for n in 1..9000 loop
    update counters set value = n where id = 2 + n % 90; commit;
    perform breakwater.register('${node}', 'test', '', n), breakwater.read_log('${node}', identity, seq), breakwater.number_changes()
    from (select * from breakwater.log order by seq desc limit 1) newest; commit;
  end loop; end $$`);
  await sql`select breakwater.prune('0')`;
  await expect
    .poll(() => sql`select from breakwater.registry where expires_at > now() - interval '0.3 s'`)
    .toHaveLength(0);
  const [{ pages }] = await sql`select pg_relation_size('breakwater.registry') / 8192 as pages`;
  expect(Number(pages)).toBeGreaterThan(60);
  expect(await pagesReadBySync(sql)).toBeLessThan(50);
});

test('a backlog from a time with no nodes is one change to everything, and is pruned in steps', async () => {
  const { sql } = await emptyStack();
  const sync = follower(sql);
  await sync();
  await sql`insert into breakwater.inbox (table_key, keys) select 'others', array['others:' || n] from generate_series(1, 150000) n`;
  expect(await sync()).toEqual(['*']);
  expect(await pagesReadBySync(sql)).toBeLessThan(50);
  const prune = async () => (await sql`select breakwater.prune('1 hour')`)[0].prune;
  expect([await prune(), await prune()]).toEqual([true, false]);
  expect(await sql`select from breakwater.inbox`).toHaveLength(0);
});

test('pruning spares a change that has committed and has no number yet', async () => {
  const { sql } = await emptyStack();
  const sync = follower(sql);
  await sync();
  await sql.begin(async (slow) => {
    await slow`update counters set value = 1 where id = 1`;
    await sql`update counters set value = 1 where id = 2`;
    expect(await sync()).toEqual(['counters:2']);
  });
  await sql`select breakwater.prune('0')`;
  expect(await sync()).toEqual(['counters:1']);
});

test("a node adds nothing to the log during a restore, where it would clash with the dump's rows", async () => {
  const { sql } = await emptyStack();
  // A restore creates the tables, then loads them, and adds their keys last.
  await sql`alter table breakwater.log drop constraint log_pkey`;
  await expect(follower(sql)()).rejects.toThrow('no unique or exclusion constraint');
  expect(await sql`select from breakwater.log`).toHaveLength(0);
  await sql`alter table breakwater.log add primary key (seq)`;
  expect(await follower(sql)()).toEqual(['*']);
});
