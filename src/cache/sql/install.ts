import { type SQL, sql } from 'drizzle-orm';
import { casingOf } from '../../db/casing.js';
import { type AnyDb, type Db, rowsOf } from '../../db/database.js';
import type { Tables } from '../tables/declaration.js';
import { type TrackedTable, trackAll } from '../tables/tracking.js';
import { INSTALL_LOCK } from './conventions.js';
import { changeLogSql, LOG_FINGERPRINT } from './log-sql.js';
import { REMOVE_LOG, removeTriggersSql } from './remove-sql.js';
import { recorderSource, trackedTriggerSql } from './trigger-sql.js';

/**
 * Installs or upgrades the change log and the triggers of `tables`, in one transaction, and returns
 * whether anything changed. If all is in place it locks no table and needs no right to create anything.
 */
export async function install(db: AnyDb, tables: Tables): Promise<boolean> {
  const tracked = trackAll(tables, casingOf(db));
  return underInstallLock(db, async (tx) => {
    const hasLog = await isLogCurrent(tx);
    if (!hasLog) await run(tx, changeLogSql);
    let changed = !hasLog;
    for (const table of tracked) {
      if (await areTriggersCurrent(tx, table)) continue;
      await run(tx, trackedTriggerSql(table));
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
    sql`pg_proc where pronamespace = to_regnamespace('breakwater') and proname = 'log_version'
        and obj_description(oid, 'pg_proc') = ${LOG_FINGERPRINT}`,
  );
}

function areTriggersCurrent(tx: Db, table: TrackedTable): Promise<boolean> {
  return exists(
    tx,
    sql`pg_proc where oid = to_regproc(${table.recorder}) and prosrc = ${recorderSource(table)}
        and breakwater.is_watched(to_regclass(${table.relation}), ${table.name}, oid)`,
  );
}

async function exists(tx: Db, rows: SQL): Promise<boolean> {
  return (await rowsOf(tx, sql`select 1 from ${rows}`)).length > 0;
}
