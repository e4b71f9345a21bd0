import type { TrackedTable } from '../tables/tracking.js';
import { INSTALL_LOCK, literal } from './conventions.js';
import { DROP_TRIGGERS } from './watch-sql.js';

const ROUTINES = [
  'log_version weight prune reads_of version_of register compare_signatures number_changes read_log sync',
  'is_restricted signature inspect watches_of recorders is_watching is_watched unwatch watch',
].join(' ');

/** Drops one table's triggers, and their recorders unless another table shares them. It needs no function of the log. */
export function removeTriggersSql({ relation, name }: Pick<TrackedTable, 'relation' | 'name'>): string {
  return `do $remove$
declare
  relation regclass := to_regclass(${literal(relation)});
  cache_name text := '${name}';
  recorder oid;
  dropped record;
begin
  ${DROP_TRIGGERS}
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
  for statement in
    select format('drop routine %s', oid::regprocedure) from pg_proc
    where pronamespace = 'breakwater'::regnamespace and proname = any(string_to_array('${ROUTINES}', ' '))
  loop
    execute statement;
  end loop;
  begin
    drop schema breakwater;
  exception when dependent_objects_still_exist or insufficient_privilege then
    null;
  end;
end $remove$`;
