import { deserialize, serialize } from 'node:v8';
import { getTableColumns, is } from 'drizzle-orm';
import { PgArray, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import type { Packing } from '../read/source.js';

export interface Conversion {
  toJson(value: unknown): unknown;
  fromJson(json: unknown): unknown;
}

const CONVERSIONS: Record<string, Conversion | undefined> = {
  string: undefined,
  boolean: undefined,
  json: undefined,
  bigint: { toJson: String, fromJson: (json) => BigInt(json as string) },
  date: { toJson: (value) => String(Number(value)), fromJson: (json) => new Date(Number(json)) },
  // JSON has no NaN or Infinity.
  number: { toJson: (value) => (Number.isFinite(value) ? value : String(value)), fromJson: Number },
};

const ANY_VALUE: Conversion = {
  toJson: (value) => serialize(value).toString('base64'),
  fromJson: (json) => deserialize(Buffer.from(json as string, 'base64')),
};

export interface RowCodec<Row> {
  toJson(row: unknown): string;
  fromJson(json: string): Row;
  packing?: Packing<Row>;
}

/** Rows as JSON, giving back the bigints, dates and other values that JSON lacks. */
export function rowCodec<Row extends object>(table: PgTable): RowCodec<Row> {
  const conversions = Object.entries(getTableColumns(table)).flatMap(([property, column]) => {
    const conversion = conversionOf(column);
    return conversion ? [{ property, conversion }] : [];
  });
  const convert = (row: Record<string, unknown>, direction: keyof Conversion): Record<string, unknown> => {
    for (const { property, conversion } of conversions) {
      if (row[property] !== null) row[property] = conversion[direction](row[property]);
    }
    return row;
  };
  return {
    toJson: (row) => JSON.stringify(convert({ ...(row as Record<string, unknown>) }, 'toJson')),
    // Frozen, because every request is handed the same object.
    fromJson: (json) => Object.freeze(convert(JSON.parse(json), 'fromJson')) as Row,
  };
}

/** Undefined where JSON holds the value as it is. */
export function conversionOf(column: PgColumn): Conversion | undefined {
  if (!is(column, PgArray)) return column.dataType in CONVERSIONS ? CONVERSIONS[column.dataType] : ANY_VALUE;
  const item = conversionOf(column.baseColumn);
  const each = (direction: keyof Conversion) => (items: unknown) =>
    (items as unknown[]).map((value) => (value === null ? null : item?.[direction](value)));
  return item && { toJson: each('toJson'), fromJson: each('fromJson') };
}
