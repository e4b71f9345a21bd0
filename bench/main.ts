import { availableParallelism } from 'node:os';
import { startPostgres } from '../test/support/postgres.js';
import { Scope } from '../test/support/processes.js';
import { ensureInstalled } from '../test/support/programs.js';

const BENCHMARKS = [
  'servers',
  'writes',
  'history',
  'feed',
  'bloom',
  'import',
  'upload',
  'soak',
  'abuse',
  'library',
  'wrap',
  'responses',
  'search',
  'spellings',
  'console',
  'locator',
  'live',
];

const [name = 'servers', ...args] = process.argv.slice(2);
if (!BENCHMARKS.includes(name)) throw new Error(`The benchmarks are ${BENCHMARKS.join(', ')}.`);
ensureInstalled(['initdb', 'redis']);
console.log(`Node ${process.version} on ${availableParallelism()} ${process.arch} cores`);

const scope = new Scope();
process.on('SIGINT', () => scope.close().then(() => process.exit(130)));
process.on('unhandledRejection', (error) => {
  console.error(error);
  void scope.close().then(() => process.exit(1));
});
try {
  // Commits are flushed to disk, as in production.
  const postgres = await startPostgres(scope, ['shared_buffers=1GB', 'max_wal_size=8GB']);
  await (await import(`./${name}.js`)).default(scope, postgres, args);
} finally {
  await scope.close();
}
