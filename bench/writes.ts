import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { range } from '../test/support/client.js';
import { asSuperuser, postgresTool } from '../test/support/postgres.js';
import { run, Scope, scratchFolder } from '../test/support/processes.js';
import { CLI, startStack } from '../test/support/stack.js';
import { costOf, runCommand } from './import.js';
import { figure, median, percentile, printTable, timed } from './lib/measure.js';
import { stackOf, startServer } from './lib/servers.js';
import { csvLines } from './lib/shops.js';

const BULK_ROWS = 20_000;
const SINGLE_UPDATES = 2000;
const ROUNDS = 5;

/** What freshness costs: the time and rate of writes, and of reads while a part has failed. `--cli` compares plain SQL with another build's. */
export default async function benchWrites(scope, postgres, args) {
  const { values, positionals: parts } = parseArgs({
    args,
    options: { cli: { type: 'string' } },
    allowPositionals: true,
  });
  if (values.cli) return besideAnotherBuild(scope, postgres, values.cli);
  for (const [name, bench] of Object.entries({
    api: throughTheApi,
    sql: byPlainSql,
    snapshot: underAnOldSnapshot,
  })) {
    if (parts.length > 0 && !parts.includes(name)) continue;
    const own = new Scope();
    scope.defer(() => own.close());
    await bench(await stackOf(own, postgres, 10_000), postgres).finally(() => own.close());
  }
}

async function throughTheApi(stack) {
  const { scope } = stack;
  const rows = [];
  const row = (title, times) =>
    rows.push([
      title,
      times.length,
      ...[median(times), percentile(times, 99), Math.max(...times)].map((ms) => figure(ms, 1)),
    ]);
  const each = async (ids, work) => {
    const times = [];
    for (const id of ids) times.push(await timed(() => work(id)));
    return times;
  };
  const nodes = [await startServer(scope, stack)];
  const [first] = nodes;
  const write = (id) => first.rename(id, String(Math.random()));
  const addNode = async () => nodes.push(await startServer(scope, stack));

  await each(range(1, 300), write);
  row('Write, 1 node', await each(range(1, 1000), write));
  await addNode();
  await addNode();
  await each(range(1, 300), write);
  row('Write, 3 nodes', await each(range(1, 1000), write));

  const showOnAnotherNode = async (id) => {
    await stack.sql`update shops set name = 'by SQL' where id = ${id}`;
    while ((await nodes[1].name(id)) !== 'by SQL');
  };
  await nodes[1].names(range(1, 300));
  row('Plain SQL, until a node serves it', await each(range(1, 300), showOnAnotherNode));

  const writesPerSecond = async (seconds) => {
    const end = performance.now() + seconds * 1000;
    let written = 0;
    const writer = async (id) => {
      for (; performance.now() < end; written++) await nodes[id % 3].rename(id, String(Math.random()));
    };
    await Promise.all(range(1, 48).map(writer));
    return written / seconds;
  };
  const rates = [await writesPerSecond(5), await writesPerSecond(5), await writesPerSecond(5)];

  await nodes.pop().process.stop();
  row('Write, just after a node was killed', await each(range(1, 10), write));

  await sleep(1000);
  stack.redis.freeze();
  row('Uncached read, from the moment Redis freezes', await each(range(5000, 1000), (id) => first.name(id)));

  printTable(['What', 'Samples', 'Median ms', 'p99 ms', 'Worst ms'], rows);
  console.log(`48 clients on 3 nodes: ${rates.map((rate) => figure(rate)).join(', then ')} writes a second`);
}

/** Runs pgbench on random rows of a table. */
export async function pgbench({ scope, url }, script, options) {
  const file = join(scratchFolder(scope), 'script.sql');
  writeFileSync(file, `\\set id random(1, 10000)\n${script}`);
  const { stdout, stderr } = await run(postgresTool('pgbench'), [
    ...`-n -M prepared -j 2 ${options} -f`.split(' '),
    file,
    url,
  ]);
  const [rate, failed] = [/tps = ([\d.]+)/, /failed transactions: \d+ \(([\d.]+)%/].map((pattern) =>
    Number(pattern.exec(stdout)?.[1]),
  );
  if (!rate) throw new Error(stderr);
  return { rate, failed };
}

/** Each build migrates a database and imports the same shops. Then the two take turns at the same statements. */
async function besideAnotherBuild(scope, postgres, otherCli) {
  const file = join(scratchFolder(scope), 'shops.csv');
  writeFileSync(file, [...csvLines(BULK_ROWS)].join(''));
  const builds = [];
  for (const cli of [otherCli, CLI]) {
    const stack = await startStack(scope, postgres.port, { shops: 0, template: 'template0' });
    await runCommand(scope, stack, cli, 'migrate');
    await runCommand(scope, stack, cli, 'import', file);
    builds.push({ stack, costs: {} });
  }

  const columns =
    'name, category_ids, address, city, latitude, longitude, rating, review_count, avg_price, attributes, external_id';
  const bulk = (statement) => (stack) => stack.sql.unsafe(statement);
  const change = 'update shops set review_count = review_count + 1';
  const cases = {
    [`Insert of ${figure(BULK_ROWS)} rows`]: bulk(
      `insert into shops (${columns}, source) select ${columns}, 'copy' from shops`,
    ),
    [`Update of ${figure(BULK_ROWS)} rows`]: bulk(`${change} where source = 'copy'`),
    [`Delete of ${figure(BULK_ROWS)} rows`]: bulk(`delete from shops where source = 'copy'`),
    [`${figure(SINGLE_UPDATES)} updates of one row, 4 clients`]: (stack) =>
      pgbench(stack, `${change} where id = :id;`, `-c 4 -t ${SINGLE_UPDATES / 4}`),
  };
  for (const round of range(0, ROUNDS)) {
    for (const { stack } of builds) await stack.sql`vacuum analyze shops`;
    for (const [title, write] of Object.entries(cases)) {
      for (const { stack, costs } of round % 2 ? builds.toReversed() : builds) {
        costs[title] ??= [];
        costs[title].push(await costOf(postgres, () => write(stack)));
      }
    }
  }
  const compared = (title, unit) => {
    const [other, ours] = builds.map(({ costs }) => costs[title].map((cost) => cost[unit]));
    const ratios = other.map((ms, round) => ms / ours[round]);
    return [figure(median(other)), figure(median(ours)), figure(median(ratios), 1)];
  };
  printTable(
    ['Median', 'Other, ms', 'This one, ms', 'Ratio', "Other, Postgres's CPU ms", 'This one', 'Ratio'],
    Object.keys(cases).map((title) => [title, ...compared(title, 'ms'), ...compared(title, 'postgresMs')]),
  );
}

/** Against a twin of `shops` that has the same rows and indexes, and no triggers. */
async function byPlainSql(stack, postgres) {
  const { scope, sql, database } = stack;
  await sql.unsafe(
    `create table twin (like shops including all); insert into twin table shops; analyze twin`,
  );
  await Promise.all([startServer(scope, stack), startServer(scope, stack)]);
  const update = (table) => `update ${table} set sold_count = coalesce(sold_count, 0) + 1 where id = :id;`;
  const cases = [
    ['Commits', 0, update],
    ['Commits, with 2 ms for each flush', 2000, update],
    [
      'SERIALIZABLE commits, with 2 ms for each flush',
      2000,
      (table) =>
        `begin isolation level serializable;\n${update(table).replace(':id', ':id / 16 * 16 + :client_id')}\ncommit;`,
    ],
    ['Commits without history, with 2 ms for each flush', 2000, update, 'disable'],
  ];
  const rows = [];
  for (const [title, delay, script, history = 'enable'] of cases) {
    await sql.unsafe(`alter table shops ${history} trigger record_updated`);
    await asSuperuser(
      postgres.port,
      ...[`commit_delay = ${delay}`, 'commit_siblings = 0'].map(
        (setting) => `alter database ${database} set ${setting}`,
      ),
    );
    const [twin, ours] = [
      await pgbench(stack, script('twin'), '-c 16 -T 5'),
      await pgbench(stack, script('shops'), '-c 16 -T 5'),
    ];
    rows.push([
      title,
      figure(ours.rate),
      figure(twin.rate),
      figure(ours.rate / twin.rate, 2),
      `${figure(ours.failed, 1)}%`,
      `${figure(twin.failed, 1)}%`,
    ]);
  }
  printTable(
    ['16 writers, 2 nodes', 'shops, a second', 'Twin, a second', 'Ratio', 'Aborted', "Twin's aborted"],
    rows,
  );
}

/** As during a long `pg_dump`. Two idle nodes make some 700,000 syncs in a day. */
async function underAnOldSnapshot(stack) {
  const { scope, sql } = stack;
  const [node] = await Promise.all([startServer(scope, stack), startServer(scope, stack)]);
  const writeMs = async () => {
    await sleep(3000);
    const times = [];
    for (const id of range(1, 300)) times.push(await timed(() => node.rename(id, String(Math.random()))));
    return figure(median(times), 1);
  };
  await writeMs();
  const before = await writeMs();
  const dump = await sql.reserve();
  await dump.unsafe(
    'begin isolation level repeatable read; select from shops, breakwater.inbox, breakwater.log, breakwater.registry limit 1',
  );
  await sql.unsafe(`do $$ begin set synchronous_commit = off; for n in 1..700000 loop
    insert into breakwater.registry values (gen_random_uuid(), 'past', '', n, now() - n * interval '125 ms' - interval '1 minute');
    if n % 7 = 0 then perform breakwater_invalidate(array['shop:' || n]), breakwater.number_changes(); commit; end if;
  end loop; end $$`);
  while ((await sql`select breakwater.prune('0') as more`)[0].more);
  const during = await writeMs();
  await dump`commit`;
  printTable(
    ['Median write on 2 nodes, ms', 'Snapshot holds 900,000 dead rows', 'Snapshot released'],
    [[before, during, await writeMs()]],
  );
}
