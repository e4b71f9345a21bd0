import { crc32 } from 'node:zlib';
import { getTableColumns, sql } from 'drizzle-orm';
import type { PgTable } from 'drizzle-orm/pg-core';
import { oncePerDb } from '../../db/database.js';
import type { WatchedTable } from '../freshness/watched-table.js';
import type { Source } from '../read/source.js';
import { packedCodec } from './packed-row.js';
import { rowCodec } from './row-codec.js';

interface Prepared<Row> {
  execute(values: { ids: string[] }): Promise<Row[]>;
}

export function shapeOf(description: string): string {
  return crc32(description).toString(36);
}

export function tableSource<Row extends object>(
  table: PgTable,
  watched: WatchedTable,
  packed: boolean,
): Source<Row> {
  const { name, key } = watched.tracked;
  if (packed && key.sqlType === 'text')
    throw new TypeError(`Packed rows need an integer or uuid key, and "${name}" has text.`);
  const columns = Object.entries(getTableColumns(table));
  const statementOn = oncePerDb(
    (db) =>
      db
        .select()
        .from(table)
        .where(sql`${key.column} = any(${sql.placeholder('ids')}::${sql.raw(key.sqlType)}[])`)
        .prepare(`breakwater_${name}`) as unknown as Prepared<Row>,
  );

  return {
    name,
    shape: shapeOf(
      columns.map(([property, column]) => [property, column.name, column.columnType]).join() + packed,
    ),
    table: watched,
    lane: 'lookup',
    maxBatch: 1000,
    ...(packed ? packedCodec<Row>(table) : rowCodec<Row>(table)),
    async load(db, ids) {
      const rows = await statementOn(db).execute({ ids });
      return new Map(rows.map((row) => [String(row[key.property as keyof Row]), row]));
    },
  };
}
