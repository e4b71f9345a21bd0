import { collectDefaultMetrics, Registry } from 'prom-client';
import { latencyHistogram } from '../base/latency-histogram.js';
import { MetricSet, type Reading } from '../base/metric-set.js';
import type { Cache } from '../cache/index.js';
import type { WebSocketEndpoint } from './websocket/endpoint.js';

export interface Watched {
  cache: Cache;
  responses: { hits: number };
  internalErrors: { count: number };
  server: { requestBytes: number };
  bans: { known(): unknown[] };
  webSockets: WebSocketEndpoint;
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

  watch({ cache, responses, internalErrors, server, bans, webSockets }: Watched): void {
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

    const { allowances, live, counts } = webSockets;
    metrics.gauge('live_connections', 'Open WebSockets.', () => allowances.total.connections);
    metrics.gauge('live_subscriptions', 'Subscriptions on them.', () => allowances.total.subscriptions);
    metrics.gauge('live_queries', 'Different subscriptions. Equal ones share their runs.', () => live.size);
    metrics.gauge('live_bytes', 'Bytes counted against LIVE_MEMORY.', () => allowances.total.bytes);
    metrics.counter('live_runs', 'Runs of operations from WebSockets.', () => live.runs);
    metrics.counter('live_messages', 'Answers and errors for those operations.', () => counts.messages);
    metrics.counter('live_dropped', 'WebSockets dropped for being too slow or silent.', () => counts.dropped);
  }
}
