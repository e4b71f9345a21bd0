import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { waitOutLease } from '../../src/cache/index.js';
import { isBlocked } from '../history/history.js';
import { range } from '../support/client.js';
import { fileStack, postgresPort } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { launch, run, scratchFolder, until } from '../support/processes.js';
import { CLI } from '../support/stack.js';

const stack = await fileStack({ shops: 0, nodes: 2 });
const { sql } = stack;
const file = join(scratchFolder(stack.scope), 'shops.csv');

function importing(content, ...options) {
  writeFileSync(file, content);
  return stack.cli('import', file, ...options);
}

test('it prints its mapping and its totals, and then every node serves the new data', async () => {
  await sql`insert into shops (source, external_id, name) values ('shops', '7', 'first')`;
  await waitOutLease();
  for (const node of stack.nodes) await node.warm(1);
  const stop = stack.nodes[1].toPostgres.slowDown(/breakwater\.sync/, 200);
  const { code, stdout } = await importing('Store ID,Title,Notes\n7,second,x');
  expect([await stack.nodes[1].name(1), await stack.nodes[0].name(1)]).toEqual(['second', 'second']);
  stop();
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /externalId +<- Store ID\n +name +<- Title\n +attributes +<- Notes\n\n0 created, 1 updated, 0 unchanged, 0 missing, 0 rejected/,
  );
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

test('the backend of an import that is killed while it waits ends too', async () => {
  writeFileSync(file, 'id,name\n7,waiting');
  await sql.begin(async (tx) => {
    await tx`select pg_advisory_xact_lock(hashtext('breakwater.import'))`;
    const running = launch(stack.scope, process.execPath, [CLI, 'import', file], {
      env: { PATH: process.env.PATH, DATABASE_URL: stack.url },
    });
    await until('the import to wait', () => isBlocked(sql));
    await running.stop('SIGKILL');
    await until('its backend to end', async () => !(await isBlocked(sql)));
  });
});

test('while an import runs, the API reads, and writes the shops that the import has yet to change', async () => {
  await sql`truncate shops restart identity`;
  await sql`insert into shops (source, external_id, name, city) values ('shops', '1', 'a', 'X'), ('shops', '2', 'b', 'X')`;
  const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
  const hold = proxy.holdReply(/^insert into "shops"/);
  writeFileSync(file, 'id,name,city\n1,a,Y\n2,b,X\n3,c,X');
  const running = launch(stack.scope, process.execPath, [CLI, 'import', file], {
    env: { DATABASE_URL: databaseUrl(proxy.port, stack.database) },
  });
  await hold.answered;
  for (const id of [1, 2]) await stack.nodes[0].rename(id, 'edited');
  hold.release();
  expect(await running.exited).toBe(0);
  expect(await sql`select name, city from shops order by id`.values()).toEqual([
    ['edited', 'Y'],
    ['edited', 'X'],
    ['c', 'X'],
  ]);
});

test('a dry run prints what would change, and how many notes it leaves out', async () => {
  await sql`truncate shops restart identity`;
  await sql`insert into shops (source, external_id, name) values ('shops', '1', 'old')`;
  const { stdout, stderr } = await importing(
    ['id,name,price', ...range(1, 102).map((id) => `${id},new,dear`)].join('\n'),
    '--dry-run',
  );
  expect(stdout).toContain('Would create 101:\n  "new" (externalId "2", line 3): name, attributes.price\n');
  expect(stdout).toContain(
    '… and 1 more\n\nWould update 1:\n  "old" (id 1, externalId "1", line 2)\n    name: "old" -> "new"\n',
  );
  expect(stderr).toContain('… and 82 more, kept in attributes');
});

test('an import goes on, and an export ends quietly, when nobody reads what they print', async () => {
  writeFileSync(file, 'id,name\n1,unheard\n');
  const unread = (command) =>
    run('bash', ['-c', `set -o pipefail; "$0" "$1" ${command} | true`, process.execPath, CLI, file], {
      env: { PATH: process.env.PATH, DATABASE_URL: stack.url },
    });
  for (const result of await Promise.all(['import "$2" --source unheard', 'export'].map(unread)))
    expect(result).toMatchObject({ code: 0, stderr: expect.not.stringContaining('EPIPE') });
  expect(await sql`select from shops where name = 'unheard'`).toHaveLength(1);
});

test('- is standard input, and needs a source', async () => {
  const piped = (options) =>
    run(
      'sh',
      ['-c', `printf 'name\\nPiped' | gzip | "$0" "$1" import - --json ${options}`, process.execPath, CLI],
      { env: { PATH: process.env.PATH, DATABASE_URL: stack.url } },
    );
  const [named, unnamed] = await Promise.all([piped('--source piped'), piped('')]);
  expect(JSON.parse(named.stdout)).toMatchObject({ created: 1, source: 'piped' });
  expect(unnamed).toMatchObject({ code: 1, stderr: expect.stringContaining('Give --source') });
});
