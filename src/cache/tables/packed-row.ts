import { getTableColumns } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { Block } from '../read/block.js';
import { type Conversion, conversionOf, type RowCodec } from './row-codec.js';

/** JSON holds no raw tab, so tabs can stand between the values of a row. */
const TAB = 9;
/** A column is copied eight bytes at a time, so this many zeros follow the last. */
const PADDING = 7;
const NEW_ROWS_BYTES = 16_384;

const ISO_DATE: Conversion = {
  toJson: (date) => (date as Date).toJSON() ?? '',
  fromJson: (json) => new Date(json as string),
};

/**
 * A row as bytes: how many each offset takes, a table of offsets, then each column's JSON in UTF-8, with
 * nothing for null. It has its table's properties, which parse their column on each access.
 */
export class PackedRow {
  readonly #block: Block;
  readonly #start: number;

  /** @internal */
  constructor(block: Block, start: number) {
    this.#block = block;
    this.#start = start;
  }

  /** The JSON of the column at this place in `packedColumns`, unparsed, with one UTF-8 byte in each character. */
  static jsonOf(row: PackedRow, column: number): string {
    const [start, end] = [PackedRow.offsetOf(row, column), PackedRow.offsetOf(row, column + 1)];
    return start === end ? 'null' : row.#block.bytes.toString('latin1', start, end);
  }

  /** @internal */
  static blockOf(row: PackedRow): Block {
    return row.#block;
  }

  /** @internal Where in its block this column starts, and so where the one before it ends. */
  static offsetOf(row: PackedRow, column: number): number {
    const { view } = row.#block;
    const start = row.#start;
    const isShort = view.getUint8(start) === 2;
    return (
      start +
      (isShort ? view.getUint16(start + 1 + 2 * column, true) : view.getUint32(start + 1 + 4 * column, true))
    );
  }

  /** @internal */
  static bytesOf(row: PackedRow, columns: number): Uint8Array {
    return new Uint8Array(
      row.#block.view.buffer,
      row.#start,
      PackedRow.offsetOf(row, columns) + PADDING - row.#start,
    );
  }
}

/** A table's properties in the order in which they are packed. A bigint is packed as a string, and a Date in ISO 8601. */
export function packedColumns(table: PgTable): string[] {
  return Object.keys(getTableColumns(table));
}

export function packedCodec<Row extends object>(table: PgTable): RowCodec<Row> {
  const columns = Object.entries(getTableColumns(table)).map(([property, column]) => ({
    property,
    conversion: column.dataType === 'date' ? ISO_DATE : conversionOf(column),
  }));
  class TableRow extends PackedRow {}
  columns.forEach(({ property, conversion }, index) => {
    Object.defineProperty(TableRow.prototype, property, {
      get(this: PackedRow): unknown {
        const start = PackedRow.offsetOf(this, index);
        const end = PackedRow.offsetOf(this, index + 1);
        if (start === end) return null;
        const value = JSON.parse(PackedRow.blockOf(this).bytes.toString(undefined, start, end));
        return conversion ? conversion.fromJson(value) : value;
      },
    });
  });

  /** Holds rows that have just been read from Redis or Postgres. */
  let newRows = new Block(0);
  return {
    selection: getTableColumns(table),
    // Null is left empty. The last tab keeps a row of one column from reading as the null sentinel.
    toJson: (row) =>
      columns
        .map(({ property, conversion }) => {
          const value = (row as Record<string, unknown>)[property];
          return value === null ? '\t' : `${JSON.stringify(conversion ? conversion.toJson(value) : value)}\t`;
        })
        .join(''),
    fromJson(text) {
      const length = Buffer.byteLength(text);
      const width = length + 2 * columns.length + 3 < 2 ** 16 ? 2 : 4;
      const most = 1 + width * (columns.length + 1) + length + PADDING;
      if (!newRows.hasRoomFor(most)) newRows = new Block(Math.max(most, NEW_ROWS_BYTES));
      return new TableRow(newRows, pack(text, columns.length, width, newRows)) as Row;
    },
    packing: {
      toBytes: (row) => PackedRow.bytesOf(row as PackedRow, columns.length),
      at: (block, start) => new TableRow(block, start) as Row,
    },
  };
}

/** Appends the row with its offsets in place of its tabs, and gives its start. */
function pack(text: string, columns: number, width: number, block: Block): number {
  const { bytes, view, used: start } = block;
  const first = start + 1 + width * (columns + 1);
  const end = first + bytes.write(text, first);
  let [to, column] = [first, 0];
  const endColumn = (): void => {
    if (width === 2) view.setUint16(start + 1 + 2 * column++, to - start, true);
    else view.setUint32(start + 1 + 4 * column++, to - start, true);
  };
  bytes[start] = width;
  endColumn();
  for (let from = first; from < end; from++) {
    const byte = bytes[from] as number;
    if (byte !== TAB) bytes[to++] = byte;
    else endColumn();
  }
  // Missing offsets would point at whatever the block held before.
  if (column !== columns + 1) throw new Error('The text is not a row of this table.');
  for (block.used = to + PADDING; to < block.used; to++) bytes[to] = 0;
  return start;
}
