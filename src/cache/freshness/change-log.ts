import { randomUUID } from 'node:crypto';
import { EVERYTHING } from '../keys.js';
import { LOG_REVISION, LOG_VERSION } from '../sql/conventions.js';
import type { LogConnection } from './log-connection.js';
import { type Inspection, RUN_INSTALL } from './watched-table.js';

/** The transactions that were given one number. */
export interface Change {
  seq: number;
  keys: string[];
  /** More keys, from statements that deleted rows. */
  deletedKeys: string[];
}

/** How far a node has read, and in which epoch. */
export interface Progress {
  identity: string;
  seq: number;
}

/**
 * A sync to `report` only reads. One to `renew` first renews the node's row and numbers what has
 * committed. One for a `write` also tells the other nodes to read.
 */
export type Purpose = 'report' | 'renew' | 'write';

export interface KnownTable {
  name: string;
  relation: string;
  /** The id of the role that reads it, which need not be this connection's. */
  reader: string;
  signature: string | undefined;
}

export interface LogView {
  /** Null while the log is empty. */
  identity: string | null;
  /** If that is not the known one, it is at least this many milliseconds old. */
  age: number;
  /** The highest number. Unless the sync was only a report, it covers all that had committed before it. */
  head: number;
  /** All that the node lacks up to `head`, oldest first. */
  changes: Change[];
  /** The lowest number that another live node has reported, or null if there is none. */
  slowestPeer: number | null;
  /** By name, the tables that were asked about and have another signature than the known one. */
  inspections: Map<string, Inspection>;
}

const SYNC =
  'call breakwater.sync($1::uuid, $2::text, $3::text, $4::bigint, $5::text, $6::text::json, $7::text, null::text, null::text)';

/** One node's calls of the change log's SQL. */
export class ChangeLog {
  private readonly nodeId = randomUUID();

  constructor(
    private readonly connection: LogConnection,
    private readonly nodeName: string,
    private readonly searchPath: string | undefined,
  ) {}

  /** Reports this node's progress, reads the log and inspects `tables`. */
  async sync(known: Progress, purpose: Purpose, tables: KnownTable[] | undefined): Promise<LogView> {
    const params = [
      this.nodeId,
      this.nodeName,
      known.identity,
      known.seq,
      purpose,
      tables ? JSON.stringify(tables) : null,
      this.searchPath ?? null,
    ];
    const [row] = await this.connection.query<{ log: string; inspections: string | null }>(SYNC, params);
    const {
      version,
      revision = 0,
      ...view
    }: Omit<LogView, 'inspections'> & { version: number; revision?: number } = JSON.parse(row?.log ?? '');
    if (version !== LOG_VERSION) {
      throw new Error(
        `The change log has version ${version}, and this Breakwater knows version ${LOG_VERSION}`,
      );
    }
    if (revision < LOG_REVISION)
      throw new Error(`An earlier release installed the change log. ${RUN_INSTALL}.`);
    const after = view.identity === known.identity ? known.seq : 0;
    if (view.head < after) throw new Error('The change log was rewound. Run: truncate breakwater.log');

    // What has been pruned, or is too far back, may have changed anything.
    const lastMissing = view.head - view.changes.length;
    if (lastMissing > after) view.changes.unshift({ seq: lastMissing, keys: [EVERYTHING], deletedKeys: [] });
    return { ...view, inspections: new Map(Object.entries(JSON.parse(row?.inspections ?? '{}'))) };
  }

  /** The number that a notification asks this node to report. Its own writers need no report of it. */
  awaitedNumber(payload: string): number {
    const [seq, writersNode] = payload.split(' ');
    return writersNode === this.nodeId ? 0 : Number(seq);
  }

  /** Logs a change to the whole of each table. */
  async invalidate(tables: string[]): Promise<void> {
    await this.connection.query(
      'insert into breakwater.inbox (table_key, keys) select key, array[key] from json_array_elements_text($1::text::json) key',
      [JSON.stringify(tables)],
    );
  }

  /** Removing the row spares writers a wait for this node. If that fails, the row expires. */
  async leave(isReachable: boolean): Promise<void> {
    if (isReachable)
      await this.connection
        .query('delete from breakwater.registry where expires_at > now() and id = $1::uuid', [this.nodeId])
        .catch(() => {});
    await this.connection.close();
  }
}
