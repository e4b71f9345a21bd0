import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { WebsiteLink } from '../../shared/website-link.js';
import { CategoryPicker, chosenIds, type Picked } from '../categories/category-picker.js';
import { FieldGroup } from '../ui/field-group.js';
import { TextField } from '../ui/text-field.js';
import { type Control, firstOf, type InputProps } from './control.js';
import { type NumberKind, readNumber } from './numbers.js';

type TextProps = InputProps<string> & Partial<Parameters<typeof TextField>[0]>;

export function TextInput({ typed, problems, ...rest }: TextProps): JSX.Element {
  // An <input> would drop line breaks. Changing back to one would drop the focus.
  const multiline = useRef(false);
  multiline.current ||= typed.includes('\n');
  return <TextField multiline={multiline.current} {...rest} value={typed} problem={firstOf(problems)} />;
}

/** A textarea gives every line break back as \n. */
function asTyped(value: string): string {
  return value.replace(/\r\n?/g, '\n');
}

export const text: Control<string, string> = {
  toTyped: (value) => asTyped(value ?? ''),
  read: (typed) => typed.trim() || null,
  Input: TextInput,
};

export function number(kind: NumberKind): Control<number, string> {
  return {
    toTyped: (value) => String(value ?? ''),
    read: (typed, name) => readNumber(typed, kind, name),
    Input: (props) => <TextInput {...props} inputMode={kind === 'whole' ? 'numeric' : 'decimal'} />,
  };
}

export const website: Control<string, string> = {
  ...text,
  Input: (props) => (
    <div class="field">
      <TextInput {...props} inputMode="url" />
      <Addresses addresses={[props.typed]} />
    </div>
  ),
};

const linesOf = (typed: string): string[] => typed.split('\n').filter((line) => line.trim() !== '');

export const images: Control<string[], string> = {
  toTyped: (addresses) => (addresses ?? []).map(asLine).join('\n'),
  read: (typed, _name, before) =>
    linesOf(typed).map((line) => before?.find((address) => asLine(address) === line) ?? line.trim()),
  Input: (props) => (
    <div class="field">
      <TextInput {...props} inputMode="url" multiline />
      <Addresses addresses={linesOf(props.typed)} />
    </div>
  ),
};

function asLine(address: string): string {
  return address.replace(/[\r\n]/g, ' ');
}

function Addresses({ addresses }: { addresses: string[] }): JSX.Element {
  return (
    <div class="addresses">
      {addresses.map((address) => (
        <WebsiteLink key={address} website={address} />
      ))}
    </div>
  );
}

export const categories: Control<string[], Picked> = {
  toTyped: (ids) => ids ?? [],
  read: chosenIds,
  Input: ({ label, typed, onChange, problems }) => (
    <FieldGroup label={label} problem={firstOf(problems)}>
      <CategoryPicker picked={typed} onChange={onChange} />
    </FieldGroup>
  ),
};

export const checkbox: Control<boolean, boolean> = {
  toTyped: Boolean,
  read: (checked) => checked,
  Input: ({ label, hint, typed, onChange }) => (
    <label class="choice">
      <input type="checkbox" checked={typed} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label} <span class="hint">{hint}</span>
    </label>
  ),
};
