import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { CloseCode, type Message, MessageType, parseMessage, type SubscribePayload } from 'graphql-ws';
import type { WebSocket } from 'ws';
import { BreakwaterError } from '../../base/errors.js';
import type { Changes } from '../../cache/index.js';
import type { LiveQueries } from '../../live/live-queries.js';
import { NEEDS_TOKEN } from '../auth.js';
import type { Gate } from '../limits/gate.js';
import type { Allowances } from './allowances.js';
import { authorizationIn, Credentials } from './credentials.js';
import * as messages from './messages.js';
import { type Channel, Operation } from './operation.js';
import { Outbox } from './outbox.js';

/** A socket, its request, and the objects of `ws` and of this class. */
export const CONNECTION_BYTES = 6000;
/** A client that is closed with this code connects again. */
export const TRY_AGAIN_LATER = 1013;

const INIT_MS = 5000;
/** Under the minute for which proxies keep a silent connection. A peer has as long to answer. */
const PING_MS = 45_000;

const REVOKED = new BreakwaterError('UNAUTHENTICATED', 'The key was revoked, or its role was changed.');

/** What all connections share. */
export interface Surroundings {
  readonly live: LiveQueries;
  readonly gate: Gate;
  readonly changes: Changes;
  readonly allowances: Allowances;
  readonly readsNeedToken: boolean;
  readonly counts: { messages: number; dropped: number };
  onError(error: unknown): void;
}

/** One WebSocket, which speaks the graphql-ws protocol. */
export class Connection implements Channel {
  readonly allowances: Allowances;
  private readonly operations = new Map<string, Operation>();
  private readonly outbox: Outbox;
  /** The client may have had answers from another node until now. */
  private readonly openedAt = performance.now();
  private credentials: Credentials | undefined;
  private readonly socket: Socket;
  /** Kept only until the client has greeted, since it is large. */
  private handshake: IncomingMessage | undefined;
  private isChecking = false;
  private isClosing = false;
  private isAlive = true;
  /** For the greeting, and then for the next ping. */
  private timer = setTimeout(
    () => this.close(CloseCode.ConnectionInitialisationTimeout, 'Connection initialisation timeout'),
    INIT_MS,
  );
  private heldBytes = 0;
  /** How much had come from the peer when its last whole message did. */
  private parsedBytes = 0;

  /** `client` has been charged for the connection. */
  constructor(
    private readonly webSocket: WebSocket,
    req: IncomingMessage,
    private client: string,
    private readonly around: Surroundings,
  ) {
    const { socket } = req;
    this.socket = socket;
    this.handshake = req;
    this.allowances = around.allowances;
    this.outbox = new Outbox(webSocket, socket, () => this.credentials?.areCurrent === true);
    this.parsedBytes = socket.bytesRead;
    socket.on('data', () => this.account()).on('drain', () => this.flush());
    webSocket.on('message', (data) => this.receive(String(data)));
    webSocket.on('pong', () => {
      this.isAlive = true;
      this.parsedBytes = socket.bytesRead;
    });
    // `ws` closes the connection itself, and the mistake is the peer's.
    webSocket.on('error', () => this.endOperations());
    webSocket.on('close', () => {
      this.endOperations();
      this.allowances.give(this.client, CONNECTION_BYTES + this.heldBytes, 'connections');
    });
  }

  put(id: string, ...given: string[]): void {
    if (this.isClosing) return;
    this.around.counts.messages++;
    this.outbox.put(id, ...given);
    this.account();
    void this.checkKey();
  }

  onEnded({ id }: Operation): void {
    this.operations.delete(id);
  }

  /** Call it after a change to any key. Answers wait meanwhile, so none that was made after a key's end reaches its holder. */
  async checkKey(): Promise<void> {
    const { credentials } = this;
    if (credentials?.areCurrent !== false || this.isChecking) return;
    this.isChecking = true;
    try {
      while (!credentials.areCurrent && !this.isClosing) {
        if (await credentials.check()) continue;
        this.outbox.send(Array.from(this.operations.keys(), (id) => messages.error(id, REVOKED)));
        this.close(CloseCode.Forbidden, REVOKED.message);
      }
      this.flush();
    } catch (error) {
      this.fail(error);
    }
    this.isChecking = false;
  }

  close(code: number, reason: string): void {
    this.endOperations();
    this.webSocket.close(code, reason);
  }

  /** With no farewell, which the peer would not read. */
  private drop(): void {
    if (!this.isClosing) this.around.counts.dropped++;
    this.endOperations();
    this.webSocket.terminate();
  }

  private receive(text: string): void {
    this.parsedBytes = this.socket.bytesRead;
    if (this.isClosing) return;
    try {
      this.act(parseMessage(text));
    } catch {
      this.close(CloseCode.BadRequest, 'Invalid message received');
    }
  }

  private act(message: Message): void {
    if (message.type === MessageType.ConnectionInit) {
      if (!this.handshake)
        this.close(CloseCode.TooManyInitialisationRequests, 'Too many initialisation requests');
      else this.greet(this.handshake, message.payload).catch((error: unknown) => this.fail(error));
    } else if (message.type === MessageType.Subscribe) this.subscribe(message.id, message.payload);
    else if (message.type === MessageType.Complete) {
      this.operations.get(message.id)?.end();
      this.outbox.drop(message.id);
    } else if (message.type === MessageType.Ping) this.outbox.send([messages.pong(message.payload)]);
    else if (message.type !== MessageType.Pong) throw new Error('Only a server sends this.');
  }

  private async greet(req: IncomingMessage, parameters: unknown): Promise<void> {
    const { around, allowances } = this;
    this.handshake = undefined;
    clearTimeout(this.timer);
    // Those that came together are not pinged together.
    this.timer = setTimeout(() => this.ping(), PING_MS * (0.2 + 0.8 * Math.random()));
    req.headers.authorization = authorizationIn(parameters) ?? req.headers.authorization;
    const credentials = await Credentials.of(req, around.gate, around.changes);
    const { viewer, client, penalty } = credentials.admission;
    if (this.isClosing) return;
    if (penalty) throw penalty;
    if (around.readsNeedToken && !viewer) return this.close(CloseCode.Forbidden, NEEDS_TOKEN.message);

    const bytes = CONNECTION_BYTES + this.heldBytes;
    const refusal = allowances.take(client, bytes, 'connections');
    if (refusal) throw refusal;
    allowances.give(this.client, bytes, 'connections');
    this.client = client;
    this.credentials = credentials;
    this.outbox.send([messages.ACK]);
    await this.checkKey();
  }

  private subscribe(id: string, { query, operationName, variables }: SubscribePayload): void {
    const { credentials, around } = this;
    if (!credentials) this.close(CloseCode.Unauthorized, 'Unauthorized');
    else if (this.operations.has(id))
      this.close(CloseCode.SubscriberAlreadyExists, 'Subscriber already exists');
    else {
      const request = JSON.stringify({ query, operationName, variables });
      const admission = credentials.admit();
      const operation = new Operation(id, credentials.admission, this);
      this.operations.set(id, operation);
      if (admission.penalty) operation.refuse(admission.penalty);
      else {
        operation.start(around.live, request, this.openedAt, ({ foundIds, absentIds, malformedIds }) => {
          const missing = absentIds.size + malformedIds;
          around.gate.countIds(admission, foundIds + missing, missing);
        });
      }
    }
  }

  private ping(): void {
    if (!this.isAlive) {
      this.drop();
      return;
    }
    this.isAlive = false;
    this.webSocket.ping();
    this.timer = setTimeout(() => this.ping(), PING_MS);
  }

  private flush(): void {
    if (!this.isClosing) this.outbox.flush();
    this.account();
  }

  /** Charges the client for what is half received or not yet sent. */
  private account(): void {
    const { socket } = this;
    const more = this.outbox.bytes + socket.bytesRead - this.parsedBytes - this.heldBytes;
    if (more === 0 || socket.destroyed) return;
    if (this.allowances.take(this.client, more)) this.drop();
    else this.heldBytes += more;
  }

  private fail(error: unknown): void {
    if (error instanceof BreakwaterError) this.close(TRY_AGAIN_LATER, error.message.slice(0, 120));
    else {
      this.around.onError(error);
      this.close(CloseCode.InternalServerError, 'Internal server error');
    }
  }

  private endOperations(): void {
    this.isClosing = true;
    clearTimeout(this.timer);
    for (const operation of this.operations.values()) operation.end();
  }
}
