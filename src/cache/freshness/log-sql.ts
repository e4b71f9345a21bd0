/** What every function that writes the log runs with, so that its callers need no rights on it. */
export const AS_OWNER = 'language plpgsql security definer set search_path = pg_catalog, pg_temp';

export const CHANGES_CHANNEL = 'breakwater_changes';

/** Statements that create the change log. Run them once per database; running them again is harmless. */
export const changeLogSql: readonly string[] = [
  'create schema if not exists breakwater',

  `create table if not exists breakwater.changes (
  id bigint generated always as identity primary key,
  seq bigint unique, -- given at commit
  keys text[], -- null means everything
  deleted boolean not null default false,
  committed_at timestamptz
)`,

  'create sequence if not exists breakwater.change_numbers',

  `create table if not exists breakwater.pruning (
  singleton boolean primary key default true check (singleton),
  pruned_through bigint not null
)`,

  `-- Unlogged, so that a crash or a failover empties it and the database gets a new identity.
create unlogged table if not exists breakwater.epoch (
  singleton boolean primary key default true check (singleton),
  token uuid not null default gen_random_uuid()
)`,

  `-- Unlogged to spare each sync a disk flush. Whatever empties it also changes the identity.
create unlogged table if not exists breakwater.nodes (
  id uuid primary key,
  name text not null,
  identity text not null,
  applied bigint not null,
  expires_at timestamptz not null
) with (fillfactor = 20)`,

  `-- The lock is held until the commit is visible, so numbers become visible in order.
create or replace function breakwater.number_change() returns trigger
${AS_OWNER} as $$
declare
  number bigint;
begin
  perform pg_advisory_xact_lock(hashtext('breakwater.changes'));
  number := nextval('breakwater.change_numbers');
  update breakwater.changes set seq = number, committed_at = clock_timestamp() where id = new.id;
  perform pg_notify('${CHANGES_CHANNEL}', number::text);
  return null;
end $$`,

  'drop trigger if exists breakwater_number on breakwater.changes',

  `create constraint trigger breakwater_number after insert on breakwater.changes
deferrable initially deferred for each row execute function breakwater.number_change()`,

  'alter table breakwater.changes enable always trigger breakwater_number',

  `-- For changes that triggers cannot see. With no argument, everything is invalid.
create or replace function breakwater_invalidate(keys text[] default null) returns void
${AS_OWNER} as $$
begin
  insert into breakwater.changes (keys) values (array_remove(keys, null));
end $$`,

  `-- Keeps the newest row, which holds the highest number, and works in bounded steps.
create or replace function breakwater.prune(retention interval) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  keep_from bigint;
begin
  if not pg_try_advisory_xact_lock(hashtext('breakwater.pruning')) then
    return;
  end if;
  select least(
    max(seq),
    min(seq) + 200000,
    (select seq from breakwater.changes where committed_at > now() - retention order by seq limit 1)
  ) into keep_from from breakwater.changes;
  with gone as (delete from breakwater.changes where seq < keep_from returning seq)
  insert into breakwater.pruning (pruned_through) select max(seq) from gone having count(*) > 0
  on conflict (singleton) do update set pruned_through = excluded.pruned_through;
  delete from breakwater.nodes where expires_at < now() - interval '1 minute';
end $$`,
];
