import { Counter, Gauge, type Metric } from 'prom-client';

/** The part of prom-client's `Registry` that is used. An application may have another version of it. */
export interface MetricRegistry {
  registerMetric(metric: never): void;
}

/** One number, or one for each value of the metric's label. */
export type Reading = number | [labelValue: string, value: number][];

/** Metrics that are read when Prometheus asks, so that the hot path only adds to plain numbers. */
export class MetricSet {
  constructor(private readonly registry: MetricRegistry) {}

  counter(name: string, help: string, read: () => Reading, label?: string): void {
    this.collected(Counter, `${name}_total`, help, read, label);
  }

  gauge(name: string, help: string, read: () => Reading, label?: string): void {
    this.collected(Gauge, name, help, read, label);
  }

  add(metric: Metric): void {
    this.registry.registerMetric(metric as never);
  }

  private collected(
    Kind: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    read: () => Reading,
    label?: string,
  ): void {
    const metric: Counter | Gauge = new Kind<string>({
      name: `breakwater_${name}`,
      help,
      labelNames: label ? [label] : [],
      registers: [],
      collect() {
        const reading = read();
        metric.reset();
        if (typeof reading === 'number') metric.inc(reading);
        else for (const [labelValue, value] of reading) metric.labels(labelValue).inc(value);
      },
    });
    this.add(metric);
  }
}
