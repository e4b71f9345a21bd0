import { BY_INDEX, FAMILY, PLPGSQL } from './conventions.js';

const IS_RESTRICTED = `-- Whether row security applies to a role's reads of a table. Those of a parent ignore its partitions' policies.
create or replace function breakwater.is_restricted(relation regclass, reader oid) returns boolean
stable ${PLPGSQL} as $$
begin
  return exists (
    select from pg_class c, pg_roles r where c.oid = relation and r.oid = reader and relrowsecurity
      and not (rolsuper or rolbypassrls) and (relforcerowsecurity or not pg_has_role(reader, relowner, 'usage')));
end $$`;

const SIGNATURE = `-- Differs after anything that can change a table's rows, its triggers or what a role may read of it, without firing one.
-- A catalog row's xmin changes with the row, and does not change back when the row does.
create or replace function breakwater.signature(relation regclass, reader oid) returns text
stable ${BY_INDEX} as $$
begin
  return (${FAMILY}
  select left(md5(concat(
    string_agg(concat_ws(' ', c.oid, c.xmin, c.relfilenode,
      (select xmin from pg_namespace where oid = c.relnamespace),
      array(select xmin from pg_trigger where tgrelid = c.oid and starts_with(tgname, 'breakwater_') order by tgname),
      array(select xmin from pg_inherits where inhrelid = c.oid order by inhseqno),
      exists(select from pg_subscription_rel where srrelid = c.oid),
      case when c.oid = relation and c.relrowsecurity then
        concat(breakwater.is_restricted(relation, reader), array(select xmin from pg_policy where polrelid = relation order by polname)) end
    ), ' ' order by c.oid),
    array(
      select concat(xmin, has_column_privilege(reader, attrelid, attnum, 'select'))
      from pg_attribute where attrelid = relation and attnum > 0 order by attnum),
    array(
      select e.xmin from pg_attribute a
      join pg_type t on t.oid = a.atttypid join pg_enum e on e.enumtypid = any(array[t.oid, t.typelem, t.typbasetype])
      where a.attrelid = relation and a.atttypid >= 16384 order by e.oid)
  )), 12)
  from pg_class c where c.oid = any(array(select member from family)));
end $$`;

const INSPECT = `-- What is installed on a table and what a role may read of it, for a node to compare with what it needs.
create or replace function breakwater.inspect(relation regclass, cache_name text, reader oid) returns json
stable ${PLPGSQL} as $$
begin
  return (
    with recorders as (select * from breakwater.recorders(relation, cache_name))
    select json_build_object(
      'signature', breakwater.signature(relation, reader),
      'columns', json_agg(attname),
      'unreadable', coalesce(json_agg(attname) filter (where not has_column_privilege(reader, attrelid, attnum, 'select')), '[]'),
      'virtual', coalesce(json_agg(attname) filter (where attgenerated = 'v'), '[]'),
      'isRestricted', breakwater.is_restricted(relation, reader),
      'watches', array(select unnest(watches) from recorders where unwatched = '{}'),
      'unwatched', coalesce((select unwatched from recorders order by cardinality(unwatched) limit 1), array[relation::text]))
    from pg_attribute where attrelid = relation and attnum > 0);
end $$`;

export const inspectSql: readonly string[] = [IS_RESTRICTED, SIGNATURE, INSPECT];
