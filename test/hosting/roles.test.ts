import { expect, test } from 'vitest';
import { breakwater } from '../support/stack.js';
import { grantsTo, newRole, testHost } from './host.js';

test('a role with the documented grants, and no CREATE, runs every command', async () => {
  const host = await testHost('migrated');
  const role = await newRole();
  await host.admin(grantsTo(role));
  const env = await host.env(role);

  expect((await breakwater(['migrate'], env)).stdout).toBe('The database is up to date.\n');
  expect(
    await breakwater(['import', host.file('shops.csv', 'name,category\nOne,Cafés\n')], env),
  ).toMatchObject({ code: 0 });
  const node = await host.serve(env);
  await node.warm(1);
  await node.rename(1, 'Two');
  await node.must('mutation { purgeCache }');
  expect(await node.name(1)).toBe('Two');
  expect((await breakwater(['export'], env)).stdout).toContain('Two');
  expect(node.process.stderr).not.toMatch(/"(warn|error)"/);
});

test('a role that may not migrate, or may not read, is told why', async () => {
  const host = await testHost();
  const role = await newRole();
  await expect(host.migrate(role)).rejects.toThrow(
    /pending migrations.*permission denied.*owner of the database/,
  );
  await host.migrateAsReleased();
  await host.admin(grantsTo(role));
  await expect(host.migrate(role)).rejects.toThrow(
    /pending migrations.*permission denied.*owner of the tables/,
  );
  await host.migrate();
  await host.admin(`revoke select on shops from ${role}`);
  expect(await breakwater(['serve'], await host.env(role))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('permission denied for table shops'),
  });
});

test('a database of a newer version is refused', async () => {
  const host = await testHost('migrated');
  await host.admin("insert into breakwater.migrations values ('from the future')");
  await expect(host.migrate()).rejects.toThrow('A newer version of Breakwater has migrated this database');
});
