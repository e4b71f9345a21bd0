import { LatLng } from 'leaflet';
import { useEffect, useState } from 'preact/hooks';
import { type ApiError, request } from '../shared/api.js';
import { STREET_ZOOM, type Target } from '../shared/map/base-map.js';
import { fetchExtent } from '../shared/map/extent.js';
import { DEFAULT_VIEW, toBounds } from '../shared/map/geometry.js';
import { CardDocument, NearestDocument, type ShopFilter } from './locator.generated.js';
import type { State } from './state.js';

interface Fit {
  target?: Target;
  /** No shop of the catalogue has a location. */
  unmapped?: boolean;
  error?: ApiError;
}

async function findFit({ shopId, origin, spot }: State, filter: ShopFilter, now: string): Promise<Fit> {
  const card = shopId ? await request(CardDocument, { id: shopId, now }).catch(() => undefined) : undefined;
  if (card?.shop?.location) return { target: { center: card.shop.location, zoom: STREET_ZOOM } };
  if (spot) return { target: spot };
  if (origin) {
    const near = origin.location;
    // A town is shown as a whole, and a visitor's surroundings from closer up.
    const first = origin.name ? 50 : 10;
    const { edges } = (await request(NearestDocument, { filter: { ...filter, near }, first })).searchShops;
    const distances = edges.map(({ distanceMeters }) => distanceMeters ?? 0);
    // The nearest shop and those like it, but not one in the next country to make up the number.
    const reach = Math.max(3 * (distances[0] ?? 0), 25_000);
    const radius = Math.max(500, ...distances.filter((meters) => meters <= reach));
    return { target: toBounds(new LatLng(near.latitude, near.longitude).toBounds(2 * radius)) };
  }
  const extent = (await fetchExtent(filter)) ?? (await fetchExtent({}));
  return { target: extent ?? DEFAULT_VIEW, unmapped: !extent };
}

/** Where the map should go while the state has no camera. `attempt` tries again when it changes. */
export function useFit(state: State, filter: ShopFilter | undefined, now: string, attempt: number): Fit {
  const [found, setFound] = useState<{ state: State; attempt: number; fit: Fit }>();
  useEffect(() => {
    if (state.camera || !filter) return;
    let wanted = true;
    findFit(state, filter, now)
      .catch((error: ApiError) => ({ error }))
      .then((outcome) => wanted && setFound({ state, attempt, fit: outcome }));
    return () => {
      wanted = false;
    };
  }, [state, Boolean(filter), attempt]);
  return found?.state === state && found.attempt === attempt ? found.fit : {};
}
