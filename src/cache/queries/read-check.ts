import { sql } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { type Db, rowsOf } from '../../db/database.js';
import { describeError, outageOf, sqlState } from '../../db/errors.js';
import { observing } from '../../db/instance.js';
import { ROW_SECURITY_REMEDY } from '../freshness/watched-table.js';
import type { StatementReads } from '../sql/reads-sql.js';
import type { Dependency } from './dependency.js';
import { probesOf } from './statement-text.js';

const MAX_REMEMBERED_BYTES = 1_000_000;
const INVALID_DATE_OR_TIME = '22007';

/** Statements that read no table. */
const READS_NOTHING = /^(set|reset|show|savepoint|release)\b/i;
const MAY_SWITCH_ROLE = /^set\s+((local|session)\s+)?"?(role|session.authorization)\b|\bset_config\s*\(/i;

/** Refuses the results of a query that has read something by whose change they would not be dropped. */
export class ReadCheck<Argument> {
  /** By statement. Null for one that Postgres refuses, as it may a spoilt one. */
  private readonly known = new LRUCache<string, { reads: StatementReads | null }>({
    maxSize: MAX_REMEMBERED_BYTES,
    sizeCalculation: (_, statement) => statement.length + 500,
  });

  constructor(
    private readonly query: string,
    private readonly dependencies: readonly Dependency<Argument>[],
  ) {}

  async run<T>(db: Db, args: Argument[], load: (db: Db, args: Argument[]) => PromiseLike<T>): Promise<T> {
    const statements = new Set<string>();
    const spoilt = new Set<string>();
    let maySwitchRole = false;
    const observed = observing(db, (text, params) => {
      for (const probe of probesOf(text, params)) {
        maySwitchRole ||= MAY_SWITCH_ROLE.test(probe.statement);
        if (READS_NOTHING.test(probe.statement)) continue;
        statements.add(probe.statement);
        for (const each of probe.spoilt) spoilt.add(each);
      }
    });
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
      const reads = await this.readsOf(db, statement, (error) => {
        throw this.refusal(`could not be checked: ${describeError(error)}. ${VOUCH}`);
      });
      const problem = reads && this.problemIn(reads, args, maySwitchRole);
      if (problem) throw this.refusal(problem);
    }
    for (const statement of spoilt) {
      const reads = await this.readsOf(db, statement, (error) => {
        if (sqlState(error) === INVALID_DATE_OR_TIME) throw this.refusal(READS_CLOCK);
      });
      if (reads?.readsClock) throw this.refusal(READS_CLOCK);
    }
    return results;
  }

  private async readsOf(
    db: Db,
    statement: string,
    onRefused: (error: unknown) => void,
  ): Promise<StatementReads | null> {
    const tables = this.dependencies.map(({ table }) => table);
    // An altered table may have gained row security, or a column another type.
    const key = tables.map(({ signature }) => signature).join('') + statement;
    const known = this.known.get(key);
    if (known) return known.reads;

    const relations = tables.map(({ tracked }) => tracked.relation);
    const rows = await rowsOf<{ reads: string }>(
      db,
      sql`select breakwater.reads_of(${statement}, ${sql.param(relations)}::text[])::text as reads`,
    ).catch((error) => (outageOf(error) ? Promise.reject(error) : onRefused(error)));
    const reads: StatementReads | null = JSON.parse(rows?.[0]?.reads ?? 'null');
    // What was refused is asked about again, since the remedy may be in the database.
    if (!reads?.opaqueFunction && !reads?.secured.some(({ restricts }) => restricts))
      this.known.set(key, { reads });
    return reads;
  }

  private problemIn(
    { columns, opaqueFunction, readsClock, secured }: StatementReads,
    args: Argument[],
    maySwitchRole: boolean,
  ): string | undefined {
    if (readsClock) return READS_CLOCK;
    if (opaqueFunction !== null)
      return `calls ${opaqueFunction}, which may read any table. Make that function immutable, or give it an SQL-standard body. ${VOUCH}`;
    for (const { table, restricts } of secured) {
      if (restricts === null && !maySwitchRole) continue;
      return `reads ${table} as ${restricts ?? 'a role that it sets'}, to which its row security may apply. ${ROW_SECURITY_REMEDY}`;
    }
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
const READS_CLOCK = 'reads the clock, so its results would go out of date. Give it the time as an argument.';
