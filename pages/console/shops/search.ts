import { readBounds } from '../../shared/map/address.js';
import { currentRoute, type Params, setParams } from '../route.js';
import type { ShopFilter, ShopOrder } from './shops.generated.js';

/** By their names in the hash. Without one, shops go by relevance if there is a query, and otherwise by id. */
export const ORDERS: Record<string, { title: string; orderBy: ShopOrder }> = {
  name: { title: 'Name', orderBy: 'NAME_ASC' },
  rating: { title: 'Best rated', orderBy: 'RATING_DESC' },
  reviews: { title: 'Most reviewed', orderBy: 'REVIEWS_DESC' },
  cheapest: { title: 'Cheapest', orderBy: 'PRICE_ASC' },
  dearest: { title: 'Dearest', orderBy: 'PRICE_DESC' },
};

/** By their names in the hash. */
export const POSITIONS: Record<string, { title: string; filter: ShopFilter }> = {
  none: { title: 'No position', filter: { hasLocation: false } },
  town: { title: 'Town only', filter: { locationAccuracy: 'TOWN' } },
  address: { title: 'Found by address', filter: { locationAccuracy: 'ADDRESS' } },
};

/** The parameters that narrow the list. */
export const FILTER_PARAMS = [
  'q',
  'category',
  'city',
  'region',
  'country',
  'source',
  'show',
  'position',
  'spot',
  'within',
];

export interface Search {
  filter: ShopFilter;
  orderBy: ShopOrder | undefined;
}

/** All conditions but those that the map sets. */
export function mapFilterOf({
  q,
  category,
  city,
  region,
  country,
  source,
  show,
  position,
}: Params): ShopFilter {
  const hidden = show === 'hidden' || undefined;
  return {
    query: q,
    categoryId: category,
    city,
    region,
    country,
    source,
    includeHidden: show !== 'visible',
    hidden,
    ...POSITIONS[position ?? '']?.filter,
  };
}

export function searchOf(params: Params): Search {
  return {
    filter: { ...mapFilterOf(params), bounds: readBounds(params.spot ?? params.within) },
    orderBy: ORDERS[params.sort ?? '']?.orderBy,
  };
}

/** Goes to the first page. The map frames the matches if they are others, and not limited to its view. */
export function setFilter(changes: Params, options?: { replace: boolean }): void {
  const { params } = currentRoute();
  const next = { ...params, ...changes };
  const keepsView = next.within || JSON.stringify(mapFilterOf(next)) === JSON.stringify(mapFilterOf(params));
  setParams(
    { map: keepsView ? next.map : undefined, spot: undefined, after: undefined, ...changes },
    options,
  );
}
