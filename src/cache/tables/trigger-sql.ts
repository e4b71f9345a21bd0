import { getTableName } from 'drizzle-orm';
import { getTableConfig, type PgColumn, type PgTable } from 'drizzle-orm/pg-core';
import { AS_OWNER } from '../freshness/log-sql.js';
import { checkName, keyOf } from './table-key.js';

/** A statement that changes more rows than this is logged as "everything". */
const MAX_LOGGED_ROWS = 1000;

export interface Tracking {
  /** Names the table in keys and triggers. Defaults to the table's own name. */
  name?: string;
  /**
   * What cached queries can depend on. A collection changes when a row is inserted or
   * deleted, or when one of its columns is updated.
   */
  collections?: Record<string, PgColumn[]>;
}

export function cacheNameOf(table: PgTable, { name }: Tracking): string {
  return checkName(name ?? getTableName(table));
}

export function collectionKey(tableName: string, collection: string): string {
  return `${tableName}/${checkName(collection)}`;
}

/** Statements that make every change to `table` reach the log. Running them again is harmless. */
export function triggerSql(table: PgTable, tracking: Tracking = {}): string[] {
  const name = cacheNameOf(table, tracking);
  const { schema, name: tableName } = getTableConfig(table);
  const target = (schema ? [schema, tableName] : [tableName]).map(identifier).join('.');
  const recorder = `breakwater.${identifier(`record_${name}`)}()`;
  const transitions = {
    insert: 'referencing new table as new_rows ',
    update: 'referencing old table as old_rows new table as new_rows ',
    delete: 'referencing old table as old_rows ',
    truncate: '',
  };

  return [
    `create or replace function ${recorder} returns trigger\n${AS_OWNER} as $$${recorderBody(table, name, tracking)}$$`,
    ...Object.entries(transitions).flatMap(([event, referencing]) => {
      const trigger = identifier(`breakwater_${name}_${event}`);
      return [
        `create or replace trigger ${trigger} after ${event} on ${target}\n${referencing}for each statement execute function ${recorder}`,
        `alter table ${target} enable always trigger ${trigger}`,
      ];
    }),
  ];
}

function recorderBody(table: PgTable, name: string, { collections = {} }: Tracking): string {
  const id = identifier(keyOf(table).column.name);
  const keysIn = (rows: string): string =>
    `select '${name}:' || r.${id} from ${rows} r limit ${MAX_LOGGED_ROWS + 1}`;
  const collectionChecks = Object.entries(collections).map(([collection, columns]) => {
    const compared = [id, ...columns.map((column) => identifier(column.name))]
      .map((column) => `r.${column}::text`)
      .join(', ');
    return `
  if tg_op <> 'UPDATE' then
    changed := changed || '${collectionKey(name, collection)}'::text;
  elsif exists (
    select ${compared} from new_rows r
    except
    select ${compared} from old_rows r
  ) then
    changed := changed || '${collectionKey(name, collection)}'::text;
  end if;`;
  });

  return `
declare
  changed text[];
begin
  case tg_op
    when 'INSERT' then changed := array(${keysIn('new_rows')});
    when 'DELETE' then changed := array(${keysIn('old_rows')});
    when 'UPDATE' then changed := array(
      (${keysIn('old_rows')}) union (${keysIn('new_rows')}));
    else changed := null;
  end case;
  if cardinality(changed) = 0 then
    return null;
  elsif changed is null or cardinality(changed) > ${MAX_LOGGED_ROWS} then
    insert into breakwater.changes (keys) values (null);
    return null;
  end if;${collectionChecks.join('')}
  insert into breakwater.changes (keys, deleted) values (changed, tg_op = 'DELETE');
  return null;
end `;
}

function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
