import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { nameOf } from '../../shared/text.js';
import { useQuery } from '../../shared/use-query.js';
import { CategoryNames } from '../categories/category-names.js';
import { hashOf, type Params, setParams } from '../route.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { nextCursor, Pager } from '../ui/pager.js';
import { useLiveQuery } from '../ui/use-live-query.js';
import { RecentImportsDocument, type RevisionFragment, RevisionsDocument } from './history.generated.js';
import { Revision } from './revision.js';
import { Undo } from './undo.js';
import './history.css';

const PAGE_SIZE = 25;

export function HistoryTab({ params }: { params: Params }): JSX.Element {
  const { shop: shopId, import: importId, after } = params;
  const { data, error, loading, reload } = useLiveQuery(RevisionsDocument, {
    shopId,
    importId,
    after,
    first: PAGE_SIZE,
  });
  const imports = useQuery(RecentImportsDocument, importId ? {} : undefined).data?.imports;
  const [undoing, setUndoing] = useState<RevisionFragment>();
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => void heading.current?.scrollIntoView({ block: 'end' }), [shopId, importId, after]);

  const revisions = data?.revisions?.edges.map(({ node }) => node) ?? [];
  const latest = revisions[0]?.shopId === shopId ? revisions[0] : undefined;
  const file = imports?.find(({ id }) => id === importId)?.file;
  let title = 'History';
  if (shopId) title = `History of ${latest ? nameOf({ name: latest.shopName }) : 'one shop'}`;
  else if (importId) title = `Changes from ${file ?? `import ${importId}`}`;

  return (
    <CategoryNames>
      <div class="page">
        <div class="row spread">
          <h1 ref={heading}>{title}</h1>
          <div class="row">
            {shopId && (
              <a class="button" href={hashOf('shops', { shop: shopId })}>
                Open the shop
              </a>
            )}
            {importId && (
              <a class="button" href={hashOf('import')}>
                Undo a whole import
              </a>
            )}
            {(shopId || importId) && (
              <a class="button" href={hashOf('history')}>
                All history
              </a>
            )}
          </div>
        </div>
        <ErrorNotice error={error} onRetry={reload} />
        {!data && loading && <p class="empty">Loading…</p>}
        {data && revisions.length === 0 && <p class="card empty">No changes are on record.</p>}
        {revisions.length > 0 && (
          <ol class="card revisions" aria-label="Changes" aria-busy={loading}>
            {revisions.map((revision) => (
              <Revision key={revision.id} revision={revision} onUndo={() => setUndoing(revision)} />
            ))}
          </ol>
        )}
        <Pager
          key={`${shopId} ${importId}`}
          after={after}
          next={nextCursor(data?.revisions?.pageInfo, loading)}
          onTurn={(cursor) => setParams({ after: cursor })}
        />
        {undoing && <Undo revision={undoing} onClose={() => setUndoing(undefined)} />}
      </div>
    </CategoryNames>
  );
}
