import type { z } from 'zod';
import { quote } from '../../base/errors.js';
import { isBlank, isObject, type Path, type Values } from '../files/record-file.js';
import { Misfit } from './cells.js';

/** How database dumps spell an unknown value. */
const NULL_MARKER = /^(NULL|\\N)$/;

export function valueAt(values: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    values,
  );
}

/** Takes values out of one record as fields claim them. What is left over is the shop's attributes. */
export class RecordReader {
  /** One sentence for each value that did not fit its field. */
  readonly misfits: string[] = [];

  constructor(private readonly values: Values) {}

  /** The first column that has a value. */
  find(paths: readonly Path[] = []): Path | undefined {
    return paths.find((path) => {
      const value = this.at(path);
      if (typeof value === 'string' && NULL_MARKER.test(value)) this.remove(path);
      else return !isBlank(value);
      return false;
    });
  }

  at(path: Path): unknown {
    return valueAt(this.values, path);
  }

  /** The parsed value, which leaves the record. One that does not fit stays, and gives null. */
  take<T>(paths: readonly Path[] | undefined, parse: (value: unknown) => T | Misfit): T | null {
    const path = this.find(paths);
    if (!path) return null;
    const parsed = parse(this.at(path));
    if (parsed instanceof Misfit) {
      this.noteMisfit(path, parsed.reason);
      return null;
    }
    this.remove(path);
    return parsed;
  }

  noteMisfit(path: Path, reason: string): void {
    const value = this.at(path);
    this.misfits.push(
      `${quote(path.join('.'))} is ${quote(typeof value === 'string' ? value : JSON.stringify(value))}, which ${reason}`,
    );
  }

  /** An object that this empties goes too. */
  remove(path: Path): void {
    const parentPath = path.slice(0, -1);
    const parent = this.at(parentPath) as Values;
    delete parent[path.at(-1) as string];
    if (parentPath.length > 0 && Object.values(parent).every(isBlank)) this.remove(parentPath);
  }

  leftOver(): Values {
    const entries = Object.entries(this.values).filter(([, value]) => !isBlank(value));
    return Object.fromEntries(
      entries.map(([key, value]) => [
        key,
        typeof value === 'string' ? value.replace(/\0+$/, '').trim() : value,
      ]),
    );
  }
}

/** Holds a parsed value to the rule that the API has for its field. */
export function fitting<T>(rule: z.ZodType<T>, parsed: unknown): T | Misfit {
  if (parsed instanceof Misfit) return parsed;
  const result = rule.safeParse(parsed);
  return result.success ? result.data : new Misfit(result.error.issues[0]?.message ?? 'does not fit');
}
