import { writeFileSync } from 'node:fs';
import { Scope } from '../test/support/processes.js';
import { chartOf } from './lib/chart.js';
import { applyLoad } from './lib/load.js';
import { cpuOf, figure, median, memoryOf, percentile, printTable, watchSteal } from './lib/measure.js';
import { fillRedis, stackOf, startServer, untrackedStackOf } from './lib/servers.js';
import { oneShop, WORKLOADS } from './lib/workloads.js';

const SERVERS = { Breakwater: undefined, Mercurius: 'mercurius', Apollo: 'apollo', 'Bare node:http': 'bare' };
/** The warm-up is long because V8 is slow to optimise code that one request in a hundred reaches. */
const [ROUNDS, WARM_UP_SECONDS, SECONDS] = [5, 20, 3];
/** On a shared machine a turn can lose much of its time to other guests. The calmest of a few tries counts. */
const [CALM_STEAL, TRIES] = [0.02, 8];

/** Breakwater against its peers. With no names it runs every workload and redraws the chart in the docs. */
export default async function benchServers(outer, postgres, names) {
  const groups = [];
  for (const name of names.length > 0 ? names : Object.keys(WORKLOADS)) {
    const scope = new Scope();
    outer.defer(() => scope.close());
    const workload = WORKLOADS[name];
    const results = await compare(scope, postgres, workload).finally(() => scope.close());
    groups.push({ title: workload.title, results });

    const [ours, mercurius, , bare] = results;
    console.log(
      `\n${workload.title}: ${figure(mercurius.cpu / ours.cpu, 2)}x Mercurius, at ${figure(ours.cpu / bare.cpu, 2)}x the CPU of the limit`,
    );
    console.log(
      `Worst steal in a counted turn: ${figure(100 * Math.max(...results.map(({ steal }) => steal)))}%`,
    );
    printTable(
      ['Server', 'CPU µs', 'Range', 'Requests/s', 'p50 ms', 'p99 ms', 'Peak MB'],
      results.map(({ name, cpu, spread, rate, p50, p99, memory }) => [
        name,
        figure(cpu, 1),
        spread,
        figure(rate),
        figure(p50, 2),
        figure(p99, 1),
        figure(memory),
      ]),
    );
  }
  if (names.length === 0) writeFileSync(new URL('../docs/performance.svg', import.meta.url), chartOf(groups));
}

async function compare(scope, postgres, workload) {
  const ours = await stackOf(scope, postgres, workload.shops);
  const theirs = workload.writes ? await untrackedStackOf(scope, postgres, workload.shops) : ours;
  const start = (peer) => startServer(scope, peer ? theirs : ours, peer);
  // Other processes fill Redis, so that the filling is not in the measured ones' peak memory.
  for (const peer of [undefined, 'mercurius']) {
    const filler = await start(peer);
    await fillRedis(filler, workload.shops);
    await filler.process.stop('SIGTERM');
  }

  const entrants = [];
  for (const [name, peer] of Object.entries(SERVERS)) {
    const server = await start(peer);
    const next = peer === 'bare' ? await withFixedAnswer(server, workload) : workload.start(1);
    if (peer !== 'bare') await warmUp(server, workload);
    await applyLoad(server.url, next, WARM_UP_SECONDS);
    // A server is suspended between its turns, so that its background work takes nothing from the others.
    server.process.signal('SIGSTOP');
    entrants.push({ name, server, next, rounds: [] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const entrant of entrants) entrant.rounds.push(await takeTurn(entrant));
  }

  return entrants.map(({ name, server, rounds }) => {
    const of = (key) => rounds.map((round) => round[key]);
    const spread = `${figure(Math.min(...of('cpu')))}–${figure(Math.max(...of('cpu')))}`;
    const [cpu, rate, p50, p99] = ['cpu', 'rate', 'p50', 'p99'].map((key) => median(of(key)));
    return {
      name,
      cpu,
      spread,
      steal: Math.max(...of('steal')),
      rate,
      p50,
      p99,
      memory: memoryOf(server.process.pid),
    };
  });
}

/** Zipf's tail would take minutes to show up by chance. A million shops are never all warm. */
async function warmUp(server, { shops }) {
  let id = 0;
  while (id < Math.min(shops, 10_000)) await applyLoad(server.url, () => oneShop(1 + (id++ % shops)), 0.5);
}

async function takeTurn({ server: { url, process }, next }) {
  process.signal('SIGCONT');
  await applyLoad(url, next, 1);
  const tries = [];
  while (tries.length < TRIES && !tries.some(({ steal }) => steal <= CALM_STEAL)) {
    const [cpuBefore, stolen] = [cpuOf(process.pid), watchSteal()];
    const latencies = await applyLoad(url, next, SECONDS);
    const cpu = (cpuOf(process.pid) - cpuBefore) / latencies.length;
    tries.push({
      cpu,
      steal: stolen(),
      rate: latencies.length / SECONDS,
      p50: median(latencies),
      p99: percentile(latencies, 99),
    });
  }
  process.signal('SIGSTOP');
  return tries.sort((a, b) => a.steal - b.steal)[0];
}

/** The bare server gets the same requests, and gives one typical answer to all of them. */
async function withFixedAnswer(server, workload) {
  const next = workload.start(1);
  const { expected } = next();
  await server.http('/', { method: 'PUT', body: JSON.stringify({ data: expected() }) });
  return () => ({ ...next(), expected });
}
