import { STATUSES } from '../../catalog/hours/status.js';
import { type Land, landOf } from '../../places/lands.js';
import type { Town } from '../../places/towns.js';
import type { Bounds } from '../area.js';
import { chordToMeters, Origin, type Point } from '../sphere.js';

/** Only shops with these count in a place. */
export const NOT_CLOSED_FOR_GOOD = STATUSES.filter((status) => status !== 'PERMANENTLY_CLOSED');

export type PlaceKind = 'TOWN' | 'POSTCODE' | 'ADDRESS' | 'REGION' | 'COUNTRY';

export interface Place extends Point {
  kind: PlaceKind;
  name: string;
  region: string | null;
  country: string | null;
  shopCount: number;
  /** Of a region or a country. */
  bounds?: Bounds;
  /** Whom a geocoder's answer is owed to. */
  credit?: string | undefined;
}

/** A place that a text may mean. */
export interface Match {
  place: Place;
  score: number;
  /** Whether the text also named its region or country. */
  isQualified: boolean;
  /** The logarithm of its population. Only a place without shops needs one. */
  size?: number;
}

export function placeOfTown({ name, region, country, latitude, longitude }: Town): Place {
  return {
    kind: 'TOWN',
    name,
    region: region?.name ?? null,
    country: country.name,
    shopCount: 0,
    latitude,
    longitude,
  };
}

export function landOfPlace({ kind, name, region, country }: Place): Land {
  return landOf({ region: kind === 'REGION' ? name : region, country: kind === 'COUNTRY' ? name : country });
}

export function countryCodeOf(place: Place): string | null {
  return landOfPlace(place).country?.code ?? null;
}

export function kmBetween(from: Point, { latitude, longitude }: Point): number {
  return chordToMeters(new Origin(from).chordTo(latitude, longitude)) / 1000;
}

export function isWithin({ latitude, longitude }: Point, { south, west, north, east }: Bounds): boolean {
  const isBetween =
    west > east ? longitude >= west || longitude <= east : longitude >= west && longitude <= east;
  return isBetween && latitude >= south && latitude <= north;
}
