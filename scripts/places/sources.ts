import { readFileSync } from 'node:fs';
import { nameKey } from '../../src/places/names.js';

export function readSource(path: string): string {
  return readFileSync(new URL(`node_modules/${path}`, import.meta.url), 'utf8');
}

/** The first name of each key. */
export function distinctNames(names: (string | undefined)[]): string[] {
  const byKey = new Map<string, string>();
  for (const name of names) {
    const key = nameKey(name ?? '');
    if (name && key && !byKey.has(key)) byKey.set(key, name.trim());
  }
  return [...byKey.values()];
}
