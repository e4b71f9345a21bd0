import type { PgTable } from 'drizzle-orm/pg-core';
import { checkChoice, checkOptions } from '../../base/options.js';
import { collectionKey, rowKey } from '../keys.js';
import type { Tracking } from '../tables/declaration.js';
import { type TrackedCollection, type TrackedTable, track } from '../tables/tracking.js';
import { AS_OWNER, identifier, literal, MAX_STATEMENT_ROWS } from './conventions.js';
import { WATCHES } from './watch-sql.js';

/** A statement that changes more rows of a grouped collection is logged as a change to all its groups. */
const MAX_GROUPED_ROWS = 2000;

/** What changed in a row is told in bits: one for any change, one for each column, and all if it came or went. */
const ROW_BIT = 1n;
const EVERY_BIT = -1n;
/** Set only in `EVERY_BIT`. */
const MEMBERSHIP_BIT = 1n << 62n;

export interface InstallOptions {
  /** Drops the triggers of these tables that only other declarations need. Versions that have those can no longer read. */
  replace?: boolean;
}

export function replaces(options: InstallOptions): boolean {
  checkOptions('The installation', options, ['replace']);
  checkChoice('replace', options.replace, [true, false]);
  return options.replace ?? false;
}

/** Statements that make every change to `table` reach the log. Running them again is harmless. */
export function triggerSql(table: PgTable, tracking: Tracking = {}, options: InstallOptions = {}): string[] {
  return trackedTriggerSql(track(table, tracking), replaces(options));
}

/** With `replace`, the triggers of the table's other declarations are dropped. */
export function trackedTriggerSql(table: TrackedTable, replace: boolean = false): string[] {
  const recorder = `create or replace function ${table.recorder}() returns trigger
${AS_OWNER} set jit = off as $recorder$${recorderSource(table)}$recorder$`;
  const named = `${literal(table.relation)}, '${table.name}'`;
  const dropOthers = `select breakwater.unwatch(${named}, function) from breakwater.recorders(${named})
where function <> ${literal(table.recorder)}::regproc`;
  return [trialSql(table), recorder, ...(replace ? [dropOthers] : []), watchStatement(table)];
}

/** Enough on its own once the recorder exists, as it does for a table that takes another's place. */
export function watchStatement({ relation, name, recorder }: TrackedTable): string {
  return `select breakwater.watch(${literal(relation)}, '${name}', ${literal(recorder)})`;
}

/** The recorder forgives every error, so a wrong column or function has to fail here, under the same search path. */
function trialSql(table: TrackedTable): string {
  const groups = table.collections
    .filter((collection) => collection.groups)
    .map((collection) => groupKeys(table, collection, `select ${aliasesOf(table, collection).join(', ')}`));
  return `do $trial$
declare
  relation regclass := ${literal(table.relation)};
  path text := current_setting('search_path');
begin
  -- Under an earlier change log this fails, where the recorder would fail every write.
  perform 'breakwater.recorders'::regproc;
  perform set_config('search_path', 'pg_catalog', true);
  execute ${literal(`select ${groups.join(', ')} from (select ${watchedValues(table)} from `)} || relation || ' limit 0) r';
  perform set_config('search_path', path, true);
end $trial$`;
}

export function watchesOf({ keyFingerprint, collections }: TrackedTable): string[] {
  return [keyFingerprint, ...collections.map((each) => each.fingerprint)];
}

/** The body of the trigger function. */
export function recorderSource(table: TrackedTable): string {
  const { name } = table;
  const counter = `'breakwater.rows_' || md5(tg_name)`;
  const oldRow = `(select old.* where tg_op <> 'INSERT') r`;
  const newRow = `(select new.* where tg_op <> 'DELETE') r`;
  return `
${WATCHES}${watchesOf(table).join(' ')}
#variable_conflict use_column
declare
  changed_keys text[]; -- null stands for the whole table
  rows_changed int;
  changed_bits bigint;
  rows_changing int;
  rows_logged int := 0;
begin
  if tg_level = 'ROW' then
    -- A row trigger cannot see its statement, so it counts the rows of its transaction.
    rows_logged := coalesce(nullif(current_setting(${counter}, true), '')::int, 0);
    if rows_logged > ${MAX_STATEMENT_ROWS} then
      return null;
    end if;
    perform set_config(${counter}, (rows_logged + 1)::text, true);
  end if;
  begin
    if tg_op = 'TRUNCATE' or rows_logged = ${MAX_STATEMENT_ROWS} then
      changed_keys := null;
    elsif tg_level = 'ROW' then
      ${recordDifferences(table, oldRow, newRow)}
    elsif tg_op = 'UPDATE' then
      ${recordDifferences(table, 'old_rows', 'new_rows')}
    else
      ${recordRows(table)}
    end if;
  exception when others then
    -- A watched column was renamed or dropped. That must not stop writes.
    changed_keys := null;
  end;
  if changed_keys is null or rows_changed > ${MAX_STATEMENT_ROWS} then
    changed_keys := '{${name}}';
  end if;
  changed_keys := array_remove(changed_keys, null);
  if cardinality(changed_keys) > 0 then
    insert into breakwater.inbox (table_key, keys, deleted, weight)
    values ('${name}', changed_keys, tg_op = 'DELETE', breakwater.weight(changed_keys));
  end if;
  return null;
end `;
}

/** What the recorder reads of a row: its key as `id`, and the columns as `c0`, `c1` and so on. */
function watchedValues(table: TrackedTable): string {
  const columns = columnsOf(table).map((column, index) => `${identifier(column)} as c${index}`);
  return [`${table.key.idSql} collate "C" as id`, ...columns].join(', ');
}

function columnsOf({ collections }: TrackedTable): string[] {
  return [...new Set(collections.flatMap((collection) => collection.columns))];
}

function aliasesOf(table: TrackedTable, { columns }: TrackedCollection, prefix: string = ''): string[] {
  return ['id', ...columns.map((column) => `c${columnsOf(table).indexOf(column)}`)].map(
    (alias) => prefix + alias,
  );
}

/** The keys of the groups of `rows`, which has `aliasesOf` as its columns. The expression can see no others. */
function groupKeys(table: TrackedTable, collection: TrackedCollection, rows: string): string {
  const names = ['"breakwater key"', ...collection.columns.map(identifier)];
  return `array(
            select distinct '${collectionKey(table.name, collection.name, '')}' || (${collection.groups?.expression})::text collate "C"
            from (${rows}) grouped (${names.join(', ')}) where ${names[0]} is not null)`;
}

/** For inserted or deleted rows, which change every collection. */
function recordRows(table: TrackedTable): string {
  const rows = `(select ${watchedValues(table)} from changed_rows limit ${MAX_STATEMENT_ROWS + 1}) r`;
  return record(table, {
    from: rows,
    id: 'id',
    count: 'count(*)',
    bits: String(EVERY_BIT),
    versionsOfRow: 1,
    versionsChanging: (collection) => `select ${aliasesOf(table, collection).join(', ')} from ${rows}`,
  });
}

/**
 * A full join is never a nested loop, so the plan that is kept from one row also suits many.
 * Values are compared as bytes, which works for every type and depends on no collation or setting.
 */
function recordDifferences(table: TrackedTable, oldRows: string, newRows: string): string {
  const side = (rows: string): string =>
    `(select ${watchedValues(table)} from ${rows} limit ${MAX_STATEMENT_ROWS + 1})`;
  const pairs = `${side(oldRows)} o\n        full join ${side(newRows)} n on o.id = n.id`;
  const versions = (collection: TrackedCollection): string[] =>
    ['o.', 'n.'].map((prefix) => `(${aliasesOf(table, collection, prefix).join(', ')})`);
  const differs = (collection: TrackedCollection): string =>
    collection.lookup ? 'true' : `record_image_ne(row${versions(collection).join(', row')})`;
  const columnBits = columnsOf(table).map(
    (_, index) =>
      `case when record_image_ne(row(o.c${index}), row(n.c${index})) then ${bitOfColumn(index)}::bigint else 0 end`,
  );
  return record(table, {
    from: pairs,
    id: 'coalesce(o.id, n.id)',
    count: 'greatest(count(o.id), count(n.id))',
    bits: `case when o.id = n.id then ${[ROW_BIT, ...columnBits].join('\n        | ')} else ${EVERY_BIT} end`,
    versionsOfRow: 2,
    versionsChanging: (collection) =>
      `select version.* from ${pairs},\n        lateral (values ${versions(collection).join(', ')}) version where ${differs(collection)}`,
  });
}

/** The SQL that reads a trigger's rows. */
interface ChangedRows {
  from: string;
  id: string;
  count: string;
  /** What changed in one row, as a number. */
  bits: string;
  versionsOfRow: number;
  /** The old and the new rows that change it, with its `aliasesOf` as their columns. */
  versionsChanging(collection: TrackedCollection): string;
}

/** Columns beyond the 61st share bits, which can only name a collection too many. */
function bitOfColumn(index: number): bigint {
  return 2n << BigInt(index % 61);
}

/** A change to any of these is a change to one of the collections. */
function bitsOf(table: TrackedTable, collections: readonly TrackedCollection[]): bigint {
  const bits = collections.flatMap(({ lookup, columns }) =>
    lookup ? [ROW_BIT] : columns.map((column) => bitOfColumn(columnsOf(table).indexOf(column))),
  );
  return bits.reduce((all, bit) => all | bit, MEMBERSHIP_BIT);
}

/**
 * Postgres sets up each expression anew in each transaction, which costs a small write more than running it.
 * So there is one aggregate and one loop for all collections, and groups get statements of their own.
 */
function record(table: TrackedTable, rows: ChangedRows): string {
  const keyOf = ({ name }: TrackedCollection): string => collectionKey(table.name, name);
  const changes = (some: readonly TrackedCollection[]): string =>
    `changed_bits & ${bitsOf(table, some)} <> 0`;
  const plain = table.collections.filter(({ groups }) => !groups);
  const grouped = table.collections.filter(({ groups }) => groups);
  const groups = grouped.map((collection) => {
    const versions = rows.versionsChanging(collection);
    return `if ${changes([collection])} then
        rows_changing := rows_changed;
        if rows_changing > ${MAX_GROUPED_ROWS} then
          select count(*) / ${rows.versionsOfRow} into rows_changing from (${versions}) versions;
        end if;
        if rows_changing > ${MAX_GROUPED_ROWS} then changed_keys := changed_keys || '${keyOf(collection)}'::text;
        else changed_keys := changed_keys || ${groupKeys(table, collection, versions)};
        end if;
      end if;`;
  });
  return `select ${rows.count}, coalesce(array_agg('${rowKey(table.name, '')}' || ${rows.id}), '{}'), bit_or(${rows.bits})
      into rows_changed, changed_keys, changed_bits from ${rows.from};
      for place in 1..${plain.length} loop
        if changed_bits & ('{${plain.map((each) => bitsOf(table, [each]))}}'::bigint[])[place] <> 0 then
          changed_keys := changed_keys || ('{${plain.map(keyOf)}}'::text[])[place];
        end if;
      end loop;
      if rows_changed <= ${MAX_STATEMENT_ROWS} and ${changes(grouped)} then
      ${groups.join('\n      ')}
      end if;`;
}
