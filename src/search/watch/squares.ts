import type { Bounds } from '../area.js';
import { cosOf, type Point, RADIANS } from '../sphere.js';

/** Grids of ever finer squares cover the globe. Grid `level` has 2^level squares around the equator. The finest are 300 m wide. */
const [COARSEST, FINEST] = [2, 17];
/** In degrees. It covers the rounding of distances. */
const MARGIN = 1e-6;

/** Its square in each grid. */
export function* squaresAt(latitude: number, longitude: number): Generator<string> {
  for (let level = COARSEST; level <= FINEST; level++) yield squareAt(level, latitude, longitude);
}

/** At most four squares that cover the box, from the finest grid that has so few. A large one has none. */
export function squaresOfBox({ south, west, north, east }: Bounds): string[] | undefined {
  const width = east - west + (west > east ? 360 : 0);
  const level = Math.min(Math.floor(Math.log2(360 / (Math.max(width, north - south) + MARGIN))), FINEST);
  if (level < COARSEST) return undefined;
  const corners = [south, north].flatMap((latitude) =>
    [west, east].map((longitude) => squareAt(level, latitude, longitude)),
  );
  return [...new Set(corners)];
}

export function squaresOfCircle({ latitude, longitude }: Point, chord: number): string[] | undefined {
  const up = (2 * Math.asin(Math.min(chord / 2, 1))) / RADIANS + MARGIN;
  if (Math.abs(latitude) + up >= 90) return undefined;
  const across = Math.asin(Math.min(Math.sin(up * RADIANS) / cosOf(latitude), 1)) / RADIANS;
  return squaresOfBox({
    south: latitude - up,
    north: latitude + up,
    west: longitude - across,
    east: longitude + across,
  });
}

function squareAt(level: number, latitude: number, longitude: number): string {
  const squares = 2 ** level;
  const along = (degrees: number): number => Math.floor((degrees / 360) * squares);
  // A joined string is flat, and so takes less memory than one from a template.
  return [level, along(latitude), (along(longitude) + squares) % squares].join(' ');
}
