import { setTimeout as sleep } from 'node:timers/promises';
import { BreakwaterError, unavailable } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import { type MaybePromise, repeat } from '../base/time.js';
import type { Db } from '../db/database.js';
import { describeError } from '../db/errors.js';
import type { Change } from './freshness/change-log.js';
import type { Follower } from './freshness/follower.js';
import type { Lease } from './freshness/lease.js';
import type { WatchedTable } from './freshness/watched-table.js';
import { EVERYTHING, rowKey } from './keys.js';
import type { Reads } from './read/reads.js';
import type { Shield } from './shield/shield.js';

/** A view that nobody reads takes in its changes this often, so that one query serves many. */
const CATCH_UP_MS = 100;
const RETRY_MS = 100;
/** Past this many ids, comparing the whole table is as quick, and takes less memory. */
const MAX_CHANGED_IDS = 100_000;

/** Runs one statement among the reads by key, where no slow query can hold it up. */
export type RunQuery = <T>(work: (db: Db) => PromiseLike<T>) => Promise<T>;

/**
 * A structure in memory that is made from one table's rows. Its methods are called one at a time, and again if they
 * fail. Each must read from Postgres after it was called. Reads go on meanwhile, and may see any row old or new.
 */
export interface ViewContent {
  /** Takes in the rows with these ids. An id that has no row was deleted. */
  applyRows(ids: string[]): Promise<void>;
  /** Takes in the whole table, at first and whenever any row may have changed. */
  applyTable(): Promise<void>;
}

export interface ViewServices {
  readonly follower: Follower;
  readonly lease: Lease;
  readonly shield: Shield;
  readonly logger: Logger;
}

/** Keeps a structure in memory current, under the rule that entries obey: its stamp must reach its table's last change. */
export class View<Content extends ViewContent = ViewContent> {
  /** Resolves when the table has first been taken in. */
  readonly loaded: Promise<void>;
  private readonly content: Content;
  /** The content reflects every change up to this one. Below zero until it has loaded. */
  private stamp = -1;
  private lastChange: number;
  /** From the log and not from the floors, which forget. */
  private changed: Set<string> | 'all' = 'all';
  private catchingUp: Promise<void> | undefined;
  private failure: unknown;
  private onLoaded = (): void => {};
  private isStopped = false;
  private readonly stopRepeating: () => void;

  /** @internal */
  constructor(
    private readonly table: WatchedTable,
    create: (run: RunQuery) => Content,
    private readonly services: ViewServices,
  ) {
    const payer = { client: `view of ${table.name}` };
    this.content = create((work) =>
      this.isStopped
        ? Promise.reject(unavailable('The cache has been closed.'))
        : services.shield.run('lookup', payer, work),
    );
    this.lastChange = services.follower.floors.applied;
    this.loaded = new Promise((resolve) => {
      this.onLoaded = resolve;
    });
    this.stopRepeating = repeat(
      CATCH_UP_MS,
      () => this.stamp < this.lastChange && services.lease.isHeld && this.catchUp(),
      () => {},
    );
    void this.catchUp();
  }

  get isLoaded(): boolean {
    return this.stamp >= 0;
  }

  /** The content, once it holds every write that had answered before this call. Usually that is at once. */
  read(reads: Reads): MaybePromise<Content> {
    return reads.ofWholeTable(this.table, (deadline) =>
      this.stamp >= this.lastChange ? this.content : this.reach(this.lastChange, deadline),
    );
  }

  /** @internal Takes in its changes now, as it would for a read. One that fails is tried again as usual. */
  hurry(): void {
    if (this.stamp < this.lastChange)
      this.reach(this.lastChange, performance.now() + CATCH_UP_MS).catch(() => {});
  }

  /** @internal Called before any read can act on the change. */
  apply(stamp: number, { keys, deletedKeys }: Omit<Change, 'seq'>): void {
    const prefix = rowKey(this.table.name, '');
    for (const key of [...keys, ...deletedKeys]) {
      if (key === EVERYTHING || key === this.table.name) this.changed = 'all';
      else if (key.startsWith(prefix)) this.note(key.slice(prefix.length));
      else continue;
      this.lastChange = stamp;
    }
  }

  /** @internal */
  stop(): void {
    this.isStopped = true;
    this.stopRepeating();
  }

  private note(id: string): void {
    if (this.changed !== 'all' && this.changed.add(id).size > MAX_CHANGED_IDS) this.changed = 'all';
  }

  private async reach(stamp: number, deadline: number): Promise<Content> {
    while (this.stamp < stamp) {
      const { problem, signature } = this.table;
      if (problem !== undefined && signature !== undefined) throw unavailable(problem);
      if (performance.now() > deadline) throw unavailable('The read passed its deadline.');
      if (isRefusal(this.failure)) throw this.failure;
      await this.catchUp();
      if (this.failure && !this.services.lease.isHeld)
        throw unavailable('The database did not answer.', this.failure);
    }
    return this.content;
  }

  /** One runs at a time, since a slow one could otherwise put an old row over a new one. It never rejects. */
  private catchUp(): Promise<void> {
    this.catchingUp ??= this.takeInChanges().finally(() => {
      this.catchingUp = undefined;
    });
    return this.catchingUp;
  }

  /**
   * The stamp is taken before the rows are read. Otherwise:
   *   1. this reads a row;
   *   2. a writer changes it, and this node learns of that and reports;
   *   3. this takes the new number as its stamp, and the old row passes for current.
   */
  private async takeInChanges(): Promise<void> {
    const { follower, logger } = this.services;
    let changed: Set<string> | 'all' = new Set();
    try {
      if (this.table.signature === undefined) await follower.sync();
      const { stamp } = follower.checkpoint(this.table);
      [changed, this.changed] = [this.changed, changed];
      await (changed === 'all' ? this.content.applyTable() : this.content.applyRows([...changed]));
      this.stamp = stamp;
      this.failure = undefined;
      this.onLoaded();
    } catch (error) {
      if (changed === 'all') this.changed = 'all';
      else for (const id of changed) this.note(id);
      if (!this.failure && !this.isStopped && this.table.problem === undefined)
        logger.error({ table: this.table.name, error: describeError(error) }, 'a view cannot catch up');
      this.failure = error;
      await sleep(isRefusal(error) ? 10 * RETRY_MS : RETRY_MS);
    }
  }
}

/** An error that names its cause, and so will not pass by itself as an outage does. */
function isRefusal(error: unknown): boolean {
  return error instanceof BreakwaterError && error.extensions.retryAfter === undefined;
}
