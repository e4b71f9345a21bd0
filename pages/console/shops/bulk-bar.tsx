import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { formatNumber } from '../../shared/text.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { useAction } from '../ui/use-action.js';
import { BULK_ACTIONS, type BulkAction, BulkDialog } from './bulk-dialog.js';
import { MAX_SELECTED, type Selection } from './use-selection.js';

export function BulkBar({ selection, total }: { selection: Selection; total: number }): JSX.Element {
  const { size } = selection.ids;
  const [action, setAction] = useState<BulkAction>();
  const { run, busy, error } = useAction(selection.selectMatches);
  return (
    <>
      {size > 0 && (
        <section class="bulk-bar stack" aria-label="Selected shops">
          <div class="row">
            <strong role="status">
              {size} selected{size === MAX_SELECTED && ', the most at once'}
            </strong>
            {size < Math.min(total, MAX_SELECTED) && (
              <button type="button" class="link" aria-disabled={busy} onClick={() => run()}>
                {total > MAX_SELECTED
                  ? `Select the first ${MAX_SELECTED}`
                  : `Select all ${formatNumber(total)}`}
              </button>
            )}
            <button type="button" class="link" onClick={() => selection.set(selection.ids, false)}>
              Clear
            </button>
            <div class="row">
              {BULK_ACTIONS.map((each) => (
                <button
                  key={each}
                  type="button"
                  class={each === 'Delete' ? 'small danger' : 'small'}
                  disabled={busy}
                  onClick={() => setAction(each)}
                >
                  {each}
                </button>
              ))}
            </div>
          </div>
          <ErrorNotice error={error} />
        </section>
      )}
      {action && <BulkDialog action={action} selection={selection} onClose={() => setAction(undefined)} />}
    </>
  );
}
