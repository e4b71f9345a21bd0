import { sql } from 'drizzle-orm';
import { quote } from '../base/errors.js';
import { removeSampleShops, SAMPLE_SOURCE } from '../catalog/samples.js';
import { shops } from '../catalog/tables.js';
import { settleDeletions } from './deletions.js';
import type { ImportPlan } from './plan.js';
import { OptionError } from './remarks.js';
import type { Report } from './report.js';
import type { Progress } from './run.js';
import { ShopChanges } from './shop-changes.js';
import { BITS, countedAs, type Staged, stageRecords } from './stage-records.js';
import { CategoryStore } from './store/category-store.js';
import { matchDeletedSince, settleDeleted } from './store/deleted-shops.js';
import { matchExportedIds, matchRemaining, twins } from './store/matching.js';
import { deleteMissing, insertNew, updateShops } from './store/shop-writes.js';
import { Staging } from './store/staging.js';
import { SLICE_ROWS, type Steps } from './store/steps.js';

/** Statistics are refreshed after a change of this many rows, so that later statements are planned for them. */
const ANALYZE_ROWS = 1000;

export async function importShops(
  steps: Steps,
  plan: ImportPlan,
  report: Report,
  progress: Progress,
): Promise<void> {
  const { dryRun = false, prune, newSource, keepIds = false } = plan.options;
  const hasSamples = plan.kind === 'export' && plan.sample.some(({ source }) => source === SAMPLE_SOURCE);
  const { samples, categories } = await steps.write(async (tx) => ({
    samples: hasSamples ? [] : await removeSampleShops(tx),
    categories: await CategoryStore.load(tx, steps.write, dryRun, report),
  }));
  report.samplesRemoved = samples.length;

  const staging = await Staging.create(steps, samples, plan.kind === 'export');
  if (newSource && plan.source !== undefined && (await staging.hasShopsOf(plan.source))) {
    const fact = `There is already a source named ${quote(plan.source)}.`;
    throw new OptionError({ fact, option: 'newSource' }, 'CONFLICT');
  }
  const staged = await stageRecords(plan, staging, categories, report, (fraction) =>
    progress('Reading', fraction),
  );
  progress('Matching', 0);
  await match(plan, staging, staged, report);
  const { stored, matched } = await count(plan, staging, staged, report);
  if (keepIds && (await staging.hasTakenId(prune ?? false))) {
    const fact = "Another shop has one of the file's ids.";
    throw new OptionError({ fact, option: 'keepIds', advice: 'So --keep-ids cannot keep it.' }, 'CONFLICT');
  }
  const changes = new ShopChanges(plan, categories, report);

  await settleDeletions(plan, staging, staged, stored, report);
  if (report.deleted > 0) {
    if (dryRun) await changes.listDeleted(staging.missing(report.maxChanges));
    else await deleteMissing(staging, report.missing, (fraction) => progress('Deleting', fraction));
  }
  const categoryIds = categories.hasProposals
    ? await categories.createProposed(await staging.proposedCategories())
    : {};
  if (dryRun) await changes.listCreated(staging.newRows(report.maxChanges));
  else if (report.created > 0)
    await insertNew(staging, keepIds, categoryIds, staged.lastLine, (fraction) =>
      progress('Adding', fraction),
    );
  const analyzeAfter = async (rows: number): Promise<unknown> =>
    !dryRun && rows > ANALYZE_ROWS && steps.analyze(sql`${shops}`);
  await analyzeAfter(report.created + report.deleted);

  // Last, since from here to the commit the API cannot write the shops that differ from the file.
  const toCompare = matched > 0 ? staging.slices(sql`r.shop_id is not null`, SLICE_ROWS.written) : [];
  for await (const slice of toCompare) {
    await steps.write(async (tx) => {
      if (plan.kind === 'export')
        await tx.execute(sql`select set_config('breakwater.importing', 'off', true)`);
      for await (const rows of staging.differing(tx, slice, !dryRun)) {
        const updates = await changes.updatesFor(tx, rows);
        report.updated += updates.length;
        if (!dryRun && updates.length > 0) await updateShops(tx, updates);
        progress(dryRun ? 'Comparing' : 'Updating', (rows.at(-1)?.line ?? 0) / staged.lastLine);
      }
    });
  }
  if (report.counts.outdated > 0) {
    report.warnings.push({
      fact: `${report.counts.outdated} rows were not applied, since the history does not show what they held when they were exported. Export again, and repeat the edits.`,
      option: 'keepIds',
      advice: 'Or restore the file as a backup, over later changes, with --keep-ids.',
    });
  }
  report.unchanged = matched - report.updated;
  await analyzeAfter(report.updated);
}

async function match(plan: ImportPlan, staging: Staging, { sources }: Staged, report: Report): Promise<void> {
  const { unit } = plan.file;
  await staging.analyze();
  if (plan.kind === 'export') await matchExportedIds(staging, plan);
  for await (const { line, first, id } of staging.removeRepeats())
    report.note('rejected', line, `it repeats the id ${quote(id)} of ${unit} ${first}`);
  for await (const { line, first } of twins(staging))
    report.note('twin', line, `it has no id, and the name and location of ${unit} ${first}`);
  await matchRemaining(staging, plan, sources);
  if (plan.kind === 'export' && !plan.options.keepIds) await matchDeletedSince(staging, plan);
  // Believing that few records have a shop, the planner would sort all that do for each slice.
  if (staging.steps.isSliced) await staging.steps.analyze(sql`import_rows (shop_id)`);

  await settleDeleted(staging, plan, report);
}

/** Gives the number of shops that the file's sources have, and of accepted records that matched one. */
async function count(
  { kind, source, mapping, options }: ImportPlan,
  staging: Staging,
  { sources }: Staged,
  report: Report,
): Promise<{ stored: number; matched: number }> {
  const groups = await staging.tally();
  const sum = (some: typeof groups): number => some.reduce((total, group) => total + group.count, 0);
  report.created = sum(groups.filter((group) => group.is_new));
  for (const field of mapping.fields.keys())
    report.filled[countedAs(field)] = sum(groups.filter((group) => group.filled & (BITS.get(field) ?? 0)));
  const { missing, matched } = await staging.findMissing(sources);
  report.missing = missing;

  const other = kind === 'feed' && missing + matched === 0 ? await staging.likeliestSource() : undefined;
  if (other && other.count >= report.created / 2) {
    report.warnings.push({
      fact:
        `The source ${JSON.stringify(source)} is new, and ${other.count} of its ${report.created} ids are also those of the ` +
        `source ${JSON.stringify(other.source)}. If these are the same shops, they ${options.dryRun ? 'would be' : 'are now'} there twice.`,
      option: 'source',
      choices: [other.source],
      advice: `To update that source instead, import with --source ${JSON.stringify(other.source)}.`,
    });
  }
  return { stored: missing + matched, matched: sum(groups) - report.created };
}
