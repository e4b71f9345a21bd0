import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { Chip, Combobox, type Option } from '../ui/combobox.js';
import { ErrorNotice } from '../ui/error-notice.js';
import { wrongFields } from '../ui/problems.js';
import { useAction } from '../ui/use-action.js';
import { write } from '../ui/write.js';
import { CreateCategoryDocument } from './categories.generated.js';
import { useCategoryNames } from './category-names.js';

/** The ids that are chosen, and after them any text that is typed but not chosen. */
export type Picked = (string | { text: string })[];

const idsIn = (picked: Picked): string[] => picked.filter((each) => typeof each === 'string');
const textIn = (picked: Picked): string => picked.find((each) => typeof each === 'object')?.text ?? '';

/** Throws `wrongFields` for `field` if text is left, which would otherwise be lost. */
export function chosenIds(picked: Picked, field: string): string[] {
  const text = textIn(picked).trim();
  if (text)
    throw wrongFields({
      [field]: `“${text}” is not chosen. Choose a category from the list, or clear the text.`,
    });
  return idsIn(picked);
}

interface Props {
  picked: Picked;
  onChange(picked: Picked): void;
  mayCreate?: boolean;
}

export function CategoryPicker({ picked, onChange, mayCreate = true }: Props): JSX.Element {
  const { all, nameOf } = useCategoryNames();
  const ids = idsIn(picked);
  const others = useMemo(() => all?.filter(({ id }) => !ids.includes(id)), [all, ids.join()]);
  const picker = useRef<HTMLDivElement>(null);
  /** Their names are known before the list has been read again. */
  const created = useRef(new Map<string, string>()).current;
  // Typing goes on while a category is made.
  const current = useRef({ ids, onChange });
  current.current = { ids, onChange };

  const { run: create, error } = useAction(async (name: string) => {
    const known = all?.find((each) => each.name.toLowerCase() === name.toLowerCase());
    const category =
      known ?? ((await write(CreateCategoryDocument, { input: { name } })).createCategory as Option);
    created.set(category.id, category.name);
    current.current.onChange([...new Set([...current.current.ids, category.id])]);
  });

  function remove(id: string): void {
    picker.current?.querySelector('input')?.focus();
    onChange(picked.filter((each) => each !== id));
  }

  return (
    <div class="row category-picker" ref={picker}>
      {ids.map((id) => (
        <Chip key={id} text={created.get(id) ?? nameOf(id)} onRemove={() => remove(id)} />
      ))}
      <Combobox
        label="Choose a category"
        options={others}
        text={textIn(picked)}
        onText={(text) => onChange(text ? [...ids, { text }] : ids)}
        onPick={(id) => onChange([...ids, id])}
        onCreate={mayCreate ? create : undefined}
      />
      {textIn(picked) && <ErrorNotice error={error} />}
    </div>
  );
}
