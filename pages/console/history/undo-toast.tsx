import type { JSX } from 'preact';
import { counted } from '../../shared/text.js';
import { hashOf } from '../route.js';
import { toast } from '../ui/toast.js';
import { LONG_WRITE_MS, write } from '../ui/write.js';
import { UndoActionDocument } from './history.generated.js';

const linkTo = (id: string, text: string): JSX.Element => (
  <a href={hashOf('history', { action: id })}>{text}</a>
);

/** Says what a write did, and offers to undo it. There is no action if it changed nothing. */
export function toastAction(text: string, action: { id: string } | null | undefined): void {
  function undo(id: string): void {
    toast('Undoing…', { stays: true });
    undoAction(id).catch(({ message }: Error) =>
      toast(message, { control: linkTo(id, 'History'), stays: true }),
    );
  }
  const control = action && (
    <button type="button" onClick={() => undo(action.id)}>
      Undo
    </button>
  );
  toast(text, { control: control ?? undefined });
}

export async function undoAction(id: string): Promise<void> {
  const { undo } = await write(UndoActionDocument, { id }, LONG_WRITE_MS);
  const { reverted = 0, kept = 0, keptCategories = 0 } = undo ?? {};
  const left = [
    kept > 0 && counted(kept, 'shop'),
    keptCategories > 0 && counted(keptCategories, 'category', 'categories'),
  ].filter(Boolean);
  const done = reverted > 0 ? `Undone for ${counted(reverted, 'shop')}. ` : '';
  if (left.length === 0) toast(done.trim() || 'Undone.');
  else toast(`${done}Left ${left.join(' and ')} alone.`, { control: linkTo(id, 'See why'), stays: true });
}
