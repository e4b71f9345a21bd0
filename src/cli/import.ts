import { type FileHandle, writeFile } from 'node:fs/promises';
import { badInput } from '../base/errors.js';
import { namelessFile } from '../base/nameless-file.js';
import { waitOutLease } from '../cache/index.js';
import type { Database } from '../db/database.js';
import { runImport } from '../transfer/import.js';
import { type ImportOptions, type ImportPlan, planImport } from '../transfer/plan.js';
import { type NoteKind, Report, withAdvice } from '../transfer/report.js';
import { reportSummary } from '../transfer/summaries.js';
import { withDatabase } from './database.js';
import { describeChanges, describePlan, describeReport } from './import-report.js';
import { printable } from './printable.js';
import { progressBar } from './progress.js';
import type { Settings } from './settings.js';
import { tuneV8 } from './tune-v8.js';

/** Every rejected record is printed. Of other notes a few show the pattern. */
const NOTES_PRINTED = 20;
const EXIT_SOME_REJECTED = 2;

const NOTE_TITLES: Record<NoteKind, string> = {
  rejected: 'rejected',
  misfit: 'kept in attributes',
  twin: 'imported as a separate shop',
  editKept: 'edit kept',
  editReplaced: 'edit replaced',
  positionKept: 'position kept',
  outdated: 'not applied',
  keptHidden: 'hidden again',
  keptDeleted: 'left out',
  restored: 'restored',
};

/** With `--json` the report has standard output to itself. */
export async function importFile(
  settings: Settings,
  path: string,
  options: ImportOptions & { json?: boolean },
): Promise<void> {
  const print = (text: string): boolean =>
    (options.json ? process.stderr : process.stdout).write(printable(text));
  tuneV8();
  const input = path === '-' ? await storeInput(options) : undefined;
  const [plan, report] = await withDatabase(settings, async (database) => {
    const named = input ? { ...options, name: 'standard input' } : options;
    const planned = await planImport(input ? `/dev/fd/${input.fd}` : path, named, database);
    print(describePlan(planned));
    return [planned, await runWithProgress(database, planned)] as const;
  }).finally(() => input?.close());

  // An unchanged file waits too: it may be the retry of an import that committed.
  if (settings.DATABASE_URL && !options.dryRun) await waitOutLease();

  for (const [kind, count] of Object.entries(report.counts) as [NoteKind, number][]) {
    if (kind !== 'rejected' && count > NOTES_PRINTED)
      process.stderr.write(`… and ${count - NOTES_PRINTED} more, ${NOTE_TITLES[kind]}\n`);
  }
  if (options.json) process.stdout.write(`${JSON.stringify(reportSummary(plan, report, withAdvice))}\n`);
  else print([...describeChanges(plan, report), describeReport(plan, report)].join('\n'));
  for (const warning of report.warnings) process.stderr.write(printable(`Warning: ${withAdvice(warning)}`));
  if (report.counts.rejected > 0) process.exitCode = EXIT_SOME_REJECTED;
}

async function runWithProgress(database: Database, plan: ImportPlan): Promise<Report> {
  const bar = progressBar(1, 'Opening');
  const report = new Report(({ kind, line, reason }, count) => {
    if (kind === 'rejected' || count <= NOTES_PRINTED)
      bar.printAbove(printable(`${plan.file.unit} ${line}, ${NOTE_TITLES[kind]}: ${reason}`));
  });
  try {
    await runImport(database, plan, report, { progress: (step, done) => bar.update(done, { step }) });
    return report;
  } finally {
    bar.stop();
  }
}

/** A file is read more than once, which a pipe cannot be. */
async function storeInput({ source }: ImportOptions): Promise<FileHandle> {
  // A default would let two unrelated feeds overwrite each other's shops.
  if (source === undefined)
    throw badInput('Standard input has no name to call its source by. Give --source.');
  const file = await namelessFile();
  await writeFile(file, process.stdin);
  return file;
}
