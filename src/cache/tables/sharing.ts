import { isPlainObject } from './value-codec.js';

/*
 * One cached value serves every request, so no caller may be able to change it. Freezing does that
 * for arrays and plain objects. A Date, a Buffer, a Map or a Set can be changed even when frozen, so
 * each caller gets its own, in a copy of just the arrays and objects that lead to it.
 */

/** Freezes each part of a newly parsed value that callers can share. */
export function freezeShared<T>(value: T): T {
  freezeIfPossible(value);
  return value;
}

function freezeIfPossible(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  let isPossible = true;
  if (Array.isArray(value)) for (const item of value) isPossible = freezeIfPossible(item) && isPossible;
  else if (isPlainObject(value))
    for (const key in value) isPossible = freezeIfPossible(value[key]) && isPossible;
  else return false;
  if (isPossible) Object.freeze(value);
  return isPossible;
}

/** Copies what `freezeShared` could not freeze. */
export function copyUnshared<T>(value: T): T {
  return typeof value !== 'object' || Object.isFrozen(value) ? value : (copyOf(value as object) as T);
}

function copyOf(value: object): unknown {
  if (value instanceof Date) return new Date(value.getTime());
  if (Array.isArray(value)) return Object.freeze(value.map(copyUnshared));
  if (isPlainObject(value)) {
    const copy = shallowCopy(value);
    for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyUnshared(copy[key]);
    return Object.freeze(copy);
  }
  if (value instanceof Map) return new Map(copyUnshared([...value]));
  if (value instanceof Set) return new Set(copyUnshared([...value]));
  return Buffer.isBuffer(value) ? Buffer.from(value) : structuredClone(value);
}

/** A copy that its caller may change at any depth. */
export function deepCopy<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const copy = value.slice();
    for (let index = 0; index < copy.length; index++)
      if (typeof copy[index] === 'object') copy[index] = deepCopy(copy[index]);
    return copy as T;
  }
  if (!isPlainObject(value))
    return (Buffer.isBuffer(value) ? Buffer.from(value) : structuredClone(value)) as T;
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = deepCopy(copy[key]);
  return copy as T;
}

/** Freezing the result of a lone spread makes V8 create a hidden class for each object. */
export function shallowCopy(value: Record<string, unknown>): Record<string, unknown> {
  return { __proto__: Object.prototype, ...value };
}
