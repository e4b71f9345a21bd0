import { BOUNDS } from '../../base/latency-histogram.js';
import { SECONDS, secondOf } from './last-minute.js';
import { CHARTED, COUNTERS, type Counter, type Counts, type Figures } from './overview.js';
import { BUCKET } from './report.js';
import type { Heard } from './report-table.js';

const PERCENTS = [50, 90, 99, 99.9, 100];
const KEYS_SHOWN = 5;

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Adds up reports. Each counts for the part of its minute that is still within the last one. */
export function figuresOf(heard: Heard[]): Figures {
  const perSecond = (name: string): number[] =>
    Array.from({ length: SECONDS }, (_, ago) =>
      sum(heard.map(({ report, age }) => report.series[name]?.[ago - secondOf(age)] ?? 0)),
    );
  const inMinute = (name: string): number =>
    sum(heard.flatMap(({ report, age }) => report.series[name]?.slice(0, secondsLeft(age)) ?? []));
  return {
    lastMinute: countsBy(inMinute),
    sinceStart: countsBy((name) => sum(heard.map(({ report }) => report.sinceStart[name] ?? 0))),
    perSecond: Object.fromEntries(CHARTED.map((name) => [name, perSecond(name)])) as Figures['perSecond'],
    latency: percentiles([...BOUNDS, '+Inf'].map((bound) => inMinute(BUCKET + bound))),
    hotKeys: hottest(heard),
  };
}

function secondsLeft(age: number): number {
  return Math.max(SECONDS - secondOf(age), 0);
}

function countsBy(count: (name: Counter) => number): Counts {
  return Object.fromEntries(COUNTERS.map((name) => [name, count(name)])) as Counts;
}

/** Takes the requests in each bucket. Percentiles of several nodes cannot be averaged, but buckets add up. */
function percentiles(buckets: number[]): Figures['latency'] {
  const requests = sum(buckets);
  if (requests === 0) return [];
  return PERCENTS.map((percent) => {
    // In thousandths, since 99.9 has no exact binary form.
    const wanted = requests * Math.round(percent * 10);
    const index = buckets.findIndex((_, last) => 1000 * sum(buckets.slice(0, last + 1)) >= wanted);
    const bound = BOUNDS[Math.min(index, BOUNDS.length - 1)] as number;
    return { percent, ms: bound * 1000, isOver: index === BOUNDS.length };
  });
}

function hottest(heard: Heard[]): Figures['hotKeys'] {
  const readsByKey = new Map<string, number>();
  for (const { report, age } of heard) {
    for (const { key, reads, ago } of report.hotKeys)
      if (ago < secondsLeft(age)) readsByKey.set(key, (readsByKey.get(key) ?? 0) + reads);
  }
  return Array.from(readsByKey, ([key, reads]) => ({ key, reads }))
    .sort((a, b) => b.reads - a.reads)
    .slice(0, KEYS_SHOWN);
}
