import { getTableColumns, getTableName } from 'drizzle-orm';
import { getTableConfig, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import { badInput, quote } from '../../base/errors.js';

export type Key = string | number | bigint;

export interface KeyType {
  sqlType: 'bigint' | 'uuid' | 'text';
  /** The key as Postgres prints it, which is how the log names it. Undefined if no row can have it. */
  canonical(key: Key): string | undefined;
}

export interface TableKey extends KeyType {
  /** The name of the key in a row object. */
  property: string;
  column: PgColumn;
}

const KEY_TYPES: (KeyType & { matches: RegExp })[] = [
  { matches: /^(smallint|integer|bigint|(small|big)?serial)$/, sqlType: 'bigint', canonical: integerKey },
  { matches: /^uuid$/, sqlType: 'uuid', canonical: uuidKey },
  { matches: /^(text|varchar(\(\d+\))?)$/, sqlType: 'text', canonical: textKey },
];

export function keyOf(table: PgTable): TableKey {
  const declared = getTableConfig(table).primaryKeys.flatMap((key) => key.columns.map(({ name }) => name));
  const keys = Object.entries(getTableColumns(table)).filter(
    ([, column]) => column.primary || declared.includes(column.name),
  );
  const [property, column] = keys[0] ?? [];
  const type = column && keyTypeOf(column);
  if (keys.length !== 1 || !property || !column || !type) {
    const found = keys.map(([, key]) => `${key.name} ${key.getSQLType()}`).join(', ') || 'none';
    throw new TypeError(
      `Table ${getTableName(table)} needs a primary key of one integer, text or uuid column, but has ${found}.`,
    );
  }
  return { property, column, sqlType: type.sqlType, canonical: type.canonical };
}

export function keyTypeOf(column: PgColumn): KeyType | undefined {
  return KEY_TYPES.find(({ matches }) => matches.test(column.getSQLType()));
}

export function checkKey({ canonical, sqlType }: KeyType, key: Key): string {
  const id = canonical(key);
  if (id === undefined) throw badInput(`Expected a key of type ${sqlType}, but got ${quote(String(key))}.`);
  return id;
}

function integerKey(key: Key): string | undefined {
  if (typeof key === 'number') return Number.isSafeInteger(key) ? String(key) : undefined;
  const text = String(key);
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  return text.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? text : undefined;
}

function uuidKey(key: Key): string | undefined {
  const text = String(key).toLowerCase();
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text) ? text : undefined;
}

/** Postgres text holds neither NUL nor half a surrogate pair. */
function textKey(key: Key): string | undefined {
  const text = String(key);
  return /[\0\p{Surrogate}]/u.test(text) ? undefined : text;
}
