import { type Camera, MAX_ZOOM, MIN_ZOOM, type View } from '../shared/map/base-map.js';
import type { Bounds, Location } from '../shared/map/geometry.js';

/** The API's limits. */
export const MAX_QUERY_LENGTH = 200;
const MAX_CATEGORIES = 200;

/** What distances are measured from. */
export interface Origin {
  location: Location;
  /** Undefined for the visitor's own position. */
  name?: string | undefined;
}

export interface State {
  query: string;
  /** Ids or names. */
  categories: string[];
  openNow: boolean;
  /** Whether the list goes beyond the map's view. */
  everywhere: boolean;
  origin: Origin | undefined;
  /** A point with several shops, which the list then shows. */
  spot: Bounds | undefined;
  shopId: string | undefined;
  /** Undefined until the map has been fitted to the rest of the state. */
  camera: Camera | undefined;
  /** The view from which a card was opened. The list keeps to it, and closing the card goes back to it. */
  listView?: View | undefined;
}

export const isVisitor = (origin: Origin | undefined): boolean => Boolean(origin && !origin.name);

export function cleanText(text: string | null): string {
  return (text ?? '')
    .replace(/\p{Cc}/gu, ' ')
    .trim()
    .slice(0, MAX_QUERY_LENGTH)
    .replace(/\p{Cs}/gu, '');
}

function numbers(text: string | null, count: number): number[] {
  const values = text?.split(',').map((part) => (part.trim() ? Number(part) : NaN)) ?? [];
  return values.length === count && values.every(Number.isFinite) ? values : [];
}

function locationOf(latitude = NaN, longitude = NaN): Location | undefined {
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : undefined;
}

/** Leaves out whatever it does not understand. */
export function parseState(search: string): State {
  const params = new URLSearchParams(search);
  const [latitude, longitude, zoom = 0] = numbers(params.get('at'), 3);
  const center = locationOf(latitude, longitude);
  const near = locationOf(...numbers(params.get('near'), 2));
  const [south = NaN, west = NaN, north = NaN, east = NaN] = numbers(params.get('spot'), 4);
  const isSpot = locationOf(south, west) && locationOf(north, east) && south <= north;
  return {
    query: cleanText(params.get('q')),
    categories: params.getAll('category').slice(0, MAX_CATEGORIES),
    openNow: params.get('open') === '1',
    everywhere: params.get('all') === '1',
    origin: near && { location: near, name: cleanText(params.get('place')) || 'the marked point' },
    spot: isSpot ? { south, west, north, east } : undefined,
    shopId: cleanText(params.get('shop')) || undefined,
    camera: center && { center, zoom: Math.min(Math.max(zoom, MIN_ZOOM), MAX_ZOOM) },
  };
}

/** People share addresses, so this holds neither the visitor's position nor a view that would give it away. */
export function formatState(state: State): string {
  const { query, categories, openNow, everywhere, origin, spot, shopId, camera } = state;
  const params = new URLSearchParams();
  if (query) params.set('q', query);
  for (const category of categories) params.append('category', category);
  if (openNow) params.set('open', '1');
  if (everywhere) params.set('all', '1');
  if (origin?.name) {
    params.set('near', `${origin.location.latitude},${origin.location.longitude}`);
    params.set('place', origin.name);
  }
  if (spot) params.set('spot', `${spot.south},${spot.west},${spot.north},${spot.east}`);
  if (shopId) params.set('shop', shopId);
  if (camera && !isVisitor(origin))
    params.set('at', `${camera.center.latitude},${camera.center.longitude},${camera.zoom}`);
  return String(params).replaceAll('%2C', ',');
}
