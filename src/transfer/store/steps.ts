import type { Db } from '../../db/database.js';

/** How an import uses the database. */
export interface Steps {
  /** For reading. */
  readonly db: Db;
  /** For changing the catalogue. */
  write<T>(work: (tx: Db) => Promise<T>): Promise<T>;
  /**
   * As a rule all of it is one transaction. But a running node shares the embedded database's
   * only connection, so there each `write` is a transaction of its own: a slice.
   */
  readonly isSliced: boolean;
}

/** Rows in one statement. A slice keeps the embedded database busy for a few hundredths of a second. */
export const SLICE_ROWS = { read: 1000, written: 100, updated: 100 };
/** So many are written at once that the change log notes the table, and not each row. */
const BATCH_ROWS = { read: 5000, written: 60_000, updated: 1000 };

export function batchRows({ isSliced }: Steps): typeof BATCH_ROWS {
  return isSliced ? SLICE_ROWS : BATCH_ROWS;
}

export function* chunks<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
