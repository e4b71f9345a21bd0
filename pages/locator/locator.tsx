import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { BaseMap, type Camera, STREET_ZOOM, type View } from '../shared/map/base-map.js';
import { Clusters } from '../shared/map/clusters.js';
import { OriginDot, SelectedPin } from '../shared/map/pin.js';
import { nameOf } from '../shared/text.js';
import { Attempts, Failure, Loading, useRead } from './failure.js';
import { Filters } from './filters.js';
import { Icon } from './icon.js';
import { CardDocument, CategoriesDocument, type ShopSummaryFragment } from './locator.generated.js';
import { NearMe } from './near-me.js';
import { Results } from './results.js';
import { filterOf, type Search, searchOf, tickedOf } from './search.js';
import { SearchBox } from './search-box.js';
import { ShopCard } from './shop-card.js';
import type { State } from './state.js';
import { useFit } from './use-fit.js';
import { useMinute } from './use-minute.js';
import { type Go, useNavigation } from './use-navigation.js';

/** A new search closes what was open, and has the map fitted to it. */
const AFRESH: Partial<State> = { shopId: undefined, spot: undefined, everywhere: false, camera: undefined };

export function Locator(): VNode {
  const { state, go, replace, derive } = useNavigation();
  const { shopId, origin, camera } = state;
  const { attempt } = useContext(Attempts);
  const now = useMinute(state.openNow || Boolean(shopId));

  // The address may name a category that does not exist, so a filter by categories waits for their list.
  const categories = useRead(CategoriesDocument, {});
  const ticked = tickedOf(state, categories.data?.categories ?? []);
  const filter = categories.data || state.categories.length === 0 ? filterOf(state, ticked, now) : undefined;

  const view = useRef<View>(undefined);
  const arrived = camera && camera === view.current ? view.current : undefined;
  const fit = useFit(state, filter, now, attempt);

  // Under a card the list stays as it was, and closing the card takes the map back to it.
  const search = useRef<Search>(undefined);
  const listCamera = useRef<Camera>(undefined);
  if (filter && !(shopId && search.current))
    search.current = searchOf(state, filter, arrived, now) ?? search.current;
  if (!shopId) listCamera.current = camera;

  const card = useRead(CardDocument, shopId ? { id: shopId, now } : undefined);
  const shop = card.data?.shop?.id === shopId ? (card.data?.shop ?? undefined) : undefined;
  useLayoutEffect(() => {
    document.title = shop ? nameOf(shop) : 'Find a shop';
  }, [shop]);

  function onMove(moved: View, asked: boolean): void {
    // A new size, as when a phone's keyboard goes, must not call off a fit that is on its way.
    if (asked && !camera && !fit.target) return;
    view.current = moved;
    if (asked) derive({ camera: moved, ...(fit.unmapped && { everywhere: true }) });
    else {
      listCamera.current = undefined;
      replace({ camera: moved, ...(!shopId && { spot: undefined }) });
    }
  }

  function showShop({ id, location }: ShopSummaryFragment): void {
    const zoom = Math.max(camera?.zoom ?? 0, STREET_ZOOM);
    go({ shopId: id, ...(location && { camera: { center: location, zoom } }) });
  }

  const refine: Go = (change) => go({ shopId: undefined, ...change });
  const error = fit.error ?? (filter || categories.loading ? undefined : categories.error);
  return (
    <main class="locator">
      <h1 class="visually-hidden">Find a shop</h1>
      <search>
        <SearchBox
          query={state.query}
          onQuery={(query) => go({ ...AFRESH, query })}
          onPlace={(place) => go({ ...AFRESH, query: '', origin: place })}
          onShop={(id) => go({ shopId: id, camera: undefined })}
        />
        <NearMe onFound={(visitor) => go({ ...AFRESH, origin: visitor })} />
        {origin && (
          <p class="origin">
            <Icon name="place" />
            <span>
              Near <bdi>{origin.name ?? 'you'}</bdi>
            </span>
            <button
              type="button"
              class="plain"
              aria-label="Forget this place"
              onClick={() => go({ ...AFRESH, origin: undefined })}
            >
              <Icon name="close" />
            </button>
          </p>
        )}
        <Filters search={search.current} ticked={ticked} openNow={state.openNow} onChange={refine} />
      </search>

      <section class="results" aria-label="Results" inert={Boolean(shopId)}>
        {error && <Failure error={error} />}
        {!error &&
          (search.current ? (
            <Results search={search.current} state={state} go={go} onShop={showShop} />
          ) : (
            <Loading />
          ))}
      </section>
      {shopId && (
        <ShopCard
          key={shopId}
          card={card}
          shop={shop}
          origin={origin}
          onClose={() => go({ shopId: undefined, camera: listCamera.current ?? camera })}
        />
      )}

      <BaseMap label="Map" target={arrived ? undefined : (camera ?? fit.target)} onMove={onMove}>
        {filter && (
          <Clusters
            filter={filter}
            version={attempt}
            onShop={(id) => go({ shopId: id })}
            onSpot={(spot) => refine({ spot })}
          />
        )}
        {origin && <OriginDot location={origin.location} label={origin.name ?? 'Your position'} />}
        {shop?.location && <SelectedPin location={shop.location} label={nameOf(shop)} />}
      </BaseMap>
    </main>
  );
}
