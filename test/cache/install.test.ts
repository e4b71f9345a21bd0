import { integer, pgTable, text } from 'drizzle-orm/pg-core';
import { drizzle } from 'drizzle-orm/postgres-js';
import { expect, test } from 'vitest';
import { install, uninstall } from '../../src/cache/index.js';
import { newRole, testHost } from '../hosting/host.js';

const books = pgTable('books', { id: integer('id').primaryKey(), title: text('title') });
const parted = pgTable('parted', { id: integer('id').primaryKey() });
const withTitles = { books: { table: books, collections: { titles: [books.title] } }, parted };

async function hostWithTables() {
  const host = await testHost();
  const sql = host.as('app');
  await sql.unsafe(`create table books (id int primary key, title text);
    create table parted (id int primary key) partition by range (id); create table part partition of parted default`);
  const objects = async () =>
    (
      await sql`select proname::text as name from pg_proc where oid >= 16384
        union all select tgname from pg_trigger union all select relname from pg_class where oid >= 16384
        union all select nspname from pg_namespace order by 1`
    ).map(({ name }) => name);
  return { host, sql, db: drizzle(sql), objects };
}

test('of several that install at once one does the work, and uninstalling leaves nothing', async () => {
  const { db, sql, objects } = await hostWithTables();
  const before = await objects();
  const changed = await Promise.all([1, 2, 3].map(() => install(db, withTitles)));
  expect(changed.sort()).toEqual([false, false, true]);

  await uninstall(db, { parted });
  expect((await objects()).filter((name) => /_parted_/.test(name))).toEqual([]);
  await sql.unsafe('insert into books values (1); insert into parted values (1)');
  expect(await sql`select table_key from breakwater.inbox`).toEqual([{ table_key: 'books' }]);

  for (const _ of [1, 2]) await uninstall(db);
  expect(await objects()).toEqual(before);
});

test('with nothing to change it needs no lock and no right to create', async () => {
  const { host, db, sql } = await hostWithTables();
  await install(db, withTitles);
  const role = await newRole();
  await host.admin(`grant usage on schema breakwater to ${role}`);
  await sql.begin(async (tx) => {
    await tx`lock table books, parted, breakwater.inbox, breakwater.log, breakwater.registry`;
    expect(await install(drizzle(host.as(role)), withTitles)).toBe(false);
  });
});

test.each([
  ['a disabled trigger', 'alter table books disable trigger breakwater_books_update'],
  ['a dropped trigger', 'drop trigger breakwater_parted_row on parted'],
  ['a log without its functions', 'drop function breakwater.read_log'],
  [
    "another release's recorder",
    `do $$ begin execute (select format('create or replace function %s returns trigger language plpgsql as %L',
      oid::regprocedure, 'begin return null; end') from pg_proc where proname like 'record_books%'); end $$`,
  ],
])('%s is put right', async (_, damage) => {
  const { db, sql } = await hostWithTables();
  await install(db, withTitles);
  await sql.unsafe(damage);
  expect([await install(db, withTitles), await install(db, withTitles)]).toEqual([true, false]);
});

test('a new declaration replaces the trigger function of the old one', async () => {
  const { db, objects } = await hostWithTables();
  await install(db, { books });
  expect(await install(db, withTitles)).toBe(true);
  expect((await objects()).filter((name) => name.startsWith('record_books'))).toHaveLength(1);
});

test("a start of the catalogue restores its triggers, and otherwise waits for no table's lock", async () => {
  const host = await testHost('migrated');
  const sql = host.as('app');
  await sql`drop trigger breakwater_shop_update on shops`;
  expect(await host.migrate()).toBe(1);
  await sql.begin(async (tx) => {
    await tx`lock table shops, categories`;
    expect(await host.migrate()).toBe(0);
  });
  expect(
    await sql`select tgname from pg_trigger where starts_with(tgname, 'breakwater_') and tgenabled not in ('A', 'R')`,
  ).toEqual([]);
});
