import { type BreakwaterError, overLimit } from '../../base/errors.js';

/** A record of any format, in characters. It bounds the memory that reading a file takes. */
export const MAX_RECORD_LENGTH = 4 * 2 ** 20;
/** As many as a sheet can have. */
export const MAX_COLUMNS = 16_384;

/** One record of a file, with whatever values and nesting it has. */
export type Values = Record<string, unknown>;

/** A column, or the keys that lead to a nested value. An item of a list has its index as its key. */
export type Path = readonly string[];

export type FileRecord = { line: number; values: Values } | { line: number; problem: string };

/** Is told how far the reading is, from 0 to 1. */
export type OnProgress = (fraction: number) => void;

export interface RecordFile {
  /** For people, such as "JSON Lines". */
  readonly format: string;
  /** Whether it is CSV or a sheet, as opposed to JSON. */
  readonly isTable: boolean;
  /** What `line` counts. */
  readonly unit: 'line' | 'row' | 'record';
  readonly columns: readonly Path[];
  /** Given how many records it has, quotes what says that it is only a part of an answer, if anything does. */
  signOfPart?(count: number): string | undefined;
  /** Reads the file from its start, a few records at a time. */
  records(onProgress?: OnProgress): AsyncIterable<FileRecord[]>;
}

/** How much some columns look like those of shops. It picks the header, the sheet and the list. */
export type Judge = (columns: readonly Path[]) => {
  /** The number of columns that are recognised, or 0 if none gives a name. */
  score: number;
  /** Whether one of them says where the record is. */
  isPlace: boolean;
};

/** A spreadsheet cell that shows one text and leads to another. */
export class Link {
  constructor(
    readonly text: string,
    readonly url: string,
  ) {}

  toString(): string {
    return this.text;
  }
}

const NO_MEMBERS = Object.create(null);

/** Any key is safe in it, `__proto__` too, and it is quicker than an object with no prototype at all. */
export function noValues(): Values {
  return Object.create(NO_MEMBERS);
}

export function isObject(value: unknown): value is Values {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

export function valueAt(values: unknown, path: Path): unknown {
  let value = values;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Values)[key];
  }
  return value;
}

export function tooLong(what: string): BreakwaterError {
  return overLimit('record', `${what} is longer than ${MAX_RECORD_LENGTH} characters.`);
}

export function tooManyColumns(): BreakwaterError {
  return overLimit('columns', `The file has more than ${MAX_COLUMNS} columns or different keys.`);
}
