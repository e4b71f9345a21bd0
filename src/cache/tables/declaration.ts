import { is, type SQL } from 'drizzle-orm';
import { type PgColumn, PgTable } from 'drizzle-orm/pg-core';

export type Columns = PgColumn | readonly PgColumn[];

/**
 * Something that cached queries depend on. It changes when a row is inserted or deleted, or
 * when one of its columns is updated. With `groupBy` only the row's old and new groups change.
 */
export type Collection =
  | readonly PgColumn[]
  | {
      /** Columns, or an immutable expression of the row. One that returns a set gives several groups. */
      groupBy: Columns | SQL;
      columns?: readonly PgColumn[];
    };

/** With `where`, a loader finds only the rows that meet it. It may use the row's own columns, and not the clock. */
interface Condition {
  by: Columns;
  where?: PgColumn | SQL | undefined;
}

/** The rows that share a value. `orderBy` takes columns, also in `asc` or `desc`. The table's key breaks ties. */
export type List = Columns | (Condition & { orderBy?: PgColumn | SQL | readonly (PgColumn | SQL)[] });

/** What the triggers of a table must know. */
export interface Tracking {
  /** Names the table in keys and triggers. Defaults to the table's own name, in plain characters. */
  name?: string;
  /** The columns that identify a row and are never null. Defaults to the primary key. */
  key?: Columns;
  /** Loaders of one row, by name. */
  unique?: Record<string, Columns | Condition>;
  /** Loaders of many rows, by name. */
  lists?: Record<string, List>;
  collections?: Record<string, Collection>;
}

export interface TableOptions extends Tracking {
  /** Whether to keep a Bloom filter of the table's keys. Defaults to true. */
  bloom?: boolean;
  /** Keeps each row as a `PackedRow`, which takes a third of the memory and parses a column on each access. */
  packed?: boolean;
  /** With false, nothing of the table is stored in Redis or taken from it. For rows that grant access. */
  redis?: boolean;
  /** Columns that never reach Redis. Whatever reads one of them is kept only in memory. */
  secret?: Columns;
}

export type Declaration = { table: PgTable } & TableOptions;

/** The tables that an application caches, each alone or with its options. */
export type Tables = Record<string, PgTable | Declaration>;

export function declarationsIn(tables: Tables): [label: string, declaration: Declaration][] {
  return Object.entries(tables).map(([label, each]) => {
    if (is(each, PgTable)) return [label, { table: each }];
    if (!is(each?.table, PgTable)) {
      throw new TypeError(
        `"${label}" must be a Drizzle table for Postgres, or an object with one as "table".`,
      );
    }
    return [label, each];
  });
}
