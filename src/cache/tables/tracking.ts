import { type Casing, getTableColumns, getTableName, is, SQL } from 'drizzle-orm';
import { getTableConfig, PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import { checkChoice, checkOptions } from '../../base/options.js';
import { checkName, MAX_NAME_LENGTH } from '../keys.js';
import { fingerprintOf, identifier } from '../sql/conventions.js';
import type { ColumnKey, NamedColumn } from './column-key.js';
import { ColumnNames, columnsIn } from './column-names.js';
import {
  type Collection,
  type Columns,
  declarationsIn,
  type List,
  type TableOptions,
  type Tables,
} from './declaration.js';

export interface TrackedCollection {
  readonly name: string;
  /** With those that its groups are made from. */
  readonly columns: readonly string[];
  /** The SQL that gives a row's groups, and their key if they are the values of columns. */
  readonly groups: { expression: string; key: ColumnKey | undefined } | undefined;
  /** Set if it backs a loader. Those hold whole rows, so an update of any column changes it. */
  readonly lookup: Lookup | undefined;
  readonly fingerprint: string;
}

export interface Lookup {
  readonly by: ColumnKey;
  readonly isUnique: boolean;
  /** As SQL, without the table's name. */
  readonly orderBy: readonly string[];
  /** What its rows must meet. */
  readonly where: string | undefined;
}

/** One declaration in the form from which both the triggers and the check of them are made. */
export interface TrackedTable {
  readonly name: string;
  /** As SQL names it. */
  readonly relation: string;
  readonly columns: readonly NamedColumn[];
  readonly key: ColumnKey;
  readonly keyFingerprint: string;
  readonly collections: readonly TrackedCollection[];
  /** The name of the trigger function. Tables that are tracked alike share one. */
  readonly recorder: string;
  /** Whether something that is made from these columns may be kept in Redis. Null stands for all of them. */
  mayReachRedis(columns: readonly (string | null)[]): boolean;
  /** Equal for two declarations that keep the same columns out of Redis, and have the same triggers. */
  readonly fingerprint: string;
}

const SWITCHES = ['bloom', 'packed', 'redis'] as const;
const OPTIONS = ['table', 'name', 'key', 'unique', 'lists', 'collections', 'secret', ...SWITCHES];

export function trackAll(tables: Tables, casing: Casing | undefined): TrackedTable[] {
  return declarationsIn(tables).map(([, declaration]) => track(declaration.table, declaration, casing));
}

export function track(table: PgTable, tracking: TableOptions, casing?: Casing): TrackedTable {
  checkOptions(`The table "${getTableName(table)}"`, tracking, OPTIONS);
  for (const option of SWITCHES) checkChoice(option, tracking[option], [true, false]);
  const { unique = {}, lists = {} } = tracking;
  const name = checkName(tracking.name ?? getTableName(table).replace(/\W/g, '_').slice(0, MAX_NAME_LENGTH));
  const config = getTableConfig(table);
  const names = new ColumnNames(table, casing);
  const key = names.keyOf(tracking.key ?? primaryKeyOf(table), `The key of the table "${config.name}"`);
  const keyFingerprint = fingerprintOf([name, key.idSql]);
  const collections = [
    ...Object.entries(tracking.collections ?? {}).map(([label, each]) => trackCollection(label, each, names)),
    ...Object.entries(unique).map(([label, by]) => trackLookup(label, by, true, names)),
    ...Object.entries(lists).map(([label, list]) => trackLookup(label, list, false, names)),
  ];
  const twice = collections.find((each) => collections.find((other) => other.name === each.name) !== each);
  if (twice) throw new TypeError(`The table "${name}" has two loaders or collections named "${twice.name}".`);
  const whole = fingerprintOf([keyFingerprint, ...collections.map((each) => each.fingerprint).sort()]);
  const { redis = true } = tracking;
  const secret = [tracking.secret ?? []].flat().map((column) => names.of(column).name);
  return {
    name,
    relation: [...(config.schema ? [config.schema] : []), config.name].map(identifier).join('.'),
    columns: names.all,
    key,
    keyFingerprint,
    collections,
    recorder: `breakwater.${identifier(`record_${name}_${whole}`)}`,
    mayReachRedis: (columns) =>
      redis && !secret.some((column) => columns.includes(column) || columns.includes(null)),
    fingerprint: fingerprintOf([config.schema, config.name, whole, redis, secret]),
  };
}

/** Whether a change to a column changes the collection. Null stands for all columns. */
export function covers(
  { key }: TrackedTable,
  { columns, lookup }: TrackedCollection,
  column: string | null,
): boolean {
  if (lookup) return true;
  return column !== null && (columns.includes(column) || key.parts.some(({ name }) => name === column));
}

function primaryKeyOf(table: PgTable): PgColumn[] {
  const columns = Object.values(getTableColumns(table));
  // Those of a composite key are copies, which Drizzle makes for indexes.
  const composite = getTableConfig(table).primaryKeys.flatMap((key) => key.columns.map(({ name }) => name));
  const key = [
    ...columns.filter((column) => column.primary),
    ...composite.flatMap((name) => columns.filter((column) => column.name === name)),
  ];
  if (key.length > 0) return key;
  throw new TypeError(
    `The table "${getTableName(table)}" has no primary key. Give the columns that identify a row as its "key".`,
  );
}

function isColumns(given: unknown): given is Columns {
  return Array.isArray(given) || is(given, PgColumn) || is(given, SQL);
}

function trackCollection(name: string, collection: Collection, names: ColumnNames): TrackedCollection {
  const options = isColumns(collection) ? { groupBy: undefined, columns: [collection].flat() } : collection;
  checkOptions(`The collection "${name}"`, options, ['groupBy', 'columns']);
  const { groupBy, columns = [] } = options;
  const key = groupBy && !is(groupBy, SQL) ? names.keyOf(groupBy, `The collection "${name}"`) : undefined;
  const groups = groupBy && { expression: key?.idSql ?? names.print(groupBy), key };
  const watched = [
    ...new Set([...columns, ...columnsIn(groupBy)].map((column) => names.of(column).name)),
  ].sort();
  return {
    name: checkName(name),
    columns: watched,
    groups,
    lookup: undefined,
    fingerprint: fingerprintOf([name, watched, groups?.expression]),
  };
}

function trackLookup(name: string, list: List, isUnique: boolean, names: ColumnNames): TrackedCollection {
  const options = isColumns(list) ? { by: list, orderBy: [], where: undefined } : list;
  checkOptions(`The loader "${name}"`, options, ['by', 'orderBy', 'where']);
  const { by, orderBy = [], where } = options;
  const key = names.keyOf(by, `The loader "${name}"`);
  const terms = [orderBy].flat().map((term) => names.print(term));
  // An expression could read another table or the clock, and so change the order unseen.
  const expression = terms.find((term) => !/^"([^"]|"")+"( asc| desc)?( nulls (first|last))?$/i.test(term));
  if (expression)
    throw new TypeError(`The list "${name}" can be ordered only by columns, but got: ${expression}`);
  const collection = trackCollection(name, { groupBy: by }, names);
  return {
    ...collection,
    lookup: { by: key, isUnique, orderBy: terms, where: where && names.print(where) },
    fingerprint: fingerprintOf([collection.fingerprint, 'whole rows']),
  };
}
