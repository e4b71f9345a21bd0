import { EVERYTHING } from '../keys.js';
import { AS_OWNER, CHANGED_IN, INSTALL_LOCK, LOG_VERSION, PLPGSQL } from './conventions.js';
import { inspectSql } from './inspect-sql.js';
import { readsSql } from './reads-sql.js';
import { syncSql } from './sync-sql.js';
import { watchSql } from './watch-sql.js';

/** The most rows that one call of `prune` deletes from each table. */
export const PRUNE_ROWS = 100_000;

const OWN_XID = `set_config('${CHANGED_IN}', pg_current_xact_id()::text, true)::bigint`;

const TABLES = `
  -- Triggers add to this and nothing else. It is logged, since a prepared transaction outlives a crash.
  create table breakwater.inbox (
    xid bigint not null default ${OWN_XID},
    table_key text collate "C" not null,
    keys text[] collate "C" not null,
    deleted boolean not null default false,
    weight int not null default 0 -- of the keys, or 0 if it is left to the reader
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
    expires_at timestamptz not null,
    tables jsonb not null default '[]' -- those that it caches, with the signatures that it knows
  ) with (fillfactor = 20);
  create index on breakwater.registry (expires_at);

  -- For people to read. Version 1 has a table of this name, and so can neither run nor install itself here.
  create view breakwater.changes as
  select seq, numbered_at, unnest(keys || deleted_keys) as key from breakwater.log;`;

const INVALIDATE = `
  -- For changes that no trigger sees. With no argument, everything is invalid.
  create function breakwater_invalidate(keys text[] default null) returns void
  ${AS_OWNER} as $$
  begin
    insert into breakwater.inbox (table_key, keys)
    values ('${EVERYTHING}', coalesce(array_remove(keys, null), '{${EVERYTHING}}'));
  end $$;`;

const REMOVE_VERSION_1 = `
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
  end if;`;

const UPGRADE_REVISION_0 = `
      if to_regprocedure('breakwater.signature(regclass)') is not null then
        -- In the order in which nodes lock them.
        alter table breakwater.registry add if not exists tables jsonb not null default '[]';
        -- From Postgres 18 on, a published table with a generated column and this replica identity cannot be pruned.
        alter table breakwater.inbox alter weight drop expression if exists;
        alter table breakwater.inbox alter weight set default 0;
        drop function breakwater.signature(regclass), breakwater.inspect(regclass, text);
      end if;`;

const UPGRADE_REVISION_1 = `
      if to_regprocedure('breakwater.version_of(text)') is null then
        alter table breakwater.inbox alter xid set default ${OWN_XID};
      end if;`;

const SET_RIGHTS = `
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
  end loop;`;

const INSTALL = `do $install$
declare
  installed int;
  node_roles text[] := '{}';
  node_role text;
  statement text;
begin
  perform ${INSTALL_LOCK};
  if to_regnamespace('breakwater') is null then
    create schema breakwater;
  end if;
  if to_regprocedure('breakwater.log_version()') is not null then
    execute 'select breakwater.log_version()' into installed;
    if installed = ${LOG_VERSION} then${UPGRADE_REVISION_0}${UPGRADE_REVISION_1}
      return;
    end if;
    raise exception 'The change log has version %, and this Breakwater knows version ${LOG_VERSION}. Upgrade Breakwater.', installed;
  end if;
${REMOVE_VERSION_1}

  create function breakwater.log_version() returns int language sql return ${LOG_VERSION};
  -- About the bytes that a node needs to take the keys in.
  create function breakwater.weight(keys text[]) returns int language plpgsql immutable as $$
  begin
    return pg_catalog.pg_column_size(keys) + 24 * pg_catalog.cardinality(keys);
  end $$;
${TABLES}
${INVALIDATE}
${SET_RIGHTS}
end $install$`;

const PRUNE = `-- Works in bounded steps, and returns whether there is more to do. The newest row of the log stays.
create or replace function breakwater.prune(retention interval) returns boolean
${PLPGSQL} as $$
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
    limit ${PRUNE_ROWS}));
  get diagnostics from_inbox = row_count;
  delete from breakwater.log where seq < (
    select coalesce(min(seq) filter (where numbered_at > now() - retention), max(seq))
    from (select seq, numbered_at from breakwater.log order by seq limit ${PRUNE_ROWS} + 1) oldest);
  get diagnostics from_log = row_count;
  delete from breakwater.registry where expires_at < now() - interval '1 minute';
  return ${PRUNE_ROWS} in (from_inbox, from_log);
end $$`;

/** Without this comment, the `install` of revision 0 would put its own functions back under later nodes. */
const KEEP_REVISION_0_AWAY = "comment on function breakwater.log_version is 'e1896c4405a6'";

/** Statements that create the change log, or upgrade an older one. Running them again is harmless. */
export const changeLogSql: readonly string[] = [
  INSTALL,
  ...watchSql,
  ...inspectSql,
  PRUNE,
  ...readsSql,
  ...syncSql,
  KEEP_REVISION_0_AWAY,
];
