import { deserialize, serialize } from 'node:v8';
import { getTableColumns, is, type SQL, sql } from 'drizzle-orm';
import { PgArray, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import type { Packing } from '../read/block.js';
import { copyUnshared, freezeShared, shallowCopy } from './sharing.js';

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
 * Rows as JSON arrays, giving back the bigints, dates and other values that JSON lacks. A custom type may
 * give an instance of any class, so it is kept as the driver gave it, and made anew for each caller.
 */
export function rowCodec<Row extends object>(table: PgTable): RowCodec<Row> {
  const columns = Object.entries(getTableColumns(table));
  const custom = columns.filter(([, column]) => isCustom(column));
  const fields = columns.map(([property, column]) => ({
    property,
    conversion: isCustom(column) ? ANY_VALUE : conversionOf(column),
  }));
  const toJson = (row: unknown): string =>
    JSON.stringify(
      fields.map(({ property, conversion }) => {
        const value = (row as Fields)[property];
        return conversion && value !== null ? conversion.toJson(value) : value;
      }),
    );
  const fromJson = (json: string): Row => {
    const values: unknown[] = JSON.parse(json);
    const row: Fields = {};
    fields.forEach(({ property, conversion }, index) => {
      const value = values[index];
      row[property] = conversion && value !== null ? conversion.fromJson(value) : value;
    });
    return freezeShared(row) as Row;
  };
  const withCustomValues = (row: Row): Row => {
    const copy = shallowCopy(copyUnshared(row) as Fields);
    for (const [property, column] of custom) {
      if (copy[property] !== null) copy[property] = column.mapFromDriverValue(copy[property]);
    }
    return Object.freeze(copy) as Row;
  };
  return {
    selection: Object.fromEntries(
      columns.map(([property, column]) => [property, isCustom(column) ? sql`${column}` : column]),
    ),
    toJson,
    fromJson,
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
