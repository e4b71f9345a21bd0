import { fork } from 'node:child_process';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { install } from '../../../src/cache/index.js';
import { newRole } from '../../hosting/host.js';
import { range } from '../../support/client.js';
import { fileStack } from '../../support/fixtures.js';
import { startLogEarlier } from '../../support/library.js';
import { scratchFolder } from '../../support/processes.js';
import { seeded } from '../../support/random.js';
import { madeUpRead } from './made-up.js';
import { creation, DRIVERS, FILL, plainly, tables } from './tracker.js';

/** Each narrows a dependency wrongly: a file, a piece of it, and what takes the place of that piece. */
const MUTANTS = {
  'takes OR for AND': ['pins.ts', 'union(args.map(inPart))', 'first(args, inPart)'],
  'lets a left join filter its left side': ['scans.ts', 'filtered.includes(side)', 'true'],
  'forgets the tables that policies read': [
    'statement-reads.ts',
    'policies.flatMap(({ others }) => others)',
    '[]',
  ],
  'ignores the columns that a read uses': ['narrowing.ts', 'has(name) || madeFrom?.every(has)', 'true'],
};

const { scope, sql, url, redis } = await fileStack({ shops: 0, template: 'template0' });
const role = await newRole('nologin');
await sql.unsafe(creation(role) + FILL);
const plain = Object.values(DRIVERS).map((open) => open(url));
for (const db of plain) scope.defer(() => db.$client.end());
await install(plain[0], tables);
await startLogEarlier(sql);

const program = join(scratchFolder(scope), 'process.mjs');
const withMutants = (code, id) =>
  Object.entries(MUTANTS).reduce(
    (text, [name, [file, right, wrong]]) =>
      id.endsWith(file)
        ? text.replace(right, `(globalThis.mutant === '${name}' ? ${wrong} : ${right})`)
        : text,
    code,
  );
await build({
  input: join(import.meta.dirname, 'process.ts'),
  platform: 'node',
  plugins: [{ name: 'mutants', transform: { filter: { id: /src.cache/ }, handler: withMutants } }],
  output: { file: program, codeSplitting: false, keepNames: true },
});

const processes = await Promise.all(
  range(0, 2).map(async () => {
    const child = fork(program, [url, redis.url], { serialization: 'advanced', execArgv: [] });
    scope.defer(() => child.kill('SIGKILL'));
    const waiting = [];
    const answer = () => new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    child.on('message', ({ id, result }) => waiting[id].resolve(result));
    child.on('exit', () => waiting.at(-1).reject(new Error('The process has ended.')));
    await answer();
    return (call, argument) => {
      child.send({ id: waiting.length, call, argument });
      return answer();
    };
  }),
);
const onBoth = (call, argument) => Promise.all(processes.map((ask) => ask(call, argument)));

/** The owner sees every row. */
const CALLERS = [{}, { role, 'app.tenant': 1, 'app.user': 3 }, { role, 'app.tenant': 2, 'app.user': 1 }];

/** Gives the first answer that differs from the plain instance's. */
async function firstWrongAnswer(seed, steps) {
  const { pick, chance } = seeded(seed);
  const seeds = (caller) => range(1000 * seed + 100 * caller, caller === 0 ? 40 : 10);
  const reads = CALLERS.flatMap((settings, caller) =>
    seeds(caller).map((each) => ({ seed: each, settings })),
  );
  await sql.unsafe(`truncate users, projects cascade; ${FILL}`);
  for (const step of range(0, steps)) {
    const write = { seed: 1000 * seed + step, settings: chance(0.7) ? {} : pick(CALLERS) };
    // These reads race the write, and may leave old results behind.
    const racing = pick(processes)('read', reads);
    await pick(processes)('write', write);
    const [answers, ...truths] = await Promise.all([
      onBoth('read', reads),
      ...CALLERS.map((settings, caller) =>
        plainly(plain[step % 2], settings, async (tx) => {
          const results = [];
          for (const each of seeds(caller)) results.push(await madeUpRead(tx, each));
          return results;
        }),
      ),
    ]);
    await racing;
    for (const [index, truth] of truths.flat().entries()) {
      const wrong = answers.find((each) => !isDeepStrictEqual(each[index], truth));
      if (wrong) return { step, write, read: reads[index], answer: wrong[index], truth };
    }
  }
  return undefined;
}

const [SEED, STEPS] = [Number(process.env.SEED ?? 1), Number(process.env.STEPS ?? 40)];

test("two processes give the plain instance's answers under writes of every kind, mostly from the cache", async () => {
  for (const seed of range(SEED, Number(process.env.RUNS ?? 1)))
    expect(await firstWrongAnswer(seed, STEPS)).toBeUndefined();
  for (const { reads, bypasses } of await onBoth('stats')) {
    expect(reads.memory).toBeGreaterThan(2 * reads.postgres);
    expect(reads.redis).toBeGreaterThan(0);
    // A read is sent past the cache when a table is altered while it runs, or the machine is too busy.
    expect(
      Object.keys(bypasses).filter(
        (reason) => bypasses[reason] > 0 && !/transaction|write|altered|unavailable/.test(reason),
      ),
    ).toEqual([]);
  }
}, 600_000);

test.each(Object.keys(MUTANTS))('a cache that %s is caught', async (mutant) => {
  await onBoth('mutate', mutant);
  const wrong = await firstWrongAnswer(SEED, 60);
  expect(wrong).toBeDefined();
});
