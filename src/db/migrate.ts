import { fileURLToPath } from 'node:url';
import { sql } from 'drizzle-orm';
import { readMigrationFiles } from 'drizzle-orm/migrator';
import { badInput } from '../base/errors.js';
import { type Database, type Db, rowsOf, withConnection } from './database.js';

const migrationsFolder = fileURLToPath(new URL('../../drizzle', import.meta.url));

/**
 * Applies the pending migrations and returns how many there were. `onCreate` fills a database
 * that had none applied, in the same transaction.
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
        await tx.execute(sql`create schema if not exists breakwater`);
        await tx.execute(sql`create table if not exists breakwater.migrations (hash text primary key)`);
        const applied = await rowsOf(tx, sql`select hash from breakwater.migrations`);
        const pending = migrations.slice(applied.length);
        for (const migration of pending) {
          for (const statement of migration.sql) await tx.execute(sql.raw(statement));
          await tx.execute(sql`insert into breakwater.migrations values (${migration.hash})`);
        }
        if (applied.length === 0) await onCreate?.(tx);
        if (pending.length > 0) await tx.execute(sql`select breakwater_invalidate()`);
        return pending.length;
      },
      // A node that waited for the lock must see what its holder committed.
      { isolationLevel: 'read committed' },
    ),
  );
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
