import { type Options, parse } from 'csv-parse/sync';
import { badInput } from '../../base/errors.js';
import { type FileRecord, isBlank, type Judge, MAX_RECORD_LENGTH, type RecordFile } from './record-file.js';
import { bestHeader, findHeader, HEADER_ROWS, Table } from './table.js';
import type { Text } from './text.js';

const SEPARATORS = { ',': 'commas', ';': 'semicolons', '\t': 'tabs', '|': 'vertical bars' };
const LINE_END = /\r\n?|\n/;

const DIALECT: Options = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  // A quote inside a bare value, as in 12" Records, is text.
  relax_quotes: true,
  ltrim: true,
  skip_records_with_error: true,
};

/** The separator is the one under which the header makes most sense. */
export function openCsv(text: Text, head: string, judge: Judge): RecordFile {
  const header = bestHeader(
    Object.entries(SEPARATORS).map(([delimiter, description]) => {
      const rows = parse(head, { ...DIALECT, delimiter, to: HEADER_ROWS });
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

interface Row {
  line: number;
  index: number;
  cells: string[];
}

async function* readRows(text: AsyncIterable<string>, delimiter: string): AsyncGenerator<Row[]> {
  let [nextLine, index, rest] = [1, 0, ''];

  /** Takes the whole rows off the first `length` characters of the rest. */
  function takeRows(length: number): Row[] {
    const block = rest.slice(0, length);
    rest = rest.slice(length);
    // Without quotes there is nothing to parse, and splitting takes a quarter of the time.
    if (!block.includes('"')) {
      const lines = block.split(LINE_END);
      if (lines.at(-1) === '') lines.pop();
      return lines.map((line) => ({
        line: nextLine++,
        index: index++,
        cells: line.split(delimiter).map((cell) => cell.trimStart()),
      }));
    }
    const firstLine = nextLine;
    // The only row that the dialect skips is one whose quote is still open at the end. It goes back to the rest.
    const rows = parse(block, { ...DIALECT, delimiter }).map(toRow);
    rest = withoutLines(block, nextLine - firstLine) + rest;
    return rows;
  }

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

  let parsedLength = 0;
  for await (const piece of text) {
    rest += piece;
    // A long row is tried again only when it has doubled.
    if (rest.length < Math.min(2 * parsedLength, MAX_RECORD_LENGTH)) continue;
    // A last CR may be half of a line end.
    yield takeRows(Math.max(rest.lastIndexOf('\n'), rest.slice(0, -1).lastIndexOf('\r')) + 1);
    parsedLength = rest.length;
    if (rest.length >= MAX_RECORD_LENGTH) throw unclosedQuote(nextLine);
  }
  yield takeRows(rest.length);
  if (rest !== '') throw unclosedQuote(nextLine);
}

function withoutLines(text: string, count: number): string {
  const lineEnds = new RegExp(LINE_END, 'g');
  for (let passed = 0; passed < count; passed++) if (!lineEnds.test(text)) return '';
  return text.slice(lineEnds.lastIndex);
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
    `Line ${line} opens a quote that is not closed, or is longer than ${MAX_RECORD_LENGTH} characters.`,
  );
}
