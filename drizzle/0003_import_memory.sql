-- For each column edited since its import, the value that the file gave. It stays null for
-- an unedited shop, so an import stores nothing twice.
alter table shops add column imported_values jsonb;
--> statement-breakpoint
create function breakwater.remember_imported() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  edited jsonb := to_jsonb(new);
begin
  new.imported_values := nullif(coalesce((
    select jsonb_object_agg(key, value)
    from jsonb_each(to_jsonb(old) - '{id,search_name,version,created_at,updated_at,imported_values}'::text[])
    where value <> edited -> key
  ), '{}') || coalesce(old.imported_values, '{}'), '{}');
  return new;
end $$;
--> statement-breakpoint
create trigger remember_imported before update on shops for each row
when (old.source is not null and current_setting('breakwater.importing', true) is distinct from 'on')
execute function breakwater.remember_imported();
--> statement-breakpoint
alter table shops enable always trigger remember_imported;
--> statement-breakpoint
-- How files refer to a category ("name:cafe" or "id:7"), which outlasts a rename, and what
-- a file of categories last said about it.
alter table categories add column import_key text unique, add column imported_values jsonb;
