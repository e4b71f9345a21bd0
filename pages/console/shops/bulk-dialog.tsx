import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { request } from '../../shared/api.js';
import { counted } from '../../shared/text.js';
import { CategoryPicker, chosenIds, type Picked } from '../categories/category-picker.js';
import { toastAction } from '../history/undo-toast.js';
import { Choices } from '../ui/choices.js';
import { Confirm } from '../ui/dialog.js';
import { FieldGroup } from '../ui/field-group.js';
import { hasCode, write } from '../ui/write.js';
import {
  DeleteShopsDocument,
  ExistingShopsDocument,
  UpdateShopsDocument,
  type UpdateShopsMutation,
} from './shops.generated.js';
import type { Selection } from './use-selection.js';

const ACTIONS = {
  Recategorise: { done: 'Recategorised', effect: '' },
  Hide: { done: 'Hid', effect: 'Only staff can see a hidden shop.' },
  Show: { done: 'Showed', effect: 'Everyone can see a shop that is not hidden.' },
  Delete: { done: 'Deleted', effect: 'You can undo this.' },
};

export type BulkAction = keyof typeof ACTIONS;
export const BULK_ACTIONS = Object.keys(ACTIONS) as BulkAction[];

/** By the field of the input that each sets. */
const CATEGORY_CHANGES = {
  addCategoryIds: { title: 'Add', hint: 'Each shop keeps those it has.' },
  removeCategoryIds: { title: 'Remove', hint: 'Each shop keeps its others.' },
  categoryIds: { title: 'Replace', hint: 'Each shop has only these.' },
};

interface Props {
  action: BulkAction;
  selection: Selection;
  onClose(): void;
}

export function BulkDialog({ action, selection, onClose }: Props): JSX.Element {
  const [field, setField] = useState<keyof typeof CATEGORY_CHANGES>('addCategoryIds');
  const [picked, setPicked] = useState<Picked>([]);
  const ids = [...selection.ids];
  const shops = counted(ids.length, 'shop');

  function send(): Promise<Pick<UpdateShopsMutation, 'lastAction'>> {
    if (action === 'Delete') return write(DeleteShopsDocument, { ids });
    if (action !== 'Recategorise')
      return write(UpdateShopsDocument, { ids, input: { hidden: action === 'Hide' } });
    const categoryIds = chosenIds(picked, field);
    if (categoryIds.length === 0) throw new Error('Choose at least one category.');
    return write(UpdateShopsDocument, { ids, input: { [field]: categoryIds } });
  }

  async function confirm(): Promise<void> {
    const { lastAction } = await send().catch(async (error) => {
      if (!hasCode(error, 'NOT_FOUND')) throw error;
      const found = (await request(ExistingShopsDocument, { ids })).shops;
      const gone = ids.filter((_, index) => !found[index]);
      selection.set(gone, false);
      throw new Error(
        `Nothing was changed, because ${counted(gone.length, 'shop has', 'shops have')} been deleted meanwhile. The rest are still selected.`,
      );
    });
    selection.set(ids, false);
    const changed = lastAction?.shopCount ?? 0;
    const others =
      changed < ids.length ? ` ${counted(ids.length - changed, 'was', 'were')} like that already.` : '';
    const done = changed > 0 ? `${ACTIONS[action].done} ${counted(changed, 'shop')}.` : 'No shop changed.';
    toastAction(done + others, lastAction);
  }

  return (
    <Confirm
      title={`${action} ${shops}?`}
      action={action}
      danger={action === 'Delete'}
      onConfirm={confirm}
      onClose={onClose}
    >
      {action === 'Recategorise' ? (
        <>
          <FieldGroup label="Categories">
            <CategoryPicker picked={picked} onChange={setPicked} mayCreate={field !== 'removeCategoryIds'} />
          </FieldGroup>
          <Choices
            label="What to do with them"
            choices={CATEGORY_CHANGES}
            value={field}
            onChange={setField}
          />
        </>
      ) : (
        <p>{ACTIONS[action].effect}</p>
      )}
    </Confirm>
  );
}
