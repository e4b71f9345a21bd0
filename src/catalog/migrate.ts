import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { type MigrationMeta, readMigrationFiles } from 'drizzle-orm/migrator';
import { badInput } from '../base/errors.js';
import { install } from '../cache/index.js';
import { type Database, type Db, rowsOf, withConnection } from '../db/database.js';
import { describeError, sqlState } from '../db/errors.js';
import { requireUsableExtensions, setPathForMigrations } from '../db/schemas.js';
import { installRecorder } from './history/recorder.js';
import { keys, keyTracking } from './keys.js';
import { categories, shops } from './tables.js';
import { categoryTracking, shopTracking } from './tracking.js';

const INSUFFICIENT_PRIVILEGE = '42501';
const CACHED_TABLES = {
  shops: { table: shops, ...shopTracking },
  categories: { table: categories, ...categoryTracking },
  keys: { table: keys, ...keyTracking },
};
const migrationsFolder = fileURLToPath(new URL('../../drizzle', import.meta.url));

/**
 * Applies the pending migrations, then installs the cache's SQL, and returns how many steps that took.
 * `onCreate` fills a database that had no migration applied, in the same transaction.
 *
 * Drizzle's own runner needs a session lock to be safe on several nodes, and a transaction
 * pooler cannot hold one. This takes the lock inside the transaction.
 */
export function migrate(database: Database, onCreate?: (db: Db) => Promise<void>): Promise<number> {
  const migrations = readMigrationFiles({ migrationsFolder });
  return withConnection(database, (db) =>
    db.transaction(
      async (tx) => {
        await requireUtf8(tx);
        await tx.execute(sql`select pg_advisory_xact_lock(hashtext('breakwater.migrations'))`);
        const applied = await countApplied(tx);
        if (applied > migrations.length) {
          throw badInput(
            `A newer version of Breakwater has migrated this database: it has ${applied} migrations, ` +
              `and this version knows ${migrations.length}. Upgrade Breakwater.`,
          );
        }
        const pending = migrations.slice(applied);
        const steps = await apply(tx, pending, applied === 0);
        if (applied === 0) await onCreate?.(tx);
        if (pending.length > 0) await tx.execute(sql`select breakwater_invalidate()`);
        return steps;
      },
      // A node that waited for the lock must see what its holder committed.
      { isolationLevel: 'read committed' },
    ),
  );
}

/** Needs no right to create anything. */
async function countApplied(tx: Db): Promise<number> {
  const tables = await rowsOf(
    tx,
    sql`select 1 from pg_tables where (schemaname, tablename) = ('breakwater', 'migrations')`,
  );
  return tables.length === 0 ? 0 : tx.$count(sql`breakwater.migrations`);
}

async function apply(tx: Db, pending: MigrationMeta[], isNew: boolean): Promise<number> {
  try {
    if (isNew) {
      await tx.execute(sql`create schema if not exists breakwater`);
      await tx.execute(sql`create table if not exists breakwater.migrations (hash text primary key)`);
    }
    if (pending.length > 0) await requireUsableExtensions(tx);
    await setPathForMigrations(tx);
    for (const migration of pending) {
      for (const statement of migration.sql) await tx.execute(sql.raw(statement));
      await tx.execute(sql`insert into breakwater.migrations values (${migration.hash})`);
    }
    // After a migration no earlier version can start, so what only those need would be a cost to every write.
    const replace = pending.length > 0;
    const installed = [await install(tx, CACHED_TABLES, { replace }), await installRecorder(tx)];
    return pending.length + Number(installed.includes(true));
  } catch (error) {
    if (sqlState(error) !== INSUFFICIENT_PRIVILEGE) throw error;
    throw badInput(
      `The database has pending migrations, and this role may not apply them: ${describeError(error)}. ` +
        `Run "breakwater migrate" as the owner of the ${isNew ? 'database' : 'tables'}.`,
    );
  }
}

async function requireUtf8(db: Db): Promise<void> {
  const [row] = await rowsOf<{ server_encoding: string }>(db, sql`show server_encoding`);
  if (row?.server_encoding !== 'UTF8') {
    throw badInput(
      `The database's encoding is ${row?.server_encoding}, and Breakwater needs UTF8. ` +
        'Create it with: createdb --encoding=UTF8 --template=template0 NAME',
    );
  }
}
