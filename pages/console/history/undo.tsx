import type { JSX } from 'preact';
import { counted, nameOf } from '../../shared/text.js';
import { labelOf } from '../editor/value.js';
import { Confirm } from '../ui/dialog.js';
import { toast } from '../ui/toast.js';
import { hasCode, write } from '../ui/write.js';
import { describe } from './describe.js';
import { type ActionFragment, RevertDocument, type RevisionFragment } from './history.generated.js';
import { ChangeList, changesIn } from './revision.js';
import { undoAction } from './undo-toast.js';

export function UndoAction({ action, onClose }: { action: ActionFragment; onClose(): void }): JSX.Element {
  const { undoneAt, kinds, keptCount, shopCount } = action;
  const count = undoneAt ? keptCount : shopCount;
  return (
    <Confirm
      title={undoneAt ? 'Finish undoing this?' : 'Undo this?'}
      action="Undo"
      danger={kinds.includes('CREATED')}
      onConfirm={() => undoAction(action.id)}
      onClose={onClose}
    >
      <p>
        <strong>{describe(action)}</strong>, by <bdi>{action.author}</bdi>.
      </p>
      <p>
        {count > 0 && `${counted(count, 'shop goes back to how it was', 'shops go back to how they were')}. `}
        {kinds.includes('CREATED') && 'Those that it added are deleted. '}
        What has changed again since is left alone, and listed.
      </p>
    </Confirm>
  );
}

export function UndoRevision({
  revision,
  onClose,
}: {
  revision: RevisionFragment;
  onClose(): void;
}): JSX.Element {
  const name = nameOf({ name: revision.shopName });

  async function undo(): Promise<void> {
    try {
      await write(RevertDocument, { revisionId: revision.id });
      toast(`Undid the change to ${name}.`);
    } catch (error) {
      const problems = hasCode(error, 'CONFLICT') ? Object.entries(error.fields) : [];
      const reasons = problems.map(([field, problem]) => `${labelOf({ field })}: ${problem}`);
      throw reasons.length > 0 ? new Error(`Nothing was undone. ${reasons.join(' ')}`) : error;
    }
  }

  return (
    <Confirm
      title={`Undo this change to ${name}?`}
      action="Undo"
      danger={revision.kind === 'CREATED'}
      onConfirm={undo}
      onClose={onClose}
    >
      {revision.kind === 'CREATED' && <p>This deletes the shop.</p>}
      {revision.kind === 'DELETED' && <p>This brings the shop back as it was.</p>}
      {revision.kind === 'UPDATED' && <ChangeList changes={changesIn(revision)} from="after" to="before" />}
    </Confirm>
  );
}
