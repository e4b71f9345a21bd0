import type { Part, Segment } from '../index/segment.js';
import { firstRow } from '../structures/masks.js';
import { BOX, EAST, NORTH, SOUTH, WEST } from '../structures/positions.js';

/** How close a point is to the catalogue's shops: within about 100 km of one, within about 700 km, or neither. */
export const [OUT_OF_REACH, SAME_PART_OF_WORLD, IN_REACH] = [0, 1, 2] as const;

const [COLUMNS, ROWS] = [360, 181];
/** In degrees, the squares that `SAME_PART_OF_WORLD` is told by. */
const COARSE = 5;

function squareAt(latitude: number, longitude: number): number {
  return Math.floor(latitude + 90) * COLUMNS + (Math.floor(longitude + 180) % COLUMNS);
}

/** The corner of the coarse square that a square of one degree is in. */
function coarseSquareOf(square: number): number {
  const [row, column] = [Math.floor(square / COLUMNS), square % COLUMNS];
  return (row - (row % COARSE)) * COLUMNS + column - (column % COARSE);
}

/** Some rows of one leaf. */
type LeafRows = [leaf: number, bits: number];

const squaresOfSegments = new WeakMap<Segment, Map<number, LeafRows[]>>();

/** The shown shops in each square of one degree. A hidden one must not even change the order of towns. */
function squaresOf(segment: Segment): Map<number, LeafRows[]> {
  const known = squaresOfSegments.get(segment);
  if (known) return known;
  const { positions, shown, leaves } = segment;
  const { boxes, located, latitudes, longitudes, firstLeaf } = positions;
  const squares = new Map<number, LeafRows[]>();
  for (let leaf = 0; leaf < leaves; leaf++) {
    const side = (which: number): number => boxes[(firstLeaf + leaf) * BOX + which] as number;
    const isInOne = squareAt(side(SOUTH), side(WEST)) === squareAt(side(NORTH), side(EAST));
    for (let rest = (shown[leaf] as number) & (located[leaf] as number); rest !== 0; ) {
      const [row, bits] = [firstRow(leaf, rest), isInOne ? rest : rest & -rest];
      const square = squareAt(latitudes[row] as number, longitudes[row] as number);
      const last = squares.get(square)?.at(-1);
      if (last?.[0] === leaf) last[1] |= bits;
      else if (!squares.get(square)?.push([leaf, bits])) squares.set(square, [[leaf, bits]]);
      rest &= ~bits;
    }
  }
  squaresOfSegments.set(segment, squares);
  return squares;
}

export type Reach = (latitude: number, longitude: number) => number;

const reaches = new WeakMap<readonly Part[], Reach>();

/** It tells Salem, Oregon from Salem, India for a chain that has a shop in neither. */
export function reachOf(parts: readonly Part[]): Reach {
  const known = reaches.get(parts);
  if (known) return known;
  const marks = new Uint8Array(COLUMNS * ROWS);
  const markAround = (square: number, step: number, mark: number): void => {
    const column = square % COLUMNS;
    for (let up = -step; up <= step; up += step) {
      for (let across = -step; across <= step; across += step) {
        const at = square - column + up * COLUMNS + ((column + across + COLUMNS) % COLUMNS);
        if (at >= 0 && at < marks.length) marks[at] = (marks[at] as number) | mark;
      }
    }
  };
  for (const { segment, live } of parts) {
    for (const [square, rows] of squaresOf(segment)) {
      if (!rows.some(([leaf, bits]) => ((live[leaf] as number) & bits) !== 0)) continue;
      markAround(square, 1, IN_REACH);
      markAround(coarseSquareOf(square), COARSE, SAME_PART_OF_WORLD);
    }
  }
  const reach: Reach = (latitude, longitude) => {
    const square = squareAt(latitude, longitude);
    return (
      (marks[square] as number) & IN_REACH || (marks[coarseSquareOf(square)] as number) & SAME_PART_OF_WORLD
    );
  };
  reaches.set(parts, reach);
  return reach;
}
