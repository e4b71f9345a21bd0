import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { postgresPort, testScope } from '../support/fixtures.js';
import { scratchFolder } from '../support/processes.js';
import { ROOT } from '../support/stack.js';
import { runChaos } from './run.js';

/** A copy of the built product with one piece of code replaced. Returns its command. */
function mutant(scope, file, code, replacement) {
  const root = scratchFolder(scope);
  cpSync(join(ROOT, 'dist'), join(root, 'dist'), { recursive: true });
  for (const name of ['node_modules', 'package.json', 'schema.graphql', 'drizzle', 'data', 'src'])
    symlinkSync(join(ROOT, name), join(root, name));
  const source = readFileSync(join(root, 'dist', file), 'utf8');
  expect(source).toContain(code);
  writeFileSync(join(root, 'dist', file), source.replace(code, replacement));
  return join(root, 'dist/cli/main.js');
}

test('no stale read, hang or crash through every kind of fault', { timeout: 180_000 }, async () => {
  const result = await runChaos(testScope(), { seed: 1, reads: 10_000, follows: true, readerPauseMs: 60 });
  expect(result).toMatchObject({ stale: [], failures: [] });
  expect(result.compared).toBeGreaterThan(5000);
  expect(result.pushed).toBeGreaterThan(500);
  expect(result.caughtUp).toBeGreaterThan(3);
  expect(Math.min(result.writes, result.sqlWrites)).toBeGreaterThan(50);
});

test.each([
  ['the stamp check', 'cache/read/entry.js', 'entry.stamp >= floor', 'true'],
  ["the writer's wait", 'cache/writer.js', '(now.slowestPeer ?? target.head) >= target.head', 'true'],
  ['numbering', 'cache/sql/sync-sql.js', 'if batch.inbox_rows = 0 then', 'if true then'],
  ["a search's wait for the index", 'cache/view.js', 'this.stamp >= this.lastChange', 'this.isLoaded'],
  [
    'taking the stamp before a catch-up reads',
    'cache/view.js',
    'this.stamp = stamp;',
    'this.stamp = follower.checkpoint(this.table).stamp;',
  ],
  // As if the log were followed by transaction id alone.
  [
    'a record of the open transactions',
    'cache/sql/sync-sql.js',
    'from pg_snapshot_xip(snapshot) open',
    'from pg_snapshot_xip(snapshot) open where false',
  ],
])(
  'the checker finds stale reads without %s',
  { timeout: 120_000 },
  async (_title, file, code, replacement) => {
    const scope = testScope();
    const cli = mutant(scope, file, code, replacement);
    const load = (module) => import(join(cli, '../..', module));
    const [{ changeLogSql, triggerSql }, { shops }, { shopTracking }] = await Promise.all(
      ['cache/index.js', 'catalog/tables.js', 'catalog/tracking.js'].map(load),
    );
    const { stale } = await runChaos(scope, {
      seed: 1,
      setUp: [...changeLogSql, ...triggerSql(shops, shopTracking)],
      reads: 200_000,
      subscribers: 0,
      postgres: { port: postgresPort },
      cli,
      faults: ['slow follower', 'slow fills', 'slow index'],
    });
    expect(stale).not.toEqual([]);
  },
);

test('the checker finds subscribers left behind without a look at what enters a search', async () => {
  const scope = testScope();
  const cli = mutant(scope, 'live/watcher.js', 'of change.slots', 'of []');
  const { stale } = await runChaos(scope, {
    seed: 1,
    reads: 500,
    cli,
    postgres: { port: postgresPort },
    faults: [],
    settleMs: 1000,
  });
  expect(stale).toContainEqual(expect.stringMatching(/^(searchShops|shopClusters).* was left at/));
});
