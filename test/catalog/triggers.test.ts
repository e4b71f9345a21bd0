import { readMigrationFiles } from 'drizzle-orm/migrator';
import { expect, test } from 'vitest';
import { fileStack, testStack } from '../support/fixtures.js';

const { sql } = await fileStack({ shops: 0 });

/** Gives what `work` gives, and leaves the database as it was. */
async function rolledBack(database, work) {
  const tx = await database.reserve();
  await tx`begin`;
  try {
    return await work(tx);
  } finally {
    await tx`rollback`;
    tx.release();
  }
}

test.each([
  ['48 of them', 1],
  ['none', 0],
])('deleting many categories reads the shops at most once (%s)', (_, scans) =>
  rolledBack(sql, async (tx) => {
    await tx`insert into categories (id, name) select n, n from generate_series(1, 50) n`;
    await tx`insert into shops (id, category_ids) values (1, '{50,3,49,7}'), (2, '{49}'), (3, '{1}'), (4, '{}')`;
    const scansSoFar = async () =>
      Number((await tx`select pg_stat_get_xact_numscans('shops'::regclass) as count`)[0].count);
    const before = await scansSoFar();
    await tx`delete from categories where id <= ${48 * scans}`;
    expect((await scansSoFar()) - before).toBe(scans);
    expect(await tx`select category_ids::text, version from shops order by id`.values()).toEqual([
      scans ? ['{50,49}', 2] : ['{50,3,49,7}', 1],
      ['{49}', 1],
      scans ? ['{}', 2] : ['{1}', 1],
      ['{}', 1],
    ]);
  }),
);

test.each([
  'select',
  'alter table shops rename phone to telephone',
  'alter table shops drop website',
  'alter table shops alter sold_count type bigint',
])('an edit keeps what the file gave, also after: %s', (change) =>
  rolledBack(sql, async (tx) => {
    await tx`insert into shops (name, source, latitude, longitude) values ('given', 'feed', 1, 2)`;
    await tx`update shops set name = 'first'`;
    await tx.unsafe(change);
    await tx`update shops set name = 'second', city = 'X', latitude = 3`;
    expect(await tx`select imported_values from shops`.values()).toEqual([
      [{ name: 'given', city: null, latitude: 1 }],
    ]);
  }),
);

test("the migration that drops search's columns stops at what a user has built on them, and names it", async () => {
  const released = await testStack({ shops: 0, template: 'template0' });
  const migrations = readMigrationFiles({ migrationsFolder: 'drizzle' }).map((each) => each.sql);
  const apply = async (tx, statements) => {
    for (const statement of statements) await tx.unsafe(statement);
  };
  await released.sql.begin((tx) =>
    apply(tx, [
      'create schema breakwater; create table breakwater.migrations (hash text)',
      ...migrations.slice(0, 14).flat(),
    ]),
  );
  for (const own of [
    'create view mine as select * from shops',
    'create index mine on shops (city, search_name)',
    `create index mine on shops (city) where folded_name <> ''`,
    `alter table shops add constraint mine check (search_name <> '')`,
    'create index mine on shops (breakwater.fold(city))',
    'create view mine as table breakwater.words',
  ]) {
    await expect(rolledBack(released.sql, (tx) => apply(tx, [own, ...migrations[14]]))).rejects.toThrow(
      /has changed nothing yet.*mine.* depends on /,
    );
  }
  await released.sql.begin((tx) => apply(tx, [...migrations[14], 'drop extension cube, pg_trgm']));
  expect(await released.sql`select breakwater.import_name_key('ＣAFÉ Żółć')`.values()).toEqual([
    ['cafe zolc'],
  ]);
});
