import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { counted } from '../../shared/text.js';
import { hashOf, type Params, setParams } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { nextCursor, Pager } from '../ui/pager.js';
import { refreshAll, useLiveQuery } from '../ui/use-live-query.js';
import { BulkBar } from './bulk-bar.js';
import { FILTER_PARAMS, ORDERS, POSITIONS, searchOf, setFilter } from './search.js';
import { ShopTable } from './shop-table.js';
import { ShopCountDocument, ShopPageDocument } from './shops.generated.js';
import { useSelection } from './use-selection.js';

const PAGE_SIZE = 50;

export function ShopList({ params }: { params: Params }): JSX.Element {
  const { after } = params;
  const search = searchOf(params);
  const page = useLiveQuery(ShopPageDocument, { ...search, after, first: PAGE_SIZE });
  // Apart, so that the page does not wait for a count of the whole catalogue.
  const count = useLiveQuery(ShopCountDocument, { filter: search.filter });
  const selection = useSelection(search);
  const shops = page.data?.searchShops.edges.map(({ node }) => node);
  const filter = JSON.stringify(search.filter);
  const isOfThisFilter = (answered?: { filter: unknown }): boolean =>
    JSON.stringify(answered?.filter) === filter;
  const total = count.data?.searchShops.totalCount ?? undefined;
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [JSON.stringify(search), after]);

  return (
    <>
      <div class="row list-options">
        <strong role="status" aria-busy={count.loading}>
          {total !== undefined && counted(total, 'shop')}
        </strong>
        <select
          aria-label="Visibility"
          value={params.show ?? ''}
          onChange={(event) => setFilter({ show: event.currentTarget.value })}
        >
          <option value="">All shops</option>
          <option value="visible">Visible only</option>
          <option value="hidden">Hidden only</option>
        </select>
        <select
          aria-label="Position"
          value={params.position ?? ''}
          onChange={(event) => setFilter({ position: event.currentTarget.value })}
        >
          <option value="">Any position</option>
          {Object.entries(POSITIONS).map(([name, { title }]) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
        <select
          aria-label="Sort by"
          value={params.sort ?? ''}
          onChange={(event) => setParams({ sort: event.currentTarget.value, after: undefined })}
        >
          <option value="">{params.q ? 'Best match' : 'Oldest first'}</option>
          {Object.entries(ORDERS).map(([name, { title }]) => (
            <option key={name} value={name}>
              {title}
            </option>
          ))}
        </select>
      </div>
      <div class="list-scroller" ref={scroller}>
        <ErrorNotice error={page.error} onRetry={refreshAll} />
        {!shops && page.loading && <p class="empty">Loading…</p>}
        {shops?.length === 0 && <NoShops params={params} />}
        {shops && shops.length > 0 && (
          <ShopTable
            shops={shops}
            params={params}
            selection={selection}
            stale={page.loading}
            selectable={isOfThisFilter(page.answered)}
          />
        )}
      </div>
      {/* Another filter closes its dialog, whose shops are then no longer selected. */}
      <BulkBar key={filter} selection={selection} total={isOfThisFilter(count.answered) ? (total ?? 0) : 0} />
      <Pager
        key={JSON.stringify(search)}
        after={after}
        next={nextCursor(page.data?.searchShops.pageInfo, page.loading)}
        onTurn={(cursor) => setParams({ after: cursor })}
      />
    </>
  );
}

function NoShops({ params }: { params: Params }): JSX.Element {
  if (params.after) return <p class="empty">There are no more shops.</p>;
  const isFiltered = FILTER_PARAMS.some((name) => params[name]);
  return isFiltered ? (
    <p class="empty">
      No shop matches. <a href={hashOf('shops')}>Show all shops</a>
    </p>
  ) : (
    <p class="empty">
      There are no shops yet. <a href={hashOf('import')}>Import a file</a>, or add a new shop.
    </p>
  );
}
