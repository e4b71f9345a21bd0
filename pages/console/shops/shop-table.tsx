import type { JSX } from 'preact';
import { counted, formatNumber, formatRating, joined, nameOf } from '../../shared/text.js';
import { drafts } from '../editor/drafts.js';
import { hashOf, type Params } from '../route.js';
import { useStore } from '../ui/store.js';
import type { ShopPageQuery } from './shops.generated.js';
import type { Selection } from './use-selection.js';

type Shop = ShopPageQuery['searchShops']['edges'][number]['node'];

interface Props {
  shops: Shop[];
  params: Params;
  selection: Selection;
  /** Whether these are still the shops of an earlier request. */
  stale: boolean;
  /** False while they are those of another filter: a tick would stay when its row has gone. */
  selectable: boolean;
}

/** The figure that the list is sorted by, and otherwise the rating. */
function figureOf({ rating, reviewCount, avgPrice, currency }: Shop, sort: string | undefined): string {
  if (sort === 'reviews') return reviewCount === null ? '' : counted(reviewCount, 'review');
  if (sort === 'cheapest' || sort === 'dearest')
    return avgPrice === null ? '' : `${formatNumber(avgPrice)} ${currency ?? ''}`;
  return rating === null ? '' : `★ ${formatRating(rating)}`;
}

/** Up, Down, Home and End move the focus within its column, which spares a hundred presses of Tab. */
function moveFocus(event: KeyboardEvent): void {
  const control = event.target as HTMLElement;
  const column = [...(control.closest('table')?.querySelectorAll<HTMLElement>(control.tagName) ?? [])];
  const at = column.indexOf(control);
  const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: column.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  column[to]?.focus();
}

export function ShopTable({ shops, params, selection, stale, selectable }: Props): JSX.Element {
  const unsaved = useStore(drafts);
  const page = shops.map(({ id }) => id);
  const selected = page.filter((id) => selection.ids.has(id)).length;
  return (
    <table class="table shop-table" aria-label="Shops" aria-busy={stale} onKeyDown={moveFocus}>
      <thead>
        <tr>
          <th>
            <label>
              <input
                type="checkbox"
                aria-label="Select this page"
                disabled={!selectable}
                checked={selected === page.length}
                indeterminate={selected > 0 && selected < page.length}
                onChange={() => selection.set(page, selected === 0)}
              />
            </label>
          </th>
          <th>Shop</th>
          <th>Categories</th>
        </tr>
      </thead>
      <tbody>
        {shops.map((shop) => (
          <tr key={shop.id} data-open={shop.id === params.shop} data-selected={selection.ids.has(shop.id)}>
            <td>
              <label>
                <input
                  type="checkbox"
                  aria-label={`Select ${nameOf(shop)}`}
                  disabled={!selectable}
                  checked={selection.ids.has(shop.id)}
                  onClick={(event) => selection.toggle(shop.id, page, event.shiftKey)}
                />
              </label>
            </td>
            <th scope="row">
              <div class="row">
                <a class="clipped" data-shop={shop.id} href={hashOf('shops', { ...params, shop: shop.id })}>
                  <bdi>{nameOf(shop)}</bdi>
                </a>
                {shop.hidden && <span class="badge warn">Hidden</span>}
                {!shop.locationAccuracy && <span class="badge warn">No position</span>}
                {shop.locationAccuracy === 'TOWN' && <span class="badge">Town only</span>}
                {unsaved.has(shop.id) && <span class="badge">Unsaved</span>}
              </div>
              <div class="hint clipped">
                <bdi>{joined([shop.address, shop.city, shop.region, shop.country])}</bdi>
              </div>
            </th>
            <td>
              <div class="clipped">{shop.categories.map(({ name }) => name).join(', ')}</div>
              <div class="hint clipped">{figureOf(shop, params.sort)}</div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
