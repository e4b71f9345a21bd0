import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError } from '../../base/errors.js';
import type { Cache } from '../../cache/index.js';
import { isDirectAndPrivate } from '../limits/client-address.js';
import type { Gate } from '../limits/gate.js';
import type { Metrics } from '../metrics.js';
import { JSON_TYPE, refuse, reply } from '../reply.js';

/** The compiler does not copy these, so they are read from the source folder, which the package includes. */
function asset(name: string): string {
  return readFileSync(new URL(`../../../src/http/status/assets/${name}`, import.meta.url), 'utf8');
}

const script = asset('page.js');
const style = asset('page.css');
const PAGE = asset('page.html').replace(
  '</head>',
  () => `<style>${style}</style><script type="module">${script}</script></head>`,
);
const POLICY = [
  "default-src 'none'",
  `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
  `style-src 'sha256-${hash('sha256', style, 'base64')}'`,
  "connect-src 'self'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

export class StatusPage {
  constructor(
    private readonly cache: Cache,
    private readonly gate: Gate,
    private readonly metrics: Metrics,
  ) {}

  /** The page holds no data. A browser cannot send a bearer token, so it gets the page with its 401, and asks for one. */
  page(req: IncomingMessage, res: ServerResponse): void {
    const { role, penalty, cachedOnly } = this.gate.admit(req, performance.now());
    if (penalty && !cachedOnly) {
      refuse(res, 429, penalty);
      return;
    }
    const headers = {
      'content-security-policy': POLICY,
      ...(role !== 'admin' && { 'www-authenticate': 'Bearer' }),
    };
    reply(res, role === 'admin' ? 200 : 401, 'text/html; charset=utf-8', PAGE, headers);
  }

  async data(req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (!this.admitAdmin(req, res)) return;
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
    if (!isDirectAndPrivate(req) && !this.admitAdmin(req, res)) return;
    const { registry } = this.metrics;
    reply(res, 200, registry.contentType, await registry.metrics());
  }

  /** Answers anyone else, and then returns false. */
  private admitAdmin(req: IncomingMessage, res: ServerResponse): boolean {
    const { role, penalty } = this.gate.admit(req, performance.now());
    if (penalty) refuse(res, 429, penalty);
    else if (role === 'admin') return true;
    else refuse(res, 401, new BreakwaterError('UNAUTHENTICATED', 'This needs the admin token.'));
    return false;
  }
}
