import { BreakwaterError } from '../../base/errors.js';
import type { ViewContent } from '../../cache/index.js';
import { inBatches, runIndexing, type Steps } from '../steps.js';
import { addRow, hasRow, MAX_SEGMENT_ROWS, maskOf, removeRow } from '../structures/masks.js';
import {
  IDS_PER_STEP,
  type Identities,
  identitiesOf,
  type Part,
  rowsWithIds,
  rowWithId,
  type Segment,
} from './segment.js';
import { SegmentBuilder } from './segment-builder.js';
import type { ShopPage, ShopReader } from './shop-reader.js';

/** What the index takes for each shop, with room for longer names and addresses than usual. */
export const BYTES_PER_SHOP = 200;
/** A segment takes in the smaller ones when it is at most this many times their size. */
const MERGE_RATIO = 8;
/** Building a large one takes tens of megabytes for a while, so it waits until they are half its size. */
const [LARGE_ROWS, LARGE_MERGE_RATIO] = [32_768, 2];
/** So many small segments cost a search less than merging them sooner would. */
const MIN_MERGED = 4;

type LiveIdentities = Pick<Part, 'live'> & { readonly segment: Identities };

/**
 * Every shop, in segments. A change ends a shop's row and adds a small segment with the new one, and small
 * segments are merged into larger ones. Each change gives a new `parts`, so a search keeps the one it began with.
 */
export class ShopIndex implements ViewContent {
  /** Largest first. Each shop is live in one. */
  parts: readonly Part[] = [];
  private readonly merging = new Set<Segment>();

  constructor(
    private readonly reader: ShopReader,
    private readonly maxShops: number,
  ) {}

  get size(): number {
    return this.parts.reduce((sum, { liveCount }) => sum + liveCount, 0);
  }

  async applyRows(ids: string[]): Promise<void> {
    if (this.size + ids.length > this.maxShops) await this.checkRoom();
    await this.reload(new BigInt64Array(ids.map(BigInt)).sort());
  }

  async applyTable(): Promise<void> {
    await this.checkRoom();
    if (this.parts.length > 0) return this.reloadWhatDiffers();
    for await (const segment of segmentsOf(this.reader.allShops()))
      this.put([...this.parts, partOf(segment)]);
  }

  private async checkRoom(): Promise<void> {
    const problem = roomProblem(await this.reader.count(), this.maxShops);
    if (problem) throw new BreakwaterError('UNAVAILABLE', problem);
  }

  private async reloadWhatDiffers(): Promise<void> {
    // Merges move rows between segments, but only rows that are the same in both.
    // Whole segments are not held, or a change to every shop would need room for two indexes.
    const parts = this.parts.map(({ segment, live }) => ({ segment: identitiesOf(segment), live }));
    const unseen = parts.map(({ live }) => live.slice());
    let differing: bigint[] = [];
    const compare = (id: bigint, hash: bigint): void => {
      for (let place = 0; place < parts.length; place++) {
        const { segment, live } = parts[place] as LiveIdentities;
        const row = rowWithId(segment, id);
        if (row < 0 || !hasRow(live, row)) continue;
        removeRow(unseen[place] as Int32Array, row);
        if (segment.hashes[row] === hash) return;
      }
      differing.push(id);
    };
    for await (const { id, hash } of this.reader.allHashes()) {
      if (differing.length + id.length > MAX_SEGMENT_ROWS) {
        await this.reload(new BigInt64Array(differing));
        differing = [];
      }
      await runIndexing(
        inBatches(id.length, IDS_PER_STEP, (from, to) => {
          for (let at = from; at < to; at++) compare(id[at] as bigint, hash[at] as bigint);
        }),
      );
    }
    await this.reload(new BigInt64Array(differing));
    for (const [place, { segment }] of parts.entries())
      await this.reload(await runIndexing(idsIn([{ segment, live: unseen[place] as Int32Array }])));
  }

  /** Ends the rows of these shops, and adds those that still exist. They must be sorted, and fit one segment. */
  private async reload(ids: BigInt64Array): Promise<void> {
    if (ids.length > 0) await runIndexing(this.replace(ids, await this.read(ids)));
    this.mergeIfDue();
  }

  private async read(ids: BigInt64Array): Promise<Segment | undefined> {
    const builder = new SegmentBuilder(ids.length);
    for await (const page of this.reader.shopsWithIds(ids)) await runIndexing(builder.add(page));
    return builder.count > 0 ? runIndexing(builder.build()) : undefined;
  }

  /** Only its last step changes anything, so no search finds a shop twice or not at all. */
  private *replace(ids: BigInt64Array, fresh: Segment | undefined): Steps {
    const ended = new Map<Segment, number[]>();
    // A merge may add a segment between two steps.
    const unsearched = (): Part | undefined => this.parts.find(({ segment }) => !ended.has(segment));
    for (let part = unsearched(); part; part = unsearched())
      ended.set(part.segment, yield* rowsWithIds(part.segment, ids));
    const kept = this.parts.map((part) => without(part, ended.get(part.segment) as number[]));
    this.put(fresh ? [...kept, partOf(fresh)] : kept);
  }

  private put(parts: Part[]): void {
    this.parts = parts.filter(({ liveCount }) => liveCount > 0).sort((a, b) => b.liveCount - a.liveCount);
  }

  private mergeIfDue(): void {
    const due = dueForMerging(this.parts.filter(({ segment }) => !this.merging.has(segment)));
    if (due.length === 0) return;
    for (const { segment } of due) this.merging.add(segment);
    // One that fails has changed nothing, and is due again after the next change.
    void this.merge(due)
      .catch(() => {})
      .finally(() => {
        for (const { segment } of due) this.merging.delete(segment);
      });
  }

  /**
   * Reads the shops of some parts again, as one segment. It runs beside catch-ups, and so may read a shop before
   * or after a change that they apply. That is safe, since a shop moves only if it is live and its hash is the same.
   */
  private async merge(parts: Part[]): Promise<void> {
    const merged = await this.read(await runIndexing(idsIn(parts)));
    if (!merged) return;
    const twins = new Map<Segment, Int32Array>();
    for (const { segment } of parts) twins.set(segment, await runIndexing(twinsIn(merged, segment)));

    const live = new Int32Array(merged.leaves);
    let liveCount = 0;
    const left = this.parts.map((part) => {
      const moved: number[] = [];
      twins.get(part.segment)?.forEach((twin, row) => {
        if (twin < 0 || !hasRow(part.live, row)) return;
        addRow(live, twin);
        moved.push(row);
      });
      liveCount += moved.length;
      return without(part, moved);
    });
    this.put([...left, { segment: merged, live, liveCount }]);
  }
}

/** Why a node cannot index so many shops, if it cannot. */
export function roomProblem(shops: number, maxShops: number): string | undefined {
  if (shops <= maxShops) return undefined;
  const megabytes = Math.ceil((shops * BYTES_PER_SHOP) / 2 ** 20);
  return (
    `The search index of ${shops} shops needs about ${megabytes} MB, and this node has room for ${maxShops}. ` +
    'Give it more memory and raise SEARCH_MEMORY, or set SEARCH=off to serve lookups only.'
  );
}

async function* segmentsOf(pages: AsyncIterable<ShopPage>): AsyncGenerator<Segment> {
  let builder = new SegmentBuilder(MAX_SEGMENT_ROWS);
  for await (const page of pages) {
    if (builder.count + page.id.length > builder.capacity) {
      yield await runIndexing(builder.build());
      builder = new SegmentBuilder(MAX_SEGMENT_ROWS);
    }
    await runIndexing(builder.add(page));
  }
  if (builder.count > 0) yield await runIndexing(builder.build());
}

/** The smallest parts, if there are enough of about one size. Or else one that is mostly ended rows. */
function dueForMerging(largestFirst: Part[]): Part[] {
  const smallest: Part[] = [];
  let total = 0;
  for (const part of largestFirst.toReversed()) {
    const { liveCount } = part;
    const ratio = liveCount > LARGE_ROWS ? LARGE_MERGE_RATIO : MERGE_RATIO;
    const isOfOneSize = smallest.length < MIN_MERGED - 1 || liveCount <= ratio * total;
    if (!isOfOneSize || total + liveCount > MAX_SEGMENT_ROWS) break;
    smallest.push(part);
    total += liveCount;
  }
  if (smallest.length >= MIN_MERGED) return smallest;
  return largestFirst.filter(({ segment, liveCount }) => liveCount < segment.rows / 2).slice(0, 1);
}

function partOf(segment: Segment): Part {
  return { segment, live: maskOf(segment.rows, () => true), liveCount: segment.rows };
}

function without(part: Part, rows: readonly number[]): Part {
  const ending = rows.filter((row) => hasRow(part.live, row));
  if (ending.length === 0) return part;
  const live = part.live.slice();
  for (const row of ending) removeRow(live, row);
  return { segment: part.segment, live, liveCount: part.liveCount - ending.length };
}

/** Of their live rows, sorted. */
function* idsIn(parts: LiveIdentities[]): Steps<BigInt64Array> {
  const ids = new BigInt64Array(parts.reduce((sum, { segment }) => sum + segment.rows, 0));
  let count = 0;
  for (const { segment, live } of parts) {
    yield* inBatches(segment.rows, 8 * IDS_PER_STEP, (from, to) => {
      for (let row = from; row < to; row++) if (hasRow(live, row)) ids[count++] = segment.ids[row] as bigint;
    });
  }
  return ids.subarray(0, count).sort();
}

/** For each row of `old`, the row of `merged` that has its id and its hash, or -1. */
function* twinsIn(merged: Segment, old: Segment): Steps<Int32Array> {
  const twins = new Int32Array(old.rows);
  yield* inBatches(old.rows, IDS_PER_STEP, (from, to) => {
    for (let rank = from; rank < to; rank++) {
      const row = old.ascending.id.rows[rank] as number;
      const twin = rowWithId(merged, old.ids[row] as bigint);
      twins[row] = twin >= 0 && merged.hashes[twin] === old.hashes[row] ? twin : -1;
    }
  });
  return twins;
}
