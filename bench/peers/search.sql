-- An index for each of the search peer's queries.
create extension postgis;
create extension btree_gist;
create extension pg_trgm;
create extension unaccent;

-- For the letters in the generated names, this is what Breakwater's own folding does.
create function fold(text) returns text language sql immutable strict parallel safe
return lower(unaccent('unaccent', $1));

alter table shops
  add place geography(point) generated always as (st_point(longitude, latitude)::geography) stored,
  add spot point generated always as (point(longitude, latitude)) stored,
  add search_name text collate "C" generated always as (fold(name)) stored,
  add words tsvector generated always as (
    setweight(to_tsvector('simple', fold(name)), 'A') ||
    to_tsvector('simple', fold(address || ' ' || city || ' ' || region || ' ' || postal_code || ' ' || country))) stored;

create index on shops using gist (place);
-- A view's shops are ranked, clustered and counted from an index alone.
create index on shops using gist (spot) include (rating, id);
create index on shops using gist (spot) include (category_ids, city);
create index on shops using gist (spot) include (open_minutes, time_zone);
create index on shops (search_name, id);
create index on shops using gin (words);
create index on shops using gin (search_name gin_trgm_ops);

-- The nearest in a rare category are found without passing over all the others.
create table shop_categories as select id as shop_id, unnest(category_ids)::int as category_id, place from shops;
create index on shop_categories using gist (category_id, place);
alter table shop_categories owner to app;

-- Towns are worked out beforehand, and never change.
create table places as
select fold(city) collate "C" as folded, city, region, country, count(*)::int as shops, avg(latitude) as latitude, avg(longitude) as longitude
from shops group by city, region, country;
create index on places (folded) include (city, region, country, shops, latitude, longitude);
alter table places owner to app;
