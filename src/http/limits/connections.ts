import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { overLimit, overloaded } from '../../base/errors.js';
import { type Memory, NO_MEMORY } from '../../graphql/execution/budget.js';
import { JSON_TYPE, refuse } from '../reply.js';
import { Hold, RequestMemory } from './request-memory.js';

const MAX_CONNECTIONS = 4096;
const MAX_PIPELINED = 1000;
const SWEEP_MS = 500;
/** Node's objects for a request and its response, and ours. */
const REQUEST_BYTES = 4096;
const HEADER_BYTES = 100;

interface Connection {
  /** Its requests whose answers have not left yet. */
  readonly holds: Hold[];
  readonly close: () => void;
  lastUsedAt: number;
}

/** Bounds what connections can make the node hold: their number, their requests, and answers that nobody reads. */
export class Connections {
  private readonly open = new Map<Socket, Connection>();
  readonly memory = new RequestMemory(() => [...this.open.values()].flatMap(({ holds }) => holds));

  /** A reader that takes nothing for `stallMs` is closed. */
  constructor(
    server: Server,
    stallMs: number,
    private readonly clientOf: (req: IncomingMessage) => string,
  ) {
    server.on('connection', (socket) => this.add(socket));
    server.on('timeout', (socket) => this.close(socket));
    // A WebSocket has bounds of its own.
    server.on('upgrade', ({ socket }) => this.forget(socket));
    server.on('headTooLong', (socket: Socket) => this.refuseHead(socket));
    // A socket's timeout notices progress within one write, which no public property shows.
    const sweep = setInterval(() => {
      for (const socket of this.open.keys())
        if (socket.writableLength > 0 && socket.timeout !== stallMs) socket.setTimeout(stallMs);
    }, SWEEP_MS).unref();
    server.on('close', () => clearInterval(sweep));
  }

  /** Undefined if the request has been refused, or its connection closed. */
  admit(req: IncomingMessage, res: ServerResponse): Hold | undefined {
    const { socket } = req;
    const connection = this.open.get(socket);
    // A socket that the peer has reset has no address. Nobody waits for the answer, or could be charged for it.
    if (!connection || socket.remoteAddress === undefined || connection.holds.length >= MAX_PIPELINED) {
      this.close(socket);
      return undefined;
    }
    const { holds } = connection;
    const bytes = headBytes(req);
    const account = this.memory.accountOf(this.clientOf(req));
    const hold = new Hold(this.memory, account, bytes, holds.length > 0, connection.close);
    if (!hold.take(bytes)) {
      // A refusal would have to wait behind the earlier answers, and be held too.
      if (hold.pipelined) this.close(socket);
      else refuse(res, 503, overloaded(NO_MEMORY));
      return undefined;
    }
    // Making room may have closed this very connection.
    if (socket.destroyed) {
      hold.release();
      return undefined;
    }
    connection.lastUsedAt = hold.since;
    holds.push(hold);
    res.on('finish', () => {
      // Answers leave in the order of their requests.
      holds.shift();
      hold.release();
    });
    return hold;
  }

  /** Gives `job` the memory of one request, for work that came by no request. */
  async lendMemory<T>(client: string, job: (memory: Memory) => Promise<T>): Promise<T> {
    const hold = new Hold(this.memory, this.memory.accountOf(client), 0, false, () => {});
    hold.begin();
    try {
      return await job(hold);
    } finally {
      hold.end(0);
      hold.release();
    }
  }

  /** Node's own refusal has no body. An answer that is under way must not be broken into. */
  private refuseHead(socket: Socket): void {
    if (!socket.writable || this.open.get(socket)?.holds.length !== 0) return;
    const { message, extensions } = overLimit(
      'head',
      'The address and headers may have 16 KiB together. Send a long query by POST.',
    );
    const body = JSON.stringify({ errors: [{ message, extensions }] });
    socket.end(
      'HTTP/1.1 431 Request Header Fields Too Large\r\nconnection: close\r\n' +
        `content-type: ${JSON_TYPE}\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
    );
  }

  private add(socket: Socket): void {
    if (this.open.size >= MAX_CONNECTIONS) this.closeOldest();
    this.open.set(socket, { holds: [], close: () => this.close(socket), lastUsedAt: performance.now() });
    socket.on('close', () => this.forget(socket));
  }

  /** Refusing the newcomer instead would let idle connections lock everyone out. Many go at once, to spare the sort. */
  private closeOldest(): void {
    const byAge = [...this.open].sort(([, a], [, b]) => a.lastUsedAt - b.lastUsedAt);
    for (const [socket] of byAge.slice(0, MAX_CONNECTIONS / 64)) this.close(socket);
  }

  private close(socket: Socket): void {
    // After a plain close the system would keep the unsent bytes, and the peer would not hear of it.
    if (socket.writableLength > 0 && !socket.destroyed && !socket.writableEnded) socket.resetAndDestroy();
    else socket.destroy();
    this.forget(socket);
  }

  private forget(socket: Socket): void {
    for (const hold of this.open.get(socket)?.holds ?? []) hold.release();
    this.open.delete(socket);
  }
}

function headBytes({ url = '', rawHeaders }: IncomingMessage): number {
  let bytes = REQUEST_BYTES + url.length * 2;
  for (const text of rawHeaders) bytes += text.length + HEADER_BYTES / 2;
  return bytes;
}
