import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { words } from '../shared/language.js';
import { countedShops, formatNumber } from '../shared/text.js';
import type { QueryState } from '../shared/use-query.js';
import { Failure, Loading } from './failure.js';
import type { ResultsQuery, ShopSummaryFragment } from './locator.generated.js';
import { Nothing } from './nothing.js';
import { ResultPage } from './result-page.js';
import type { Search } from './search.js';
import type { Origin, State } from './state.js';
import { Towns } from './towns.js';
import { Unmapped } from './unmapped.js';
import type { Go } from './use-navigation.js';

interface Props {
  search: Search;
  read: QueryState<ResultsQuery>;
  /** The next search waits for the map. */
  pending: boolean;
  where: string;
  /** What the map's numbers add up to. */
  inView: number | undefined;
  go: Go;
  onShop(shop: ShopSummaryFragment): void;
  onPlace(place: Origin): void;
  onNearMe(): void;
}

export function Results({ search, read, pending, where, inView, go, ...on }: Props): VNode {
  const { data, error, loading } = read;
  // An answer stays while the next one loads, so it is shown with the search that it answers.
  const answered = useRef(search);
  if (!loading) answered.current = search;
  if (error && !loading) return <Failure error={error} />;
  if (!data) return <Loading />;

  const { scope, measured, town, offersTowns, variables: shown } = answered.current;
  const { query, openAt, ...rest } = shown.filter;
  const { totalCount, correctedQuery } = data.searchShops;
  const count = totalCount ?? 0;
  const [label, change] = OTHER_SCOPES[scope];
  return (
    <>
      {offersTowns && count > 0 && rest.bounds && <Towns bounds={rest.bounds} onPlace={on.onPlace} />}
      <div class="summary" aria-busy={loading || pending}>
        <div aria-live="polite" aria-atomic="true">
          <h2>{headingOf(answered.current, data.searchShops)}</h2>
          {query && correctedQuery && <small class="muted">{words.corrected(query)}</small>}
          <span class="visually-hidden">{where}</span>
        </div>
        {(count > 0 || scope !== 'all') && (
          <button type="button" class="plain" onClick={() => go(change)}>
            {words[label]}
            {scope === 'all' && inView !== undefined && ` (${formatNumber(inView)})`}
          </button>
        )}
      </div>
      {count === 0 && !loading && !pending && <Nothing search={search} go={go} onNearMe={on.onNearMe} />}
      {/* A new search starts again at the top, with one page. A new minute does not. */}
      <div class="list" key={JSON.stringify([query, rest, Boolean(openAt)])}>
        {town && (
          <Unmapped
            search={answered.current}
            town={town}
            nearestMeters={data.searchShops.edges[0]?.distanceMeters}
            onShop={on.onShop}
          />
        )}
        <ul aria-label={words.shopList}>
          <ResultPage page={data.searchShops} variables={shown} showsDistance={measured} onShop={on.onShop} />
        </ul>
      </div>
    </>
  );
}

const OTHER_SCOPES = {
  spot: ['showOthers', { spot: undefined }],
  view: ['listAll', { scope: 'all' }],
  all: ['onlyThisArea', { scope: 'view' }],
} as const satisfies Record<Search['scope'], [string, Partial<State>]>;

function headingOf({ scope, measured, variables }: Search, found: ResultsQuery['searchShops']): string {
  const count = found.totalCount ?? 0;
  const query = found.correctedQuery ?? variables.filter.query;
  const shops = query ? words.matching(countedShops(count), query) : countedShops(count);
  const isVague = found.edges.some(({ node }) => node.locationAccuracy === 'TOWN');
  if (scope === 'spot') return isVague ? words.inThisTown(shops) : words.atSpot(shops);
  if (scope === 'view') return words.inArea(shops);
  // The number would be the whole catalogue's.
  return measured && !query && count > 0 ? words.nearestShops : shops;
}
