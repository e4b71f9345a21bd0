import type { Location } from '../shared/map/geometry.js';
import { FIRST_TOWN_ZOOM } from '../shared/map/zooms.js';
import type {
  CatalogueQuery,
  CountsQueryVariables,
  ResultsQueryVariables,
  ShopFilter,
  ShopOrder,
  SuggestionsQueryVariables,
} from './locator.generated.js';
import type { ListView, State, Town } from './state.js';

/** As in the Counts query. */
export const MOST_COUNTED = 200;

type Category = CatalogueQuery['categories'][number];

export interface Categories {
  /** Those that the address leaves out. */
  excluded: Category[];
  offered: Category[];
  ticked: Category[];
}

/** What the list shows. */
export interface Search {
  scope: 'spot' | 'all' | 'view';
  /** Whether its distances are from an origin, and not merely from the middle of the map. */
  measured: boolean;
  /** The town that it is measured from. */
  town: Town | undefined;
  /** Whether the map is too far out to name towns, and no place has been chosen. */
  offersTowns?: boolean;
  variables: ResultsQueryVariables;
}

const spelling = (name: string): string => name.toLowerCase().replaceAll('_', ' ');

/** The address may give a category's id, its name, or the name that visitors see. */
function namedIn(given: string[], known: Category[]): Category[] {
  const names = new Set(given.map(spelling));
  return known.filter(({ id, name }) => given.includes(id) || names.has(spelling(name)));
}

export function categoriesOf(state: Pick<State, 'categories' | 'excluded'>, known: Category[]): Categories {
  const excluded = namedIn(state.excluded, known);
  const offered = known.filter((category) => !excluded.includes(category));
  return { excluded, offered, ticked: namedIn(state.categories, offered) };
}

/** The shops that a visitor may come across at all. */
export function listedFilter(excluded: Category[] = []): ShopFilter {
  return {
    status: ['OPERATING', 'COMING_SOON', 'TEMPORARILY_CLOSED'],
    ...(excluded.length > 0 && { excludeCategoryIds: excluded.map(({ id }) => id) }),
  };
}

/** What the list, the counts and the map have in common. */
export function filterOf(
  { query, openNow, region, country }: State,
  { ticked, excluded }: Categories,
  now: string,
): ShopFilter {
  return {
    ...listedFilter(excluded),
    ...(query && { query }),
    ...(region && { region }),
    ...(country && { country }),
    ...(ticked.length > 0 && { categoryIds: ticked.map(({ id }) => id) }),
    ...(openNow && { openAt: now }),
  };
}

/** The middle of a far view, or of one that was fitted to all the shops, means nothing to anyone. */
const isChosen = (view: State['camera']): boolean =>
  view !== undefined && view.zoom >= FIRST_TOWN_ZOOM && !view.isOverview;

/** Undefined while it depends on a view that the map has yet to reach. */
export function searchOf(
  state: State,
  common: ShopFilter,
  view: ListView | undefined,
  now: string,
): Search | undefined {
  const { query, origin, spot } = state;
  const filter = { ...common, ...(origin && { near: origin.location }) };
  const search = (scope: Search['scope'], filter: ShopFilter, orderBy: ShopOrder | null = null): Search => ({
    scope,
    measured: Boolean(origin),
    town: scope === 'all' ? origin?.town : undefined,
    variables: { filter, orderBy, now },
  });
  if (spot) return search('spot', { ...filter, bounds: spot });
  const hasOrder = Boolean(query || origin);
  // Only a search with neither bounds nor an origin finds the shops that have no location.
  if (state.scope ? state.scope === 'all' : hasOrder)
    return search('all', filter, hasOrder ? null : 'NAME_ASC');
  if (!view) return undefined;
  const inView = { ...filter, bounds: view.bounds };
  if (hasOrder) return search('view', inView);
  if (isChosen(view)) return search('view', { ...inView, near: view.center });
  return { ...search('view', inView, 'NAME_ASC'), offersTowns: view.zoom < FIRST_TOWN_ZOOM };
}

export function unmappedOf({ variables: { filter, now } }: Search, town: Town): ResultsQueryVariables {
  const { near, bounds, ...anywhere } = filter;
  return { filter: { ...anywhere, ...town, hasLocation: false }, orderBy: 'NAME_ASC', now };
}

/** Whoever moves the map on from a spot or a place wants what it now shows. */
export function listAfterMove({ origin, query, scope }: State): Partial<State> {
  return { spot: undefined, scope: scope ?? (origin && !query ? 'view' : undefined) };
}

/** Each filter is counted without itself, so that its number says what ticking it would give. */
export function countsOf({ variables: { filter, now } }: Pick<Search, 'variables'>): CountsQueryVariables {
  const { near, ...anywhere } = filter;
  // Where the origin lies changes no count, and would only keep the answer from being shared.
  const counted = near && !filter.bounds ? { ...anywhere, hasLocation: true } : anywhere;
  const { categoryIds, ...inAnyCategory } = counted;
  return { inAnyCategory, openNow: { ...counted, openAt: now } };
}

/** Where the visitor is looking, if they have chosen that. It is to about 1 km, so that neighbours share answers. */
export function focusOf({ origin, camera, scope }: State): Location | undefined {
  const followsMap = isChosen(camera) && (!origin || scope === 'view');
  const point = followsMap ? camera?.center : origin?.location;
  return (
    point && { latitude: Number(point.latitude.toFixed(2)), longitude: Number(point.longitude.toFixed(2)) }
  );
}

export function suggestionsOf(typed: string, listed: ShopFilter, near?: Location): SuggestionsQueryVariables {
  const filter = { ...listed, query: typed };
  return { typed, filter, hasFocus: Boolean(near), ...(near && { near, nearby: { ...filter, near } }) };
}
