import { drizzle } from 'drizzle-orm/postgres-js';
import { install } from '../dist/cache/index.js';
import { range } from '../test/support/client.js';
import { connect } from '../test/support/postgres.js';
import { launch } from '../test/support/processes.js';
import { startStack } from '../test/support/stack.js';
import { applyLoad } from './lib/load.js';
import { cpuOf, figure, median, printTable } from './lib/measure.js';
import { CREATION, tables } from './lib/tracker.js';

const [ROUNDS, SECONDS, EDITS] = [3, 2, 200];
const PLUGINS = { yoga: "Yoga's response cache", breakwater: 'responseCache' };
const QUERIES = {
  'One task': 'query ($id: Int!) { task(id: $id) { id title version } }',
  'A page of 20': 'query ($id: Int!) { page(project: $id) { id title version owner } }',
};

/** A kept response of a Yoga server, with Breakwater's plugin and with Yoga's own in memory. Each has two processes. */
export default async function benchResponses(scope, postgres) {
  const { url, sql, redis } = await startStack(scope, postgres.port, { shops: 0, template: 'template0' });
  await sql.unsafe(CREATION);
  await install(drizzle(connect(scope, url), { casing: 'snake_case' }), tables);
  async function start(PLUGIN) {
    const env = { NODE_ENV: 'production', DATABASE_URL: url, REDIS_URL: redis.url, PLUGIN };
    const { pid, printed } = launch(scope, process.execPath, [`${import.meta.dirname}/peers/yoga.js`], {
      env,
    });
    const [address] = await printed(/http:\S+/);
    const headers = { 'content-type': 'application/json' };
    const ask = async (body) => (await (await fetch(address, { method: 'POST', headers, body })).json()).data;
    return { pid, address, ask };
  }
  const sides = await Promise.all(
    Object.keys(PLUGINS).map((name) => Promise.all([start(name), start(name)])),
  );
  const bodyOf = (query, id) => JSON.stringify({ query, variables: { id } });

  const rows = [];
  for (const [title, query] of Object.entries(QUERIES)) {
    const bodies = range(1, 50).map((id) => bodyOf(query, id));
    const answers = await Promise.all(bodies.map(sides[0][0].ask));
    const requests = bodies.map((body, index) => ({ body, expected: () => answers[index] }));
    const costs = sides.map(() => []);
    for (const _ of range(0, ROUNDS + 1)) {
      for (const [side, [{ pid, address }]] of sides.entries()) {
        let sent = 0;
        const before = cpuOf(pid);
        const { length } = await applyLoad(address, () => requests[sent++ % requests.length], SECONDS);
        costs[side].push((cpuOf(pid) - before) / length);
      }
    }
    // The first round warms the compiler.
    rows.push([
      `${title}: µs of the server's CPU`,
      ...costs.map((rounds) => figure(median(rounds.slice(1)))),
    ]);
  }

  const stale = [];
  for (const servers of sides) {
    let count = 0;
    for (const edit of range(0, EDITS)) {
      const written = await servers[edit % 2].ask(
        bodyOf('mutation ($id: Int!) { edit(id: $id) { id version } }', 1),
      );
      for (const { ask } of servers)
        if ((await ask(bodyOf(QUERIES['One task'], 1))).task.version < written.edit.version) count++;
    }
    stale.push(`${count} of ${2 * EDITS}`);
  }
  printTable(
    ['', ...Object.values(PLUGINS)],
    [...rows, ['Stale reads on two servers, after each write', ...stale]],
  );
}
