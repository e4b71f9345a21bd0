import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { type BreakwaterError, unavailable } from '../../base/errors.js';
import type { Logger } from '../../base/log.js';
import type { Cache } from '../../cache/index.js';
import type { Database } from '../../db/database.js';
import { type Loan, lend } from '../../db/lending.js';
import type { ExportOptions } from '../export.js';
import type { ImportOptions } from '../plan.js';
import type { RunOptions, Stake } from '../run.js';
import type { JobFailure, JobProgress } from '../summary-types.js';

/** Always the built file, since Node cannot load TypeScript when this module is run from its source. */
const CHILD = new URL('../../../dist/transfer/jobs/child.js', import.meta.url);
const HEAP_MB = 512;
const STDERR_KEPT = 4000;

/** Who asked for a write. */
export type Asker = Pick<RunOptions, 'author' | 'keyId'>;

/** Work that a node gives to a process of its own. A `mapping` and an `import` come with a file. */
export type Job =
  | { kind: 'mapping'; options: ImportOptions }
  | { kind: 'import'; options: ImportOptions; asker: Asker }
  | { kind: 'undo'; importId: string; asker: Asker }
  | { kind: 'export'; options: ExportOptions };

/** The first message to that process. */
export type Order = { job: Job; loan: Loan };

/** A result is JSON text, so that the node has nothing to parse. */
export type Outcome = { result: string } | { failure: JobFailure };

/** What it tells the node. An export's data comes on standard output. */
export type News = { progress?: JobProgress; stake?: Stake; outcome?: Outcome };

export interface JobContext {
  /** The descriptor of its file. */
  file?: number | undefined;
  /** Ends it at once. The reason is a `BreakwaterError`. */
  signal: AbortSignal;
  /** Ends an import too, and takes back what it has committed by then. */
  cancel?: AbortSignal;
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
    readonly database: Database,
    readonly cache: Cache,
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

  private async inTurn(earlier: Promise<void>, job: Job, context: JobContext): Promise<Outcome> {
    const { cancel = context.signal } = context;
    const signal = AbortSignal.any([context.signal, cancel]);
    if (!signal.aborted) await Promise.race([earlier, once(signal, 'abort')]);
    const heard: News = {};
    const outcome = await this.inChild(job, { ...context, signal }, heard);
    const { importId } = heard.stake ?? {};
    if (!importId || 'result' in outcome || job.kind !== 'import' || !context.cancel?.aborted) return outcome;
    const undone = await this.inChild({ kind: 'undo', importId, asker: job.asker }, context);
    // On a server, the import is found only if its commit had begun.
    if ('failure' in undone && undone.failure.extensions.code !== 'NOT_FOUND') return outcome;
    return cutOff(cancel.reason, { isWritten: false, sentence: 'What it had written was undone.' });
  }

  private async inChild(job: Job, context: JobContext, heard: News = {}): Promise<Outcome> {
    const { file, signal, onProgress, onOutput } = context;
    if (signal.aborted) return cutOff(signal.reason, undefined);
    const child = fork(CHILD, {
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
      serialization: 'advanced',
      stdio: ['ignore', onOutput ? 'pipe' : 'ignore', 'pipe', 'ipc', file ?? 'ignore'],
    });
    let stderr = '';
    child.on('message', (news: News) => {
      if (news.progress) onProgress?.(news.progress);
      else Object.assign(heard, news);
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
