import type { JSX } from 'preact';
import { useId } from 'preact/hooks';

interface SelectProps {
  label: string;
  options: [value: string, text: string][];
  value: string | undefined;
  onChange(value: string): void;
  required?: boolean;
  hint?: string;
}

export function Select({ label, options, value = '', onChange, required, hint }: SelectProps): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        required={required}
        aria-describedby={hint && `${id}-hint`}
        value={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      >
        {options.map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export const named = (names: readonly string[]): SelectProps['options'] => names.map((name) => [name, name]);
