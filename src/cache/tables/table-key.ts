import { getTableColumns, getTableName } from 'drizzle-orm';
import { getTableConfig, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';

export type Key = string | number | bigint;

export interface TableKey {
  /** The name of the key in a row object. */
  property: string;
  column: PgColumn;
  sqlType: 'bigint' | 'uuid' | 'text';
  /** The key as Postgres prints it, which is how the log names it. Undefined if no row can have it. */
  canonical(key: Key): string | undefined;
}

const KEY_TYPES: (Pick<TableKey, 'sqlType' | 'canonical'> & { matches: RegExp })[] = [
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
  const type = KEY_TYPES.find(({ matches }) => matches.test(column?.getSQLType() ?? ''));
  if (keys.length !== 1 || !property || !column || !type) {
    const found = keys.map(([, key]) => `${key.name} ${key.getSQLType()}`).join(', ') || 'none';
    throw new TypeError(
      `Table ${getTableName(table)} needs a primary key of one integer, text or uuid column, but has ${found}.`,
    );
  }
  return { property, column, sqlType: type.sqlType, canonical: type.canonical };
}

/** The name of a table or query in keys, triggers and Redis. */
export function checkName(name: string): string {
  if (/^\w{1,40}$/.test(name)) return name;
  throw new TypeError(`A cache name must be 1 to 40 letters, digits or underscores, but got "${name}".`);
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
