import { IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { CloseCode, GRAPHQL_TRANSPORT_WS_PROTOCOL, handleProtocols } from 'graphql-ws';
import { type WebSocket, WebSocketServer } from 'ws';
import { BreakwaterError } from '../../base/errors.js';
import { repeat } from '../../base/time.js';
import type { Changes } from '../../cache/index.js';
import { keyTracking } from '../../catalog/keys.js';
import type { InternalErrors } from '../../graphql/internal-errors.js';
import type { LiveQueries } from '../../live/live-queries.js';
import { allowsOrigin } from '../cors.js';
import type { Gate } from '../limits/gate.js';
import type { HttpOptions } from '../options.js';
import { JSON_TYPE, statusOf } from '../reply.js';
import { Allowances } from './allowances.js';
import { CONNECTION_BYTES, Connection, type Surroundings, TRY_AGAIN_LATER } from './connection.js';

const MAX_MESSAGE_BYTES = 2 ** 20;
const TICK_MS = 100;
/** How long a peer has to answer a farewell. */
const CLOSE_MS = 1000;
/** After so long without a lease, subscribers are sent to find another node. */
const MAX_CUT_OFF_MS = 30_000;
/** A client that is closed with this code connects again. */
const SERVICE_RESTART = 1012;

const FOREIGN_ORIGIN = new BreakwaterError('FORBIDDEN', 'This origin is not in CORS_ORIGINS.');

/**
 * Once a server listens for upgrades, Node hands it every request that offers one, as Java's client does
 * for HTTP/2. With this class, all but those for a WebSocket at `/graphql` stay ordinary requests.
 */
export class RequestOrUpgrade extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return (
      this.offersUpgrade &&
      (this.method === 'CONNECT' ||
        (this.headers.upgrade?.toLowerCase() === 'websocket' && /^\/graphql(\?|$)/.test(this.url ?? '')))
    );
  }

  set upgrade(offers: boolean) {
    this.offersUpgrade = offers;
  }
}

/** The WebSockets at `/graphql`. */
export class WebSocketEndpoint {
  readonly allowances: Allowances;
  /** The messages for operations, and the connections that were dropped for not reading or not answering. */
  readonly counts: Surroundings['counts'] = { messages: 0, dropped: 0 };
  private readonly connections = new Set<Connection>();
  private readonly around: Surroundings;
  private readonly server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols,
    ...{ closeTimeout: CLOSE_MS },
  });
  private isStopping = false;
  /** The last change that connections were told to check their keys for. */
  private keysCheckedAt = 0;
  private wasCutOff = false;
  private readonly stopTicking: () => void;

  constructor(
    readonly live: LiveQueries,
    gate: Gate,
    changes: Changes,
    private readonly options: HttpOptions,
    internalErrors: InternalErrors,
  ) {
    const onError = (error: unknown): void => internalErrors.report(error);
    this.allowances = new Allowances(options.live);
    const { allowances, counts } = this;
    this.around = {
      live,
      gate,
      changes,
      allowances,
      counts,
      onError,
      readsNeedToken: options.readsNeedToken,
    };
    this.stopTicking = repeat(TICK_MS, () => this.tick(), onError);
  }

  upgrade(req: IncomingMessage, socket: Duplex, head: Buffer): void {
    // A WebSocket is exempt from CORS, so any page could otherwise read a catalogue on a private network.
    if (!isOwnOrigin(req) && !allowsOrigin(this.options.corsOrigins, req.headers.origin))
      refuse(socket, FOREIGN_ORIGIN);
    else this.server.handleUpgrade(req, socket, head, (webSocket) => this.accept(webSocket, req));
  }

  /** Sends every client to another node. */
  stop(): void {
    this.isStopping = true;
    this.stopTicking();
    this.closeAll(SERVICE_RESTART, 'The node is stopping.');
    this.live.stop();
  }

  /** It refuses by closing, since graphql-ws clients give up after a failed handshake, and browsers show no reason for one. */
  private accept(webSocket: WebSocket, req: IncomingMessage): void {
    // Until it says who it is, so that a crowd at one address does not lock out the staff there.
    const client = `${this.around.gate.addressOf(req).name} greeting`;
    const refusal = this.allowances.take(client, CONNECTION_BYTES, 'connections');
    if (refusal) {
      webSocket.on('error', () => {}).close(TRY_AGAIN_LATER, refusal.message);
      // Nothing pays for it, so it may not linger.
      req.socket.destroySoon();
      return;
    }
    const connection = new Connection(webSocket, req, client, this.around);
    this.connections.add(connection);
    webSocket.on('close', () => this.connections.delete(connection));
    if (webSocket.protocol !== GRAPHQL_TRANSPORT_WS_PROTOCOL)
      connection.close(CloseCode.SubprotocolNotAcceptable, 'Subprotocol not acceptable');
    else if (this.isStopping) connection.close(SERVICE_RESTART, 'The node is stopping.');
  }

  private tick(): void {
    const { changes } = this.around;
    if (changes.hasTableChanged(keyTracking, this.keysCheckedAt))
      for (const connection of this.connections) void connection.checkKey();
    this.keysCheckedAt = changes.stamp;
    const isCutOff = this.live.cutOffMs > MAX_CUT_OFF_MS;
    if (isCutOff && !this.wasCutOff) this.closeAll(TRY_AGAIN_LATER, 'The node cannot reach its database.');
    this.wasCutOff = isCutOff;
  }

  private closeAll(code: number, reason: string): void {
    for (const connection of this.connections) connection.close(code, reason);
  }
}

/** True too for a client that is no browser. A page can set none of these headers on a WebSocket. */
function isOwnOrigin({ headers }: IncomingMessage): boolean {
  const { origin, host, 'x-forwarded-host': forwarded } = headers;
  if (origin === undefined) return true;
  return URL.canParse(origin) && [host, forwarded].includes(new URL(origin).host);
}

function refuse(socket: Duplex, error: BreakwaterError): void {
  const status = statusOf(error);
  const body = JSON.stringify({ errors: [{ message: error.message, extensions: error.extensions }] });
  socket.on('error', () => {});
  socket.end(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n` +
      `content-type: ${JSON_TYPE}\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
    () => socket.destroy(),
  );
}
