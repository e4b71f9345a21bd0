import { type SQL, sql } from 'drizzle-orm';
import type { PgColumn } from 'drizzle-orm/pg-core';
import { type Db, rowsOf } from '../../db/database.js';
import { onlyColumns, SAMPLE } from './columns.js';
import { columnsRead, conditionsOf, type Filter } from './filter.js';
import { forgiveTypos, typosAllowed } from './typos.js';

/** Shops that meet some conditions, in SQL. They are given as what follows `from`. */
export class Matches {
  constructor(
    private readonly columns: readonly PgColumn[],
    private readonly conditions: readonly { where: SQL; isText?: boolean | undefined }[],
  ) {}

  get hasText(): boolean {
    return this.conditions.some(({ isText }) => isText);
  }

  and(where: SQL | undefined): Matches {
    return where ? new Matches(this.columns, [...this.conditions, { where }]) : this;
  }

  /** For common text, which is quicker to test on the shops that another index gives. */
  withoutTextIndex(): Matches {
    return new Matches(
      this.columns,
      this.conditions.map(({ where, isText }) => ({ where: isText ? unindexed(where) : where })),
    );
  }

  withIds(ids: string[]): Matches {
    return this.and(sql`id in (select unnest(${`{${ids}}`}::bigint[]))`);
  }

  get rows(): SQL {
    return sql`${onlyColumns(this.columns)} where ${this.where}`;
  }

  /**
   * For matches that may be few. Postgres plans the inner query as if all were wanted, and so uses the filter's
   * indexes. Under a limit it would bet on meeting matches early, and read the whole table if there are none.
   */
  get foundByIndex(): SQL {
    return sql`(with matches as materialized (select * from ${this.rows}) select * from matches) shops`;
  }

  /** Those among about a thousand shops from all over the table. */
  get sampled(): SQL {
    return sql`${onlyColumns(this.columns, SAMPLE)} where ${this.where}`;
  }

  private get where(): SQL {
    return sql.join(
      this.conditions.map(({ where }) => sql`(${where})`),
      sql` and `,
    );
  }
}

/** Postgres cannot see into a `case`, so it uses no index for the condition, and takes half of all rows to meet it. */
export function unindexed(condition: SQL): SQL {
  return sql`case when ${condition} then true end`;
}

/** The shops that meet a filter as far as SQL can tell. Some conditions have still to be decided here. */
export class Candidates {
  readonly undecided: Matches;

  /** `reads` are the columns that may be read of them, besides the filter's. */
  constructor(
    readonly filter: Filter,
    reads: readonly PgColumn[],
  ) {
    const conditions = conditionsOf(filter).map(([{ where, isText }, value]) => ({
      where: where(value),
      isText,
    }));
    this.undecided = new Matches([...columnsRead(filter), ...reads], conditions);
  }

  get areMatches(): boolean {
    return conditionsOf(this.filter).every(([{ idsAmong }]) => !idsAmong);
  }

  /** The matches among all of them, or among some. */
  async decide(db: Db, some: Matches = this.undecided): Promise<Matches> {
    let matches = some;
    for (const [{ idsAmong }, value] of conditionsOf(this.filter)) {
      if (idsAmong) matches = matches.withIds(await idsAmong(db, matches.rows, value));
    }
    return matches;
  }
}

/** Answers from a filter's candidates. Only if nothing matches are the typos of its query forgiven. */
export async function forgivingTypos<Answer>(
  db: Db,
  filter: Filter,
  reads: readonly PgColumn[],
  answer: (candidates: Candidates) => Promise<Answer>,
  isEmpty: (answer: Answer) => boolean,
): Promise<Answer> {
  const { query } = filter;
  const candidates = new Candidates(filter, reads);
  const exact = await answer(candidates);
  if (!query?.terms.some(({ word }) => typosAllowed(word) > 0) || !isEmpty(exact)) return exact;
  // A last page is empty too, and so is a facet that no match has a value for.
  // A map's view is no part of the filter, or the map would show near misses that the list does not.
  const { view, ...anywhere } = filter;
  const { foundByIndex } = await new Candidates(anywhere, reads).decide(db);
  if ((await rowsOf(db, sql`select 1 from ${foundByIndex} limit 1`)).length > 0) return exact;
  return answer(new Candidates({ ...filter, query: await forgiveTypos(db, query) }, reads));
}
