import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Author, useLastRevision } from '../history/last-revision.js';
import { Dialog } from '../ui/dialog.js';
import { type Change, isSame } from './changes.js';
import type { Snapshot } from './draft.js';
import type { Conflict } from './save.js';
import { labelOf, Value } from './value.js';

interface Props {
  conflict: Conflict;
  /** Is given those of your changes that are to be made to the latest shop. */
  onResolve(latest: Snapshot, changes: Change[]): void;
  onClose(): void;
}

export function ConflictDialog({
  conflict: { latest, theirs, yours },
  onResolve,
  onClose,
}: Props): JSX.Element {
  const last = useLastRevision(latest.id);
  const [kept, setKept] = useState<Record<string, Change>>({});
  const rows = [...new Map([...theirs, ...yours].map((change) => [change.path, change])).values()].map(
    (change) => {
      const [their, your] = [theirs, yours].map((side) => side.find(({ path }) => path === change.path));
      const differ = Boolean(their && your && !isSame(their.after, your.after));
      // Your categories have been merged with theirs.
      return { change, their, your, clashes: differ && change.field !== 'categoryIds' };
    },
  );

  function cell(change: Change | undefined, whose: string, clashes: boolean): JSX.Element {
    if (!change) return <span class="muted">Not changed</span>;
    const value = <Value of={change} value={change.after} />;
    if (!clashes) return value;
    return (
      <label class="choice">
        <input
          type="radio"
          name={change.path}
          required
          onChange={() => setKept({ ...kept, [change.path]: change })}
        />
        <span class="visually-hidden">{`Keep ${whose} for ${labelOf(change)}: `}</span>
        {value}
      </label>
    );
  }

  function submit(event: Event): void {
    event.preventDefault();
    onResolve(
      latest,
      yours.filter((change) => (kept[change.path] ?? change) === change),
    );
  }

  return (
    <Dialog title="Someone else has changed this shop" onClose={onClose}>
      <form class="stack conflict" onSubmit={submit}>
        <p>
          {last && (
            <>
              It was last changed
              <Author revision={last} />.{' '}
            </>
          )}
          Your changes are not saved yet.{' '}
          {rows.some(({ clashes }) => clashes)
            ? 'Where you both changed a field, choose which to keep. All other changes are kept.'
            : 'Your changes and theirs fit together, and saving keeps both.'}
        </p>
        <table class="table">
          <thead>
            <tr>
              <th>Field</th>
              <th>Theirs</th>
              <th>Yours</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ change, their, your, clashes }) => (
              <tr key={change.path} class={clashes ? 'clash' : undefined}>
                <th scope="row">{labelOf(change)}</th>
                <td>{cell(their, 'theirs', clashes)}</td>
                <td>{cell(your, 'yours', clashes)}</td>
              </tr>
            ))}
          </tbody>
        </table>
        <div class="row end">
          <button type="button" onClick={onClose}>
            Back to the form
          </button>
          <button type="submit" class="primary">
            Save
          </button>
        </div>
      </form>
    </Dialog>
  );
}
