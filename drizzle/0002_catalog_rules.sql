-- All three are trusted extensions, which a database's owner may install.
create extension if not exists cube;
--> statement-breakpoint
create extension if not exists pg_trgm;
--> statement-breakpoint
create extension if not exists unaccent;
--> statement-breakpoint
-- Text without case, accents or width. The database's own locale may know only ASCII
-- letters, so a Unicode collation lowers the case wherever the server has one.
do $$
begin
  execute format($create$
    create function breakwater.fold(text) returns text language sql immutable strict parallel safe
    return case
      when octet_length($1) = length($1) then lower($1 collate "C")
      else translate(
        lower(unaccent('unaccent', normalize(
          regexp_replace(normalize($1, nfkd), '[\u0300-\u036f]', '', 'g'), nfc
        )) collate %I),
        'ς', 'σ') collate "C"
    end
  $create$, (
    select collname from pg_collation
    where collname in ('pg_c_utf8', 'und-x-icu', 'C.utf8', 'default')
    order by array_position(array['pg_c_utf8', 'und-x-icu', 'C.utf8', 'default'], collname::text)
    limit 1
  ));
end $$;
--> statement-breakpoint
-- A point on the unit sphere. Straight-line distance between such points orders shops as
-- great-circle distance does, and has no seam at the poles or the antimeridian.
create function breakwater.on_sphere(latitude float8, longitude float8) returns cube
language sql immutable parallel safe
return cube(cube(cube(cosd(latitude) * cosd(longitude)), cosd(latitude) * sind(longitude)), sind(latitude));
--> statement-breakpoint
alter table shops add column search_name text collate "C" generated always as (breakwater.fold(name)) stored;
--> statement-breakpoint
create index shops_text on shops using gin (search_name gin_trgm_ops);
--> statement-breakpoint
create index shops_categories on shops using gin (category_ids);
--> statement-breakpoint
create index shops_nearby on shops using gist (breakwater.on_sphere(latitude, longitude)) where latitude is not null;
--> statement-breakpoint
create index shops_bounds on shops (latitude, longitude);
--> statement-breakpoint
-- Each order is one ascending key that is never null, so a cursor is one row comparison.
create index shops_by_rating on shops (coalesce(-rating, 'Infinity'), id);
--> statement-breakpoint
create index shops_by_reviews on shops (coalesce(-review_count::float8, 'Infinity'), id);
--> statement-breakpoint
create index shops_by_low_price on shops (coalesce(avg_price, 'Infinity'), id);
--> statement-breakpoint
create index shops_by_high_price on shops (coalesce(-avg_price, 'Infinity'), id);
--> statement-breakpoint
create index shops_by_name on shops (coalesce('0' || left(search_name, 200), '1'), id);
--> statement-breakpoint
create function breakwater.raise_version() returns trigger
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
end $$;
--> statement-breakpoint
create trigger raise_version before update on shops
for each row execute function breakwater.raise_version();
--> statement-breakpoint
-- Moves the id sequence past ids that were given explicitly. It would never reach the
-- upper half of the range, and following an id there could exhaust it.
create function breakwater.skip_used_ids() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  ids regclass := pg_get_serial_sequence(tg_relid::regclass::text, 'id');
  highest bigint := (select max(id) from new_rows where id < 1::bigint << 62);
begin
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
create trigger skip_inserted_ids after insert on shops referencing new table as new_rows
for each statement execute function breakwater.skip_used_ids();
--> statement-breakpoint
create trigger skip_updated_ids after update on shops referencing new table as new_rows
for each statement execute function breakwater.skip_used_ids();
--> statement-breakpoint
create trigger skip_inserted_ids after insert on categories referencing new table as new_rows
for each statement execute function breakwater.skip_used_ids();
--> statement-breakpoint
create trigger skip_updated_ids after update on categories referencing new table as new_rows
for each statement execute function breakwater.skip_used_ids();
--> statement-breakpoint
-- Postgres has no foreign keys on array elements. This function and the next do their work.
create function breakwater.require_categories() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  wanted bigint[] := array(select distinct unnest(category_ids) from new_rows);
  present bigint;
begin
  if cardinality(wanted) > 0 then
    execute format('select count(*) from (select from %I.categories where id = any($1) for key share) c', tg_table_schema)
    into present using wanted;
    if present < cardinality(wanted) then
      raise foreign_key_violation using message = 'category_ids names a category that does not exist';
    end if;
  end if;
  return null;
end $$;
--> statement-breakpoint
create function breakwater.follow_category() returns trigger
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
end $$;
--> statement-breakpoint
create trigger require_inserted_categories after insert on shops referencing new table as new_rows
for each statement execute function breakwater.require_categories();
--> statement-breakpoint
create trigger require_updated_categories after update on shops referencing new table as new_rows
for each statement execute function breakwater.require_categories();
--> statement-breakpoint
create trigger follow_delete after delete on categories
for each row execute function breakwater.follow_category();
--> statement-breakpoint
create trigger follow_new_id after update of id on categories
for each row when (old.id <> new.id) execute function breakwater.follow_category();
--> statement-breakpoint
create trigger follow_truncate after truncate on categories
for each statement execute function breakwater.follow_category();
--> statement-breakpoint
alter table shops
  enable always trigger raise_version,
  enable always trigger skip_inserted_ids,
  enable always trigger skip_updated_ids,
  enable always trigger require_inserted_categories,
  enable always trigger require_updated_categories;
--> statement-breakpoint
alter table categories
  enable always trigger skip_inserted_ids,
  enable always trigger skip_updated_ids,
  enable always trigger follow_delete,
  enable always trigger follow_new_id,
  enable always trigger follow_truncate;
