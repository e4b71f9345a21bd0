import { createRequire } from 'node:module';
import { defineConfig } from 'vitest/config';
import { SHORT_LIVED, WORKERS } from './support/processes.js';
import { LongestFirst } from './support/sequencer.js';

/** These check what a burst of requests costs. A starved node would miss its lease or a lock, and do more. */
const ALONE = [
  'test/cache/read-path.test.ts',
  'test/shield/{avalanche,breakdown,fairness,large-requests}.test.ts',
];

/** These spend most of their time waiting for a lease or a timeout to pass, so four fit on two cores. */
const WAITING = [
  'test/api/keys.test.ts',
  'test/cache/{auditor,library,own-instance}.test.ts',
  'test/freshness/{dependencies,node-faults,postgres-faults}.test.ts',
  'test/freshness/redis-{faults,health,hosting,topologies}.test.ts',
  'test/hosting/{default-privileges,schemas}.test.ts',
  'test/operations/{pgbouncer,status}.test.ts',
  'test/pages/status.test.ts',
  'test/search/freshness.test.ts',
];

const project = (options) => ({
  // Without this, Vitest and Apollo each load their own copy of graphql.
  resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    // As the command has it: see tuneV8ForEmbedded.
    execArgv: ['--wasm-tiering-budget=50000000', ...SHORT_LIVED],
    ...options,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    sequence: { sequencer: LongestFirst },
    projects: [
      project({
        name: 'busy',
        include: ['test/**/*.test.ts'],
        exclude: [...ALONE, ...WAITING],
        // A third fills the time in which another waits.
        maxWorkers: 3,
        sequence: { groupOrder: 1 },
      }),
      project({ name: 'waiting', include: WAITING, maxWorkers: WORKERS, sequence: { groupOrder: 2 } }),
      project({ name: 'alone', include: ALONE, maxWorkers: 1, sequence: { groupOrder: 3 } }),
    ],
  },
});
