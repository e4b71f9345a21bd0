-- The output of changeLogSql and of triggerSql for both tables. A test checks that they still agree.
create schema if not exists breakwater;
--> statement-breakpoint
create table if not exists breakwater.changes (
  id bigint generated always as identity primary key,
  seq bigint unique, -- given at commit
  keys text[], -- null means everything
  deleted boolean not null default false,
  committed_at timestamptz
);
--> statement-breakpoint
create sequence if not exists breakwater.change_numbers;
--> statement-breakpoint
create table if not exists breakwater.pruning (
  singleton boolean primary key default true check (singleton),
  pruned_through bigint not null
);
--> statement-breakpoint
-- Unlogged, so that a crash or a failover empties it and the database gets a new identity.
create unlogged table if not exists breakwater.epoch (
  singleton boolean primary key default true check (singleton),
  token uuid not null default gen_random_uuid()
);
--> statement-breakpoint
-- Unlogged to spare each sync a disk flush. Whatever empties it also changes the identity.
create unlogged table if not exists breakwater.nodes (
  id uuid primary key,
  name text not null,
  identity text not null,
  applied bigint not null,
  expires_at timestamptz not null
) with (fillfactor = 20);
--> statement-breakpoint
-- The lock is held until the commit is visible, so numbers become visible in order.
create or replace function breakwater.number_change() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  number bigint;
begin
  perform pg_advisory_xact_lock(hashtext('breakwater.changes'));
  number := nextval('breakwater.change_numbers');
  update breakwater.changes set seq = number, committed_at = clock_timestamp() where id = new.id;
  perform pg_notify('breakwater_changes', number::text);
  return null;
end $$;
--> statement-breakpoint
drop trigger if exists breakwater_number on breakwater.changes;
--> statement-breakpoint
create constraint trigger breakwater_number after insert on breakwater.changes
deferrable initially deferred for each row execute function breakwater.number_change();
--> statement-breakpoint
alter table breakwater.changes enable always trigger breakwater_number;
--> statement-breakpoint
-- For changes that triggers cannot see. With no argument, everything is invalid.
create or replace function breakwater_invalidate(keys text[] default null) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  insert into breakwater.changes (keys) values (array_remove(keys, null));
end $$;
--> statement-breakpoint
-- Keeps the newest row, which holds the highest number, and works in bounded steps.
create or replace function breakwater.prune(retention interval) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  keep_from bigint;
begin
  if not pg_try_advisory_xact_lock(hashtext('breakwater.pruning')) then
    return;
  end if;
  select least(
    max(seq),
    min(seq) + 200000,
    (select seq from breakwater.changes where committed_at > now() - retention order by seq limit 1)
  ) into keep_from from breakwater.changes;
  with gone as (delete from breakwater.changes where seq < keep_from returning seq)
  insert into breakwater.pruning (pruned_through) select max(seq) from gone having count(*) > 0
  on conflict (singleton) do update set pruned_through = excluded.pruned_through;
  delete from breakwater.nodes where expires_at < now() - interval '1 minute';
end $$;
--> statement-breakpoint
create or replace function breakwater."record_shop"() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  changed text[];
begin
  case tg_op
    when 'INSERT' then changed := array(select 'shop:' || r."id" from new_rows r limit 1001);
    when 'DELETE' then changed := array(select 'shop:' || r."id" from old_rows r limit 1001);
    when 'UPDATE' then changed := array(
      (select 'shop:' || r."id" from old_rows r limit 1001) union (select 'shop:' || r."id" from new_rows r limit 1001));
    else changed := null;
  end case;
  if cardinality(changed) = 0 then
    return null;
  elsif changed is null or cardinality(changed) > 1000 then
    insert into breakwater.changes (keys) values (null);
    return null;
  end if;
  if tg_op <> 'UPDATE' then
    changed := changed || 'shop/search'::text;
  elsif exists (
    select r."id"::text, r."name"::text, r."category_ids"::text, r."latitude"::text, r."longitude"::text, r."avg_price"::text, r."rating"::text, r."review_count"::text, r."source"::text, r."external_id"::text from new_rows r
    except
    select r."id"::text, r."name"::text, r."category_ids"::text, r."latitude"::text, r."longitude"::text, r."avg_price"::text, r."rating"::text, r."review_count"::text, r."source"::text, r."external_id"::text from old_rows r
  ) then
    changed := changed || 'shop/search'::text;
  end if;
  if tg_op <> 'UPDATE' then
    changed := changed || 'shop/membership'::text;
  elsif exists (
    select r."id"::text, r."category_ids"::text from new_rows r
    except
    select r."id"::text, r."category_ids"::text from old_rows r
  ) then
    changed := changed || 'shop/membership'::text;
  end if;
  insert into breakwater.changes (keys, deleted) values (changed, tg_op = 'DELETE');
  return null;
end $$;
--> statement-breakpoint
create or replace trigger "breakwater_shop_insert" after insert on "shops"
referencing new table as new_rows for each statement execute function breakwater."record_shop"();
--> statement-breakpoint
alter table "shops" enable always trigger "breakwater_shop_insert";
--> statement-breakpoint
create or replace trigger "breakwater_shop_update" after update on "shops"
referencing old table as old_rows new table as new_rows for each statement execute function breakwater."record_shop"();
--> statement-breakpoint
alter table "shops" enable always trigger "breakwater_shop_update";
--> statement-breakpoint
create or replace trigger "breakwater_shop_delete" after delete on "shops"
referencing old table as old_rows for each statement execute function breakwater."record_shop"();
--> statement-breakpoint
alter table "shops" enable always trigger "breakwater_shop_delete";
--> statement-breakpoint
create or replace trigger "breakwater_shop_truncate" after truncate on "shops"
for each statement execute function breakwater."record_shop"();
--> statement-breakpoint
alter table "shops" enable always trigger "breakwater_shop_truncate";
--> statement-breakpoint
create or replace function breakwater."record_category"() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  changed text[];
begin
  case tg_op
    when 'INSERT' then changed := array(select 'category:' || r."id" from new_rows r limit 1001);
    when 'DELETE' then changed := array(select 'category:' || r."id" from old_rows r limit 1001);
    when 'UPDATE' then changed := array(
      (select 'category:' || r."id" from old_rows r limit 1001) union (select 'category:' || r."id" from new_rows r limit 1001));
    else changed := null;
  end case;
  if cardinality(changed) = 0 then
    return null;
  elsif changed is null or cardinality(changed) > 1000 then
    insert into breakwater.changes (keys) values (null);
    return null;
  end if;
  if tg_op <> 'UPDATE' then
    changed := changed || 'category/list'::text;
  elsif exists (
    select r."id"::text, r."sort"::text from new_rows r
    except
    select r."id"::text, r."sort"::text from old_rows r
  ) then
    changed := changed || 'category/list'::text;
  end if;
  insert into breakwater.changes (keys, deleted) values (changed, tg_op = 'DELETE');
  return null;
end $$;
--> statement-breakpoint
create or replace trigger "breakwater_category_insert" after insert on "categories"
referencing new table as new_rows for each statement execute function breakwater."record_category"();
--> statement-breakpoint
alter table "categories" enable always trigger "breakwater_category_insert";
--> statement-breakpoint
create or replace trigger "breakwater_category_update" after update on "categories"
referencing old table as old_rows new table as new_rows for each statement execute function breakwater."record_category"();
--> statement-breakpoint
alter table "categories" enable always trigger "breakwater_category_update";
--> statement-breakpoint
create or replace trigger "breakwater_category_delete" after delete on "categories"
referencing old table as old_rows for each statement execute function breakwater."record_category"();
--> statement-breakpoint
alter table "categories" enable always trigger "breakwater_category_delete";
--> statement-breakpoint
create or replace trigger "breakwater_category_truncate" after truncate on "categories"
for each statement execute function breakwater."record_category"();
--> statement-breakpoint
alter table "categories" enable always trigger "breakwater_category_truncate";
