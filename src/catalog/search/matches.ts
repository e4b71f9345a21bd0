import { and, type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { onlyColumns } from './columns.js';
import { columnsRead, conditionsOf, type Filter } from './filter.js';
import { forgiveTypos, typosAllowed } from './typos.js';

/** The shops that meet a filter, in SQL. */
export class Matches {
  private constructor(
    readonly filter: Filter,
    private readonly columns: readonly PgColumn[],
    private readonly conditions: readonly SQL[],
  ) {}

  /** `reads` are the columns that may be read of them, besides the filter's. */
  static async of(db: Db, filter: Filter, reads: readonly PgColumn[]): Promise<Matches> {
    const conditions = conditionsOf(filter);
    const wheres = conditions.map(([{ where }, value]) => sql`(${where(value)})`);
    let matches = new Matches(filter, [...columnsRead(filter), ...reads], wheres);
    for (const [{ idsAmong }, value] of conditions) {
      if (idsAmong)
        matches = matches.and(
          sql`id = any(${`{${await idsAmong(db, matches.rows, value)}}`}::text::bigint[])`,
        );
    }
    return matches;
  }

  /** What follows `from`, with its `where`. */
  get rows(): SQL {
    return sql`${onlyColumns(this.columns)} where ${and(...this.conditions)}`;
  }

  and(condition: SQL | undefined): Matches {
    return condition ? new Matches(this.filter, this.columns, [...this.conditions, condition]) : this;
  }

  /**
   * Some of them, as `shops`. Postgres plans the inner query as if all were wanted, so it uses the filter's indexes.
   * Under a plain limit it would bet on meeting matches early, and read the whole table if there are none.
   */
  some(count: number): SQL {
    return sql`(with matches as materialized (select * from ${this.rows}) select * from matches limit ${sql.raw(String(count))}) shops`;
  }
}

/** Answers from a filter's matches. Only if nothing matches are the typos of its query forgiven. */
export async function fromMatches<Answer>(
  db: Db,
  filter: Filter,
  reads: readonly PgColumn[],
  answer: (matches: Matches) => Promise<Answer>,
  isEmpty: (answer: Answer) => boolean,
): Promise<Answer> {
  const { query } = filter;
  const matches = await Matches.of(db, filter, reads);
  const exact = await answer(matches);
  if (!query?.terms.some(({ word }) => typosAllowed(word) > 0) || !isEmpty(exact)) return exact;
  // A last page is empty too, and so is a facet that no match has a value for.
  if ((await rowsOf(db, sql`select 1 from ${matches.some(1)}`)).length > 0) return exact;
  return answer(await Matches.of(db, { ...filter, query: await forgiveTypos(db, query) }, reads));
}
