import type { VNode } from 'preact';
import type { ShopSummaryFragment } from './locator.generated.js';

/** One line under a shop's name. */
export function Traits({ shop }: { shop: ShopSummaryFragment }): VNode {
  const { isOpen, categories, rating, reviewCount, location } = shop;
  return (
    <span class="traits muted">
      {isOpen !== null && <b class={isOpen ? 'open' : 'closed'}>{isOpen ? 'Open now' : 'Closed now'}</b>}
      {categories.length > 0 && <span>{categories.map(({ name }) => name).join(', ')}</span>}
      {rating !== null && (
        <span>
          <span role="img" aria-label="Rated">
            ★
          </span>{' '}
          {rating.toLocaleString(undefined, { maximumFractionDigits: 1 })}
          {reviewCount ? ` (${reviewCount.toLocaleString()})` : ''}
        </span>
      )}
      {!location && <span>Not on the map</span>}
    </span>
  );
}
