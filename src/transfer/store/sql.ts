import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';

const PAGE_ROWS = 1000;

/** Reads a result of any size in bounded memory. It needs a transaction, and only one can be open at a time. */
export async function* fetchPages<Row>(db: Db, query: SQL): AsyncGenerator<Row[]> {
  await db.execute(sql`declare transfer no scroll cursor for ${query}`);
  try {
    for (;;) {
      const rows = await rowsOf<Row>(db, sql.raw(`fetch ${PAGE_ROWS} from transfer`));
      if (rows.length === 0) return;
      yield rows;
    }
  } finally {
    // If the transaction has failed, its first error is the one to tell.
    await db.execute(sql`close transfer`).catch(() => {});
  }
}

export async function* fetchAll<Row>(db: Db, query: SQL): AsyncGenerator<Row> {
  for await (const rows of fetchPages<Row>(db, query)) yield* rows;
}

/** Sent as text, since the two drivers would encode JSON differently. */
export function jsonParam(value: unknown): SQL {
  return sql`${JSON.stringify(value)}::text::jsonb`;
}

/** Quoted, since a field may be named like a keyword. */
export function columnList(names: string[]): SQL {
  return sql.join(
    names.map((name) => sql.identifier(name)),
    sql`, `,
  );
}
