import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { waitOutLease } from '../../src/cache/index.js';
import { range } from '../support/client.js';
import { fileStack, postgresPort, testStack } from '../support/fixtures.js';
import { connect, databaseUrl } from '../support/postgres.js';

const stack = await fileStack({ nodes: 2 });
const { sql } = stack;

/** Caches the shops on both nodes, runs `change`, and returns what both serve one lease later. */
async function afterChange(ids, change) {
  for (const node of stack.nodes) for (const _ of range(0, 3)) await node.names(ids);
  await change();
  await waitOutLease();
  const [first, second] = await Promise.all(stack.nodes.map((node) => node.names(ids)));
  expect(second).toEqual(first);
  return first;
}

test('update, upsert, delete, a change of id and COPY', async () => {
  const names = await afterChange([1, 2, 1002, 3, 4, 1004, 1005], async () => {
    await sql`update shops set name = 'updated' where id = 1`;
    await sql`insert into shops (id, name) values (2, 'upserted'), (1002, 'upserted') on conflict (id) do update set name = excluded.name`;
    await sql`delete from shops where id = 3`;
    await sql`update shops set id = 1004 where id = 4`;
    await pipeline(Readable.from(['1005\tcopied\n']), await sql`copy shops (id, name) from stdin`.writable());
  });
  expect(names).toEqual(['updated', 'upserted', 'upserted', null, null, 'Shop 4', 'copied']);
});

test('a role with rights on shops alone, and a session that turns ordinary triggers off', async () => {
  const role = `clerk_${stack.database}`;
  await sql.unsafe(`create role ${role} login; grant select, insert, update, delete on shops to ${role}`);
  const [{ id: category }] = await sql`insert into categories (name) values ('any') returning id`;
  const clerk = connect(stack.scope, databaseUrl(postgresPort, stack.database, role));
  const superuser = connect(stack.scope, databaseUrl(postgresPort, stack.database, 'postgres'));
  const names = await afterChange([10, 5010, 11], async () => {
    await clerk`update shops set name = 'Gérant', source = 'x', category_ids = array[${category}::bigint] where id = 10`;
    await clerk`update shops set city = 'y' where id = 10`;
    await clerk`insert into shops (id, name) values (5010, 'by the clerk')`;
    await superuser.begin((tx) =>
      tx.unsafe(
        "set local session_replication_role = replica; update shops set name = 'replica' where id = 11",
      ),
    );
  });
  expect(names).toEqual(['Gérant', 'by the clerk', 'replica']);
});

test('a change that the log never saw, followed by breakwater_invalidate()', async () => {
  await afterChange([12], () =>
    sql.begin(async (tx) => {
      await tx`update shops set city = 'rewritten'`;
      await tx`delete from breakwater.inbox where xid = pg_current_xact_id()::text::bigint`;
      await tx`select breakwater_invalidate()`;
    }),
  );
  expect(await stack.nodes[0].read('{ shop(id: 12) { city } }')).toEqual({ shop: { city: 'rewritten' } });
});

test('a change made while the triggers were disabled', async () => {
  const names = await afterChange([13], () =>
    sql.begin((tx) =>
      tx.unsafe(`alter table shops disable trigger breakwater_shop_update; update shops set name = 'unlogged' where id = 13;
        alter table shops enable always trigger breakwater_shop_update`),
    ),
  );
  expect(names).toEqual(['unlogged']);
});

test('transactions that commit in another order than they began, and one that rolls back', async () => {
  const names = await afterChange([20, 21, 22], async () => {
    await sql.begin(async (slow) => {
      await slow`update shops set name = 'began first' where id = 20`;
      await stack.nodes[0].rename(21, 'committed first');
    });
    await sql.begin((tx) => tx`update shops set name = 'never' where id = 22`.then(() => tx.rollback()));
  });
  expect(names).toEqual(['began first', 'committed first', 'Shop 22']);
});

test('ALTER ... USING, which fires no trigger', async () => {
  await afterChange([12], () => sql`alter table shops alter column phone type text using 'rewritten'`);
  expect(await stack.nodes[1].read('{ shop(id: 12) { phone } }')).toEqual({ shop: { phone: 'rewritten' } });
});

test('a table swapped in by rename is refused, until the statement that the refusal names has run', async () => {
  const own = await testStack({ nodes: 2 });
  const [a, b] = own.nodes;
  await a.rename(2, 'ends the wait of a new node');
  await b.warm(1);
  await own.sql.unsafe(`create table next (like shops including all); insert into next (id, name) values (1, 'swapped in');
    alter table shops rename to previous; alter table next rename to shops`);
  // This write reaches no log, so only the writer's own look at the table can keep the other node fresh.
  await a.rename(1, 'written to the new table');
  const { code, json } = await b.shop(1);
  expect(code).toBe('UNAVAILABLE');
  await own.sql.unsafe(/select breakwater\.watch.*/.exec(json.errors[0].message)[0]);
  await waitOutLease();
  expect(await b.name(1)).toBe('written to the new table');
  await a.rename(1, 'watched again');
  expect(await b.name(1)).toBe('watched again');
});

test('whichever column is renamed or dropped, shops can still be written', async () => {
  const own = await testStack();
  await own.sql`insert into categories (name) values ('one'), ('two')`;
  const columns =
    await own.sql`select attname from pg_attribute where attrelid = 'shops'::regclass and attnum > 0 and not attisdropped`.values();
  expect(columns.length).toBeGreaterThan(25);
  for (const [column] of columns) {
    const [set, other] =
      column === 'area' ? ['city', 'region'] : ['area', column === 'city' ? 'region' : 'city'];
    for (const change of [`rename column ${column} to renamed`, `drop column ${column} cascade`]) {
      const logged = await own.sql.begin(async (tx) => {
        await tx.unsafe(`savepoint intact; alter table shops ${change};
          update shops set ${set} = 'x'; insert into shops (${other}) values ('y'); delete from shops where ${other} = 'y';
          delete from categories`);
        const rows =
          await tx`select from breakwater.inbox where table_key = 'shop' and xid = pg_current_xact_id()::text::bigint`;
        await tx`rollback to intact`;
        return rows.length;
      });
      expect(logged, change).toBeGreaterThanOrEqual(3);
    }
  }
});

test('one statement changes 100,000 cached shops, and then all are truncated', async () => {
  await sql`insert into shops (id, name) select n, 'old' from generate_series(100001, 200000) n`;
  // Until autovacuum does this, the nodes' connections keep the plans that they made for a small table.
  await sql`analyze shops`;
  await waitOutLease();
  const pages = range(0, 200).map((page) => range(100_001 + page * 500, 500));
  const distinctNames = async (node, some) => {
    const names = new Set();
    for (const ids of some) for (const name of await node.names(ids)) names.add(name);
    return [...names];
  };
  const [a, b] = stack.nodes;
  expect(await distinctNames(a, pages)).toEqual(['old']);

  await sql`update shops set name = 'new' where id > 100000`;
  await waitOutLease();
  // The first shops are in Redis only, and the last in memory too.
  const sample = [...pages.slice(0, 10), ...pages.slice(-10)];
  expect([await distinctNames(a, sample), await distinctNames(b, sample)]).toEqual([['new'], ['new']]);

  expect(await afterChange([1, 200_000], () => sql`truncate shops cascade`)).toEqual([null, null]);
}, 120_000);
