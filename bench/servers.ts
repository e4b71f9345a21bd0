import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Argument, Command, Option } from 'commander';
import { Scope } from '../test/support/processes.js';
import { startRedis } from '../test/support/redis.js';
import { CLI } from '../test/support/stack.js';
import { chartOf } from './lib/chart.js';
import { keepDataIn, using } from './lib/databases.js';
import { Entrant } from './lib/entrant.js';
import { figure } from './lib/measure.js';
import { profile, profiledTo } from './lib/profile.js';
import { printResults, summaryOf } from './lib/report.js';
import { oneShop } from './lib/requests.js';
import { readEveryShop } from './lib/servers.js';
import { Sides } from './lib/sides.js';
import { WORKLOADS } from './lib/workloads.js';

const USUAL_SHOPS = 200_000;
const [WARM_UP_SECONDS, SETTLE_SECONDS] = [10, 0.5];
/** On a shared machine a turn can lose much of its time to other guests. The calmest of a few tries counts. */
const [CALM_STEAL, TRIES] = [0.02, 4];

const command = new Command('npm run bench -- servers')
  .addArgument(new Argument('[workloads...]').choices(Object.keys(WORKLOADS)))
  .option('--shops <count>', 'how many shops are searched', Number, USUAL_SHOPS)
  .option('--changes <count>', 'inserts, moves and deletes a second, in place of new ratings', Number)
  .option('--seconds <seconds>', 'the length of a turn', Number, 2)
  .option('--rounds <count>', 'how many turns each server has', Number, 3)
  .option('--warm-up <seconds>', `load before the first turn (default: mostly ${WARM_UP_SECONDS})`, Number)
  .option('--searches <count>', 'how many searches a cold node is measured for', Number, 5000)
  .addOption(new Option('--only <server>', 'leave out the peers').choices(['breakwater']))
  .option(
    '--cli <path>',
    "another build's dist/cli/main.js, as a further entrant; repeatable",
    (path, earlier = []) => [...earlier, resolve(path)],
  )
  .option('--keep <folder>', "keep Postgres's data here, for the next run to start from")
  .option('--profile [folder]', "write a CPU profile of one more turn of Breakwater's")
  // An exit here would leave Postgres running.
  .exitOverride();

/** Breakwater against its peers. A run of every workload at the usual size redraws the chart in the docs. */
export default async function benchServers(outer, postgres, args) {
  const { args: names } = command.parse(args, { from: 'user' });
  const options = command.opts();
  if (options.keep) await keepDataIn(outer, postgres, resolve(options.keep));
  const [dataScope, scope] = [new Scope(), new Scope()];
  for (const each of [dataScope, scope]) outer.defer(() => each.close());

  const groups = [];
  let sides;
  for (const name of names.length > 0 ? names : Object.keys(WORKLOADS)) {
    const workload = { name, changesPerSecond: options.changes, ...WORKLOADS[name] };
    const data = { count: options.shops, ...workload.data };
    if (!isDeepStrictEqual(data, sides?.data)) {
      await dataScope.close();
      sides = new Sides(dataScope, postgres, data);
    }
    const { results, checked } = await (workload.isCold ? compareCold : compare)(
      scope,
      sides,
      workload,
      options,
    );
    await scope.close();
    printResults({ ...workload, title: `${workload.title} (${figure(data.count)} shops)` }, results, checked);
    if (Object.keys(workload.peers).length > 0) groups.push({ title: workload.title, results });
  }
  const isUsual = ['shops', 'changes', 'only', 'cli'].every(
    (option) => command.getOptionValueSource(option) !== 'cli',
  );
  if (names.length === 0 && isUsual)
    writeFileSync(new URL('../docs/internals/performance.svg', import.meta.url), chartOf(groups));
}

function entriesOf({ peers, forms }, { cli = [], only }) {
  const builds = [
    { name: 'Breakwater', build: CLI },
    ...cli.map((build) => ({ name: build.replace('/dist/cli/main.js', ''), build })),
  ];
  if (forms) {
    return builds.flatMap(({ name, build }) =>
      Object.entries(forms).map(([title, form]) => ({ name: `${name}: ${title}`, build, form })),
    );
  }
  return [...builds, ...Object.entries(only ? {} : peers).map(([name, peer]) => ({ name, peer }))];
}

async function compare(scope, sides, workload, options) {
  const entrants = [];
  for (const entry of entriesOf(workload, options)) {
    const entrant = new Entrant(entry, workload, sides, await sides.warm(entry.build, workload.peerKeeps));
    const file =
      entry.build === CLI && options.profile && profileFile(options.profile, workload, entrants.length);
    await entrant.start(scope, file ? profiledTo(file) : {});
    if (!sides.data.clustered && entry.peer !== 'bare') await readFirstShops(entrant);
    if (workload.filter) await holdEveryShop(entrant);
    await entrant.measure({ seconds: options.warmUp ?? workload.warmUp ?? WARM_UP_SECONDS });
    entrant.suspend();
    entrants.push({ entrant, file, rounds: [] });
  }
  for (let round = 0; round < options.rounds; round++) {
    for (const { entrant, rounds } of entrants) rounds.push(await takeTurn(entrant, options));
  }

  let checked = 0;
  for (const { entrant, file } of entrants) {
    entrant.resume();
    if (file) await profile(entrant.server, file, () => entrant.measure({ seconds: 2 * options.seconds }));
    await entrant.stop();
    checked += entrant.checked;
  }
  return { results: entrants.map(({ entrant, rounds }) => summaryOf(entrant.name, rounds)), checked };
}

function profileFile(folder, { name }, index) {
  const path = resolve(folder === true ? '.breakwater/profiles' : folder);
  mkdirSync(path, { recursive: true });
  return `${path}/${name}${index || ''}.cpuprofile`;
}

/** Zipf's tail would take minutes to show up by chance. A million shops are never all warm. */
function readFirstShops(entrant) {
  let id = 0;
  return entrant.measure({ requests: 10_000 }, () => oneShop(1 + (id++ % 10_000)));
}

/** As after some minutes of traffic: a node's memory has the shops that fit, and the peer's Postgres its table and indexes. */
function holdEveryShop({ peer, server, side, sides }) {
  if (!peer) return readEveryShop(server, Math.min(sides.data.count, USUAL_SHOPS));
  return using(side.url.replace('app@', 'postgres@'), (sql) =>
    sql.unsafe(`create extension if not exists pg_prewarm;
      select pg_prewarm(oid) from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'i')`),
  );
}

async function takeTurn(entrant, { seconds }) {
  entrant.resume();
  await entrant.measure({ seconds: SETTLE_SECONDS });
  const tries = [];
  while (tries.length < TRIES && !tries.some(({ steal }) => steal <= CALM_STEAL))
    tries.push(await entrant.measure({ seconds }));
  entrant.suspend();
  return tries.sort((a, b) => a.steal - b.steal)[0];
}

/** Each round starts a new node and a new Redis. The first tenth of the searches is measured apart. */
async function compareCold(scope, sides, workload, options) {
  const first = Math.ceil(options.searches / 10);
  const stages = [
    [`first ${figure(first)}`, first],
    [`next ${figure(options.searches - first)}`, options.searches - first],
  ];
  const entries = entriesOf(workload, options).map((entry) => ({ ...entry, rounds: stages.map(() => []) }));
  let checked = 0;
  for (let round = 0; round < options.rounds; round++) {
    for (const entry of entries) {
      const side = { ...(await sides.databaseOf(entry.build)), redis: await startRedis(scope) };
      const entrant = new Entrant(entry, workload, sides, side);
      await entrant.start(scope);
      for (const [stage, [, requests]] of stages.entries())
        entry.rounds[stage].push(await entrant.measure({ requests }));
      await entrant.stop();
      await scope.close();
      checked += entrant.checked;
    }
  }
  const results = stages.flatMap(([title], stage) =>
    entries
      .map(({ name, rounds }) => summaryOf(`${name}: ${title}`, rounds[stage]))
      .map((result, _, [base]) => ({ ...result, base })),
  );
  return { results, checked };
}
