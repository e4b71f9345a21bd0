import type { JSX } from 'preact';
import type { Problems } from '../ui/problems.js';

/** The whole form, for what one field has to say about others. */
export interface ShopInForm {
  id: string;
  /** Of its saved position. */
  accuracy: 'GIVEN' | 'ADDRESS' | 'TOWN' | null | undefined;
  typed(field: string): unknown;
  isEdited(field: string): boolean;
}

export interface InputProps<Typed> {
  shop?: ShopInForm;
  label: string;
  hint?: string;
  typed: Typed;
  onChange(typed: Typed): void;
  /** Those of this field only. */
  problems: Problems;
}

/** How one kind of field is edited. `Typed` is what its inputs hold, which need not be valid yet. */
export interface Control<Value = unknown, Typed = unknown> {
  toTyped(value: Value | null): Typed;
  /** Throws `wrongFields`, with paths that begin with `name`. */
  read(typed: Typed, name: string, before: Value | null): Value | null;
  Input(props: InputProps<Typed>): JSX.Element;
}

export function firstOf(problems: Problems): string | undefined {
  return Object.values(problems)[0];
}
