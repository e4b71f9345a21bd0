import { unavailable } from '../../base/errors.js';
import type { WatchedTable } from './watched-table.js';

/**
 * One run of one database, within which the log's numbers mean something. A node's stamps go on
 * rising through every epoch, so that a new one is just a change to everything.
 */
export interface Epoch {
  readonly identity: string;
  /** The stamp of number 0. */
  readonly firstStamp: number;
  /** It began no later than this, on the monotonic clock. */
  readonly beganBy: number;
}

/** What a node knows of some tables at one moment. A step takes one before it waits for anything. */
export class Checkpoint {
  readonly identity: string;
  readonly signature: string;
  private readonly firstStamp: number;

  /** Throws if a table's changes do not all reach the log, so nothing is cached while that is so. */
  constructor(
    epoch: Epoch,
    tables: readonly WatchedTable[],
    /** The stamp of whatever is read from Postgres from now on. */
    readonly stamp: number,
  ) {
    for (const { problem } of tables) if (problem !== undefined) throw unavailable(problem);
    this.identity = epoch.identity;
    this.signature = tables.map(({ signature }) => signature).join('');
    this.firstStamp = epoch.firstStamp;
  }

  /** The stamp as other nodes know it. */
  get seq(): number {
    return this.stamp - this.firstStamp;
  }

  /** A number past the checkpoint could otherwise become a stamp of the next epoch. See also `highestRealNumber`. */
  stampOf(seq: number): number {
    return Math.min(this.firstStamp + seq, this.stamp);
  }
}
