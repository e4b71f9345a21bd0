import { type SQL, sql } from 'drizzle-orm';
import { casingOf } from '../../db/casing.js';
import { type AnyDb, type Db, rowsOf } from '../../db/database.js';
import type { Tables } from '../tables/declaration.js';
import { type TrackedTable, trackAll } from '../tables/tracking.js';
import { INSTALL_LOCK, LOG_REVISION } from './conventions.js';
import { changeLogSql } from './log-sql.js';
import { REMOVE_LOG, removeTriggersSql } from './remove-sql.js';
import {
  type InstallOptions,
  recorderSource,
  replaces,
  trackedTriggerSql,
  watchesOf,
} from './trigger-sql.js';

/**
 * Installs or upgrades the change log and the triggers of `tables`, in one transaction, and returns
 * whether anything changed. If all is in place it locks no table and needs no right to create anything.
 * What other versions of the program have installed goes on working.
 */
export async function install(db: AnyDb, tables: Tables, options: InstallOptions = {}): Promise<boolean> {
  const replace = replaces(options);
  const tracked = trackAll(tables, casingOf(db));
  return underInstallLock(db, async (tx) => {
    const hasLog = await isLogCurrent(tx);
    if (!hasLog) await run(tx, changeLogSql);
    let changed = !hasLog;
    for (const table of tracked) {
      if (await areTriggersCurrent(tx, table, replace)) continue;
      await run(tx, trackedTriggerSql(table, replace));
      changed = true;
    }
    return changed;
  });
}

/** Removes the triggers of `tables`. Without `tables` it removes those of every table, and the change log. */
export async function uninstall(db: AnyDb, tables?: Tables): Promise<void> {
  const statements = tables ? trackAll(tables, casingOf(db)).map(removeTriggersSql) : [REMOVE_LOG];
  await underInstallLock(db, (tx) => run(tx, statements));
}

function underInstallLock<T>(db: AnyDb, work: (tx: Db) => Promise<T>): Promise<T> {
  return (db as Db).transaction(
    async (tx) => {
      await tx.execute(sql.raw(`select ${INSTALL_LOCK}`));
      return work(tx);
    },
    // A process that waited for the lock must see what its holder committed.
    { isolationLevel: 'read committed' },
  );
}

async function run(tx: Db, statements: readonly string[]): Promise<void> {
  for (const statement of statements) await tx.execute(sql.raw(statement));
}

function isLogCurrent(tx: Db): Promise<boolean> {
  return exists(
    tx,
    sql`pg_proc where pronamespace = to_regnamespace('breakwater') and proname = 'read_log'
        and substring(prosrc from '''revision'', ([0-9]+)')::int >= ${LOG_REVISION}`,
  );
}

function areTriggersCurrent(tx: Db, table: TrackedTable, replace: boolean): Promise<boolean> {
  const named = sql`to_regclass(${table.relation}), ${table.name}`;
  return exists(
    tx,
    sql`breakwater.is_watching(${named}, string_to_array(${watchesOf(table).join()}, ',')) is_watching
        where is_watching and not exists (
          select from breakwater.recorders(${named}) join pg_proc on oid = function
          where case when oid = to_regproc(${table.recorder}) then prosrc <> ${recorderSource(table)} else ${replace} end)`,
  );
}

async function exists(tx: Db, rows: SQL): Promise<boolean> {
  return (await rowsOf(tx, sql`select 1 from ${rows}`)).length > 0;
}
