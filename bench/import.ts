import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { range } from '../test/support/client.js';
import { asSuperuser } from '../test/support/postgres.js';
import { scratchFolder } from '../test/support/processes.js';
import { CLI, launchScript, startStack } from '../test/support/stack.js';
import { cpuOf, figure, memoryOf, printTable, timed } from './lib/measure.js';
import { startServer } from './lib/servers.js';
import { csvLines } from './lib/shops.js';

const WRITERS = 4;
const SHOPS = 1_000_000;
const CHANGED_SHOPS = 100_000;

/**
 * Times the import of a new file and of the same file again. `--cli` names the `main.js` of another build
 * to time beside this one, and `--shops` sizes the file. `new` and `writes` each run only that part.
 */
export default async function benchImport(scope, postgres, args) {
  const { values, positionals: parts } = parseArgs({
    args,
    options: { cli: { type: 'string' }, shops: { type: 'string', default: String(SHOPS) } },
    allowPositionals: true,
  });
  const file = join(scratchFolder(scope), 'shops.csv');
  const write = (lines) => pipeline(lines, createWriteStream(file));
  const emptyStack = () => startStack(scope, postgres.port, { shops: 0, template: 'template0' });
  if (parts.includes('writes')) return benchWrites(scope, await emptyStack(), file, write);

  await write(csvLines(Number(values.shops)));
  const rows = [];
  for (const cli of values.cli ? [CLI, values.cli] : [CLI]) {
    const stack = await emptyStack();
    await runCommand(scope, stack, cli, 'migrate');
    for (const title of parts.includes('new') ? ['New'] : ['New', 'Unchanged']) {
      const { ms, postgresMs, result } = await costOf(postgres, () =>
        runCommand(scope, stack, cli, 'import', file),
      );
      const seconds = [ms, postgresMs, result.cpuMs].map((each) => figure(each / 1000, 1));
      rows.push([cli === CLI ? 'This one' : cli, title, ...seconds, figure(result.memory)]);
      // Otherwise the next run would share the machine with the upkeep that this one calls for.
      await stack.sql`vacuum analyze`;
      await asSuperuser(postgres.port, 'checkpoint');
    }
  }
  printTable(['Build', 'File', 'Seconds', "Postgres's CPU", "The command's CPU", 'Peak MB'], rows);
}

/** The time that `work` takes, and the CPU time that Postgres uses meanwhile. */
export async function costOf({ data }, work) {
  const pid = Number.parseInt(readFileSync(join(data, 'postmaster.pid'), 'utf8'), 10);
  const [cpu, start] = [cpuOf(pid), performance.now()];
  const result = await work();
  return { ms: performance.now() - start, postgresMs: (cpuOf(pid) - cpu) / 1000, result };
}

export async function runCommand(scope, { url }, cli, ...args) {
  const running = launchScript(scope, cli, args, { DATABASE_URL: url });
  let [memory, cpuMs] = [0, 0];
  const watch = setInterval(() => {
    if (!running.alive) return;
    memory = Math.max(memory, memoryOf(running.pid));
    cpuMs = cpuOf(running.pid) / 1000;
  }, 100);
  const ms = await timed(() => running.exited);
  clearInterval(watch);
  if ((await running.exited) !== 0) throw new Error(running.stderr);
  return { ms, cpuMs, memory };
}

/** How API updates of the file's shops end, while an import changes none of them and while it changes all. */
async function benchWrites(scope, stack, file, write) {
  await write(csvLines(CHANGED_SHOPS));
  await runCommand(scope, stack, CLI, 'import', file);
  const node = await startServer(scope, stack);
  const rows = [];
  for (const note of ['note', 'changed']) {
    await write(csvLines(CHANGED_SHOPS, note));
    let isRunning = true;
    const importing = runCommand(scope, stack, CLI, 'import', file).finally(() => {
      isRunning = false;
    });
    const outcomes = { written: 0, UNAVAILABLE: 0, OUTCOME_UNKNOWN: 0 };
    const writer = async (first) => {
      for (let n = first; isRunning; n += WRITERS) {
        const id = 1 + ((n * 7919) % CHANGED_SHOPS);
        const { code } = await node.admin(
          `mutation { updateShop(id: ${id}, input: { phone: "${note} ${n}" }) { id } }`,
        );
        const outcome = code ?? 'written';
        outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
        await sleep(20);
      }
    };
    await Promise.all([importing, ...range(0, WRITERS).map(writer)]);
    rows.push([note === 'note' ? 'Unchanged' : 'Every shop changed', JSON.stringify(outcomes)]);
  }
  printTable(['File', 'Updates'], rows);
}
