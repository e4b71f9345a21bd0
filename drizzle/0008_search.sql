-- A name as it is folded, and then the other ways in which it gets typed: without what separates its
-- parts ("Wal-Mart", "K.F.C.", a space in Japanese), and with an elided article set apart ("L'Atelier").
-- Two spaces stand between them, which no folded text has.
create function breakwater.spellings_of(name text) returns text
language plpgsql immutable strict parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
  spellings text := breakwater.fold_text(name);
  other text;
begin
  if name collate "C" !~ '[-.&''`]|[^ -~]' then
    return spellings;
  end if;
  foreach other in array array[
    regexp_replace(name collate "C", E'[-.&\\u00b7\\u2010-\\u2015\\u30fb\\uff06\\uff0d\\uff0e\\uff65]|'
      '([\\u0e00-\\u109f\\u1780-\\u17ff\\u3040-\\u9fff\\uff66-\\uff9f])[ \\u3000]+', E'\\1', 'g'),
    regexp_replace(name collate "C", E'\\m([A-Za-z]{1,2}|[Dd]ell|[Aa]ll)[''`\\u00b4\\u2019](?=[^ ]{3})', E'\\1 ', 'g')
  ] loop
    if other <> name then
      spellings := spellings || '  ' || breakwater.fold_text(other);
    end if;
  end loop;
  return spellings;
end $$;
--> statement-breakpoint
-- Because shops has a trigger before updates, each update computes all its generated columns. A function
-- in SQL is parsed again for every statement, and one in PL/pgSQL only once. So fold becomes one of those.
do $$
begin
  execute replace(pg_get_functiondef('breakwater.fold'::regproc), 'breakwater.fold(', 'breakwater.fold_any(');
end $$;
--> statement-breakpoint
create or replace function breakwater.fold(text) returns text
language plpgsql immutable strict parallel safe security definer set search_path = pg_catalog, pg_temp as $$
begin
  if octet_length($1) = length($1) then
    return lower($1 collate "C");
  end if;
  return breakwater.fold_any($1);
end $$;
--> statement-breakpoint
-- The lexemes that searches find a shop by. src/catalog/search/lexemes.ts spells them alike.
-- Text is cut far beyond what the API accepts, so that nothing written by plain SQL is too large for them.
-- It and the two above run as their owner, because a role that may write shops need not be allowed into this schema.
create function breakwater.search_words(name text, address text, area text, city text, region text, postal_code text, country text)
returns tsvector language plpgsql immutable parallel safe security definer set search_path = pg_catalog, pg_temp as $$
declare
  lexemes text[];
  word text;
  folded text[];
  joined_code text;
begin
  name := breakwater.spellings_of(left(name, 1000));
  -- One call in a loop, because each transaction sets up every place that calls it.
  foreach word in array array[
    coalesce(left(address, 1000), '') || ' ' || coalesce(left(area, 1000), ''),
    left(city, 500), left(region, 500), left(postal_code, 500), left(country, 500)
  ] loop
    folded := array_append(folded, breakwater.fold_text(word));
  end loop;
  address := folded[1];
  city := folded[2];
  region := folded[3];
  postal_code := folded[4];
  country := folded[5];
  joined_code := nullif(replace(postal_code, ' ', ''), postal_code);
  word := left(concat_ws(' ', address, city, region, postal_code, joined_code, country), 5000);
  lexemes := breakwater.words_of(word) || array['=' || left(split_part(name, '  ', 1), 60), '#p' || left(joined_code, 400),
    '#c' || left(city, 400), '#r' || left(region, 400), '#n' || left(country, 400), '#p' || left(postal_code, 400)];
  word := left(coalesce(name, ''), 2000);
  foreach word in array breakwater.words_of(word) loop
    lexemes := array_append(lexemes, '@' || word);
  end loop;
  return array_to_tsvector(array_remove(lexemes, null));
end $$;
--> statement-breakpoint
drop index if exists shops_text;
--> statement-breakpoint
alter table shops
  add column time_zone text,
  add column hidden boolean default false not null,
  add column folded_name text collate "C" generated always as (breakwater.spellings_of(name)) stored,
  add column search_words tsvector
    generated always as (breakwater.search_words(name, address, area, city, region, postal_code, country)) stored;
--> statement-breakpoint
-- The API cannot return a list of lists. Rows that were there before are left as they are.
alter table shops add constraint shops_categories_flat check (array_ndims(category_ids) = 1) not valid;
--> statement-breakpoint
create index shops_text on shops using gin (folded_name gin_trgm_ops);
--> statement-breakpoint
create index shops_words on shops using gin (search_words);
--> statement-breakpoint
create or replace function breakwater.raise_version() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  -- Generated columns are computed after this trigger, so the new ones are not a difference.
  new.search_name := old.search_name;
  new.folded_name := old.folded_name;
  new.search_words := old.search_words;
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
-- Every word that a typo may have been meant as. One that no shop has any more does no harm, since
-- it finds nothing. Nor does a second copy, so there is no unique index for writers to wait at.
create table breakwater.words (word text collate "C" not null);
--> statement-breakpoint
-- Leaves out numbers, and the large scripts without spaces, in which no typo is forgiven.
create function breakwater.spelled_words(lexemes text[]) returns setof text
language sql immutable parallel safe
begin atomic
  select distinct word from unnest(lexemes) lexeme, ltrim(lexeme collate "C", '@') word
  where length(word) >= 4 and word ~ E'^[^#=\\u0e00-\\u109f\\u1780-\\u17ff\\u3000-\\u9fff]' and word ~ '[^0-9]{2}';
end;
--> statement-breakpoint
insert into breakwater.words
select breakwater.spelled_words(array(select distinct unnest(tsvector_to_array(search_words)) from shops));
--> statement-breakpoint
-- A word's first five letters, with each left out in turn. Two words that are one typo apart there share one of these.
create function breakwater.typo_keys(word text) returns text[]
language sql immutable parallel safe
return array[
  substr(word, 2, 4), left(word, 1) || substr(word, 3, 3), left(word, 2) || substr(word, 4, 2),
  left(word, 3) || substr(word, 5, 1), left(word, 4)];
--> statement-breakpoint
-- If two typos are in the first five letters, the next four are right, and at most two places away.
create function breakwater.late_keys(word text) returns text[]
language sql immutable parallel safe
return (array[substr(word, 4, 4), substr(word, 5, 4), substr(word, 6, 4), substr(word, 7, 4), substr(word, 8, 4)])[:length(word) - 6];
--> statement-breakpoint
create index words_by_word on breakwater.words (word);
--> statement-breakpoint
create index words_by_keys on breakwater.words using gin ((breakwater.typo_keys(word) || breakwater.late_keys(word)))
with (gin_pending_list_limit = 256);
--> statement-breakpoint
-- All the words with a beginning that is within `typos` of the typed one, and some more.
create function breakwater.words_near(typed text, typos int) returns setof text
language plpgsql stable security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off as $$
declare
  -- The second late key is for a swap of the fifth letter and the sixth.
  keys text[] := breakwater.typo_keys(typed)
    || case when typos > 1 then array[substr(typed, 6, 4), substr(typed, 5, 1) || substr(typed, 7, 3)] end;
begin
  return query select distinct word from breakwater.words
  where (breakwater.typo_keys(word) || breakwater.late_keys(word)) && keys and length(word) >= length(typed) - typos;
end $$;
--> statement-breakpoint
create function breakwater.learn_words() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
  lexemes text[];
begin
  if tg_op = 'TRUNCATE' then
    truncate breakwater.words;
    return null;
  elsif tg_level = 'STATEMENT' then
    lexemes := array(select distinct unnest(tsvector_to_array(search_words)) collate "C" from new_rows);
  else
    lexemes := tsvector_to_array(ts_delete(new.search_words, coalesce(tsvector_to_array(old.search_words), '{}')));
  end if;
  -- Reading the list would make serializable writers of different shops conflict.
  if current_setting('transaction_isolation') = 'serializable' then
    insert into breakwater.words select breakwater.spelled_words(lexemes);
  else
    insert into breakwater.words select spelled from breakwater.spelled_words(lexemes) spelled
    where (select 1 from breakwater.words where word = spelled limit 1) is null
    order by spelled; -- which keeps a large insert on few pages of the indexes
  end if;
  return null;
exception when undefined_column then
  return null;
end $$;
--> statement-breakpoint
create trigger learn_inserted_words after insert on shops referencing new table as new_rows
for each statement execute function breakwater.learn_words();
--> statement-breakpoint
-- Logical replication fires only row triggers.
create trigger learn_replicated_words after insert on shops
for each row execute function breakwater.learn_words();
--> statement-breakpoint
create trigger learn_updated_words after update on shops
for each row when (old.search_words <> new.search_words) execute function breakwater.learn_words();
--> statement-breakpoint
create trigger forget_words after truncate on shops
for each statement execute function breakwater.learn_words();
--> statement-breakpoint
alter table shops
  enable replica trigger learn_replicated_words,
  enable always trigger learn_updated_words,
  enable always trigger forget_words;
--> statement-breakpoint
-- Takes back what default privileges gave. The list is read and written only through the functions.
do $$
declare
  command text;
begin
  for command in
    select distinct format('revoke all on %s from %s', name, case grantee when 0 then 'public' else grantee::regrole::text end)
    from (
      select 'table breakwater.words', relacl, relowner from pg_class where oid = 'breakwater.words'::regclass
      union all
      select 'function breakwater.learn_words', coalesce(proacl, acldefault('f', proowner)), proowner
      from pg_proc where oid = 'breakwater.learn_words'::regproc
    ) objects (name, acl, owner), aclexplode(acl) where grantee <> owner
  loop
    execute command;
  end loop;
end $$;
--> statement-breakpoint
-- Whoever writes a shop runs the first two. Only a role that was let into the schema can name the last.
grant execute on function breakwater.spellings_of, breakwater.search_words, breakwater.words_near to public;
