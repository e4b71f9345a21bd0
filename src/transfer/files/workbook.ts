import { posix } from 'node:path';
import { format, getFormatInfo, isValidFormat } from 'numfmt';
import { badInput } from '../../base/errors.js';
import { type Archive, textOf } from './bytes.js';
import { isBlank, Link, MAX_COLUMNS, type OnProgress, tooManyColumns } from './record-file.js';
import { type Attributes, childNamed, type Element, elementsNamed } from './xml.js';

const WORKBOOK = 'xl/workbook.xml';
/** The ids of the built-in number formats that show a date or a time. */
const DATE_FORMAT_IDS = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
/** Day 0 of the two date systems. */
const [EPOCH_1900, EPOCH_1904] = [Date.UTC(1899, 11, 30), Date.UTC(1904, 0, 1)];
/** Stands for a formula whose result the file does not hold. It is reported as Excel's own errors are. */
const NOT_CALCULATED = '#NOT_CALCULATED!';

export type Sheet = Readonly<{ name: string; path: string; isVisible: boolean }>;
/** `cells` is sparse: it has only those that hold a value. */
type Row = { line: number; cells: unknown[] };
type Rows = AsyncGenerator<{ rows: Row[]; others: Element[] }>;
/** How a number is shown, where that matters to its meaning. */
type Format = ((value: number) => string | undefined) | undefined;

/** The parts of an xlsx file that give cells their values. Sheets are streamed, and never held. */
export class Workbook {
  readonly sheets: Sheet[] = [];
  private readonly texts: string[] = [];
  /** By style. */
  private formats: Format[] = [];
  private readonly sharedFormulas = new Map<string, string>();

  private constructor(private readonly files: Archive) {}

  static async open(files: Archive): Promise<Workbook> {
    const workbook = new Workbook(files);
    const relations = await workbook.relationsOf(WORKBOOK);
    let epoch = EPOCH_1900;
    for (const element of await workbook.readAll(WORKBOOK, ['workbookPr', 'sheet'])) {
      const { name = '', state = 'visible', date1904 } = element.attributes;
      if (date1904 === '1' || date1904 === 'true') epoch = EPOCH_1904;
      const { Type = '', Target = '' } = relations.get(relationId(element)) ?? {};
      if (Type.endsWith('/worksheet'))
        workbook.sheets.push({ name, path: partAt(Target), isVisible: state === 'visible' });
    }
    const partOfType = (type: string): string =>
      partAt([...relations.values()].find(({ Type }) => Type?.endsWith(`/${type}`))?.Target ?? `${type}.xml`);
    for await (const items of workbook.read(partOfType('sharedStrings'), ['si']))
      for (const item of items) workbook.texts.push(textIn(item));

    const styles = await workbook.readAll(partOfType('styles'), ['numFmts', 'cellXfs']);
    const listed = (list: string): Attributes[] =>
      styles.flatMap(({ name, children }) => (name === list ? children.map((each) => each.attributes) : []));
    const codes = new Map(listed('numFmts').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
    workbook.formats = listed('cellXfs').map(({ numFmtId: id = '' }) =>
      formatOf(codes.get(id) ?? (DATE_FORMAT_IDS.test(id) ? 'd' : 'General'), epoch),
    );
    return workbook;
  }

  /** A part that the file lacks has no elements. */
  private async *read(path: string, names: string[], onProgress?: OnProgress): AsyncGenerator<Element[]> {
    const bytes = this.files.get(path.toLowerCase());
    if (bytes) yield* elementsNamed(textOf(bytes)(onProgress), ...names);
  }

  /** The other parts and the addresses that a part refers to, by their ids. */
  async relationsOf(path: string): Promise<Map<string | undefined, Attributes>> {
    const listed = await this.readAll(path.replace(/[^/]*$/, '_rels/$&.rels'), ['Relationship']);
    return new Map(listed.map(({ attributes }) => [attributes.Id, attributes]));
  }

  /** Streams a sheet's rows that hold a value, beside its elements of the other names. */
  async *rows({ path }: Sheet, otherNames: string[] = [], onProgress?: OnProgress): Rows {
    let line = 0;
    for await (const elements of this.read(path, ['row', ...otherNames], onProgress)) {
      const rows: Row[] = [];
      for (const row of elements.filter(({ name }) => name === 'row')) {
        line = Math.max(Number(row.attributes.r) || 0, line + 1);
        const cells: unknown[] = [];
        let column = -1;
        for (const cell of row.children) {
          column = cell.attributes.r ? cellReference(cell.attributes.r).column : column + 1;
          if (column >= MAX_COLUMNS) throw tooManyColumns();
          const value = this.valueIn(cell);
          if (!isBlank(value)) cells[column] = value;
        }
        if (cells.length > 0) rows.push({ line, cells });
      }
      yield { rows, others: elements.filter(({ name }) => name !== 'row') };
    }
  }

  private valueIn(cell: Element): unknown {
    const formula = this.formulaIn(cell);
    const stored = this.storedIn(cell);
    if (formula === undefined) return stored;
    if (!/^HYPERLINK\(/i.test(formula)) return stored ?? NOT_CALCULATED;
    const [, url, label] = /^\w+\(\s*"([^"]*)"\s*(?:\)|,\s*(?:"([^"]*)"\s*\))?)/.exec(formula) ?? [];
    // Some writers store 0 as the result of every formula.
    const text = label ?? (stored || url);
    if (!text) return NOT_CALCULATED;
    return text === url || !(url || formula.includes(','))
      ? text
      : new Link(String(text), url ?? NOT_CALCULATED);
  }

  /** A formula that was filled down is written only in its first cell. */
  private formulaIn(cell: Element): string | undefined {
    const { text, attributes } = childNamed(cell, 'f') ?? {};
    if (attributes?.si === undefined) return text;
    if (text) this.sharedFormulas.set(attributes.si, text);
    return this.sharedFormulas.get(attributes.si) ?? '';
  }

  private storedIn(cell: Element): unknown {
    const { t: type = 'n', s: style = 0 } = cell.attributes;
    if (type === 'inlineStr') return textIn(childNamed(cell, 'is') ?? cell);
    const text = childNamed(cell, 'v')?.text;
    if (type === 'str') return text && unescaped(text);
    if (!text) return undefined;
    if (type === 's') return this.texts[Number(text)];
    if (type === 'b') return text === '1' || text === 'true';
    if (type !== 'n' || !Number.isFinite(Number(text))) return text;
    return this.formats[Number(style)]?.(Number(text)) ?? Number(text);
  }

  private async readAll(path: string, names: string[]): Promise<Element[]> {
    const all: Element[] = [];
    for await (const elements of this.read(path, names)) all.push(...elements);
    return all;
  }
}

export function relationId({ attributes }: Element): string | undefined {
  return attributes[Object.keys(attributes).find((name) => name.endsWith(':id')) ?? ''];
}

/** B3 is line 3 of column 1. */
export function cellReference(reference: string): { line: number; column: number } {
  const [, letters, digits] = /^\$?([A-Z]+)\$?(\d*)$/i.exec(reference) ?? [];
  if (!letters) throw badInput('The workbook is damaged: a cell has no valid reference.');
  let column = 0;
  for (const letter of letters) column = column * 26 + Number.parseInt(letter, 36) - 9;
  return { line: Number(digits), column: column - 1 };
}

function partAt(target: string): string {
  return posix.resolve('/xl', target).slice(1);
}

/** Joins the runs of a text, without the readings that Japanese text carries in `rPh`. */
function textIn({ children }: Element): string {
  return children
    .map((child) => (child.name === 't' ? unescaped(child.text) : child.name === 'r' ? textIn(child) : ''))
    .join('');
}

function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

function formatOf(code: string, epoch: number): Format {
  const { isDate, type, maxDecimals, scale } = getFormatInfo(isValidFormat(code) ? code : 'General');
  if (isDate)
    return (days) => {
      // A number too large to be a date has none.
      const iso: string | null = new Date(epoch + Math.round(days * 86_400) * 1000).toJSON();
      return days >= 0 && days < 1
        ? iso?.slice(11, 19)
        : iso?.replace(/(T00:00:00)?.000Z$/, '').replace('T', ' ');
    };
  if (type !== 'number' || maxDecimals > 0 || scale !== 1) return undefined;
  // A postcode or a phone number is often a number whose format, such as 00000-0000, supplies its zeros.
  return (value) => {
    const shown = Number.isSafeInteger(value) && value >= 0 ? format(code, value, { nbsp: false }) : '';
    return /^ *([+(0].*\d|.*\d\D+\d)/.test(shown) ? shown.trim() : undefined;
  };
}
