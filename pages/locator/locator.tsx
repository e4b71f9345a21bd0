import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import { BaseMap, type View } from '../shared/map/base-map.js';
import { Clusters } from '../shared/map/clusters.js';
import { OriginDot, SelectedPin } from '../shared/map/pin.js';
import { nameOf } from '../shared/text.js';
import { Attempts, Failure, Loading, useRead } from './failure.js';
import { Filters } from './filters.js';
import {
  CardDocument,
  CatalogueDocument,
  ResultsDocument,
  type ShopSummaryFragment,
} from './locator.generated.js';
import { Results } from './results.js';
import { categoriesOf, filterOf, focusOf, listAfterMove, listedFilter, searchOf } from './search.js';
import { SearchBox } from './search-box.js';
import { ShopCard } from './shop-card.js';
import { AFRESH, ANYWHERE, type ListView, type Origin, type State } from './state.js';
import { cameraOn, useFit } from './use-fit.js';
import { useMinute } from './use-minute.js';
import { type Go, useNavigation } from './use-navigation.js';
import { usePosition } from './use-position.js';
import { useTypedSearch } from './use-typed-search.js';
import { Where, whereLabel } from './where.js';
import { withoutNearMe } from './wording.js';

/** The last value that was defined. */
function useKept<Value>(value: Value | undefined): Value | undefined {
  const kept = useRef(value);
  kept.current = value ?? kept.current;
  return kept.current;
}

export function Locator(): VNode {
  const { state, go, replace, derive } = useNavigation();
  const { query, shopId, origin, camera } = state;
  const { attempt } = useContext(Attempts);
  const now = useMinute();
  const positioning = usePosition();
  const typingError = useTypedSearch(state, replace, attempt);

  // The address may name a category that does not exist, so a filter by categories waits for their list.
  const catalogue = useRead(CatalogueDocument, { now: useRef(now).current });
  const categories = categoriesOf(state, catalogue.data?.categories ?? []);
  const lacksCategories = !catalogue.data && state.categories.length + state.excluded.length > 0;
  const filter = lacksCategories || state.typed ? undefined : filterOf(state, categories, now);
  const mapFilter = useKept(filter);

  const view = useRef<ListView>(undefined);
  const zoomsOnCluster = useRef(false);
  const [inView, setInView] = useState<number>();
  const arrived = camera && camera === view.current ? view.current : undefined;
  const fit = useFit(state, filter, now, attempt);

  // While the map is on its way, the list keeps to its last search.
  const next = filter && searchOf(state, filter, (shopId && state.listView) || arrived, now);
  const search = useKept(next);
  const results = useRead(ResultsDocument, search?.variables);

  const card = useRead(CardDocument, shopId ? { id: shopId, now } : undefined);
  const shop = card.data?.shop?.id === shopId ? (card.data?.shop ?? undefined) : undefined;
  useLayoutEffect(() => {
    document.title = shop ? nameOf(shop) : words.title;
  }, [shop]);

  function onMove(moved: View, asked: boolean): void {
    // A new size, as when a phone's keyboard goes, must not call off a fit that is on its way.
    if (asked && !camera && !fit.target) return;
    const isOverview = asked && (camera ? camera.isOverview : !shopId && !state.spot);
    view.current = { ...moved, isOverview };
    // Back undoes the choice of a cluster, but not every drag.
    const write = zoomsOnCluster.current ? go : replace;
    zoomsOnCluster.current = false;
    if (asked) derive({ camera: view.current, ...(fit.unmapped && { scope: 'all' }) });
    else write({ camera: view.current, listView: undefined, ...(!shopId && listAfterMove(state)) });
  }

  function showShop(id: string, change: Partial<State> = {}): void {
    go({ shopId: id, listView: shopId ? state.listView : arrived, ...change });
  }

  function showListed(listed: ShopSummaryFragment): void {
    showShop(listed.id, { camera: cameraOn(listed, camera?.zoom) ?? camera });
  }

  function showNearMe(what: string): void {
    positioning.locate((location) => go({ ...AFRESH, ...ANYWHERE, query: what, origin: { location } }));
  }

  function onText(text: string): void {
    const what = withoutNearMe(text);
    // A search that was limited to the view stays so, unless it names a place.
    const kept = query && text && state.scope === 'view' && { scope: state.scope, camera };
    if (what !== undefined) showNearMe(what);
    else go({ ...AFRESH, ...kept, query: text, typed: text ? { near: focusOf(state) } : undefined });
  }

  // A search that found nothing would find nothing nearby either.
  const onNearMe = (): void => showNearMe(!typingError && results.data?.searchShops.totalCount ? query : '');
  const showPlace = (place: Origin): void => go({ ...AFRESH, ...ANYWHERE, query: '', origin: place });
  const refine: Go = (change) => go({ shopId: undefined, ...change });
  const error =
    typingError ?? fit.error ?? (lacksCategories && !catalogue.loading ? catalogue.error : undefined);
  return (
    <main class="locator">
      <h1 class="visually-hidden">{words.title}</h1>
      {/* biome-ignore lint/a11y/useSemanticElements: the oldest browsers have no <search>. */}
      <div role="search">
        <SearchBox
          query={query}
          where={whereLabel(state)}
          listed={listedFilter(categories.excluded)}
          near={focusOf(state)}
          onText={onText}
          onPlace={showPlace}
          onShop={(id) => showShop(id, { camera: undefined })}
        />
        <Where
          state={state}
          positioning={positioning}
          onNearMe={onNearMe}
          onForget={() => go({ ...AFRESH, ...ANYWHERE })}
        />
        <Filters
          search={search}
          categories={categories}
          openNow={state.openNow}
          hasHours={Boolean(catalogue.data?.sample.edges.some(({ node }) => node.isOpen !== null))}
          onChange={refine}
        />
      </div>

      <section class="results" aria-label={words.results} inert={Boolean(shopId)}>
        {error && <Failure error={error} />}
        {!error && !search && <Loading />}
        {!error && search && (
          <Results
            search={search}
            read={results}
            pending={!next}
            where={whereLabel(state)}
            inView={shopId ? undefined : inView}
            go={go}
            onShop={showListed}
            onPlace={showPlace}
            onNearMe={onNearMe}
          />
        )}
      </section>
      {shopId && (
        <ShopCard
          key={shopId}
          card={card}
          shop={shop}
          state={state}
          onClose={() => go({ shopId: undefined, camera: state.listView ?? camera })}
        />
      )}

      <BaseMap label={words.map} target={arrived ? undefined : (camera ?? fit.target)} onMove={onMove}>
        {mapFilter && (
          <Clusters
            filter={mapFilter}
            version={attempt}
            origin={origin?.location}
            onShop={showShop}
            onSpot={(spot) => refine({ spot })}
            onZoom={() => {
              zoomsOnCluster.current = true;
            }}
            onCount={setInView}
          />
        )}
        {origin && <OriginDot location={origin.location} label={origin.name ?? words.yourPosition} />}
        {shop?.location && (
          <SelectedPin
            location={shop.location}
            label={nameOf(shop)}
            isVague={shop.locationAccuracy === 'TOWN'}
          />
        )}
      </BaseMap>
    </main>
  );
}
