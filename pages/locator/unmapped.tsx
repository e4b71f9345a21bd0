import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { words } from '../shared/language.js';
import { countedShops } from '../shared/text.js';
import { useRead } from './failure.js';
import { ResultsDocument, type ShopSummaryFragment } from './locator.generated.js';
import { ResultPage } from './result-page.js';
import { type Search, unmappedOf } from './search.js';
import type { Town } from './state.js';

/** If the map's nearest shop is further away, the town's own are the answer. */
const FAR_METERS = 10_000;

interface Props {
  search: Search;
  town: Town;
  nearestMeters: number | null | undefined;
  onShop(shop: ShopSummaryFragment): void;
}

/** The chosen town's shops that have no position, which a list by distance would leave out without a word. */
export function Unmapped({ search, town, nearestMeters, onShop }: Props): VNode | null {
  const variables = unmappedOf(search, town);
  const page = useRead(ResultsDocument, variables).data?.searchShops;
  const [isOpen, setOpen] = useState((nearestMeters ?? Infinity) > FAR_METERS);
  if (!page?.totalCount) return null;
  return (
    <details class="unmapped" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{words.unmappedIn(countedShops(page.totalCount), town.city)}</summary>
      {isOpen && (
        <ul>
          <ResultPage page={page} variables={variables} showsDistance={false} onShop={onShop} />
        </ul>
      )}
    </details>
  );
}
