import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import { describeError } from '../../db/errors.js';
import { anyChangeKey, EVERYTHING, isWholeTable } from '../keys.js';
import type { Change, ChangeLog, LogView, Progress, Purpose } from './change-log.js';
import { Checkpoint, type Epoch } from './epoch.js';
import { Floors } from './floors.js';
import type { Lease } from './lease.js';
import type { Inspection, WatchedTable } from './watched-table.js';

const POLL_MS = 250;
const RETRY_MS = 100;
const MAX_READS_PER_SYNC = 5;
/** A sync that served more callers than this is followed by a pause. */
const CROWD = 3;
const MAX_PAUSE_MS = 4;
/** Each does all that the one before does. */
const PURPOSES: Purpose[] = ['report', 'renew', 'write'];

/** Both are called before any read can act on the news. */
export interface FollowerHooks {
  /** Not called for the first epoch. */
  onNewEpoch(): void;
  onChange(stamp: number, change: Omit<Change, 'seq'>): void;
}

export interface Synced extends Pick<LogView, 'head' | 'slowestPeer'> {
  epoch: Epoch;
}

interface QueuedSync {
  purpose: Purpose;
  callers: number;
  readonly result: Promise<Synced>;
}

/** Follows the change log: keeps the floors current, the tables inspected and the lease renewed. */
export class Follower {
  readonly floors = new Floors();
  /** Rises whenever a statement may have come to mean something else. */
  schemaChanges = 0;
  private epoch: Epoch = { identity: '', firstStamp: 0, beganBy: 0 };
  private readonly tables: WatchedTable[] = [];
  /** The last number that the registry has heard of from this node. */
  private reported = 0;
  /** Settles when the latest sync asked for has ended. It never rejects. */
  private idle: Promise<unknown> = Promise.resolve();
  private queued: QueuedSync | undefined;
  private readonly stopPolling: () => void;
  private stopped = false;

  constructor(
    private readonly log: ChangeLog,
    private readonly lease: Lease,
    private readonly logger: Logger,
    private readonly hooks: FollowerHooks,
  ) {
    // A failed sync has been logged already.
    this.stopPolling = repeat(POLL_MS, () => this.poll(), ignore);
  }

  get progress(): Progress {
    return { identity: this.epoch.identity, seq: this.floors.applied - this.epoch.firstStamp };
  }

  watch(table: WatchedTable): void {
    this.tables.push(table);
  }

  checkpoint(...tables: WatchedTable[]): Checkpoint {
    return new Checkpoint(this.epoch, tables, this.floors.applied);
  }

  /** Resolves after a sync that starts after this call. Callers that arrive together share one. */
  sync(purpose: Purpose = 'renew'): Promise<Synced> {
    if (!this.queued) {
      const queued: QueuedSync = {
        purpose,
        callers: 0,
        result: this.idle.then(() => {
          this.queued = undefined;
          return this.syncOnce(queued.purpose);
        }),
      };
      this.queued = queued;
      this.idle = queued.result.then(
        () => this.rest(undefined, queued.callers),
        (error: unknown) => this.rest(error, queued.callers),
      );
    }
    this.queued.callers++;
    if (PURPOSES.indexOf(purpose) > PURPOSES.indexOf(this.queued.purpose)) this.queued.purpose = purpose;
    return this.queued.result;
  }

  /** Called when a writer waits for the other nodes. */
  async onNotify(payload: string): Promise<void> {
    const seq = this.log.awaitedNumber(payload);
    await this.idle;
    // One sync to read it, and one to say so.
    for (let round = 0; round < 2 && this.reported < seq; round++) await this.sync('report').catch(ignore);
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
  private async syncOnce(purpose: Purpose): Promise<Synced> {
    if (this.stopped) throw new Error('The cache has been closed');
    const startedAt = performance.now();
    const known = this.progress;
    const view = await this.read(known, purpose);

    const isNew = view.identity !== known.identity;
    if (isNew) this.enter(view);
    for (const table of this.tables) this.judge(table, view.inspections.get(table.name));
    for (const change of view.changes) this.apply(this.epoch.firstStamp + change.seq, change);
    if (purpose !== 'report') this.lease.renew(startedAt);
    this.reported = isNew ? 0 : known.seq;
    if (isNew) this.sync('report').catch(ignore);
    return { epoch: this.epoch, head: view.head, slowestPeer: view.slowestPeer };
  }

  /**
   * Reads the log until it holds a change for every table that is found to have been altered,
   * and until the registry holds each signature, for writers to compare.
   */
  private async read(known: Progress, purpose: Purpose): Promise<LogView & { identity: string }> {
    if (purpose === 'report') {
      const view = await this.log.sync(known, purpose, undefined);
      // A table that changed as a whole may have lost its triggers, which only an inspection shows.
      const isPlain =
        view.identity === known.identity && !view.changes.some(({ keys }) => keys.some(isWholeTable));
      if (isPlain) return { ...view, identity: known.identity };
    }
    const inspections = new Map<string, Inspection>();
    for (let round = 0; round < MAX_READS_PER_SYNC; round++) {
      const tables = this.tables.map(({ name, tracked, session, signature }) => ({
        name,
        relation: tracked.relation,
        reader: session.role,
        signature: inspections.get(name)?.signature ?? signature,
      }));
      const { identity, ...view } = await this.log.sync(
        known,
        purpose === 'report' ? 'renew' : purpose,
        tables,
      );
      const altered = tables.filter(({ name, signature }) => signature && view.inspections.has(name));
      for (const [name, inspection] of view.inspections) inspections.set(name, inspection);
      if (altered.length > 0) await this.log.invalidate(altered.map(({ name }) => name));
      else if (identity !== null && view.inspections.size === 0) return { ...view, identity, inspections };
    }
    throw new Error('A cached table keeps being altered');
  }

  private async poll(): Promise<void> {
    const { slowestPeer } = await this.sync('renew');
    // Behind a pooler no notification says that a writer is waiting for this.
    if (slowestPeer !== null && this.reported < this.progress.seq) await this.sync('report');
  }

  private enter({ identity, age }: { identity: string; age: number }): void {
    if (this.epoch.identity) {
      this.logger.warn({ identity }, 'the database has a new identity; starting with a cold cache');
      this.hooks.onNewEpoch();
    }
    this.epoch = { identity, firstStamp: this.floors.applied + 1, beganBy: performance.now() - age };
    this.apply(this.epoch.firstStamp, { keys: [EVERYTHING], deletedKeys: [] });
  }

  private judge(table: WatchedTable, inspection: Inspection | undefined): void {
    if (!inspection) return;
    table.accept(inspection);
    this.schemaChanges++;
    this.floors.apply(this.floors.applied, table.unloggedKeys);
    const { problem } = table.hasLoaders ? table : table.forStatements;
    if (problem) this.logger.error({ table: table.name, problem }, 'a table cannot be cached');
  }

  private apply(stamp: number, change: Omit<Change, 'seq'>): void {
    if (change.keys.includes(EVERYTHING)) this.schemaChanges++;
    this.hooks.onChange(stamp, change);
    this.floors.apply(stamp, change.keys);
    this.floors.apply(stamp, change.deletedKeys);
    for (const { name, unloggedKeys } of this.tables) {
      if (unloggedKeys.length > 0 && this.floors.ofKey(anyChangeKey(name)) === stamp)
        this.floors.apply(stamp, unloggedKeys);
    }
  }

  private async rest(failure: unknown, callers: number): Promise<void> {
    if (this.stopped) return;
    if (this.epoch.identity && failure && !this.lease.syncIsFailing) {
      this.logger.error({ error: describeError(failure) }, 'cannot follow the change log');
    }
    if (this.lease.syncIsFailing && !failure) this.logger.info({}, 'following the change log again');
    this.lease.syncIsFailing = failure !== undefined;
    // Every waiting read asks for a sync, and a server that is down should not be hammered.
    if (failure) await sleep(RETRY_MS);
    // As in a group commit: where many wait, a pause lets each sync serve more of them.
    else if (callers > CROWD) await sleep(Math.min(callers - CROWD, MAX_PAUSE_MS));
  }
}

function ignore(): void {}
