import { sql } from 'drizzle-orm';
import { quote } from '../base/errors.js';
import { removeSampleShops, SAMPLE_SOURCE } from '../catalog/samples.js';
import { shops } from '../catalog/tables.js';
import { rolledBack } from '../db/database.js';
import { settleDeleted, settleDeletions } from './deletions.js';
import type { Values } from './files/record-file.js';
import type { Field } from './mapping/column-names.js';
import { Matching } from './matching/matching.js';
import type { ImportPlan } from './plan.js';
import { conflict, type Report } from './report.js';
import type { RunOptions, Steps } from './run.js';
import { ShopChanges } from './shop-changes.js';
import { CategoryStore } from './store/category-store.js';
import { analyzeShops, ShopInserter, type ShopRecord, toColumns, updateShops } from './store/shop-rows.js';
import { chunks, idsParam } from './store/sql.js';
import { StoredShops } from './store/stored-shops.js';

/** Rows in one statement. A slice keeps the embedded database busy for a few hundredths of a second. */
export const SLICE_ROWS = { read: 1000, written: 100, updated: 100, deleted: 100 };
const BATCH_ROWS = { read: 2000, written: 2000, updated: 1000, deleted: 60_000 };
/** Statistics are refreshed after a change of this many rows, so that later statements are planned for them. */
const ANALYZE_ROWS = 1000;
/** A report counts each of these under the field that it is a way to give. */
const COUNTED_AS: Partial<Record<Field, Field>> = {
  categoryKeys: 'categories',
  street: 'address',
  houseNumber: 'address',
  latitude: 'location',
  longitude: 'location',
};

/**
 * A slice cannot be rolled back, so there all that can refuse the file comes before the first write.
 * Otherwise Postgres adds a new source's shops while the file is still being read.
 */
export async function importShops(
  steps: Steps,
  plan: ImportPlan,
  report: Report,
  how: RunOptions,
): Promise<void> {
  const { dryRun = false, newSource, keepIds = false } = plan.options;
  const [{ db, write }, { progress }, size] = [steps, how, how.isSliced ? SLICE_ROWS : BATCH_ROWS];
  const keepsSamples = plan.kind === 'export' && plan.sample.some(({ source }) => source === SAMPLE_SOURCE);
  const { samples, categories } = await rolledBack(db, async (tx) => ({
    samples: keepsSamples ? [] : await removeSampleShops(tx),
    categories: await CategoryStore.load(tx, plan, report),
  }));
  const stored = new StoredShops(db, plan, samples);
  if (newSource && plan.source !== undefined && (await stored.hasSource()))
    throw conflict('newSource', `There is already a source named ${quote(plan.source)}.`);

  const matching = new Matching(plan, stored, report, size.read);
  const changes = new ShopChanges(plan, categories, report);
  const inserter = new ShopInserter(keepIds);
  const firstIds: unknown[] = [];
  let hiddenLines = new Set<number>();

  const newShop = ({ line, source, external_id, fields, identity }: ShopRecord): Values => {
    Object.assign(fields, { source, external_id }, keepIds && identity);
    // Hidden as by an edit, it outlasts a feed that calls it public. An export does not say who hid a shop.
    if (hiddenLines.has(line) || (plan.kind === 'export' && fields.hidden && source))
      Object.assign(fields, { hidden: true, imported_values: { hidden: false } });
    return fields;
  };
  const removeSamples = async (): Promise<void> => {
    if (!dryRun && report.samplesRemoved < samples.length) await write(removeSampleShops);
    report.samplesRemoved = samples.length;
  };
  const addShops = async (records: ShopRecord[], done: number): Promise<void> => {
    await removeSamples();
    const rows = records.map(newShop);
    firstIds.push(...rows.slice(0, ANALYZE_ROWS - firstIds.length).map((row) => row.external_id));
    report.created += rows.length;
    report.withoutPosition += rows.filter(({ latitude }) => typeof latitude !== 'number').length;
    await write(async (tx) => {
      await categories.createProposed(tx, rows);
      if (dryRun) changes.listCreated(records);
      else await inserter.add(tx, rows);
      if (how.isSliced) await inserter.finish(tx);
    });
    progress(dryRun ? 'Comparing' : 'Adding', done);
  };

  let read = 0;
  const onRead = (done: number): void => {
    read = done;
    if (report.created === 0) progress('Reading', done);
  };
  const addNew = how.isSliced || keepIds ? undefined : (records: ShopRecord[]) => addShops(records, read);
  await matching.read(categories, onRead, addNew).finally(() => inserter.running);
  if (report.created === 0) progress('Matching', 0);
  const known = await matching.finish();
  const returning = await settleDeleted(matching);
  const { pending, unmatched, shopOf, lastLine } = matching;
  [hiddenLines, report.missing] = [returning.hiddenLines, known.missing.length];
  countFilled(matching);
  if (keepIds) await checkIdsAreFree(matching, plan.options.prune ? known.missing : []);
  settleDeletions(matching, known);
  // A file that gave nothing does not cost the samples their place.
  if (matching.count + report.deleted === 0) return;
  await removeSamples();

  const deleted = report.deleted > 0 ? known.missing : [];
  const gone = new Set(deleted);
  report.withoutPosition += known.unplaced.filter((id) => !gone.has(id)).length;
  if (dryRun) changes.listDeleted(await stored.traitsOf(deleted.slice(0, report.maxChanges)));
  else {
    for (const [index, ids] of [...chunks(deleted, size.deleted)].entries()) {
      progress('Deleting', (index * size.deleted) / deleted.length);
      await write((tx) => tx.execute(sql`delete from ${shops} where id = any(${idsParam(ids)})`));
    }
    const forget = sql`delete from breakwater.deleted_shops where id = any(${idsParam(returning.ids)})`;
    if (returning.ids.length > 0) await write((tx) => tx.execute(forget));
  }

  for await (const records of pending.batches(unmatched, size.written))
    await addShops(records, (records.at(-1)?.line ?? 0) / lastLine);
  await inserter.finish(db);
  if (plan.kind === 'feed' && known.stored === 0) await warnOfSameIds(matching, firstIds);

  // Last, since from here to the commit the API cannot write the shops that differ from the file.
  for await (const records of pending.batches(shopOf, size.updated)) {
    await write(async (tx) => {
      if (plan.kind === 'export')
        await tx.execute(sql`select set_config('breakwater.importing', 'off', true)`);
      const updates = await changes.updatesFor(tx, records, shopOf);
      report.updated += updates.length;
      if (!dryRun && updates.length > 0) await updateShops(tx, updates);
    });
    progress(dryRun ? 'Comparing' : 'Updating', (records.at(-1)?.line ?? 0) / lastLine);
  }
  report.unchanged = matching.count - report.created - report.updated;
  if (!dryRun && report.created + report.deleted + report.updated > ANALYZE_ROWS) await write(analyzeShops);
}

function countFilled({ plan, filled, report }: Matching): void {
  for (const field of plan.mapping.fields.keys()) {
    const counted = COUNTED_AS[field] ?? field;
    const property = counted === 'location' ? 'latitude' : counted === 'categories' ? 'categoryIds' : counted;
    report.filled[counted] = filled[String(Object.keys(toColumns({ [property]: null })))] ?? 0;
  }
}

/** Judged by the ids of the first records, which may be null. */
async function warnOfSameIds({ plan, stored, report }: Matching, first: unknown[]): Promise<void> {
  const other = await stored.likeliestSource(first);
  if (!other || other.count < first.length / 2) return;
  const ids = `${other.count} of its ${first.length < report.created ? 'first ' : ''}${first.length} ids`;
  const [own, theirs] = [plan.source, other.source].map((name) => JSON.stringify(name));
  const twice = `If these are the same shops, they ${plan.options.dryRun ? 'would be' : 'are now'} there twice.`;
  const fact = `The source ${own} is new, and ${ids} are also those of the source ${theirs}. ${twice}`;
  const advice = `To update that source instead, import with --source ${theirs}.`;
  report.warnings.push({ fact, option: 'source', choices: [other.source], advice });
}

/** Throws if a new shop asks for the id of another, new or stored. Those that are pruned give theirs up. */
async function checkIdsAreFree(matching: Matching, pruned: string[]): Promise<void> {
  const [wanted, freed] = [new Set<unknown>(), new Set(pruned)];
  for await (const records of matching.pending.batches(matching.unmatched, matching.batchSize)) {
    const ids = records.map(({ identity }) => identity?.id);
    const isRepeated = ids.some((id) => wanted.size === wanted.add(id).size);
    if (isRepeated || (await matching.stored.taken(ids)).some((id) => !freed.has(id)))
      throw conflict('keepIds', "Another shop has one of the file's ids.", 'So --keep-ids cannot keep it.');
  }
}
