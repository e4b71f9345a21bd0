import { sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import { type Db, rowsOf } from '../../db/database.js';
import { sqlState } from '../../db/errors.js';

const LOCK_NOT_AVAILABLE = '55P03';

/**
 * Building an index over rows is quicker than adding the rows to it, but it keeps readers out until the commit.
 * So this drops indexes, and only those of an empty table that no node serves. It returns the statements
 * that build them again, to be run in the same transaction.
 */
export async function dropIndexesIfUnused(db: Db): Promise<string[]> {
  const indexes = await rowsOf<{ name: string; definition: string }>(
    db,
    sql`select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition
        from pg_index join pg_class on oid = indexrelid
        where indrelid = 'shops'::regclass and starts_with(relname, 'shops_') and pg_has_role(relowner, 'usage')
          and not (indisclustered or indisreplident) and relkind = 'i' and reltablespace = 0
          and not exists (select from pg_constraint where conindid = indexrelid)
          and obj_description(oid, 'pg_class') is null`,
  );
  if (indexes.length === 0 || (await isInUse(db)) || !(await tryLock(db))) return [];
  for (const { name } of indexes) await db.execute(sql.raw(`drop index ${name}`));
  return indexes.map(({ definition }) => definition);
}

async function isInUse(db: Db): Promise<boolean> {
  const signs = sql`select 1 where exists (select from ${shops}) or exists (select from breakwater.registry where expires_at > now())`;
  return (await rowsOf(db, signs)).length > 0;
}

async function tryLock(db: Db): Promise<boolean> {
  try {
    await db.transaction((savepoint) => savepoint.execute(sql`lock table ${shops} nowait`));
    return true;
  } catch (error) {
    if (sqlState(error) === LOCK_NOT_AVAILABLE) return false;
    throw error;
  }
}
