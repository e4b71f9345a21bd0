import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { parseExactJson } from '../files/record-file.js';

/** Sent as text, since the two drivers would encode JSON differently. */
export function jsonParam(value: unknown): SQL {
  return sql`${JSON.stringify(value)}::text::jsonb`;
}

export function idsParam(ids: readonly unknown[]): SQL {
  return sql`${`{${ids.join()}}`}::text::bigint[]`;
}

/** The rows of a query as one JSON text, which is quicker than row by row and keeps long integers exact. */
export async function jsonRows<Row>(db: Db, query: SQL): Promise<Row[]> {
  const [row] = await rowsOf<{ json?: string }>(db, sql`select json_agg(q)::text as json from (${query}) q`);
  return parseExactJson(row?.json ?? '[]') as Row[];
}

export function* chunks<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
