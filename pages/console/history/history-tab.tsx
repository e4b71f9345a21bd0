import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { nameOf } from '../../shared/text.js';
import { CategoryNames } from '../categories/category-names.js';
import { hashOf, type Params, setParams } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { nextCursor, Pager } from '../ui/pager.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { Action } from './action.js';
import { ActionsDocument, OneActionDocument, RevisionsDocument } from './history.generated.js';
import { HistoryFilters } from './history-filters.js';
import { UndoAction, UndoRevision } from './undo.js';
import './history.css';

export function HistoryTab({ params }: { params: Params }): JSX.Element {
  const {
    shop: shopId,
    category: categoryId,
    import: importId,
    person: author,
    field,
    action: id,
    after,
  } = params;
  const filter = { shopId, categoryId, importId, author, field };
  const list = useLiveQuery(ActionsDocument, id ? undefined : { ...filter, after });
  const one = useLiveQuery(OneActionDocument, id ? { id } : undefined);
  const { data, error, loading, reload } = id ? one : list;
  const ofShop = useLiveQuery(RevisionsDocument, shopId ? { shopId, first: 1 } : undefined).data?.revisions
    ?.edges[0]?.node;
  const [dialog, setDialog] = useState<JSX.Element>();
  const close = (): void => setDialog(undefined);
  const heading = useRef<HTMLHeadingElement>(null);
  const asked = JSON.stringify([filter, id]);
  useEffect(() => void heading.current?.scrollIntoView({ block: 'end' }), [asked, after]);

  const actions = one.data?.action
    ? [one.data.action]
    : (list.data?.actions?.edges.map(({ node }) => node) ?? []);
  const shopName = ofShop && ofShop.shopId === shopId ? nameOf({ name: ofShop.shopName }) : 'one shop';
  // The list stays while the next one loads, and is shown as what it is.
  const answered = list.answered;
  const view = id || answered?.importId ? 'whole' : answered?.shopId ? 'shop' : 'brief';

  return (
    <CategoryNames former={actions.flatMap(({ categories }) => categories)}>
      <div class="page">
        <div class="row spread">
          <h1 ref={heading}>{shopId ? `History of ${shopName}` : 'History'}</h1>
          <div class="row">
            {shopId && (
              <a class="button" href={hashOf('shops', { shop: shopId })}>
                Open the shop
              </a>
            )}
            {Object.keys(params).some((name) => name !== 'after') && (
              <a class="button" href={hashOf('history')}>
                All history
              </a>
            )}
          </div>
        </div>
        {!id && !importId && <HistoryFilters params={params} shopName={shopName} />}
        <ErrorNotice error={error} onRetry={reload} />
        {!data && loading && <p class="empty">Loading…</p>}
        {data && actions.length === 0 && <p class="card empty">No such changes are on record.</p>}
        {actions.length > 0 && (
          <ol class="card revisions" aria-label="Actions" aria-busy={loading}>
            {actions.map((action) => (
              <Action
                key={`${action.id} ${view}`}
                action={action}
                view={view}
                onUndo={() => setDialog(<UndoAction action={action} onClose={close} />)}
                onUndoRevision={(revision) => setDialog(<UndoRevision revision={revision} onClose={close} />)}
              />
            ))}
          </ol>
        )}
        <Pager
          key={asked}
          after={after}
          next={nextCursor(list.data?.actions?.pageInfo, loading)}
          onTurn={(cursor) => setParams({ after: cursor })}
        />
        {dialog}
      </div>
    </CategoryNames>
  );
}
