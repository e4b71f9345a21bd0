import { join } from 'node:path';
import { sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { readFilter } from '../../src/catalog/search/filter.js';
import { Candidates } from '../../src/catalog/search/matches.js';
import { PAGE } from '../../src/catalog/search/page.js';
import { planSearch } from '../../src/catalog/search/search.js';
import { openDatabase } from '../../src/cli/database.js';
import { readSettings } from '../../src/cli/settings.js';
import { rowsOf, withConnection } from '../../src/db/database.js';
import { postgresTool } from '../support/postgres.js';
import { run, scratchFolder } from '../support/processes.js';
import { breakwater } from '../support/stack.js';
import { ensureRole, newRole, testHost } from './host.js';

await ensureRole('breakwater');

const NEARBY_CAFES = { text: 'CAFE', near: { latitude: 50, longitude: 4, radiusMeters: 5000 } };
const ADD_CAFE = "insert into shops (name, latitude, longitude) values ('Café', 50.01, 4)";

const schemaOfShops = async (host) =>
  (await host.admin("select schemaname from pg_tables where tablename = 'shops'")).map(
    (row) => row.schemaname,
  );

/** Opens the database as a command does. */
async function connectWith(env, work) {
  const { database } = await openDatabase(readSettings(env));
  return withConnection(database, work);
}

function findPage(db, filter) {
  const search = planSearch(readFilter(filter));
  return PAGE.inSql(db, search, new Candidates(search.filter, PAGE.reads(search)));
}

async function expectToFindCafe(env) {
  const search = (db) => findPage(db, NEARBY_CAFES);
  const pages = await connectWith(env, async (db) => [await search(db), await db.transaction(search)]);
  for (const { hits } of pages)
    expect(hits).toMatchObject([{ id: '1', distanceMeters: expect.closeTo(1112, 0) }]);
}

test('extensions in a schema off the path serve a role that has no rights on it, through the index', async () => {
  const host = await testHost();
  const node = await newRole();
  await host.admin(`create schema "Add ons"; create schema more;
    create extension cube schema "Add ons"; create extension pg_trgm schema more; create extension unaccent schema more;
    grant usage on schema more to app`);
  await expect(host.migrate()).rejects.toThrow('grant usage on schema "Add ons"');
  await host.admin('grant usage on schema "Add ons" to app');
  await connectWith(await host.env('app', true), async () => {});
  await host.admin(
    `grant usage on schema breakwater to ${node}; grant all on shops, categories, breakwater.migrations to ${node}`,
  );
  await host.as(node).unsafe(ADD_CAFE);
  await host.admin(`insert into shops (name, latitude, longitude) select 'Far', n % 40, n % 170 from generate_series(1, 3000) n;
    analyze shops`);

  for (const pooled of [false, true]) await expectToFindCafe(await host.env(node, pooled));
  for (const near of [NEARBY_CAFES.near, { latitude: 50, longitude: 4 }]) {
    const plan = await connectWith(await host.env(node), async (db) => {
      let explained;
      const execute = async (query) => {
        explained = await rowsOf(db, sql`explain ${query}`);
        return [];
      };
      await findPage({ execute }, { near });
      return JSON.stringify(explained);
    });
    expect(plan).toMatch(near.radiusMeters ? /shops_nearby.*Index Cond/ : /shops_nearby.*Order By/);
  }
});

test.each([
  ['public for a role named breakwater', 'alter database :db owner to breakwater', 'public'],
  [
    'public though the role has a schema',
    'alter database :db owner to breakwater; create schema authorization breakwater',
    'public',
  ],
  ['ours when public is closed', 'grant create on database :db to breakwater', 'breakwater'],
  [
    'the first on a deliberate path',
    `alter database :db owner to breakwater; create schema "My shop" authorization breakwater;
     alter database :db set search_path = "My shop", public`,
    'My shop',
  ],
])('new tables go into %s', async (_, setUp, schema) => {
  const host = await testHost();
  await host.admin(setUp.replaceAll(':db', host.name));
  await host.migrate('breakwater');
  expect(await schemaOfShops(host)).toEqual([schema]);
  await host.as('breakwater').unsafe(ADD_CAFE);
  for (const pooled of [false, true]) await expectToFindCafe(await host.env('postgres', pooled));
});

test('tables that the first release put in the breakwater schema are served after a restore under another role', async () => {
  const [old, restored] = [await testHost(), await testHost()];
  await old.admin(`alter database ${old.name} owner to breakwater`);
  await old.migrateAsReleased('breakwater');
  await old.as('breakwater').unsafe(ADD_CAFE);
  expect(await schemaOfShops(old)).toEqual(['breakwater']);
  const dump = join(scratchFolder(old.scope), 'dump');
  await run(postgresTool('pg_dump'), ['--format=custom', `--file=${dump}`, old.url('breakwater')]);
  expect(
    await run(postgresTool('pg_restore'), ['--no-owner', `--dbname=${restored.url()}`, dump]),
  ).toMatchObject({ code: 0 });

  await expectToFindCafe(await old.env('breakwater'));
  const env = await restored.env('app', true);
  const node = await restored.serve(env);
  expect(await node.warm(1)).toBe('Café');
  await node.rename(1, 'Café 2');
  await node.must('mutation { purgeCache }');
  expect(await node.name(1)).toBe('Café 2');
  expect(
    await breakwater(['import', restored.file('shops.csv', 'name\nNew\n'), '--dry-run'], env),
  ).toMatchObject({ code: 0 });
  await expectToFindCafe(await restored.env());
});
