-- Each node now holds the search index in memory, so writers no longer pay for one in Postgres.
drop trigger if exists learn_inserted_words on shops;
--> statement-breakpoint
drop trigger if exists learn_replicated_words on shops;
--> statement-breakpoint
drop trigger if exists learn_updated_words on shops;
--> statement-breakpoint
drop trigger if exists forget_words on shops;
--> statement-breakpoint
drop index if exists shops_categories, shops_nearby, shops_bounds, shops_cells, shops_text, shops_words,
  shops_by_name, shops_by_rating, shops_by_reviews, shops_by_low_price, shops_by_high_price;
--> statement-breakpoint
create or replace function breakwater.raise_version() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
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
-- Dropping a column rewrites nothing. Postgres refuses if a view needs it, but would silently drop a user's index or constraint.
do $$
declare
  dependents text := (
    select string_agg(distinct pg_describe_object(classid, objid, objsubid) || ' depends on column ' || attname, '; ')
    from pg_depend join pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
    where refclassid = 'pg_class'::regclass and attrelid = 'shops'::regclass
      and attname in ('search_name', 'folded_name', 'search_words')
      and (classid, objid) not in (select tableoid, oid from pg_attrdef where (adrelid, adnum) = (attrelid, attnum)));
begin
  if dependents is not null then
    raise dependent_objects_still_exist using detail = dependents;
  end if;
  alter table shops drop column if exists search_name, drop column if exists folded_name, drop column if exists search_words;
  drop table breakwater.words;
  drop function breakwater.learn_words, breakwater.words_near, breakwater.late_keys, breakwater.typo_keys,
    breakwater.spelled_words, breakwater.search_words, breakwater.spellings_of, breakwater.fold,
    breakwater.words_of, breakwater.words_of_any_text, breakwater.fold_text, breakwater.fold_any_text,
    breakwater.cell_path, breakwater.in_box, breakwater.chord, breakwater.on_sphere;
exception when dependent_objects_still_exist then
  get stacked diagnostics dependents = pg_exception_detail;
  raise dependent_objects_still_exist using message =
    'This upgrade removes the columns and functions that search kept in Postgres, and has changed nothing yet. '
    || 'Drop what uses them, upgrade, and create it again: ' || dependents;
end $$;
--> statement-breakpoint
-- An import compares the names of shops that have no id by this, without case, accents or width. Nothing else uses it.
alter function breakwater.fold_any rename to import_name_key;
--> statement-breakpoint
grant execute on function breakwater.import_name_key to public;
--> statement-breakpoint
-- No index finds a category's shops, so all the categories that a statement deletes share one scan.
create function breakwater.follow_deleted_categories() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set jit = off as $$
declare
  gone bigint[];
begin
  gone := array(select id from old_rows);
  if cardinality(gone) > 0 then
    -- Postgres hashes a long list for `any` and `all`. For && it would compare every pair.
    execute format('update %I.shops set category_ids = array(select c from unnest(category_ids) c where c <> all($1))
      where exists (select from unnest(category_ids) c where c = any($1))', tg_table_schema)
    using gone;
  end if;
  return null;
exception when undefined_column then
  return null;
end $$;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.follow_deleted_categories');
--> statement-breakpoint
create trigger follow_deletes after delete on categories referencing old table as old_rows
for each statement execute function breakwater.follow_deleted_categories();
--> statement-breakpoint
-- Logical replication fires only row triggers.
alter table categories enable replica trigger follow_delete;
