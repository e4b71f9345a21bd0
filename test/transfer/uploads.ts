import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { range } from '../support/client.js';
import { scratchFolder, until } from '../support/processes.js';

/** A node that has `env` keeps its temporary files in `temporary`, and lets a test hold its jobs. */
export function jobBarrier(scope) {
  const folder = scratchFolder(scope);
  const [hold, held, temporary] = ['hold', 'held', 'tmp'].map((name) => join(folder, name));
  mkdirSync(temporary);
  const script = fileURLToPath(new URL('barrier.cjs', import.meta.url));
  return {
    temporary,
    env: { BARRIER_FOLDER: folder, TMPDIR: temporary, NODE_OPTIONS: `--require ${JSON.stringify(script)}` },
    holdAt(step) {
      rmSync(held, { force: true });
      writeFileSync(hold, step);
      const release = () => rmSync(hold, { force: true });
      onTestFinished(release);
      /** Gives the job's process id. */
      const reached = () => until(step, () => existsSync(held) && Number(readFileSync(held, 'utf8')));
      return { reached, release };
    },
  };
}

export const shopsCsv = (count, city = 'Hull') =>
  `id,name,city\n${range(1, count)
    .map((n) => `${n},Store ${n},${city}\n`)
    .join('')}`;

export async function countOf(node, source) {
  const query = 'query ($source: String) { searchShops(filter: { source: $source }) { totalCount } }';
  return (await node.read(query, { source })).searchShops.totalCount;
}

export async function lastImport(node) {
  return (await node.must('{ imports(first: 1) { id file source startedBy created finished } }')).imports[0];
}

export async function keyFor(node, name, role) {
  const { createKey } = await node.must(
    `mutation { createKey(name: "${name}", role: ${role}) { key { id } token } }`,
  );
  return {
    id: createKey.key.id,
    token: createKey.token,
    headers: { authorization: `Bearer ${createKey.token}` },
  };
}

/** A body that is sent as far as `first`, and ends when the test says. */
export function slowBody(first) {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  writer.write(Buffer.from(first)).catch(() => {});
  return {
    body: readable,
    finish: (rest = '') => writer.write(Buffer.from(rest)).then(() => writer.close()),
  };
}

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
