import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { range } from '../test/support/client.js';
import { Scope, scratchFolder } from '../test/support/processes.js';
import { CLI } from '../test/support/stack.js';
import { costOf, runCommand } from './import.js';
import { figure, median, printTable, timed } from './lib/measure.js';
import { stackOf, startServer } from './lib/servers.js';
import { csvLines } from './lib/shops.js';
import { pgbench } from './writes.js';

const SHOPS = 10_000;
const FILE_SHOPS = 40_000;
const REVISIONS = 3_000_000;
const TRIGGERS = ['record_inserted', 'record_updated', 'record_deleted'];

/** What history costs writes and imports, and how quickly it is read. */
export default async function benchHistory(scope, postgres, parts) {
  for (const [name, bench] of Object.entries({ writes, imports, undos, pages })) {
    if (parts.length > 0 && !parts.includes(name)) continue;
    const own = new Scope();
    scope.defer(() => own.close());
    await bench(await stackOf(own, postgres, SHOPS), postgres).finally(() => own.close());
  }
}

/** Runs `measure` with history and without, by turns. It gives a rate a second for each title. */
async function compare({ sql }, rounds, measure) {
  const [on, off] = [[], []];
  for (const round of range(0, rounds)) {
    for (const rates of round % 2 ? [on, off] : [off, on]) {
      const verb = rates === on ? 'enable' : 'disable';
      await sql.unsafe(`alter table shops ${TRIGGERS.map((name) => `${verb} trigger ${name}`)}`);
      rates.push(await measure());
    }
  }
  return Object.keys(on[0]).map((title) => [
    title,
    ...[on, off].map((rates) => figure(median(rates.map((each) => each[title])))),
    figure(median(on.map((each, round) => each[title] / off[round][title])), 2),
  ]);
}

const HEAD = ['Shops a second', 'With history', 'Without', 'Ratio'];
const rateOf = async (count, work) => (1000 * count) / (await timed(work));

async function writes(stack) {
  const { scope, sql } = stack;
  const node = await startServer(scope, stack);
  const rename = async (count) => {
    for (const id of range(1, count)) await node.rename(id, String(Math.random()));
  };
  const byPgbench = async (script) => (await pgbench(stack, script, '-c 16 -T 2')).rate;
  const columns = 'name, address, city, latitude, longitude, rating, category_ids';
  await rename(500);
  const single = await compare(stack, 7, async () => ({
    'API update, one client': await rename(50).then(() => rateOf(300, () => rename(300))),
    'SQL update of one row, 16 clients': await byPgbench(
      'update shops set sold_count = coalesce(sold_count, 0) + 1 where id = :id;',
    ),
    'SQL insert of one row, 16 clients': await byPgbench(
      `insert into shops (${columns}) select ${columns} from shops where id = :id;`,
    ),
  }));
  const bulk = await compare(stack, 7, async () => {
    await sql`delete from shops where id > ${SHOPS}`;
    await sql`vacuum shops`;
    const statements = {
      insert: `insert into shops (${columns}) select ${columns} from shops`,
      update: `update shops set sold_count = 1 where id > ${SHOPS}`,
      delete: `delete from shops where id > ${SHOPS}`,
    };
    const rates = {};
    for (const [verb, statement] of Object.entries(statements))
      rates[`SQL ${verb} of ${figure(SHOPS)} rows`] = await rateOf(SHOPS, () => sql.unsafe(statement));
    return rates;
  });
  printTable(HEAD, [...single, ...bulk]);
}

async function imports(stack) {
  const { scope, sql } = stack;
  const file = join(scratchFolder(scope), 'shops.csv');
  const load = async (note) => {
    await pipeline(csvLines(FILE_SHOPS, note), createWriteStream(file));
    return rateOf(FILE_SHOPS, () => runCommand(scope, stack, CLI, 'import', file));
  };
  const rows = await compare(stack, 3, async () => {
    await sql.unsafe('truncate shops; truncate breakwater.revisions');
    return {
      'Import of a new file': await load('note'),
      'Import that changes every shop': await load('changed'),
    };
  });
  printTable(HEAD, rows);

  const [{ bytes }] = await sql`select pg_total_relation_size('breakwater.revisions') as bytes`;
  console.log(`A revision of these takes ${figure(bytes / FILE_SHOPS / 2)} bytes with its indexes`);
}

async function undos(stack, postgres) {
  const { scope, sql } = stack;
  const node = await startServer(scope, stack);
  const file = join(scratchFolder(scope), 'shops.csv');
  const rows = [];
  const lastAction = async () =>
    (await node.must('{ actions(first: 1) { edges { node { id } } } }')).actions.edges[0].node.id;
  const measure = async (title, mutation) => {
    let answer;
    const { ms, postgresMs } = await costOf(postgres, async () => {
      answer = await node.must(`mutation { ${mutation} lastAction { shopCount } }`);
    });
    rows.push([title, figure(answer.lastAction.shopCount), figure(ms), figure(postgresMs)]);
  };
  const undo = (title, id) => measure(title, `undo(actionId: ${id}) { kept }`);

  const imported = [];
  for (const note of ['note', 'changed']) {
    await pipeline(csvLines(FILE_SHOPS, note), createWriteStream(file));
    await runCommand(scope, stack, CLI, 'import', file);
    imported.push(await lastAction());
  }
  const [{ id }] = await sql`insert into categories (name) values ('Everything') returning id`;
  await sql`update shops set category_ids = category_ids || ${id}::bigint where id > ${SHOPS}`;
  const adding = await lastAction();
  await measure('Deleting a category', `deleteCategory(id: ${id})`);
  await undo('Undoing that', await lastAction());
  await undo('Undoing the SQL update that gave it to them', adding);
  await undo('Undoing an import that changed every shop', imported[1]);
  await undo('Undoing the import that added them', imported[0]);
  await undo('Undoing that undo', await lastAction());
  await measure('A bulk edit', `updateShops(ids: [${range(1, 500)}], input: { hidden: true }) { id }`);
  await undo('Undoing that', await lastAction());
  printTable(['Through the API', 'Shops', 'ms', "Postgres's CPU ms"], rows);
}

/** A third of the revisions are of one shop, and a third of one import. Both are far from the newest. The others are an action each. */
async function pages(stack) {
  const { scope, sql } = stack;
  const third = REVISIONS / 3;
  await sql.unsafe(`insert into breakwater.revisions (id, shop_id, at, import_id, action_id, kind, author, before, after)
    select ${SHOPS} + n, case when n <= ${third} then 1 else 2 + n % ${SHOPS - 1} end, now(), case when n / ${third} = 1 then 1 end,
      case when n / ${third} = 1 then ${SHOPS + third} else ${SHOPS} + n end,
      'UPDATED', 'bench', jsonb_build_object('sold_count', n), jsonb_build_object('sold_count', n + 1)
    from generate_series(1, ${REVISIONS}) n;
    insert into breakwater.action_parts
    select action_id, min(id), max(id), now(), count(*), 'bench', 'UPDATED', '{sold_count}'
    from breakwater.revisions where author = 'bench' group by 1 order by 1;
    insert into breakwater.imports (id, source, file, started_by, action_id) values (1, 'bench', 'bench.csv', 'bench', ${SHOPS + third});
    analyze`);
  const node = await startServer(scope, stack);
  const after = (id, listed = 'revision') =>
    `after: "${Buffer.from(`${listed} ${id}`).toString('base64url')}"`;
  const medianMs = async (query) => {
    const times = [];
    for (const _ of range(0, 5)) times.push(await timed(() => node.must(query)));
    return figure(median(times), 1);
  };
  const rows = [];
  for (const [title, args] of Object.entries({
    Newest: '',
    'From the middle': after(REVISIONS / 2),
    'Of a shop with 200': 'shopId: 77',
    'Of a shop with a million': 'shopId: 1',
    'Of an import with a million': 'importId: 1',
    'Of that import and one shop': 'importId: 1, shopId: 77',
    'Creations of shops with 200 each': after(5000),
    'Creation of the shop with a million': `shopId: 1, ${after(SHOPS)}`,
  })) {
    const query = `{ revisions(first: 100 ${args}) { edges { node { shopName changes { field before after } } } } }`;
    rows.push([title, await medianMs(query)]);
  }
  printTable([`A page of 100, among ${figure(REVISIONS)} revisions`, 'Median ms'], rows);

  const lists = [['The authors', await medianMs('{ authors }')]];
  for (const [title, args] of Object.entries({
    Newest: '',
    'With the import of a million': after(SHOPS + 2 * third + 10, 'action'),
    'Of a shop with 200': 'shopId: 77',
    'Of a shop with a million': 'shopId: 1',
    'Of a person who has only the oldest': 'author: "app"',
    'Of a field that none changed': 'field: "phone"',
    'Of a shop with a million, and that field': 'shopId: 1, field: "phone"',
  })) {
    const action =
      'author shopCount fields keptCount undoneAt latest { shopName changes { field before after } }';
    lists.push([title, await medianMs(`{ actions(first: 25 ${args}) { edges { node { ${action} } } } }`)]);
  }
  printTable([`A page of 25, among ${figure(2 * third)} actions`, 'Median ms'], lists);
}
