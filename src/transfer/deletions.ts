import { hash } from 'node:crypto';
import type { Values } from './files/record-file.js';
import type { Matching, SourceShops } from './matching/matching.js';
import { conflict } from './report.js';

/** Decides how many shops the import deletes, or throws if that is not what was meant. */
export function settleDeletions(matching: Matching, { stored, missing }: SourceShops): void {
  const [{ report, unidentified }, { file, options }, samples] = [
    matching,
    matching.plan,
    matching.stored.goneIds,
  ];
  const deleted = options.prune ? missing.length : 0;
  const sign = file.signOfPart?.(matching.lastLine);
  const part = `The file is only a part of an answer: it says ${sign}.`;
  if (sign && deleted > 0) {
    const fact = `${part} So the ${deleted} shops that it lacks cannot be deleted.`;
    throw conflict('prune', fact, 'Fetch the whole answer, or leave out --prune.');
  }
  if (sign) report.warnings.push({ fact: part });

  const deletions = hash('sha256', `${samples.toSorted()} ${options.prune ? missing : ''}`).slice(0, 16);
  const count = deleted + samples.length;
  const fact = `The catalogue has changed since the preview, and this would now delete other shops: ${count} in all.`;
  if (count > 0 && (options.deletions ?? deletions) !== deletions) throw conflict('deletions', fact);
  Object.assign(report, { deleted, deletions });

  // A fifth of the source is a large drop. In a small source it takes half, or ten shops.
  const isLarge = deleted > Math.max(stored / 5, Math.min(stored / 2, 10));
  if (options.force || deleted === 0 || (!isLarge && unidentified === 0)) return;
  const doubt = isLarge
    ? 'which suggests an incomplete file'
    : `and ${unidentified} rejected records may be among them`;
  throw conflict(
    'force',
    `This would delete ${deleted} of ${stored} shops, ${doubt}.`,
    'Add --force to do it anyway.',
  );
}

/** The deleted shops that come back, and the lines of those that do so hidden. */
type Returning = { ids: string[]; hiddenLines: Set<number> };

/** Drops the records whose shops stay deleted, and makes the others new. A shop that was hidden comes back hidden. */
export async function settleDeleted(matching: Matching): Promise<Returning> {
  const [{ stored, report }, { kind, options }] = [matching, matching.plan];
  const isExport = kind === 'export';
  // An export that keeps its ids is a backup being restored.
  const restore = options.restore || (isExport && options.keepIds);
  const deleted = new Map([...matching.shopOf].filter(([, id]) => id < '0'));
  const returning: Returning = { ids: [], hiddenLines: new Set() };

  for await (const records of matching.pending.batches(deleted, matching.batchSize)) {
    const shops = await stored.traitsOf(records.map(({ line }) => deleted.get(line) as string));
    const byId = new Map(shops.map((shop) => [shop.id, shop]));
    for (const record of records) {
      const { line, fields } = record;
      const shop = byId.get(deleted.get(line)) as Values;
      const id = String(shop.id).slice(1);
      const mayReturn = !isExport && 'may_return' in shop;
      const reason = `it is shop ${id}, which was deleted ${isExport ? 'since the export' : 'through the API'}`;
      if (!mayReturn) report.note(restore ? 'restored' : 'keptDeleted', line, reason);
      matching.shopOf.delete(line);
      if (!mayReturn && !restore) {
        matching.tally(record, -1);
        continue;
      }
      matching.unmatched.add(line);
      returning.ids.push(id);
      // A feed may show what a feed has hidden.
      if (shop.hidden && !fields.hidden && (isExport || shop.hidden_by_edit || !('hidden' in fields))) {
        report.note('keptHidden', line, `it was shop ${id}, which was hidden`);
        returning.hiddenLines.add(line);
      }
    }
  }
  return returning;
}
