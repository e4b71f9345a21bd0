import type { StatementReads } from '../statements/statement-reads.js';
import type { BypassReason } from '../stats.js';

/** Why a read goes to Postgres. */
export class Bypass {
  /** Only a read that is known to write nothing is `harmless`, and so needs no settling. */
  constructor(
    readonly reason: BypassReason,
    readonly detail: string = '',
    readonly isHarmless: boolean = true,
  ) {}
}

/** The first thing in a statement that keeps its results from being cached. */
export function obstacleIn(reads: StatementReads): Bypass | undefined {
  const { tables, volatileFunction, opaqueFunction, systemFunction } = reads;
  if (reads.writes) return new Bypass('write', '', false);
  if (volatileFunction) return new Bypass(reads.readsClock ? 'clock' : 'function', volatileFunction, false);
  if (reads.locks) return new Bypass('lock');
  if (reads.readsClock) return new Bypass('clock');
  if (opaqueFunction ?? systemFunction) return new Bypass('function', opaqueFunction ?? systemFunction);
  for (const { table } of tables) {
    if (table.declaredAs === null) return new Bypass('unlisted', table.name);
    if (table.restrictsOwner)
      return new Bypass(
        'policy',
        `${table.name} is read as ${table.restrictsOwner}, to which its row security applies`,
      );
  }
  return tables.length === 0 ? new Bypass('unlisted', 'it reads no table') : undefined;
}
