import { posix } from 'node:path';
import { format, getFormatInfo, isValidFormat } from 'numfmt';
import { badInput } from '../../base/errors.js';
import type { Bytes } from './bytes.js';
import { isBlank, Link, MAX_COLUMNS, type OnProgress, tooManyColumns } from './record-file.js';
import { textOf } from './text.js';
import { childNamed, type Element, elementsNamed } from './xml.js';

const WORKBOOK = 'xl/workbook.xml';
/** The ids of the built-in number formats that show a date or a time. */
const DATE_FORMAT_IDS = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
/** Day 0 of the two date systems. */
const [EPOCH_1900, EPOCH_1904] = [Date.UTC(1899, 11, 30), Date.UTC(1904, 0, 1)];
/** Stands for a formula whose result the file does not hold. It is reported as Excel's own errors are. */
const NOT_CALCULATED = '#NOT_CALCULATED!';

export interface Sheet {
  readonly name: string;
  readonly path: string;
  readonly isVisible: boolean;
}

/** `cells` is sparse: it has only those that hold a value. */
export interface Row {
  line: number;
  cells: unknown[];
}

/** The parts of an xlsx file that give cells their values. Sheets are streamed, and never held. */
export class Workbook {
  readonly sheets: Sheet[] = [];
  private readonly texts: string[] = [];
  /** By style, how a number is shown, where that matters to its meaning. */
  private formats: (((value: number) => unknown) | undefined)[] = [];
  private readonly sharedFormulas = new Map<string, string>();
  private epoch = EPOCH_1900;

  private constructor(private readonly files: Map<string, Bytes>) {}

  /** The parts' names are in small letters, since their case means nothing. */
  static async open(files: Map<string, Bytes>): Promise<Workbook> {
    const workbook = new Workbook(files);
    const relations = await workbook.relationsOf(WORKBOOK);
    for (const element of await workbook.readAll(WORKBOOK, ['workbookPr', 'sheet'])) {
      const { name = '', state = 'visible', date1904 } = element.attributes;
      if (date1904 === '1' || date1904 === 'true') workbook.epoch = EPOCH_1904;
      const { type, target = '' } = relations.of(element) ?? {};
      if (type === 'worksheet')
        workbook.sheets.push({ name, path: partAt(target), isVisible: state === 'visible' });
    }
    const partOfType = (wanted: string): string =>
      partAt(relations.all.find(({ type }) => type === wanted)?.target ?? `${wanted}.xml`);
    for await (const items of workbook.read(partOfType('sharedStrings'), ['si']))
      for (const item of items) workbook.texts.push(textIn(item));
    await workbook.readFormats(partOfType('styles'));
    return workbook;
  }

  /** A part that the file lacks has no elements. */
  private async *read(path: string, names: string[], onProgress?: OnProgress): AsyncGenerator<Element[]> {
    const bytes = this.files.get(path.toLowerCase());
    if (bytes) yield* elementsNamed(textOf(bytes)(onProgress), ...names);
  }

  /** The other parts and the addresses that a part refers to. */
  async relationsOf(path: string): Promise<{ all: Relation[]; of(element: Element): Relation | undefined }> {
    const listed = await this.readAll(`${posix.dirname(path)}/_rels/${posix.basename(path)}.rels`, [
      'Relationship',
    ]);
    const byId = new Map(
      listed.map(({ attributes: { Id, Type = '', Target = '' } }) => [
        Id,
        { type: posix.basename(Type), target: Target },
      ]),
    );
    return {
      all: [...byId.values()],
      of: ({ attributes }) =>
        byId.get(attributes[Object.keys(attributes).find((name) => name.endsWith(':id')) ?? '']),
    };
  }

  /** Streams a sheet's rows that hold a value, beside its elements of the other names. */
  async *rows(
    { path }: Sheet,
    otherNames: string[] = [],
    onProgress?: OnProgress,
  ): AsyncGenerator<{ rows: Row[]; others: Element[] }> {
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

  private async readFormats(path: string): Promise<void> {
    const [codes, ids] = [new Map<string | undefined, string | undefined>(), [] as string[]];
    for (const { name, children } of await this.readAll(path, ['numFmts', 'cellXfs'])) {
      for (const { attributes } of children) {
        if (name === 'numFmts') codes.set(attributes.numFmtId, attributes.formatCode);
        else ids.push(attributes.numFmtId ?? '');
      }
    }
    this.formats = ids.map((id) => {
      const code = codes.get(id);
      const isDate = code
        ? /[dmyhs]/i.test(code.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, ''))
        : DATE_FORMAT_IDS.test(id);
      return isDate ? (days) => dateText(days, this.epoch) : asCode(code ?? 'General');
    });
  }

  private async readAll(path: string, names: string[]): Promise<Element[]> {
    const all: Element[] = [];
    for await (const elements of this.read(path, names)) all.push(...elements);
    return all;
  }
}

interface Relation {
  type: string;
  target: string;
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

/** The date, the time, or both. A number too large to be a date has none. */
function dateText(days: number, epoch: number): string | undefined {
  const iso: string | null = new Date(epoch + Math.round(days * 86_400) * 1000).toJSON();
  if (days >= 0 && days < 1) return iso?.slice(11, 19);
  return iso?.replace(/(T00:00:00)?.000Z$/, '').replace('T', ' ');
}

/** A postcode or a phone number is often a number whose format, such as 00000-0000, supplies its leading zeros. */
function asCode(code: string): ((value: number) => string | undefined) | undefined {
  if (!isValidFormat(code)) return undefined;
  const { type, maxDecimals, scale } = getFormatInfo(code);
  if (type !== 'number' || maxDecimals > 0 || scale !== 1) return undefined;
  return (value) => {
    const shown =
      Number.isSafeInteger(value) && value >= 0 ? format(code, value, { nbsp: false }).trim() : '';
    return /^[+(0]|\d\D+\d/.test(shown) && shown !== '0' ? shown : undefined;
  };
}
