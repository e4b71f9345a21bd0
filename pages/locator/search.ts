import type { View } from '../shared/map/base-map.js';
import type { CategoriesQuery, ResultsQueryVariables, ShopFilter, ShopOrder } from './locator.generated.js';
import type { State } from './state.js';

export type Category = CategoriesQuery['categories'][number];

/** What the list shows. */
export interface Search {
  scope: 'spot' | 'everywhere' | 'view';
  /** Whether its distances are from an origin, and not merely from the middle of the map. */
  measured: boolean;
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
  view: View | undefined,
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
  return view && search('view', { near: view.center, ...filter, bounds: view.bounds });
}
