import { runImport } from '../transfer/import.js';
import { type ImportOptions, type ImportPlan, planImport } from '../transfer/plan.js';
import { type NoteKind, Report } from '../transfer/report.js';
import { withDatabase } from './database.js';
import { progressBar } from './progress.js';
import type { Settings } from './settings.js';

/** Every rejected record is printed. Of other notes a few show the pattern. */
const NOTES_PRINTED = 20;
const EXIT_SOME_REJECTED = 2;

const NOTE_TITLES: Record<NoteKind, string> = {
  rejected: 'rejected',
  misfit: 'kept in attributes',
  twin: 'imported as a separate shop',
  editKept: 'edit kept',
  editReplaced: 'edit replaced',
};

/** With `--json` the report has standard output to itself. */
export async function importFile(
  settings: Settings,
  path: string,
  options: ImportOptions & { json?: boolean },
): Promise<void> {
  const print = (text: string): boolean =>
    (options.json ? process.stderr : process.stdout).write(`${printable(text)}\n`);
  const plan = await planImport(path, options);
  print(describePlan(plan));

  const bar = progressBar(1, 'Opening');
  const report = new Report(({ kind, line, reason }, count) => {
    if (kind !== 'rejected' && count > NOTES_PRINTED) return;
    const clearBar = process.stderr.isTTY ? '\r\x1b[K' : '';
    process.stderr.write(
      `${clearBar}${plan.file.unit} ${line}, ${NOTE_TITLES[kind]}: ${printable(reason)}\n`,
    );
  });
  try {
    await withDatabase(settings, (database) =>
      runImport(database, plan, report, (step, done) => bar.update(done, { step })),
    );
  } finally {
    bar.stop();
  }

  if (options.json) process.stdout.write(`${JSON.stringify(toJson(plan, report))}\n`);
  else print(describeReport(plan, report));
  if (report.counts.rejected > 0) process.exitCode = EXIT_SOME_REJECTED;
}

/** A file's text must not be able to steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');
}

function mappedColumns({ mapping }: ImportPlan): [field: string, columns: string][] {
  return Array.from(mapping.fields, ([field, paths]) => [
    field,
    paths.map((path) => path.join('.')).join(' or '),
  ]);
}

function describePlan(plan: ImportPlan): string {
  const { file, mapping, source } = plan;
  if (mapping.layout === 'categories')
    return `Reading ${file.format} as categories: id, name, icon and sort.`;
  const into = source === undefined ? '' : ` into the source ${JSON.stringify(source)}`;
  if (mapping.layout === 'export') return `Reading ${file.format} as a Breakwater export${into}.`;

  const mapped = new Set([...mapping.fields.values()].flat().map(([name]) => name));
  const others = file.columns.filter((path) => path.length === 1 && !mapped.has(path[0])).flat();
  const shown = others.length > 30 ? [...others.slice(0, 30), `and ${others.length - 30} more`] : others;
  const rows = [...mappedColumns(plan), ...(others.length > 0 ? [['attributes', shown.join(', ')]] : [])];
  const layout = mapping.layout === 'plain' ? '' : ` in the ${mapping.layout} layout`;
  return `Reading ${file.format}${layout}${into}.\n${rows.map(([field = '', from]) => `  ${field.padEnd(12)} <- ${from}\n`).join('')}`;
}

function describeReport({ options }: ImportPlan, report: Report): string {
  const { created, updated, unchanged, missing, deleted, categoriesCreated, counts } = report;
  const extras = [
    deleted > 0 && `Deleted: ${deleted}.`,
    categoriesCreated > 0 && `New categories: ${categoriesCreated}.`,
    counts.misfit > 0 && `Values kept in attributes because they do not fit their field: ${counts.misfit}.`,
    counts.twin > 0 && `Records with the name and location of an earlier one: ${counts.twin}.`,
    counts.editKept + counts.editReplaced > 0 &&
      `Edited records: ${counts.editKept} kept their edits, ${counts.editReplaced} lost one to the file.`,
    options.dryRun && 'This was a dry run: nothing was written.',
  ];
  const totals = `${created} created, ${updated} updated, ${unchanged} unchanged, ${missing} missing, ${counts.rejected} rejected.`;
  return [totals, ...extras.filter(Boolean)].join('\n');
}

function toJson(plan: ImportPlan, report: Report): object {
  const { created, updated, unchanged, missing, deleted, categoriesCreated, counts, notes } = report;
  return {
    ...{ created, updated, unchanged, missing, rejected: counts.rejected, deleted, categoriesCreated },
    dryRun: plan.options.dryRun ?? false,
    source: plan.source ?? null,
    layout: plan.mapping.layout,
    mapping: Object.fromEntries(mappedColumns(plan)),
    noteCounts: counts,
    notes,
  };
}
