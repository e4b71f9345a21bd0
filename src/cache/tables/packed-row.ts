import { getTableColumns } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { conversionOf, type RowCodec } from './row-codec.js';

/** JSON holds no raw tab, so tabs can stand between the values of a row. */
const TAB = 9;

/**
 * A row as one string, with one UTF-8 byte in each character: a table of offsets, then each
 * column's JSON. It has its table's properties, which parse their column on each access.
 */
export class PackedRow {
  readonly #bytes: string;

  /** @internal */
  constructor(bytes: string) {
    this.#bytes = bytes;
  }

  /** The JSON of the column at this place in `packedColumns`, as such a string, with no copy and no parsing. */
  static jsonOf(row: PackedRow, column: number): string {
    const bytes = row.#bytes;
    const [start, end] = [offsetAt(bytes, column), offsetAt(bytes, column + 1) - 1];
    return start === end ? 'null' : bytes.slice(start, end);
  }

  /** Equal for two rows of a table if and only if all their columns are. */
  static bytesOf(row: PackedRow): string {
    return row.#bytes;
  }
}

/** The first byte says how many each offset takes. */
function offsetAt(bytes: string, index: number): number {
  if (bytes.charCodeAt(0) === 2)
    return bytes.charCodeAt(1 + 2 * index) | (bytes.charCodeAt(2 + 2 * index) << 8);
  return Buffer.from(bytes.slice(1 + 4 * index, 5 + 4 * index), 'latin1').readUInt32LE();
}

/** A table's properties in the order in which they are packed. A bigint or a Date is packed as a string of digits. */
export function packedColumns(table: PgTable): string[] {
  return Object.keys(getTableColumns(table));
}

export function packedCodec<Row extends object>(table: PgTable): RowCodec<Row> {
  const columns = Object.entries(getTableColumns(table)).map(([property, column]) => ({
    property,
    conversion: conversionOf(column),
  }));
  class TableRow extends PackedRow {}
  columns.forEach(({ property, conversion }, index) => {
    Object.defineProperty(TableRow.prototype, property, {
      get(this: PackedRow): unknown {
        const json = PackedRow.jsonOf(this, index);
        if (json === 'null') return null;
        const value = JSON.parse(/[^\0-\x7f]/.test(json) ? Buffer.from(json, 'latin1').toString() : json);
        return conversion ? conversion.fromJson(value) : value;
      },
    });
  });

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
    fromJson: (text) => new TableRow(withOffsets(text, columns.length)) as Row,
    packing: {
      toBytes: (row) => PackedRow.bytesOf(row as PackedRow),
      fromBytes: (bytes) => new TableRow(bytes) as Row,
    },
  };
}

function withOffsets(text: string, columns: number): string {
  const length = Buffer.byteLength(text);
  const width = length + 2 * columns + 3 < 2 ** 16 ? 2 : 4;
  const start = 1 + width * (columns + 1);
  const bytes = Buffer.allocUnsafe(start + length);
  bytes[0] = width;
  bytes.write(text, start);
  bytes.writeUIntLE(start, 1, width);
  for (let at = start, column = 1; at < bytes.length; at++) {
    if (bytes[at] === TAB) bytes.writeUIntLE(at + 1, 1 + width * column++, width);
  }
  return bytes.toString('latin1');
}
