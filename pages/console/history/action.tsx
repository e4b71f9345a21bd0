import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, formatNumber, nameOf } from '../../shared/text.js';
import { hashOf } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { nextCursor, Pager } from '../ui/pager.js';
import { RowButton } from '../ui/row-button.js';
import { Time } from '../ui/time.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { describe, kindOf, subjectOf, verbOf } from './describe.js';
import { type ActionFragment, type RevisionFragment, RevisionsDocument } from './history.generated.js';
import { ChangeList, KINDS, Revision, UndoneBadge } from './revision.js';

const PAGE_SIZE = 25;
const CATEGORY_LABELS: Record<string, string> = { name: 'Name', icon: 'Icon', sort: 'Order' };

interface Props {
  action: ActionFragment;
  /** `whole` opens it to its shops, and `shop` gives only what it did to the one shop that the list is about. */
  view: 'whole' | 'brief' | 'shop';
  onUndo(action: ActionFragment): void;
  onUndoRevision(revision: RevisionFragment): void;
}

/** One or more items of a list. An action that is one change to one shop is shown as that change. */
export function Action(props: Props): JSX.Element {
  const { action, view, onUndoRevision } = props;
  const { id, shopCount, categoryCount, file, latest } = action;
  const isOneChange = shopCount === 1 && latest.length === 1 && categoryCount === 0 && file === null;
  if (view !== 'shop' && (!isOneChange || action.keptCount > 0)) return <WholeAction {...props} />;
  const whole = (
    <a href={hashOf('history', { action: id })}>{file ?? `a change to ${counted(shopCount, 'shop')}`}</a>
  );
  return (
    <>
      {latest.map((revision) => (
        <Revision key={revision.id} revision={revision} onUndo={onUndoRevision}>
          <Origin action={action}>{!isOneChange && <>, in {whole}</>}</Origin>
        </Revision>
      ))}
    </>
  );
}

function Origin({ action, children }: { action: ActionFragment; children?: ComponentChildren }): JSX.Element {
  return (
    <span class="hint">
      by <bdi>{action.author}</bdi>
      {children}
      {action.undoes && (
        <>
          , undoing <a href={hashOf('history', { action: action.undoes })}>an earlier change</a>
        </>
      )}{' '}
      · <Time at={action.at} />
    </span>
  );
}

function WholeAction({ action, view, onUndo, onUndoRevision }: Props): JSX.Element {
  const { id, shopCount, categoryCount, categories, undoneAt, keptCount, keptCategoryCount } = action;
  const [isOpen, setOpen] = useState(view === 'whole');
  const isAnyKept = keptCount + keptCategoryCount > 0;
  const names = [
    ...new Map(action.latest.map((each) => [each.shopId, nameOf({ name: each.shopName })])).values(),
  ];
  const more = shopCount > names.length ? ` and ${formatNumber(shopCount - names.length)} more` : '';
  return (
    <li>
      <span class={`badge ${action.file === null ? KINDS[kindOf(action)].tone : ''}`}>{verbOf(action)}</span>
      <div class="wrapped">
        <a href={hashOf('history', { action: id })}>
          <bdi>{subjectOf(action)}</bdi>
        </a>{' '}
        <Origin action={action} />
      </div>
      {undoneAt ? (
        <UndoneBadge isWhole={!isAnyKept} />
      ) : (
        <RowButton text="Undo" subject={describe(action)} onClick={() => onUndo(action)} />
      )}
      <div>
        {categoryCount > 1 && (
          <p class="hint">
            Categories: {[...new Set(categories.map(({ name }) => name))].join(', ')}
            {categoryCount > categories.length && ', …'}
          </p>
        )}
        {categoryCount === 1 && categories[0]?.kind === 'UPDATED' && (
          <ChangeList
            changes={categories[0].changes.map((change) => ({
              ...change,
              path: change.field,
              field: CATEGORY_LABELS[change.field] ?? change.field,
            }))}
            from="before"
            to="after"
          />
        )}
        {isAnyKept && <Kept action={action} view={view} onUndo={onUndo} />}
        {shopCount > 0 && (
          <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
            <summary>
              <bdi>{names.join(', ')}</bdi>
              {more}
            </summary>
            {isOpen && (
              <Revisions actionId={id}>
                {(revisions) => (
                  <ol class="card revisions" aria-label="Changes">
                    {revisions.map((revision) => (
                      <Revision key={revision.id} revision={revision} onUndo={onUndoRevision} />
                    ))}
                  </ol>
                )}
              </Revisions>
            )}
          </details>
        )}
      </div>
    </li>
  );
}

/** What an undo had to leave. Each shop leads to its own history, which has the change that is in the way. */
function Kept({ action, view, onUndo }: Omit<Props, 'onUndoRevision'>): JSX.Element {
  const { id, keptCount, keptCategoryCount } = action;
  const [isOpen, setOpen] = useState(view === 'whole');
  return (
    <div class="notice warn kept">
      {keptCount > 0 && (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>
            {counted(keptCount, 'shop was', 'shops were')} left alone, having changed again. Undo the later
            change first.
          </summary>
          {isOpen && (
            <Revisions actionId={id} kept>
              {(revisions) => (
                <ul aria-label="Left alone">
                  {revisions.map(({ shopId, shopName }) => (
                    <li key={shopId}>
                      <a href={hashOf('history', { shop: shopId })}>
                        <bdi>{nameOf({ name: shopName })}</bdi>
                      </a>
                    </li>
                  ))}
                </ul>
              )}
            </Revisions>
          )}
        </details>
      )}
      {keptCategoryCount > 0 && (
        <p class="hint">
          {counted(keptCategoryCount, 'category was', 'categories were')} left alone, being in use or having
          changed again.
        </p>
      )}
      {action.undoneAt && (
        <RowButton text="Finish undoing" subject={describe(action)} onClick={() => onUndo(action)} />
      )}
    </div>
  );
}

interface RevisionsProps {
  actionId: string;
  kept?: boolean;
  children(revisions: RevisionFragment[]): JSX.Element;
}

/** Pages through the revisions of an action. */
function Revisions({ actionId, kept, children }: RevisionsProps): JSX.Element {
  const [after, setAfter] = useState<string>();
  const { data, error, loading, reload } = useLiveQuery(RevisionsDocument, {
    actionId,
    kept,
    after,
    first: PAGE_SIZE,
  });
  const next = nextCursor(data?.revisions?.pageInfo, loading);
  return (
    <>
      <ErrorNotice error={error} onRetry={reload} />
      {!data && loading && <p class="hint">Loading…</p>}
      {data?.revisions && children(data.revisions.edges.map(({ node }) => node))}
      <Pager after={after} next={next} onTurn={setAfter} />
    </>
  );
}
