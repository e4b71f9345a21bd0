import { sql } from 'drizzle-orm';
import { SAMPLE_SOURCE } from '../catalog/samples.js';
import { shops } from '../catalog/tables.js';
import { type Db, rowsOf } from '../db/database.js';

const MAX_SOURCES = 1000;

/** The sources that have shops, but for the samples. It skips through the index, and reads one entry of each. */
export async function listSources(db: Db): Promise<string[]> {
  const rows = await rowsOf<{ name: string }>(
    db,
    sql`with recursive sources (name) as (
        select min(source) from ${shops}
        union all
        select (select min(source) from ${shops} where source > name_before) from sources s (name_before) where name_before is not null
      ) select name from sources where name <> ${SAMPLE_SOURCE} limit ${MAX_SOURCES}`,
  );
  return rows.map(({ name }) => name);
}
