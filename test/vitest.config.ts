import { createRequire } from 'node:module';
import { defineConfig } from 'vitest/config';
import { WORKERS } from './support/processes.js';

/** These check what a burst of requests costs. A starved node would miss its lease or a lock, and do more. */
const ALONE = [
  'test/cache/read-path.test.ts',
  'test/shield/{avalanche,breakdown,fairness,large-requests}.test.ts',
];

const project = (options) => ({
  // Without this, Vitest and Apollo each load their own copy of graphql.
  resolve: { alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve('graphql') }] },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000, interval: 25 } },
    ...options,
  },
});

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      project({
        name: 'paired',
        include: ['test/**/*.test.ts'],
        exclude: ALONE,
        maxWorkers: WORKERS,
        sequence: { groupOrder: 1 },
      }),
      project({ name: 'alone', include: ALONE, maxWorkers: 1, sequence: { groupOrder: 2 } }),
    ],
  },
});
