import { inBatches, type Steps } from '../steps.js';
import { firstWhere } from '../structures/lists.js';
import type { Mask } from '../structures/masks.js';
import type { Names } from '../structures/names.js';
import type { OpeningTimes } from '../structures/opening-times.js';
import type { Positions } from '../structures/positions.js';
import type { Ranking } from '../structures/ranking.js';
import type { Statuses } from '../structures/statuses.js';
import type { SharedTerms, Terms } from '../structures/terms.js';
import type { Words } from '../structures/words.js';

export const IDS_PER_STEP = 8192;

/** All that searches filter, sort and count by, for some shops. It never changes. */
export interface Segment {
  readonly rows: number;
  readonly leaves: number;
  readonly ids: BigInt64Array;
  /** A shop's hash changes with anything that the segment holds of it. */
  readonly hashes: BigInt64Array;
  readonly shown: Mask;
  readonly statuses: Statuses;
  readonly positions: Positions;
  readonly names: Names;
  readonly nameWords: Words;
  readonly addressWords: Words;
  readonly tags: Terms;
  readonly categories: SharedTerms;
  /** City, region and country. */
  readonly towns: SharedTerms;
  readonly openingTimes: OpeningTimes;
  readonly updatedAt: Float64Array;
  readonly ascending: Readonly<Record<'id' | 'name' | 'price', Ranking>>;
  /** Their sort keys are the values, negated. */
  readonly descending: Readonly<Record<'rating' | 'reviews' | 'price', Ranking>>;
}

/** A segment as the index holds it at one moment. A shop that changes ends here, and goes on in a newer segment. */
export interface Part {
  readonly segment: Segment;
  readonly live: Mask;
  readonly liveCount: number;
}

/** What finds a segment's shops by id and tells whether they have changed. It is a ninth of the whole. */
export type Identities = Pick<Segment, 'rows' | 'ids' | 'hashes'> & {
  readonly ascending: { readonly id: Ranking };
};

export function identitiesOf({ rows, ids, hashes, ascending }: Segment): Identities {
  return { rows, ids, hashes, ascending: { id: ascending.id } };
}

export function idAt({ ids }: Segment, row: number): string {
  return String(ids[row]);
}

/** The shop's row, or -1. */
export function rowWithId(segment: Identities, id: bigint): number {
  const row = segment.ascending.id.rows[countIdsUpTo(segment, id) - 1] ?? -1;
  return row >= 0 && segment.ids[row] === id ? row : -1;
}

export function* rowsWithIds(segment: Segment, ids: BigInt64Array): Steps<number[]> {
  const rows: number[] = [];
  yield* inBatches(ids.length, IDS_PER_STEP, (from, to) => {
    for (let at = from; at < to; at++) {
      const row = rowWithId(segment, ids[at] as bigint);
      if (row >= 0) rows.push(row);
    }
  });
  return rows;
}

/** How many of the segment's shops have this id or a lower one. */
export function countIdsUpTo({ ids, rows, ascending }: Identities, id: bigint): number {
  const rowOfRank = ascending.id.rows;
  const isPast = (rank: number): boolean => (ids[rowOfRank[rank] as number] as bigint) > id;
  // The segments of a large table each hold one range of ids.
  if (isPast(0)) return 0;
  return isPast(rows - 1) ? firstWhere(1, rows - 1, isPast) : rows;
}
