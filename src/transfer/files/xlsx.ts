import { quote } from '../../base/errors.js';
import { askFor } from '../report.js';
import type { Archive } from './bytes.js';
import { type FileOptions, type FileRecord, isBlank, Link, type RecordFile } from './record-file.js';
import { bestHeader, findHeader, HEADER_ROWS, type Header, Table } from './table.js';
import { cellReference, relationId, type Sheet, Workbook } from './workbook.js';

/** What a merge or a link does to the cells from its first one down to `lastLine`. */
type Span = { lastLine: number; url?: string | undefined; isMerged?: boolean; value?: unknown };

interface Survey {
  /** By line and column. */
  spans: Map<number, Map<number, Span>>;
  usedColumns: Set<number>;
}

/** Reads the visible sheet that looks most like a list of shops, or the one named. */
export async function openXlsx(files: Archive, options: FileOptions): Promise<RecordFile> {
  const workbook = await Workbook.open(files);
  const { sheet, ...header } = await chooseSheet(workbook, options);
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

async function chooseSheet(workbook: Workbook, options: FileOptions): Promise<Header & { sheet: Sheet }> {
  const names = workbook.sheets.map((sheet) => sheet.name);
  const name = options.sheet ?? names.find((each) => each === options.last.sheet);
  const headers = [];
  for (const sheet of workbook.sheets.filter((each) => (name ? each.name === name : each.isVisible))) {
    const first: unknown[][] = [];
    for await (const { rows } of workbook.rows(sheet))
      if (first.push(...rows.map(({ cells }) => cells)) >= HEADER_ROWS) break;
    headers.push({ ...findHeader(first, options.judge), sheet });
  }
  if (headers.length === 0)
    throw askFor('sheet', names, `The workbook has no sheet ${name ? `named ${quote(name)}` : 'to read'}.`);
  const best = bestHeader(headers);
  // Taking one of several such sheets would drop the others without a word.
  const rivals = headers.flatMap(({ score, sheet }) =>
    score >= Math.max(1, best.score * 0.75) ? sheet.name : [],
  );
  if (rivals.length <= 1) return best;
  throw askFor('sheet', rivals, `Several sheets hold records: ${rivals.map(quote).join(', ')}.`);
}

/** A sheet lists its merges and links after its rows, so it is read once for those. */
async function survey(workbook: Workbook, sheet: Sheet): Promise<Survey> {
  const urls = await workbook.relationsOf(sheet.path);
  const { spans, usedColumns }: Survey = { spans: new Map(), usedColumns: new Set() };
  for await (const { rows, others } of workbook.rows(sheet, ['mergeCell', 'hyperlink'])) {
    for (const { cells } of rows) for (const column in cells) usedColumns.add(Number(column));
    for (const element of others) {
      const [first = '', last = first] = element.attributes.ref?.split(':') ?? [];
      const { line, column } = cellReference(first);
      const span = spans.get(line)?.get(column) ?? { lastLine: 0 };
      spans.set(line, (spans.get(line) ?? new Map()).set(column, span));
      span.lastLine = Math.max(span.lastLine, cellReference(last).line);
      const [target, fragment] = [urls.get(relationId(element))?.Target, element.attributes.location];
      if (element.name === 'mergeCell') span.isMerged = true;
      else span.url = target && fragment ? `${target}#${fragment}` : target;
    }
  }
  return { spans, usedColumns };
}
