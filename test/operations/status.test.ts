import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectPostgres } from '../../src/db/postgres.js';
import { ReportTable } from '../../src/http/status/report-table.js';
import { newRole, testHost } from '../hosting/host.js';
import { AS_ADMIN, range } from '../support/client.js';
import { fileStack, testScope } from '../support/fixtures.js';

const REPORT = /insert into breakwater\.node_reports/;
const HOUR_AHEAD = '--import=data:text/javascript,{const{now}=Date;Date.now=()=>now()+36e5}';

const stack = await fileStack({
  env: { REDIS_URL: '', TRUST_PROXY: 'loopback', RATE_LIMIT_MISSING_IDS: '10' },
});
const [a, b] = await Promise.all([stack.addNode(), stack.addNode({ NODE_OPTIONS: HOUR_AHEAD })]);

const statusOf = async (node) => (await node.http('/status.json', { headers: AS_ADMIN })).json;
const seenBy = (node, pick) => expect.poll(async () => pick(await statusOf(node)));
const rowOf = (node) => (status) => status.nodes.find(({ name }) => name.endsWith(`:${node.process.pid}`));
const requests = ({ total }) => total.lastMinute.requests;
const states = ({ nodes }) => nodes.map(({ state }) => state).sort();

test('without Redis, and with clocks an hour apart, each node gives the same totals, to admins only', async () => {
  for (const id of range(1, 3)) await a.name(id);
  for (const id of range(1, 4)) await b.name(id);
  await b.post('not JSON');
  for (const node of [a, b]) await seenBy(node, requests).toBe(8);

  const [fromA, fromB] = [await statusOf(a), await statusOf(b)];
  expect(fromA.total.lastMinute).toMatchObject({ requests: 8, refused: 1, failed: 0, postgres: 7 });
  expect([fromB.total.lastMinute, fromB.total.latency]).toEqual([
    fromA.total.lastMinute,
    fromA.total.latency,
  ]);
  for (const status of [fromA, fromB]) {
    expect(rowOf(a)(status)).toMatchObject({
      state: 'live',
      behind: 0,
      figures: { lastMinute: { requests: 3 } },
    });
    expect(rowOf(b)(status)).toMatchObject({ state: 'live', health: { database: 'up', redis: 'none' } });
  }
  expect((await a.http('/status.json')).status).toBe(401);
});

test('asking for the status is not traffic, with a named key either', async () => {
  const { createKey } = await a.must('mutation { createKey(name: "Watcher", role: ADMIN) { token } }');
  const headers = { authorization: `Bearer ${createKey.token}` };
  const ownCounts = async () => rowOf(a)((await a.http('/status.json', { headers })).json).figures.sinceStart;
  const { requests, memory } = await ownCounts();
  for (const _ of range(0, 5)) expect(await ownCounts()).toMatchObject({ requests, memory });
});

test('without Redis a ban is listed and lifted on a node that did not make it', async () => {
  const visitor = { 'x-forwarded-for': '203.0.113.9' };
  const lift = async (client) => (await a.must(`mutation { liftBan(client: "${client}") }`)).liftBan;
  await b.query(`{ shops(ids: [${range(9000, 20)}]) { id } }`, {}, visitor);
  await seenBy(a, ({ bans }) => bans).toMatchObject([{ client: '203.0.113.9', reason: 'MISSING_IDS' }]);
  expect((await statusOf(a)).bans[0].endsIn / 60_000).toBeCloseTo(5, 0);
  expect((await a.must('{ bans { client } }')).bans).toEqual([{ client: '203.0.113.9' }]);
  expect((await b.shop(1, visitor)).status).toBe(429);

  expect([await lift('\\u0000'), await lift('203.0.113.9')]).toEqual([false, true]);
  await seenBy(a, ({ bans }) => bans).toEqual([]);
  expect((await b.shop(1, visitor)).status).toBe(200);
});

test('a report that is held up is not joined by others, and costs no lease', async () => {
  const hold = a.toPostgres.holdReply(REPORT);
  await hold.answered;
  const [reports, syncs] = [a.toPostgres.count(REPORT), a.toPostgres.count(/breakwater\.sync/)];
  await expect.poll(() => a.toPostgres.count(/breakwater\.sync/)).toBeGreaterThan(syncs + 4);
  expect([a.toPostgres.count(REPORT), (await a.http('/readyz')).status]).toEqual([reports, 200]);
  hold.release();
});

test('a stopped node counts to its last request, is listed for five minutes, and a restart adds to it', async () => {
  const before = (await statusOf(b)).total.sinceStart.requests;
  await b.name(1);
  await b.process.stop('SIGTERM');
  const restarted = await stack.addNode();
  await restarted.name(1);
  await seenBy(restarted, requests).toBe(before + 2);
  expect(states(await statusOf(a))).toEqual(['live', 'live', 'stopped']);

  const backdate = (seconds) => stack.sql`
    update breakwater.node_reports set reported_at = now() - make_interval(secs => ${seconds})
    where report ->> 'hasStopped' = 'true'`;
  await backdate(290);
  const old = rowOf(b)(await statusOf(a));
  expect([Math.floor(old.age / 10_000), old.figures.lastMinute.requests]).toEqual([29, 0]);
  await backdate(301);
  expect(states(await statusOf(a))).toEqual(['live', 'live']);

  const table = new ReportTable(connectPostgres(stack.url), randomUUID(), () => 0);
  await table.prune().finally(() => table.close());
  expect(await stack.sql`select from breakwater.node_reports`).toHaveLength(2);
});

test('a missing node stays until one starts in its place, and one start replaces one node', async () => {
  const ids = Object.fromEntries(['frozen', 'killed', 'here1', 'here2'].map((name) => [name, randomUUID()]));
  const missing = (name, seconds, place) => stack.sql`
    insert into breakwater.node_reports
    select ${ids[name]}, now() - make_interval(secs => ${seconds}),
      (report::jsonb || jsonb_build_object('name', ${name}::text, 'place', ${place}::text))::json
    from breakwater.node_reports order by reported_at desc limit 1`;
  const gone = async () =>
    (await statusOf(a)).nodes.filter(({ name }) => name in ids).map(({ name, state }) => `${name} ${state}`);
  // The nodes that are running must have had their turn to replace one.
  await expect.poll(() => stack.nodes[2].toPostgres.count(/isReplaced": true/)).toBe(1);
  await missing('frozen', 86_400, 'there');
  await missing('killed', 10, 'elsewhere');
  await missing('here1', 20, 'here');
  await missing('here2', 400, 'here');

  const table = new ReportTable(connectPostgres(stack.url), randomUUID(), () => 0);
  testScope().defer(() => table.close());
  await table.prune();
  expect(await gone()).toEqual(['frozen silent', 'here1 silent', 'here2 silent', 'killed silent']);
  await table.replace(4000, 'here');
  expect(await gone()).toEqual(['frozen silent', 'here1 replaced', 'killed silent']);
  await table.replace(4000, 'new');
  expect(await gone()).toEqual(['frozen silent', 'here1 replaced', 'killed replaced']);
  // This one started before the frozen one went.
  await table.replace(86_500_000, 'old');
  expect(await gone()).toContain('frozen silent');

  const forget = (id, headers) => a.http(`/status.json?node=${id}`, { method: 'DELETE', headers });
  expect([(await forget(ids.frozen)).status, (await forget('', AS_ADMIN)).status]).toEqual([401, 400]);
  for (const id of Object.values(ids)) await forget(id, AS_ADMIN);
  const { json } = await forget(rowOf(stack.nodes[2])(await statusOf(a)).id, AS_ADMIN);
  expect(states(json)).toEqual(['live', 'live']);
});

test('once the database has a new identity, as after a failover, reports take a new connection', async () => {
  const links = new Set();
  const stop = a.toPostgres.on(REPORT, (link) => links.add(link));
  await expect.poll(() => links.size).toBe(1);
  await stack.sql`truncate breakwater.log`;
  await expect.poll(() => links.size).toBe(2);
  stop();
});

test('while Postgres hangs a node gives its own figures, and the last that it heard as old', async () => {
  const before = rowOf(a)(await statusOf(a)).figures.sinceStart.requests;
  a.toPostgres.freeze();
  await seenBy(a, states).toEqual(['live', 'unknown']);
  const status = await statusOf(a);
  expect(status.isComplete).toBe(false);
  expect(rowOf(a)(status)).toMatchObject({
    health: { database: 'down' },
    figures: { lastMinute: { requests: before } },
  });
  a.toPostgres.mend();
  for (const node of [a, stack.nodes[2]]) await seenBy(node, states).toEqual(['live', 'live']);
});

test('nodes share through PgBouncer as a role with the documented grants, which others do not get', async () => {
  const host = await testHost();
  const [role, visitor] = [await newRole(), await newRole()];
  await host.admin(`alter default privileges for role app grant all on tables to ${visitor}, public`);
  await host.migrate();
  const [grants] = /grant [^`]* to nodes;/.exec(readFileSync('docs/operate/postgres.md', 'utf8'));
  await host.admin(grants.replaceAll(' to nodes;', ` to ${role};`));
  const env = await host.env(role, true);
  const [first, second] = await Promise.all([host.serve(env), host.serve(env)]);
  await first.name(1);
  await seenBy(second, requests).toBe(1);
  expect(first.process.stderr + second.process.stderr).not.toMatch(/"(warn|error)"/);
  expect(
    await host.admin(`select relname, relpersistence, has_table_privilege('${visitor}', oid, 'select, insert') as is_open
      from pg_class where relname in ('node_reports', 'ban_lifts') order by 1`),
  ).toEqual(
    ['ban_lifts', 'node_reports'].map((relname) => ({ relname, relpersistence: 'u', is_open: false })),
  );
});
