create table categories (id bigint primary key, name text not null);

create table shops (
  id bigint primary key,
  name text,
  category_ids bigint[] not null,
  address text,
  city text,
  region text,
  postal_code text,
  country text,
  phone text,
  website text,
  latitude float8,
  longitude float8,
  rating float8,
  review_count integer,
  sold_count integer,
  avg_price float8,
  -- Those of the week that is measured, with its dated hours, as a weekly job would write them.
  open_minutes int4multirange,
  time_zone text
);
