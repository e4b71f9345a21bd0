-- Generated columns are computed after this trigger, so the new row lacks them. That is no edit.
create or replace function breakwater.remember_imported() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp set extra_float_digits = 3 as $$
declare
  edited jsonb := to_jsonb(new);
begin
  new.imported_values := nullif(coalesce((
    select jsonb_object_agg(key, value)
    from jsonb_each(to_jsonb(old) - '{id,search_name,folded_name,search_words,version,created_at,updated_at,imported_values}'::text[])
    where value <> edited -> key
  ), '{}') || coalesce(old.imported_values, '{}'), '{}');
  return new;
end $$;
--> statement-breakpoint
-- The shops of a source that were deleted through the API, so that an import does not bring them back.
create table breakwater.deleted_shops (
  id bigint primary key,
  source text not null,
  external_id text,
  traits jsonb not null,
  imported_values jsonb
);
--> statement-breakpoint
create index on breakwater.deleted_shops (source, external_id);
--> statement-breakpoint
-- What an import knows a shop by. Where it has no id, its attributes may hold one that is recognised later.
create function breakwater.shop_traits(shop jsonb) returns jsonb language sql immutable parallel safe
return jsonb_build_object(
  'external_id', shop -> 'external_id', 'name', shop -> 'name',
  'latitude', shop -> 'latitude', 'longitude', shop -> 'longitude',
  'address', shop -> 'address', 'city', shop -> 'city', 'postal_code', shop -> 'postal_code',
  'attributes', case when shop ->> 'external_id' is null then shop -> 'attributes' end);
--> statement-breakpoint
-- The API sets breakwater.keep_deleted. Plain SQL that empties a source lets its next import start afresh.
-- Rows are read as JSON, so that a renamed column does not stop a delete.
create function breakwater.remember_deleted() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set extra_float_digits = 3 as $$
begin
  if tg_op = 'TRUNCATE' then
    delete from breakwater.deleted_shops;
  elsif current_setting('breakwater.keep_deleted', true) = 'on' then
    insert into breakwater.deleted_shops
    select (shop ->> 'id')::bigint, shop ->> 'source', shop ->> 'external_id', breakwater.shop_traits(shop),
      case when shop ->> 'external_id' is null then nullif(shop -> 'imported_values', 'null') end
    from (select to_jsonb(old_rows.*) as shop from old_rows offset 0) deleted where shop ->> 'source' is not null
    on conflict (id) do update
    set (source, external_id, traits, imported_values) = (excluded.source, excluded.external_id, excluded.traits, excluded.imported_values);
  elsif current_setting('breakwater.importing', true) is distinct from 'on' and exists (select from breakwater.deleted_shops) then
    begin
      delete from breakwater.deleted_shops d using old_rows o where (d.source, d.external_id) = (o.source, o.external_id);
      execute format('delete from breakwater.deleted_shops where source = any(array(
          select source from unnest($1) emptied (source) where not exists (select from %1$s s where s.source = emptied.source)))',
        tg_relid::regclass)
      using array(select distinct source from old_rows);
      execute format('delete from breakwater.deleted_shops where not exists (select from %s)', tg_relid::regclass);
    exception when undefined_column then
      null;
    end;
  end if;
  return null;
end $$;
--> statement-breakpoint
create trigger remember_deleted after delete on shops referencing old table as old_rows
for each statement execute function breakwater.remember_deleted();
--> statement-breakpoint
create trigger forget_deleted after truncate on shops
for each statement execute function breakwater.remember_deleted();
--> statement-breakpoint
-- For a migration's new table. It takes back what default privileges gave, and lets in the roles that run
-- nodes: those that may add shops and enter this schema.
create procedure breakwater.reserve_for_nodes(target regclass)
language plpgsql as $$
declare
  command text;
begin
  for command in
    select text from (
      select 1 as step, format('revoke all on %s from %s', oid::regclass,
        case grantee when 0 then 'public' else grantee::regrole::text end) as text
      from pg_class, aclexplode(relacl)
      where grantee <> relowner and (oid = target
        or relkind = 'S' and oid in (select objid from pg_depend where classid = 'pg_class'::regclass and refobjid = target))
      union
      select 2, format('grant select, insert, update, delete on %s to %s', target, grantee::regrole)
      from (
        select (aclexplode(relacl)).grantee from pg_class where oid = 'shops'::regclass
        union select (aclexplode(nspacl)).grantee from pg_namespace where nspname = 'breakwater'
      ) known join pg_roles on oid = grantee
      where has_table_privilege(grantee, 'shops', 'insert') and has_table_privilege(grantee, 'shops', 'select')
        and has_schema_privilege(grantee, 'breakwater', 'usage')
    ) commands order by step
  loop
    execute command;
  end loop;
end $$;
--> statement-breakpoint
revoke all on procedure breakwater.reserve_for_nodes from public;
--> statement-breakpoint
call breakwater.reserve_for_nodes('breakwater.deleted_shops');
--> statement-breakpoint
-- For a trigger function that runs as its owner. Whoever may execute one can put it on a table of their own.
create procedure breakwater.reserve_for_owner(target regproc)
language plpgsql as $$
declare
  command text;
begin
  for command in
    select format('revoke all on function %s from %s', target, case grantee when 0 then 'public' else grantee::regrole::text end)
    from pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) where oid = target and grantee <> proowner
  loop
    execute command;
  end loop;
end $$;
--> statement-breakpoint
revoke all on procedure breakwater.reserve_for_owner from public;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.remember_deleted');
--> statement-breakpoint
-- It only computes.
grant execute on function breakwater.shop_traits to public;
