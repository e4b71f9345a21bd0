import type { Country, Region } from '../places/lands.js';
import { worldTowns } from '../places/towns.js';
import { kmBetween } from '../search/places/place.js';
import type { Point } from '../search/sphere.js';

/** An address may lie so far from the middle of its town: 30 km for a thousand people, and 60 km for a million. */
const [KM_PER_SIZE, LEAST_TOWN_KM] = [10, 30];
/** The bundled data has no borders, so a point is in a land if one of its towns is this close. */
const LAND_KM = 150;
const KM_PER_DEGREE = 111;

/** `size` is the logarithm of its population. */
export function isInTown(point: Point, town: Point & { size?: number }): boolean {
  return kmBetween(point, town) <= Math.max(KM_PER_SIZE * (town.size ?? 0), LEAST_TOWN_KM);
}

export function isInLand(point: Point, land: Country | Region): boolean {
  const [towns, degrees] = [worldTowns(), LAND_KM / KM_PER_DEGREE];
  let isIn = false;
  towns.eachBetween(point.latitude - degrees, point.latitude + degrees, (town) => {
    if (isIn || ('country' in land ? towns.regionOf(town) : towns.countryOf(town)) !== land) return;
    isIn =
      kmBetween(point, { latitude: towns.latitudeOf(town), longitude: towns.longitudeOf(town) }) <= LAND_KM;
  });
  return isIn;
}
