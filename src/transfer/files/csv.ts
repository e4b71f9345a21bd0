import { pipeline } from 'node:stream';
import { CsvError, type Options, parse } from 'csv-parse';
import { parse as parseText } from 'csv-parse/sync';
import { badInput } from '../../base/errors.js';
import type { HeaderScore, RecordFile } from './record-file.js';
import { bestHeader, columnNames, findHeader, HEADER_ROWS, type Row, tableRecords } from './table.js';
import { readText, type TextFile } from './text-file.js';

const SEPARATORS = { ',': 'commas', ';': 'semicolons', '\t': 'tabs', '|': 'vertical bars' };
const MAX_ROW_LENGTH = 2 ** 20;

const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  // A quote inside a bare value, as in 12" Records, is text.
  relax_quotes: true,
  ltrim: true,
  max_record_size: MAX_ROW_LENGTH,
};

/** The separator is the one under which the header makes most sense. */
export function openCsv(file: TextFile, head: string, scoreOf: HeaderScore): RecordFile {
  const header = bestHeader(
    Object.entries(SEPARATORS).map(([delimiter, description]) => {
      const rows = parseText(head, { ...DIALECT, delimiter, to: HEADER_ROWS, skip_records_with_error: true });
      return { ...findHeader(rows, scoreOf), delimiter, description };
    }),
  );
  return {
    format: `a table separated by ${header.description}`,
    isTable: true,
    unit: 'line',
    columns: columnNames(header).map((name) => [name]),
    records: (onProgress) => tableRecords(readRows(readText(file, onProgress), header.delimiter), header),
  };
}

async function* readRows(text: AsyncIterable<string>, delimiter: string): AsyncGenerator<Row> {
  // Counted as rows are parsed, since an error discards those that have not been read yet.
  let nextLine = 1;
  const toRow = (cells: string[]): Row => {
    const line = nextLine++;
    for (const cell of cells) {
      const lines = cell.split(/\r\n?|\n/);
      if (lines.length > 1 && holdsRows(cell, lines, delimiter, cells.length)) throw unclosedQuote(line);
      nextLine += lines.length - 1;
    }
    return { line, cells };
  };

  try {
    // An error destroys the parser, and so comes out of the loop over it.
    yield* pipeline(text, parse({ ...DIALECT, delimiter, on_record: toRow as never }), () => {});
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === 'CSV_QUOTE_NOT_CLOSED' || error.code === 'CSV_MAX_RECORD_SIZE')
      throw unclosedQuote(nextLine);
    throw badInput(`Line ${nextLine} cannot be read: ${error.message}`);
  }
}

/** A stray opening quote swallows the rows up to the next quote, and the parser then leaves it in the value. */
function holdsRows(cell: string, lines: string[], delimiter: string, width: number): boolean {
  return (
    cell.startsWith('"') &&
    width > 1 &&
    lines.slice(1).every((line) => line.includes(delimiter)) &&
    cell.split(delimiter).length >= width
  );
}

function unclosedQuote(line: number): Error {
  return badInput(
    `Line ${line} opens a quote that is not closed, or is longer than ${MAX_ROW_LENGTH} characters.`,
  );
}
