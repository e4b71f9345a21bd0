import { type FileRecord, type Judge, MAX_COLUMNS, noValues, tooManyColumns } from './record-file.js';

/** How far down a header is looked for, past titles and notes. */
export const HEADER_ROWS = 30;

export interface Header {
  /** Its place among the rows. */
  index: number;
  cells: string[];
  score: number;
}

/** The best of the first rows. Where none names a known column, the widest, for the error to quote. */
export function findHeader(rows: unknown[][], judge: Judge): Header {
  const first = rows.slice(0, HEADER_ROWS);
  const length = Math.min(Math.max(0, ...first.map((row) => row.length)), MAX_COLUMNS);
  const headers = first.map((row, index) => {
    const cells = Array.from(row, (cell) => String(cell ?? '').trim());
    const filled = cells.filter(Boolean).length;
    const { score } = judge(Array.from({ length: filled && length }, (_, at) => [nameOf(cells[at], at)]));
    // A data row can look a little like a header too, so width only breaks ties at zero, and against a title.
    return { index, cells, score: score ? score + (filled > 1 ? 0.1 : 0) : filled / (filled + 1) };
  });
  return headers.length > 0 ? bestHeader(headers) : { index: 0, cells: [], score: 0 };
}

const nameOf = (heading: string | undefined, index: number): string => heading || `column ${index + 1}`;

/** The first of those that score highest. */
export function bestHeader<H extends Header>(candidates: H[]): H {
  return candidates.reduce((best, next) => (next.score > best.score ? next : best));
}

/** Turns the rows below a header into records. */
export class Table {
  /** Unnamed and repeated columns get names of their own, so that none is lost. */
  readonly names: string[];
  /** The number of cells up to the header's last name. */
  readonly width: number;

  constructor(private readonly header: string[]) {
    if (header.length > MAX_COLUMNS) throw tooManyColumns();
    const names = new Set<string>();
    const copies = new Map<string, number>();
    header.forEach((cell, index) => {
      const base = nameOf(cell, index);
      let [name, copy] = [base, copies.get(base) ?? 1];
      while (names.has(name)) name = `${base} (${++copy})`;
      copies.set(base, copy);
      names.add(name);
    });
    this.names = [...names];
    this.width = header.findLastIndex(Boolean) + 1;
  }

  /** Files that were joined end to end repeat their header. */
  isHeader(cells: unknown[]): boolean {
    return this.width > 1 && this.header.every((name, column) => name === String(cells[column] ?? '').trim());
  }

  /** `columns` are the indexes of the cells to read. */
  record(line: number, cells: unknown[], columns: Iterable<number>): FileRecord {
    const values = noValues();
    for (const column of columns) values[this.names[column] as string] = withoutTextFormula(cells[column]);
    return { line, values };
  }
}

/** Writers put ="01234" for the text 01234, to keep a spreadsheet from dropping the zero. */
function withoutTextFormula(cell: unknown): unknown {
  if (typeof cell !== 'string' || cell[0] !== '=') return cell;
  return /^="((?:[^"]|"")*)"\s*$/.exec(cell)?.[1]?.replaceAll('""', '"') ?? cell;
}
