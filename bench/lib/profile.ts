import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { figure, printTable, sum } from './measure.js';

/** The settings with which a server can be profiled. */
export const profiledTo = (file) => ({
  NODE_OPTIONS: `--import ${new URL('profiler.js', import.meta.url)}`,
  PROFILE: file,
});

/** Profiles a server during `work`, and prints the functions that took the most time themselves. */
export async function profile({ process }, file, work) {
  process.signal('SIGUSR2');
  await work();
  process.signal('SIGUSR2');
  await process.printed(/profile written/);

  const hits = new Map();
  for (const { callFrame, hitCount } of JSON.parse(readFileSync(file, 'utf8')).nodes) {
    const name = `${callFrame.functionName} ${basename(callFrame.url)}:${callFrame.lineNumber + 1}`;
    if (callFrame.functionName !== '(idle)') hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = sum([...hits.values()]);
  const busiest = [...hits].sort(([, a], [, b]) => b - a).slice(0, 40);
  printTable(
    ['Self %', file],
    busiest.map(([name, count]) => [figure((100 * count) / total, 1), name]),
  );
}
