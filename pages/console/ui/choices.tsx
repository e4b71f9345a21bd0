import type { JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Props<Value extends string> {
  label: string;
  choices: Record<Value, { title: string; hint: string }>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

/** Radio buttons, each with a line that explains it. */
export function Choices<Value extends string>({
  label,
  choices,
  value,
  onChange,
}: Props<Value>): JSX.Element {
  const name = useId();
  return (
    <fieldset class="field">
      <legend>{label}</legend>
      {(Object.keys(choices) as Value[]).map((each) => (
        <label key={each} class="choice">
          <input type="radio" name={name} checked={each === value} onChange={() => onChange(each)} />
          <div>
            {choices[each].title} <div class="hint">{choices[each].hint}</div>
          </div>
        </label>
      ))}
    </fieldset>
  );
}
