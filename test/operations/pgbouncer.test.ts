import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sessionSettings } from '../../src/db/session-settings.js';
import { range } from '../support/client.js';
import { postgresPort, testStack } from '../support/fixtures.js';
import { databaseUrl, startPgBouncer } from '../support/postgres.js';
import { scratchFolder } from '../support/processes.js';
import { breakwater } from '../support/stack.js';

test.each([true, false])(
  'behind PgBouncer nodes migrate, import, search and stay fresh (direct URL: %s)',
  async (direct) => {
    const stack = await testStack({ shops: 0, template: 'template0' });
    const folder = scratchFolder(stack.scope);
    const env = {
      DATABASE_URL: databaseUrl(await startPgBouncer(stack.scope, postgresPort), stack.database),
      DATABASE_POOLED: 'on',
      DATABASE_DIRECT_URL: direct ? stack.url : '',
    };
    const [a, b] = await Promise.all([stack.addNode(env), stack.addNode(env)]);
    writeFileSync(
      join(folder, 'shops.csv'),
      `id,name\n${range(1, 30)
        .map((id) => `${id},Shop ${id}\n`)
        .join('')}`,
    );
    expect(await breakwater(['import', join(folder, 'shops.csv')], env)).toMatchObject({ code: 0 });
    expect(await b.read('{ searchShops(filter: { text: "shop 1" }) { totalCount } }')).toEqual({
      searchShops: { totalCount: 11 },
    });

    const renameTwice = async (id) => {
      for (const name of ['first', 'second']) {
        await b.warm(id);
        await a.rename(id, name);
        expect(await b.name(id)).toBe(name);
      }
    };
    await Promise.all(range(1, 30).map(renameTwice));
    expect(a.process.stderr + b.process.stderr).not.toContain('"error"');
  },
);

test('a pooler that the settings do not declare is named, whether it refuses start-up parameters or drops them', async () => {
  const stack = await testStack({ shops: 0 });
  const through = async (settings) =>
    databaseUrl(await startPgBouncer(stack.scope, postgresPort, { settings }), stack.database);
  const ignored = Object.keys(sessionSettings({ connections: 1 })).join(',');
  const refusing = await through([]);
  for (const [env, blamed] of [
    [{ DATABASE_URL: refusing }, 'DATABASE_URL'],
    [{ DATABASE_URL: await through([`ignore_startup_parameters = ${ignored}`]) }, 'DATABASE_URL'],
    [{ DATABASE_URL: refusing, DATABASE_POOLED: 'on', DATABASE_DIRECT_URL: refusing }, 'DATABASE_DIRECT_URL'],
  ]) {
    expect(await breakwater(['migrate'], env)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`in ${blamed}: .*pooler.*DATABASE_POOLED=on`),
    });
  }
  expect(await breakwater(['migrate'], { DATABASE_URL: `${refusing}?pgbouncer=true` })).toMatchObject({
    code: 0,
  });
});
