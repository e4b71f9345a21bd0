import { words } from '../shared/language.js';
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
import type { PlaceFragment } from './locator.generated.js';
import { placeLabel } from './wording.js';

/** The API's limits. */
export const MAX_QUERY_LENGTH = 200;
export const MAX_CATEGORIES = 200;

/** The filter that finds a town's shops. */
export interface Town {
  city: string;
  region: string | null;
  country: string | null;
}

/** What distances are measured from. */
export interface Origin {
  location: Location;
  /** Undefined for the visitor's own position. */
  name?: string | undefined;
  /** Owed to the geocoder that found it. */
  credit?: string;
  /** Set if it is a town that has shops. */
  town?: Town;
}

interface Framing {
  /** The map was fitted to all the shops, so its middle is not one that anyone chose. */
  isOverview?: boolean;
}

export type ListView = View & Framing;

export interface State {
  query: string;
  /** Set while the query is text as it was typed, which may name a place. `near` chooses among namesakes. */
  typed: { near?: Location | undefined } | undefined;
  /** Ids or names. */
  categories: string[];
  /** Categories whose shops are left out. Only the address sets them. */
  excluded: string[];
  /** Empty for the browser's. */
  language: string;
  openNow: boolean;
  /** Whether the list keeps to the map's view. Left to itself, it does unless there is a query or an origin. */
  scope: 'all' | 'view' | undefined;
  origin: Origin | undefined;
  /** Unless they are empty, only the shops there are shown. */
  region: string;
  country: string;
  /** A point with several shops, which the list then shows. */
  spot: Bounds | undefined;
  shopId: string | undefined;
  /** Undefined until the map has been fitted to the rest of the state. */
  camera: (Camera & Framing) | undefined;
  /** The view from which a card was opened. The list keeps to it, and closing the card goes back to it. */
  listView?: ListView | undefined;
}

/** A new search closes what was open, and has the map fitted to it. */
export const AFRESH: Partial<State> = {
  typed: undefined,
  shopId: undefined,
  spot: undefined,
  scope: undefined,
  camera: undefined,
};

/** One place replaces another, of whatever kind. */
export const ANYWHERE: Partial<State> = { origin: undefined, region: '', country: '' };

export function originAt(place: PlaceFragment): Origin {
  const { name: city, region, country, location, shopCount } = place;
  return { location, name: placeLabel(place), ...(shopCount > 0 && { town: { city, region, country } }) };
}

export const isVisitor = (origin: Origin | undefined): boolean => Boolean(origin && !origin.name);

export function cleanText(text: string | null): string {
  return (text ?? '')
    .replace(/\p{Cc}/gu, ' ')
    .trim()
    .slice(0, MAX_QUERY_LENGTH)
    .replace(/\p{Cs}/gu, '');
}

const SCOPES = new Map<string | null, State['scope']>([
  ['1', 'all'],
  ['0', 'view'],
]);

/** Leaves out whatever it does not understand. */
export function parseState(search: string): State {
  const params = new URLSearchParams(search);
  const near = readLocation(params.get('near'));
  const query = cleanText(params.get('q'));
  // As from a form on another page. The page's own addresses have a text that it has split already.
  const isTyped =
    query && !['near', 'region', 'country', 'at', 'spot', 'shop'].some((name) => params.has(name));
  return {
    query,
    typed: isTyped ? {} : undefined,
    excluded: params.getAll('exclude').slice(0, MAX_CATEGORIES),
    language: cleanText(params.get('lang')),
    categories: params.getAll('category').slice(0, MAX_CATEGORIES),
    openNow: params.get('open') === '1',
    scope: SCOPES.get(params.get('all')),
    origin: near && { location: near, name: cleanText(params.get('place')) || words.markedPoint },
    region: cleanText(params.get('region')),
    country: cleanText(params.get('country')),
    spot: readBounds(params.get('spot')),
    shopId: cleanText(params.get('shop')) || undefined,
    camera: readCamera(params.get('at')),
  };
}

/** People share addresses, so this holds neither the visitor's position nor a view that would give it away. */
export function formatState(state: State): string {
  const { query, categories, excluded, language, openNow, scope, origin, spot, shopId, camera } = state;
  const params = new URLSearchParams();
  if (query) params.set('q', query);
  for (const category of categories) params.append('category', category);
  for (const category of excluded) params.append('exclude', category);
  if (language) params.set('lang', language);
  if (openNow) params.set('open', '1');
  if (scope) params.set('all', scope === 'all' ? '1' : '0');
  if (origin?.name) {
    params.set('near', writeLocation(origin.location));
    params.set('place', origin.name);
  }
  for (const name of ['region', 'country'] as const) if (state[name]) params.set(name, state[name]);
  if (spot) params.set('spot', writeBounds(spot));
  if (shopId) params.set('shop', shopId);
  if (camera && !isVisitor(origin)) params.set('at', writeCamera(camera));
  return String(params).replaceAll('%2C', ',');
}

/** Opens one shop's card. It keeps what the site has set, and nothing of what this visitor has done. */
export function searchForShop({ excluded, language }: State, shopId: string): string {
  return formatState({ ...parseState(''), excluded, language, shopId });
}
