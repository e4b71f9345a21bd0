import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';

const PAGE_ROWS = 1000;

/** Reads a result of any size in bounded memory. Only one can be open at a time. Outside a transaction it must be `held`. */
export async function* fetchPages<Row>(db: Db, query: SQL, held: boolean = false): AsyncGenerator<Row[]> {
  await db.execute(sql`declare transfer no scroll cursor ${sql.raw(held ? 'with hold' : '')} for ${query}`);
  try {
    for (let isLast = false; !isLast; ) {
      const rows = await rowsOf<Row>(db, sql.raw(`fetch ${PAGE_ROWS} from transfer`));
      isLast = rows.length < PAGE_ROWS;
      if (rows.length > 0) yield rows;
    }
  } finally {
    // If the transaction has failed, its first error is the one to tell.
    await db.execute(sql`close transfer`).catch(() => {});
  }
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
