import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../base/log.js';
import { errorOf, type Failure, type Result, type Statement } from './messages.js';
import { Thread } from './thread.js';

const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 8000;
/** Longer than the gap between two statements of one request. */
const LULL_MS = 2;
const WAL_FILE_BYTES = 16 * 2 ** 20;
const DISK_FULL = '53100';
const INTERNAL_ERROR = 'XX000';

/** An `urgent` turn goes before the others. A `background` one does not keep `lull` waiting. */
export type Priority = 'urgent' | 'ordinary' | 'background';

/** The sole use of the connection. It stays with one life of Postgres, so a transaction cannot straddle a crash. */
export interface Turn {
  run(statement: Statement): Promise<Result>;
  /** The next turn begins when this one's statements have ended. */
  end(): void;
}

/** The embedded database's one connection. After a crash the next turn starts Postgres again. */
export class Connection {
  private readonly urgent: (() => void)[] = [];
  private readonly ordinary: (() => void)[] = [];
  private taken = false;
  private isInDemand = false;
  private thread: Thread | undefined;
  private refusal: { message: string; at: number; pause: number } | undefined;

  constructor(
    private readonly path: string,
    private readonly logger: Logger,
  ) {}

  async turn(priority: Priority = 'ordinary'): Promise<Turn> {
    this.isInDemand ||= priority !== 'background';
    await this.take(priority === 'urgent');
    try {
      const thread = this.thread ?? (await this.start());
      return {
        run: (statement) => thread.send(statement).catch((failure) => this.report(failure)),
        end: () => void thread.idle().then(() => this.pass()),
      };
    } catch (error) {
      this.pass();
      throw error;
    }
  }

  /** Waits, for at most `ms`, until others have stopped asking. A search of several statements then waits only once. */
  async lull(ms: number): Promise<void> {
    for (const end = performance.now() + ms; this.isInDemand && performance.now() < end; ) {
      this.isInDemand = this.taken;
      await sleep(LULL_MS);
    }
  }

  async close(): Promise<void> {
    await this.take(false);
    await this.thread?.close();
    this.refusal = { message: 'The embedded database is closed.', at: 0, pause: Number.POSITIVE_INFINITY };
    this.pass();
  }

  private async take(urgent: boolean): Promise<void> {
    if (this.taken)
      await new Promise<void>((resolve) => (urgent ? this.urgent : this.ordinary).push(resolve));
    this.taken = true;
  }

  private pass(): void {
    const next = this.urgent.shift() ?? this.ordinary.shift();
    if (next) next();
    else this.taken = false;
  }

  private async start(): Promise<Thread> {
    if (await this.mayStart()) {
      const thread = new Thread(this.path);
      void thread.ended.then((crash) => {
        this.thread = undefined;
        if (crash) this.log(crash);
      });
      try {
        await thread.started;
        this.thread = thread;
        this.refusal = undefined;
        return thread;
      } catch (error) {
        const pause = Math.min(2 * (this.refusal?.pause ?? 0) || FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
        this.refusal = { message: (error as Error).message, at: performance.now(), pause };
      }
    }
    // As from a server that is starting up, which has run nothing.
    throw errorOf({ code: '57P03', severity: 'FATAL', message: this.refusal?.message ?? '' });
  }

  /** A start costs about a second of CPU, so one that failed is not repeated at once, nor on a disk that is still full. */
  private async mayStart(): Promise<boolean> {
    if (!this.refusal) return true;
    if (performance.now() < this.refusal.at + this.refusal.pause) return false;
    const { bavail, bsize } = await statfs(dirname(this.path));
    return bavail * bsize >= WAL_FILE_BYTES;
  }

  private report(failure: Failure): never {
    if (failure.code === DISK_FULL) this.log(failure.message, true);
    throw failure;
  }

  private log(reason: string, diskFull = /No space left|quota exceeded/i.test(reason)): void {
    this.logger.error(
      { code: diskFull ? DISK_FULL : INTERNAL_ERROR, reason },
      diskFull ? 'the disk of the embedded database is full' : 'the embedded database stopped',
    );
  }
}
