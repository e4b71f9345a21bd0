import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { postgresPort, testStack } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { freePort, launch, scratchFolder, unprivileged } from '../support/processes.js';
import { pathOf } from '../support/programs.js';
import { breakwater } from '../support/stack.js';

/** In transaction mode, with fewer server connections than the nodes have, and otherwise as installed. */
async function startPgBouncer(scope, folder) {
  const port = await freePort();
  writeFileSync(join(folder, 'users'), '"app" ""');
  writeFileSync(
    join(folder, 'pgbouncer.ini'),
    `[databases]\n* = host=127.0.0.1 port=${postgresPort}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =
auth_type = trust\nauth_file = ${folder}/users\npool_mode = transaction\ndefault_pool_size = 5\nserver_round_robin = 1\n`,
  );
  await launch(scope, pathOf('pgbouncer'), [join(folder, 'pgbouncer.ini')], unprivileged()).printed(
    /process up/,
  );
  return port;
}

test.each([true, false])(
  'behind PgBouncer nodes migrate, import, search and stay fresh (direct URL: %s)',
  async (direct) => {
    const stack = await testStack({ shops: 0, template: 'template0' });
    const folder = scratchFolder(stack.scope, unprivileged());
    const env = {
      DATABASE_URL: databaseUrl(await startPgBouncer(stack.scope, folder), stack.database),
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
