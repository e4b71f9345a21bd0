import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { counted } from '../shared/text.js';
import { Failure, Loading, useRead } from './failure.js';
import { ResultsDocument, type ShopSummaryFragment } from './locator.generated.js';
import { ResultPage } from './result-page.js';
import type { Search } from './search.js';
import { type Origin, parseState, type State } from './state.js';
import { Towns } from './towns.js';
import type { Go } from './use-navigation.js';

interface Props {
  search: Search;
  /** The next search waits for the map. */
  pending: boolean;
  state: State;
  go: Go;
  onShop(shop: ShopSummaryFragment): void;
  onPlace(place: Origin): void;
}

export function Results({ search, pending, state, go, onShop, onPlace }: Props): VNode {
  const { variables } = search;
  const { data, error, loading } = useRead(ResultsDocument, variables);
  // An answer stays while the next one loads, so it is shown with the search that it answers.
  const answered = useRef(search);
  if (!loading) answered.current = search;
  if (error && !loading) return <Failure error={error} />;
  if (!data) return <Loading />;

  const { scope, measured, offersTowns, variables: shown } = answered.current;
  const { query, openAt, ...rest } = shown.filter;
  const count = data.searchShops.totalCount ?? 0;
  const where = { spot: ' at this spot', view: ' in this area', everywhere: query ? ` for “${query}”` : '' }[
    scope
  ];
  const [label, change] = otherScope(answered.current) ?? [];
  return (
    <>
      {offersTowns && count > 0 && rest.bounds && <Towns bounds={rest.bounds} onPlace={onPlace} />}
      <div class="summary" aria-busy={loading || pending}>
        <h2 aria-live="polite">{(count > 0 ? counted(count, 'shop') : 'No shops') + where}</h2>
        {change && (count > 0 || scope !== 'everywhere') && (
          <button type="button" class="plain" onClick={() => go(change)}>
            {label}
          </button>
        )}
      </div>
      {count === 0 && !loading && !pending && <Nothing search={search} state={state} go={go} />}
      {/* A new search starts again at the top, with one page. A new minute does not. */}
      <ul key={JSON.stringify([query, rest, Boolean(openAt)])} aria-label="Shops">
        <ResultPage page={data.searchShops} variables={shown} showsDistance={measured} onShop={onShop} />
      </ul>
    </>
  );
}

function otherScope({ scope, variables }: Search): [string, Partial<State>] | undefined {
  if (scope === 'spot') return ['Show others', { spot: undefined }];
  if (scope === 'view') return ['List all', { everywhere: true }];
  return variables.filter.query ? undefined : ['Only this area', { everywhere: false }];
}

/** Says why the list may be empty, and offers the way out. */
function Nothing({ search: { scope, variables }, state, go }: Pick<Props, 'search' | 'state' | 'go'>): VNode {
  const { filter } = variables;
  const advise = (advice: string, label?: string, change: Partial<State> = {}): VNode => (
    <div class="message">
      <p>{advice}</p>
      {label && (
        <button type="button" onClick={() => go(change)}>
          {label}
        </button>
      )}
    </div>
  );
  if (filter.openAt)
    return advise('Shops whose hours are not known are left out.', 'Include all hours', { openNow: false });
  if (scope !== 'everywhere')
    return advise('Move the map or zoom out to see more.', 'Go to the shops', {
      spot: undefined,
      camera: undefined,
    });
  if (filter.categoryIds)
    return advise('There may be some in other categories.', 'Include all categories', { categories: [] });
  if (state.origin)
    return advise('Shops that are not on the map are left out.', 'Search everywhere', {
      origin: undefined,
      camera: undefined,
    });
  if (filter.query) return advise('Check the spelling, or try fewer words.', 'Start again', parseState(''));
  return advise('This catalogue has no shops yet.');
}
