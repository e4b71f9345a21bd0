import type { Values } from '../files/record-file.js';
import type { ImportPlan } from '../plan.js';
import type { Report } from '../report.js';
import type { StoredShops } from '../store/stored-shops.js';
import type { Matching } from './matching.js';

/** The deleted shops that come back, and the lines of those that do so hidden. */
export interface Returning {
  ids: string[];
  hiddenLines: Set<number>;
}

/** Drops the records whose shops stay deleted, and makes the others new. A shop that was hidden comes back hidden. */
export async function settleDeleted(
  { kind, options }: ImportPlan,
  matching: Matching,
  stored: StoredShops,
  report: Report,
): Promise<Returning> {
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
