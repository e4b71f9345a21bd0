import { BY_INDEX, PLPGSQL } from './conventions.js';

/** Starts the line of a recorder's source that lists the fingerprints of what it watches. */
export const WATCHES = '-- watches ';

/** The table `relation` with its partitions and children, at any depth. */
const FAMILY = `with recursive family (member) as (
    select relation::oid union select inhrelid from pg_inherits join family on inhparent = member
  )`;

const SIGNATURE = `-- Differs after anything that can change a table's rows, or its triggers, without firing one.
-- A catalog row's xmin changes with the row, and does not change back when the row does.
create or replace function breakwater.signature(relation regclass) returns text
stable ${BY_INDEX} as $$
begin
  return (${FAMILY}
  select left(md5(concat(
    string_agg(concat_ws(' ', c.oid, c.xmin, c.relfilenode,
      (select xmin from pg_namespace where oid = c.relnamespace),
      array(select xmin from pg_trigger where tgrelid = c.oid and starts_with(tgname, 'breakwater_') order by tgname),
      array(select xmin from pg_inherits where inhrelid = c.oid order by inhseqno),
      exists(select from pg_subscription_rel where srrelid = c.oid)
    ), ' ' order by c.oid),
    array(select xmin from pg_attribute where attrelid = relation and attnum > 0 order by attnum),
    array(
      select e.xmin from pg_attribute a
      join pg_type t on t.oid = a.atttypid join pg_enum e on e.enumtypid = any(array[t.oid, t.typelem, t.typbasetype])
      where a.attrelid = relation and a.atttypid >= 16384 order by e.oid)
  )), 12)
  from pg_class c where c.oid = any(array(select member from family)));
end $$`;

const INSPECT = `-- What is installed on a table, for a node to compare with what it needs.
create or replace function breakwater.inspect(relation regclass, cache_name text) returns json
stable ${PLPGSQL} as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  recorder oid := (select tgfoid from pg_trigger where tgrelid = relation and tgname = prefix || 'row');
  -- Statement triggers fire only for the table that a statement names.
  is_alone boolean := (select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent));
begin
  return (${FAMILY}
  select json_build_object(
    'signature', breakwater.signature(relation),
    'columns', (select json_agg(attname) from pg_attribute where attrelid = relation and attnum > 0),
    'watches', (select string_to_array(substring(prosrc from '${WATCHES}([a-f0-9 ]*)'), ' ') from pg_proc where oid = recorder),
    'unwatched', array(
      select member::regclass::text from family join pg_class on oid = member, lateral (
        select count(*) filter (where tgname <> prefix || 'row' and tgenabled in ('A', 'O')) as statement_triggers,
          min(tgenabled::text) filter (where tgname = prefix || 'row') as row_trigger
        from pg_trigger where tgrelid = member and tgfoid = recorder and starts_with(tgname, prefix)
      ) found
      where (
        relkind in ('r', 'p')
        and case when is_alone then statement_triggers = 4 and row_trigger <> 'D' else row_trigger in ('A', 'O') end
        -- Logical replication fires only row triggers, and only those that are enabled for it.
        and (row_trigger <> 'O' or not exists (select from pg_subscription_rel join family on srrelid = family.member))
      ) is not true)));
end $$`;

const IS_WATCHED = `-- Whether a table has all of this recorder's triggers, enabled as watch leaves them.
create or replace function breakwater.is_watched(relation regclass, cache_name text, recorder oid) returns boolean
stable ${PLPGSQL} as $$
begin
  return json_array_length(breakwater.inspect(relation, cache_name) -> 'unwatched') = 0 and exists (
    select from pg_trigger
    where tgrelid = relation and tgname = 'breakwater_' || cache_name || '_row' and tgfoid = recorder and tgenabled <> 'O');
end $$`;

const WATCH = `-- Puts a recorder's triggers on a table. It changes nothing if they are there.
create or replace function breakwater.watch(relation regclass, cache_name text, recorder regproc) returns void
${PLPGSQL} as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  is_alone boolean := (select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent));
  replaced regprocedure := (select tgfoid from pg_trigger where tgrelid = relation and tgname = prefix || 'row');
  wanted record;
begin
  if breakwater.is_watched(relation, cache_name, recorder) then
    return;
  end if;
  for wanted in
  ${FAMILY}
    select relation as target, prefix || event as name, event, referencing || ' for each statement' as firing, 'always' as mode
    from (values
      ('insert', 'referencing new table as changed_rows'),
      ('update', 'referencing old table as old_rows new table as new_rows'),
      ('delete', 'referencing old table as changed_rows'),
      ('truncate', '')
    ) events (event, referencing) where is_alone or event = 'truncate'
    union all
    -- Postgres copies a row trigger to every partition, also to later ones.
    select member::regclass, prefix || 'row', 'insert or update or delete', 'for each row',
      case when is_alone then 'replica' else 'always' end
    from family join pg_class on oid = member where member = relation or not relispartition
  loop
    execute format('create or replace trigger %I after %s on %s %s execute function %s()',
      wanted.name, wanted.event, wanted.target, wanted.firing, recorder);
    execute format('alter table %s enable %s trigger %I', wanted.target, wanted.mode, wanted.name);
  end loop;
  if replaced is not null and not exists (select from pg_trigger where tgfoid = replaced) then
    execute format('drop function %s', replaced);
  end if;
end $$`;

export const watchSql: readonly string[] = [SIGNATURE, INSPECT, IS_WATCHED, WATCH];
