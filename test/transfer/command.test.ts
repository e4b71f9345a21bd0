import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { migrate } from '../../src/catalog/migrate.js';
import { withConnection } from '../../src/db/database.js';
import { openEmbedded } from '../../src/db/embedded.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { copyCatalog } from '../../src/transfer/copy.js';
import { runImport } from '../../src/transfer/import.js';
import { planImport } from '../../src/transfer/plan.js';
import { Report } from '../../src/transfer/report.js';
import { range } from '../support/client.js';
import { fileStack, postgresPort } from '../support/fixtures.js';
import { databaseUrl } from '../support/postgres.js';
import { PostgresProxy } from '../support/postgres-proxy.js';
import { launch, run, scratchFolder } from '../support/processes.js';
import { breakwater, CLI } from '../support/stack.js';

const stack = await fileStack({ shops: 0, nodes: 2 });
const { sql } = stack;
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

test('a large first load does not lock out the readers of a node', async () => {
  await sql`truncate shops`;
  const proxy = await new PostgresProxy(postgresPort).listen(stack.scope);
  const hold = proxy.holdReply(/^insert into "shops"/);
  writeFileSync(file, ['name', ...range(1, 5000)].join('\n'));
  const running = launch(stack.scope, process.execPath, [CLI, 'import', file], {
    env: { DATABASE_URL: databaseUrl(proxy.port, stack.database) },
  });
  await hold.answered;
  expect(await stack.nodes[0].must('{ searchShops(filter: { text: "1" }) { totalCount } }')).toEqual({
    searchShops: { totalCount: 0 },
  });
  await running.stop('SIGKILL');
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

test('copy moves the embedded database to Postgres with its ids, edits and deletions', async () => {
  const DATA_DIR = scratchFolder(stack.scope);
  const copy = () => breakwater(['copy'], { DATA_DIR, DATABASE_URL: stack.url });
  expect((await copy()).stderr).toContain('There is no embedded database');

  const feed = 'id,name,category,lat,lon,long id\n1,a,cafe,50.123456789012345,1,9007199254740993\n2,b,,,,\n';
  const everything = `select (select json_agg(to_jsonb(s) - '{created_at,updated_at}'::text[]) from shops s)::text as shops,
    (select extract(epoch from max(updated_at))::text from shops) as updated, (select json_agg(c) from categories c)::text as categories`;
  writeFileSync(file, feed);
  const embedded = await openEmbedded(DATA_DIR);
  await migrate(embedded);
  await runImport(embedded, await planImport(file, {}), new Report(), { progress() {} });
  const before = await withConnection(embedded, async (db) => {
    await db.execute("update shops set name = 'edited' where id = 1");
    await db.execute(
      "delete from shops where id = 2 and set_config('breakwater.keep_deleted', 'on', true) = 'on'",
    );
    return (await db.execute(everything)).rows;
  });
  await expect(copyCatalog(embedded, connectPostgres(stack.url))).rejects.toThrow('must be empty');
  await embedded.close();

  await sql`truncate shops, categories restart identity`;
  await sql`truncate breakwater.revisions, breakwater.imports cascade`;
  expect(await copy()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Copied 1 shops and 1 categories'),
  });
  expect(await sql.unsafe(everything)).toEqual(before);
  expect((await importing(`${feed}3,c,,,,`)).stdout).toMatch(
    /1 created.*1 kept their edits.*stay deleted though the file has them: 1/s,
  );
  expect([await stack.nodes[0].name(1), await stack.nodes[0].name(3)]).toEqual(['edited', 'c']);
});

test('an import goes on, and an export ends quietly, when nobody reads what they print', async () => {
  writeFileSync(file, 'id,name\n1,unheard\n');
  const unread = (command) =>
    run('bash', ['-c', `set -o pipefail; "$0" "$1" ${command} | true`, process.execPath, CLI, file], {
      env: { PATH: process.env.PATH, DATABASE_URL: stack.url },
    });
  for (const command of ['import "$2" --source unheard', 'export'])
    expect(await unread(command)).toMatchObject({ code: 0, stderr: expect.not.stringContaining('EPIPE') });
  expect(await sql`select from shops where name = 'unheard'`).toHaveLength(1);
});
