import { quote } from '../../base/errors.js';
import { OptionError } from '../remarks.js';
import type { Bytes } from './bytes.js';
import { type FileRecord, isBlank, type Judge, Link, type RecordFile } from './record-file.js';
import { bestHeader, findHeader, HEADER_ROWS, type Header, Table } from './table.js';
import { cellReference, type Sheet, Workbook } from './workbook.js';

/** What a merge or a link does to the cells from its first one down to `lastLine`. */
interface Span {
  lastLine: number;
  url?: string | undefined;
  isMerged?: boolean;
  value?: unknown;
}

/** Reads the visible sheet that looks most like a list of shops, or the one named. */
export async function openXlsx(
  files: Map<string, Bytes>,
  { sheet: named, last }: { sheet?: string; last: { sheet?: string } },
  judge: Judge,
): Promise<RecordFile> {
  const workbook = await Workbook.open(files);
  const wanted = named ?? workbook.sheets.find(({ name }) => name === last.sheet)?.name;
  const { sheet, header } = await chooseSheet(workbook, wanted, judge);
  const { spans, usedColumns } = await survey(workbook, sheet);
  const width = Math.max(header.cells.length, ...Array.from(usedColumns, (column) => column + 1));
  const table = new Table(Array.from({ length: width }, (_, column) => header.cells[column] ?? ''));

  return {
    format: `the sheet ${quote(sheet.name)}`,
    isTable: true,
    unit: 'row',
    columns: table.names.filter((_, column) => usedColumns.has(column)).map((name) => [name]),
    async *records(onProgress) {
      const current = new Map<number, Span>();
      let index = 0;
      for await (const { rows } of workbook.rows(sheet, [], onProgress)) {
        const records: FileRecord[] = [];
        for (const { line, cells } of rows) {
          if (index++ <= header.index || table.isHeader(cells)) continue;
          for (const [column, span] of spans.get(line) ?? [])
            current.set(column, { ...span, value: cells[column] });
          for (const [column, { lastLine, url, isMerged, value }] of current) {
            if (line > lastLine) current.delete(column);
            else cells[column] = linked(isMerged ? value : cells[column], url);
          }
          records.push(table.record(line, cells, Object.keys(cells).map(Number)));
        }
        yield records;
      }
    },
  };
}

function linked(value: unknown, url: string | undefined): unknown {
  return url && !isBlank(value) && value !== url ? new Link(String(value), url) : value;
}

async function chooseSheet(
  workbook: Workbook,
  name: string | undefined,
  judge: Judge,
): Promise<{ sheet: Sheet; header: Header }> {
  const headers = [];
  for (const sheet of workbook.sheets.filter((each) => (name ? each.name === name : each.isVisible))) {
    const first: unknown[][] = [];
    for await (const { rows } of workbook.rows(sheet))
      if (first.push(...rows.map(({ cells }) => cells)) >= HEADER_ROWS) break;
    headers.push({ ...findHeader(first, judge), sheet });
  }
  if (headers.length === 0)
    throw askFor(workbook.sheets, `The workbook has no sheet ${name ? `named ${quote(name)}` : 'to read'}.`);
  const header = bestHeader(headers);
  // Taking one of several such sheets would drop the others without a word.
  const rivals = headers.filter(({ score }) => score >= 1 && score >= header.score * 0.75);
  if (rivals.length > 1) {
    const sheets = rivals.map((rival) => rival.sheet);
    throw askFor(
      sheets,
      `Several sheets hold records: ${sheets.map((sheet) => quote(sheet.name)).join(', ')}.`,
    );
  }
  return { sheet: header.sheet, header };
}

function askFor(sheets: readonly Sheet[], fact: string): OptionError {
  const choices = sheets.map(({ name }) => name);
  return new OptionError({ fact, option: 'sheet', choices, advice: 'Choose one with --sheet.' });
}

/** A sheet lists its merges and links after its rows, so it is read once for those. Spans are by line and column. */
async function survey(
  workbook: Workbook,
  sheet: Sheet,
): Promise<{ spans: Map<number, Map<number, Span>>; usedColumns: Set<number> }> {
  const urls = await workbook.relationsOf(sheet.path);
  const spans = new Map<number, Map<number, Span>>();
  const usedColumns = new Set<number>();
  for await (const { rows, others } of workbook.rows(sheet, ['mergeCell', 'hyperlink'])) {
    for (const { cells } of rows) for (const column in cells) usedColumns.add(Number(column));
    for (const element of others) {
      const [first = '', last = first] = element.attributes.ref?.split(':') ?? [];
      const { line, column } = cellReference(first);
      const inLine = spans.get(line) ?? new Map<number, Span>();
      const { lastLine = 0, ...known } = inLine.get(column) ?? {};
      const target = urls.of(element)?.target;
      const fragment = element.attributes.location;
      const given =
        element.name === 'mergeCell'
          ? { isMerged: true }
          : { url: target && fragment ? `${target}#${fragment}` : target };
      inLine.set(column, { ...known, ...given, lastLine: Math.max(lastLine, cellReference(last).line) });
      spans.set(line, inLine);
    }
  }
  return { spans, usedColumns };
}
