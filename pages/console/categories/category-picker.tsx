import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { Chip, Combobox } from '../ui/combobox.js';
import { wrongFields } from '../ui/problems.js';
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
}

export function CategoryPicker({ picked, onChange }: Props): JSX.Element {
  const { all, nameOf } = useCategoryNames();
  const ids = idsIn(picked);
  const others = useMemo(() => all?.filter(({ id }) => !ids.includes(id)), [all, ids.join()]);
  const picker = useRef<HTMLDivElement>(null);

  function remove(id: string): void {
    picker.current?.querySelector('input')?.focus();
    onChange(picked.filter((each) => each !== id));
  }

  return (
    <div class="row category-picker" ref={picker}>
      {ids.map((id) => (
        <Chip key={id} text={nameOf(id)} onRemove={() => remove(id)} />
      ))}
      <Combobox
        label="Choose a category"
        options={others}
        text={textIn(picked)}
        onText={(text) => onChange(text ? [...ids, { text }] : ids)}
        onPick={(id) => onChange([...ids, id])}
      />
    </div>
  );
}
