import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../shared/text.js';
import { readNumber } from '../editor/numbers.js';
import { toastAction } from '../history/undo-toast.js';
import { Confirm } from '../ui/dialog.js';
import { TextField } from '../ui/text-field.js';
import { toast } from '../ui/toast.js';
import { LONG_WRITE_MS, write } from '../ui/write.js';
import {
  type CategoriesQuery,
  CreateCategoryDocument,
  DeleteCategoryDocument,
  UpdateCategoryDocument,
} from './categories.generated.js';

export type Category = CategoriesQuery['categories'][number];

interface Props<Subject> {
  category: Subject;
  onClose(): void;
}

/** Without a category it makes one. */
export function EditCategory({ category, onClose }: Props<Category | undefined>): JSX.Element {
  const [name, setName] = useState<string>();
  const [icon, setIcon] = useState<string>();
  const [sort, setSort] = useState<string>();

  async function save(): Promise<void> {
    // What was not touched stays undefined, and is not sent.
    const input = {
      name: name?.trim(),
      icon: icon === undefined ? undefined : icon.trim() || null,
      sort: sort === undefined ? undefined : readNumber(sort, 'whole', 'sort'),
    };
    if (category) await write(UpdateCategoryDocument, { id: category.id, input });
    else await write(CreateCategoryDocument, { input: { ...input, name: input.name ?? '' } });
    toast(`Saved ${input.name ?? category?.name}.`);
  }

  return (
    <Confirm
      title={category ? 'Edit category' : 'New category'}
      action="Save"
      onConfirm={save}
      onClose={onClose}
    >
      {(problems) => (
        <>
          <TextField
            label="Name"
            value={name ?? category?.name ?? ''}
            onChange={setName}
            problem={problems.name}
          />
          <TextField
            label="Icon"
            hint="An address or a name, for your own apps to show."
            value={icon ?? category?.icon ?? ''}
            onChange={setIcon}
            problem={problems.icon}
          />
          <TextField
            label="Order"
            hint="Lower numbers are listed first."
            value={sort ?? String(category?.sort ?? 0)}
            onChange={setSort}
            problem={problems.sort}
          />
        </>
      )}
    </Confirm>
  );
}

export function DeleteCategory({ category, onClose }: Props<Category>): JSX.Element {
  async function remove(): Promise<void> {
    const { lastAction } = await write(DeleteCategoryDocument, { id: category.id }, LONG_WRITE_MS);
    const shops = lastAction?.shopCount ? `, and took it off ${counted(lastAction.shopCount, 'shop')}` : '';
    toastAction(`Deleted ${category.name}${shops}.`, lastAction);
  }
  return (
    <Confirm title={`Delete ${category.name}?`} action="Delete" danger onConfirm={remove} onClose={onClose}>
      <p>
        It is taken off {counted(category.shopCount, 'shop')}, and off any hidden ones. The shops stay, and
        you can undo this.
      </p>
    </Confirm>
  );
}
