import { once } from 'node:events';
import { type IncomingMessage, Server, type ServerResponse } from 'node:http';
import { type AddressInfo, Server as NetServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { BreakwaterError } from '../base/errors.js';
import type { Cache } from '../cache/index.js';
import { INTERNAL, type InternalErrors } from '../graphql/internal-errors.js';
import { handleCors } from './cors.js';
import type { GraphqlEndpoint } from './graphql-endpoint.js';
import { Connections } from './limits/connections.js';
import type { Gate } from './limits/gate.js';
import type { Hold } from './limits/request-memory.js';
import type { Pages } from './pages.js';
import { refuse, reply } from './reply.js';
import type { StatusRoutes } from './status/status-routes.js';
import type { TransferRoutes } from './transfer/transfer-routes.js';
import { isUploading } from './transfer/upload.js';
import { RequestOrUpgrade, type WebSocketEndpoint } from './websocket/endpoint.js';

const TEXT = 'text/plain; charset=utf-8';
/** Longer than the 60 s of common proxies, so that it is they who close an idle connection. */
const KEEP_ALIVE_MS = 65_000;
/** How long an idle connection is left open while draining, for a request that is already on its way. */
const IDLE_GRACE_MS = 250;

export interface Routes {
  graphql: GraphqlEndpoint;
  webSockets: WebSocketEndpoint;
  pages: Pages;
  status: StatusRoutes;
  transfer: TransferRoutes;
  gate: Gate;
  cache: Cache;
  /** Whether the search index has loaded, if the node has one. */
  isLoaded(): boolean;
  corsOrigins: readonly string[];
}

/** Node has one `requestTimeout` for all requests, and enforces it unless this event counts as handled. */
class ServerSparingUploads extends Server {
  override emit(event: string, ...args: unknown[]): boolean {
    const code = event === 'clientError' && (args[0] as NodeJS.ErrnoException).code;
    if (code === 'HPE_HEADER_OVERFLOW') super.emit('headTooLong', args[1]);
    return (
      (code === 'ERR_HTTP_REQUEST_TIMEOUT' && isUploading(args[1] as Socket)) || super.emit(event, ...args)
    );
  }
}

export class HttpServer {
  private readonly server: Server;
  readonly connections: Connections;
  private draining = false;

  constructor(
    private readonly routes: Routes,
    private readonly internalErrors: InternalErrors,
  ) {
    const { deadline } = routes.cache.tuning;
    const options = {
      IncomingMessage: RequestOrUpgrade,
      requestTimeout: deadline,
      keepAliveTimeout: KEEP_ALIVE_MS,
      connectionsCheckingInterval: 500,
    };
    this.server = new ServerSparingUploads(options, (req, res) => this.accept(req, res));
    this.connections = new Connections(this.server, deadline, (req) => routes.gate.addressOf(req).name);
    this.server.on('upgrade', (req, socket, head) => routes.webSockets.upgrade(req, socket, head));
  }

  /** The bytes held for requests and their answers. */
  get requestBytes(): number {
    return this.connections.memory.used;
  }

  /** Resolves to the URL it serves. */
  async listen(host: string, port: number): Promise<string> {
    await once(this.server.listen({ host, port, backlog: 4096 }), 'listening');
    const bound = this.server.address() as AddressInfo;
    return `http://${host.includes(':') ? `[${host}]` : host}:${bound.port}`;
  }

  /** Fails `/readyz` for `noticeMs` while still serving, then answers what it has accepted and stops. */
  async drain(noticeMs: number): Promise<void> {
    const { server } = this;
    this.draining = true;
    await sleep(noticeMs);
    this.routes.webSockets.stop();
    // The HTTP server's own close() would drop idle connections at once.
    const closed = new Promise((resolve) => NetServer.prototype.close.call(server, resolve));
    const sweep = setInterval(() => server.closeIdleConnections(), IDLE_GRACE_MS);
    const cutOff = setTimeout(() => server.closeAllConnections(), this.routes.cache.tuning.deadline + 1000);
    await closed;
    clearInterval(sweep);
    clearTimeout(cutOff);
  }

  private accept(req: IncomingMessage, res: ServerResponse): void {
    const fail = (error: unknown): void => {
      this.internalErrors.report(error);
      if (res.headersSent) res.destroy();
      else refuse(res, 500, INTERNAL);
    };
    try {
      const hold = this.connections.admit(req, res);
      if (hold) this.route(req, res, hold)?.catch(fail);
    } catch (error) {
      fail(error);
    }
  }

  private route(req: IncomingMessage, res: ServerResponse, hold: Hold): Promise<void> | undefined {
    if (this.draining) res.shouldKeepAlive = false;
    const { url = '' } = req;
    if (url !== '/graphql' && !url.startsWith('/graphql?'))
      return this.serveOthers(url.replace(/\?.*/, ''), req, res);
    if (!handleCors(this.routes.corsOrigins, req, res)) this.routes.graphql.handle(req, res, hold);
    return undefined;
  }

  private async serveOthers(path: string, req: IncomingMessage, res: ServerResponse): Promise<void> {
    const { cache, pages, status } = this.routes;
    const file = pages.at(path);
    if (file) return file.send(req, res);
    if (this.routes.transfer.has(path)) return this.routes.transfer.handle(path, req, res);
    switch (path) {
      case '/healthz':
        return reply(res, 200, TEXT, 'ok\n');
      case '/readyz':
        if (this.draining) return reply(res, 503, TEXT, 'draining\n');
        if (!cache.status().ready) return reply(res, 503, TEXT, 'no database\n');
        return this.routes.isLoaded() ? reply(res, 200, TEXT, 'ready\n') : reply(res, 503, TEXT, 'loading\n');
      case '/metrics':
        return status.scrape(req, res);
      case '/status.json':
        return status.data(req, res);
      default:
        return refuse(res, 404, new BreakwaterError('NOT_FOUND', 'Nothing is here. The API is at /graphql.'));
    }
  }
}
