import { sql, TransactionRollbackError } from 'drizzle-orm';
import { BreakwaterError } from '../base/errors.js';
import { waitOutLease } from '../cache/index.js';
import { type Database, withConnection } from '../db/database.js';
import { describeError, outageOf, sqlState } from '../db/errors.js';
import { importCategories } from './import-categories.js';
import { importShops, type Progress } from './import-shops.js';
import type { ImportPlan } from './plan.js';
import type { Report } from './report.js';
import { warningsAbout } from './warnings.js';

const UNIQUE_VIOLATION = '23505';

/** Runs an import in one transaction. When it returns, every node serves the new data. */
export async function runImport(
  database: Database,
  plan: ImportPlan,
  report: Report,
  progress: Progress,
): Promise<void> {
  let committing = false;
  try {
    await withConnection(database, (db) =>
      db.transaction(
        async (tx) => {
          // Two imports at once would each miss the shops that the other adds.
          await tx.execute(sql`select pg_advisory_xact_lock(hashtext('breakwater.import'))`);
          // These changes are not edits, and compiling these one-off statements costs more than it saves.
          await tx.execute(sql`select set_config('breakwater.importing', 'on', true), set_config('jit', 'off', true),
            set_config('cursor_tuple_fraction', '1', true), set_config('work_mem', '32MB', true)`);
          await (plan.kind === 'categories'
            ? importCategories(tx, plan, report)
            : importShops(tx, plan, report, progress));
          report.warnings.push(...plan.warnings, ...warningsAbout(plan, report));
          // A file that gave nothing does not cost the samples their place.
          if (report.imported + report.deleted === 0) report.samplesRemoved = report.categoriesCreated = 0;
          if (plan.options.dryRun || report.imported + report.deleted === 0) tx.rollback();
          committing = true;
        },
        { isolationLevel: 'read committed' },
      ),
    );
  } catch (error) {
    if (error instanceof TransactionRollbackError) return;
    throw explain(error, committing, plan);
  }
  // An unchanged file waits too: it may be the retry of an import that committed.
  if (!database.embedded) await waitOutLease();
}

function explain(error: unknown, committing: boolean, { options }: ImportPlan): BreakwaterError {
  if (committing && outageOf(error) === 'interrupted') {
    return new BreakwaterError(
      'OUTCOME_UNKNOWN',
      'The connection was lost during the commit. Run the import again, which is safe.',
    );
  }
  if (error instanceof BreakwaterError)
    return new BreakwaterError(error.code, `${error.message} Nothing was imported.`);
  if (options.keepIds && sqlState(error) === UNIQUE_VIOLATION) {
    return new BreakwaterError(
      'CONFLICT',
      "Another shop has one of the file's ids, so --keep-ids cannot keep it. Nothing was imported.",
    );
  }
  return new BreakwaterError(
    'UNAVAILABLE',
    `The import failed, and nothing was imported: ${describeError(error)}`,
  );
}
