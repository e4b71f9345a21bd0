/** One record of a file, with whatever values and nesting it has. */
export type Values = Record<string, unknown>;

/** A column, or the keys that lead to a nested value. */
export type Path = readonly string[];

export type FileRecord = { line: number; values: Values } | { line: number; problem: string };

export interface RecordFile {
  /** For people, such as "JSON Lines". */
  readonly format: string;
  /** Whether it is CSV or a sheet, as opposed to JSON. */
  readonly isTable: boolean;
  /** What `line` counts. */
  readonly unit: 'line' | 'row' | 'record';
  readonly columns: readonly Path[];
  /** Reads the file from its start, reporting how far it is from 0 to 1. */
  records(onProgress?: (fraction: number) => void): AsyncIterable<FileRecord>;
}

/** How much a row looks like the header. Zero is not at all. */
export type HeaderScore = (names: string[]) => number;

export function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}
