import { Histogram } from 'prom-client';

/** Upper bounds in seconds. */
export const BOUNDS = [
  0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5,
];

export function latencyHistogram(name: string, help: string): Histogram {
  return new Histogram({ name, help, buckets: BOUNDS, registers: [] });
}
