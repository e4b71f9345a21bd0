import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { LOCATION, RECORDED } from './tables.js';

const COLUMNS = [...RECORDED.keys()];
const BOOKKEEPING = `'{id,version,created_at,updated_at,imported_values}'::text[]`;

const differs = (columns: string[]): string =>
  columns.map((column) => `o."${column}" is distinct from n."${column}"`).join(' or ');

/** The fields in which the rows `o` and `n` differ, as JSON with the values of one of them. `along` names the columns that a column goes with. */
const changesOf = (row: 'o' | 'n', along: (column: string) => string[]): string =>
  COLUMNS.map(
    (column) =>
      `case when ${differs(along(column))} then jsonb_build_object('${column}', ${row}."${column}") else '{}' end`,
  ).join('\n        || ');
const withWholeLocation = (column: string): string[] => (LOCATION.includes(column) ? LOCATION : [column]);

const ADD = `insert into breakwater.revisions (at, author, import_id, action_id, shop_id, kind, before, after)
      select moment, who, import, coalesce(action, nextval('breakwater.action_parts_id_seq')),`;
const ADD_PART =
  'insert into breakwater.action_parts (at, author, id, first_revision, last_revision, shops, kind, columns)';
const REVISION_IDS = `'breakwater.revisions_id_seq'`;

/** Runs an insert of revisions, and notes how many there were and which columns they changed. */
const withColumns = (insert: string): string => `with added as (${insert} returning after)
    select count(*), array(select distinct jsonb_object_keys(after) from added) into recorded, changed from added;`;

const KIND = `case when o.id is null then 'CREATED' when n.id is null then 'DELETED' else 'UPDATED' end`;

/** An import rewrites what its file last said of a shop's edited columns, so undoing it needs the old record. */
const BEFORE_WITH_MEMORY = `case when is_import then before || jsonb_build_object('imported_values', imported_values) else before end`;

const ADD_UPDATES = `${ADD} coalesce(old_id, new_id), kind,
      case kind when 'UPDATED' then ${BEFORE_WITH_MEMORY} else gone end,
      case kind when 'UPDATED' then after end
    from (
      select o.id as old_id, n.id as new_id, ${KIND} as kind, o.imported_values,
        case when n.id is null then to_jsonb(o.*) end as gone,
        ${changesOf('o', withWholeLocation)} as before,
        ${changesOf('n', withWholeLocation)} as after
      from old_rows o full join new_rows n on o.id = n.id offset 0
    ) pairs
    where kind <> 'UPDATED' or before <> '{}'`;

/** Needs no column by name, and is several times slower. Both sources give an `id` and a row as JSON. */
const recordAsJson = (oldRows: string, newRows: string): string =>
  withColumns(`${ADD} coalesce(o.id, n.id), ${KIND},
        case when n.id is null then o.shop else breakwater.differences(o.shop - ${BOOKKEEPING}, n.shop) end,
        case when o.id is not null then breakwater.differences(n.shop - ${BOOKKEEPING}, o.shop) end
      from ${oldRows} o full join ${newRows} n on o.id = n.id
      where o.id is null or n.id is null or o.shop - ${BOOKKEEPING} <> n.shop - ${BOOKKEEPING}`);
const asJson = (rows: string, idColumn: string = 'id_column'): string =>
  `(select (shop ->> ${idColumn})::bigint as id, shop from (select to_jsonb(r.*) as shop from ${rows} r offset 0) rows)`;

const shapeOf = (relation: string): string => `array(select (attname, atttypid, atttypmod) from pg_attribute
    where attrelid = ${relation} and attnum > 0 and not attisdropped order by attnum)`;

/**
 * It reads no shop and no revision, so serializable writers do not conflict over it. A changed id is a deletion and a creation.
 * A renamed or dropped column must not stop writes, so then they are recorded the slow way.
 */
const SOURCE = `
#variable_conflict use_variable
declare
  moment timestamptz := clock_timestamp();
  who text := breakwater.acting_role();
  person text;
  import bigint;
  is_import boolean := current_setting('breakwater.importing', true) = 'on';
  action bigint;
  first bigint;
  changed text[];
  is_as_declared boolean := false;
  id_column text;
  recorded int;
begin
  if current_setting('breakwater.author', true) <> '' or current_setting('breakwater.copying', true) <> '' then
    if breakwater.trusted_setting('breakwater.copying') = 'on' then
      return null;
    end if;
    who := coalesce(breakwater.trusted_setting('breakwater.author'), who);
    import := breakwater.trusted_setting('breakwater.import');
    is_import := is_import or import is not null;
  end if;

  if tg_level = 'STATEMENT' and tg_op in ('INSERT', 'UPDATE') then
    -- The inserts stay outside this block, where each would use up a subtransaction.
    begin
      perform from new_rows o, new_rows n where false and (${differs(['id', 'imported_values', ...COLUMNS])});
      is_as_declared := true;
    exception when undefined_column or undefined_function then
      null;
    end;
  end if;
  if not is_as_declared then
    select attname into id_column from pg_attribute where attrelid = tg_relid and attnum = 1 and not attisdropped;
    -- A subscriber that is sent the revisions too must not number its own among them.
    if not found or current_setting('session_replication_role') = 'replica'
      and exists (select from pg_subscription_rel where srrelid = 'breakwater.revisions'::regclass)
    then
      return null;
    end if;
  end if;

  if is_as_declared and tg_op = 'UPDATE' and current_setting('breakwater.separate_actions', true) = 'on' then
    with added as (${ADD_UPDATES} returning id, action_id, kind, after)
    ${ADD_PART} select moment, who, action_id, id, id, 1, kind, array(select jsonb_object_keys(after)) from added;
    return null;
  end if;

  action := breakwater.action_id();
  first := coalesce(pg_sequence_last_value(${REVISION_IDS}), 0) + 1;
  if is_as_declared and tg_op = 'UPDATE' then
    ${withColumns(ADD_UPDATES)}
  elsif is_as_declared then
    ${ADD} id, 'CREATED', null, null from new_rows;
  elsif tg_level = 'ROW' then
    ${recordAsJson(asJson(`(select old.* where tg_op <> 'INSERT')`), asJson(`(select new.* where tg_op <> 'DELETE')`))}
  elsif tg_op = 'UPDATE' then
    ${recordAsJson(asJson('old_rows'), asJson('new_rows'))}
  elsif tg_op = 'INSERT' then
    ${ADD} id, 'CREATED', null, null from ${asJson('new_rows')} added;
  elsif tg_op = 'DELETE' and ${shapeOf('tg_relid')} = ${shapeOf(`'breakwater.shop_row'::regclass`)} then
    insert into breakwater.revisions (at, author, import_id, action_id, shop_id, kind, deleted)
    select moment, who, import, action, o.id, 'DELETED', row(o.*)::breakwater.shop_row from old_rows o;
  elsif tg_op = 'DELETE' then
    ${ADD} id, 'DELETED', shop, null from ${asJson('old_rows')} gone;
  else
    execute format($truncated$insert into breakwater.revisions (at, author, action_id, shop_id, kind, before)
      select $1, $2, $4, id, 'DELETED', shop from ${asJson('%s', '$3')} gone$truncated$, tg_relid::regclass)
    using moment, who, id_column, action;
  end if;

  if recorded is null then
    get diagnostics recorded = row_count;
  end if;
  if recorded = 0 then
    return null;
  end if;
  if import is not null then
    update breakwater.imports set
      created = created + recorded * (tg_op = 'INSERT')::int,
      updated = updated + recorded * (tg_op = 'UPDATE')::int,
      deleted = deleted + recorded * (tg_op = 'DELETE')::int
    where id = import returning started_by into person;
  end if;
  ${ADD_PART} values (moment, coalesce(person, who), action, first, currval(${REVISION_IDS}), recorded,
    case tg_op when 'INSERT' then 'CREATED' when 'UPDATE' then 'UPDATED' else 'DELETED' end, changed);
  return null;
end `;

/**
 * Keeps what the file gave for each column that an edit changes. Migrations put its trigger on the table.
 * Whole rows as JSON are several times slower, and serve where a column was renamed, dropped or given another type.
 */
const REMEMBER_IMPORTED = `
declare
  o alias for old;
  n alias for new;
  replaced jsonb;
begin
  begin
    replaced := ${changesOf('o', (column) => [column])};
  exception when undefined_column or undefined_function or datatype_mismatch then
    select coalesce(jsonb_object_agg(key, value), '{}') into replaced
    from jsonb_each(to_jsonb(o) - ${BOOKKEEPING}), to_jsonb(n) edited where value <> edited -> key;
  end;
  n.imported_values := nullif(replaced || coalesce(o.imported_values, '{}'), '{}');
  return n;
end `;

const TRIGGERS = {
  record_inserted: 'after insert on shops referencing new table as new_rows for each statement',
  record_updated:
    'after update on shops referencing old table as old_rows new table as new_rows for each statement',
  record_deleted: 'after delete on shops referencing old table as old_rows for each statement',
  record_truncated: 'before truncate on shops for each statement',
  record_replicated: 'after insert or update or delete on shops for each row',
};

const STATEMENTS = [
  `create or replace function breakwater.add_revisions() returns trigger language plpgsql security definer
    set search_path = pg_catalog, pg_temp set extra_float_digits = 3 set jit = off as $source$${SOURCE}$source$`,
  `call breakwater.reserve_for_owner('breakwater.add_revisions')`,
  `create or replace function breakwater.remember_imported() returns trigger language plpgsql
    set search_path = pg_catalog, pg_temp set extra_float_digits = 3 as $source$${REMEMBER_IMPORTED}$source$`,
  ...Object.entries(TRIGGERS).map(
    ([name, when]) => `create or replace trigger ${name} ${when} execute function breakwater.add_revisions()`,
  ),
  // Logical replication fires only row triggers, and those for truncation.
  'alter table shops enable replica trigger record_replicated, enable always trigger record_truncated',
];

/** Installs the triggers that record changes to the declared fields, and returns whether that changed anything. */
export async function installRecorder(tx: Db): Promise<boolean> {
  const current = sql`select 1 from pg_proc where pronamespace = 'breakwater'::regnamespace
    and proname = 'add_revisions' and prosrc = ${SOURCE}
    and exists (select from pg_proc p where (p.pronamespace, p.prosrc) = (pg_proc.pronamespace, ${REMEMBER_IMPORTED}))
    and (select count(*) from pg_trigger where tgrelid = 'shops'::regclass and tgfoid = pg_proc.oid) = ${Object.keys(TRIGGERS).length}`;
  if ((await rowsOf(tx, current)).length > 0) return false;
  for (const statement of STATEMENTS) await tx.execute(sql.raw(statement));
  return true;
}
