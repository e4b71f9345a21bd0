import { wrongFields } from '../ui/problems.js';

export type Attributes = Record<string, unknown>;

export interface Row {
  name: string;
  text: string;
  /** Otherwise the value is the text itself, so that `007` and `true` stay texts. */
  isJson: boolean;
}

export function rowsOf(attributes: Attributes | null): Row[] {
  return Object.entries(attributes ?? {}).map(([name, value]) => {
    const isJson = typeof value !== 'string';
    return { name, text: isJson ? JSON.stringify(value) : value, isJson };
  });
}

/** A row that is as it was keeps its value, whatever that is. */
export function readRows(rows: Row[], before: Attributes | null): Attributes | null {
  const untouched = new Set(rowsOf(before).map((row) => JSON.stringify(row)));
  const values = new Map<string, unknown>();
  for (const [index, row] of rows.entries()) {
    const isUntouched = untouched.has(JSON.stringify(row));
    const name = Object.hasOwn(before ?? {}, row.name) ? row.name : row.name.trim();
    if (!isUntouched && name === '' && row.text === '') continue;
    try {
      if (values.has(name)) throw new Error('Another attribute has this name.');
      if (!isUntouched && name === '') throw new Error('Give it a name.');
      values.set(name, isUntouched ? before?.[name] : row.isJson ? readJson(row.text) : row.text);
    } catch (error) {
      throw wrongFields({ [`attributes.${index}`]: (error as Error).message });
    }
  }
  return values.size > 0 ? Object.fromEntries(values) : null;
}

function readJson(text: string): unknown {
  let isExact = true;
  let value: unknown;
  try {
    value = JSON.parse(text, (_key, item) => {
      if (typeof item === 'number' && Math.abs(item) > Number.MAX_SAFE_INTEGER) isExact = false;
      return item;
    });
  } catch {
    throw new Error('This is not JSON. Untick JSON to keep it as text.');
  }
  if (!isExact) throw new Error('A number this long would lose digits. Put it in quotes.');
  if (value === null) throw new Error('Remove the attribute instead of setting it to null.');
  return value;
}
