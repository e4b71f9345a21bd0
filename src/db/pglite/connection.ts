import type { Logger } from '../../base/log.js';
import { errorOf, type Failure, type Result, type Statement } from './messages.js';
import { Thread } from './thread.js';

/** Between attempts to start, which on a full disk can go on failing. */
const RESTART_PAUSE_MS = 1000;
const DISK_FULL = '53100';
const INTERNAL_ERROR = 'XX000';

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
  private thread: Thread | undefined;
  private refusal: { message: string; until: number } | undefined;

  constructor(
    private readonly path: string,
    private readonly logger: Logger,
  ) {}

  async turn(urgent = false): Promise<Turn> {
    await this.take(urgent);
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

  async close(): Promise<void> {
    await this.take(false);
    await this.thread?.close();
    this.refusal = { message: 'The embedded database is closed.', until: Number.POSITIVE_INFINITY };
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
    if (!this.refusal || performance.now() > this.refusal.until) {
      const thread = new Thread(this.path);
      void thread.ended.then((crash) => {
        this.thread = undefined;
        if (crash) this.log(crash);
      });
      try {
        await thread.started;
        this.thread = thread;
        return thread;
      } catch (error) {
        this.refusal = { message: (error as Error).message, until: performance.now() + RESTART_PAUSE_MS };
      }
    }
    // As from a server that is starting up, which has run nothing.
    throw errorOf({ code: '57P03', severity: 'FATAL', message: this.refusal.message });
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
