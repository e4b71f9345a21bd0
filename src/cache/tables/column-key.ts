import { inspect } from 'node:util';
import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { badInput, quote } from '../../base/errors.js';
import { identifier } from '../sql/conventions.js';
import { KEY_TYPE_NAMES, type KeyType, keyTypeOf } from './key-types.js';

type KeyValue = string | number | bigint | boolean | Date;

/** A column's value, or for several columns an object of them, such as `{ userId: 1, tag: 'x' }`. */
export type Key = KeyValue | Readonly<Record<string, KeyValue>>;

/** A column with its names in a row object and in SQL. */
export interface NamedColumn {
  readonly property: string;
  readonly name: string;
  readonly column: PgColumn;
}

interface Part extends NamedColumn {
  readonly type: KeyType;
  /** Takes the value as Drizzle gives it, which for a custom type is not what Postgres holds. */
  canonical(value: unknown): string | undefined;
}

/**
 * Columns by which rows are found. Their values make an *id*, which triggers and nodes spell alike:
 * the text of one column, or a JSON array of the texts of several.
 */
export class ColumnKey {
  readonly parts: readonly Part[];
  private readonly only: Part | undefined;

  /** `role` names it in an error. */
  constructor(columns: readonly NamedColumn[], role: string) {
    this.parts = columns.map((named) => partOf(named, role));
    this.only = this.parts.length === 1 ? this.parts[0] : undefined;
  }

  /** Undefined if no row can have this key. */
  canonical(key: unknown): string | undefined {
    return this.only ? this.only.canonical(key) : this.idOfRow(key);
  }

  idOf(key: unknown): string {
    const id = this.canonical(key);
    if (id !== undefined) return id;
    const expected =
      this.only?.type.sqlType ??
      `{ ${this.parts.map(({ property, type }) => `${property}: ${type.sqlType}`).join(', ')} }`;
    const given = typeof key === 'object' ? inspect(key, { depth: 0 }) : String(key);
    throw badInput(`Expected a key of type ${expected}, but got ${quote(given)}.`);
  }

  /** Undefined if the row lacks one of the columns. */
  idOfRow(row: unknown): string | undefined {
    const texts = this.parts.map(({ property, canonical }) =>
      canonical((row as Record<string, unknown> | null)?.[property]),
    );
    return texts.includes(undefined) ? undefined : this.idOfTexts(texts as string[]);
  }

  idOfTexts(texts: readonly string[]): string {
    return this.only ? (texts[0] as string) : JSON.stringify(texts);
  }

  /** The SQL for a row's id. It names columns without their table. */
  get idSql(): string {
    const texts = this.parts.map(({ name, type }) => type.printed(identifier(name)));
    return this.only
      ? texts.join()
      : `to_json(array[${texts.map((text) => `${text} collate "C"`).join(', ')}])::text`;
  }

  /** The columns, as a list. */
  get columnsSql(): SQL {
    return sql.join(
      this.parts.map(({ column }) => column),
      sql`, `,
    );
  }

  /** True for the rows whose ids `placeholdersFor` is given. */
  get isAmongIds(): SQL {
    const arrays = this.parts.map(
      ({ type }, index) => sql`${sql.placeholder(String(index))}${castTo(type, '[]')}`,
    );
    const list = sql.join(arrays, sql`, `);
    return this.only
      ? sql`${this.columnsSql} = any(${list})`
      : sql`(${this.columnsSql}) in (select * from unnest(${list}))`;
  }

  placeholdersFor(ids: readonly string[]): Record<string, readonly string[]> {
    if (this.only) return { 0: ids };
    const keys = ids.map((id) => this.textsOf(id));
    return Object.fromEntries(
      this.parts.map((_, index) => [index, keys.map((texts) => texts[index] as string)]),
    );
  }

  /** True for the rows that come after this one in the order of the columns. */
  isAfter(id: string): SQL {
    const texts = this.textsOf(id);
    const values = this.parts.map(({ type }, index) => sql`${texts[index]}${castTo(type, '')}`);
    return sql`(${this.columnsSql}) > (${sql.join(values, sql`, `)})`;
  }

  private textsOf(id: string): string[] {
    return this.only ? [id] : JSON.parse(id);
  }
}

/** postgres.js would send the text "true" for a boolean as false. */
function castTo({ sqlType }: KeyType, suffix: '' | '[]'): SQL {
  return sql.raw(`${sqlType === 'boolean' ? `::text${suffix}` : ''}::${sqlType}${suffix}`);
}

function partOf(named: NamedColumn, role: string): Part {
  const { column, name } = named;
  const type = keyTypeOf(column);
  if (!type) {
    throw new TypeError(`${role} needs ${KEY_TYPE_NAMES} columns, but "${name}" is ${column.getSQLType()}.`);
  }
  const mapped = (value: unknown): string | undefined => {
    try {
      return value === undefined ? undefined : type.canonical(column.mapToDriverValue(value));
    } catch {
      return undefined;
    }
  };
  return { ...named, type, canonical: column.dataType === 'custom' ? mapped : type.canonical };
}
