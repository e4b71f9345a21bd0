import { waitOutLease } from '../cache/index.js';
import { listImports } from '../catalog/history/imports.js';
import type { UndoTarget } from '../catalog/history/undo.js';
import { checkId } from '../catalog/validation.js';
import { withConnection } from '../db/database.js';
import { runUndo } from '../transfer/run.js';
import { withDatabase } from './database.js';
import { printable } from './printable.js';
import { progressBar } from './progress.js';
import type { Settings } from './settings.js';

const IMPORTS_LISTED = 100;

export async function printImports(settings: Settings): Promise<void> {
  const imports = await withDatabase(settings, (database) =>
    withConnection(database, (db) => listImports(db, IMPORTS_LISTED)),
  );
  const lines = imports.map(({ id, at, file, source, startedBy, created, updated, deleted, undoneAt }) =>
    [
      `${id}`.padEnd(4),
      at.toISOString().replace(/\.\d+/, ''),
      `${JSON.stringify(file)}${source && ` into ${JSON.stringify(source)}`} by ${JSON.stringify(startedBy)}:`,
      `${created} created, ${updated} updated, ${deleted} deleted${undoneAt ? ' (undone)' : ''}`,
    ].join(' '),
  );
  process.stdout.write(printable(lines.join('\n') || 'The history has no imports.'));
}

export async function undo(
  settings: Settings,
  target: UndoTarget,
  { json }: { json?: boolean },
): Promise<void> {
  Object.values(target).forEach(checkId);
  const bar = progressBar(1, 'Opening');
  const report = await withDatabase(settings, (database) =>
    runUndo(database, target, { progress: (step, done) => bar.update(done, { step }) }),
  ).finally(() => bar.stop());
  if (settings.DATABASE_URL) await waitOutLease();

  const { removed, reverted, restored, kept, keptShops, keptCategories } = report;
  const lines = [
    `${removed} removed, ${reverted} changed back, ${restored} restored, ${kept} left because they have changed since.`,
    ...keptShops.map(({ id, name }) => `  ${JSON.stringify(name)} (id ${id})`),
    ...(kept > keptShops.length ? [`  … and ${kept - keptShops.length} more`] : []),
    ...(keptCategories > 0
      ? [`Categories left because they are in use or have changed since: ${keptCategories}.`]
      : []),
  ];
  process.stdout.write(json ? `${JSON.stringify(report)}\n` : printable(lines.join('\n')));
}
