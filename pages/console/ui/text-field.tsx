import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  hint?: ComponentChildren;
  problem?: string;
  multiline?: boolean;
  inputMode?: 'decimal' | 'numeric' | 'tel' | 'url';
}

export function TextField({
  label,
  value,
  onChange,
  hint,
  problem,
  multiline,
  inputMode,
}: Props): JSX.Element {
  const id = useId();
  const control = {
    id,
    value,
    inputMode,
    autocomplete: 'off',
    dir: 'auto',
    'aria-invalid': Boolean(problem),
    'aria-describedby': `${id}-note`,
    onInput: (event: Event) => onChange((event.currentTarget as HTMLInputElement).value),
  } as const;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {multiline ? <textarea {...control} /> : <input {...control} />}
      {(problem || hint) && (
        <p id={`${id}-note`} class={problem ? 'problem' : 'hint'}>
          {problem || hint}
        </p>
      )}
    </div>
  );
}
