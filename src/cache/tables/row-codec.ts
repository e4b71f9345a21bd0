import { deserialize, serialize } from 'node:v8';
import { getTableColumns, is, type SQL, sql } from 'drizzle-orm';
import { PgArray, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import type { Packing } from '../read/source.js';
import { copyUnshared, freezeShared } from './sharing.js';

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

type Fields = Record<string, unknown>;

export interface RowCodec<Row> {
  /** What to select for each property. */
  selection: Record<string, PgColumn | SQL>;
  toJson(row: unknown): string;
  fromJson(json: string): Row;
  forCaller?(row: Row): Row;
  packing?: Packing<Row>;
}

/**
 * Rows as JSON, giving back the bigints, dates and other values that JSON lacks. A custom type may
 * give an instance of any class, so it is kept as the driver gave it, and made anew for each caller.
 */
export function rowCodec<Row extends object>(table: PgTable): RowCodec<Row> {
  const columns = Object.entries(getTableColumns(table));
  const custom = columns.filter(([, column]) => isCustom(column));
  const conversions = columns.flatMap(([property, column]) => {
    const conversion = isCustom(column) ? ANY_VALUE : conversionOf(column);
    return conversion ? [{ property, conversion }] : [];
  });
  const convert = (row: Fields, direction: keyof Conversion): Fields => {
    for (const { property, conversion } of conversions) {
      if (row[property] !== null) row[property] = conversion[direction](row[property]);
    }
    return row;
  };
  const withCustomValues = (row: Row): Row => {
    const copy = { ...copyUnshared(row) } as Fields;
    for (const [property, column] of custom) {
      if (copy[property] !== null) copy[property] = column.mapFromDriverValue(copy[property]);
    }
    return Object.freeze(copy) as Row;
  };
  return {
    selection: Object.fromEntries(
      columns.map(([property, column]) => [property, isCustom(column) ? sql`${column}` : column]),
    ),
    toJson: (row) => JSON.stringify(convert({ ...(row as Fields) }, 'toJson')),
    fromJson: (json) => freezeShared(convert(JSON.parse(json), 'fromJson')) as Row,
    forCaller: custom.length > 0 ? withCustomValues : copyUnshared,
  };
}

function isCustom(column: PgColumn): boolean {
  return is(column, PgArray) ? isCustom(column.baseColumn) : column.dataType === 'custom';
}

/** Undefined where JSON holds the value as it is. */
export function conversionOf(column: PgColumn): Conversion | undefined {
  if (!is(column, PgArray)) return column.dataType in CONVERSIONS ? CONVERSIONS[column.dataType] : ANY_VALUE;
  const item = conversionOf(column.baseColumn);
  const each = (direction: keyof Conversion) => (items: unknown) =>
    (items as unknown[]).map((value) => (value === null ? null : item?.[direction](value)));
  return item && { toJson: each('toJson'), fromJson: each('fromJson') };
}
