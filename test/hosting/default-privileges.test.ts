import { expect, test } from 'vitest';
import { ensureRole, newRole, testHost } from './host.js';

await ensureRole('anon', 'nologin');
await ensureRole('authenticated', 'login');

const grantByDefault = (roles) =>
  ['tables', 'sequences', 'functions', 'schemas']
    .map((kind) => `alter default privileges for role app grant all on ${kind} to ${roles};`)
    .join('');

const TABLES = [
  'shops',
  'categories',
  ...[
    'migrations',
    'inbox',
    'log',
    'registry',
    'revisions',
    'imports',
    'action_effects',
    'action_parts',
    'undos',
    'deleted_categories',
    'idempotency_keys',
  ].map((name) => `breakwater.${name}`),
];

/** What the role has any right on. */
async function reach(host, role) {
  const rows = await host.admin(`
    select name from unnest('{${TABLES}}'::text[]) name
    where has_table_privilege('${role}', name, 'select, insert, update, delete, truncate, references, trigger')
    union all select name from unnest('{shops_id_seq,categories_id_seq,breakwater.revisions_id_seq}'::text[]) name
    where has_sequence_privilege('${role}', name, 'usage, select, update')
    union all select 'schema' where has_schema_privilege('${role}', 'breakwater', 'usage, create')
    union all select 'trigger' where has_function_privilege('${role}', 'breakwater.follow_category()', 'execute')
    union all select 'invalidate' where has_function_privilege('${role}', 'breakwater_invalidate(text[])', 'execute')`);
  return rows.map(({ name }) => name);
}

async function expectToWrite(host, role) {
  const sql = host.as(role);
  await sql`insert into shops (id, name, latitude, longitude) values (5000, 'Café', 1, 2)`;
  const [{ id }] = await sql`insert into shops (name, source) values ('next', 'file') returning id`;
  expect(await sql`update shops set name = 'new' where id = ${id} returning version`).toEqual([
    { version: 2 },
  ]);
  await sql`delete from shops`;
}

test('a new database gives nothing by default, and a grant on shops is enough to write it', async () => {
  const host = await testHost();
  const [visitor, editor] = [await newRole(), await newRole()];
  await host.admin(grantByDefault(`anon, authenticated, public, ${visitor}`));
  await host.migrate();
  for (const role of ['anon', 'authenticated', 'public', visitor])
    expect(await reach(host, role)).toEqual([]);
  await host.admin(`grant select, insert, update, delete on shops to ${editor}`);
  await expectToWrite(host, editor);
});

test('a grant on shops is enough where functions are private by default', async () => {
  const host = await testHost();
  const editor = await newRole();
  await host.admin('alter default privileges for role app revoke execute on functions from public');
  await host.migrate();
  await host.admin(`grant select, insert, update, delete on shops to ${editor}`);
  await expectToWrite(host, editor);
});

test('an upgrade takes back default rights, and leaves those of editors and nodes', async () => {
  const host = await testHost();
  const [visitor, editor, reader, node, late] = await Promise.all([1, 2, 3, 4, 5].map(() => newRole()));
  const group = await newRole('nologin');
  const inPublic = 'alter default privileges for role app in schema public grant';
  await host.admin(`${grantByDefault(`anon, authenticated, ${group}`)}
    ${inPublic} all on tables to ${visitor}, ${node}; ${inPublic} select on tables to ${reader}`);
  await host.migrateAsReleased();
  await host.admin(`grant select, insert, update, delete on shops to ${editor}, ${late};
    grant insert, update, delete on shops to ${reader};
    ${inPublic} all on tables to ${late};
    grant usage on schema breakwater to ${node}; grant all on all tables in schema breakwater to ${node}`);
  await host.migrate();

  for (const role of ['anon', 'authenticated', visitor, group]) expect(await reach(host, role)).toEqual([]);
  for (const role of [editor, reader, node, late]) await expectToWrite(host, role);
  expect(await reach(host, node)).toEqual([...TABLES, 'schema', 'invalidate']);
});

test('nodes keep running after an upgrade if all their rights came by default, or through PUBLIC', async () => {
  const host = await testHost();
  const [byDefault, throughPublic] = [await newRole(), await newRole()];
  await host.admin(grantByDefault(`public, ${byDefault}`));
  await host.migrateAsReleased();
  await host.admin(
    `grant usage on schema breakwater to ${throughPublic}; insert into shops (name) values ('old')`,
  );
  await host.migrate();

  expect(await reach(host, 'public')).toEqual([]);
  for (const role of [byDefault, throughPublic]) {
    const node = await host.serve(await host.env(role));
    await node.rename(1, role);
    expect(await node.name(1)).toBe(role);
  }
});
