import { useEffect, useState } from 'preact/hooks';
import { type ApiError, request } from '../shared/api.js';
import type { Camera, Target } from '../shared/map/base-map.js';
import { fetchExtent } from '../shared/map/extent.js';
import { type Bounds, DEFAULT_VIEW, nearestCopy, toBounds } from '../shared/map/geometry.js';
import { closestFit } from '../shared/map/ground.js';
import {
  CardDocument,
  NearestDocument,
  type ShopFilter,
  type ShopSummaryFragment,
} from './locator.generated.js';
import type { Origin, State } from './state.js';

/** Shows a whole town. Any closer, its middle would look like the shop's street. */
const TOWN_ZOOM = 11;

interface Fit {
  target?: Target;
  /** No shop of the catalogue has a location. */
  unmapped?: boolean;
  error?: ApiError;
}

/** The map stays as close as it is, unless only the shop's town is known. */
export function cameraOn({ location, locationAccuracy }: ShopSummaryFragment, zoom = 0): Camera | undefined {
  if (!location) return undefined;
  return { center: location, zoom: locationAccuracy === 'TOWN' ? TOWN_ZOOM : Math.max(zoom, closestFit()) };
}

/** The origin, the nearest shop however far it is, and those like it, but not one in the next country to make up the number. */
async function surroundingsOf({ location: near, name }: Origin, filter: ShopFilter): Promise<Bounds> {
  // A town is shown as a whole, and a visitor's surroundings from closer up.
  const { edges } = (await request(NearestDocument, { filter: { ...filter, near }, first: name ? 20 : 10 }))
    .searchShops;
  const reach = Math.max(2 * (edges[0]?.distanceMeters ?? 0), 25_000);
  const box = nearestCopy(near, 0).toBounds(1000);
  for (const { distanceMeters, node } of edges)
    if (node.location && (distanceMeters ?? 0) <= reach)
      box.extend(nearestCopy(node.location, near.longitude));
  return toBounds(box);
}

async function findFit({ shopId, origin, spot }: State, filter: ShopFilter, now: string): Promise<Fit> {
  const card = shopId ? await request(CardDocument, { id: shopId, now }).catch(() => undefined) : undefined;
  const target =
    (card?.shop && cameraOn(card.shop)) ?? spot ?? (origin && (await surroundingsOf(origin, filter)));
  if (target) return { target };
  const { region, country } = filter;
  const extent =
    (await fetchExtent(filter)) ??
    (region || country ? await fetchExtent({ region, country }) : null) ??
    (await fetchExtent({}));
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
