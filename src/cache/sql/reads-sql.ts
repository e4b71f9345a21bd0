import { literal } from './conventions.js';

/** What `breakwater.reads_of` finds in a statement. */
export interface StatementReads {
  columns: {
    table: string;
    /** Which of the given relations that table is, if any. */
    declaredAs: string | null;
    /** Empty for the mere presence of rows, and null for all their columns. */
    name: string | null;
    /** For a generated column. */
    madeFrom: string[] | null;
  }[];
  /** A function whose reads Postgres does not record. */
  opaqueFunction: string | null;
  readsClock: boolean;
  /** The tables with row security, each with a role that it applies to: the caller, or the owner of a view or function. */
  secured: { table: string; restricts: string | null }[];
}

/** As a date or a time, each of these is read from the clock. */
export const CLOCK_WORD = '(now|today|tomorrow|yesterday)';

/** As Postgres prints a text that is made a date or a time only when the statement runs. */
const CLOCK_CAST = `'[^']*[[:<:]]${CLOCK_WORD}[[:>:]][^']*'::(text|character|bpchar)[^)]*[)]+::(date|time)`;

export const READS_OF = `-- Finds what a statement reads without running it. Postgres records the dependencies of a function with
-- an SQL-standard body, so this makes the statement into one, and then rolls that back.
-- It has the caller's rights and search path.
create or replace function breakwater.reads_of(statement text, relations text[], out reads json)
language plpgsql set jit = off as $$
begin
  execute 'create function pg_temp.breakwater_probe() returns void begin atomic ' || statement || e'\\n; end';
  with recursive used (class, object, attnum) as (
    select 'pg_proc'::regclass::oid, to_regproc('pg_temp.breakwater_probe')::oid, 0
    union
    -- A view reads what its rule does, and a table what its policies do.
    select d.refclassid, d.refobjid, d.refobjsubid from used u, lateral (
      select u.class, u.object where u.class in ('pg_proc'::regclass, 'pg_operator'::regclass)
      union all
      select 'pg_rewrite'::regclass, r.oid from pg_rewrite r join pg_class c on c.oid = ev_class
      where u.class = 'pg_class'::regclass and ev_class = u.object and relkind = 'v'
      union all
      select 'pg_policy'::regclass, p.oid from pg_policy p
      where u.class = 'pg_class'::regclass and polrelid = u.object and polcmd in ('r', '*') and row_security_active(polrelid)
    ) source (class, object) join pg_depend d on (d.classid, d.objid) = (source.class, source.object)
  ), functions as (
    select p.* from used join pg_proc p on p.oid = object where class = 'pg_proc'::regclass
  ), tables as (
    select c.oid, reltype, relkind, relowner, reloptions, relrowsecurity, attnum from used join pg_class c on c.oid = object
    where class = 'pg_class'::regclass and relkind <> 'c'
  ), trees (tree) as (
    -- Whole rows and built-in functions leave no dependency, but show in the parse trees.
    select prosqlbody::text from functions
    union all select ev_action::text from pg_rewrite where ev_class = any(array(select oid from tables where relkind = 'v'))
    union all select polqual::text from pg_policy
    where polrelid = any(array(select oid from tables)) and polcmd in ('r', '*') and row_security_active(polrelid)
  ), readers (reader) as (
    select to_regrole(quote_ident(current_user))::oid
    union select proowner from functions where prosecdef
    union select relowner from tables where relkind = 'v' and not exists (
      select from pg_options_to_table(reloptions) where option_name = 'security_invoker' and option_value ~* '^(t|y|on|1)')
  ), definitions (definition) as (
    select pg_get_function_sqlbody(oid) from functions union select pg_get_viewdef(oid) from tables where relkind = 'v'
  ), columns (relation, name, made_from) as (
    select t.oid, coalesce(a.attname::text, ''), (
      select json_agg(base.attname) from pg_attrdef f
      join pg_depend d on (d.classid, d.objid, d.deptype) = ('pg_attrdef'::regclass, f.oid, 'n') and d.refobjid = t.oid
      join pg_attribute base on (base.attrelid, base.attnum) = (t.oid, d.refobjsubid)
      where (f.adrelid, f.adnum) = (t.oid, t.attnum) and a.attgenerated <> '')
    from tables t left join pg_attribute a on (a.attrelid, a.attnum) = (t.oid, t.attnum) where relkind <> 'v'
    union all
    select oid, null, null from tables
    where relkind <> 'v' and exists (select from trees where strpos(tree, ':varattno 0 :vartype ' || reltype || ' ') > 0)
  )
  select json_build_object(
    'columns', array(
      select json_build_object('table', relation::regclass::text, 'name', name, 'madeFrom', made_from,
        'declaredAs', (select min(given) from unnest(relations) given where to_regclass(given) = relation))
      from columns order by relation, name),
    'opaqueFunction', (
      select min(f.oid::regprocedure::text) from functions f join pg_language l on l.oid = prolang
      where prosqlbody is null and provolatile <> 'i' and lanname not in ('c', 'internal')),
    'secured', array(
      select json_build_object('table', oid::regclass::text, 'restricts', (
        select min(reader::regrole::text) from readers where breakwater.is_restricted(oid, reader)))
      from tables where relrowsecurity group by oid),
    -- The first nine kinds of SQL value function are CURRENT_DATE and its like.
    'readsClock', exists (select from trees where tree ~ format('SQLVALUEFUNCTION :op [0-8] |:funcid (%s) ', (
      select string_agg(oid::text, '|') from pg_proc
      where proname in ('now', 'transaction_timestamp', 'statement_timestamp', 'clock_timestamp', 'timeofday', 'age')
        and pronargs < 2 and pronamespace = 'pg_catalog'::regnamespace)))
      or exists (select from definitions where definition ~* ${literal(CLOCK_CAST)})
  ) into reads;
  raise sqlstate 'BW000';
exception when sqlstate 'BW000' then
  return;
end $$`;
