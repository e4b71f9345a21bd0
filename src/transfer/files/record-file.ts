import { type BreakwaterError, overLimit, quote } from '../../base/errors.js';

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

/** `list` has the keys that lead to a JSON file's records, between dots. */
export type FileChoices = Partial<Record<'encoding' | 'sheet' | 'list', string>>;

export interface FileOptions extends FileChoices {
  /** How the source's last file was read. It holds where it fits this one, and no option says otherwise. */
  last: FileChoices;
  /** The most that a compressed file may expand to, if that is less than its size allows. */
  maxExpandedBytes?: number | undefined;
  judge: Judge;
}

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

/** A column, for a message. */
export const labelOf = (path: Path): string => quote(path.join('.'));

export function tooLong(what: string): BreakwaterError {
  return overLimit('record', `${what} is longer than ${MAX_RECORD_LENGTH} characters.`);
}

export function tooManyColumns(): BreakwaterError {
  return overLimit('columns', `The file has more than ${MAX_COLUMNS} columns or different keys.`);
}

/** A long integer is usually an id, and rounding could make two of them one. It is kept as text. */
export function isLongInteger(text: string): boolean {
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
}

export function parseExactJson(text: string): unknown {
  const parsed: unknown = JSON.parse(text);
  if (!/[:,[]\s*-?\d{16}/.test(text)) return parsed;
  const textOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  return JSON.parse(text.replace(textOrNumber, (token) => (isLongInteger(token) ? `"${token}"` : token)));
}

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
