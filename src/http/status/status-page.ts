import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Cache } from '../../cache/index.js';
import { isDirectAndPrivate } from '../limits/client-address.js';
import type { Gate } from '../limits/gate.js';
import type { Metrics } from '../metrics.js';
import { JSON_TYPE, reply } from '../reply.js';

export class StatusPage {
  constructor(
    private readonly cache: Cache,
    private readonly gate: Gate,
    private readonly metrics: Metrics,
  ) {}

  async data(req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (!(await this.gate.require(req, res, 'ADMIN'))) return;
    const { cache } = this;
    const status = cache.status();
    const snapshot = {
      ...status,
      startedAt: performance.timeOrigin,
      stats: cache.stats,
      audit: cache.tuning.audit,
      latency: this.metrics.requestSeconds.buckets(),
      // The page matters most when the database is down.
      nodes: status.ready ? await cache.nodes().catch(() => []) : [],
      bans: this.gate.bans.known(),
    };
    reply(res, 200, JSON_TYPE, JSON.stringify(snapshot));
  }

  /** Prometheus usually asks a node directly, and should not have to hold a token that can write. */
  async scrape(req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (!isDirectAndPrivate(req) && !(await this.gate.require(req, res, 'ADMIN'))) return;
    const { registry } = this.metrics;
    reply(res, 200, registry.contentType, await registry.metrics());
  }
}
