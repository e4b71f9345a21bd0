import { Counter, collectDefaultMetrics, Gauge, type Metric, Registry } from 'prom-client';
import type { Cache } from '../cache/index.js';
import { LatencyHistogram } from './latency-histogram.js';

/** One number, or one for each value of the metric's label. */
type Reading = number | [labelValue: string, value: number][];

export interface Watched {
  cache: Cache;
  responses: { hits: number };
  internalErrors: { count: number };
  server: { requestBytes: number };
  bans: { known(): unknown[] };
}

/** The hot path adds to plain numbers, which are copied into Prometheus's form when it asks. */
export class Metrics {
  readonly registry = new Registry();
  readonly requestSeconds = this.histogram(
    'request_duration_seconds',
    'Time to answer a request to /graphql.',
  );
  readonly writeWaitSeconds = this.histogram(
    'write_wait_seconds',
    'Time a write waited for the other nodes.',
  );
  apolloRequests = 0;
  private readonly requestsByStatus = new Map<number, number>();

  countRequest(status: number, startedAt: number): void {
    this.requestsByStatus.set(status, (this.requestsByStatus.get(status) ?? 0) + 1);
    this.requestSeconds.observe((performance.now() - startedAt) / 1000);
  }

  watch({ cache, responses, internalErrors, server, bans }: Watched): void {
    const { stats } = cache;
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });

    const byStatus = (): Reading =>
      Array.from(this.requestsByStatus, ([status, count]) => [String(status), count]);
    this.counter('requests', 'Requests to /graphql.', byStatus, 'status');
    this.counter(
      'internal_errors',
      'INTERNAL_SERVER_ERROR errors, whatever their HTTP status.',
      () => internalErrors.count,
    );
    this.counter('response_cache_hits', 'Requests answered with a cached response.', () => responses.hits);
    this.counter(
      'apollo_requests',
      "Requests that went through Apollo's pipeline.",
      () => this.apolloRequests,
    );
    this.counter('reads', 'Keys read, by the step that answered.', () => Object.entries(stats.reads), 'tier');
    this.counter('bloom_rejections', 'Ids that the Bloom filter found absent.', () => stats.reads.bloom);
    this.counter('bloom_scans', 'Bloom filters built by scanning a table.', () => stats.bloomScans);
    this.counter('bloom_copies_loaded', 'Bloom filters taken from Redis.', () => stats.bloomCopiesLoaded);
    this.counter('queries', 'Queries sent to Postgres for misses and refreshes.', () => stats.queries);
    this.counter(
      'sentinels',
      'Null sentinels stored for ids that do not exist.',
      () => stats.sentinelsStored,
    );
    this.counter(
      'rebuilds',
      'Keys refreshed in the background.',
      () => Object.entries(stats.rebuilds),
      'outcome',
    );
    this.counter('lock_waits', "Keys that waited for another node's load.", () => stats.lockWaits);
    this.counter(
      'lock_timeouts',
      'Keys loaded without the lock after a second of waiting.',
      () => stats.lockTimeouts,
    );
    this.counter('paced_loads', 'Loads delayed by the limit per key.', () => stats.pacedLoads);
    this.counter('shed', 'Statements refused as OVERLOADED.', () => stats.shed);
    this.counter('redis_errors', 'Redis calls that failed or timed out.', () => stats.redisErrors);
    this.counter(
      'identity_changes',
      'Times the database was found to be a new one.',
      () => stats.identityChanges,
    );
    this.counter('audited', 'Entries compared with Postgres.', () => stats.audited);
    this.counter('audit_mismatches', 'Entries that differed from Postgres.', () => stats.auditMismatches);

    const breaker = (): Reading => {
      const current = cache.status().redis?.breaker;
      return ['closed', 'half-open', 'open'].map((state) => [state, Number(state === current)]);
    };
    this.gauge('redis_breaker_state', '1 for the state the Redis breaker is in.', breaker, 'state');
    if (cache.redis)
      this.gauge('redis_up', '1 while Redis does what is asked of it.', () =>
        Number(cache.status().redis?.healthy),
      );
    this.gauge(
      'follower_lag_seconds',
      'Time since the last sync began.',
      () => cache.status().followerLag / 1000,
    );
    this.gauge(
      'queries_in_flight',
      'Statements in flight, by bulkhead.',
      () => cache.status().inFlight,
      'lane',
    );
    this.gauge('request_bytes', 'Bytes held for requests and unsent answers.', () => server.requestBytes);
    this.gauge('memory_entries', 'Entries in the memory tier.', () => cache.status().memory.entries);
    this.gauge('memory_bytes', 'Estimated size of the memory tier.', () => cache.status().memory.bytes);
    this.gauge(
      'bloom_bytes',
      'Size of the Bloom filter, or 0 while there is none.',
      () => cache.status().bloomBytes,
      'table',
    );
    this.gauge('hot_keys', 'Keys that are refreshed on a schedule.', () => cache.status().hotKeys.length);
    this.gauge('bans', 'Clients that are banned.', () => bans.known().length);
  }

  private counter(name: string, help: string, read: () => Reading, label?: string): void {
    this.collected(Counter, `${name}_total`, help, read, label);
  }

  private gauge(name: string, help: string, read: () => Reading, label?: string): void {
    this.collected(Gauge, name, help, read, label);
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
      registers: [this.registry],
      collect() {
        const reading = read();
        metric.reset();
        if (typeof reading === 'number') metric.inc(reading);
        else for (const [labelValue, value] of reading) metric.labels(labelValue).inc(value);
      },
    });
  }

  private histogram(name: string, help: string): LatencyHistogram {
    const histogram = new LatencyHistogram(`breakwater_${name}`, help);
    this.registry.registerMetric(histogram as unknown as Metric);
    return histogram;
  }
}
