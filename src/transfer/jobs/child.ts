import { BreakwaterError } from '../../base/errors.js';
import type { Database } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import { borrow } from '../../db/lending.js';
import { runExport } from '../export.js';
import { runImport } from '../import.js';
import { planImport } from '../plan.js';
import { OptionError, Report } from '../report.js';
import { type RunOptions, runUndo } from '../run.js';
import { mappingSummary, reportSummary } from '../summaries.js';
import type { JobFailure, JobProgress } from '../summary-types.js';
import type { Job, News, Order } from './job-runner.js';

// The program that runs one job for a node.

/** The node passes it after the channel for messages. */
const FILE = '/dev/fd/4';
/** Of each action. */
const CHANGES_LISTED = 100;

const tell = (news: News): unknown => process.send?.(news);

let last: JobProgress | undefined;

function progress(step: string, exact: number): void {
  const fraction = Math.floor(exact * 100) / 100;
  if (step === last?.step && fraction === last.fraction) return;
  last = { step, fraction };
  tell({ progress: last });
}

async function perform(job: Job, database: Database): Promise<object> {
  const running: RunOptions = { progress, isSliced: database.embedded, onStake: (stake) => tell({ stake }) };
  switch (job.kind) {
    case 'mapping':
      return { mapping: await mappingSummary(FILE, job.options, database) };
    case 'import': {
      const plan = await planImport(FILE, job.options, database);
      const report = new Report(undefined, CHANGES_LISTED);
      await runImport(database, plan, report, { ...running, ...job.asker });
      return { report: reportSummary(plan, report, ({ fact }) => fact) };
    }
    case 'undo':
      return { report: await runUndo(database, { importId: job.importId }, { ...running, ...job.asker }) };
    case 'export':
      await runExport(database, job.options, process.stdout);
      await new Promise((flushed) => process.stdout.write('', flushed));
      return {};
  }
}

function failureOf(error: unknown): JobFailure {
  if (error instanceof OptionError) {
    const { fact, option, choices } = error.remark;
    return { message: fact, extensions: { ...error.extensions, option, choices } };
  }
  if (error instanceof BreakwaterError) return { message: error.message, extensions: error.extensions };
  return { message: `It failed: ${describeError(error)}`, extensions: { code: 'UNAVAILABLE' } };
}

// A terminal or a service manager signals all of a node's processes. It is for the node to end this one.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.exit(1));
process.once('message', async ({ job, loan }: Order) => {
  const outcome = await borrow(loan)
    .then((database) => perform(job, database))
    .then(
      (result) => ({ result: JSON.stringify(result) }),
      (error) => ({ failure: failureOf(error) }),
    );
  process.send?.({ outcome } satisfies News, () => process.exit());
});
