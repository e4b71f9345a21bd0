-- The path of the smallest map cell that holds a position: one hex digit for each of 12 levels, whose
-- upper two bits are the row and lower two the column. Each prefix is the path of a larger cell.
create function breakwater.cell_path(latitude float8, longitude float8) returns text
language plpgsql immutable strict parallel safe as $$
declare
  x bigint := least(pg_catalog.floor((longitude + 180) / 360 * 16777216), 16777215);
  y bigint := least(pg_catalog.floor((latitude + 90) / 180 * 16777216), 16777215);
begin
  -- Spreads each pair of bits into a digit of its own.
  x := (x | (x << 16)) & x'0000ffff0000ffff'::bigint;
  x := (x | (x << 8)) & x'00ff00ff00ff00ff'::bigint;
  x := (x | (x << 4)) & x'0f0f0f0f0f0f0f0f'::bigint;
  x := (x | (x << 2)) & x'3333333333333333'::bigint;
  y := (y | (y << 16)) & x'0000ffff0000ffff'::bigint;
  y := (y | (y << 8)) & x'00ff00ff00ff00ff'::bigint;
  y := (y | (y << 4)) & x'0f0f0f0f0f0f0f0f'::bigint;
  y := (y | (y << 2)) & x'3333333333333333'::bigint;
  return pg_catalog.lpad(pg_catalog.to_hex((y << 2) | x), 12, '0');
end $$;
--> statement-breakpoint
-- Whoever writes a shop runs it for the index.
grant execute on function breakwater.cell_path to public;
--> statement-breakpoint
create index shops_cells on shops ((breakwater.cell_path(latitude, longitude) collate "C")) where latitude is not null;
