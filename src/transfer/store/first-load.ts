import { sql } from 'drizzle-orm';
import { shops } from '../../catalog/tables.js';
import { type Db, rowsOf } from '../../db/database.js';
import { sqlState } from '../../db/errors.js';

const LOCK_NOT_AVAILABLE = '55P03';

/**
 * Building an index over rows is quicker than adding the rows to it, but it keeps readers out until the commit.
 * So this drops the search indexes only of an empty table that no node serves. It returns the statements
 * that build them again, to be run in the same transaction.
 */
export async function dropIndexesIfUnused(db: Db): Promise<string[]> {
  const isUnused = sql`not exists (select from ${shops}) and not exists (select from breakwater.registry where expires_at > now())`;
  const findIndexes = (): Promise<{ name: string; definition: string }[]> =>
    rowsOf(
      db,
      sql`select indexrelid::regclass::text as name, pg_get_indexdef(indexrelid) as definition
          from pg_index join pg_class on oid = indexrelid
          where indrelid = 'shops'::regclass and starts_with(relname, 'shops_')
            and not indisunique and not indisclustered and not indisexclusion and relkind = 'i' and reltablespace = 0
            and obj_description(oid, 'pg_class') is null and pg_has_role(relowner, 'usage') and ${isUnused}`,
    );
  if ((await findIndexes()).length === 0 || !(await tryLock(db))) return [];
  const indexes = await findIndexes();
  for (const { name } of indexes) await db.execute(sql.raw(`drop index ${name}`));
  return indexes.map(({ definition }) => definition);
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
