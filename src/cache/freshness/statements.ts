import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { EVERYTHING } from '../keys.js';

export interface NodeStatus {
  name: string;
  /** The last number that the node has reported. */
  applied: number;
  /** How many numbers were given out after that. */
  behind: number;
}

export function liveNodes(db: Db): Promise<NodeStatus[]> {
  return rowsOf<NodeStatus>(
    db,
    sql`select name, applied::float8, greatest((select max(seq) from breakwater.log) - applied, 0)::float8 as behind
        from breakwater.registry where expires_at > now() order by name`,
  );
}

/** One step. Returns whether there is more to prune. */
export async function pruneLog(db: Db, retentionMs: number): Promise<boolean> {
  const [row] = await rowsOf<{ more: boolean }>(
    db,
    sql`select breakwater.prune(make_interval(secs => ${retentionMs / 1000})) as more`,
  );
  return row?.more ?? false;
}

export async function vacuumLog(db: Db): Promise<void> {
  await db.execute(sql`vacuum breakwater.inbox, breakwater.log, breakwater.registry`);
}

export async function logChange(db: Db, keys: string[]): Promise<void> {
  await db.execute(
    sql`insert into breakwater.inbox (table_key, keys) values (${EVERYTHING}, ${sql.param(keys)}::text[])`,
  );
}
