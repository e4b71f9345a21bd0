import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unavailable } from '../base/errors.js';
import { type Outcome, runDrill } from '../drill/drill.js';
import { withDatabase } from './database.js';
import { startPrivateRedis } from './private-redis.js';
import { readSettings } from './settings.js';

const COLUMNS: [heading: string, figure: keyof Outcome][] = [
  ['reads', 'reads'],
  ['queries', 'queries'],
  ['at once', 'peakInFlight'],
  ['stale reads', 'stale'],
  ['errors', 'errors'],
];

/** It reads no setting from the environment, so it cannot reach a configured server. */
export async function drill(): Promise<void> {
  const redis = await startPrivateRedis();
  if (!redis)
    throw unavailable(
      'The drill starts a scratch Redis of its own, so redis-server or valkey-server must be installed.',
    );
  const directory = await mkdtemp(join(tmpdir(), 'breakwater-drill-'));
  const print = (line: string): boolean => process.stdout.write(`${line}\n`);
  const row = (label: string, cells: string[]): string =>
    label.padEnd(16) + cells.map((cell) => cell.padStart(13)).join('');
  const figures = (outcome: Outcome): string[] =>
    COLUMNS.map(([, figure]) => outcome[figure].toLocaleString('en'));

  try {
    print('Two nodes of each kind, on a scratch Redis and a scratch embedded Postgres.\n');
    print(
      row(
        '',
        COLUMNS.map(([heading]) => heading),
      ),
    );
    await withDatabase(readSettings({ DATA_DIR: directory }), async (database) => {
      for await (const { scenario, plain, breakwater } of runDrill(database, redis.socket)) {
        print(`\n${scenario.title}: ${scenario.story}`);
        print(row('  cache-aside', figures(plain)));
        print(row('  Breakwater', figures(breakwater)));
      }
    });
  } finally {
    await redis.stop();
    await rm(directory, { recursive: true });
  }
}
