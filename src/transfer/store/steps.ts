import { type SQL, sql } from 'drizzle-orm';
import { type Db, rowsOf } from '../../db/database.js';
import { fetchPages } from './sql.js';

/** How many rows keep the embedded database busy for a few hundredths of a second. */
export const SLICE_ROWS = { written: 100, compared: 1000 };

export type Write = <T>(work: (tx: Db) => Promise<T>) => Promise<T>;

/** Some of a table's rows. */
export interface Slice {
  readonly condition: SQL;
  /** The last value of the column that they are divided by. */
  readonly last: number;
}

export interface SlicedQuery {
  readonly slices: AsyncIterable<Slice>;
  select(condition: SQL): SQL;
}

/**
 * How an import uses the database. As a rule all of it is one transaction, which `db` then is. But a running
 * node shares the embedded database's only connection, so there it is sliced into short transactions,
 * and its temporary tables last from one to the next.
 */
export class Steps {
  constructor(
    /** For reading, and for temporary tables. */
    readonly db: Db,
    /** For changing the catalogue. In a dry run it is rolled back. */
    readonly write: Write,
    readonly isSliced: boolean,
  ) {}

  async createTable(name: string, shape: { columns: SQL } | { query: SQL }): Promise<void> {
    const lifetime = sql.raw(this.isSliced ? '' : 'on commit drop');
    const rest = 'query' in shape ? sql`${lifetime} as ${shape.query}` : sql`(${shape.columns}) ${lifetime}`;
    await this.db.execute(sql`create temp table ${sql.raw(name)} ${rest}`);
  }

  /** Divides `rows`, a FROM list with a WHERE clause, by an indexed column of whole numbers above 0. */
  async *slices(column: SQL, rows: SQL, size: number, unslicedSize?: number): AsyncGenerator<Slice> {
    const limit = this.isSliced ? size : unslicedSize;
    if (limit === undefined) return yield { condition: sql`true`, last: Number.POSITIVE_INFINITY };
    for (let after = '0'; ; ) {
      const [{ last } = {}] = await rowsOf<{ last?: string | null }>(
        this.db,
        sql`select max(n)::text as last from (
          select ${column} as n from ${rows} and ${column} > ${sql.raw(after)} order by 1 limit ${sql.raw(String(limit))}) slice`,
      );
      if (!last) return;
      yield {
        condition: sql`${column} > ${sql.raw(after)} and ${column} <= ${sql.raw(last)}`,
        last: Number(last),
      };
      after = last;
    }
  }

  /**
   * Gives queries whose rows have a column `key` as FROM items, in parts, such that equal keys are in one part.
   * In slices their rows are first computed into tables, a slice at a time.
   */
  async *byKey(...queries: SlicedQuery[]): AsyncGenerator<SQL[]> {
    if (!this.isSliced) return yield queries.map(({ select }) => sql`(${select(sql`true`)})`);
    const tables = queries.map((_, index) => `import_keys_${index}`);
    let slicesRead = 0;
    for (const [index, { slices, select }] of queries.entries()) {
      const name = tables[index] as string;
      await this.createTable(name, { query: select(sql`false`) });
      await this.db.execute(sql.raw(`create index on ${name} (hashtext(key))`));
      for await (const { condition } of slices) {
        await this.db.execute(sql`insert into ${sql.raw(name)} ${select(condition)}`);
        slicesRead++;
      }
    }
    const width = Math.ceil(2 ** 32 / Math.max(slicesRead, 1));
    for (let from = -(2 ** 31); from < 2 ** 31; from += width) {
      const inPart = `hashtext(key) >= ${from} and hashtext(key) < ${from + width}`;
      yield tables.map((name) => sql.raw(`(select * from ${name} where ${inPart})`));
    }
    await this.db.execute(sql.raw(`drop table ${tables.join()}`));
  }

  fetchPages<Row>(query: SQL): AsyncGenerator<Row[]> {
    return fetchPages(this.db, query, this.isSliced);
  }

  async *fetchAll<Row>(query: SQL): AsyncGenerator<Row> {
    for await (const rows of this.fetchPages<Row>(query)) yield* rows;
  }

  /** Refreshes the planner's statistics. A slice has time for only a small sample. */
  analyze(target: SQL): Promise<unknown> {
    if (!this.isSliced) return this.db.execute(sql`analyze (skip_locked) ${target}`);
    return this.db.transaction(async (tx) => {
      await tx.execute(sql`set local default_statistics_target = 10`);
      await tx.execute(sql`analyze ${target}`);
    });
  }
}

/** Drops what a sliced import has left in the embedded database's session. */
export async function clearSession(db: Db): Promise<void> {
  await db.execute(sql`close all`);
  await db.execute(sql`discard temp`);
}
