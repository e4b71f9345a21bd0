import { expect, test } from 'vitest';
import { ChangeLog } from '../../src/cache/freshness/change-log.js';
import { connectPostgres } from '../../src/db/postgres.js';
import { range } from '../support/client.js';
import { testStack } from '../support/fixtures.js';

test('Postgres keeps one plan for reading a long log, and that plan uses the index', async () => {
  const { scope, sql, url } = await testStack({ shops: 0 });
  await sql`select breakwater_invalidate(array['shop:' || n]) from generate_series(1, 5000) n`;
  await sql`analyze breakwater.changes`;
  // The follower's own connection is the only one that can see its plans.
  const connection = connectPostgres(url).open({ connections: 1 });
  scope.defer(() => connection.close());
  const log = new ChangeLog({ open: () => connection }, 'test', () => {});

  const { head } = await log.read(0);
  for (const _ of range(0, 20))
    expect((await log.read(head - 1)).changes).toEqual([{ seq: head, keys: ['shop:5000'], deleted: false }]);

  const [{ name, reuses }] = await connection.query(
    "select name, generic_plans::int as reuses from pg_prepared_statements where statement ~ 'slowest[P]eer'",
  );
  expect(reuses).toBeGreaterThan(10);
  const plan = JSON.stringify(await connection.query(`explain execute "${name}" (1, null)`));
  expect(plan).toContain('changes_seq_key');
  expect(plan).not.toContain('Seq Scan on changes');
});

test("a node adds no epoch token during a restore, where it would clash with the dump's", async () => {
  const { scope, sql, url } = await testStack({ shops: 0 });
  const log = new ChangeLog(connectPostgres(url), 'test', () => {});
  scope.defer(() => log.leave());
  const tokens = () => sql`select token from breakwater.epoch`;

  // A restore creates the tables, then loads them, and adds their keys last.
  await sql.unsafe('truncate breakwater.epoch; alter table breakwater.epoch drop constraint epoch_pkey');
  await expect(log.ensureEpoch()).rejects.toThrow('no unique or exclusion constraint');
  expect(await tokens()).toHaveLength(0);

  await sql`alter table breakwater.epoch add primary key (singleton)`;
  for (const _ of range(0, 2)) await log.ensureEpoch();
  expect(await tokens()).toHaveLength(1);
});
