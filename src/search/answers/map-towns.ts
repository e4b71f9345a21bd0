import { check } from '../../catalog/validation.js';
import { worldTowns } from '../../places/towns.js';
import { type Bounds, boundsInput } from '../area.js';
import { wholeName } from '../places/name-search.js';
import { isWithin, type Place, placeOfTown } from '../places/place.js';
import { shopPlacesOf } from '../places/shop-places.js';
import type { ShownShops } from '../places/shown-shops.js';
import { shopPlacesIn } from '../places/world-places.js';
import type { Point } from '../sphere.js';
import type { Steps } from '../steps.js';
import { placeCount } from './places.js';

export const DEFAULT_MAP_TOWNS = 12;

export interface TownsView {
  bounds: Bounds;
  first: number;
}

export function planTownsView(bounds: Bounds, first: number | null | undefined): TownsView {
  return {
    bounds: check(boundsInput, bounds, 'bounds'),
    first: check(placeCount, first ?? DEFAULT_MAP_TOWNS, 'first'),
  };
}

/** The view is cut into about twice as many squares as towns are wanted, and each names one: that with the most shops, or else the largest. */
export function* townsOfView(shops: ShownShops, { bounds, first }: TownsView): Steps<Place[]> {
  if (first === 0) return [];
  const across = Math.ceil(Math.sqrt(2 * first));
  const squareOf = gridOver(bounds, across);
  const chosen = new Map<number, Place>();

  const names = (yield* shops.citiesIn(bounds)).slice(0, 2 * first).map(({ value }) => wholeName(value));
  for (const { place } of yield* shopPlacesOf(shops.parts, ['city'], names, undefined, 8 * first))
    if (chosen.size < first && isWithin(place, bounds) && !chosen.has(squareOf(place)))
      chosen.set(squareOf(place), place);
  if (chosen.size === first) return [...chosen.values()];

  const towns = worldTowns();
  const largest = new Map<number, number>();
  const point = { latitude: 0, longitude: 0 };
  towns.eachBetween(bounds.south, bounds.north, (town) => {
    point.latitude = towns.latitudeOf(town);
    point.longitude = towns.longitudeOf(town);
    if (!isWithin(point, bounds)) return;
    const known = largest.get(squareOf(point));
    if (known === undefined || towns.sizeOf(town) > towns.sizeOf(known)) largest.set(squareOf(point), town);
  });
  yield;
  for (const [square, number] of [...largest].sort(([, a], [, b]) => towns.sizeOf(b) - towns.sizeOf(a))) {
    if (chosen.size === first) break;
    if (chosen.has(square)) continue;
    const town = towns.at(number);
    const [own] = yield* shopPlacesIn(shops.parts, town, undefined);
    const place = own
      ? { ...own.place, latitude: town.latitude, longitude: town.longitude }
      : placeOfTown(town);
    const isNamed = [...chosen.values()].some(
      ({ name, region }) => name === place.name && region === place.region,
    );
    if (!isNamed) chosen.set(square, place);
  }
  return [...chosen.values()];
}

function gridOver({ south, west, north, east }: Bounds, across: number): (point: Point) => number {
  const eastOfEdge = (longitude: number): number => longitude - west + (longitude < west ? 360 : 0);
  const step = (part: number, whole: number): number =>
    Math.min(Math.floor((across * part) / whole) || 0, across - 1);
  return ({ latitude, longitude }) =>
    step(latitude - south, north - south) * across + step(eastOfEdge(longitude), eastOfEdge(east));
}
