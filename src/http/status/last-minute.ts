import type { CacheStatus } from '../../cache/index.js';

export const SECONDS = 60;
const KEYS_PER_SECOND = 20;
const KEYS_REPORTED = 10;

/** Counts by name, for each second of a minute, newest first. What is left out is zero. */
export type Series = Record<string, number[]>;

export interface Minute {
  series: Series;
  /** `ago` is the last second in which the key was hot. */
  hotKeys: { key: string; reads: number; ago: number }[];
}

interface Sample {
  second: number;
  grown: [name: string, by: number][];
  hotKeys: CacheStatus['hotKeys'];
}

/** Turns running totals into what happened in each of the last 60 seconds. `now` is on a monotonic clock. */
export class LastMinute {
  /** Newest first. */
  private samples: Sample[] = [];
  private totals: Record<string, number> = {};

  /** Call it once a second. */
  sample(now: number, totals: Record<string, number>, hotKeys: CacheStatus['hotKeys']): void {
    const grown = Object.entries(totals)
      .map(([name, total]): [string, number] => [name, total - (this.totals[name] ?? 0)])
      .filter(([, by]) => by > 0);
    const sample = { second: secondOf(now), grown, hotKeys: hotKeys.slice(0, KEYS_PER_SECOND) };
    this.samples = [sample, ...this.recent(now)];
    this.totals = totals;
  }

  read(now: number): Minute {
    const series: Series = {};
    const keys = new Map<string, Minute['hotKeys'][number]>();
    for (const { second, grown, hotKeys } of this.recent(now)) {
      const ago = secondOf(now) - second;
      for (const [name, by] of grown) {
        const counts = series[name] ?? [];
        while (counts.length <= ago) counts.push(0);
        (counts[ago] as number) += by;
        series[name] = counts;
      }
      for (const { key, readsPerSecond } of hotKeys) {
        const { reads, ago: lastHot } = keys.get(key) ?? { reads: 0, ago };
        keys.set(key, { key, reads: reads + readsPerSecond, ago: lastHot });
      }
    }
    return { series, hotKeys: [...keys.values()].sort((a, b) => b.reads - a.reads).slice(0, KEYS_REPORTED) };
  }

  private recent(now: number): Sample[] {
    return this.samples.filter(({ second }) => secondOf(now) - second < SECONDS);
  }
}

export function secondOf(ms: number): number {
  return Math.floor(ms / 1000);
}
