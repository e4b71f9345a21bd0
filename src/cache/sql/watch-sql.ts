import { FAMILY, IS_ALONE, PLPGSQL } from './conventions.js';

/*
 * A recorder is the trigger function of one declaration of a table. Versions of a program that declare
 * it differently each have their own, with triggers whose names end in a number from the second on.
 */

/** Starts the line of a recorder's source that lists the fingerprints of what it watches. */
export const WATCHES = '-- watches ';

/** Drops from `relation` the triggers of `recorder`, or with null of all under `cache_name`, and recorders left unused. */
export const DROP_TRIGGERS = `for dropped in
    ${FAMILY}
    select tgname, tgrelid::regclass as target, tgfoid::regprocedure as function from pg_trigger join family on tgrelid = member
    where tgparentid = 0 and tgname ~ ('^breakwater_' || cache_name || '_(insert|update|delete|truncate|row)[0-9]*$')
      and tgfoid = coalesce(recorder, tgfoid)
  loop
    execute format('drop trigger %I on %s', dropped.tgname, dropped.target);
    if not exists (select from pg_trigger where tgfoid = dropped.function) then
      execute format('drop function %s', dropped.function);
    end if;
  end loop;`;

const WATCHES_OF = `create or replace function breakwater.watches_of(recorder oid) returns text[]
stable ${PLPGSQL} as $$
begin
  return (select string_to_array(substring(prosrc from '${WATCHES}([a-f0-9 ]*)'), ' ') from pg_proc where oid = recorder);
end $$`;

const RECORDERS = `-- The recorders on a table, each with the members of its family on which its triggers are missing or disabled.
-- One that has lost a column logs every statement as a change to the whole table.
create or replace function breakwater.recorders(relation regclass, cache_name text)
returns table (function oid, suffix text, watches text[], unwatched text[], fires_on_replicas boolean, has_lost_column boolean)
stable ${PLPGSQL} as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  is_alone boolean := ${IS_ALONE};
begin
  return query ${FAMILY}
  select own.tgfoid, ending, breakwater.watches_of(own.tgfoid),
    array(
      select member::regclass::text from family join pg_class c on c.oid = member, lateral (
        select count(*) filter (where t.tgname <> own.tgname and t.tgenabled in ('A', 'O')) as statement_triggers,
          min(t.tgenabled::text) filter (where t.tgname = own.tgname) as row_trigger
        from pg_trigger t where t.tgrelid = member and t.tgfoid = own.tgfoid and t.tgname ~ ('^' || prefix || '[a-z]+' || ending || '$')
      ) present
      where (
        relkind in ('r', 'p')
        and case when is_alone then statement_triggers = 4 and row_trigger <> 'D' else row_trigger in ('A', 'O') end
        -- Logical replication fires only row triggers, and only those that are enabled for it.
        and (row_trigger <> 'O' or not exists (select from pg_subscription_rel join family on srrelid = family.member))
      ) is not true),
    own.tgenabled <> 'O',
    exists (
      select from pg_proc p, substring(p.prosrc from '(?n)[(]select (.*) from changed_rows limit') watched,
        regexp_matches(replace(watched, ' collate "C"', ''), '"((?:[^"]|"")+)"', 'g') quoted
      where p.oid = own.tgfoid
        and not exists (select from pg_attribute where attrelid = relation and attname = replace(quoted[1], '""', '"')))
  from pg_trigger own, substring(own.tgname::text from '[0-9]*$') ending
  where own.tgrelid = relation and own.tgname ~ ('^' || prefix || 'row[0-9]*$');
end $$`;

const IS_WATCHING = `-- Whether one recorder watches all that is wanted, enabled as watch leaves it, and no other has lost a column.
create or replace function breakwater.is_watching(relation regclass, cache_name text, wanted text[]) returns boolean
stable ${PLPGSQL} as $$
begin
  return (
    select bool_or(watches @> wanted and unwatched = '{}' and fires_on_replicas)
      and not bool_or(has_lost_column and not (watches @> wanted and watches <@ wanted))
    from breakwater.recorders(relation, cache_name)) is true;
end $$`;

const IS_WATCHED = `create or replace function breakwater.is_watched(relation regclass, cache_name text, recorder oid) returns boolean
stable ${PLPGSQL} as $$
begin
  return breakwater.is_watching(relation, cache_name, breakwater.watches_of(recorder));
end $$`;

const UNWATCH = `create or replace function breakwater.unwatch(relation regclass, cache_name text, recorder oid) returns void
${PLPGSQL} as $$
declare
  dropped record;
begin
  ${DROP_TRIGGERS}
end $$`;

const WATCH = `-- Puts a recorder's triggers on a table, unless another does its work. They take the place of those whose work it does.
create or replace function breakwater.watch(relation regclass, cache_name text, recorder regproc) returns void
${PLPGSQL} as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  is_alone boolean := ${IS_ALONE};
  replaced oid[];
  ending text;
  wanted record;
begin
  perform breakwater.unwatch(relation, cache_name, function)
  from breakwater.recorders(relation, cache_name) where has_lost_column and function <> recorder;
  if not breakwater.is_watched(relation, cache_name, recorder) then
    select array_agg(function), min(suffix) into replaced, ending from breakwater.recorders(relation, cache_name)
    where function <> recorder and coalesce(watches, '{}') <@ breakwater.watches_of(recorder);
    ending := coalesce(
      (select min(substring(tgname::text from '[0-9]*$')) from pg_trigger where tgrelid = relation and tgfoid = recorder),
      ending,
      (select free from generate_series(1, 999) n, coalesce(nullif(n, 1)::text, '') free
        where free not in (select suffix from breakwater.recorders(relation, cache_name)) order by n limit 1));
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
        wanted.name || ending, wanted.event, wanted.target, wanted.firing, recorder);
      execute format('alter table %s enable %s trigger %I', wanted.target, wanted.mode, wanted.name || ending);
    end loop;
    perform breakwater.unwatch(relation, cache_name, function) from unnest(replaced) function;
  end if;
  for wanted in
    select p.oid::regprocedure as unused from pg_proc p
    where p.oid = any(replaced || recorder::oid) and not exists (select from pg_trigger where tgfoid = p.oid)
  loop
    execute format('drop function %s', wanted.unused);
  end loop;
end $$`;

export const watchSql: readonly string[] = [WATCHES_OF, RECORDERS, IS_WATCHING, IS_WATCHED, UNWATCH, WATCH];
