import { LatLng, LatLngBounds } from 'leaflet';

export interface Location {
  latitude: number;
  longitude: number;
}

export interface Bounds {
  south: number;
  west: number;
  north: number;
  east: number;
}

/** The pixels of a tile's side, and of the whole world's at zoom 0. */
export const TILE = 256;

export const WORLD: Bounds = { south: -90, west: -180, north: 90, east: 180 };

/** Where a map opens when it has no shop to show. The whole world would be mostly ice. */
export const DEFAULT_VIEW: Bounds = { south: -35, west: -100, north: 65, east: 40 };

/** The map repeats sideways. This is the copy of a location that lies nearest to a longitude. */
export function nearestCopy({ latitude, longitude }: Location, to: number): LatLng {
  return new LatLng(latitude, longitude + 360 * Math.round((to - longitude) / 360));
}

/** Within ±180, and to about 10 cm. */
export function toLocation(point: LatLng): Location {
  const { lat, lng } = point.wrap();
  return { latitude: Number(lat.toFixed(6)), longitude: Number(lng.toFixed(6)) };
}

export function toBounds(box: LatLngBounds): Bounds {
  return { south: box.getSouth(), west: box.getWest(), north: box.getNorth(), east: box.getEast() };
}

export function toBox({ south, west, north, east }: Bounds, turns = 0): LatLngBounds {
  return new LatLngBounds([south, west + 360 * turns], [north, east + 360 * turns]);
}
