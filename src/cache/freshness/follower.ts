import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import { describeError } from '../../db/errors.js';
import { EVERYTHING, isWholeTable } from '../keys.js';
import type { Change, ChangeLog, LogView, Progress } from './change-log.js';
import { Floors } from './floors.js';
import { Checkpoint, type History } from './history.js';
import type { Lease } from './lease.js';
import type { Inspection, WatchedTable } from './watched-table.js';

const POLL_MS = 250;
const RETRY_MS = 100;
const MAX_READS_PER_SYNC = 5;

/** Both are called before any read can act on the news. */
export interface FollowerHooks {
  /** Not called for the first history. */
  onNewHistory(): void;
  onChange(stamp: number, change: Omit<Change, 'seq'>): void;
}

export interface Synced extends Pick<LogView, 'head' | 'slowestPeer'> {
  history: History;
}

/** Follows the change log: keeps the floors current, the tables inspected and the lease renewed. */
export class Follower {
  readonly floors = new Floors();
  private history: History = { identity: '', firstStamp: 0, seenAt: 0 };
  private readonly tables: WatchedTable[] = [];
  private inspectedAt = Number.NEGATIVE_INFINITY;
  private mustInspect = false;
  /** Settles when the latest sync asked for has ended. It never rejects. */
  private idle: Promise<unknown> = Promise.resolve();
  private queued: Promise<Synced> | undefined;
  private readonly stopPolling: () => void;
  private stopped = false;

  constructor(
    private readonly log: ChangeLog,
    private readonly lease: Lease,
    private readonly logger: Logger,
    private readonly hooks: FollowerHooks,
  ) {
    // A failed sync has been logged already.
    this.stopPolling = repeat(POLL_MS, () => this.sync(), ignore);
  }

  get progress(): Progress {
    return { identity: this.history.identity, seq: this.floors.applied - this.history.firstStamp };
  }

  watch(table: WatchedTable): void {
    this.tables.push(table);
    this.mustInspect = true;
  }

  checkpoint(table: WatchedTable): Checkpoint {
    return new Checkpoint(this.history, table, this.floors.applied);
  }

  /** Resolves after a sync that starts after this call. Callers that arrive together share one. */
  sync(): Promise<Synced> {
    if (!this.queued) {
      this.queued = this.idle.then(() => {
        this.queued = undefined;
        return this.syncOnce();
      });
      this.idle = this.queued.then(
        () => this.record(undefined),
        (error: unknown) => this.record(error),
      );
    }
    return this.queued;
  }

  /** As `sync`, and it also notices what was done to the tables without firing their triggers. */
  syncAndInspect(): Promise<Synced> {
    this.mustInspect = true;
    return this.sync();
  }

  /** Called when some node has given out `seq`. The sync that did may be this node's own. */
  async catchUpTo(seq: number): Promise<void> {
    await nextTurn();
    await this.idle;
    if (seq > this.progress.seq) await this.sync().catch(ignore);
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.stopPolling();
    await this.idle;
    this.lease.end();
    await this.log.leave(!this.lease.syncIsFailing);
  }

  /**
   * The lease counts from before the sync, which registers this node before it numbers. Otherwise:
   *   1. this node reads the log;
   *   2. a writer commits, finds no live row for this node, and answers;
   *   3. this node registers, and trusts floors that lack the write.
   */
  private async syncOnce(): Promise<Synced> {
    if (this.stopped) throw new Error('The cache has been closed');
    const startedAt = performance.now();
    const inspects = this.mustInspect || startedAt - this.inspectedAt > POLL_MS / 2;
    this.mustInspect = false;
    const view = await this.read(inspects).catch((error: unknown) => {
      this.mustInspect ||= inspects;
      throw error;
    });

    const isNew = view.identity !== this.history.identity;
    if (isNew) this.enter(view.identity);
    for (const table of this.tables) this.judge(table, view.inspections.get(table.name));
    for (const change of view.changes) this.apply(this.history.firstStamp + change.seq, change);
    if (inspects) {
      this.inspectedAt = startedAt;
      this.lease.renew(startedAt);
    }

    // Other nodes' writers wait for the report, which the next sync carries.
    if (isNew || (view.changes.length > 0 && view.slowestPeer !== null)) this.sync().catch(ignore);
    return { history: this.history, head: view.head, slowestPeer: view.slowestPeer };
  }

  /** Reads the log until it holds a change for every table that is found to have been altered. */
  private async read(inspects: boolean): Promise<LogView> {
    const inspections = new Map<string, Inspection>();
    for (let round = 0; round < MAX_READS_PER_SYNC; round++) {
      const known = this.tables.map(({ name, tracked, signature }) => ({
        name,
        relation: tracked.relation,
        signature: inspections.get(name)?.signature ?? signature,
      }));
      // A table that changed as a whole may have lost its triggers, so that calls for an inspection too.
      const view = await this.log.sync(this.progress, inspects || round > 0 ? known : undefined);
      if (!inspects && round === 0 && view.changes.some(({ keys }) => keys.some(isWholeTable))) continue;

      const altered = known.filter(({ name, signature }) => signature && view.inspections.has(name));
      for (const [name, inspection] of view.inspections) inspections.set(name, inspection);
      if (altered.length === 0) return { ...view, inspections };
      await this.log.invalidate(altered.map(({ name }) => name));
    }
    throw new Error('A cached table keeps being altered');
  }

  private enter(identity: string): void {
    if (this.history.identity) {
      this.logger.warn({ identity }, 'the database has a new identity; starting with a cold cache');
      this.hooks.onNewHistory();
    }
    this.history = { identity, firstStamp: this.floors.applied + 1, seenAt: performance.now() };
    this.apply(this.history.firstStamp, { keys: [EVERYTHING], deletedKeys: [] });
  }

  private judge(table: WatchedTable, inspection: Inspection | undefined): void {
    if (!inspection) return;
    table.accept(inspection);
    if (table.problem)
      this.logger.error({ table: table.name, problem: table.problem }, 'a table cannot be cached');
  }

  private apply(stamp: number, change: Omit<Change, 'seq'>): void {
    this.hooks.onChange(stamp, change);
    this.floors.apply(stamp, change.keys);
    this.floors.apply(stamp, change.deletedKeys);
  }

  private async record(failure: unknown): Promise<void> {
    if (this.stopped) return;
    if (this.history.identity && failure && !this.lease.syncIsFailing) {
      this.logger.error({ error: describeError(failure) }, 'cannot follow the change log');
    }
    if (this.lease.syncIsFailing && !failure) this.logger.info({}, 'following the change log again');
    this.lease.syncIsFailing = failure !== undefined;
    // Every waiting read asks for a sync, and a server that is down should not be hammered.
    if (failure) await sleep(RETRY_MS);
  }
}

function ignore(): void {}
