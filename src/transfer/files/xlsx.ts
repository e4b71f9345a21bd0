import ExcelJS from 'exceljs';
import { badInput, overLimit, quote } from '../../base/errors.js';
import type { HeaderScore, RecordFile } from './record-file.js';
import { bestHeader, columnNames, findHeader, HEADER_ROWS, type Row, tableRecords } from './table.js';

/** A workbook is read whole, and takes about a hundred times its size in memory. */
const MAX_BYTES = 15 * 2 ** 20;

/** Reads the visible sheet that looks most like a list of shops, or the one named. */
export async function openXlsx(
  path: string,
  size: number,
  sheetName: string | undefined,
  scoreOf: HeaderScore,
): Promise<RecordFile> {
  if (size > MAX_BYTES)
    throw overLimit('xlsx', `A workbook may be at most ${MAX_BYTES / 2 ** 20} MB. Save the sheet as CSV.`);
  const workbook = await new ExcelJS.Workbook().xlsx.readFile(path).catch(() => undefined);
  const sheets =
    workbook?.worksheets.filter(({ name, state }) =>
      sheetName ? name === sheetName : state === 'visible',
    ) ?? [];
  if (sheets.length === 0) {
    throw badInput(
      workbook && sheetName
        ? `The workbook has no sheet named ${quote(sheetName)}.`
        : 'The file is a zip archive, but not an xlsx workbook that can be read.',
    );
  }

  const headers = sheets.map((sheet) => {
    const firstRows = Array.from(readRows(sheet, HEADER_ROWS), (row) => row.cells);
    return { ...findHeader(firstRows, scoreOf), sheet };
  });
  const header = bestHeader(headers);
  const { sheet } = header;
  // Taking one of several such sheets would drop the others without a word.
  const rivals = headers.filter(({ score }) => score >= 1 && score >= header.score * 0.75);
  if (rivals.length > 1) {
    throw badInput(
      `Several sheets hold records: ${rivals.map((rival) => quote(rival.sheet.name)).join(', ')}. Choose one with --sheet.`,
    );
  }
  return {
    format: `the sheet ${quote(sheet.name)}`,
    isTable: true,
    unit: 'row',
    columns: columnNames(header).map((name) => [name]),
    records: (onProgress) => tableRecords(readRows(sheet, sheet.rowCount, onProgress), header),
  };
}

function* readRows(
  sheet: ExcelJS.Worksheet,
  limit: number,
  onProgress?: (fraction: number) => void,
): Generator<Row> {
  const width = sheet.columnCount;
  const last = Math.min(limit, sheet.rowCount);
  for (let line = 1; line <= last; line++) {
    const row = sheet.findRow(line);
    onProgress?.(line / last);
    yield { line, cells: Array.from({ length: width }, (_, column) => shownIn(row?.findCell(column + 1))) };
  }
}

function shownIn(cell: ExcelJS.Cell | undefined): unknown {
  // A merged title repeats in each of its cells. A value merged down a column belongs to each row.
  if (!cell || (cell.isMerged && cell.master.col !== cell.col)) return undefined;
  const value = plain(cell.master.value);
  // A postcode is often a number whose format supplies its leading zeros.
  const digits = /^(0+)(?:\\?-(0+))?$/.exec(cell.numFmt ?? '');
  if (!digits || !Number.isInteger(value) || (value as number) < 0 || cell.numFmt === '0') return value;
  const [, lead = '', tail = ''] = digits;
  const padded = String(value).padStart(lead.length + tail.length, '0');
  return tail ? `${padded.slice(0, -tail.length)}-${padded.slice(-tail.length)}` : padded;
}

function plain(value: ExcelJS.CellValue): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date)
    return value
      .toISOString()
      .replace(/^1899-12-3\dT|T00:00:00.000Z$|.000Z$|Z$/g, '')
      .replace('T', ' ');
  if ('richText' in value) return value.richText.map((run) => run.text).join('');
  if ('hyperlink' in value) return plain(value.text);
  return 'error' in value ? value.error : plain(value.result);
}
