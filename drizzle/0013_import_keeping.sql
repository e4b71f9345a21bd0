-- The names that a category has had, by which an older export still refers to it.
alter table categories add column former_names text[];
--> statement-breakpoint
create function breakwater.remember_name() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  if new.name <> old.name then
    new.former_names := (old.name || array_remove(old.former_names, old.name))[1:20];
  end if;
  return new;
exception when undefined_column then
  return new;
end $$;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.remember_name');
--> statement-breakpoint
create trigger remember_name before update on categories for each row execute function breakwater.remember_name();
--> statement-breakpoint
-- What an import knows a shop by, and whether it must come back hidden. Where it has no id, its attributes may hold one.
create or replace function breakwater.shop_traits(shop jsonb) returns jsonb language sql immutable parallel safe
return jsonb_build_object(
  'external_id', shop -> 'external_id', 'name', shop -> 'name',
  'latitude', shop -> 'latitude', 'longitude', shop -> 'longitude',
  'address', shop -> 'address', 'city', shop -> 'city', 'postal_code', shop -> 'postal_code',
  'attributes', case when shop ->> 'external_id' is null then shop -> 'attributes' end,
  'hidden', shop -> 'hidden', 'hidden_by_edit', shop -> 'imported_values' ? 'hidden');
--> statement-breakpoint
-- A shop that the API deletes, which sets breakwater.keep_deleted, stays deleted. A hidden one that an import or plain SQL
-- deletes is remembered with `may_return`: it comes back with its record, but hidden. The undoing of an import leaves no
-- trace, and plain SQL that empties a source lets its next import start afresh.
-- A renamed column must not stop a delete.
create or replace function breakwater.remember_deleted() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set extra_float_digits = 3 as $$
declare
  is_by_api boolean := coalesce(current_setting('breakwater.keep_deleted', true) = 'on', false);
  is_by_sql boolean := not is_by_api and current_setting('breakwater.importing', true) is distinct from 'on';
begin
  if tg_op = 'TRUNCATE' then
    delete from breakwater.deleted_shops;
    return null;
  elsif not (is_by_api or is_by_sql or coalesce(current_setting('breakwater.import', true), '') <> '') then
    return null;
  end if;
  if exists (select from breakwater.deleted_shops) then
    delete from breakwater.deleted_shops d using old_rows o
    where (d.source, d.external_id) = (o.source, o.external_id) and (is_by_sql or d.traits ? 'may_return');
  end if;
  insert into breakwater.deleted_shops
  select (shop ->> 'id')::bigint, shop ->> 'source', shop ->> 'external_id',
    breakwater.shop_traits(shop) || case when is_by_api then '{}' else '{"may_return": true}' end::jsonb,
    case when shop ->> 'external_id' is null then nullif(shop -> 'imported_values', 'null') end
  from (select to_jsonb(o.*) as shop from old_rows o where o.source is not null and (is_by_api or o.hidden) offset 0) deleted
  on conflict (id) do update
  set (source, external_id, traits, imported_values) = (excluded.source, excluded.external_id, excluded.traits, excluded.imported_values);
  if is_by_sql and exists (select from breakwater.deleted_shops) then
    execute format('delete from breakwater.deleted_shops where source = any(array(
        select source from unnest($1) emptied (source) where not exists (select from %1$s s where s.source = emptied.source)))',
      tg_relid::regclass)
    using array(select distinct o.source from old_rows o);
    execute format('delete from breakwater.deleted_shops where not exists (select from %s)', tg_relid::regclass);
  end if;
  return null;
exception when undefined_column then
  return null;
end $$;
--> statement-breakpoint
-- The history knows which of the shops that are gone were hidden.
insert into breakwater.deleted_shops as known
select shop_id, before ->> 'source', before ->> 'external_id', breakwater.shop_traits(before) || '{"may_return": true}',
  case when before ->> 'external_id' is null then nullif(before -> 'imported_values', 'null') end
from breakwater.revisions r
where kind = 'DELETED' and before -> 'hidden' = 'true' and before ->> 'source' is not null
  and not exists (select from breakwater.revisions later where later.shop_id = r.shop_id and later.id > r.id)
  and (exists (select from breakwater.deleted_shops where id = r.shop_id) or import_id is not null
    and not exists (select from shops where (source, external_id) = (before ->> 'source', before ->> 'external_id'))
    and not exists (select from breakwater.deleted_shops where (source, external_id) = (before ->> 'source', before ->> 'external_id')))
on conflict (id) do update set traits = excluded.traits - 'may_return';
