import type { JSX } from 'preact';
import { Confirm } from '../ui/dialog.js';
import { toast } from '../ui/toast.js';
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
    try {
      await write(DeleteShopDocument, { id: shop.id, expectedVersion: shop.version });
    } catch (error) {
      if (!hasCode(error, 'CONFLICT')) throw error;
      throw new Error('Someone has changed this shop since you opened it, so it was not deleted.');
    }
    dropDraft(shop.id);
    toast(`Deleted ${nameIn(shop)}.`);
    onDeleted();
  }
  return (
    <Confirm title={`Delete ${nameIn(shop)}?`} action="Delete" danger onConfirm={remove} onClose={onClose}>
      <p>You can bring it back from History.</p>
    </Confirm>
  );
}
