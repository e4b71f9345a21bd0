-- A body in this form is bound when it is created, so a search needs neither the schema of
-- cube on its path nor rights on that schema. Postgres inlines both, and so still uses the index.
create function breakwater.chord(a cube, b cube) returns float8
language sql immutable parallel safe
return a <-> b;
--> statement-breakpoint
create function breakwater.in_box(spot cube, centre cube, reach float8) returns boolean
language sql immutable parallel safe
return spot <@ cube_enlarge(centre, reach, 3);
--> statement-breakpoint
-- It keeps numbers as JSON, which a writer's session could otherwise round.
alter function breakwater.remember_imported() set extra_float_digits = 3;
--> statement-breakpoint
-- Takes back what default privileges gave, which on some hosts is everything to an anonymous role.
-- Postgres does not record where a right came from, so each is compared with the owner's defaults.
do $$
declare
  anonymous oid[] := array(select oid from pg_roles where rolname in ('anon', 'authenticated')) || 0::oid;
  is_upgrade boolean := exists (select from breakwater.migrations where xmin <> pg_current_xact_id()::xid);
  command text;
begin
  for command in
    with objects (kind, name, class, namespace, owner, acl, is_old) as (
      select 'table', oid::regclass::text, relkind, relnamespace, relowner, relacl, is_upgrade from pg_class
      where oid in (
        'shops'::regclass, pg_get_serial_sequence('shops', 'id')::regclass,
        'categories'::regclass, pg_get_serial_sequence('categories', 'id')::regclass,
        'breakwater.migrations'::regclass)
      union all
      select 'schema', nspname::text, 'n', 0, nspowner, nspacl, xmin <> pg_current_xact_id()::xid
      from pg_namespace where nspname = 'breakwater'
      union all
      select 'function', oid::regprocedure::text, 'f', pronamespace, proowner, proacl, is_upgrade from pg_proc
      where pronamespace = 'breakwater'::regnamespace and proname in (
        'fold', 'on_sphere', 'chord', 'in_box',
        'raise_version', 'skip_used_ids', 'require_categories', 'follow_category', 'remember_imported')
    ), rights as (
      select o.kind, o.name, o.is_old, given.grantee, given.privilege_type, exists (
        select from pg_default_acl d, aclexplode(d.defaclacl) usual
        where d.defaclrole = o.owner and d.defaclobjtype = o.class and d.defaclnamespace in (0, o.namespace)
          and (usual.grantee, usual.privilege_type) = (given.grantee, given.privilege_type)
      ) as by_default
      from objects o, aclexplode(o.acl) given where given.grantee <> o.owner
    ), chosen as (
      -- Roles that run nodes: they were let into the schema, or can enter it and log in.
      select grantee from rights r
      where kind = 'schema' and privilege_type = 'USAGE' and is_old and grantee <> all (anonymous)
        and (not by_default or exists (
          select from pg_roles login
          where rolcanlogin and not rolsuper and pg_has_role(login.oid, r.grantee, 'usage')))
      union
      -- Roles with a right on shops that defaults do not explain. Those would have given it on both tables.
      select grantee from rights r
      where kind = 'table' and name = 'shops'::regclass::text and grantee <> all (anonymous)
        and not (by_default and (grantee, privilege_type) in (
          select grantee, privilege_type from rights where name = 'categories'::regclass::text))
    )
    select text from (
      select 1 as step, format('revoke %s on %s %s from %s cascade', privilege_type, kind, name,
        case grantee when 0 then 'public' else grantee::regrole::text end) as text
      from rights where by_default and not (is_old and grantee in (select grantee from chosen))
      union
      -- A chosen role keeps what it had through a group that loses it.
      select 2, format('grant %s on %s %s to %s', privilege_type, kind, name, c.grantee::regrole)
      from rights r, chosen c
      where by_default and is_old and kind <> 'function'
        and case r.grantee when 0 then true else pg_has_role(c.grantee, r.grantee, 'usage') end
    ) commands order by step
  loop
    execute command;
  end loop;
end $$;
--> statement-breakpoint
-- Whoever writes a shop runs the first two for its indexes. All four only compute.
grant execute on function breakwater.fold, breakwater.on_sphere, breakwater.chord, breakwater.in_box to public;
--> statement-breakpoint
-- A trigger fires without this right, which is needed only to put the function on another table.
revoke execute on function breakwater.raise_version, breakwater.skip_used_ids, breakwater.require_categories,
  breakwater.follow_category, breakwater.remember_imported from public;
