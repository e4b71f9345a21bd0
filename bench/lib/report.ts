import { figure, median, printTable } from './measure.js';

/** The round of median CPU, with the range and the worst of all rounds. */
export function summaryOf(name, rounds) {
  const of = (key) => rounds.map((round) => round[key]);
  return {
    ...rounds.find(({ cpu }) => cpu === median(of('cpu'))),
    name,
    spread: `${figure(Math.min(...of('cpu')))}–${figure(Math.max(...of('cpu')))}`,
    steal: Math.max(...of('steal')),
    memory: Math.max(...of('memory')),
  };
}

/** Each result's CPU is also given as a multiple of its `base`'s, or else of the first one's. */
export function printResults({ title, countsServerOnly }, results, checked) {
  const notes = [
    countsServerOnly ? 'CPU is that of the server alone' : 'CPU is that of server, Postgres and Redis',
    `worst steal in a counted turn ${figure(100 * Math.max(...results.map(({ steal }) => steal)))}%`,
    ...(checked > 0 ? [`${checked} answers checked by brute force`] : []),
  ];
  console.log(`\n${title}: ${notes.join('; ')}`);
  const columns = {
    Server: ({ name }) => name,
    'CPU µs': ({ cpu }) => figure(cpu, 1),
    Ratio: ({ cpu, base = results[0] }) => figure(cpu / base.cpu, 2),
    Range: ({ spread }) => spread,
    'Server + Postgres + Redis': ({ own, postgres, redis, total }) =>
      `${[own, postgres, redis].map((part) => figure(part, 1)).join(' + ')} = ${figure(total, 1)}`,
    'Queries per 100': ({ queries }) => (Number.isNaN(queries) ? '' : figure(queries, 2)),
    'Requests/s': ({ rate }) => figure(rate),
    'p50 ms': ({ p50 }) => figure(p50, 2),
    'p99 ms': ({ p99 }) => figure(p99, 1),
    'Peak MB': ({ memory }) => figure(memory),
  };
  printTable(
    Object.keys(columns),
    results.map((result) => Object.values(columns).map((cell) => cell(result))),
  );
}
