import type { JSX } from 'preact';
import { toastAction } from '../history/undo-toast.js';
import { Confirm } from '../ui/dialog.js';
import { hasCode, write } from '../ui/write.js';
import type { Snapshot } from './draft.js';
import { dropDraft } from './drafts.js';
import { DeleteShopDocument } from './editor.generated.js';
import { nameIn } from './use-editor.js';

interface Props {
  shop: Snapshot;
  onDeleted(): void;
  onClose(): void;
}

export function DeleteShop({ shop, onDeleted, onClose }: Props): JSX.Element {
  async function remove(): Promise<void> {
    const variables = { id: shop.id, expectedVersion: shop.version };
    const { lastAction } = await write(DeleteShopDocument, variables).catch((error) => {
      if (!hasCode(error, 'CONFLICT')) throw error;
      throw new Error('Someone has changed this shop since you opened it, so it was not deleted.');
    });
    dropDraft(shop.id);
    toastAction(`Deleted ${nameIn(shop)}.`, lastAction);
    onDeleted();
  }
  return (
    <Confirm title={`Delete ${nameIn(shop)}?`} action="Delete" danger onConfirm={remove} onClose={onClose}>
      <p>You can bring it back from History.</p>
    </Confirm>
  );
}
