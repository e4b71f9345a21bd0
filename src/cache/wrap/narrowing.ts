import type { OneOf } from '../freshness/floors.js';
import { anyChangeKey, collectionKey, rowKey } from '../keys.js';
import type { Pin } from '../statements/pins.js';
import type { TableRead } from '../statements/statement-reads.js';
import type { ColumnKey } from '../tables/column-key.js';
import { covers, type TrackedTable } from '../tables/tracking.js';

/** Each hit looks at every key, so past this many the table's own is cheaper. */
const MAX_KEYS = 1000;

/** What a statement is run with. */
export interface Inputs {
  /** The values that a parameter of its probe stands for. */
  valuesOf(parameter: number): unknown[];
  readonly settings: Readonly<Record<string, string>>;
}

/** Gives keys of which one changes with every change that can alter the result. Undefined if the inputs name none. */
type Way = (inputs: Inputs) => string[] | undefined;

/**
 * What one read of a table depends on. It may have several ways to tell a change: by its rows, by a group, by
 * a collection that has its columns. A change that matters shows in all of them, so one unchanged way keeps it cached.
 */
export function dependencyOf({ columns, pins }: TableRead, table: TrackedTable): (inputs: Inputs) => OneOf {
  const ways: Way[] = [];
  const addPinned = (key: ColumnKey, keysOf: (ids: string[]) => string[]): void => {
    if (!key.parts.every(({ name, type }) => pins.get(name)?.comparedAs === type.comparedAs)) return;
    ways.push((inputs) => {
      const ids = idsOf(key, pins, inputs);
      return ids && keysOf(ids);
    });
  };

  addPinned(table.key, (ids) => ids.map((id) => rowKey(table.name, id)));
  for (const collection of table.collections) {
    const has = (column: string | null): boolean => covers(table, collection, column);
    if (!columns.every(({ name, madeFrom }) => has(name) || madeFrom?.every(has))) continue;
    const whole = collectionKey(table.name, collection.name);
    const { groups } = collection;
    if (!groups) ways.push(() => [whole]);
    else if (groups.key)
      addPinned(groups.key, (ids) => [
        whole,
        ...ids.map((id) => collectionKey(table.name, collection.name, id)),
      ]);
  }
  return (inputs) => {
    const found = ways.map((way) => way(inputs)).filter((keys) => keys !== undefined);
    return found.length > 0 ? found : [[anyChangeKey(table.name)]];
  };
}

/** Undefined if a value is spelt in a way that only Postgres can judge, such as `'007'` for an integer. */
function idsOf(key: ColumnKey, pins: TableRead['pins'], inputs: Inputs): string[] | undefined {
  let rows: string[][] = [[]];
  for (const { name, type } of key.parts) {
    const texts = valuesOf(pins.get(name) as Pin, inputs).map((value) =>
      typeof value === 'object' || value === undefined ? undefined : type.canonical(value),
    );
    if (texts.includes(undefined) || rows.length * texts.length > MAX_KEYS) return undefined;
    rows = rows.flatMap((row) => texts.map((text) => [...row, text as string]));
  }
  return rows.map((texts) => key.idOfTexts(texts));
}

function valuesOf({ origins }: Pin, inputs: Inputs): unknown[] {
  return origins.flatMap((origin) => {
    if ('setting' in origin) return [inputs.settings[origin.setting]];
    const values = inputs.valuesOf(origin.parameter);
    return origin.isArray ? values.flatMap((value) => (Array.isArray(value) ? value : [undefined])) : values;
  });
}
