import { sql } from 'drizzle-orm';
import { beginImport, finishImport, joinImport } from '../catalog/history/imports.js';
import type { Database } from '../db/database.js';
import { importCategories } from './import-categories.js';
import { importShops } from './import-shops.js';
import type { ImportPlan } from './plan.js';
import { Report } from './report.js';
import { type RunOptions, runWork, type Work } from './run.js';
import { warningsAbout } from './warnings.js';

/** Imports the file, and fills in the report. */
export async function runImport(
  database: Database,
  plan: ImportPlan,
  report: Report,
  options: RunOptions,
): Promise<void> {
  // Slices cannot be rolled back, so a dry run first finds what is wrong with the file.
  if (options.isSliced && !plan.options.dryRun) {
    const dryPlan = { ...plan, options: { ...plan.options, dryRun: true } };
    const trial = new Report(undefined, 0);
    await runImport(database, dryPlan, trial, {
      ...options,
      progress: (step, fraction) => options.progress(`Checking: ${step.toLowerCase()}`, fraction),
    });
    if (trial.changesNothing) return void Object.assign(report, trial);
  }
  await runWork(database, importing(plan, report, options), options);
}

function importing(plan: ImportPlan, report: Report, { progress, author }: RunOptions): Work {
  const { dryRun = false } = plan.options;
  const isRecorded = !dryRun && plan.kind !== 'categories';
  const origin = { source: plan.source ?? '', file: plan.fileName, startedBy: author };
  let id: string | undefined;

  return {
    name: 'import',
    dryRun,
    async enter(tx) {
      // These changes are not edits.
      await tx.execute(sql`select set_config('breakwater.importing', 'on', true)`);
      if (id !== undefined) await joinImport(tx, id);
      else if (isRecorded) id = await beginImport(tx, origin);
    },
    async run(steps) {
      await (plan.kind === 'categories' ? importCategories : importShops)(steps, plan, report, progress);
      report.warnings.push(...plan.warnings, ...warningsAbout(plan, report));
      // A file that gave nothing does not cost the samples their place.
      if (report.imported + report.deleted === 0) {
        report.samplesRemoved = report.categoriesCreated = 0;
        return false;
      }
      const recorded = id;
      if (recorded !== undefined && (await steps.write((tx) => finishImport(tx, recorded))))
        report.importId = recorded;
      return true;
    },
    afterPart: () =>
      `Part of the file may have been imported. Import it again to finish${id === undefined ? '' : `, or undo import ${id}`}.`,
  };
}
