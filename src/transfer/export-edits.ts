import { isDeepStrictEqual } from 'node:util';
import type { Values } from './files/record-file.js';
import { isSpreadsheetSpelling } from './rows/spreadsheet.js';
import { type CategoryStore, isExportedName } from './store/category-store.js';

/** A row of an export beside what was exported. They differ only in the cells that a person has changed. */
export interface ExportEdits {
  exported: Values;
  saved: Values;
}

/** A cell counts as untouched if it has the value of any of the `states`, the last of which is the oldest. */
export function findEdits(
  row: Values,
  states: Values[],
  categories: CategoryStore,
  isTable: boolean,
): ExportEdits {
  const isSame = (saved: unknown, original: unknown): boolean =>
    isDeepStrictEqual(saved, original) || (isTable && isSpreadsheetSpelling(saved, original));
  const [exported, saved] = [{ ...states.at(-1) }, { ...row }];

  for (const column of Object.keys(row).filter((each) => each !== 'attributes')) {
    const cellFor = (state: Values): unknown =>
      column === 'category_ids'
        ? asExported(row[column] as string[], state[column] as string[], categories)
        : row[column];
    const state = states.findLast((each) => isSame(cellFor(each), each[column]));
    if (state) exported[column] = saved[column] = state[column];
    else saved[column] = cellFor(exported);
  }

  const attributesOf = ({ attributes }: Values): Map<string, unknown> =>
    new Map(Object.entries(attributes ?? {}));
  const [given, original, possible] = [attributesOf(row), attributesOf(exported), states.map(attributesOf)];
  for (const key of new Set([...given.keys(), ...original.keys()])) {
    if (!possible.some((each) => isDeepStrictEqual(given.get(key), each.get(key)))) continue;
    if (given.has(key)) original.set(key, given.get(key));
    else original.delete(key);
  }
  return { exported: { ...exported, attributes: Object.fromEntries(original) }, saved };
}

/** An export has names, and those of the shop's categories may have changed since. A deleted one is known by its place. */
function asExported(given: string[], original: string[], categories: CategoryStore): string[] {
  const others = original.filter((id) => !given.includes(id));
  return given.map((id, place) => {
    if (original.includes(id)) return id;
    const name = categories.withId(id)?.name ?? '';
    const isMeant = (other: string): boolean => {
      const category = categories.withId(other);
      return category ? isExportedName(name, category) : other === original[place];
    };
    return others.find(isMeant) ?? id;
  });
}
