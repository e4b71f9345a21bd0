-- These functions name columns, and must not stop writes when one is renamed or dropped.
-- Nodes refuse to serve the table until it is back.
create or replace function breakwater.raise_version() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  -- Generated columns are computed after this trigger, so the new one is not a difference.
  new.search_name := old.search_name;
  if new is distinct from old then
    new.version := old.version + 1;
    if new.updated_at = old.updated_at then
      new.updated_at := clock_timestamp();
    end if;
  end if;
  return new;
exception when undefined_column then
  return new;
end $$;
--> statement-breakpoint
-- Moves the id sequence past ids that were given explicitly. It would never reach the
-- upper half of the range, and following an id there could exhaust it.
create or replace function breakwater.skip_used_ids() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  ids regclass;
  highest bigint;
begin
  begin
    ids := pg_get_serial_sequence(tg_relid::regclass::text, 'id');
    if tg_level = 'ROW' then
      highest := case when new.id < 1::bigint << 62 then new.id end;
    else
      highest := (select max(id) from new_rows where id < 1::bigint << 62);
    end if;
  exception when undefined_column then
    return null;
  end;
  if highest > coalesce(pg_sequence_last_value(ids), 0) + 1000 then
    perform pg_advisory_xact_lock(ids::oid::bigint);
    -- Only a long jump is safe for setval: over a short one, concurrent inserts could pass it.
    if highest > coalesce(pg_sequence_last_value(ids), 0) + 1000 then
      perform setval(ids, highest);
    end if;
  end if;
  while highest > coalesce(pg_sequence_last_value(ids), 0) loop
    perform nextval(ids);
  end loop;
  return null;
end $$;
--> statement-breakpoint
create or replace function breakwater.require_categories() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  wanted bigint[];
  present bigint;
begin
  begin
    if tg_level = 'ROW' then
      wanted := array(select distinct unnest(new.category_ids));
    else
      wanted := array(select distinct unnest(category_ids) from new_rows);
    end if;
  exception when undefined_column then
    return null;
  end;
  if cardinality(wanted) > 0 then
    execute format('select count(*) from (select from %I.categories c (id) where id = any($1) for key share) c', tg_table_schema)
    into present using wanted;
    if present < cardinality(wanted) then
      raise foreign_key_violation using message = 'category_ids names a category that does not exist';
    end if;
  end if;
  return null;
end $$;
--> statement-breakpoint
create or replace function breakwater.follow_category() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  if tg_op = 'TRUNCATE' then
    execute format($update$ update %I.shops set category_ids = '{}' where category_ids <> '{}' $update$, tg_table_schema);
  else
    -- After a delete new.id is null, so the old id is removed rather than replaced.
    execute format(
      'update %I.shops set category_ids = array_remove(array_replace(category_ids, $1, $2), null)
       where category_ids @> array[$1]', tg_table_schema)
    using old.id, new.id;
  end if;
  return null;
exception when undefined_column then
  return null;
end $$;
--> statement-breakpoint
-- An update that gives no new id or category now calls neither check, and locks no category.
create or replace trigger skip_updated_ids after update on shops
for each row when (old.id <> new.id) execute function breakwater.skip_used_ids();
--> statement-breakpoint
create or replace trigger skip_updated_ids after update on categories
for each row when (old.id <> new.id) execute function breakwater.skip_used_ids();
--> statement-breakpoint
create or replace trigger require_updated_categories after update on shops
for each row when (not new.category_ids <@ old.category_ids) execute function breakwater.require_categories();
--> statement-breakpoint
alter table shops enable always trigger skip_updated_ids, enable always trigger require_updated_categories;
--> statement-breakpoint
alter table categories enable always trigger skip_updated_ids;
