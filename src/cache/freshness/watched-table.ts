import { collectionKey } from '../keys.js';
import { watchStatement } from '../sql/trigger-sql.js';
import type { TrackedTable } from '../tables/tracking.js';
import type { Session } from './session.js';

export const RUN_INSTALL = 'Run install, or a new migration from "breakwater-cache generate"';
export const ROW_SECURITY_REMEDY =
  'Read it through "wrap", or as a role that sees every row: one with BYPASSRLS, or its owner unless row security is forced.';

/** What Postgres says is installed on a table. */
export interface Inspection {
  /** Differs between tables, and after any change to one that fires no trigger. */
  signature: string;
  /** Null if there is no such table. */
  columns: string[] | null;
  /** Those that the node's role may not select. */
  unreadable: string[];
  /** Those that are computed on reading, and so are null in a trigger. */
  virtual: string[];
  /** Whether row security applies to the node's role. */
  isRestricted: boolean;
  /** The fingerprints of what its working triggers watch. */
  watches: string[];
  /** If it has none: the table, or those of its partitions, on which they are missing or disabled. */
  unwatched: string[];
}

/** A cached table, and whether all its changes reach the log. */
export class WatchedTable {
  readonly name: string;
  /** Undefined until the first inspection. */
  signature: string | undefined;
  /** Why it cannot be cached, and the remedy. */
  problem: string | undefined;
  /** The collections with a virtual column. Triggers cannot tell when they change, so any change counts. */
  unloggedKeys: readonly string[] = [];
  hasLoaders = false;
  /** The same table for wrapped instances. Postgres applies policies and rights to each of their statements, so those are no problem. */
  readonly forStatements: WatchedTable = Object.create(this);

  constructor(
    readonly tracked: TrackedTable,
    readonly session: Session,
  ) {
    this.name = tracked.name;
    this.problem = `The table ${tracked.relation} has not been inspected yet.`;
  }

  accept(inspection: Inspection): void {
    this.signature = inspection.signature;
    this.problem = this.problemIn(inspection);
    this.forStatements.problem = this.problemIn({ ...inspection, isRestricted: false, unreadable: [] });
    this.unloggedKeys = this.tracked.collections
      .filter(({ columns }) => columns.some((column) => inspection.virtual.includes(column)))
      .map(({ name }) => collectionKey(this.name, name));
  }

  private problemIn(inspection: Inspection): string | undefined {
    const { columns, unreadable, virtual, isRestricted, watches, unwatched } = inspection;
    const { name, relation, key, keyFingerprint, collections } = this.tracked;
    if (!columns) return `The table ${relation} does not exist, or is not on the search path.`;

    const needed = [
      ...this.tracked.columns.map((column) => column.name),
      ...collections.flatMap((collection) => collection.columns),
    ];
    const lost = needed.find((column) => !columns.includes(column));
    if (lost !== undefined) {
      return `The table ${relation} has no column "${lost}". Restore it, or change the table's declaration and run install again.`;
    }
    if (isRestricted)
      return `The table ${relation} has row security that applies to this role, so it cannot be cached. ${ROW_SECURITY_REMEDY}`;
    const selected = [
      ...this.tracked.columns,
      ...key.parts,
      ...collections.flatMap(({ lookup }) => lookup?.by.parts ?? []),
    ];
    const denied = selected.find((column) => unreadable.includes(column.name));
    if (denied)
      return `This role may not read the column "${denied.name}" of ${relation}. Grant it select, or declare the table without that column.`;
    const computed = key.parts.find((part) => virtual.includes(part.name));
    if (computed)
      return `The key of ${relation} has the virtual column "${computed.name}", which triggers cannot see. Make it stored, or choose another key.`;

    const rerun = `${RUN_INSTALL}, with the tables that the cache is given.`;
    if (unwatched.length > 0) {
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
