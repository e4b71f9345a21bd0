import { sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';

export interface NodeStatus {
  name: string;
  /** The number of the last change that the node has reported. */
  applied: number;
  /** How many logged changes came after that. */
  behind: number;
}

export function liveNodes(db: Db): Promise<NodeStatus[]> {
  return rowsOf<NodeStatus>(
    db,
    sql`select name, applied::float8, (select count(*)::float8 from breakwater.changes where seq > applied) as behind
        from breakwater.nodes where expires_at > now() order by name`,
  );
}

export async function pruneLog(db: Db, retentionMs: number): Promise<void> {
  await db.execute(sql`select breakwater.prune(make_interval(secs => ${retentionMs / 1000}))`);
}

/** Logs a change to `keys`, or to everything. */
export async function logChange(db: Db, keys: string[] | null): Promise<void> {
  await db.execute(sql`select breakwater_invalidate(${sql.param(keys)}::text[])`);
}
