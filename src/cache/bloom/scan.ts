import { sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import type { ColumnKey } from '../tables/column-key.js';
import { BloomFilter } from './bloom-filter.js';

/** Small enough that hashing one page holds up requests for only a few milliseconds. */
const PAGE_ROWS = 10_000;

/** Pages need not share a snapshot: a key that moves during the scan is in the change log. */
export async function scanKeys(
  db: Db,
  table: PgTable,
  key: ColumnKey,
  errorRate: number,
  signal: AbortSignal,
): Promise<BloomFilter> {
  const filter = BloomFilter.sizedFor(await db.$count(table), errorRate);
  let last: string | undefined;
  for (;;) {
    signal.throwIfAborted();
    const after = last === undefined ? sql`true` : key.isAfter(last);
    const [page] = await rowsOf<{ ids: string[] }>(
      db,
      sql`select to_json(array(
            select ${sql.raw(key.idSql)} as id_text from ${table} where ${after} order by ${key.columnsSql} limit ${PAGE_ROWS}
          )) as ids`,
    );
    const ids = page?.ids ?? [];
    for (const id of ids) filter.add(id);
    if (ids.length < PAGE_ROWS) return filter;
    last = ids.at(-1);
  }
}
