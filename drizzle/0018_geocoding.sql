-- A position that was found from an address is dropped with it, unless the same update moves the shop.
create function breakwater.drop_found_position() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  if (new.latitude, new.longitude) = (old.latitude, old.longitude)
    and (new.address, new.city, new.region, new.postal_code, new.country)
      is distinct from (old.address, old.city, old.region, old.postal_code, old.country)
  then
    new.latitude := null;
    new.longitude := null;
    new.location_accuracy := null;
  end if;
  return new;
exception when undefined_column then
  return new;
end $$;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.drop_found_position');
--> statement-breakpoint
create trigger accuracy_3_drop before update on shops
for each row when (old.location_accuracy is not null and new.location_accuracy is not null)
execute function breakwater.drop_found_position();
--> statement-breakpoint
-- When the geocoder may next be asked, for the client ''. For any other, a hash, when it will have its whole share again.
create unlogged table breakwater.geocoder_turns (client text primary key, next_at timestamptz not null);
--> statement-breakpoint
call breakwater.reserve_for_nodes('breakwater.geocoder_turns');
--> statement-breakpoint
-- Each turn costs its asker `share_ms`, and it may owe `burst` of them. Only one that owes none books a turn ahead.
create function breakwater.take_geocoder_turn(
  asker text, interval_ms float8, ahead_ms float8, share_ms float8, burst int, out outcome text, out wait_ms float8
) language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  free_at timestamptz;
  moment timestamptz;
  owed_ms float8;
begin
  insert into breakwater.geocoder_turns as turns values ('', clock_timestamp())
  on conflict (client) do update set next_at = turns.next_at returning next_at into free_at;
  moment := clock_timestamp();
  delete from breakwater.geocoder_turns where client <> '' and next_at <= moment;
  owed_ms := coalesce((select 1000 * extract(epoch from next_at - moment) from breakwater.geocoder_turns where client = asker), 0);
  wait_ms := greatest(1000 * extract(epoch from free_at - moment), 0);
  if owed_ms > (burst - 1) * share_ms then
    outcome := 'over share';
    wait_ms := owed_ms - (burst - 1) * share_ms;
  elsif wait_ms > (case when owed_ms = 0 then ahead_ms else 0 end) then
    outcome := 'busy';
  else
    outcome := 'taken';
    insert into breakwater.geocoder_turns
    select name, moment + ms * interval '1 ms' from (values ('', wait_ms + interval_ms), (asker, owed_ms + share_ms)) due (name, ms)
    where name is not null
    on conflict (client) do update set next_at = excluded.next_at;
  end if;
end $$;
