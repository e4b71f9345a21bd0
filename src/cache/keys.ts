/*
 * The keys that the log names, and that entries depend on:
 *
 *   *                  everything
 *   shop               everything of one table
 *   shop:7             one row
 *   category/list      one collection
 *   post/author:3      one group of a collection
 *   shop/*             any change to a table. Nodes derive it from the table's other keys
 */

export const EVERYTHING = '*';

/** With it, the names of a table's triggers fit Postgres's 63 bytes. */
export const MAX_NAME_LENGTH = 40;

/** V8 hashes a string of over 16,383 characters by its length alone, so a Map of them would be a list. */
export const MAX_HASHED_LENGTH = 16_000;

export function rowKey(table: string, id: string): string {
  return `${table}:${id}`;
}

export function collectionKey(table: string, collection: string, group?: string): string {
  return group === undefined ? `${table}/${collection}` : `${table}/${collection}:${group}`;
}

export function anyChangeKey(table: string): string {
  return collectionKey(table, '*');
}

export function tableOf(key: string): string {
  const end = key.search(/[:/]/);
  return end < 0 ? key : key.slice(0, end);
}

/** Whether it stands for a whole table, or for everything. */
export function isWholeTable(key: string): boolean {
  return !/[:/]/.test(key);
}

export function isRowKey(key: string): boolean {
  return /^\w+:/.test(key);
}

/** The name of a table, collection or query in keys, triggers and Redis. */
export function checkName(name: string): string {
  if (/^\w+$/.test(name) && name.length <= MAX_NAME_LENGTH) return name;
  throw new TypeError(
    `A cache name must be 1 to ${MAX_NAME_LENGTH} letters, digits or underscores, but got "${name}".`,
  );
}
