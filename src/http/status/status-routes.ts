import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError, badInput } from '../../base/errors.js';
import { isDirectAndPrivate } from '../limits/client-address.js';
import type { Gate } from '../limits/gate.js';
import type { Metrics } from '../metrics.js';
import { JSON_TYPE, refuse, reply, statusOf } from '../reply.js';
import type { Monitor } from './monitor.js';

export class StatusRoutes {
  constructor(
    private readonly monitor: Monitor,
    private readonly gate: Gate,
    private readonly metrics: Metrics,
  ) {}

  async data(req: IncomingMessage, res: ServerResponse): Promise<void> {
    // A named key is read through the cache, and watching the traffic must not add to it.
    if (!(await this.monitor.reporter.uncounted(() => this.gate.require(req, res, 'ADMIN')))) return;
    try {
      const [, node] = /[?&]node=([\da-f-]+)/.exec(req.url ?? '') ?? [];
      if (req.method === 'DELETE') {
        if (!node) throw badInput('Name the node to forget by its id, as in /status.json?node=ID.');
        await this.monitor.forget(node);
      }
      reply(res, 200, JSON_TYPE, JSON.stringify(await this.monitor.overview()));
    } catch (error) {
      if (!(error instanceof BreakwaterError)) throw error;
      refuse(res, statusOf(error), error);
    }
  }

  /** Prometheus usually asks a node directly, and should not have to hold a token that can write. */
  async scrape(req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (!isDirectAndPrivate(req) && !(await this.gate.require(req, res, 'ADMIN'))) return;
    const { registry } = this.metrics;
    reply(res, 200, registry.contentType, await registry.metrics());
  }
}
