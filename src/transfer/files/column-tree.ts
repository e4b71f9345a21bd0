import { isObject, MAX_COLUMNS, type Path, tooManyColumns, type Values } from './record-file.js';

const MAX_DEPTH = 8;

type Keys = Map<string, Keys>;

/** The columns of records that have no header. The objects in a list all count as its item 0. */
export class ColumnTree {
  private readonly root: Keys = new Map();
  private size = 0;

  add(values: Values): void {
    this.collect(values, this.root, 1);
    if (this.root.size > MAX_COLUMNS) throw tooManyColumns();
  }

  paths(keys: Keys = this.root, parent: Path = []): Path[] {
    return [...keys].flatMap(([key, below]) => [[...parent, key], ...this.paths(below, [...parent, key])]);
  }

  private collect(values: Values, keys: Keys, depth: number): void {
    for (const key in values) {
      let below = keys.get(key);
      if (!below) {
        // An object whose keys are data, such as dates, has no end of them.
        if (++this.size > MAX_COLUMNS && depth > 1) return;
        below = new Map();
        keys.set(key, below);
      }
      const value = values[key];
      if (typeof value !== 'object' || depth === MAX_DEPTH) continue;
      if (isObject(value)) this.collect(value, below, depth + 1);
      else if (Array.isArray(value))
        for (const item of value) if (isObject(item)) this.collect({ 0: item }, below, depth + 1);
    }
  }
}
