import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { type BreakwaterError, unavailable } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import type { Cache } from '../../cache/index.js';
import { type Database, withConnection } from '../../db/database.js';
import { lend } from '../../db/lending.js';
import type { Stake } from '../run.js';
import { listSources } from '../sources.js';
import type { JobProgress } from '../summary-types.js';
import type { Job, News, Order, Outcome } from './messages.js';

/** Always the built file, since Node cannot load TypeScript when this module is run from its source. */
const CHILD = new URL('../../../dist/transfer/jobs/child.js', import.meta.url);
const HEAP_MB = 512;
const STDERR_KEPT = 4000;

export interface JobContext {
  /** The descriptor of its file. */
  file?: number | undefined;
  /** Ends it at once. The reason is a `BreakwaterError`. */
  signal: AbortSignal;
  onProgress?(progress: JobProgress): void;
  /** Is given an export's data. */
  onOutput?(output: Readable): void;
}

/**
 * Runs each job in a process of its own. There it cannot hold up the node's event loop, and a file
 * that needs too much memory ends only that process.
 */
export class JobRunner {
  private lastImport: Promise<void> = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly cache: Cache,
    private readonly logger: Logger,
  ) {}

  /** When it resolves, every node serves what the job wrote. */
  run(job: Job, context: JobContext): Promise<Outcome> {
    if (job.kind === 'mapping' || job.kind === 'export') return this.inChild(job, context);
    // They take turns: a server's lock would see to that, but slices hold none.
    const earlier = this.lastImport;
    const outcome = this.inTurn(earlier, job, context);
    this.lastImport = Promise.allSettled([earlier, outcome]).then(() => {});
    return outcome;
  }

  async sources(): Promise<string[]> {
    return withConnection(this.database, listSources, this.cache.tuning.deadline).catch((error) => {
      throw unavailable('The database did not answer.', error);
    });
  }

  private async inTurn(earlier: Promise<void>, job: Job, context: JobContext): Promise<Outcome> {
    const { signal } = context;
    if (!signal.aborted) await Promise.race([earlier, once(signal, 'abort')]);
    return this.inChild(job, context);
  }

  private async inChild(job: Job, { file, signal, onProgress, onOutput }: JobContext): Promise<Outcome> {
    if (signal.aborted) return cutOff(signal.reason, undefined);
    const child = fork(CHILD, {
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
      serialization: 'advanced',
      stdio: ['ignore', onOutput ? 'pipe' : 'ignore', 'pipe', 'ipc', file ?? 'ignore'],
    });
    const heard: News = {};
    let stderr = '';
    child.on('message', (news: News) => {
      if (news.progress) onProgress?.(news.progress);
      heard.stake = news.stake ?? heard.stake;
      heard.outcome ??= news.outcome;
    });
    child.stderr?.on('data', (text) => {
      if (stderr.length < STDERR_KEPT) stderr += text;
    });
    if (child.stdout) onOutput?.(child.stdout);
    const kill = (): void => {
      child.kill('SIGKILL');
      // It has not closed while any of this is unread.
      child.stdout?.destroy();
    };
    signal.addEventListener('abort', kill);
    const closed = once(child, 'close').finally(() => signal.removeEventListener('abort', kill));
    child.send?.({ job, loan: lend(this.database, child) } satisfies Order, () => {});
    const [code, signalName] = await closed;

    if (heard.stake?.isWritten) await this.cache.settle();
    // An export that was stopped has lost the end of its data, whatever its process said.
    if (heard.outcome && !(signal.aborted && onOutput)) return heard.outcome;
    if (signal.aborted) return cutOff(signal.reason, heard.stake);
    this.logger.error({ job: job.kind, code, signal: signalName, stderr }, 'a transfer ended unexpectedly');
    const cause = /heap out of memory/.test(stderr)
      ? `This needs more than the ${HEAP_MB} MB of memory that it may use here. The command has no such limit.`
      : 'The process that did the work ended unexpectedly.';
    return cutOff(unavailable(cause), heard.stake);
  }
}

function cutOff(cause: BreakwaterError, stake: Stake | undefined): Outcome {
  const message = `${cause.message} ${stake?.sentence ?? 'Nothing was written.'}`;
  return { failure: { message, extensions: { code: stake?.isWritten ? 'OUTCOME_UNKNOWN' : cause.code } } };
}
