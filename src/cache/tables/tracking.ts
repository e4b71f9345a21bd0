import { type Casing, getTableName, is, SQL, sql } from 'drizzle-orm';
import { getTableConfig, PgColumn, PgDialect, PgTable } from 'drizzle-orm/pg-core';
import { checkName } from '../keys.js';
import { fingerprintOf, identifier } from '../sql/conventions.js';
import { type KeyType, keyOf, keyTypeOf, type TableKey } from './table-key.js';

/**
 * Something that cached queries depend on. It changes when a row is inserted or deleted, or
 * when one of its columns is updated. With `groupBy` only the row's old and new groups change.
 */
export type Collection =
  | PgColumn[]
  | {
      /** A column, or an immutable expression of the row. One that returns a set gives several groups. */
      groupBy: PgColumn | SQL;
      columns?: PgColumn[];
    };

export interface Tracking {
  /** Names the table in keys and triggers. Defaults to the table's own name. */
  name?: string;
  collections?: Record<string, Collection>;
}

/** The tables of an application that are cached, each alone or with its options. */
export type Tables = Record<string, PgTable | ({ table: PgTable } & Tracking)>;

export interface TrackedCollection {
  readonly name: string;
  /** With those that its groups are made from. */
  readonly columns: readonly string[];
  /** The SQL that gives a row's groups, and their type if they are the values of a column. */
  readonly groups: { expression: string; type: KeyType | undefined } | undefined;
  readonly fingerprint: string;
}

/** One declaration in the form from which both the triggers and the check of them are made. */
export interface TrackedTable {
  readonly name: string;
  /** As SQL names it. */
  readonly relation: string;
  readonly key: TableKey;
  readonly keyFingerprint: string;
  readonly collections: readonly TrackedCollection[];
  /** The name of the trigger function. Tables that are tracked alike share one. */
  readonly recorder: string;
}

export function trackAll(tables: Tables, _casing: Casing | undefined): TrackedTable[] {
  return Object.values(tables).map((each) => (is(each, PgTable) ? track(each, {}) : track(each.table, each)));
}

export function track(table: PgTable, tracking: Tracking): TrackedTable {
  const name = checkName(tracking.name ?? getTableName(table));
  const config = getTableConfig(table);
  const key = keyOf(table);
  const keyFingerprint = fingerprintOf([name, key.column.name]);
  const collections = Object.entries(tracking.collections ?? {}).map(trackCollection);
  const whole = fingerprintOf([keyFingerprint, ...collections.map((each) => each.fingerprint).sort()]);
  return {
    name,
    relation: [...(config.schema ? [config.schema] : []), config.name].map(identifier).join('.'),
    key,
    keyFingerprint,
    collections,
    recorder: `breakwater.${identifier(`record_${name}_${whole}`)}`,
  };
}

function trackCollection([name, collection]: [string, Collection]): TrackedCollection {
  const { groupBy, columns = [] } = Array.isArray(collection) ? { columns: collection } : collection;
  const names = [...new Set([...columns, ...columnsIn(groupBy)].map((column) => column.name))].sort();
  const groups = groupBy && {
    // As in an index, columns are named without their table.
    expression: new PgDialect().sqlToQuery(sql`${groupBy}`.inlineParams(), 'indexes').sql,
    type: is(groupBy, PgColumn) ? groupTypeOf(name, groupBy) : undefined,
  };
  return {
    name: checkName(name),
    columns: names,
    groups,
    fingerprint: fingerprintOf([name, names, groups?.expression]),
  };
}

function columnsIn(chunk: unknown): PgColumn[] {
  if (is(chunk, PgColumn)) return [chunk];
  if (is(chunk, SQL)) return columnsIn(chunk.queryChunks);
  return Array.isArray(chunk) ? chunk.flatMap(columnsIn) : [];
}

function groupTypeOf(collection: string, column: PgColumn): KeyType {
  const type = keyTypeOf(column);
  if (type) return type;
  throw new TypeError(
    `The collection "${collection}" is grouped by a column of type ${column.getSQLType()}. ` +
      'Use an integer, text or uuid column, or an SQL expression that gives text.',
  );
}
