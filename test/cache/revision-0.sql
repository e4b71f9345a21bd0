-- What the first revision of the change log installed for books (id, title, author), with the list "byTitle".
do $install$
declare
  installed int;
  node_roles text[] := '{}';
  node_role text;
  statement text;
begin
  perform pg_advisory_xact_lock(hashtext('breakwater.install'));
  if to_regnamespace('breakwater') is null then
    create schema breakwater;
  end if;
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
    -- A write earlier in this transaction has left an event that would block the drop.
    set constraints breakwater.breakwater_number immediate;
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
-- Whether a table has all of this recorder's triggers, enabled as watch leaves them.
create or replace function breakwater.is_watched(relation regclass, cache_name text, recorder oid) returns boolean
stable language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
  return json_array_length(breakwater.inspect(relation, cache_name) -> 'unwatched') = 0 and exists (
    select from pg_trigger
    where tgrelid = relation and tgname = 'breakwater_' || cache_name || '_row' and tgfoid = recorder and tgenabled <> 'O');
end $$;
-- Puts a recorder's triggers on a table. It changes nothing if they are there.
create or replace function breakwater.watch(relation regclass, cache_name text, recorder regproc) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  prefix text := 'breakwater_' || cache_name || '_';
  is_alone boolean := (select relkind = 'r' from pg_class where oid = relation)
    and not exists (select from pg_inherits where relation in (inhrelid, inhparent));
  replaced regprocedure := (select tgfoid from pg_trigger where tgrelid = relation and tgname = prefix || 'row');
  wanted record;
begin
  if breakwater.is_watched(relation, cache_name, recorder) then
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
  if replaced is not null and not exists (select from pg_trigger where tgfoid = replaced) then
    execute format('drop function %s', replaced);
  end if;
end $$;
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
-- Reports how far a node has read, and gives it the rest, oldest first. The oldest part may be missing.
create or replace function breakwater.read_log(node uuid, known_identity text, known_seq bigint)
returns json language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
  current_identity text;
  head bigint;
  after_seq bigint;
  changes json := '[]';
  began_by timestamptz;
begin
  update breakwater.registry set identity = known_identity, applied = known_seq
  where expires_at > now() and id = node and (identity, applied) <> (known_identity, known_seq);
  select identity, seq into current_identity, head from breakwater.log order by seq desc limit 1;
  after_seq := case when current_identity = known_identity then known_seq else 0 end;
  if current_identity <> known_identity then
    select min(numbered_at) into began_by from breakwater.log
    where seq in (head, (select min(seq) from breakwater.log)) and identity = current_identity;
  end if;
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
    'age', greatest(1000 * extract(epoch from now() - began_by) - 800, 0),
    'changes', changes, 'slowestPeer', (
    select min(case when identity = current_identity then applied else -1 end)
    from breakwater.registry where expires_at > now() and id <> node));
end $$;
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
-- Finds what a statement reads without running it. Postgres records the dependencies of a function with
-- an SQL-standard body, so this makes the statement into one, and then rolls that back.
-- It has the caller's rights and search path.
create or replace function breakwater.reads_of(statement text, relations text[], out reads json)
language plpgsql set jit = off as $$
begin
  execute 'create function pg_temp.breakwater_probe() returns void begin atomic ' || statement || e'\n; end';
  with recursive used (class, object, attnum) as (
    select 'pg_proc'::regclass::oid, to_regproc('pg_temp.breakwater_probe')::oid, 0
    union
    -- A view reads what its rule does, and a table what its policies do.
    select d.refclassid, d.refobjid, d.refobjsubid from used u, lateral (
      select u.class, u.object where u.class in ('pg_proc'::regclass, 'pg_operator'::regclass)
      union all
      select 'pg_rewrite'::regclass, r.oid from pg_rewrite r join pg_class c on c.oid = ev_class
      where u.class = 'pg_class'::regclass and ev_class = u.object and relkind = 'v'
      union all
      select 'pg_policy'::regclass, p.oid from pg_policy p
      where u.class = 'pg_class'::regclass and polrelid = u.object and polcmd in ('r', '*') and row_security_active(polrelid)
    ) source (class, object) join pg_depend d on (d.classid, d.objid) = (source.class, source.object)
  ), functions as (
    select p.* from used join pg_proc p on p.oid = object where class = 'pg_proc'::regclass
  ), tables as (
    select c.oid, reltype, relkind, attnum from used join pg_class c on c.oid = object
    where class = 'pg_class'::regclass and relkind <> 'c'
  ), trees (tree) as (
    -- Whole rows and built-in functions leave no dependency, but show in the parse trees.
    select prosqlbody::text from functions
    union all select ev_action::text from pg_rewrite where ev_class = any(array(select oid from tables where relkind = 'v'))
    union all select polqual::text from pg_policy
    where polrelid = any(array(select oid from tables)) and polcmd in ('r', '*') and row_security_active(polrelid)
  ), columns (relation, name, made_from) as (
    select t.oid, coalesce(a.attname::text, ''), (
      select json_agg(base.attname) from pg_attrdef f
      join pg_depend d on (d.classid, d.objid, d.deptype) = ('pg_attrdef'::regclass, f.oid, 'n') and d.refobjid = t.oid
      join pg_attribute base on (base.attrelid, base.attnum) = (t.oid, d.refobjsubid)
      where (f.adrelid, f.adnum) = (t.oid, t.attnum) and a.attgenerated <> '')
    from tables t left join pg_attribute a on (a.attrelid, a.attnum) = (t.oid, t.attnum) where relkind <> 'v'
    union all
    select oid, null, null from tables
    where relkind <> 'v' and exists (select from trees where strpos(tree, ':varattno 0 :vartype ' || reltype || ' ') > 0)
  )
  select json_build_object(
    'columns', array(
      select json_build_object('table', relation::regclass::text, 'name', name, 'madeFrom', made_from,
        'declaredAs', (select min(given) from unnest(relations) given where to_regclass(given) = relation))
      from columns order by relation, name),
    'opaqueFunction', (
      select min(f.oid::regprocedure::text) from functions f join pg_language l on l.oid = prolang
      where prosqlbody is null and provolatile <> 'i' and lanname not in ('c', 'internal')),
    -- The first nine kinds of SQL value function are CURRENT_DATE and its like.
    'readsClock', exists (select from trees where tree ~ format('SQLVALUEFUNCTION :op [0-8] |:funcid (%s) ', (
      select string_agg(oid::text, '|') from pg_proc
      where proname in ('now', 'transaction_timestamp', 'statement_timestamp', 'clock_timestamp', 'timeofday', 'age')
        and pronargs < 2 and pronamespace = 'pg_catalog'::regnamespace)))
  ) into reads;
  raise sqlstate 'BW000';
exception when sqlstate 'BW000' then
  return;
end $$;
comment on function breakwater.log_version is 'e1896c4405a6';
do $trial$
declare
  relation regclass := '"books"';
  path text := current_setting('search_path');
begin
  perform set_config('search_path', 'pg_catalog', true);
  execute 'select array(
            select distinct ''books/byTitle:'' || ("title"::text)::text collate "C"
            from (select id, c0) grouped ("breakwater key", "title") where "breakwater key" is not null) from (select "id"::text collate "C" as id, "title" as c0 from ' || relation || ' limit 0) r';
  perform set_config('search_path', path, true);
end $trial$;
create or replace function breakwater."record_books_d3aac84db7ed"() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp security definer set jit = off as $recorder$
-- watches 88a47a39e365 c227617b2863
#variable_conflict use_column
declare
  changed_keys text[]; -- null stands for the whole table
  rows_changed int;
  changed_bits bigint;
  rows_changing int;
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
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('books:' || coalesce(o.id, n.id)), '{}'), bit_or(case when o.id = n.id then 1
        | case when record_image_ne(row(o.c0), row(n.c0)) then 2::bigint else 0 end else -1 end)
      into rows_changed, changed_keys, changed_bits from (select "id"::text collate "C" as id, "title" as c0 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id;
      for place in 1..0 loop
        if changed_bits & ('{}'::bigint[])[place] <> 0 then
          changed_keys := changed_keys || ('{}'::text[])[place];
        end if;
      end loop;
      if rows_changed <= 50000 and changed_bits & 4611686018427387905 <> 0 then
      if changed_bits & 4611686018427387905 <> 0 then
        rows_changing := rows_changed;
        if rows_changing > 2000 then
          select count(*) / 2 into rows_changing from (select version.* from (select "id"::text collate "C" as id, "title" as c0 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where true) versions;
        end if;
        if rows_changing > 2000 then changed_keys := changed_keys || 'books/byTitle'::text;
        else changed_keys := changed_keys || array(
            select distinct 'books/byTitle:' || ("title"::text)::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "title" as c0 from (select old.* where tg_op <> 'INSERT') r limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from (select new.* where tg_op <> 'DELETE') r limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where true) grouped ("breakwater key", "title") where "breakwater key" is not null);
        end if;
      end if;
      end if;
    elsif tg_op = 'UPDATE' then
      select greatest(count(o.id), count(n.id)), coalesce(array_agg('books:' || coalesce(o.id, n.id)), '{}'), bit_or(case when o.id = n.id then 1
        | case when record_image_ne(row(o.c0), row(n.c0)) then 2::bigint else 0 end else -1 end)
      into rows_changed, changed_keys, changed_bits from (select "id"::text collate "C" as id, "title" as c0 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from new_rows limit 50001) n on o.id = n.id;
      for place in 1..0 loop
        if changed_bits & ('{}'::bigint[])[place] <> 0 then
          changed_keys := changed_keys || ('{}'::text[])[place];
        end if;
      end loop;
      if rows_changed <= 50000 and changed_bits & 4611686018427387905 <> 0 then
      if changed_bits & 4611686018427387905 <> 0 then
        rows_changing := rows_changed;
        if rows_changing > 2000 then
          select count(*) / 2 into rows_changing from (select version.* from (select "id"::text collate "C" as id, "title" as c0 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where true) versions;
        end if;
        if rows_changing > 2000 then changed_keys := changed_keys || 'books/byTitle'::text;
        else changed_keys := changed_keys || array(
            select distinct 'books/byTitle:' || ("title"::text)::text collate "C"
            from (select version.* from (select "id"::text collate "C" as id, "title" as c0 from old_rows limit 50001) o
        full join (select "id"::text collate "C" as id, "title" as c0 from new_rows limit 50001) n on o.id = n.id,
        lateral (values (o.id, o.c0), (n.id, n.c0)) version where true) grouped ("breakwater key", "title") where "breakwater key" is not null);
        end if;
      end if;
      end if;
    else
      select count(*), coalesce(array_agg('books:' || id), '{}'), bit_or(-1)
      into rows_changed, changed_keys, changed_bits from (select "id"::text collate "C" as id, "title" as c0 from changed_rows limit 50001) r;
      for place in 1..0 loop
        if changed_bits & ('{}'::bigint[])[place] <> 0 then
          changed_keys := changed_keys || ('{}'::text[])[place];
        end if;
      end loop;
      if rows_changed <= 50000 and changed_bits & 4611686018427387905 <> 0 then
      if changed_bits & 4611686018427387905 <> 0 then
        rows_changing := rows_changed;
        if rows_changing > 2000 then
          select count(*) / 1 into rows_changing from (select id, c0 from (select "id"::text collate "C" as id, "title" as c0 from changed_rows limit 50001) r) versions;
        end if;
        if rows_changing > 2000 then changed_keys := changed_keys || 'books/byTitle'::text;
        else changed_keys := changed_keys || array(
            select distinct 'books/byTitle:' || ("title"::text)::text collate "C"
            from (select id, c0 from (select "id"::text collate "C" as id, "title" as c0 from changed_rows limit 50001) r) grouped ("breakwater key", "title") where "breakwater key" is not null);
        end if;
      end if;
      end if;
    end if;
  exception when others then
    -- A watched column was renamed or dropped. That must not stop writes.
    changed_keys := null;
  end;
  if changed_keys is null or rows_changed > 50000 then
    changed_keys := '{books}';
  end if;
  changed_keys := array_remove(changed_keys, null);
  if cardinality(changed_keys) > 0 then
    insert into breakwater.inbox (table_key, keys, deleted) values ('books', changed_keys, tg_op = 'DELETE');
  end if;
  return null;
end $recorder$;
select breakwater.watch('"books"', 'books', 'breakwater."record_books_d3aac84db7ed"');
