import { countIdsUpTo } from '../index/segment.js';
import type { Matches } from '../matching/matches.js';
import type { Position } from '../search.js';
import { degreesApart, haversineBeyond, type Origin } from '../sphere.js';
import { firstRow } from '../structures/masks.js';
import { BOX, LEAST_COS, type Positions } from '../structures/positions.js';
import { leastHaversineToNode, NONE } from '../structures/regions.js';
import { Leaders } from './leaders.js';

/** The nearest matches after a cursor and within `maxChord`. Their keys are chords. */
export function nearest(
  matches: Matches,
  origin: Origin,
  wanted: number,
  after: Position | undefined,
  maxChord: number,
): Leaders {
  const { segment, circle } = matches;
  const limit = Math.min(maxChord, circle?.chord ?? maxChord);
  const leaders = new Leaders(wanted, segment.ascending.id.rankOfRow, limit);
  new OutwardWalk(matches, origin, leaders, after).visit(1, 0, segment.positions.firstLeaf, 0);
  return leaders;
}

/** Goes down the tree, nearer side first, and leaves out each node that is too far away to matter. It knows no filter. */
class OutwardWalk {
  private readonly positions: Positions;
  private readonly afterChord: number;
  private readonly afterIdRank: number;
  /** The haversine beyond which nothing is wanted. */
  private reach: number;

  constructor(
    private readonly matches: Matches,
    private readonly origin: Origin,
    private readonly leaders: Leaders,
    after: Position | undefined,
  ) {
    this.positions = matches.segment.positions;
    this.afterChord = after ? (after.sortKey as number) : -1;
    this.afterIdRank = after ? countIdsUpTo(matches.segment, BigInt(after.id)) : 0;
    this.reach = haversineBeyond(leaders.limit);
  }

  visit(node: number, firstLeaf: number, leaves: number, least: number): void {
    const { matches, positions, origin } = this;
    const end = Math.min(firstLeaf + leaves, matches.segment.leaves);
    if (least > this.reach || matches.nextLeaf(firstLeaf, end) >= end) return;
    for (const region of matches.regions)
      if (region !== matches.circle && region.shareOf(positions, node) === NONE) return;
    if (leaves === 1) {
      this.visitLeaf(node, firstLeaf);
      return;
    }

    const half = leaves >> 1;
    const left = leastHaversineToNode(origin, positions.boxes, 2 * node);
    const right = leastHaversineToNode(origin, positions.boxes, 2 * node + 1);
    if (left <= right) this.visit(2 * node, firstLeaf, half, left);
    this.visit(2 * node + 1, firstLeaf + half, half, right);
    if (left > right) this.visit(2 * node, firstLeaf, half, left);
  }

  private visitLeaf(node: number, leaf: number): void {
    const { matches, origin, leaders, afterChord } = this;
    const { latitudes, longitudes, boxes } = this.positions;
    const leastCos = boxes[node * BOX + LEAST_COS] as number;
    let inReach = 0;
    for (let rest = matches.inMasks(leaf); rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      const up = Math.abs((latitudes[row] as number) - origin.latitude);
      const across = degreesApart(longitudes[row] as number, origin.longitude);
      if (origin.leastHaversineTo(up, across, leastCos) <= this.reach) inReach |= rest & -rest;
    }
    // The radius is in the leaders' limit.
    const found = matches.passing(leaf, matches.inRegions(leaf, inReach, matches.circle));
    for (let rest = found; rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      const chord = origin.chordTo(latitudes[row] as number, longitudes[row] as number);
      const isAfter =
        chord > afterChord ||
        (chord === afterChord && (matches.segment.ascending.id.rankOfRow[row] as number) >= this.afterIdRank);
      if (isAfter) leaders.offer(row, chord);
    }
    this.reach = haversineBeyond(leaders.limit);
  }
}
