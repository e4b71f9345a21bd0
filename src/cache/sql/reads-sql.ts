import { literal, PLPGSQL } from './conventions.js';

/** What `breakwater.reads_of` finds in a statement. Trees are parse trees as Postgres stores them, and ids are oids. */
export interface Description {
  tree: string;
  /** Those of the views and functions that it uses, at any depth. */
  innerTrees: string[];
  tables: DescribedTable[];
  functions: DescribedFunction[];
  /** The collations under which different texts can be equal. */
  looseCollations: string[];
  /** Whether a text such as "today" is made a date or a time when it runs. */
  castsClockWord: boolean;
  /** For each view, function and role that matters to it, what `breakwater.version_of` gives. */
  versions: Record<string, string>;
}

export interface DescribedTable {
  id: string;
  name: string;
  isView: boolean;
  /** Which of the given relations it is, if any. */
  declaredAs: string | null;
  /** By number. `madeFrom` is for a generated column. */
  columns: Record<string, { name: string; madeFrom: string[] | null }>;
  hasRowSecurity: boolean;
  /** The reader's name, if row security applies to it. */
  restrictsReader: string | null;
  /** The owner of a view or function that it applies to. */
  restrictsOwner: string | null;
  /** Those that the reader's selects obey. */
  policies: { tree: string; isPermissive: boolean }[];
}

export interface DescribedFunction {
  id: string;
  name: string;
  signature: string;
  isBuiltIn: boolean;
  /** Immutable, stable or volatile. */
  volatility: 'i' | 's' | 'v';
  /** Whether it may read tables of which Postgres keeps no record. */
  isOpaque: boolean;
}

/** As a date or a time, each of these is read from the clock. */
export const CLOCK_WORD = '(now|today|tomorrow|yesterday)';

/** As Postgres prints a text that is made a date or a time only when the statement runs. */
const CLOCK_CAST = `'[^']*[[:<:]]${CLOCK_WORD}[[:>:]][^']*'::(text|character|bpchar)[^)]*[)]+::(date|time)`;

const VERSION_OF = `-- Differs once a view or function has been redefined, or a role has other rights. It takes a name such as "view 16400".
create or replace function breakwater.version_of(object text) returns text
stable ${PLPGSQL} as $$
declare
  id oid := split_part(object, ' ', 2);
begin
  return coalesce(case split_part(object, ' ', 1)
    when 'view' then (select min(concat(c.xmin, ' ', r.xmin)) from pg_class c join pg_rewrite r on ev_class = c.oid where c.oid = id)
    when 'function' then (select xmin::text from pg_proc where oid = id)
    else (
      select concat(rolsuper, rolbypassrls, array(
        select other.oid from pg_roles other where not own.rolsuper and pg_has_role(id, other.oid, 'usage') order by 1))
      from pg_roles own where oid = id)
  end, '');
end $$`;

const READS_OF = `-- Finds what a statement reads, without running or planning it. Postgres keeps the parse tree of a function with
-- an SQL-standard body, so this makes the statement into one, and then rolls that back.
-- The relations are found on the caller's search path. The reader and its path default to the caller's.
create or replace function breakwater.reads_of(statement text, relations text[], reader oid, path text, out reads json)
language plpgsql set jit = off set enable_seqscan = off as $$
declare
  caller oid := to_regrole(quote_ident(current_user));
  declared oid[] := array(select to_regclass(given)::oid from unnest(relations) with ordinality r (given, place) order by place);
  parameters text := '';
  probe oid;
begin
  reader := coalesce(reader, caller);
  perform set_config('search_path', path, true) where path is not null;
  if strpos(statement, '$' || '1') > 0 then
    -- A prepared statement outlives an error, so one may be left.
    if exists (select from pg_prepared_statements where name = 'breakwater_probe') then
      deallocate breakwater_probe;
    end if;
    execute 'prepare breakwater_probe as ' || statement;
    select array_to_string(parameter_types, ', ') into parameters from pg_prepared_statements where name = 'breakwater_probe';
    deallocate breakwater_probe;
  end if;
  execute format(e'create function pg_temp.breakwater_probe(%s) returns void begin atomic %s\\n; end', parameters, statement);
  probe := to_regproc('pg_temp.breakwater_probe');

  with recursive found (kind, id, tree, is_permissive) as (
    select 'function', probe, (select prosqlbody::text from pg_proc where oid = probe), null::boolean
    union
    -- A view reads what its rule does, and a table what its policies do.
    select more.* from found, lateral (
      select distinct mention[1] = 'relid' as is_relation, mention[2]::oid as id
      from regexp_matches(found.tree, ':(relid|funcid|opfuncid|aggfnoid|winfnoid) ([0-9]+)', 'g') mention
    ) mentioned, lateral (
      select 'function', oid, nullif(prosqlbody::text, ''), null::boolean from pg_proc where not is_relation and oid = mentioned.id
      union all
      select 'function', part, (select prosqlbody::text from pg_proc where oid = part), null
      from pg_aggregate, unnest(array[aggtransfn, aggfinalfn]::oid[]) part
      where not is_relation and aggfnoid = mentioned.id and mentioned.id >= 16384 and part <> 0
      union all
      select 'table', oid, (select ev_action::text from pg_rewrite where ev_class = c.oid and ev_type = '1' and relkind = 'v'), null
      from pg_class c where is_relation and oid = mentioned.id
      union all
      select 'policy', polrelid, polqual::text, polpermissive from pg_policy
      where is_relation and polrelid = mentioned.id and polcmd in ('r', '*') and polqual is not null
        and breakwater.is_restricted(polrelid, reader)
        and exists (select from unnest(polroles) role where case role when 0 then true else pg_has_role(reader, role, 'usage') end)
    ) more
  ), functions as materialized (
    select p.* from pg_proc p where oid = any(array(select id from found where kind = 'function'))
  ), tables as materialized (
    select c.* from pg_class c where oid = any(array(select id from found where kind = 'table'))
  ), owners (owner) as (
    select proowner from functions where prosecdef
    union select relowner from tables where relkind = 'v' and not exists (
      select from pg_options_to_table(reloptions) where option_name = 'security_invoker' and option_value ~* '^(t|y|on|1)')
  )
  select json_build_object(
    'tree', (select tree from found where (kind, id) = ('function', probe)),
    'innerTrees', array(select tree from found where kind <> 'policy' and id <> probe and tree is not null order by kind, id),
    'tables', array(
      select json_build_object('id', t.oid, 'name', t.oid::regclass::text, 'isView', relkind = 'v',
        'declaredAs', relations[array_position(declared, t.oid)],
        'columns', (
          select coalesce(json_object_agg(a.attnum, json_build_object('name', a.attname, 'madeFrom', (
            select json_agg(base.attname) from pg_attrdef f
            join pg_depend d on (d.classid, d.objid, d.deptype) = ('pg_attrdef'::regclass, f.oid, 'n') and d.refobjid = t.oid
            join pg_attribute base on (base.attrelid, base.attnum) = (t.oid, d.refobjsubid)
            where (f.adrelid, f.adnum) = (t.oid, a.attnum) and a.attgenerated <> ''))), '{}')
          from pg_attribute a where a.attrelid = t.oid and a.attnum > 0),
        'hasRowSecurity', relrowsecurity,
        'restrictsReader', case when relrowsecurity and breakwater.is_restricted(t.oid, reader) then reader::regrole::text end,
        'restrictsOwner', (select min(owner::regrole::text) from owners where relrowsecurity and breakwater.is_restricted(t.oid, owner)),
        'policies', array(
          select json_build_object('tree', tree, 'isPermissive', is_permissive) from found
          where (kind, id) = ('policy', t.oid) order by tree))
      from tables t order by t.oid),
    'functions', array(
      select json_build_object('id', f.oid, 'name', proname, 'signature', f.oid::regprocedure::text,
        'isBuiltIn', f.oid < 16384, 'volatility', provolatile,
        'isOpaque', f.oid >= 16384 and prosqlbody is null and provolatile <> 'i'
          and (select lanname from pg_language where oid = prolang) not in ('c', 'internal'))
      from functions f where f.oid <> probe order by f.oid),
    'looseCollations', array(select oid from pg_collation where oid >= 16384 and not collisdeterministic),
    'castsClockWord', exists (
      select from (
        select pg_get_function_sqlbody(oid) from functions
        union all select pg_get_viewdef(oid) from tables where relkind = 'v'
        union all select pg_get_expr(polqual, polrelid) from pg_policy where polrelid = any(array(select id from found where kind = 'policy'))
      ) printed (definition) where definition ~* ${literal(CLOCK_CAST)}),
    'versions', (
      select coalesce(json_object_agg(object, breakwater.version_of(object) order by object), '{}') from (
        select 'view ' || oid from tables where relkind = 'v' and oid >= 16384
        union select 'function ' || oid from functions where oid >= 16384 and oid <> probe
        union select 'role ' || owner from owners
        union select 'role ' || reader where reader <> caller or exists (select from found where kind = 'policy')
      ) objects (object))
  ) into reads;
  raise sqlstate 'BW000';
exception when sqlstate 'BW000' then
  return;
end $$`;

export const readsSql: readonly string[] = [VERSION_OF, READS_OF];
