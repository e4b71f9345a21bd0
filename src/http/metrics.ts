import { collectDefaultMetrics, Registry } from 'prom-client';
import { latencyHistogram } from '../base/latency-histogram.js';
import { MetricSet, type Reading } from '../base/metric-set.js';
import type { Cache } from '../cache/index.js';

export interface Watched {
  cache: Cache;
  responses: { hits: number };
  internalErrors: { count: number };
  server: { requestBytes: number };
  bans: { known(): unknown[] };
}

/** The server's metrics, in one registry with the cache's. */
export class Metrics {
  readonly registry = new Registry();
  readonly requestSeconds = latencyHistogram(
    'breakwater_request_duration_seconds',
    'Time to answer a request to /graphql.',
  );
  apolloRequests = 0;
  private readonly requestsByStatus = new Map<number, number>();

  countRequest(status: number, startedAt: number): void {
    this.requestsByStatus.set(status, (this.requestsByStatus.get(status) ?? 0) + 1);
    this.requestSeconds.observe((performance.now() - startedAt) / 1000);
  }

  /** How many requests were answered with a status in this range. */
  requestsWith(lowest: number, highest: number): number {
    let requests = 0;
    for (const [status, count] of this.requestsByStatus)
      if (status >= lowest && status <= highest) requests += count;
    return requests;
  }

  watch({ cache, responses, internalErrors, server, bans }: Watched): void {
    const metrics = new MetricSet(this.registry);
    metrics.add(this.requestSeconds);
    cache.registerMetrics(this.registry);
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });

    const byStatus = (): Reading =>
      Array.from(this.requestsByStatus, ([status, count]) => [String(status), count]);
    metrics.counter('requests', 'Requests to /graphql.', byStatus, 'status');
    metrics.counter(
      'internal_errors',
      'INTERNAL_SERVER_ERROR errors, whatever their HTTP status.',
      () => internalErrors.count,
    );
    metrics.counter('response_cache_hits', 'Requests answered with a cached response.', () => responses.hits);
    metrics.counter(
      'apollo_requests',
      "Requests that went through Apollo's pipeline.",
      () => this.apolloRequests,
    );
    metrics.gauge('request_bytes', 'Bytes held for requests and unsent answers.', () => server.requestBytes);
    metrics.gauge('bans', 'Clients that are banned.', () => bans.known().length);
  }
}
