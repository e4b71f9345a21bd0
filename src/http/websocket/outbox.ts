import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';

/** With more than this on its way, a reader is slow. No less than a socket's high-water mark, so 'drain' follows. */
const MAX_UNSENT_BYTES = 65_536;
const AS_TEXT = { binary: false };

/** The messages for one WebSocket. While it cannot take them, each operation keeps only its newest. */
export class Outbox {
  /** By operation, as byte strings, the longest waiting first. */
  private readonly waiting = new Map<string, string[]>();
  private waitingBytes = 0;

  constructor(
    private readonly webSocket: WebSocket,
    private readonly socket: Duplex,
    private readonly maySend: () => boolean,
  ) {}

  /** What it makes the node hold. Less than a slow reader's worth may leave with no event, and is not counted. */
  get bytes(): number {
    return this.waitingBytes + (this.socket.writableNeedDrain ? this.socket.writableLength : 0);
  }

  put(id: string, ...messages: string[]): void {
    if (this.waiting.size === 0 && this.isOpen()) {
      this.send(messages);
      return;
    }
    this.waitingBytes += bytesOf(messages) - bytesOf(this.waiting.get(id));
    this.waiting.set(id, messages);
    this.flush();
  }

  drop(id: string): void {
    this.waitingBytes -= bytesOf(this.waiting.get(id));
    this.waiting.delete(id);
  }

  flush(): void {
    for (const [id, messages] of this.waiting) {
      if (!this.isOpen()) return;
      this.drop(id);
      this.send(messages);
    }
  }

  /** Ahead of all that waits. */
  send(messages: string[]): void {
    for (const message of messages) this.webSocket.send(Buffer.from(message, 'latin1'), AS_TEXT);
  }

  private isOpen(): boolean {
    return this.socket.writableLength <= MAX_UNSENT_BYTES && this.maySend();
  }
}

function bytesOf(messages: string[] = []): number {
  return messages.reduce((sum, { length }) => sum + length + 100, 0);
}
