import { facetOf } from '../answers/counts.js';
import { type Part, rowWithId } from '../index/segment.js';
import { ShopIndex } from '../index/shop-index.js';
import { Selection } from '../matching/selection.js';
import { atOnce, type Steps } from '../steps.js';
import { addRow, hasRow } from '../structures/masks.js';
import { ANYWHERE, addSlotsOfRow, addSlotsOfWords, sizeSlot } from './slots.js';

/** Past this many shops, finding whom a change concerns takes about as long as asking again. */
const MAX_SHOPS = 1000;

/** The shops of one catch-up, as two small indexes that any search can be run on. */
export interface IndexChange {
  readonly before: readonly Part[];
  readonly after: readonly Part[];
  readonly slots: ReadonlySet<string>;
}

/** An index that tells of its changes. */
export class WatchedIndex extends ShopIndex {
  /** How many catch-ups it has applied. */
  version = 0;
  /** Set while anyone watches. It is given no change if any shop may have changed. */
  onChange: ((version: number, change: IndexChange | undefined) => void) | undefined;

  override async applyRows(ids: string[]): Promise<void> {
    const { parts } = this;
    await super.applyRows(ids);
    this.version++;
    this.onChange?.(this.version, ids.length > MAX_SHOPS ? undefined : changeOf(parts, this.parts, ids));
  }

  override async applyTable(): Promise<void> {
    await super.applyTable();
    this.version++;
    this.onChange?.(this.version, undefined);
  }
}

/** The shops of each category that are not hidden. */
export function* categorySizesIn(parts: readonly Part[]): Steps<Map<string, number>> {
  const counts = yield* facetOf(new Selection(parts, [{ kind: 'hidden', is: false }]), 'categories');
  return new Map(counts.map(({ value, count }) => [value, count]));
}

function changeOf(oldParts: readonly Part[], newParts: readonly Part[], shopIds: string[]): IndexChange {
  const ids = shopIds.map(BigInt);
  const slots = new Set([ANYWHERE]);
  const [before, after] = [onlyShops(oldParts, ids, slots), onlyShops(newParts, ids, slots)];
  for (const { segment } of after) addSlotsOfWords(slots, segment);
  const [oldSizes, newSizes] = [atOnce(categorySizesIn(before)), atOnce(categorySizesIn(after))];
  for (const id of [...oldSizes.keys(), ...newSizes.keys()])
    if (oldSizes.get(id) !== newSizes.get(id)) slots.add(sizeSlot(id));
  return { before, after, slots };
}

/** The parts, with no other shop live in them. It adds those of the shops to `slots`. */
function onlyShops(parts: readonly Part[], ids: bigint[], slots: Set<string>): Part[] {
  return parts.flatMap(({ segment, live: wasLive }) => {
    const rows = ids.map((id) => rowWithId(segment, id)).filter((row) => row >= 0 && hasRow(wasLive, row));
    if (rows.length === 0) return [];
    const live = new Int32Array(segment.leaves);
    for (const row of rows) {
      addRow(live, row);
      addSlotsOfRow(slots, segment, row);
    }
    return { segment, live, liveCount: rows.length };
  });
}
