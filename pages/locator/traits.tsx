import type { VNode } from 'preact';
import { words } from '../shared/language.js';
import { formatNumber, formatRating, joined } from '../shared/text.js';
import { formatDistance } from '../shared/units.js';
import type { ShopSummaryFragment } from './locator.generated.js';
import { categoryLabel } from './wording.js';

/** From a town's middle to its edge, roughly. */
const TOWN_METERS = 3000;

/** A shop that stands at its town's middle would be 0 m from that town. */
export function distanceTo({ locationAccuracy }: ShopSummaryFragment, meters: number): string {
  if (locationAccuracy !== 'TOWN') return formatDistance(meters);
  return meters < TOWN_METERS ? words.inTown : words.about(formatDistance(meters, 0));
}

function Opening({ shop: { status, isOpen } }: { shop: ShopSummaryFragment }): VNode | null {
  if (status !== 'OPERATING')
    return <b class={status === 'COMING_SOON' ? 'soon' : 'closed'}>{words[status]}</b>;
  if (isOpen === null) return null;
  return <b class={isOpen ? 'open' : 'closed'}>{isOpen ? words.openNow : words.closedNow}</b>;
}

/** One line under a shop's name. */
export function Traits({ shop }: { shop: ShopSummaryFragment }): VNode {
  const { categories, rating, reviewCount, locationAccuracy } = shop;
  return (
    <span class="traits muted">
      <Opening shop={shop} />
      {categories.length > 0 && (
        <span>
          <bdi>{joined(categories.map(({ name }) => categoryLabel(name)))}</bdi>
        </span>
      )}
      {rating !== null && (
        <span>
          <span role="img" aria-label={words.rated}>
            ★
          </span>{' '}
          {formatRating(rating)}
          {reviewCount ? ` (${formatNumber(reviewCount)})` : ''}
        </span>
      )}
      {!locationAccuracy && <span>{words.notOnMap}</span>}
      {locationAccuracy === 'TOWN' && <span>{words.approximate}</span>}
    </span>
  );
}
