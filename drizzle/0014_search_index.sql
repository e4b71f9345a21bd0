-- Each node now holds the search index in memory, so writers no longer pay for one in Postgres.
-- Dropping a column rewrites nothing, and takes its indexes with it.
drop trigger if exists learn_inserted_words on shops;
--> statement-breakpoint
drop trigger if exists learn_replicated_words on shops;
--> statement-breakpoint
drop trigger if exists learn_updated_words on shops;
--> statement-breakpoint
drop trigger if exists forget_words on shops;
--> statement-breakpoint
drop index if exists shops_categories, shops_nearby, shops_bounds, shops_cells,
  shops_by_rating, shops_by_reviews, shops_by_low_price, shops_by_high_price;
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
do $$
declare
  dependents text;
begin
  alter table shops drop column if exists search_name, drop column if exists folded_name, drop column if exists search_words;
  drop table breakwater.words;
  drop function breakwater.learn_words, breakwater.words_near, breakwater.late_keys, breakwater.typo_keys,
    breakwater.spelled_words, breakwater.search_words, breakwater.spellings_of,
    breakwater.words_of, breakwater.words_of_any_text, breakwater.fold_text, breakwater.fold_any_text,
    breakwater.cell_path, breakwater.in_box, breakwater.chord, breakwater.on_sphere;
exception when dependent_objects_still_exist then
  get stacked diagnostics dependents = pg_exception_detail;
  raise dependent_objects_still_exist using message =
    'This upgrade removes the columns and functions that search kept in Postgres, and has changed nothing yet. '
    || 'Drop what uses them, upgrade, and create it again: ' || dependents;
end $$;
