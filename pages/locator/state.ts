import {
  readBounds,
  readCamera,
  readLocation,
  writeBounds,
  writeCamera,
  writeLocation,
} from '../shared/map/address.js';
import type { Camera, View } from '../shared/map/base-map.js';
import type { Bounds, Location } from '../shared/map/geometry.js';
import type { TownFragment } from '../shared/map/towns.generated.js';
import { joined } from '../shared/text.js';

/** The API's limits. */
export const MAX_QUERY_LENGTH = 200;
const MAX_CATEGORIES = 200;

/** What distances are measured from. */
export interface Origin {
  location: Location;
  /** Undefined for the visitor's own position. */
  name?: string | undefined;
}

interface Framing {
  /** The map was fitted to all the shops, so its middle is not one that anyone chose. */
  isOverview?: boolean;
}

export type ListView = View & Framing;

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
  camera: (Camera & Framing) | undefined;
  /** The view from which a card was opened. The list keeps to it, and closing the card goes back to it. */
  listView?: ListView | undefined;
}

export function originAt({ name, region, country, location }: TownFragment): Origin {
  return { location, name: joined([name, region ?? country]) };
}

export const isVisitor = (origin: Origin | undefined): boolean => Boolean(origin && !origin.name);

export function cleanText(text: string | null): string {
  return (text ?? '')
    .replace(/\p{Cc}/gu, ' ')
    .trim()
    .slice(0, MAX_QUERY_LENGTH)
    .replace(/\p{Cs}/gu, '');
}

/** Leaves out whatever it does not understand. */
export function parseState(search: string): State {
  const params = new URLSearchParams(search);
  const near = readLocation(params.get('near'));
  return {
    query: cleanText(params.get('q')),
    categories: params.getAll('category').slice(0, MAX_CATEGORIES),
    openNow: params.get('open') === '1',
    everywhere: params.get('all') === '1',
    origin: near && { location: near, name: cleanText(params.get('place')) || 'the marked point' },
    spot: readBounds(params.get('spot')),
    shopId: cleanText(params.get('shop')) || undefined,
    camera: readCamera(params.get('at')),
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
    params.set('near', writeLocation(origin.location));
    params.set('place', origin.name);
  }
  if (spot) params.set('spot', writeBounds(spot));
  if (shopId) params.set('shop', shopId);
  if (camera && !isVisitor(origin)) params.set('at', writeCamera(camera));
  return String(params).replaceAll('%2C', ',');
}
