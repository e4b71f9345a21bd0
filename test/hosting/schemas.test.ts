import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/cli/database.js';
import { readSettings } from '../../src/cli/settings.js';
import { withConnection } from '../../src/db/database.js';
import { postgresTool } from '../support/postgres.js';
import { run, scratchFolder } from '../support/processes.js';
import { breakwater } from '../support/stack.js';
import { ensureRole, grantsTo, newRole, testHost } from './host.js';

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

async function expectToFindCafe(host, env) {
  const node = await host.serve(env);
  const query =
    'query ($filter: ShopFilter) { searchShops(filter: $filter) { edges { distanceMeters node { id } } } }';
  expect((await node.read(query, { filter: NEARBY_CAFES })).searchShops.edges).toEqual([
    { node: { id: '1' }, distanceMeters: expect.closeTo(1112, 0) },
  ]);
  await node.process.stop('SIGTERM');
}

test('extensions in a schema off the path serve a role that has no rights on it', async () => {
  const host = await testHost();
  const node = await newRole();
  await host.admin(`create schema "Add ons"; create schema more;
    create extension cube schema "Add ons"; create extension pg_trgm schema more; create extension unaccent schema more;
    grant usage on schema more to app`);
  await expect(host.migrate()).rejects.toThrow('grant usage on schema "Add ons"');
  await host.admin('grant usage on schema "Add ons" to app');
  await connectWith(await host.env('app', true), async () => {});
  await host.admin(grantsTo(node));
  await host.as(node).unsafe(ADD_CAFE);
  await expectToFindCafe(host, await host.env(node, true));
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
  await expectToFindCafe(host, await host.env('postgres', true));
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

  await expectToFindCafe(old, await old.env('breakwater'));
  const env = await restored.env('app', true);
  const node = await restored.serve(env);
  expect(await node.warm(1)).toBe('Café');
  await node.rename(1, 'Café 2');
  await node.must('mutation { purgeCache }');
  expect(await node.name(1)).toBe('Café 2');
  expect(
    await breakwater(['import', restored.file('shops.csv', 'name\nNew\n'), '--dry-run'], env),
  ).toMatchObject({ code: 0 });
  await expectToFindCafe(restored, await restored.env());
});
