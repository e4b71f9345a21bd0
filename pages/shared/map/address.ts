import type { Camera } from './base-map.js';
import type { Bounds, Location } from './geometry.js';
import { MAX_ZOOM, MIN_ZOOM } from './zooms.js';

/** Part of a page's address. Each reader gives undefined for one that it does not understand. */
type Text = string | null | undefined;

function numbersIn(text: Text, count: number): number[] {
  const values = text?.split(',').map((part) => (part.trim() ? Number(part) : NaN)) ?? [];
  return values.length === count && values.every(Number.isFinite) ? values : [];
}

function locationOf(latitude = NaN, longitude = NaN): Location | undefined {
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : undefined;
}

export function readLocation(text: Text): Location | undefined {
  return locationOf(...numbersIn(text, 2));
}

export function writeLocation({ latitude, longitude }: Location): string {
  return `${latitude},${longitude}`;
}

/** Its longitudes may lie past ±180, as a view's do. */
export function readBounds(text: Text): Bounds | undefined {
  const [south = NaN, west = NaN, north = NaN, east = NaN] = numbersIn(text, 4);
  return -90 <= south && south <= north && north <= 90 ? { south, west, north, east } : undefined;
}

export function writeBounds({ south, west, north, east }: Bounds): string {
  return String([south, west, north, east]);
}

export function readCamera(text: Text): Camera | undefined {
  const [latitude, longitude, zoom = 0] = numbersIn(text, 3);
  const center = locationOf(latitude, longitude);
  return center && { center, zoom: Math.min(Math.max(zoom, MIN_ZOOM), MAX_ZOOM) };
}

export function writeCamera({ center, zoom }: Camera): string {
  return `${writeLocation(center)},${zoom}`;
}
