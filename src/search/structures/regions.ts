import type { Bounds } from '../area.js';
import { degreesApart, haversineBeyond, type Origin } from '../sphere.js';
import { firstRow } from './masks.js';
import { BOX, EAST, LEAST_COS, MOST_COS, NORTH, type Positions, SOUTH, WEST } from './positions.js';

/** How much of a node lies in a region. `SOME` may also be none or all. */
export const [NONE, SOME, ALL] = [0, 1, 2] as const;

/** A part of the globe. */
export interface Region {
  shareOf(positions: Positions, node: number): number;
  /** Those of a leaf's located rows that lie in it. */
  keep(positions: Positions, leaf: number, bits: number): number;
}

export class Box implements Region {
  constructor(private readonly bounds: Bounds) {}

  shareOf({ boxes }: Positions, node: number): number {
    const { bounds } = this;
    const south = boxes[node * BOX + SOUTH] as number;
    const north = boxes[node * BOX + NORTH] as number;
    const west = boxes[node * BOX + WEST] as number;
    const east = boxes[node * BOX + EAST] as number;
    if (south > north || south > bounds.north || north < bounds.south || !this.spans(east, west)) return NONE;
    return south >= bounds.south && north <= bounds.north && this.spans(west, east) ? ALL : SOME;
  }

  keep({ latitudes, longitudes }: Positions, leaf: number, bits: number): number {
    const { south, north } = this.bounds;
    let kept = 0;
    for (let rest = bits; rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      const latitude = latitudes[row] as number;
      const longitude = longitudes[row] as number;
      if (latitude >= south && latitude <= north && this.spans(longitude, longitude)) kept |= rest & -rest;
    }
    return kept;
  }

  private spans(from: number, to: number): boolean {
    const { west, east } = this.bounds;
    return west > east ? from >= west || to <= east : from >= west && to <= east;
  }
}

export class Circle implements Region {
  constructor(
    readonly origin: Origin,
    readonly chord: number,
  ) {}

  shareOf({ boxes }: Positions, node: number): number {
    const { origin, chord } = this;
    if (leastHaversineToNode(origin, boxes, node) > haversineBeyond(chord)) return NONE;
    const west = boxes[node * BOX + WEST] as number;
    const east = boxes[node * BOX + EAST] as number;
    const opposite = origin.longitude + (origin.longitude > 0 ? -180 : 180);
    const across =
      opposite >= west && opposite <= east
        ? 180
        : Math.max(degreesApart(origin.longitude, west), degreesApart(origin.longitude, east));
    const up = Math.max(
      origin.latitude - (boxes[node * BOX + SOUTH] as number),
      (boxes[node * BOX + NORTH] as number) - origin.latitude,
    );
    return origin.haversineTo(up, across, boxes[node * BOX + MOST_COS] as number) < (chord / 2) ** 2
      ? ALL
      : SOME;
  }

  keep({ latitudes, longitudes }: Positions, leaf: number, bits: number): number {
    let kept = 0;
    for (let rest = bits; rest !== 0; rest &= rest - 1) {
      const row = firstRow(leaf, rest);
      if (this.origin.chordTo(latitudes[row] as number, longitudes[row] as number) <= this.chord)
        kept |= rest & -rest;
    }
    return kept;
  }
}

/** No shop under the node is nearer. Infinite if none has a location. */
export function leastHaversineToNode(origin: Origin, boxes: Float64Array, node: number): number {
  const { latitude, longitude } = origin;
  const south = boxes[node * BOX + SOUTH] as number;
  const north = boxes[node * BOX + NORTH] as number;
  const west = boxes[node * BOX + WEST] as number;
  const east = boxes[node * BOX + EAST] as number;
  if (south > north) return Number.POSITIVE_INFINITY;
  const up = latitude < south ? south - latitude : latitude > north ? latitude - north : 0;
  const isBetween = longitude >= west && longitude <= east;
  const across = isBetween ? 0 : Math.min(degreesApart(longitude, west), degreesApart(longitude, east));
  return origin.leastHaversineTo(up, across, boxes[node * BOX + LEAST_COS] as number);
}
