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
export function merge(current: Values, imported: Values, file: Values, scope?: AttributeScope): Merge {
  const result: Merge = { changes: {}, importedValues: { ...imported }, kept: [], replaced: [] };
  const base = { ...current, ...imported };
  for (const name of Object.keys(file).filter(
    (column) => column !== 'longitude' && column !== 'attributes',
  )) {
    // Half an edited location and half an imported one would be somewhere else entirely.
    const columns = name === 'latitude' ? [name, 'longitude'] : [name];
    const of = (values: Values): unknown[] =>
      columns.map((each) => (values[each] === '' ? null : (values[each] ?? null)));
    const winner = decide(name === 'latitude' ? 'location' : name, [current, base, file].map(of), result);
    for (const column of winner === 'file' ? columns : []) result.changes[column] = file[column];
    for (const column of winner === 'edit' ? [] : columns) delete result.importedValues[column];
  }
  if (scope && 'attributes' in file)
    mergeAttributes([attributesOf(current), attributesOf(base), attributesOf(file)], scope, result);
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

function decide(name: string, [current, base, file]: unknown[], result: Merge): 'agreed' | 'edit' | 'file' {
  if (isDeepStrictEqual(file, current)) return 'agreed';
  const winner = isDeepStrictEqual(file, base) ? 'edit' : 'file';
  if (!isDeepStrictEqual(current, base)) (winner === 'edit' ? result.kept : result.replaced).push(name);
  return winner;
}

type Attributes = Map<string, unknown>;
type Versions = [current: Attributes, base: Attributes, file: Attributes];

export function attributesOf({ attributes }: Values): Attributes {
  return new Map(Object.entries(attributes ?? {}));
}

function mergeAttributes([current, base, given]: Versions, scope: AttributeScope, result: Merge): void {
  // A header in another letter case is the same column, and keeps the spelling it has.
  const stored = [...current.keys(), ...base.keys()];
  const isOld = (key: string, old: string): boolean => !given.has(old) && plainName(old) === plainName(key);
  const respell = (key: string): string =>
    stored.includes(key) ? key : (stored.find((old) => isOld(key, old)) ?? key);
  const file: Attributes = new Map();
  for (const [key, value] of given) file.set(file.has(respell(key)) ? key : respell(key), value);

  let changed = false;
  for (const key of new Set([...stored.filter(scope), ...file.keys()])) {
    const winner = decide(`attributes.${key}`, [current.get(key), base.get(key), file.get(key)], result);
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
