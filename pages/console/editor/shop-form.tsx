import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Confirm } from '../ui/dialog.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { problemsOf, useFocusOnProblem } from '../ui/problems.js';
import { useAction } from '../ui/use-action.js';
import { hasCode } from '../ui/write.js';
import { type Change, changesOf, includesAll } from './changes.js';
import { ConflictDialog } from './conflict-dialog.js';
import { DeleteShop } from './delete-shop.js';
import { caughtUp, contestedIn, type Draft, NEW_SHOP, type Snapshot, valuesOf, withEdit } from './draft.js';
import { dropDraft, keepDraft } from './drafts.js';
import { FieldSections } from './field-sections.js';
import { FIELDS, fieldAt } from './fields.js';
import { createShop, explainFailure, type Outcome, updateShop } from './save.js';
import type { Editor } from './use-editor.js';

interface Props {
  draft: Draft;
  editor: Editor;
  onDeleted(): void;
}

export function ShopForm({ draft, editor, onDeleted }: Props): JSX.Element {
  const { base } = draft;
  const { conflict, isDirty, latest } = editor;
  const isNew = base.id === NEW_SHOP.id;
  const [asking, setAsking] = useState<'discard' | 'delete'>();
  /** The fields that were typed in since the last try, whose problems may be gone. */
  const [retyped, setRetyped] = useState<string[]>([]);
  const sent = useRef(draft);
  const { run, busy, error, forget } = useAction(async (save: () => Promise<Outcome>) => {
    setRetyped([]);
    sent.current = draft;
    editor.settle(draft, await save());
  });
  const form = useFocusOnProblem(error);

  // A save that was not confirmed counts as saved once the shop is read with its changes.
  useLayoutEffect(() => {
    if (isNew || !isDirty || !latest || !hasCode(error, 'OUTCOME_UNKNOWN')) return;
    const { values, version } = sent.current.base;
    const wanted = changesOf(values, valuesOf(sent.current));
    if (latest.version <= version || !includesAll(changesOf(values, latest.values), wanted)) return;
    forget();
    editor.settle(sent.current, { kind: 'saved', shop: latest });
  }, [latest, error]);

  // Until a save has ended, a change may be this form's own.
  const theirs = isDirty && !busy && !conflict && !hasCode(error, 'OUTCOME_UNKNOWN') ? latest : undefined;
  useLayoutEffect(() => {
    if (theirs) keepDraft(caughtUp(draft, theirs));
  }, [theirs]);
  const contested = theirs ? contestedIn(draft, theirs).map((name) => FIELDS[name].label) : [];

  const allProblems = Object.entries(problemsOf(error));
  const isBesideFields = allProblems.length > 0 && allProblems.every(([path]) => fieldAt(path) in FIELDS);
  const problems = Object.fromEntries(allProblems.filter(([path]) => !retyped.includes(fieldAt(path))));

  function submit(event: Event): void {
    event.preventDefault();
    if (isNew) run(() => createShop(base.id, valuesOf(draft)));
    else if (isDirty) run(() => updateShop(base, changesOf(base.values, valuesOf(draft))));
  }

  function resolve(theirs: Snapshot, changes: Change[]): void {
    editor.closeConflict();
    run(() => updateShop(theirs, changes));
  }

  return (
    <>
      <form ref={form} onSubmit={submit} noValidate>
        <FieldSections
          draft={draft}
          problems={problems}
          onEdit={(name, typed) => {
            if (!retyped.includes(name)) setRetyped([...retyped, name]);
            keepDraft(withEdit(draft, name, typed));
          }}
        />
        <footer class="stack">
          {error && !isBesideFields && isDirty && <ErrorNotice error={explainFailure(error)} />}
          {contested.length > 0 && (
            <p class="notice warn" role="status">
              Someone else has changed {contested.join(', ')} too. You choose when you save.
            </p>
          )}
          <div class="row">
            <button type="submit" class="primary" aria-disabled={busy || !(isDirty || isNew)}>
              Save
            </button>
            {isDirty && (
              <button type="button" onClick={() => setAsking('discard')}>
                Discard
              </button>
            )}
            <span class="hint" role="status">
              {statusOf(busy, isDirty, Object.keys(problems).length > 0)}
            </span>
            {!isNew && latest && (
              <button type="button" class="danger" onClick={() => setAsking('delete')}>
                Delete
              </button>
            )}
          </div>
        </footer>
      </form>
      {conflict && <ConflictDialog conflict={conflict} onResolve={resolve} onClose={editor.closeConflict} />}
      {asking === 'delete' && latest && (
        <DeleteShop shop={latest} onDeleted={onDeleted} onClose={() => setAsking(undefined)} />
      )}
      {asking === 'discard' && (
        <Confirm
          title="Discard what you typed?"
          action="Discard"
          danger
          onConfirm={async () => {
            forget();
            dropDraft(base.id);
          }}
          onClose={() => setAsking(undefined)}
        />
      )}
    </>
  );
}

function statusOf(busy: boolean, isDirty: boolean, hasProblems: boolean): string {
  if (busy) return 'Saving…';
  if (hasProblems) return 'Not saved. See the marked fields.';
  return isDirty ? 'Unsaved changes' : '';
}
