-- A constant default rewrites no row. The rows that exist meet the checks, so they are not scanned either.
alter table shops
  add column location_accuracy text,
  add column special_hours text,
  add column status text not null default 'OPERATING',
  add constraint shops_status_known
    check (status in ('OPERATING', 'COMING_SOON', 'TEMPORARILY_CLOSED', 'PERMANENTLY_CLOSED')) not valid,
  add constraint shops_location_accuracy_known check (location_accuracy in ('ADDRESS', 'TOWN')) not valid;
--> statement-breakpoint
-- An update that moves a shop and does not set location_accuracy gives the position, which null stands for.
-- Only `update of` tells that a column was set, so the first trigger marks its value for the second, in lower case.
create function breakwater.follow_position() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  if (new.latitude, new.longitude) is distinct from (old.latitude, old.longitude) then
    new.location_accuracy := case when tg_argv[0] = 'mark' then lower(new.location_accuracy collate "C")
      when new.latitude is not null then nullif(upper(new.location_accuracy collate "C"), new.location_accuracy) end;
  end if;
  return new;
exception when undefined_column then
  return new;
end $$;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.follow_position');
--> statement-breakpoint
create trigger accuracy_1_mark before update of location_accuracy on shops
for each row when (new.location_accuracy is not null) execute function breakwater.follow_position('mark');
--> statement-breakpoint
create trigger accuracy_2_settle before update on shops
for each row when (new.location_accuracy is not null) execute function breakwater.follow_position('settle');
