import type { SQL } from 'drizzle-orm';
import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core';

/** Drizzle over either driver. A transaction is one too. */
export type Db = PgDatabase<PgQueryResultHKT>;

export interface PoolOptions {
  connections: number;
  /** The limit on each statement in milliseconds. None when absent. */
  timeout?: number;
  /** Asks for notifications on a channel. They are hints: any of them may be lost. */
  listen?: { channel: string; onNotify(payload: string): void };
}

export interface Pool {
  readonly db: Db;
  /** Runs a statement whose text never changes, prepared where the server allows it. */
  query<Row>(text: string, params?: (string | number)[]): Promise<Row[]>;
  /** Lets running statements finish for up to `graceMs`, then cuts them off. */
  close(graceMs?: number): Promise<void>;
}

/** A Postgres server or the embedded database. */
export interface Database {
  /** True when no other process can be using it. */
  readonly embedded: boolean;
  open(options: PoolOptions): Pool;
  /** Call after closing the pools. */
  close(): Promise<void>;
}

/** Runs raw SQL. The two drivers wrap their rows differently. */
export async function rowsOf<Row>(db: Db, statement: SQL): Promise<Row[]> {
  const result = (await db.execute(statement)) as Row[] | { rows: Row[] };
  return Array.isArray(result) ? result : result.rows;
}

/** Lends `work` a connection of its own. */
export async function withConnection<T>(
  database: Database,
  work: (db: Db) => Promise<T>,
  timeout?: number,
): Promise<T> {
  const pool = database.open({ connections: 1, timeout });
  try {
    return await work(pool.db);
  } finally {
    await pool.close();
  }
}
