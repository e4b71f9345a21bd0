-- The change feed: a stream of rows for staff and one for the public, each row with the ids of up to 1,000 shops.
-- A writer adds rows with no position. They are numbered once they have committed, so none can appear behind a follower.
create table breakwater.feed (
  id bigint primary key generated always as identity,
  stream text not null,
  kind text not null, -- changed, shown, removed, categories (whose ids it has), or unknown
  ids bigint[] not null,
  xact xid8 not null default pg_current_xact_id(),
  span box, -- when its transaction began, by the range of its ids
  position bigint,
  size int,
  token uuid, -- tells this row from one that is given its position after a restore
  numbered_at timestamptz
);
--> statement-breakpoint
create index on breakwater.feed (stream, position, id);
--> statement-breakpoint
create index on breakwater.feed using gist (span) where kind = 'shown';
--> statement-breakpoint
call breakwater.reserve_for_nodes('breakwater.feed');
--> statement-breakpoint
create function breakwater.feed_chunks(sorted bigint[]) returns setof bigint[] language sql immutable parallel safe
as 'select sorted[first : first + 999] from pg_catalog.generate_series(1, pg_catalog.cardinality(sorted), 1000) first';
--> statement-breakpoint
-- It reads no other row, so serializable writers do not conflict over it.
create function breakwater.add_to_feed() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set jit = off as $$
declare
  touched bigint[];
  changed bigint[];
  shown bigint[];
  removed bigint[];
  began float8 := extract(epoch from now()) * 1e6;
begin
  -- A subscriber that is sent the feed too must not number its own rows among them.
  if current_setting('session_replication_role') = 'replica' then
    if exists (select from pg_subscription_rel where srrelid = 'breakwater.feed'::regclass) then
      return null;
    end if;
  end if;

  -- The inserts stay outside this block, where each would use up a subtransaction.
  begin
    if tg_argv[0] = 'categories' then
      if (old.name, old.icon, old.sort) is not distinct from (new.name, new.icon, new.sort) then
        return null;
      end if;
      touched := array[new.id];
      changed := touched;
    elsif tg_op = 'TRUNCATE' and current_setting('transaction_isolation') <> 'read committed' then
      touched := '{}'; -- It also removes the rows that its snapshot does not show.
    elsif tg_op = 'TRUNCATE' then
      execute format('select array_agg(id order by id), array_agg(id order by id) filter (where not hidden) from %s',
        tg_relid::regclass) into touched, removed;
    elsif tg_level = 'ROW' then
      touched := array(select id from (select old.id union select new.id) ids (id) where id is not null order by id);
      removed := array(select old.id where not old.hidden except select new.id where not new.hidden);
      shown := array(select new.id where not new.hidden except select old.id where not old.hidden);
      changed := array(select new.id where not new.hidden intersect select old.id where not old.hidden);
    elsif tg_op = 'INSERT' then
      select array_agg(id), array_agg(id) filter (where not hidden) into touched, shown
      from (select id, hidden from new_rows order by id) sorted;
    elsif tg_op = 'DELETE' then
      select array_agg(id), array_agg(id) filter (where not hidden) into touched, removed
      from (select id, hidden from old_rows order by id) sorted;
    else
      select array_agg(id), array_agg(id) filter (where was_public and is_public),
        array_agg(id) filter (where is_public and not was_public), array_agg(id) filter (where was_public and not is_public)
      into touched, changed, shown, removed
      from (
        select id, o.hidden is false as was_public, n.hidden is false as is_public from old_rows o full join new_rows n using (id)
        where o.version is distinct from n.version or o.* *<> n.* order by id
      ) sorted;
    end if;
  exception when undefined_column or undefined_function or datatype_mismatch then
    -- A renamed or dropped column must not stop writes. Followers are told to start again.
    touched := '{}';
  end;

  if touched = '{}' then
    insert into breakwater.feed (stream, kind, ids) values ('staff', 'unknown', '{}'), ('public', 'unknown', '{}');
  elsif touched is not null then
    insert into breakwater.feed (stream, kind, ids, span)
    select stream, coalesce(tg_argv[0], kind), ids, case when kind <> 'changed' then
      box(point(began, ids[1]), point(began + 0.5, ids[cardinality(ids)] + 0.5)) end
    from (
      values ('staff', 'changed', touched), ('public', 'changed', changed), ('public', 'shown', shown), ('public', 'removed', removed)
    ) lists (stream, kind, sorted), breakwater.feed_chunks(sorted) ids;
  end if;
  return null;
end $$;
--> statement-breakpoint
call breakwater.reserve_for_owner('breakwater.add_to_feed');
--> statement-breakpoint
create trigger feed_inserted after insert on shops referencing new table as new_rows
for each statement execute function breakwater.add_to_feed();
--> statement-breakpoint
create trigger feed_updated after update on shops referencing old table as old_rows new table as new_rows
for each statement execute function breakwater.add_to_feed();
--> statement-breakpoint
create trigger feed_deleted after delete on shops referencing old table as old_rows
for each statement execute function breakwater.add_to_feed();
--> statement-breakpoint
create trigger feed_truncated before truncate on shops execute function breakwater.add_to_feed();
--> statement-breakpoint
create trigger feed_replicated after insert or update or delete on shops for each row execute function breakwater.add_to_feed();
--> statement-breakpoint
create trigger feed_updated after update on categories for each row execute function breakwater.add_to_feed('categories');
--> statement-breakpoint
-- Logical replication fires only row triggers, and those for truncation.
alter table shops enable replica trigger feed_replicated, enable always trigger feed_truncated;
--> statement-breakpoint
alter table categories enable always trigger feed_updated;
--> statement-breakpoint
-- Numbers the oldest rows that have committed, and gives the stream's last. Nodes run it, with their own rights and path.
create function breakwater.advance_feed(wanted text, max_rows int, out head bigint, out head_token uuid, out taken int)
language plpgsql
-- The table's size swings, and a plan that was made while it was small must hold when it is large.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
#variable_conflict use_variable
declare
  changed_categories bigint[];
begin
  taken := 0;
  select position, token into head, head_token from breakwater.feed
  where stream = wanted and position is not null
    and not exists (select from breakwater.feed where stream = wanted and position is null)
  order by position desc limit 1;
  if found then
    return;
  end if;

  perform pg_advisory_xact_lock(hashtext('breakwater.feed'), hashtext(wanted));
  select max(position) into head from breakwater.feed where stream = wanted;
  if head is null then
    insert into breakwater.feed (stream, kind, ids) values (wanted, 'changed', '{}');
  end if;

  -- A category is part of its shops. They are listed only now, since one may have joined it while it was being changed.
  with changed as (
    select id, ids from (
      select * from breakwater.feed where stream = wanted and position is null order by position, id limit max_rows
    ) oldest where kind = 'categories'
  ), emptied as (
    update breakwater.feed set kind = 'changed', ids = '{}' where id = any(array(select id from changed))
  ) select array_agg(distinct ids[1]) into changed_categories from changed;
  if changed_categories is not null then
    insert into breakwater.feed (stream, kind, ids) select wanted, 'changed', breakwater.feed_chunks(array(
      select distinct id from (select id, unnest(category_ids) as category from shops where wanted = 'staff' or not hidden) pairs
      where category = any(changed_categories) order by id));
  end if;

  -- Nobody saw a shop that one transaction both showed and removed, so the public is not told of it.
  with oldest as (
    select id, row_number() over (order by id) as place, case kind when 'removed' then array(
      select unnest(ids) except select unnest(earlier.ids) from breakwater.feed earlier
      where earlier.kind = 'shown' and earlier.span && waiting.span and earlier.xact = waiting.xact and earlier.id < waiting.id
    ) end as seen
    from (select * from breakwater.feed where stream = wanted and position is null order by position, id limit max_rows) waiting
    where kind <> 'categories'
  )
  update breakwater.feed f set position = coalesce(head, 0) + place, ids = coalesce(seen, ids),
    size = cardinality(coalesce(seen, ids)), token = gen_random_uuid(), numbered_at = now()
  from oldest where f.id = oldest.id and f.id = any(array(select id from oldest));
  get diagnostics taken = row_count;

  select position, token into head, head_token from breakwater.feed
  where stream = wanted and position is not null order by position desc limit 1;
end $$;
--> statement-breakpoint
grant execute on function breakwater.feed_chunks, breakwater.advance_feed to public;
