import { watchStatement } from '../sql/trigger-sql.js';
import type { TrackedTable } from '../tables/tracking.js';

/** What Postgres says is installed on a table. */
export interface Inspection {
  /** Differs between tables, and after any change to one that fires no trigger. */
  signature: string;
  /** Null if there is no such table. */
  columns: string[] | null;
  /** The fingerprints of what its triggers watch. */
  watches: string[] | null;
  /** The table, or those of its partitions, whose triggers are missing or disabled. */
  unwatched: string[];
}

/** A cached table, with the verdict on whether all its changes reach the log. */
export class WatchedTable {
  readonly name: string;
  /** Undefined until the first inspection. */
  signature: string | undefined;
  /** Why it cannot be cached, and the remedy. */
  problem: string | undefined;

  constructor(readonly tracked: TrackedTable) {
    this.name = tracked.name;
    this.problem = `The table ${tracked.relation} has not been inspected yet.`;
  }

  accept(inspection: Inspection): void {
    this.signature = inspection.signature;
    this.problem = this.problemIn(inspection);
  }

  private problemIn({ columns, watches, unwatched }: Inspection): string | undefined {
    const { name, relation, keyFingerprint, collections } = this.tracked;
    if (!columns) return `The table ${relation} does not exist, or is not on the search path.`;

    const needed = [
      ...this.tracked.columns.map((column) => column.name),
      ...collections.flatMap((collection) => collection.columns),
    ];
    const lost = needed.find((column) => !columns.includes(column));
    if (lost !== undefined) {
      return `The table ${relation} has no column "${lost}". Restore it, or change the table's declaration and run install again.`;
    }
    const rerun =
      'Run install, or a new migration from "breakwater-cache generate", with the tables that the cache is given.';
    if (!watches || unwatched.length > 0) {
      return (
        `The change triggers of "${name}" are missing or disabled on ${unwatched.slice(0, 3).join(', ')}, so it cannot be cached. ` +
        `${rerun} Where they have run before, this is enough: ${watchStatement(this.tracked)}`
      );
    }
    if (!watches.includes(keyFingerprint))
      return `The change triggers of "${name}" watch another key. ${rerun}`;
    const missed = collections.find(({ fingerprint }) => !watches.includes(fingerprint));
    return (
      missed &&
      `The change triggers of "${name}" do not watch the ${missed.lookup ? 'loader' : 'collection'} "${missed.name}" as it is declared. ${rerun}`
    );
  }
}
