import type { Db } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import { observing, type Statement } from '../../db/instance.js';
import { ROW_SECURITY_REMEDY } from '../freshness/watched-table.js';
import type { Analyst, Viewpoint } from '../statements/analyst.js';
import { probesOf } from '../statements/probes.js';
import type { StatementReads } from '../statements/statement-reads.js';
import type { Dependency } from './dependency.js';

/** Statements that read no table. */
const READS_NOTHING = /^(set|reset|show|savepoint|release)\b/i;
const MAY_SWITCH_ROLE = /^set\s+((local|session)\s+)?"?(role|session.authorization)\b|\bset_config\s*\(/i;
/** Postgres's own tables have lower ids. */
const FIRST_USER_ID = 12_000;

/** Refuses the results of a query or a loader that has read something by whose change they would not be dropped. */
export class ReadCheck<Argument> {
  /** `owner` names it in an error. */
  constructor(
    private readonly owner: string,
    private readonly dependencies: readonly Dependency<Argument>[],
    private readonly analyst: Analyst,
  ) {}

  async run<T>(db: Db, args: Argument[], load: (db: Db, args: Argument[]) => PromiseLike<T>): Promise<T> {
    const sent: Statement[] = [];
    const observed = observing(db, (sql, params) => sent.push({ sql, params }));
    // A tick comes after every promise that needs no I/O.
    let hasWaited = false;
    await Promise.resolve();
    process.nextTick(() => {
      hasWaited = true;
    });
    const results = await load(observed, [...args]);
    if (hasWaited && sent.length === 0)
      throw this.refusal(
        'sent no statement through the "db" that "load" is given, so what it reads is unknown.',
      );
    await this.check(db, args, sent);
    return results;
  }

  private async check(db: Db, args: Argument[], sent: Statement[]): Promise<void> {
    const all = sent.flatMap(({ sql, params }) => probesOf(sql, params));
    const maySwitchRole = all.some(({ statement }) => MAY_SWITCH_ROLE.test(statement));
    const probes = all.filter(({ statement }) => !READS_NOTHING.test(statement));
    const viewpoint: Viewpoint = {
      relations: this.dependencies.map(({ table }) => table.tracked.relation),
      run: (work) => work(db),
    };
    for (const statement of new Set(probes.map(({ withoutParameters }) => withoutParameters))) {
      const reads = await this.analyst.readsOf(statement, viewpoint);
      const problem =
        reads instanceof Error
          ? `could not be checked: ${describeError(reads)}. ${VOUCH}`
          : this.problemIn(reads, args, maySwitchRole);
      if (!problem) continue;
      this.analyst.forget(statement, viewpoint);
      throw this.refusal(problem);
    }
    if (await this.analyst.isClockWordUsed(new Set(probes.flatMap(({ spoilt }) => spoilt)), viewpoint))
      throw this.refusal(READS_CLOCK);
  }

  private problemIn(
    { tables, opaqueFunction, readsClock }: StatementReads,
    args: Argument[],
    maySwitchRole: boolean,
  ): string | undefined {
    if (readsClock) return READS_CLOCK;
    if (opaqueFunction)
      return `calls ${opaqueFunction}, which may read any table. Make that function immutable, or give it an SQL-standard body. ${VOUCH}`;
    for (const { table } of tables) {
      const role = table.restrictsReader ?? table.restrictsOwner;
      if (role || (table.hasRowSecurity && maySwitchRole))
        return `reads ${table.name} as ${role ?? 'a role that it sets'}, to which its row security may apply. ${ROW_SECURITY_REMEDY}`;
    }
    const own = tables.filter(({ table }) => Number(table.id) >= FIRST_USER_ID);
    const undeclared = own.find(({ table }) => table.declaredAs === null);
    if (undeclared)
      return `reads the table ${undeclared.table.name}. Cache that table, and list it in "alsoReads".`;
    for (const { table, columns } of own) {
      const dependencies = this.dependencies.filter(
        (each) => each.table.tracked.relation === table.declaredAs,
      );
      const covers = (column: string | null): boolean =>
        args.some((argument) => dependencies.some((each) => each.covers(argument, column)));
      const missed = columns.filter(({ name, madeFrom }) => !covers(name) && !madeFrom?.every(covers));
      if (missed.some(({ name }) => name === null))
        return `reads whole rows of ${table.name}. Name their columns, or leave out its "collection".`;
      const [name] = missed.map((column) => column.name).sort();
      if (name)
        return `reads the column "${name}" of ${table.name}, which is not in its "collection". Add it there, or leave out the "collection".`;
    }
    return undefined;
  }

  private refusal(problem: string): TypeError {
    return new TypeError(`${this.owner} ${problem}`);
  }
}

const VOUCH = 'If it reads only what it declares, give it "checkReads: false".';
const READS_CLOCK = 'reads the clock, so its results would go out of date. Give it the time as an argument.';
