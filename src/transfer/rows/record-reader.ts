import { z } from 'zod';
import { quote } from '../../base/errors.js';
import { isBlank, Link, noValues, type Path, type Values, valueAt } from '../files/record-file.js';
import type { Origins } from '../mapping/column-names.js';
import { Misfit, SPREADSHEET_ERROR } from './cells.js';

/** Makes one value of those in the columns of an origin. */
export type Join = (values: unknown[], paths: readonly Path[]) => unknown;

const joinWords: Join = (values) => Array.from(values.flat(), (value) => String(value).trim()).join(' ');

/** Takes values out of one record as fields claim them. What is left over is the shop's attributes. */
export class RecordReader {
  /** One sentence for each value that did not fit its field. */
  readonly misfits: string[] = [];

  constructor(private readonly values: Values) {}

  /** The columns that have a value, of the first origin that has any. */
  find(origins: Origins | undefined): readonly Path[] | undefined {
    for (const origin of origins ?? []) {
      if (origin.length === 1) {
        if (this.hasValue(origin[0] as Path)) return origin;
        continue;
      }
      const filled = origin.filter((path) => this.hasValue(path));
      if (filled.length > 0) return filled;
    }
    return undefined;
  }

  at(path: Path): unknown {
    return valueAt(this.values, path);
  }

  /**
   * The parsed value, which leaves the record. One that does not fit stays, and gives null.
   * Without `join` the field holds one value: of a list it takes the first, and a longer list stays as well.
   */
  take<T>(origins: Origins | undefined, parse: (value: unknown) => T | Misfit, join?: Join): T | null {
    let paths = this.find(origins);
    if (!paths) return null;
    let path = paths[0] as Path;
    let value = this.at(path);
    if (paths.length > 1 || (join && origins?.[0]?.length !== 1)) {
      const values = paths.map((each) => this.at(each));
      path = paths[values.findIndex(isSpreadsheetError)] ?? path;
      value = values.find(isSpreadsheetError) ?? (join ?? joinWords)(values, paths);
    } else if (!join && Array.isArray(value)) {
      paths = [[...path, '0']];
      value = value[0] ?? '';
    }
    const parsed = isSpreadsheetError(value) ? new Misfit("is a spreadsheet's error") : parse(value);
    if (parsed instanceof Misfit) {
      this.noteMisfit(path, parsed.reason);
      return null;
    }
    for (const each of paths) this.remove(each);
    return parsed;
  }

  noteMisfit(path: Path, reason: string): void {
    const value = this.at(path);
    const shown = quote(typeof value === 'string' ? value : JSON.stringify(value));
    this.misfits.push(`${quote(path.join('.'))} is ${shown}, which ${reason}`);
  }

  /** An object that this empties goes too. A list goes only whole, so that its other items keep their places. */
  remove(path: Path): void {
    if (path.length === 1) {
      // Deleting would slow every later use of the record.
      this.values[path[0] as string] = undefined;
      return;
    }
    const parentPath = path.slice(0, -1);
    const parent = this.at(parentPath);
    if (typeof parent !== 'object' || parent === null) return;
    if (!Array.isArray(parent)) delete (parent as Values)[path.at(-1) as string];
    if (Array.isArray(parent) ? parent.length === 1 : Object.values(parent).every(isBlank))
      this.remove(parentPath);
  }

  /** Null if nothing is. */
  leftOver(): Values | null {
    let left: Values | null = null;
    for (const key in this.values) {
      const value = this.values[key];
      if (isBlank(value)) continue;
      left ??= noValues();
      left[key] = typeof value === 'string' ? value.replace(/\0+$/, '').trim() : plain(value);
    }
    return left;
  }

  /** Database dumps write NULL or \N for an unknown value, and some APIs an empty list. */
  private hasValue(path: Path): boolean {
    const value = this.at(path);
    const isUnknown = value === 'NULL' || value === '\\N' || (Array.isArray(value) && value.length === 0);
    if (isUnknown) this.remove(path);
    return !isUnknown && !isBlank(value);
  }
}

function isSpreadsheetError(value: unknown): boolean {
  return typeof value === 'string' && value[0] === '#' && SPREADSHEET_ERROR.test(value);
}

/** A link keeps its address, unless its text already says as much. */
function plain(value: unknown): unknown {
  if (!(value instanceof Link)) return value;
  const bare = /^\w+:(\/\/)?(www\.)?(.*?)\/?$/.exec(value.url)?.[3];
  return bare === value.text.replace(/^www\./, '') ? value.text : { ...value };
}

/** A compiled rule takes a fifth of the time. */
const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** Holds a parsed value to the rule that the API has for its field. */
export function fitting<T>(rule: z.ZodType<T>, parsed: unknown): T | Misfit {
  if (parsed instanceof Misfit) return parsed;
  if (!compiled.has(rule)) compiled.set(rule, z.compile(rule));
  const result = (compiled.get(rule) as z.ZodType<T>).safeParse(parsed);
  return result.success ? result.data : new Misfit(result.error.issues[0]?.message ?? 'does not fit');
}
