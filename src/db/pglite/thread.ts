import { Worker } from 'node:worker_threads';
import { errorOf, type Reply, type Request, type Result } from './messages.js';

/** Always the built file, since a thread cannot load TypeScript when this module is run from its source. */
const WORKER = new URL('../../../dist/db/pglite/worker.js', import.meta.url);
/** Enough that Postgres meets its own limit on recursion first, which is an ordinary error. */
const STACK_MB = 32;

interface Waiter {
  resolve(result: Result): void;
  reject(error: Error): void;
}

/** One life of Postgres, on a thread of its own so that no statement holds up the event loop. */
export class Thread {
  readonly started: Promise<unknown>;
  /** Resolves once the thread has ended and let go of its files, with the reason unless it was closed. */
  readonly ended: Promise<string | undefined>;
  private readonly worker: Worker;
  private readonly waiters: Waiter[] = [];
  private last: Promise<unknown>;
  private crash: string | undefined;
  private alive = true;

  constructor(path: string) {
    this.worker = new Worker(WORKER, {
      workerData: path,
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MB },
    });
    this.worker.on('message', (reply: Reply) => this.receive(reply));
    this.worker.on('error', (error) => {
      this.crash ??= error.message;
    });
    this.ended = new Promise((resolve) => {
      this.worker.once('exit', () => {
        this.alive = false;
        resolve(this.crash);
        for (const { reject } of this.waiters.splice(0)) reject(this.cutOff());
      });
    });
    this.started = this.last = this.nextReply();
  }

  send(request: Request): Promise<Result> {
    if (!this.alive) return Promise.reject(this.cutOff());
    this.worker.postMessage(request);
    const reply = this.nextReply();
    this.last = reply;
    return reply;
  }

  /** Resolves when all that was sent has been answered. */
  async idle(): Promise<void> {
    await this.last.catch(() => {});
  }

  /** A shutdown that fails loses nothing: the next start recovers. */
  async close(): Promise<void> {
    await this.send('close').catch(() => {});
    await this.worker.terminate();
  }

  private nextReply(): Promise<Result> {
    return new Promise((resolve, reject) => this.waiters.push({ resolve, reject }));
  }

  private receive(reply: Reply): void {
    if ('crash' in reply) this.crash = reply.crash;
    else if ('result' in reply) this.waiters.shift()?.resolve(reply.result);
    else this.waiters.shift()?.reject(errorOf(reply.failure));
  }

  /** As from a server that went away, so that a commit in flight counts as unknown. */
  private cutOff(): Error {
    return errorOf({
      code: 'CONNECTION_CLOSED',
      message: `The embedded database stopped: ${this.crash ?? 'it was closed'}`,
    });
  }
}
