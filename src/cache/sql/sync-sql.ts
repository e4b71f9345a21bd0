import { EVERYTHING } from '../keys.js';
import { LEASE_MS } from '../options.js';
import { BY_INDEX, CHANGES_CHANNEL, LOG_REVISION, MAX_STATEMENT_ROWS } from './conventions.js';

/** A backlog of more inbox rows is not read, and counts as a change to everything. */
const MAX_INBOX_ROWS = 2 * MAX_STATEMENT_ROWS;
/** Keys beyond this weight are replaced by their tables. */
const MAX_WEIGHT = 12_000_000;
/** A node that is further behind skips to the newest of them. */
const MAX_LOG_ROWS = 20_000;

/** How far the server's clock may step forward. */
const CLOCK_MARGIN_MS = 800;

const REGISTER = `-- A row outlasts the lease it backs, as a margin for steps of the server's clock.
create or replace function breakwater.register(node uuid, node_name text, known_identity text, known_seq bigint)
returns void ${BY_INDEX} as $$
begin
  if exists (
    select from breakwater.registry where expires_at >= (select clock_timestamp() + interval '${LEASE_MS + CLOCK_MARGIN_MS} ms') and id = node
  ) then
    return;
  end if;
  update breakwater.registry set expires_at = clock_timestamp() + interval '${2 * LEASE_MS} ms'
  where expires_at > now() and id = node;
  if not found then
    insert into breakwater.registry
    values (node, node_name, known_identity, known_seq, clock_timestamp() + interval '${2 * LEASE_MS} ms');
  end if;
end $$`;

const COMPARE = `-- Notes which signatures a node knows. For a writer, it also logs each table that has been altered since another
-- node inspected it, which no trigger has told. The writer's own inspection does that for what it knows itself.
create or replace function breakwater.compare_signatures(node uuid, known jsonb, is_writer boolean, out has_logged boolean)
${BY_INDEX} as $$
begin
  update breakwater.registry set tables = known where expires_at > now() and id = node and tables <> known;
  if is_writer then
    insert into breakwater.inbox (table_key, keys)
    select distinct t.name, array[t.name] from (
      select jsonb_array_elements(tables) from breakwater.registry where expires_at > now() and tables <> known
      except select jsonb_array_elements(known)
    ) others (entry), jsonb_to_record(entry) t (name text, relation oid, reader oid, signature text)
    where t.signature <> breakwater.signature(t.relation, t.reader);
  end if;
  has_logged := is_writer and found;
end $$`;

const NUMBER = `-- Gives one number to all the transactions that have committed since the last. It finds them by
-- their ids, so it reads neither the rows of an open transaction nor dead ones.
create or replace function breakwater.number_changes(out head bigint)
${BY_INDEX} as $$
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
      select i.*, sum(i.weight) over (partition by i.table_key) > ${MAX_WEIGHT} as is_heavy from (
        select i.table_key, i.keys, i.deleted, coalesce(nullif(i.weight, 0), breakwater.weight(i.keys)) as weight
        from unnest(finished - newest.numbered) ids,
          lateral (select * from breakwater.inbox where xid >= lower(ids) and xid < upper(ids) offset 0) i
        limit ${MAX_INBOX_ROWS} + 1
      ) i
    )
    select count(*) as inbox_rows,
      coalesce(sum(weight) filter (where not is_heavy), 0) as weight,
      array_agg(distinct table_key) as table_keys,
      case when count(*) between 1 and ${MAX_INBOX_ROWS} then array(
        select distinct unnest(case when is_heavy then array[table_key] else keys end)
        from pending where is_heavy or not deleted) end as keys,
      case when count(*) <= ${MAX_INBOX_ROWS} and bool_or(deleted) then array(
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
    values (head, identity, here, finished, 0, '{${EVERYTHING}}', '{${EVERYTHING}}', '{}') on conflict (seq) do nothing;
  else
    insert into breakwater.log (seq, identity, origin, numbered, weight, table_keys, keys, deleted_keys)
    values (head, identity, here, finished, batch.weight, batch.table_keys, batch.keys, batch.deleted_keys);
  end if;
end $$`;

const READ = `-- Reports how far a node has read, and gives it the rest, oldest first. The oldest part may be missing.
create or replace function breakwater.read_log(node uuid, known_identity text, known_seq bigint)
returns json ${BY_INDEX} as $$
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
      select seq, table_keys, keys, deleted_keys, sum(weight) over (order by seq desc) <= ${MAX_WEIGHT} as fits
      from breakwater.log where seq > after_seq and seq <= head and identity = current_identity
      order by seq desc limit ${MAX_LOG_ROWS}
    ) newest;
  end if;
  return json_build_object('version', breakwater.log_version(), 'revision', ${LOG_REVISION},
    'identity', current_identity, 'head', head,
    'age', greatest(1000 * extract(epoch from now() - began_by) - ${CLOCK_MARGIN_MS}, 0),
    'changes', changes, 'slowestPeer', (
    select min(case when identity = current_identity then applied else -1 end)
    from breakwater.registry where expires_at > now() and id <> node));
end $$`;

/** The tables that a node asks about, with their names resolved on its search path. */
const ASKED = `(
      select name, to_regclass(relation)::oid as relation, coalesce(reader, to_regrole(quote_ident(current_user))) as reader, signature
      from json_to_recordset(tables) given (name text, relation text, reader oid, signature text)
    ) t`;

const SYNC = `-- A whole sync in one round trip. No lock is held while an answer travels to a node that may have stalled.
create or replace procedure breakwater.sync(
  node uuid, node_name text, known_identity text, known_seq bigint, purpose text, tables json, path text,
  out log text, out inspections text
) language plpgsql as $$
declare
  head bigint;
  known jsonb;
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
    perform set_config('search_path', path, true) where path is not null;
    select coalesce(jsonb_agg(t), '[]') into known from ${ASKED} where t.signature is not null;
    if breakwater.compare_signatures(node, known, purpose = 'write') then
      -- Only what has committed is numbered.
      commit and chain;
      set local synchronous_commit = off;
    end if;
    head := breakwater.number_changes();
    if purpose = 'write' then
      perform pg_notify('${CHANGES_CHANNEL}', head || ' ' || node);
    end if;
    commit and chain;
  end if;

  set local synchronous_commit = off;
  log := breakwater.read_log(node, known_identity, known_seq);
  if tables is not null then
    -- After the log, so that no node knows of a change to a whole table but not of its cause.
    perform set_config('search_path', path, true) where path is not null;
    select json_object_agg(t.name, breakwater.inspect(t.relation, t.name, t.reader)) into inspections
    from ${ASKED} where t.signature is distinct from breakwater.signature(t.relation, t.reader);
  end if;
end $$`;

/** `read_log` tells the revision, so it comes last. */
export const syncSql: readonly string[] = [REGISTER, COMPARE, NUMBER, SYNC, READ];
