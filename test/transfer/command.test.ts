import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { range } from '../support/client.js';
import { fileStack, postgresPort } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { launch, scratchFolder } from '../support/processes.js';
import { CLI } from '../support/stack.js';

const stack = await fileStack({ shops: 0, nodes: 2 });
const file = join(scratchFolder(stack.scope), 'shops.csv');

function importing(content, ...options) {
  writeFileSync(file, content);
  return stack.cli('import', file, ...options);
}

test('it prints its mapping and its totals, and then every node serves the new data', async () => {
  for (const name of ['first', 'second']) {
    for (const node of stack.nodes) await node.warm(1);
    const stop = stack.nodes[1].toPostgres.slowDown(/breakwater\.sync/, 200);
    const { code, stdout } = await importing(`Store ID,Title,Notes\n7,${name},x`);
    expect([await stack.nodes[1].name(1), await stack.nodes[0].name(1)]).toEqual([name, name]);
    stop();
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /externalId +<- Store ID\n +name +<- Title\n +attributes +<- Notes\n\n. created, . updated, 0 unchanged, 0 missing, 0 rejected/,
    );
  }
});

test('--json prints one object, and the exit code tells rejected rows from failure', async () => {
  const partly = await importing('id,name,\x1b[2J\n8,good,x\n9,bad', '--json', '--dry-run');
  expect(partly.code).toBe(2);
  expect(JSON.parse(partly.stdout)).toMatchObject({
    created: 1,
    updated: 0,
    unchanged: 0,
    missing: 1,
    rejected: 1,
    notes: [{ line: 3 }],
  });
  expect(partly.stderr).toContain('line 3, rejected: it has 2 values');
  expect(partly.stderr).not.toContain('\x1b');
  expect(await stack.cli('import', `${file}.gone`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Cannot open the file'),
  });
});

test.each(['SIGINT', 'SIGKILL', 'a cut connection'])(
  'an import that has written rows and meets %s leaves nothing',
  async (ending) => {
    const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
    const hold = proxy.holdReply(/^insert into "shops"/);
    writeFileSync(
      file,
      `id,name,category\n7,changed,new\n${range(100, 50)
        .map((id) => `${id},added,new\n`)
        .join('')}`,
    );
    const running = launch(stack.scope, process.execPath, [CLI, 'import', file], {
      env: { DATABASE_URL: databaseUrl(proxy.port, stack.database) },
    });
    await hold.answered;
    if (ending.startsWith('SIG')) running.signal(ending);
    else proxy.cut();

    expect(await running.exited).toBe(ending.startsWith('SIG') ? ending : 1);
    expect(await stack.sql`select name from shops union all select name from categories`).toEqual([
      { name: 'second' },
    ]);
  },
);
