import { BaseSequencer } from 'vitest/node';

/** Files that take far longer than their size suggests, the longest first. */
const LONG = [
  'chaos/chaos',
  'cli/package',
  'pages/status',
  'freshness/node-faults',
  'freshness/postgres-faults',
  'api/differential',
  'cli/drill',
  'shield/penetration',
  'pages/import',
  'transfer/command',
  'search/large',
  'hosting/schemas',
  'operations/pgbouncer',
  'freshness/redis-health',
  'freshness/redis-topologies',
  'pages/nginx',
  'hosting/roles',
];

function rankOf({ moduleId }) {
  const index = LONG.findIndex((name) => moduleId.endsWith(`/test/${name}.test.ts`));
  return index === -1 ? LONG.length : index;
}

/** With no times from an earlier run, Vitest starts large files first. A long one that starts last leaves the other workers idle. */
export class LongestFirst extends BaseSequencer {
  override async sort(files) {
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}
