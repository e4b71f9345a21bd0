import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError, badInput, overloaded, unavailable } from '../../base/errors.js';
import type { Key } from '../../catalog/keys.js';
import { checkId } from '../../catalog/validation.js';
import { type Db, withConnection } from '../../db/database.js';
import { isStaff } from '../../graphql/access.js';
import type { Asker, Job, JobContext, JobRunner, Outcome } from '../../transfer/jobs/job-runner.js';
import { keyRevoked } from '../../transfer/run.js';
import { listSources } from '../../transfer/sources.js';
import type { TransferInfo } from '../../transfer/summary-types.js';
import type { Gate } from '../limits/gate.js';
import { JSON_TYPE, refuse, reply, statusOf } from '../reply.js';
import { answerWithExport, endLines, progressLines, type Run } from './answers.js';
import { exportOptionsIn, idIn, importOptionsIn } from './parameters.js';
import { cancelRunning, listRunning, showWhileRunning } from './running-imports.js';
import { receiveFile, stayOpenForFile } from './upload.js';

/** On one node, from the first byte of a file to the end of its job. Each may take a process and a file's room. */
const MAX_TRANSFERS = 4;
/** A compressed upload may expand to this many times the size limit. */
const EXPANSION = 3;
/** How often work that waits or runs is checked for a revoked key. */
const KEY_CHECK_MS = 1000;
const STOPPING = 'The node is shutting down.';

const METHODS = new Map([
  ['/transfer', 'GET'],
  ['/transfer/mapping', 'POST'],
  ['/transfer/preview', 'POST'],
  ['/transfer/import', 'POST'],
  ['/transfer/running', 'GET'],
  ['/transfer/cancel', 'POST'],
  ['/transfer/undo', 'POST'],
  ['/transfer/export', 'GET'],
]);

/** Import, undo and export for staff. Each request may reach another node. */
export class TransferRoutes {
  private readonly running = new Map<AbortController, Promise<void>>();
  private isDraining = false;

  constructor(
    private readonly jobs: JobRunner,
    private readonly gate: Gate,
    private readonly maxBytes: number,
  ) {}

  has(path: string): boolean {
    return METHODS.has(path);
  }

  async handle(path: string, req: IncomingMessage, res: ServerResponse): Promise<void> {
    const method = METHODS.get(path) as string;
    stayOpenForFile(req, res);
    if (req.method !== method)
      return refuse(res.setHeader('allow', method), 405, badInput(`${path} takes only ${method}.`));
    const viewer = await this.gate.require(req, res, 'EDITOR');
    if (!viewer) return;
    try {
      const query = new URLSearchParams(req.url?.slice(path.length));
      const answer = await this.answerWithoutJob(path, query);
      if (answer) return reply(res, 200, JSON_TYPE, JSON.stringify(answer));
      // The settings' tokens have no id, and cannot be revoked.
      const asker = { author: viewer.name, keyId: (viewer as Partial<Key>).id?.toString() };
      await this.admit(this.jobFor(path, query, asker), req, res);
    } catch (error) {
      if (!(error instanceof BreakwaterError)) throw error;
      refuse(res, statusOf(error), error);
    }
  }

  /** Refuses new transfers, and after `graceMs` ends those that still run. */
  async drain(graceMs: number): Promise<void> {
    this.isDraining = true;
    const cutOff = setTimeout(() => {
      for (const stop of this.running.keys()) stop.abort(unavailable(STOPPING));
    }, graceMs);
    await Promise.allSettled(this.running.values());
    clearTimeout(cutOff);
  }

  private async answerWithoutJob(path: string, query: URLSearchParams): Promise<object | undefined> {
    const ask = <T>(work: (db: Db) => Promise<T>): Promise<T> =>
      withConnection(this.jobs.database, work, this.jobs.cache.tuning.deadline).catch((error) => {
        throw error instanceof BreakwaterError ? error : unavailable('The database did not answer.', error);
      });
    if (path === '/transfer')
      return { maxBytes: this.maxBytes, sources: await ask(listSources) } satisfies TransferInfo;
    if (path === '/transfer/running') return { imports: await ask(listRunning) };
    return path === '/transfer/cancel' ? ask((db) => cancelRunning(db, idIn(query))) : undefined;
  }

  private jobFor(path: string, query: URLSearchParams, asker: Asker): Job {
    if (path === '/transfer/export') return { kind: 'export', options: exportOptionsIn(query) };
    if (path === '/transfer/undo') return { kind: 'undo', importId: checkId(idIn(query)), asker };
    const options = { ...importOptionsIn(query), maxExpandedBytes: this.maxBytes * EXPANSION };
    if (path === '/transfer/mapping') return { kind: 'mapping', options };
    return { kind: 'import', options: { ...options, dryRun: path === '/transfer/preview' }, asker };
  }

  private admit(job: Job, req: IncomingMessage, res: ServerResponse): Promise<void> {
    if (this.isDraining) throw unavailable(STOPPING);
    if (this.running.size >= MAX_TRANSFERS)
      throw overloaded(`This node is busy with ${MAX_TRANSFERS} imports and exports. Try again shortly.`);
    const stop = new AbortController();
    // A write runs to its end, so that a closed laptop does not leave half of one.
    const onLeft = (): unknown => isWrite(job) || stop.abort(unavailable('The client has left.'));
    if (res.destroyed) onLeft();
    res.on('close', onLeft);
    const done = this.run(job, stop, req, res).finally(() => this.running.delete(stop));
    this.running.set(stop, done);
    return done;
  }

  private async run(
    job: Job,
    stop: AbortController,
    req: IncomingMessage,
    res: ServerResponse,
  ): Promise<void> {
    const { signal } = stop;
    const file =
      job.kind === 'undo' || job.kind === 'export' ? undefined : await receiveFile(req, this.maxBytes);
    const authorize = async (): Promise<void> => {
      if (!signal.aborted && !isStaff((await this.gate.admit(req, performance.now())).viewer))
        stop.abort(keyRevoked());
      signal.throwIfAborted();
    };
    // This only ends the work early. A write checks its key as it commits, and a read before it gives any data.
    const watch = setInterval(() => authorize().catch(() => {}), KEY_CHECK_MS);
    try {
      await authorize();
      if (job.kind === 'export')
        return await answerWithExport(res, job.options, authorize, (listeners) =>
          this.jobs.run(job, { ...listeners, signal }),
        );
      const outcome = await this.runInLines(job, res, { signal, file: file?.fd });
      const refusal = ({ message, extensions }: BreakwaterError): Outcome => ({
        failure: { message, extensions },
      });
      endLines(res, isWrite(job) ? outcome : await authorize().then(() => outcome, refusal));
    } finally {
      clearInterval(watch);
      await file?.close();
    }
  }

  private runInLines(job: Job, res: ServerResponse, context: JobContext): Promise<Outcome> {
    if (job.kind !== 'import' || !isWrite(job))
      return progressLines(res, (listeners) => this.jobs.run(job, { ...context, ...listeners }));
    const { name: file = '', source = null } = job.options;
    const about = { file, source, startedBy: job.asker.author ?? '' };
    return showWhileRunning(this.jobs.database, about, ({ id, cancel, onProgress: show }) => {
      const run: Run = ({ onProgress: tell }) =>
        this.jobs.run(job, {
          ...context,
          cancel,
          onProgress: (progress) => [tell?.(progress), show(progress)],
        });
      return progressLines(res, run, id);
    });
  }
}

function isWrite(job: Job): boolean {
  return job.kind === 'undo' || (job.kind === 'import' && !job.options.dryRun);
}
