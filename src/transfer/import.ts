import { sql } from 'drizzle-orm';
import { beginImport, finishImport, joinImport } from '../catalog/history/imports.js';
import type { Database } from '../db/database.js';
import { importCategories } from './import-categories.js';
import { importShops } from './import-shops.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { type RunOptions, runWork, type Work } from './run.js';
import { saveReading } from './sources.js';
import { warningsAbout } from './warnings.js';

/** Imports the file, and fills in the report. */
export async function runImport(
  database: Database,
  plan: ImportPlan,
  report: Report,
  options: RunOptions,
): Promise<void> {
  const { progress, author } = options;
  const { dryRun = false } = plan.options;
  const isRecorded = !dryRun && plan.kind !== 'categories';
  const origin = { source: plan.source ?? '', file: plan.fileName, startedBy: author };
  let id: string | undefined;

  const work: Work = {
    name: 'import',
    dryRun,
    async enter(tx) {
      // These changes are not edits.
      await tx.execute(sql`select set_config('breakwater.importing', 'on', true)`);
      if (id !== undefined) await joinImport(tx, id);
      else if (isRecorded) id = await beginImport(tx, origin);
    },
    async run(steps) {
      if (plan.kind === 'categories') await steps.write((tx) => importCategories(tx, plan, report));
      else await importShops(steps, plan, report, progress);
      report.warnings.push(...plan.warnings, ...warningsAbout(plan, report));
      if (plan.kind === 'feed' && !dryRun && report.imported > 0)
        await steps.write((tx) => saveReading(tx, origin.source, plan.reading));
      const recorded = id;
      if (recorded !== undefined && (await steps.write((tx) => finishImport(tx, recorded))))
        report.importId = recorded;
    },
    importId: () => id,
    afterPart: () =>
      `Part of the file may have been imported. Import it again to finish${id === undefined ? '' : `, or undo import ${id}`}.`,
  };
  await runWork(database, work, options);
}
