import { Undo, type UndoTarget } from '../catalog/history/undo.js';
import { STEP_SHOPS } from '../catalog/long-writes.js';
import type { Database } from '../db/database.js';
import { type RunOptions, runWork } from './run.js';
import type { Steps } from './store/steps.js';
import type { UndoReport } from './summary-types.js';

export async function runUndo(
  database: Database,
  target: UndoTarget,
  options: RunOptions,
): Promise<UndoReport> {
  const undo = new Undo(target, options.author);
  async function run({ write, isSliced }: Steps): Promise<boolean> {
    for (let isDone = false; !isDone; options.progress('Undoing', undo.progress))
      isDone = await write((tx) => undo.step(tx, isSliced ? STEP_SHOPS.embedded : STEP_SHOPS.server));
    return true;
  }
  const afterPart = (): string => 'Part of the import may have been undone. Undo it again to finish.';
  await runWork(database, { name: 'undo', dryRun: false, run, afterPart }, options);
  return undo.totals;
}
