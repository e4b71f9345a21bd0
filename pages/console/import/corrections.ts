import type { Column } from '../../../src/transfer/summary-types.js';
import type { Field } from './fields.js';

/** For each of these, several columns are joined. Any other field takes one. */
const JOINED: Field[] = ['address', 'street', 'categories', 'images', 'openHours'];

/** A column, and the field that it gives. With none it goes to the attributes. */
export type Pair = Pick<Column, 'name' | 'field'>;

/**
 * The columns of each field that a correction touches. `corrections` has the latest last. They are
 * always applied to the guesses anew, so stepping through a list of fields leaves no trace on the way.
 */
export function correctedFields(guesses: Pair[], corrections: Pair[]): Map<Field, string[]> {
  const isCorrected = (column: string): boolean => corrections.some(({ name }) => name === column);
  const touched = [...guesses.filter(({ name }) => isCorrected(name)), ...corrections];
  const fields = new Map<Field, string[]>();
  for (const { field } of touched) {
    if (!field) continue;
    const columnsIn = (pairs: Pair[]): string[] =>
      pairs.filter((pair) => pair.field === field).map(({ name }) => name);
    const guessed = [...new Set(columnsIn(guesses))].filter((name) => !isCorrected(name));
    const chosen = columnsIn(corrections);
    fields.set(
      field,
      JOINED.includes(field) ? [...guessed, ...chosen] : [...guessed.slice(0, 1), ...chosen].slice(-1),
    );
  }
  return fields;
}
