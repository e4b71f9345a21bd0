import type { Country, Region } from './lands.js';
import { worldTowns } from './towns.js';

/** Where a land's towns are. It crosses the antimeridian if `west` is greater than `east`. */
export interface Extent {
  latitude: number;
  longitude: number;
  bounds: Record<'south' | 'west' | 'north' | 'east', number>;
  /** The logarithm of their population. */
  size: number;
}

/** The share of towns on each side that the bounds leave out, so that a far island does not stretch them. */
const OUTLYING = 0.01;

const wrap = (degrees: number): number => ((degrees + 540) % 360) - 180;
const extents = new Map<Country | Region, Extent | undefined>();

/** Undefined for a land with no town. */
export function extentOf(land: Country | Region): Extent | undefined {
  if (!extents.has(land)) extents.set(land, measure(land));
  return extents.get(land);
}

function measure(land: Country | Region): Extent | undefined {
  const towns = worldTowns();
  const own: number[] = [];
  for (let town = 0; town < towns.count; town++)
    if (('country' in land ? towns.regionOf(town) : towns.countryOf(town)) === land) own.push(town);
  if (own[0] === undefined) return undefined;
  const meridian = towns.longitudeOf(own[0]);
  const latitudes = Float64Array.from(own, (town) => towns.latitudeOf(town)).sort();
  const longitudes = Float64Array.from(
    own,
    (town) => meridian + wrap(towns.longitudeOf(town) - meridian),
  ).sort();
  const at = (sorted: Float64Array, share: number): number =>
    Number(wrap(sorted[Math.round(share * (own.length - 1))] as number).toFixed(4));
  return {
    latitude: at(latitudes, 0.5),
    longitude: at(longitudes, 0.5),
    bounds: {
      south: at(latitudes, OUTLYING),
      west: at(longitudes, OUTLYING),
      north: at(latitudes, 1 - OUTLYING),
      east: at(longitudes, 1 - OUTLYING),
    },
    size: Math.log10(own.reduce((sum, town) => sum + 10 ** towns.sizeOf(town), 0)),
  };
}
