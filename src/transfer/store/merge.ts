import { isDeepStrictEqual } from 'node:util';
import { quote } from '../../base/errors.js';
import type { Values } from '../files/record-file.js';
import { plainName } from '../mapping/column-names.js';
import type { Report } from '../report.js';

export interface Merge {
  /** The columns to write. */
  changes: Values;
  /** What the file says of each column that still differs from it. */
  importedValues: Values;
  /** Edited columns, by whether the edit or the file won. */
  kept: string[];
  replaced: string[];
}

/** Tells which attribute keys a file speaks for. One that it has no column for is left alone. */
export type AttributeScope = (key: string) => boolean;

/**
 * A three-way merge, column by column. `imported` holds what the file last said of the columns
 * that were edited since. An edit stands until the file changes that column.
 */
export function merge(
  current: Values,
  imported: Values,
  file: Values,
  scope: AttributeScope = () => true,
): Merge {
  const result: Merge = { changes: {}, importedValues: { ...imported }, kept: [], replaced: [] };
  const base = { ...current, ...imported };
  const groups = Object.keys(file).flatMap((column) => {
    // Half an edited location and half an imported one would be somewhere else entirely.
    if (column === 'latitude') return [['latitude', 'longitude']];
    return column === 'longitude' || column === 'attributes' ? [] : [[column]];
  });

  for (const columns of groups) {
    const of = (values: Values): unknown[] =>
      columns.map((column) => (values[column] === '' ? null : (values[column] ?? null)));
    const winner = decide(
      columns.length > 1 ? 'location' : String(columns),
      of(current),
      of(base),
      of(file),
      result,
    );
    for (const column of winner === 'file' ? columns : []) result.changes[column] = file[column];
    for (const column of winner === 'edit' ? [] : columns) delete result.importedValues[column];
  }
  if ('attributes' in file)
    mergeAttributes(entriesOf(current), entriesOf(base), entriesOf(file), scope, result);
  return result;
}

export function noteEdits({ kept, replaced }: Merge, subject: string, line: number, report: Report): void {
  const list = (names: string[]): string => names.map(quote).join(', ');
  if (kept.length > 0) report.note('editKept', line, `${subject} keeps its edited ${list(kept)}`);
  if (replaced.length > 0)
    report.note(
      'editReplaced',
      line,
      `the file changed ${list(replaced)} of ${subject}, which replaces an edit`,
    );
}

function decide(
  name: string,
  current: unknown,
  base: unknown,
  file: unknown,
  result: Merge,
): 'agreed' | 'edit' | 'file' {
  if (isDeepStrictEqual(file, current)) return 'agreed';
  if (isDeepStrictEqual(file, base)) {
    result.kept.push(name);
    return 'edit';
  }
  if (!isDeepStrictEqual(current, base)) result.replaced.push(name);
  return 'file';
}

type Attributes = Map<string, unknown>;

function entriesOf({ attributes }: Values): Attributes {
  return new Map(Object.entries(attributes ?? {}));
}

function mergeAttributes(
  current: Attributes,
  base: Attributes,
  given: Attributes,
  scope: AttributeScope,
  result: Merge,
): void {
  // A header in another letter case is the same column, and keeps the spelling it has.
  const stored = [...current.keys(), ...base.keys()];
  const respell = (key: string): string =>
    stored.includes(key)
      ? key
      : (stored.find((old) => !given.has(old) && plainName(old) === plainName(key)) ?? key);
  const file: Attributes = new Map();
  for (const [key, value] of given) file.set(file.has(respell(key)) ? key : respell(key), value);

  let changed = false;
  for (const key of new Set([...stored.filter(scope), ...file.keys()])) {
    const winner = decide(`attributes.${key}`, current.get(key), base.get(key), file.get(key), result);
    changed ||= winner === 'file';
    for (const target of winner === 'file' ? [current, base] : [base]) {
      if (file.has(key)) target.set(key, file.get(key));
      else target.delete(key);
    }
  }
  const toJson = (attributes: Attributes): Values | null =>
    attributes.size > 0 ? Object.fromEntries(attributes) : null;
  if (changed) result.changes.attributes = toJson(current);
  if (isDeepStrictEqual(current, base)) delete result.importedValues.attributes;
  else result.importedValues.attributes = toJson(base);
}
