import type { VNode } from 'preact';
import { formatNumber, formatRating } from '../shared/text.js';
import type { ShopSummaryFragment } from './locator.generated.js';

/** One line under a shop's name. */
export function Traits({ shop }: { shop: ShopSummaryFragment }): VNode {
  const { isOpen, categories, rating, reviewCount, location } = shop;
  return (
    <span class="traits muted">
      {isOpen !== null && <b class={isOpen ? 'open' : 'closed'}>{isOpen ? 'Open now' : 'Closed now'}</b>}
      {categories.length > 0 && (
        <span>
          <bdi>{categories.map(({ name }) => name).join(', ')}</bdi>
        </span>
      )}
      {rating !== null && (
        <span>
          <span role="img" aria-label="Rated">
            ★
          </span>{' '}
          {formatRating(rating)}
          {reviewCount ? ` (${formatNumber(reviewCount)})` : ''}
        </span>
      )}
      {!location && <span>Not on the map</span>}
    </span>
  );
}
