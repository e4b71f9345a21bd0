import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { Chip, Combobox } from '../ui/combobox.js';
import { useCategoryNames } from './category-names.js';

interface Props {
  ids: string[];
  onChange(ids: string[]): void;
}

export function CategoryPicker({ ids, onChange }: Props): JSX.Element {
  const { all, nameOf } = useCategoryNames();
  const others = useMemo(() => all?.filter(({ id }) => !ids.includes(id)), [all, ids]);
  const picker = useRef<HTMLDivElement>(null);

  function remove(id: string): void {
    picker.current?.querySelector('input')?.focus();
    onChange(ids.filter((each) => each !== id));
  }

  return (
    <div class="row category-picker" ref={picker}>
      {ids.map((id) => (
        <Chip key={id} text={nameOf(id)} onRemove={() => remove(id)} />
      ))}
      <Combobox label="Choose a category" options={others} onPick={(id) => onChange([...ids, id])} />
    </div>
  );
}
