import { finished } from 'node:stream/promises';
import { type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import type { Text } from './bytes.js';
import {
  type FileRecord,
  isBlank,
  type Judge,
  MAX_RECORD_LENGTH,
  type RecordFile,
  tooLong,
} from './record-file.js';
import { bestHeader, findHeader, HEADER_ROWS, Table } from './table.js';

const SEPARATORS = { ',': 'commas', ';': 'semicolons', '\t': 'tabs', '|': 'vertical bars' };
const LINE_END = /\r\n?|\n/;

const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  // A quote inside a bare value, as in 12" Records, is text.
  relax_quotes: true,
  ltrim: true,
};

/** The separator is the one under which the header makes most sense. */
export function openCsv(text: Text, head: string, judge: Judge): RecordFile {
  const header = bestHeader(
    Object.entries(SEPARATORS).map(([delimiter, description]) => {
      const rows = parse(head, { ...DIALECT, delimiter, to: HEADER_ROWS, skip_records_with_error: true });
      return { ...findHeader(rows, judge), delimiter, description };
    }),
  );
  const table = new Table(header.cells);
  const columns = [...table.names.keys()];

  function recordOf({ line, index, cells }: Row): FileRecord | undefined {
    if (index <= header.index || cells.every(isBlank) || table.isHeader(cells)) return undefined;
    // A lost or a stray separator shifts every later value, so such a row cannot be trusted.
    return cells.length >= table.width && cells.slice(columns.length).every(isBlank)
      ? table.record(line, cells, columns)
      : { line, problem: `it has ${cells.length} values, but the header has ${table.width}` };
  }

  return {
    format: `a table separated by ${header.description}`,
    isTable: true,
    unit: 'line',
    columns: table.names.map((name) => [name]),
    async *records(onProgress) {
      for await (const rows of readRows(text(onProgress), header.delimiter))
        yield rows.map(recordOf).filter((record) => record !== undefined);
    },
  };
}

type Row = { line: number; index: number; cells: string[] };

async function* readRows(text: AsyncIterable<string>, delimiter: string): AsyncGenerator<Row[]> {
  const parsed: string[][] = [];
  const parser = new Parser({ ...DIALECT, delimiter });
  const failure = finished(parser.on('data', (cells) => parsed.push(cells))).catch((error) => error);
  let [nextLine, index, unfinished] = [1, 0, 0];

  function toRow(cells: string[]): Row {
    const line = nextLine++;
    for (const cell of cells) {
      if (!LINE_END.test(cell)) continue;
      const lines = cell.split(LINE_END);
      if (holdsRows(cell, lines, delimiter, cells.length)) throw unclosedQuote(line);
      nextLine += lines.length - 1;
    }
    return { line, index: index++, cells };
  }

  for await (const piece of text) {
    if (await new Promise((written) => parser.write(piece, written))) break;
    // The parser's own limit would not count separators.
    unfinished = parsed.length > 0 ? 0 : unfinished + piece.length;
    if (unfinished > MAX_RECORD_LENGTH) throw unclosedQuote(nextLine);
    yield parsed.splice(0).map(toRow);
  }
  parser.end();
  const error = await failure;
  yield parsed.map(toRow);
  // The dialect refuses no other row.
  if (error) throw unclosedQuote(nextLine);
}

/** A stray opening quote swallows the rows up to the next quote, and the parser then leaves it in the value. */
function holdsRows(cell: string, [, ...lines]: string[], delimiter: string, width: number): boolean {
  const isWide = width > 1 && cell.split(delimiter).length >= width;
  return isWide && cell.startsWith('"') && lines.every((line) => line.includes(delimiter));
}

function unclosedQuote(line: number): Error {
  return tooLong(`Line ${line} opens a quote that is not closed, or`);
}
