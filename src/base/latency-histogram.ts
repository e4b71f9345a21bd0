import type { MetricValueWithName } from 'prom-client';

/** Upper bounds in seconds. */
export const BOUNDS = [
  0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5,
];

/** A histogram for prom-client's registry. Its own spells a bound as text on every observation. */
export class LatencyHistogram {
  readonly type = 'histogram';
  /** The last one is for what exceeds every bound. */
  private readonly counts = new Float64Array(BOUNDS.length + 1);
  private sum = 0;

  constructor(
    readonly name: string,
    readonly help: string,
  ) {}

  observe(seconds: number): void {
    let index = 0;
    while (index < BOUNDS.length && seconds > (BOUNDS[index] as number)) index++;
    (this.counts[index] as number)++;
    this.sum += seconds;
  }

  /** Each count includes those before it. */
  buckets(): { upTo: string; count: number }[] {
    let count = 0;
    return Array.from(this.counts, (own, index) => {
      count += own;
      return { upTo: String(BOUNDS[index] ?? '+Inf'), count };
    });
  }

  /** What the registry calls. */
  get(): { name: string; help: string; type: string; values: MetricValueWithName<'le'>[] } {
    const { name, help, type } = this;
    const buckets = this.buckets();
    const values = [
      ...buckets.map(({ upTo, count }) => ({
        metricName: `${name}_bucket`,
        labels: { le: upTo },
        value: count,
      })),
      { metricName: `${name}_sum`, labels: {}, value: this.sum },
      { metricName: `${name}_count`, labels: {}, value: buckets.at(-1)?.count ?? 0 },
    ];
    return { name, help, type, values };
  }
}
