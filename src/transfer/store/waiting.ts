import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';

/** While it waits for one lock, an import holds all its others. */
const LOCK_WAIT_SECONDS = 3;

/** Has the server end the transaction when its client has gone, also during a long statement. */
export async function endWithClient(tx: Db): Promise<void> {
  // A server on Windows cannot watch a connection, and refuses the last setting.
  await tx.execute(sql`do $$ begin
      set local tcp_keepalives_idle = 10;
      set local tcp_keepalives_interval = 5;
      set local tcp_keepalives_count = 4;
      begin
        set local client_connection_check_interval = 1000;
      exception when invalid_parameter_value then null;
      end;
    end $$`);
}

/** Begins a transaction that imports or undoes. */
export async function takeTurn(tx: Db): Promise<void> {
  await endWithClient(tx);
  // Two imports at once would each miss the shops that the other adds.
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext('breakwater.import'))`);
  // Compiling these one-off statements costs more than it saves.
  await tx.execute(sql`select set_config('lock_timeout', ${`${LOCK_WAIT_SECONDS}s`}, true),
    set_config('jit', 'off', true), set_config('work_mem', '32MB', true)`);
}

/** Says who was in the way, once the transaction that waited has ended. Other roles' sessions hide their age and state. */
export async function describeLockWait(db: Db): Promise<string> {
  const holders = sql`select format('process %s (%s)', pid, concat_ws(', ', usename, state)) as name from pg_stat_activity
    where datname = current_database() and (xact_start < now() - ${LOCK_WAIT_SECONDS}::int * interval '1 second') is not false
      and pid in (select pid from pg_locks where granted and mode <> 'AccessShareLock'
        and relation in ('shops'::regclass, 'categories'::regclass))
    order by xact_start limit 5`;
  const names = (await rowsOf<{ name: string }>(db, holders)).map(({ name }) => name);
  const suspects = names.length > 0 ? ` Open in Postgres: ${names.join(', ')}.` : '';
  return `Another transaction has kept a shop or a table locked for over ${LOCK_WAIT_SECONDS} seconds.${suspects} End it, or let it finish, and try again.`;
}
