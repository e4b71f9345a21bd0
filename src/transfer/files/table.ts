import { type FileRecord, type HeaderScore, isBlank, type Values } from './record-file.js';

/** How far down a header is looked for, past titles and notes. */
export const HEADER_ROWS = 30;

export interface Row {
  line: number;
  cells: unknown[];
}

export interface Header {
  /** Its place among the rows. */
  index: number;
  cells: string[];
  score: number;
}

/** The best of the first rows. Where none names a known column, the widest, for the error to quote. */
export function findHeader(rows: unknown[][], scoreOf: HeaderScore): Header {
  return bestHeader(
    rows.slice(0, HEADER_ROWS).map((row, index) => {
      const cells = Array.from(row, (cell) => String(cell ?? '').trim());
      const filled = cells.filter(Boolean).length;
      // A data row can look a little like a header too, so width only breaks ties at zero.
      return { index, cells, score: scoreOf(cells) || filled / (filled + 1) };
    }),
  );
}

/** The first of those that score highest. */
export function bestHeader<H extends Header>(candidates: H[]): H {
  const none = { index: 0, cells: [], score: 0 } as Header as H;
  return candidates.reduce((best, next) => (next.score > best.score ? next : best), candidates[0] ?? none);
}

/** Unnamed and repeated columns get names of their own, so that none is lost. */
export function columnNames({ cells }: Header): string[] {
  const names = new Set<string>();
  cells.forEach((cell, index) => {
    const base = cell || `column ${index + 1}`;
    let name = base;
    for (let copy = 2; names.has(name); copy++) name = `${base} (${copy})`;
    names.add(name);
  });
  return [...names];
}

export async function* tableRecords(
  rows: AsyncIterable<Row> | Iterable<Row>,
  header: Header,
): AsyncGenerator<FileRecord> {
  const names = columnNames(header);
  const named = header.cells.findLastIndex(Boolean) + 1;
  let index = 0;
  for await (const { line, cells } of rows) {
    if (index++ <= header.index || cells.every(isBlank)) continue;
    // Files that were joined end to end repeat their header.
    if (named > 1 && header.cells.every((cell, column) => cell === String(cells[column] ?? '').trim()))
      continue;

    // A lost or a stray separator shifts every later value, so such a row cannot be trusted.
    if (cells.length < named || !cells.slice(names.length).every(isBlank)) {
      yield { line, problem: `it has ${cells.length} values, but the header has ${named}` };
      continue;
    }
    const values: Values = Object.create(null);
    names.forEach((name, column) => {
      values[name] = cells[column];
    });
    yield { line, values };
  }
}
