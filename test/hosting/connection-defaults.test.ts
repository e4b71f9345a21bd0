import { sql } from 'drizzle-orm';
import {
  customType,
  date,
  doublePrecision,
  integer,
  interval,
  pgTable,
  text,
  timestamp,
} from 'drizzle-orm/pg-core';
import { describe, expect, test } from 'vitest';
import { rowsOf, withConnection } from '../../src/db/database.js';
import { outageOf, sqlState } from '../../src/db/errors.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { until } from '../support/processes.js';
import { breakwater } from '../support/stack.js';
import { testHost } from './host.js';

const ODD_DEFAULTS = {
  DateStyle: 'SQL, DMY',
  TimeZone: 'Africa/Monrovia',
  IntervalStyle: 'sql_standard',
  extra_float_digits: '-10',
  client_encoding: 'LATIN1',
  standard_conforming_strings: 'off',
  bytea_output: 'escape',
  array_nulls: 'off',
  transform_null_equals: 'on',
  gin_fuzzy_search_limit: '1',
  default_transaction_isolation: 'serializable',
};

const setDefaults = (host, defaults) =>
  host.admin(
    Object.entries(defaults)
      .map(([name, value]) => `alter role app in database ${host.name} set ${name} = '${value}'`)
      .join(';'),
  );

const things = pgTable('things', {
  id: integer('id'),
  at: timestamp('at', { withTimezone: true }),
  day: date('day'),
  span: interval('span'),
  size: doublePrecision('size'),
  bytes: customType({ dataType: () => 'bytea' })('bytes'),
  words: text('words').array(),
});

describe.each([
  ['direct', false],
  ['behind a pooler', true],
])('%s', (_, pooled) => {
  const connectTo = async (host) => connectPostgres((await host.env('app', pooled)).DATABASE_URL, { pooled });

  test.each(['SQL, DMY', 'German', 'Postgres, DMY'])(
    "anyone's table reads as it was written, under DateStyle %s and other odd defaults",
    async (DateStyle) => {
      const host = await testHost();
      await host.as()`create table things (id int, at timestamptz, day date, span interval, size float8, bytes bytea, words text[])`;
      await setDefaults(host, { ...ODD_DEFAULTS, DateStyle });
      const thing = {
        id: 1,
        at: new Date('1960-03-04T05:06:07.089Z'),
        day: '2024-03-04',
        span: '1 day 02:00:00',
        size: 0.1 + 0.2,
        bytes: Buffer.from([0, 92, 255]),
        words: ['火锅\\', null],
      };
      const roundTrip = async (db) => {
        await db.insert(things).values(thing);
        expect(await db.delete(things).returning()).toEqual([thing]);
        const [seen] = await rowsOf(
          db,
          sql`select length('\\\\') as length, null = null as same, '\\x00'::bytea::text as hex,
                current_setting('transaction_isolation') as level`,
        );
        expect(seen).toEqual({ length: 2, same: null, hex: '\\x00', level: 'read committed' });
      };
      await withConnection(await connectTo(host), async (db) => {
        await roundTrip(db);
        await db.transaction(roundTrip);
        const level = (tx) => rowsOf(tx, sql`show transaction_isolation`);
        expect(await db.transaction(level, { isolationLevel: 'repeatable read' })).toEqual([
          { transaction_isolation: 'repeatable read' },
        ]);
      });
    },
  );

  test('migrations, imports, searches, cursors, writes and exports are right under odd defaults', async () => {
    const host = await testHost();
    await setDefaults(host, ODD_DEFAULTS);
    const env = await host.env('app', pooled);
    const file = host.file(
      'shops.csv',
      'id,name,rating\n1,火锅 100%,4.000000000000001\n2,Café 100,4.000000000000002\n',
    );
    expect(await breakwater(['import', file], env)).toMatchObject({ code: 0 });
    await host.as()`update shops set created_at = '1960-03-04T05:06:07Z', rating = 4.000000000000003 where id = 1`;
    expect((await breakwater(['import', file], env)).stdout).toContain('1 kept their edits');

    const node = await host.serve(env);
    const { updateShop } = await node.must(
      'mutation { updateShop(id: 1, input: { city: "北京" }) { city createdAt } }',
    );
    const createdAt = '1960-03-04T05:06:07.000Z';
    expect(updateShop).toEqual({ city: '北京', createdAt });
    const page = async (args) =>
      (await node.read(`{ searchShops(${args}) { edges { cursor node { name rating } } } }`)).searchShops
        .edges;
    const [first] = await page('orderBy: RATING_DESC, first: 1');
    expect(first.node).toEqual({ name: '火锅 100%', rating: 4.000000000000003 });
    expect(await page(`orderBy: RATING_DESC, after: "${first.cursor}"`)).toMatchObject([
      { node: { name: 'Café 100' } },
    ]);
    expect(await page('filter: { text: "100%" }')).toMatchObject([{ node: first.node }]);
    const { stdout } = await breakwater(['export', '--format', 'jsonl'], env);
    expect(JSON.parse(stdout.split('\n')[0])).toMatchObject({ ...first.node, createdAt });
  });

  test('lockTimeout fails a statement or a transaction early and definitely', async () => {
    const host = await testHost('migrated');
    await host.as()`insert into shops (name) values ('locked')`;
    const pool = (await connectTo(host)).open({ connections: 1, timeout: 20_000, lockTimeout: 50 });
    host.scope.defer(() => pool.close());
    const rename = (db) => db.execute(sql`update shops set name = ${'renamed'}`);
    await host.as().begin(async (holder) => {
      await holder`select from shops for update`;
      for (const write of [() => rename(pool.db), () => pool.db.transaction(rename)]) {
        const error = await write().catch((failure) => failure);
        expect([sqlState(error), outageOf(error)]).toEqual(['55P03', 'refused']);
      }
    });
    expect(await rowsOf(pool.db, sql`select name from shops`)).toEqual([{ name: 'locked' }]);
  });

  test('Pool.query can call a procedure that commits', async () => {
    const host = await testHost();
    await host.as()`create procedure echo(inout a text, inout b text) language plpgsql as 'begin commit; end'`;
    const pool = (await connectTo(host)).open({ connections: 1, timeout: 5000, lockTimeout: 50 });
    host.scope.defer(() => pool.close());
    expect(await pool.query('call echo($1, $2)', ['a', null])).toEqual([{ a: 'a', b: null }]);
  });

  test("the role's timeouts cancel no migration, import or export", async () => {
    const host = await testHost();
    await host.migrateAsReleased();
    const holder = host.as('postgres');
    await setDefaults(host, {
      statement_timeout: 150,
      lock_timeout: 150,
      idle_in_transaction_session_timeout: 150,
    });
    const env = await host.env('app', pooled);
    const overdue = (condition) =>
      until(
        'the timeouts to pass',
        async () => {
          const rows =
            await holder`select from pg_stat_activity where datname = ${host.name} and usename = 'app'
          and ${holder.unsafe(condition)} and state_change < now() - interval '250 ms'`;
          return rows.length > 0;
        },
        10_000,
      );

    for (const [table, args] of [
      ['breakwater.migrations', ['migrate']],
      ['shops', ['import', host.file('shops.csv', 'name\nOne\n'), '--dry-run']],
      ['shops', ['export']],
    ]) {
      const [command] = await holder.begin(async (tx) => {
        await tx.unsafe(`lock table ${table}`);
        const running = { ended: breakwater(args, env) };
        await overdue("wait_event_type = 'Lock'");
        return [running];
      });
      expect(await command.ended).toMatchObject({ code: 0 });
    }
    await withConnection(await connectTo(host), (db) =>
      db.transaction(() => overdue("state = 'idle in transaction'")),
    );
  });
});

test("behind a pooler no setting reaches the pooler's other clients", async () => {
  const host = await testHost();
  await setDefaults(host, ODD_DEFAULTS);
  const pool = connectPostgres((await host.env('app', true)).DATABASE_URL, { pooled: true }).open({
    connections: 1,
    lockTimeout: 50,
  });
  host.scope.defer(() => pool.close());
  const changed = () =>
    pool.query("select name, setting from pg_settings where name ~ 'timeout|float|isolation|Style'");
  const before = await changed();
  await pool.db.execute(sql`select 1`);
  await pool.db.transaction((tx) => tx.execute(sql`select 1`));
  expect(await changed()).toEqual(before);
});
