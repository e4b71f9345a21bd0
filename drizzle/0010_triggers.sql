-- Generated from changeLogSql: c237305397a3
create schema if not exists breakwater;
--> statement-breakpoint
do $install$
declare
  installed int;
  node_roles text[] := '{}';
  node_role text;
  statement text;
begin
  perform pg_advisory_xact_lock(hashtext('breakwater.install'));
  if to_regprocedure('breakwater.log_version()') is not null then
    execute 'select breakwater.log_version()' into installed;
    if installed = 2 then
      return;
    end if;
    raise exception 'The change log has version %, and this Breakwater knows version 2. Upgrade Breakwater.', installed;
  end if;

  if to_regclass('breakwater.nodes') is not null then
    -- Whoever could run a node still can.
    node_roles := array(
      select case grantee when 0 then 'public' else grantee::regrole::text end from (
        select (aclexplode(nspacl)).grantee from pg_namespace where nspname = 'breakwater'
        union select (aclexplode(relacl)).grantee from pg_class where oid = to_regclass('breakwater.nodes')
      ) known, coalesce((select rolname from pg_roles where oid = grantee), 'public') role_name
      where has_schema_privilege(role_name, 'breakwater', 'usage')
        and has_table_privilege(role_name, 'breakwater.nodes', 'insert'));
    for statement in
      select format('drop function %s cascade', oid::regprocedure) from pg_proc
      where proname = 'breakwater_invalidate'
        or pronamespace = 'breakwater'::regnamespace and starts_with(proname, 'record_')
    loop
      execute statement;
    end loop;
    -- In the order in which its nodes lock them.
    drop table breakwater.epoch, breakwater.changes, breakwater.pruning, breakwater.nodes;
    drop sequence breakwater.change_numbers;
    drop function breakwater.number_change, breakwater.prune;
  end if;

  create function breakwater.log_version() returns int language sql return 2;
  -- About the bytes that a node needs to take the keys in.
  create function breakwater.weight(keys text[]) returns int language plpgsql immutable as $$
  begin
    return pg_catalog.pg_column_size(keys) + 24 * pg_catalog.cardinality(keys);
  end $$;

  -- Triggers add to this and nothing else. It is logged, since a prepared transaction outlives a crash.
  create table breakwater.inbox (
    xid bigint not null default pg_current_xact_id()::text::bigint,
    table_key text collate "C" not null,
    keys text[] collate "C" not null,
    deleted boolean not null default false,
    weight int not null generated always as (breakwater.weight(keys)) stored
  );
  create index on breakwater.inbox (xid);
  -- A publication of all tables would otherwise forbid pruning it.
  alter table breakwater.inbox replica identity full, alter keys set storage external;

  -- Unlogged, so that a crash or a failover empties it and the database gets a new identity.
  create unlogged table breakwater.log (
    seq bigint primary key,
    identity text not null,
    origin text not null,
    numbered int8multirange not null, -- the transactions that this and earlier rows cover
    numbered_at timestamptz not null default clock_timestamp(),
    weight bigint not null,
    table_keys text[] not null,
    keys text[] not null,
    deleted_keys text[] not null
  );
  alter table breakwater.log alter keys set storage external, alter deleted_keys set storage external;

  -- Rows are found by their expiry alone. An index on id would lead through every version
  -- of a row that an old snapshot keeps alive.
  create unlogged table breakwater.registry (
    id uuid not null,
    name text not null,
    identity text not null,
    applied bigint not null,
    expires_at timestamptz not null
  ) with (fillfactor = 20);
  create index on breakwater.registry (expires_at);

  -- For people to read. Version 1 has a table of this name, and so can neither run nor install itself here.
  create view breakwater.changes as
  select seq, numbered_at, unnest(keys || deleted_keys) as key from breakwater.log;

  -- For changes that no trigger sees. With no argument, everything is invalid.
  create function breakwater_invalidate(keys text[] default null) returns void
  language plpgsql set search_path = pg_catalog, pg_temp security definer as $$
  begin
    insert into breakwater.inbox (table_key, keys)
    values ('*', coalesce(array_remove(keys, null), '{*}'));
  end $$;

  -- Default privileges may have given the new objects to an anonymous role.
  for statement in
    select format('revoke all on %s from %s', object, case grantee when 0 then 'public' else grantee::regrole::text end)
    from (
      select 'table ' || oid::regclass, relacl, relowner from pg_class
      where relnamespace = 'breakwater'::regnamespace and relname in ('inbox', 'log', 'registry', 'changes')
      union all
      select 'function ' || oid::regprocedure, coalesce(proacl, acldefault('f', proowner)), proowner from pg_proc
      where oid = 'breakwater_invalidate(text[])'::regprocedure
    ) created (object, acl, owner), aclexplode(acl)
    where grantee <> owner group by object, grantee
  loop
    execute statement;
  end loop;
  foreach node_role in array node_roles loop
    execute format('grant select, insert, update, delete on breakwater.inbox, breakwater.log, breakwater.registry to %s', node_role);
    execute format('grant execute on function breakwater_invalidate to %s', node_role);
  end loop;
end $install$;
--> statement-breakpoint
-- Differs after anything that can change a table's rows, or its triggers, without firing one.
-- A catalog row's xmin changes with the row, and does not change back when the row does.
create or replace function breakwater.signature(relation regclass) returns text
stable language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  return (with recursive family (member) as (
    select relation::oid union select inhrelid from pg_inherits join family on inhparent = member
  )
  select left(md5(concat(
    string_agg(concat_ws(' ', c.oid, c.xmin, c.relfilenode,
      (select xmin from pg_namespace where oid = c.relnamespace),
      array(select xmin from pg_trigger where tgrelid = c.oid and starts_with(tgname, 'breakwater_') order by tgname),
      array(select xmin from pg_inherits where inhrelid = c.oid order by inhseqno),
      exists(select from pg_subscription_rel where srrelid = c.oid)
    ), ' ' order by c.oid),
    array(select xmin from pg_attribute where attrelid = relation and attnum > 0 order by attnum),
    array(
      select e.xmin from pg_attribute a
      join pg_type t on t.oid = a.atttypid join pg_enum e on e.enumtypid = any(array[t.oid, t.typelem, t.typbasetype])
      where a.attrelid = relation and a.atttypid >= 16384 order by e.oid)
  )), 12)
  from pg_class c where c.oid = any(array(select member from family)));
end $$;
--> statement-breakpoint
-- What is installed on a table, for a node to compare with what it needs.
create or replace function breakwater.inspect(relation regclass, cache_name text) returns json
stable language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  recorder oid := (select tgfoid from pg_trigger where tgrelid = relation and tgname = prefix || 'row');
  -- Statement triggers fire only for the table that a statement names.
  is_alone boolean := (select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent));
begin
  return (with recursive family (member) as (
    select relation::oid union select inhrelid from pg_inherits join family on inhparent = member
  )
  select json_build_object(
    'signature', breakwater.signature(relation),
    'columns', (select json_agg(attname) from pg_attribute where attrelid = relation and attnum > 0),
    'watches', (select string_to_array(substring(prosrc from '-- watches ([a-f0-9 ]*)'), ' ') from pg_proc where oid = recorder),
    'unwatched', array(
      select member::regclass::text from family join pg_class on oid = member, lateral (
        select count(*) filter (where tgname <> prefix || 'row' and tgenabled in ('A', 'O')) as statement_triggers,
          min(tgenabled::text) filter (where tgname = prefix || 'row') as row_trigger
        from pg_trigger where tgrelid = member and tgfoid = recorder and starts_with(tgname, prefix)
      ) found
      where (
        relkind in ('r', 'p')
        and case when is_alone then statement_triggers = 4 and row_trigger <> 'D' else row_trigger in ('A', 'O') end
        -- Logical replication fires only row triggers, and only those that are enabled for it.
        and (row_trigger <> 'O' or not exists (select from pg_subscription_rel join family on srrelid = family.member))
      ) is not true)));
end $$;
--> statement-breakpoint
-- Puts a recorder's triggers on a table. It changes nothing if they are there.
create or replace function breakwater.watch(relation regclass, cache_name text, recorder regproc) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  is_alone boolean := (select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent));
  wanted record;
begin
  if json_array_length(breakwater.inspect(relation, cache_name) -> 'unwatched') = 0 and not exists (
    select from pg_trigger
    where tgrelid = relation and tgname = prefix || 'row' and (tgfoid <> recorder or tgenabled = 'O')
  ) then
    return;
  end if;
  for wanted in
  with recursive family (member) as (
    select relation::oid union select inhrelid from pg_inherits join family on inhparent = member
  )
    select relation as target, prefix || event as name, event, referencing || ' for each statement' as firing, 'always' as mode
    from (values
      ('insert', 'referencing new table as changed_rows'),
      ('update', 'referencing old table as old_rows new table as new_rows'),
      ('delete', 'referencing old table as changed_rows'),
      ('truncate', '')
    ) events (event, referencing) where is_alone or event = 'truncate'
    union all
    -- Postgres copies a row trigger to every partition, also to later ones.
    select member::regclass, prefix || 'row', 'insert or update or delete', 'for each row',
      case when is_alone then 'replica' else 'always' end
    from family join pg_class on oid = member where member = relation or not relispartition
  loop
    execute format('create or replace trigger %I after %s on %s %s execute function %s()',
      wanted.name, wanted.event, wanted.target, wanted.firing, recorder);
    execute format('alter table %s enable %s trigger %I', wanted.target, wanted.mode, wanted.name);
  end loop;
end $$;
--> statement-breakpoint
-- A row outlasts the lease it backs, as a margin for steps of the server's clock.
create or replace function breakwater.register(node uuid, node_name text, known_identity text, known_seq bigint)
returns void language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
  if exists (
    select from breakwater.registry where expires_at >= (select clock_timestamp() + interval '1800 ms') and id = node
  ) then
    return;
  end if;
  update breakwater.registry set expires_at = clock_timestamp() + interval '2000 ms'
  where expires_at > now() and id = node;
  if not found then
    insert into breakwater.registry
    values (node, node_name, known_identity, known_seq, clock_timestamp() + interval '2000 ms');
  end if;
end $$;
--> statement-breakpoint
-- Gives one number to all the transactions that have committed since the last. It finds them by
-- their ids, so it reads neither the rows of an open transaction nor dead ones.
create or replace function breakwater.number_changes(out head bigint)
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  -- Transaction ids, and so the log, mean nothing after a restart, in a copy or after a restore.
  here text := concat_ws(' ', extract(epoch from pg_postmaster_start_time()),
    pg_relation_filepath('breakwater.log'), pg_relation_filepath('breakwater.inbox'));
  identity text;
  finished int8multirange;
  newest record;
  batch record;
begin
  -- Held until the commit, so each caller sees the last one's row and numbers become visible in order.
  perform pg_advisory_xact_lock(hashtext('breakwater.log'));
  select l.seq, l.identity, l.origin, l.numbered into newest from breakwater.log l order by l.seq desc limit 1;
  identity := newest.identity;
  head := coalesce(newest.seq, 0);
  select int8multirange(int8range(0, pg_snapshot_xmax(snapshot)::text::bigint)) - coalesce((
    select range_agg(int8range(open::text::bigint, open::text::bigint, '[]')) from pg_snapshot_xip(snapshot) open
  ), '{}') into finished from pg_current_snapshot() snapshot;

  if newest.origin = here then
    with pending as (
      select i.*, sum(i.weight) over (partition by i.table_key) > 12000000 as is_heavy from (
        select i.* from unnest(finished - newest.numbered) ids,
          lateral (select * from breakwater.inbox where xid >= lower(ids) and xid < upper(ids) offset 0) i
        limit 100000 + 1
      ) i
    )
    select count(*) as inbox_rows,
      coalesce(sum(weight) filter (where not is_heavy), 0) as weight,
      array_agg(distinct table_key) as table_keys,
      case when count(*) between 1 and 100000 then array(
        select distinct unnest(case when is_heavy then array[table_key] else keys end)
        from pending where is_heavy or not deleted) end as keys,
      case when count(*) <= 100000 and bool_or(deleted) then array(
        select distinct unnest(keys) from pending where deleted and not is_heavy) else '{}' end as deleted_keys
    into batch from pending;
    if batch.inbox_rows = 0 then
      return;
    end if;
  else
    identity := left(md5(gen_random_uuid()::text), 16);
    select null::text[] as keys into batch;
  end if;

  head := head + 1;
  if batch.keys is null then
    -- Naming the key makes this fail until a restore has added it. A row before then would clash with the dump's.
    insert into breakwater.log (seq, identity, origin, numbered, weight, table_keys, keys, deleted_keys)
    values (head, identity, here, finished, 0, '{*}', '{*}', '{}') on conflict (seq) do nothing;
  else
    insert into breakwater.log (seq, identity, origin, numbered, weight, table_keys, keys, deleted_keys)
    values (head, identity, here, finished, batch.weight, batch.table_keys, batch.keys, batch.deleted_keys);
  end if;
end $$;
--> statement-breakpoint
-- Reports how far a node has read, and gives it the rest, oldest first. The oldest part may be missing.
create or replace function breakwater.read_log(node uuid, known_identity text, known_seq bigint)
returns json language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  current_identity text;
  head bigint;
  after_seq bigint;
  changes json := '[]';
begin
  update breakwater.registry set identity = known_identity, applied = known_seq
  where expires_at > now() and id = node and (identity, applied) <> (known_identity, known_seq);
  select identity, seq into current_identity, head from breakwater.log order by seq desc limit 1;
  after_seq := case when current_identity = known_identity then known_seq else 0 end;
  if head > after_seq then
    select coalesce(json_agg(json_build_object(
      'seq', seq,
      'keys', case when fits then keys else table_keys end,
      'deletedKeys', case when fits then deleted_keys else '{}' end
    ) order by seq), '[]') into changes from (
      select seq, table_keys, keys, deleted_keys, sum(weight) over (order by seq desc) <= 12000000 as fits
      from breakwater.log where seq > after_seq and seq <= head and identity = current_identity
      order by seq desc limit 20000
    ) newest;
  end if;
  return json_build_object('version', breakwater.log_version(), 'identity', current_identity, 'head', head,
    'changes', changes, 'slowestPeer', (
    select min(case when identity = current_identity then applied else -1 end)
    from breakwater.registry where expires_at > now() and id <> node));
end $$;
--> statement-breakpoint
-- A whole sync in one round trip. No lock is held while an answer travels to a node that may have stalled.
create or replace procedure breakwater.sync(
  node uuid, node_name text, known_identity text, known_seq bigint, purpose text, tables json, path text,
  out log text, out inspections text
) language plpgsql as $$
declare
  head bigint;
begin
  -- Numbering needs a snapshot taken after its lock, and a pooler does not keep a connection's own level.
  if current_setting('transaction_isolation') <> 'read committed' then
    commit;
    set transaction isolation level read committed;
  end if;
  if purpose <> 'report' then
    -- Losing this commit takes a crash, which changes the identity anyway.
    set local synchronous_commit = off;
    perform breakwater.register(node, node_name, known_identity, known_seq);
    head := breakwater.number_changes();
    if purpose = 'write' then
      perform pg_notify('breakwater_changes', head || ' ' || node);
    end if;
    commit and chain;
  end if;

  set local synchronous_commit = off;
  log := breakwater.read_log(node, known_identity, known_seq);
  if tables is not null then
    -- After the log, so that no node knows of a change to a whole table but not of its cause.
    perform set_config('search_path', path, true) where path is not null;
    select json_object_agg(t.name, breakwater.inspect(to_regclass(t.relation), t.name)) into inspections
    from json_to_recordset(tables) t (name text, relation text, signature text)
    where t.signature is distinct from breakwater.signature(to_regclass(t.relation));
  end if;
end $$;
--> statement-breakpoint
-- Works in bounded steps, and returns whether there is more to do. The newest row of the log stays.
create or replace function breakwater.prune(retention interval) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  newest record;
  from_inbox int;
  from_log int;
begin
  if not pg_try_advisory_xact_lock(hashtext('breakwater.pruning')) then
    return false;
  end if;
  select seq, numbered into newest from breakwater.log order by seq desc limit 1;
  -- A visible row from a transaction that has not begun came from another server, in a dump.
  delete from breakwater.inbox where ctid = any(array(
    select ctid from breakwater.inbox
    where xid <@ newest.numbered or xid >= (select pg_snapshot_xmax(pg_current_snapshot())::text::bigint)
    limit 100000));
  get diagnostics from_inbox = row_count;
  delete from breakwater.log where seq < (
    select coalesce(min(seq) filter (where numbered_at > now() - retention), max(seq))
    from (select seq, numbered_at from breakwater.log order by seq limit 100000 + 1) oldest);
  get diagnostics from_log = row_count;
  delete from breakwater.registry where expires_at < now() - interval '1 minute';
  return 100000 in (from_inbox, from_log);
end $$;
--> statement-breakpoint
-- Generated from triggerSql(shops): d51c5e670e3e
do $trial$
declare
  relation regclass := '"shops"';
  path text := current_setting('search_path');
begin
  perform set_config('search_path', 'pg_catalog', true);
  execute 'select array(
            select distinct ''shop/category:'' || (unnest("category_ids"))::text collate "C"
            from (select id, c0) grouped ("breakwater key", "category_ids") where "breakwater key" is not null), array(
            select distinct ''shop/cells:'' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3) grouped ("breakwater key", "category_ids", "latitude", "longitude") where "breakwater key" is not null), array(
            select distinct ''shop/cells_rating:'' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3, c6) grouped ("breakwater key", "category_ids", "latitude", "longitude", "rating") where "breakwater key" is not null), array(
            select distinct ''shop/cells_review_count:'' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3, c7) grouped ("breakwater key", "category_ids", "latitude", "longitude", "review_count") where "breakwater key" is not null), array(
            select distinct ''shop/cells_avg_price:'' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c8, c0, c2, c3) grouped ("breakwater key", "avg_price", "category_ids", "latitude", "longitude") where "breakwater key" is not null) from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from ' || relation || ' limit 0) r';
  perform set_config('search_path', path, true);
end $trial$;
--> statement-breakpoint
create or replace function breakwater."record_shop_6b70e45d5c74"() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp security definer set jit = off as $recorder$
-- watches 254f8de02a51 b1e79da7d80c 616b16f64828 b0938c7c0f5d 23681d40000f 282630b13e73 16f5b92a90ab 4e1885fdcc91 9ada1bef9d53 a1ffa9c69ac5 76b999dbe3d2 e7660e1b1854 270254b2b25b 6061fb634439 5793cad71c4d 424af1e572e8
#variable_conflict use_column
declare
  changed_keys text[]; -- null stands for the whole table
  rows_changed int;
  rows_changing int[]; -- for each collection
  rows_logged int := 0;
begin
  if tg_level = 'ROW' then
    -- A row trigger cannot see its statement, so it counts the rows of its transaction.
    rows_logged := coalesce(nullif(current_setting('breakwater.rows_' || md5(tg_name), true), '')::int, 0);
    if rows_logged > 50000 then
      return null;
    end if;
    perform set_config('breakwater.rows_' || md5(tg_name), (rows_logged + 1)::text, true);
  end if;
  begin
    if tg_op = 'TRUNCATE' or rows_logged = 50000 then
      changed_keys := null;
    elsif tg_level = 'ROW' then
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('shop:' || coalesce(o.id, n.id)), '{}'), array[
        count(*) filter (where record_image_ne(row(o.id), row(n.id))),
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))),
        count(*) filter (where record_image_ne(row(o.id, o.c1), row(n.id, n.c1))),
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))),
        count(*) filter (where record_image_ne(row(o.id, o.c2), row(n.id, n.c2))),
        count(*) filter (where record_image_ne(row(o.id, o.c3), row(n.id, n.c3))),
        count(*) filter (where record_image_ne(row(o.id, o.c4), row(n.id, n.c4))),
        count(*) filter (where record_image_ne(row(o.id, o.c5), row(n.id, n.c5))),
        count(*) filter (where record_image_ne(row(o.id, o.c6), row(n.id, n.c6))),
        count(*) filter (where record_image_ne(row(o.id, o.c7), row(n.id, n.c7))),
        count(*) filter (where record_image_ne(row(o.id, o.c8), row(n.id, n.c8))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3), row(n.id, n.c0, n.c2, n.c3))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c6), row(n.id, n.c0, n.c2, n.c3, n.c6))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c7), row(n.id, n.c0, n.c2, n.c3, n.c7))),
        count(*) filter (where record_image_ne(row(o.id, o.c8, o.c0, o.c2, o.c3), row(n.id, n.c8, n.c0, n.c2, n.c3)))]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'shop/rows'::text; end if;
      if rows_changing[2] > 2000 then changed_keys := changed_keys || 'shop/category'::text;
      elsif rows_changing[2] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/category:' || (unnest("category_ids"))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))) grouped ("breakwater key", "category_ids") where "breakwater key" is not null);
      end if;
      if rows_changing[3] > 0 then changed_keys := changed_keys || 'shop/search_name'::text; end if;
      if rows_changing[4] > 0 then changed_keys := changed_keys || 'shop/category_ids'::text; end if;
      if rows_changing[5] > 0 then changed_keys := changed_keys || 'shop/latitude'::text; end if;
      if rows_changing[6] > 0 then changed_keys := changed_keys || 'shop/longitude'::text; end if;
      if rows_changing[7] > 0 then changed_keys := changed_keys || 'shop/source'::text; end if;
      if rows_changing[8] > 0 then changed_keys := changed_keys || 'shop/external_id'::text; end if;
      if rows_changing[9] > 0 then changed_keys := changed_keys || 'shop/rating'::text; end if;
      if rows_changing[10] > 0 then changed_keys := changed_keys || 'shop/review_count'::text; end if;
      if rows_changing[11] > 0 then changed_keys := changed_keys || 'shop/avg_price'::text; end if;
      if rows_changing[12] > 2000 then changed_keys := changed_keys || 'shop/cells'::text;
      elsif rows_changing[12] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3), (n.id, n.c0, n.c2, n.c3)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3), row(n.id, n.c0, n.c2, n.c3))) grouped ("breakwater key", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
      if rows_changing[13] > 2000 then changed_keys := changed_keys || 'shop/cells_rating'::text;
      elsif rows_changing[13] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_rating:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3, o.c6), (n.id, n.c0, n.c2, n.c3, n.c6)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c6), row(n.id, n.c0, n.c2, n.c3, n.c6))) grouped ("breakwater key", "category_ids", "latitude", "longitude", "rating") where "breakwater key" is not null);
      end if;
      if rows_changing[14] > 2000 then changed_keys := changed_keys || 'shop/cells_review_count'::text;
      elsif rows_changing[14] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_review_count:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3, o.c7), (n.id, n.c0, n.c2, n.c3, n.c7)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c7), row(n.id, n.c0, n.c2, n.c3, n.c7))) grouped ("breakwater key", "category_ids", "latitude", "longitude", "review_count") where "breakwater key" is not null);
      end if;
      if rows_changing[15] > 2000 then changed_keys := changed_keys || 'shop/cells_avg_price'::text;
      elsif rows_changing[15] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_avg_price:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c8, o.c0, o.c2, o.c3), (n.id, n.c8, n.c0, n.c2, n.c3)) version where record_image_ne(row(o.id, o.c8, o.c0, o.c2, o.c3), row(n.id, n.c8, n.c0, n.c2, n.c3))) grouped ("breakwater key", "avg_price", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
    elsif tg_op = 'UPDATE' then
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('shop:' || coalesce(o.id, n.id)), '{}'), array[
        count(*) filter (where record_image_ne(row(o.id), row(n.id))),
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))),
        count(*) filter (where record_image_ne(row(o.id, o.c1), row(n.id, n.c1))),
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))),
        count(*) filter (where record_image_ne(row(o.id, o.c2), row(n.id, n.c2))),
        count(*) filter (where record_image_ne(row(o.id, o.c3), row(n.id, n.c3))),
        count(*) filter (where record_image_ne(row(o.id, o.c4), row(n.id, n.c4))),
        count(*) filter (where record_image_ne(row(o.id, o.c5), row(n.id, n.c5))),
        count(*) filter (where record_image_ne(row(o.id, o.c6), row(n.id, n.c6))),
        count(*) filter (where record_image_ne(row(o.id, o.c7), row(n.id, n.c7))),
        count(*) filter (where record_image_ne(row(o.id, o.c8), row(n.id, n.c8))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3), row(n.id, n.c0, n.c2, n.c3))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c6), row(n.id, n.c0, n.c2, n.c3, n.c6))),
        count(*) filter (where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c7), row(n.id, n.c0, n.c2, n.c3, n.c7))),
        count(*) filter (where record_image_ne(row(o.id, o.c8, o.c0, o.c2, o.c3), row(n.id, n.c8, n.c0, n.c2, n.c3)))]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'shop/rows'::text; end if;
      if rows_changing[2] > 2000 then changed_keys := changed_keys || 'shop/category'::text;
      elsif rows_changing[2] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/category:' || (unnest("category_ids"))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where record_image_ne(row(o.id, o.c0), row(n.id, n.c0))) grouped ("breakwater key", "category_ids") where "breakwater key" is not null);
      end if;
      if rows_changing[3] > 0 then changed_keys := changed_keys || 'shop/search_name'::text; end if;
      if rows_changing[4] > 0 then changed_keys := changed_keys || 'shop/category_ids'::text; end if;
      if rows_changing[5] > 0 then changed_keys := changed_keys || 'shop/latitude'::text; end if;
      if rows_changing[6] > 0 then changed_keys := changed_keys || 'shop/longitude'::text; end if;
      if rows_changing[7] > 0 then changed_keys := changed_keys || 'shop/source'::text; end if;
      if rows_changing[8] > 0 then changed_keys := changed_keys || 'shop/external_id'::text; end if;
      if rows_changing[9] > 0 then changed_keys := changed_keys || 'shop/rating'::text; end if;
      if rows_changing[10] > 0 then changed_keys := changed_keys || 'shop/review_count'::text; end if;
      if rows_changing[11] > 0 then changed_keys := changed_keys || 'shop/avg_price'::text; end if;
      if rows_changing[12] > 2000 then changed_keys := changed_keys || 'shop/cells'::text;
      elsif rows_changing[12] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3), (n.id, n.c0, n.c2, n.c3)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3), row(n.id, n.c0, n.c2, n.c3))) grouped ("breakwater key", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
      if rows_changing[13] > 2000 then changed_keys := changed_keys || 'shop/cells_rating'::text;
      elsif rows_changing[13] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_rating:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3, o.c6), (n.id, n.c0, n.c2, n.c3, n.c6)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c6), row(n.id, n.c0, n.c2, n.c3, n.c6))) grouped ("breakwater key", "category_ids", "latitude", "longitude", "rating") where "breakwater key" is not null);
      end if;
      if rows_changing[14] > 2000 then changed_keys := changed_keys || 'shop/cells_review_count'::text;
      elsif rows_changing[14] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_review_count:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0, o.c2, o.c3, o.c7), (n.id, n.c0, n.c2, n.c3, n.c7)) version where record_image_ne(row(o.id, o.c0, o.c2, o.c3, o.c7), row(n.id, n.c0, n.c2, n.c3, n.c7))) grouped ("breakwater key", "category_ids", "latitude", "longitude", "review_count") where "breakwater key" is not null);
      end if;
      if rows_changing[15] > 2000 then changed_keys := changed_keys || 'shop/cells_avg_price'::text;
      elsif rows_changing[15] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_avg_price:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c8, o.c0, o.c2, o.c3), (n.id, n.c8, n.c0, n.c2, n.c3)) version where record_image_ne(row(o.id, o.c8, o.c0, o.c2, o.c3), row(n.id, n.c8, n.c0, n.c2, n.c3))) grouped ("breakwater key", "avg_price", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
    else
      select count(*), coalesce(array_agg('shop:' || id), '{}'), array[
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*),
        count(*)]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'shop/rows'::text; end if;
      if rows_changing[2] > 2000 then changed_keys := changed_keys || 'shop/category'::text;
      elsif rows_changing[2] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/category:' || (unnest("category_ids"))::text collate "C"
            from (select id, c0 from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r) grouped ("breakwater key", "category_ids") where "breakwater key" is not null);
      end if;
      if rows_changing[3] > 0 then changed_keys := changed_keys || 'shop/search_name'::text; end if;
      if rows_changing[4] > 0 then changed_keys := changed_keys || 'shop/category_ids'::text; end if;
      if rows_changing[5] > 0 then changed_keys := changed_keys || 'shop/latitude'::text; end if;
      if rows_changing[6] > 0 then changed_keys := changed_keys || 'shop/longitude'::text; end if;
      if rows_changing[7] > 0 then changed_keys := changed_keys || 'shop/source'::text; end if;
      if rows_changing[8] > 0 then changed_keys := changed_keys || 'shop/external_id'::text; end if;
      if rows_changing[9] > 0 then changed_keys := changed_keys || 'shop/rating'::text; end if;
      if rows_changing[10] > 0 then changed_keys := changed_keys || 'shop/review_count'::text; end if;
      if rows_changing[11] > 0 then changed_keys := changed_keys || 'shop/avg_price'::text; end if;
      if rows_changing[12] > 2000 then changed_keys := changed_keys || 'shop/cells'::text;
      elsif rows_changing[12] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3 from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r) grouped ("breakwater key", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
      if rows_changing[13] > 2000 then changed_keys := changed_keys || 'shop/cells_rating'::text;
      elsif rows_changing[13] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_rating:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3, c6 from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r) grouped ("breakwater key", "category_ids", "latitude", "longitude", "rating") where "breakwater key" is not null);
      end if;
      if rows_changing[14] > 2000 then changed_keys := changed_keys || 'shop/cells_review_count'::text;
      elsif rows_changing[14] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_review_count:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c0, c2, c3, c7 from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r) grouped ("breakwater key", "category_ids", "latitude", "longitude", "review_count") where "breakwater key" is not null);
      end if;
      if rows_changing[15] > 2000 then changed_keys := changed_keys || 'shop/cells_avg_price'::text;
      elsif rows_changing[15] > 0 then changed_keys := changed_keys || array(
            select distinct 'shop/cells_avg_price:' || (left(breakwater.cell_path("latitude", "longitude"), generate_series(0, 7)))::text collate "C"
            from (select id, c8, c0, c2, c3 from (select "id"::text collate "C" as id, "category_ids" as c0, "search_name" as c1, "latitude" as c2, "longitude" as c3, "source" as c4, "external_id" as c5, "rating" as c6, "review_count" as c7, "avg_price" as c8 from changed_rows limit 50001) r) grouped ("breakwater key", "avg_price", "category_ids", "latitude", "longitude") where "breakwater key" is not null);
      end if;
    end if;
  exception when others then
    -- A watched column was renamed or dropped. That must not stop writes.
    changed_keys := null;
  end;
  if changed_keys is null or rows_changed > 50000 then
    changed_keys := '{shop}';
  end if;
  changed_keys := array_remove(changed_keys, null);
  if cardinality(changed_keys) > 0 then
    insert into breakwater.inbox (table_key, keys, deleted) values ('shop', changed_keys, tg_op = 'DELETE');
  end if;
  return null;
end $recorder$;
--> statement-breakpoint
select breakwater.watch('"shops"', 'shop', 'breakwater."record_shop_6b70e45d5c74"');
--> statement-breakpoint
-- Generated from triggerSql(categories): 8c8f85b6ddde
do $trial$
declare
  relation regclass := '"categories"';
  path text := current_setting('search_path');
begin
  perform set_config('search_path', 'pg_catalog', true);
  execute 'select  from (select "id"::text collate "C" as id, "sort" as c0 from ' || relation || ' limit 0) r';
  perform set_config('search_path', path, true);
end $trial$;
--> statement-breakpoint
create or replace function breakwater."record_category_d25f85c4e156"() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp security definer set jit = off as $recorder$
-- watches 8d67b46a8e11 def6d5f020d2
#variable_conflict use_column
declare
  changed_keys text[]; -- null stands for the whole table
  rows_changed int;
  rows_changing int[]; -- for each collection
  rows_logged int := 0;
begin
  if tg_level = 'ROW' then
    -- A row trigger cannot see its statement, so it counts the rows of its transaction.
    rows_logged := coalesce(nullif(current_setting('breakwater.rows_' || md5(tg_name), true), '')::int, 0);
    if rows_logged > 50000 then
      return null;
    end if;
    perform set_config('breakwater.rows_' || md5(tg_name), (rows_logged + 1)::text, true);
  end if;
  begin
    if tg_op = 'TRUNCATE' or rows_logged = 50000 then
      changed_keys := null;
    elsif tg_level = 'ROW' then
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('category:' || coalesce(o.id, n.id)), '{}'), array[
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0)))]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "sort" as c0 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "sort" as c0 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'category/list'::text; end if;
    elsif tg_op = 'UPDATE' then
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('category:' || coalesce(o.id, n.id)), '{}'), array[
        count(*) filter (where record_image_ne(row(o.id, o.c0), row(n.id, n.c0)))]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "sort" as c0 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "sort" as c0 from new_rows limit 50001) n on o.id = n.id;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'category/list'::text; end if;
    else
      select count(*), coalesce(array_agg('category:' || id), '{}'), array[
        count(*)]::int[]
      into rows_changed, changed_keys, rows_changing from (select "id"::text collate "C" as id, "sort" as c0 from changed_rows limit 50001) r;
      if rows_changing[1] > 0 then changed_keys := changed_keys || 'category/list'::text; end if;
    end if;
  exception when others then
    -- A watched column was renamed or dropped. That must not stop writes.
    changed_keys := null;
  end;
  if changed_keys is null or rows_changed > 50000 then
    changed_keys := '{category}';
  end if;
  changed_keys := array_remove(changed_keys, null);
  if cardinality(changed_keys) > 0 then
    insert into breakwater.inbox (table_key, keys, deleted) values ('category', changed_keys, tg_op = 'DELETE');
  end if;
  return null;
end $recorder$;
--> statement-breakpoint
select breakwater.watch('"categories"', 'category', 'breakwater."record_category_d25f85c4e156"');
