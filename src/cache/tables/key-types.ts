import type { PgColumn, PgEnum } from 'drizzle-orm/pg-core';
import { identifier } from '../sql/conventions.js';

/** A type whose equal values are exactly those that print alike, in SQL and in JavaScript. */
export interface KeyType {
  /** What a list of keys is cast to. */
  readonly sqlType: string;
  /** Names the equality under which that holds, as Postgres's functions do. */
  readonly comparedAs: string;
  /** The SQL that prints a value, whatever the session's settings. */
  printed(column: string): string;
  /** A value as that SQL prints it. Undefined if no row can have it. */
  canonical(value: unknown): string | undefined;
}

type Enum = PgEnum<[string, ...string[]]>;

export const KEY_TYPE_NAMES = 'integer, text, uuid, enum, boolean or date';

const asText = (column: string): string => `${column}::text`;

const KEY_TYPES: [matches: RegExp, type: KeyType][] = [
  [
    /^(smallint|integer|bigint|(small|big)?serial)$/,
    { sqlType: 'bigint', comparedAs: 'int', printed: asText, canonical: integerKey },
  ],
  [/^uuid$/, { sqlType: 'uuid', comparedAs: 'uuid', printed: asText, canonical: uuidKey }],
  [
    /^(text|varchar(\(\d+\))?)$/,
    { sqlType: 'text', comparedAs: 'text', printed: asText, canonical: textKey },
  ],
  [
    /^char(\(\d+\))?$/,
    {
      sqlType: 'bpchar',
      comparedAs: 'bpchar',
      printed: asText,
      canonical: (value) => textKey(value)?.replace(/(?<! ) +$/, ''),
    },
  ],
  [/^boolean$/, { sqlType: 'boolean', comparedAs: 'bool', printed: asText, canonical: booleanKey }],
  [
    /^date$/,
    {
      sqlType: 'date',
      comparedAs: 'date',
      printed: (column) => `(to_json(${column}) #>> '{}')`,
      canonical: dateKey,
    },
  ],
];

export function keyTypeOf(column: PgColumn): KeyType | undefined {
  if (column.columnType.startsWith('PgEnum')) return enumType((column as PgColumn & { enum: Enum }).enum);
  return KEY_TYPES.find(([matches]) => matches.test(column.getSQLType()))?.[1];
}

function enumType({ schema, enumName, enumValues }: Enum): KeyType {
  return {
    sqlType: [...(schema ? [schema] : []), enumName].map(identifier).join('.'),
    comparedAs: 'enum',
    printed: asText,
    canonical: (value) => enumValues.find((each) => each === value),
  };
}

function integerKey(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? String(value) : undefined;
  const text = String(value);
  if (!/^(0|-?[1-9]\d{0,18})$/.test(text)) return undefined;
  return text.length < 19 || BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? text : undefined;
}

function booleanKey(value: unknown): string | undefined {
  return typeof value === 'boolean' ? String(value) : undefined;
}

function uuidKey(value: unknown): string | undefined {
  const text = String(value).toLowerCase();
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text) ? text : undefined;
}

/** Postgres text holds neither NUL nor half a surrogate pair. */
function textKey(value: unknown): string | undefined {
  if (typeof value === 'object' || value === undefined) return undefined;
  const text = String(value);
  return /[\0\p{Surrogate}]/u.test(text) ? undefined : text;
}

/** Drizzle takes a Date for its day in UTC. */
function dateKey(value: unknown): string | undefined {
  const day = new Date(value as string).toJSON()?.slice(0, 10);
  return /^(?!0000)\d{4}-/.test(day) && (value instanceof Date || value === day) ? day : undefined;
}
