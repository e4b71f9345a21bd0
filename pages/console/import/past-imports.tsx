import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { UndoTotals } from '../../../src/catalog/history/undo.js';
import type { JobProgress } from '../../../src/transfer/summary-types.js';
import { counted, formatNumber, nameOf } from '../../shared/text.js';
import { UndoneBadge } from '../history/revision.js';
import { hashOf } from '../route.js';
import { Confirm } from '../ui/dialog.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { Time } from '../ui/time.js';
import { refreshAll, useLiveQuery } from '../ui/use-live-query.js';
import { PastImportsDocument, type PastImportsQuery } from './imports.generated.js';
import { ProgressBar } from './progress-bar.js';
import { Listing } from './report-view.js';
import { runJob } from './transfer.js';

type Import = NonNullable<PastImportsQuery['imports']>[number];

/** Such as "3 new, 1,200 changed". */
function tally(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return some.map(([what, count]) => `${formatNumber(count)} ${what}`).join(', ');
}

const changesOf = ({ created, updated, deleted }: Import): string =>
  tally({ new: created, changed: updated, deleted });

export function PastImports({ onUndone }: { onUndone(): void }): JSX.Element {
  const { data, error, reload } = useLiveQuery(PastImportsDocument, {});
  const [asked, ask] = useState<Import>();
  const [progress, setProgress] = useState<JobProgress>();
  const [undone, setUndone] = useState<UndoTotals & { file: string }>();

  async function undo({ id, file }: Import): Promise<void> {
    try {
      const { report } = await runJob<{ report: UndoTotals }>('undo', { id }, { onProgress: setProgress });
      setUndone({ ...report, file });
    } finally {
      setProgress(undefined);
      refreshAll();
      onUndone();
    }
  }

  return (
    <section class="stack" aria-labelledby="past-imports">
      <div class="row spread">
        <h2 id="past-imports">Past imports</h2>
        <button type="button" class="small" onClick={reload}>
          Refresh
        </button>
      </div>
      <ErrorNotice error={error} onRetry={reload} />
      <div role="status" class="import-undone">
        {undone && (
          <div class={undone.kept > 0 ? 'notice warn' : 'notice'}>
            Undid {undone.file}:{' '}
            {tally({ removed: undone.removed, 'changed back': undone.reverted, restored: undone.restored }) ||
              'no shop was changed'}
            .{undone.kept > 0 && ` It left ${counted(undone.kept, 'shop')} that had changed since.`}
            <Listing title="Left alone" total={undone.kept} shown={undone.keptShops.length} open>
              {undone.keptShops.map(({ id, name }) => (
                <li key={id}>
                  <a href={hashOf('history', { shop: id })}>{nameOf({ name })}</a>
                </li>
              ))}
            </Listing>
          </div>
        )}
      </div>
      {data?.imports && (
        <ul class="card import-list">
          {data.imports.length === 0 && <li class="empty">Nothing has been imported yet.</li>}
          {data.imports.map((each) => (
            <li key={each.id}>
              <div>
                <strong>{each.file}</strong>{' '}
                {each.undoneAt ? (
                  <UndoneBadge isWhole={each.keptCount === 0} />
                ) : (
                  !each.finished && <span class="badge warn">Not finished</span>
                )}
                <p class="hint">
                  {each.source ? `Into ${each.source}` : 'An export'}, by {each.startedBy},{' '}
                  <Time at={each.at} />
                </p>
              </div>
              <a href={hashOf('history', { import: each.id })}>{changesOf(each)}</a>
              {(!each.undoneAt || each.keptCount > 0) && (
                <button
                  type="button"
                  class="small"
                  aria-label={`${each.undoneAt ? 'Finish undoing' : 'Undo'} ${each.file}`}
                  onClick={() => ask(each)}
                >
                  {each.undoneAt ? 'Finish undoing' : 'Undo'}
                </button>
              )}
            </li>
          ))}
        </ul>
      )}
      {asked && (
        <Confirm
          title={`Undo ${asked.file}?`}
          action="Undo the import"
          danger
          onConfirm={() => undo(asked)}
          onClose={() => ask(undefined)}
        >
          <p>
            Its shops ({changesOf(asked)}) go back to how they were before it. Those that have changed since
            are left alone, and listed.
          </p>
          {progress && <ProgressBar progress={progress} />}
        </Confirm>
      )}
    </section>
  );
}
