import { FIRST_TOWN_ZOOM } from '../shared/map/towns.js';
import type { CatalogueQuery, ResultsQueryVariables, ShopFilter, ShopOrder } from './locator.generated.js';
import type { ListView, State } from './state.js';

export type Category = CatalogueQuery['categories'][number];

/** What the list shows. */
export interface Search {
  scope: 'spot' | 'everywhere' | 'view';
  /** Whether its distances are from an origin, and not merely from the middle of the map. */
  measured: boolean;
  /** Whether the map is too far out to name towns, and no place has been chosen. */
  offersTowns?: boolean;
  variables: ResultsQueryVariables;
}

export function tickedOf({ categories }: State, known: Category[]): Category[] {
  const asked = new Set(categories.map((category) => category.toLowerCase()));
  return known.filter(({ id, name }) => categories.includes(id) || asked.has(name.toLowerCase()));
}

/** What the list, the counts and the map have in common. */
export function filterOf({ query, openNow }: State, ticked: Category[], now: string): ShopFilter {
  return {
    ...(query && { query }),
    ...(ticked.length > 0 && { categoryIds: ticked.map(({ id }) => id) }),
    ...(openNow && { openAt: now }),
  };
}

/** Undefined while it depends on a view that the map has yet to reach. */
export function searchOf(
  state: State,
  common: ShopFilter,
  view: ListView | undefined,
  now: string,
): Search | undefined {
  const { query, everywhere, origin, spot } = state;
  const filter = { ...common, ...(origin && { near: origin.location }) };
  const search = (scope: Search['scope'], filter: ShopFilter, orderBy: ShopOrder | null = null): Search => ({
    scope,
    measured: Boolean(origin),
    variables: { filter, orderBy, now },
  });
  if (spot) return search('spot', { ...filter, bounds: spot });
  // Only a search with neither bounds nor an origin finds the shops that have no location.
  if (query || everywhere) return search('everywhere', filter, query || origin ? null : 'NAME_ASC');
  if (!view) return undefined;
  const isFar = view.zoom < FIRST_TOWN_ZOOM;
  // The middle of such a view means nothing to anyone, so the distance from it would look like no order.
  if (!origin && (isFar || view.isOverview))
    return { ...search('view', { ...filter, bounds: view.bounds }, 'NAME_ASC'), offersTowns: isFar };
  return search('view', { near: view.center, ...filter, bounds: view.bounds });
}
