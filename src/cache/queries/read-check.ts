import { sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Db, rowsOf } from '../../db/database.js';
import { describeError, outageOf } from '../../db/errors.js';
import { observing } from '../../db/instance.js';
import type { StatementReads } from '../sql/reads-sql.js';
import type { Dependency } from './dependency.js';

const MAX_REMEMBERED_BYTES = 1_000_000;

/** Statements that read no table. */
const READS_NOTHING = /^\s*(set|reset|show|savepoint|release)\b/i;
/** A placeholder, or else quoted text, in which nothing is one. */
const PLACEHOLDER = /'[^']*'|"[^"]*"|(?<![\w$])(\$\d+)/g;

/** Refuses the results of a query that has read something by whose change they would not be dropped. */
export class ReadCheck<Argument> {
  /** By statement. */
  private readonly known = new LRUCache<string, StatementReads>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: (_, statement) => statement.length + 500,
  });

  constructor(
    private readonly query: string,
    private readonly dependencies: readonly Dependency<Argument>[],
  ) {}

  async run<T>(db: Db, args: Argument[], load: (db: Db, args: Argument[]) => PromiseLike<T>): Promise<T> {
    const statements = new Set<string>();
    const observed = observing(db, (text) => READS_NOTHING.test(text) || statements.add(withoutValues(text)));
    // A tick comes after every promise that needs no I/O.
    let hasWaited = false;
    await Promise.resolve();
    process.nextTick(() => {
      hasWaited = true;
    });
    const results = await load(observed, [...args]);

    if (hasWaited && statements.size === 0)
      throw this.refusal(
        'sent no statement through the "db" that "load" is given, so what it reads is unknown.',
      );
    for (const statement of statements) {
      const problem = this.problemIn(this.known.get(statement) ?? (await this.readsOf(db, statement)), args);
      if (problem) throw this.refusal(problem);
    }
    return results;
  }

  private async readsOf(db: Db, statement: string): Promise<StatementReads> {
    const relations = this.dependencies.map(({ table }) => table.tracked.relation);
    const [row] = await rowsOf<{ reads: string }>(
      db,
      sql`select breakwater.reads_of(${statement}, ${sql.param(relations)}::text[])::text as reads`,
    ).catch((error) => {
      if (outageOf(error)) throw error;
      throw this.refusal(`could not be checked: ${describeError(error)}. ${VOUCH}`);
    });
    const reads: StatementReads = JSON.parse(row?.reads ?? '');
    // What was refused is asked about again, since the remedy may be in the database.
    if (reads.opaqueFunction === null) this.known.set(statement, reads);
    return reads;
  }

  private problemIn(
    { columns, opaqueFunction, readsClock }: StatementReads,
    args: Argument[],
  ): string | undefined {
    if (readsClock)
      return 'reads the clock, so its results would go out of date. Give it the time as an argument.';
    if (opaqueFunction !== null)
      return `calls ${opaqueFunction}, which may read any table. Make that function immutable, or give it an SQL-standard body. ${VOUCH}`;
    for (const { table, declaredAs, name, madeFrom } of columns) {
      const dependencies = this.dependencies.filter((each) => each.table.tracked.relation === declaredAs);
      if (dependencies.length === 0)
        return `reads the table ${table}. Cache that table, and list it in "alsoReads".`;
      const covers = (column: string | null): boolean =>
        args.some((argument) => dependencies.some((each) => each.covers(argument, column)));
      if (name === '' || covers(name) || madeFrom?.every(covers)) continue;
      return name === null
        ? `reads whole rows of ${table}. Name their columns, or leave out its "collection".`
        : `reads the column "${name}" of ${table}, which is not in its "collection". Add it there, or leave out the "collection".`;
    }
    return undefined;
  }

  private refusal(problem: string): TypeError {
    return new TypeError(`The query "${this.query}" ${problem}`);
  }
}

const VOUCH = 'If it reads only what it declares, give it "checkReads: false".';

/** Postgres infers the type of a null as it does that of a placeholder. Lists of any length become one statement. */
function withoutValues(statement: string): string {
  return statement
    .replace(PLACEHOLDER, (text, placeholder) => (placeholder ? 'null' : text))
    .replace(/ in \(null(, null)+\)/g, ' in (null)')
    .replace(/;\s*$/, '');
}
