import { undoImportStep } from '../catalog/history/undo-import.js';
import type { Database } from '../db/database.js';
import { type RunOptions, runWork } from './run.js';
import { SLICE_ROWS, type Steps } from './store/steps.js';
import type { UndoReport } from './summary-types.js';

const KEPT_LISTED = 1000;

export async function runUndo(
  database: Database,
  importId: string,
  options: RunOptions,
): Promise<UndoReport> {
  const report: UndoReport = { removed: 0, reverted: 0, restored: 0, kept: 0, keptShops: [] };
  async function run({ write, isSliced }: Steps): Promise<boolean> {
    const size = isSliced ? SLICE_ROWS.written : undefined;
    for (;;) {
      const step = await write((tx) => undoImportStep(tx, importId, { author: options.author, size }));
      for (const total of ['removed', 'reverted', 'restored'] as const) report[total] += step[total];
      for (const { id, name } of step.kept)
        if (++report.kept <= KEPT_LISTED) report.keptShops.push({ id, name });
      options.progress('Undoing', step.progress);
      if (step.done) return true;
    }
  }
  const afterPart = (): string => 'Part of the import may have been undone. Undo it again to finish.';
  await runWork(database, { name: 'undo', dryRun: false, run, afterPart }, options);
  return report;
}
