import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { CategoryNames } from '../categories/category-names.js';
import { NEW_SHOP } from '../editor/draft.js';
import { ShopEditor } from '../editor/shop-editor.js';
import { hashOf, type Params, setParams } from '../route.js';
import { ActiveFilters, FilterBar } from './filter-bar.js';
import { PositionsBar } from './positions-bar.js';
import { SearchBox } from './search-box.js';
import { ShopList } from './shop-list.js';
import { ShopsMap } from './shops-map.js';
import './shops.css';

export function ShopsTab({ params }: { params: Params }): JSX.Element {
  const { shop, view } = params;
  const [showsFilters, setShowsFilters] = useState(false);
  const list = useRef<HTMLElement>(null);
  const lastOpen = useRef(shop);

  // The focus goes back to where the closed shop was opened.
  useLayoutEffect(() => {
    if (!shop && lastOpen.current) {
      const link = list.current?.querySelector<HTMLElement>(`[data-shop="${CSS.escape(lastOpen.current)}"]`);
      (link ?? list.current)?.focus();
    }
    lastOpen.current = shop;
  }, [shop]);

  return (
    <CategoryNames>
      <div class="shops" data-view={shop ? 'editor' : view === 'map' ? 'map' : 'list'}>
        <h1 class="visually-hidden">Shops</h1>
        {/* biome-ignore lint/a11y/useSemanticElements: the oldest browsers have no <search>. */}
        <div role="search" class="stack" data-shows-filters={showsFilters}>
          <div class="row">
            <SearchBox query={params.q ?? ''} />
            <button
              type="button"
              class="narrow-only"
              aria-expanded={showsFilters}
              onClick={() => setShowsFilters(!showsFilters)}
            >
              Filters
            </button>
            <a
              class="button narrow-only"
              href={hashOf('shops', { ...params, view: view ? undefined : 'map' })}
            >
              {view ? 'List' : 'Map'}
            </a>
            <a class="button primary" href={hashOf('shops', { ...params, shop: NEW_SHOP.id })}>
              New shop
            </a>
          </div>
          <FilterBar params={params} />
          <ActiveFilters params={params} />
          <PositionsBar params={params} />
        </div>
        <section class="shop-list" aria-label="List" tabIndex={-1} ref={list}>
          <ShopList params={params} />
        </section>
        <ShopsMap params={params} />
        {shop && <ShopEditor key={shop} id={shop} onClose={() => setParams({ shop: undefined })} />}
      </div>
    </CategoryNames>
  );
}
