import type { Bounds } from '../area.js';
import { cosOf, type Point, RADIANS } from '../sphere.js';

/*
 * A slot is a name under which questions are filed. A change names the slots that its shops lie in, and
 * only the questions filed there are looked at. For places, grids of ever finer squares cover the globe.
 */

export const ANYWHERE = 'anywhere';

/** Grid `level` has 2^level squares around the equator. The finest are 300 m wide. */
const [COARSEST, FINEST] = [2, 17];
/** In degrees. It covers the rounding of distances. */
const MARGIN = 1e-6;

export function sizeSlot(categoryId: string): string {
  return `size ${categoryId}`;
}

/** Its square in each grid. */
export function* slotsAt(latitude: number, longitude: number): Generator<string> {
  for (let level = COARSEST; level <= FINEST; level++) yield squareAt(level, latitude, longitude);
}

/** At most four squares that cover the box, from the finest grid that has so few. */
export function slotsOfBox({ south, west, north, east }: Bounds): string[] {
  const width = east - west + (west > east ? 360 : 0);
  const level = Math.min(Math.floor(Math.log2(360 / (Math.max(width, north - south) + MARGIN))), FINEST);
  if (level < COARSEST) return [ANYWHERE];
  const corners = [south, north].flatMap((latitude) =>
    [west, east].map((longitude) => squareAt(level, latitude, longitude)),
  );
  return [...new Set(corners)];
}

export function slotsOfCircle({ latitude, longitude }: Point, chord: number): string[] {
  const up = (2 * Math.asin(Math.min(chord / 2, 1))) / RADIANS + MARGIN;
  if (Math.abs(latitude) + up >= 90) return [ANYWHERE];
  const across = Math.asin(Math.min(Math.sin(up * RADIANS) / cosOf(latitude), 1)) / RADIANS;
  return slotsOfBox({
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
