import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef } from 'preact/hooks';
import { BaseMap, STREET_ZOOM, type View } from '../shared/map/base-map.js';
import { Clusters } from '../shared/map/clusters.js';
import { OriginDot, SelectedPin } from '../shared/map/pin.js';
import { nameOf } from '../shared/text.js';
import { Attempts, Failure, Loading, useRead } from './failure.js';
import { Filters } from './filters.js';
import { Icon } from './icon.js';
import { CardDocument, CatalogueDocument, type ShopSummaryFragment } from './locator.generated.js';
import { NearMe } from './near-me.js';
import { Results } from './results.js';
import { filterOf, searchOf, tickedOf } from './search.js';
import { SearchBox } from './search-box.js';
import { ShopCard } from './shop-card.js';
import type { ListView, Origin, State } from './state.js';
import { useFit } from './use-fit.js';
import { useMinute } from './use-minute.js';
import { type Go, useNavigation } from './use-navigation.js';

/** A new search closes what was open, and has the map fitted to it. */
const AFRESH: Partial<State> = { shopId: undefined, spot: undefined, everywhere: false, camera: undefined };

export function Locator(): VNode {
  const { state, go, replace, derive } = useNavigation();
  const { shopId, origin, camera } = state;
  const { attempt } = useContext(Attempts);
  const now = useMinute();

  // The address may name a category that does not exist, so a filter by categories waits for their list.
  const catalogue = useRead(CatalogueDocument, {});
  const ticked = tickedOf(state, catalogue.data?.categories ?? []);
  const hasHours = Boolean(catalogue.data?.sample.edges.some(({ node }) => node.weeklyHours));
  const filter = catalogue.data || state.categories.length === 0 ? filterOf(state, ticked, now) : undefined;

  const view = useRef<ListView>(undefined);
  const zoomsOnCluster = useRef(false);
  const arrived = camera && camera === view.current ? view.current : undefined;
  const fit = useFit(state, filter, now, attempt);

  // While the map is on its way, the list keeps to its last search.
  const next = filter && searchOf(state, filter, (shopId && state.listView) || arrived, now);
  const search = useRef(next);
  search.current = next ?? search.current;

  const card = useRead(CardDocument, shopId ? { id: shopId, now } : undefined);
  const shop = card.data?.shop?.id === shopId ? (card.data?.shop ?? undefined) : undefined;
  useLayoutEffect(() => {
    document.title = shop ? nameOf(shop) : 'Find a shop';
  }, [shop]);

  function onMove(moved: View, asked: boolean): void {
    // A new size, as when a phone's keyboard goes, must not call off a fit that is on its way.
    if (asked && !camera && !fit.target) return;
    const isOverview = asked && (camera ? camera.isOverview : !shopId && !state.spot);
    view.current = { ...moved, isOverview };
    // Back undoes the choice of a cluster, but not every drag.
    const write = zoomsOnCluster.current ? go : replace;
    zoomsOnCluster.current = false;
    if (asked) derive({ camera: view.current, ...(fit.unmapped && { everywhere: true }) });
    else write({ camera: view.current, listView: undefined, ...(!shopId && { spot: undefined }) });
  }

  function showShop(id: string, change: Partial<State> = {}): void {
    go({ shopId: id, listView: shopId ? state.listView : arrived, ...change });
  }

  function showListed({ id, location }: ShopSummaryFragment): void {
    showShop(
      id,
      location ? { camera: { center: location, zoom: Math.max(camera?.zoom ?? 0, STREET_ZOOM) } } : {},
    );
  }

  const showPlace = (place: Origin): void => go({ ...AFRESH, query: '', origin: place });
  const refine: Go = (change) => go({ shopId: undefined, ...change });
  const error = fit.error ?? (filter || catalogue.loading ? undefined : catalogue.error);
  return (
    <main class="locator">
      <h1 class="visually-hidden">Find a shop</h1>
      {/* biome-ignore lint/a11y/useSemanticElements: the oldest browsers have no <search>. */}
      <div role="search">
        <SearchBox
          query={state.query}
          onQuery={(query) => go({ ...AFRESH, query })}
          onPlace={showPlace}
          onShop={(id) => showShop(id, { camera: undefined })}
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
        <Filters
          search={search.current}
          ticked={ticked}
          openNow={state.openNow}
          hasHours={hasHours}
          onChange={refine}
        />
      </div>

      <section class="results" aria-label="Results" inert={Boolean(shopId)}>
        {error && <Failure error={error} />}
        {!error &&
          (search.current ? (
            <Results
              search={search.current}
              state={state}
              go={go}
              pending={!next}
              onShop={showListed}
              onPlace={showPlace}
            />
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
          onClose={() => go({ shopId: undefined, camera: state.listView ?? camera })}
        />
      )}

      <BaseMap label="Map" target={arrived ? undefined : (camera ?? fit.target)} onMove={onMove}>
        {filter && (
          <Clusters
            filter={filter}
            version={attempt}
            onShop={showShop}
            onSpot={(spot) => refine({ spot })}
            onZoom={() => {
              zoomsOnCluster.current = true;
            }}
          />
        )}
        {origin && <OriginDot location={origin.location} label={origin.name ?? 'Your position'} />}
        {shop?.location && <SelectedPin location={shop.location} label={nameOf(shop)} />}
      </BaseMap>
    </main>
  );
}
