import { townsMeantBy } from '../../places/find-town.js';
import { compareText } from '../answers/counts.js';
import type { Part } from '../index/segment.js';
import { type Point, RADIANS } from '../sphere.js';
import { inBatches, type Steps } from '../steps.js';
import { hasRow } from '../structures/masks.js';
import type { Place, PlaceKind } from './place.js';

/** Some shops of one place, which write it alike. */
export interface ShopGroup {
  part: Part;
  rows: number[];
  written: Record<'name' | 'city' | 'region' | 'country', string | null>;
}

/** It lies amid its shops, or else where the bundled data has their town. Undefined if neither is known. */
export function* placeOfShops(kind: PlaceKind, groups: ShopGroup[]): Steps<Place | undefined> {
  const land = { region: commonest(groups, 'region'), country: commonest(groups, 'country') };
  const point = (yield* middleOf(groups)) ?? townsMeantBy({ ...land, city: commonest(groups, 'city') })[0];
  return (
    point && {
      kind,
      name: commonest(groups, 'name') as string,
      ...land,
      shopCount: groups.reduce((sum, { rows }) => sum + rows.length, 0),
      latitude: point.latitude,
      longitude: point.longitude,
    }
  );
}

/** One wrong position cannot move a median. That of the sines and cosines holds across the antimeridian. */
function* middleOf(groups: ShopGroup[]): Steps<Point | undefined> {
  const [latitudes, sines, cosines]: [number[], number[], number[]] = [[], [], []];
  for (const { part, rows } of groups) {
    const { positions } = part.segment;
    yield* inBatches(rows.length, 32_768, (from, to) => {
      for (const row of rows.slice(from, to).filter((each) => hasRow(positions.located, each))) {
        latitudes.push(positions.latitudes[row] as number);
        sines.push(Math.sin((positions.longitudes[row] as number) * RADIANS));
        cosines.push(Math.cos((positions.longitudes[row] as number) * RADIANS));
      }
    });
  }
  if (latitudes.length === 0) return undefined;
  const rounded = (degrees: number): number => Number(degrees.toFixed(7));
  return {
    latitude: rounded(yield* medianOf(latitudes)),
    longitude: rounded(Math.atan2(yield* medianOf(sines), yield* medianOf(cosines)) / RADIANS),
  };
}

function* medianOf(values: number[]): Steps<number> {
  if (values.length > 4096) yield;
  const sorted = new Float64Array(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] as number) + (sorted[sorted.length >> 1] as number)) / 2;
}

function commonest(groups: ShopGroup[], field: keyof ShopGroup['written']): string | null {
  const counts = new Map<string, number>();
  for (const { written, rows } of groups) {
    const text = written[field];
    if (text !== null) counts.set(text, (counts.get(text) ?? 0) + rows.length);
  }
  return [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b))[0]?.[0] ?? null;
}
