import type { ChildProcess } from 'node:child_process';
import type { Casing, SQL } from 'drizzle-orm';
import type { PgDatabase, PgQueryResultHKT } from 'drizzle-orm/pg-core';

/** Drizzle over either driver. A transaction is one too. */
export type Db = PgDatabase<PgQueryResultHKT>;

/** An application's own Drizzle instance or transaction, whatever its driver and schema. */
// biome-ignore lint/suspicious/noExplicitAny: Drizzle's types are invariant in all three
export type AnyDb = PgDatabase<any, any, any>;

export type Parameter = string | number | null;

export interface PoolOptions {
  connections: number;
  /** The limit on each statement in milliseconds. When absent there is none, whatever the role's defaults. */
  timeout?: number;
  /** The limit on each wait for a lock, in milliseconds. Past it the statement fails with 55P03 and has no effect. */
  lockTimeout?: number;
  /** Asks for notifications on a channel. They are hints: any of them may be lost. */
  listen?: { channel: string; onNotify(payload: string): void };
}

export interface Pool {
  readonly db: Db;
  /**
   * Runs a statement whose text never changes, prepared where the server allows it. It is never in a
   * transaction block, so it may call a procedure that commits. Behind a pooler it therefore runs with
   * the role's defaults, and without `lockTimeout`: qualify its names, and return only JSON or text.
   */
  query<Row>(text: string, params?: Parameter[]): Promise<Row[]>;
  /** Lets running statements finish for up to `graceMs`, then cuts them off. */
  close(graceMs?: number): Promise<void>;
}

export interface PostgresOptions {
  /** The URL leads to a pooler in transaction mode, where nothing outlives a transaction. */
  pooled?: boolean | undefined;
  /** A way around that pooler, for the one connection that listens. */
  directUrl?: string | undefined;
  /** Takes the place of the role's `search_path`. It is SQL: names, quoted where they need it, and commas. */
  searchPath?: string | undefined;
}

/** How a child process reaches its parent's database. */
export type Loan = { url: string; options: PostgresOptions } | 'embedded';

/** A Postgres server or the embedded database. */
export interface Database {
  /** True when no other process can be using it. */
  readonly embedded: boolean;
  /** The search path of its pools, if not the role's own. */
  readonly searchPath?: string | undefined;
  /** How its pools name the columns that a table leaves unnamed. */
  readonly casing?: Casing | undefined;
  /** @internal What its connections are started with that may give them custom settings, as JSON values. */
  readonly setup?: unknown;
  /** @internal The application's client, if its connections are made like that one's. */
  readonly adopted?: unknown;
  open(options: PoolOptions): Pool;
  /** @internal See `lend`. */
  readonly lendTo?: (child: ChildProcess) => Loan;
  /** Call after closing the pools. */
  close(): Promise<void>;
}

/** Runs raw SQL. The two drivers wrap their rows differently. */
export async function rowsOf<Row>(db: Db, statement: SQL): Promise<Row[]> {
  const result = (await db.execute(statement)) as Row[] | { rows: Row[] };
  return Array.isArray(result) ? result : result.rows;
}

/** Gives the result of `work`, and takes back what it wrote. */
export async function rolledBack<T>(db: Db, work: (tx: Db) => Promise<T>): Promise<T> {
  let outcome: { result: T } | undefined;
  await db
    .transaction(async (tx) => {
      outcome = { result: await work(tx) };
      tx.rollback();
    })
    .catch((error) => {
      if (!outcome) throw error;
    });
  return outcome?.result as T;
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

/** For prepared statements, which belong to the `Db` that built them. */
export function oncePerDb<T>(make: (db: Db) => T): (db: Db) => T {
  const made = new WeakMap<Db, T>();
  return (db) => {
    if (!made.has(db)) made.set(db, make(db));
    return made.get(db) as T;
  };
}
