import type { PgTable } from 'drizzle-orm/pg-core';
import { collectionKey, rowKey } from '../keys.js';
import { type TrackedCollection, type TrackedTable, type Tracking, track } from '../tables/tracking.js';
import { AS_OWNER, identifier, literal, MAX_STATEMENT_ROWS } from './conventions.js';
import { WATCHES } from './watch-sql.js';

/** Statements that make every change to `table` reach the log. Running them again is harmless. */
export function triggerSql(table: PgTable, tracking: Tracking = {}): string[] {
  const tracked = track(table, tracking);
  return [trialSql(tracked), recorderSql(tracked), watchStatement(tracked)];
}

/** Enough on its own once the recorder exists, as it does for a table that takes another's place. */
export function watchStatement({ relation, name, recorder }: TrackedTable): string {
  return `select breakwater.watch(${literal(relation)}, '${name}', ${literal(recorder)})`;
}

/** The recorder forgives every error, so a wrong column or function has to fail here, under the same search path. */
function trialSql(table: TrackedTable): string {
  return `do $trial$
declare
  relation regclass := ${literal(table.relation)};
  path text := current_setting('search_path');
begin
  perform set_config('search_path', 'pg_catalog', true);
  execute ${literal(`select ${watchedValues(table)} from `)} || relation || ' limit 0';
  perform set_config('search_path', path, true);
end $trial$`;
}

function recorderSql(table: TrackedTable): string {
  const { name, recorder, keyFingerprint, collections } = table;
  const counter = `'breakwater.rows_' || md5(tg_name)`;
  const oldRow = `(select old.* where tg_op <> 'INSERT') r`;
  const newRow = `(select new.* where tg_op <> 'DELETE') r`;
  return `create or replace function ${recorder}() returns trigger
${AS_OWNER} set jit = off as $recorder$
${WATCHES}${[keyFingerprint, ...collections.map((each) => each.fingerprint)].join(' ')}
#variable_conflict use_column
declare
  changed_keys text[]; -- null stands for the whole table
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
      changed_keys := (${keysOfDifferences(table, oldRow, newRow)});
    elsif tg_op = 'UPDATE' then
      changed_keys := (${keysOfDifferences(table, 'old_rows', 'new_rows')});
    else
      changed_keys := (${keysOfRows(table)});
    end if;
  exception when others then
    -- A watched column was renamed or dropped. That must not stop writes.
    changed_keys := null;
  end;
  changed_keys := coalesce(array_remove(changed_keys, null), '{${name}}');
  if cardinality(changed_keys) > 0 then
    insert into breakwater.inbox (table_key, keys, deleted) values ('${name}', changed_keys, tg_op = 'DELETE');
  end if;
  return null;
end $recorder$`;
}

/** What the recorder reads of a row: `id`, then `c0`, `c1`... for the columns, and `g0`, `g1`... for the groups. */
function watchedValues(table: TrackedTable, withColumns: boolean = true): string {
  const { name, key, collections } = table;
  const columns = withColumns ? columnsOf(table) : [];
  return [
    `${identifier(key.column.name)}::text collate "C" as id`,
    ...columns.map((column, index) => `${identifier(column)} as c${index}`),
    ...collections.flatMap(({ name: collection, groups }, index) =>
      groups
        ? `array(select '${collectionKey(name, collection, '')}' || (${groups.expression})::text collate "C") as g${index}`
        : [],
    ),
  ].join(', ');
}

function columnsOf({ collections }: TrackedTable): string[] {
  return [...new Set(collections.flatMap((collection) => collection.columns))];
}

/** For inserted or deleted rows, which change every collection. */
function keysOfRows(table: TrackedTable): string {
  const keys = table.collections.map(({ name, groups }, index) =>
    groups
      ? `array(select distinct unnest(g${index}) from changed)`
      : `'${collectionKey(table.name, name)}'::text`,
  );
  return `
        with changed as (select ${watchedValues(table, false)} from changed_rows limit ${MAX_STATEMENT_ROWS + 1})
        select case when count(*) = 0 then '{}' when count(*) <= ${MAX_STATEMENT_ROWS} then
          ${[`array_agg('${rowKey(table.name, '')}' || id)`, ...keys].join('\n          || ')}
        end from changed`;
}

/** A full join is never a nested loop, so the plan that is kept from one row also suits many. */
function keysOfDifferences(table: TrackedTable, oldRows: string, newRows: string): string {
  const side = (rows: string): string =>
    `(select ${watchedValues(table)} from ${rows} limit ${MAX_STATEMENT_ROWS + 1})`;
  const pairValues = table.collections.flatMap((collection, index) => [
    `${differs(table, collection, index)} as differs${index}`,
    ...(collection.groups ? [`o.g${index} || n.g${index} as g${index}`] : []),
  ]);
  const keys = table.collections.map(({ name, groups }, index) =>
    groups
      ? `array(select distinct unnest(g${index}) from pairs where differs${index})`
      : `case when bool_or(differs${index}) then '${collectionKey(table.name, name)}' end`,
  );
  return `
        with pairs as (
          select ${['o.id as old_id, n.id as new_id', ...pairValues].join(',\n            ')}
          from ${side(oldRows)} o
          full join ${side(newRows)} n on o.id = n.id
        )
        select case when count(*) = 0 then '{}' when greatest(count(old_id), count(new_id)) <= ${MAX_STATEMENT_ROWS} then
          ${[`array_agg('${rowKey(table.name, '')}' || coalesce(old_id, new_id))`, ...keys].join('\n          || ')}
        end from pairs`;
}

/** Compares bytes, which works for every type and depends on no collation or setting. */
function differs(table: TrackedTable, { columns, groups }: TrackedCollection, index: number): string {
  const values = ['id', ...columns.map((column) => `c${columnsOf(table).indexOf(column)}`)];
  if (groups) values.push(`g${index}`);
  const of = (side: string): string => `row(${values.map((value) => `${side}.${value}`).join(', ')})`;
  return `record_image_ne(${of('o')}, ${of('n')})`;
}
