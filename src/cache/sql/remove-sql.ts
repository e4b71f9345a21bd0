import type { TrackedTable } from '../tables/tracking.js';
import { INSTALL_LOCK, literal } from './conventions.js';

const ROUTINES =
  'log_version weight prune signature inspect is_watched watch register number_changes read_log sync reads_of';

/** Drops one table's triggers, and their recorder unless another table shares it. */
export function removeTriggersSql({ relation, name }: Pick<TrackedTable, 'relation' | 'name'>): string {
  return `do $remove$
declare
  found record;
begin
  for found in
    with recursive family (member) as (
      select to_regclass(${literal(relation)})::oid union select inhrelid from pg_inherits join family on inhparent = member
    )
    select tgname, tgrelid::regclass as target, tgfoid::regprocedure as recorder from pg_trigger join family on tgrelid = member
    where tgparentid = 0 and tgname ~ '^breakwater_${name}_(insert|update|delete|truncate|row)$'
  loop
    execute format('drop trigger %I on %s', found.tgname, found.target);
    if not exists (select from pg_trigger where tgfoid = found.recorder) then
      execute format('drop function %s', found.recorder);
    end if;
  end loop;
end $remove$`;
}

/** Drops all that `changeLogSql` and `triggerSql` made. The schema stays if it holds anything else. */
export const REMOVE_LOG = `do $remove$
declare
  statement text;
begin
  perform ${INSTALL_LOCK};
  if to_regclass('breakwater.inbox') is null then
    return;
  end if;
  -- Triggers go first, so that no writer still needs the inbox.
  for statement in
    select format('drop function %s cascade', oid::regprocedure) from pg_proc
    where proname = 'breakwater_invalidate'
      or pronamespace = 'breakwater'::regnamespace and proname ~ '^record_.*_[0-9a-f]{12}$'
  loop
    execute statement;
  end loop;
  drop view breakwater.changes;
  drop table breakwater.registry, breakwater.log, breakwater.inbox;
  drop routine ${ROUTINES.replace(/\w+/g, 'breakwater.$&').replaceAll(' ', ', ')};
  begin
    drop schema breakwater;
  exception when dependent_objects_still_exist or insufficient_privilege then
    null;
  end;
end $remove$`;
