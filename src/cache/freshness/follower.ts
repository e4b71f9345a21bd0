import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../../base/log.js';
import { repeat } from '../../base/time.js';
import type { Database } from '../../db/database.js';
import { describeError } from '../../db/errors.js';
import { LEASE_MS } from '../options.js';
import { ChangeLog, type LogView } from './change-log.js';
import { type Change, Floors } from './floors.js';

const POLL_MS = 250;
const RETRY_MS = 100;

/** One history of one database. Stamps mean nothing outside theirs. */
export interface History {
  readonly identity: string;
  readonly floors: Floors;
  readonly triggers: ReadonlySet<string>;
  /** When this node first saw it, on the monotonic clock. */
  readonly seenAt: number;
}

/** Both are called before any read can act on the news. */
export interface FollowerHooks {
  onHistory(history: History): void;
  onChange(change: Change): void;
}

export interface Synced extends Pick<LogView, 'head' | 'slowestPeer'> {
  history: History;
}

/** Follows the change log, and knows for how long its floors may be trusted. */
export class Follower {
  /** Set while the latest sync has failed. */
  failure: unknown;
  private trustedUntil = Number.NEGATIVE_INFINITY;
  private registeredAt = Number.NEGATIVE_INFINITY;
  private history: History | undefined;
  private readonly log: ChangeLog;
  /** Settles when the latest sync asked for has ended. It never rejects. */
  private idle: Promise<unknown> = Promise.resolve();
  private queued: Promise<Synced> | undefined;
  private readonly stopPolling: () => void;
  private stopped = false;

  constructor(
    database: Database,
    nodeName: string,
    private readonly hooks: FollowerHooks,
    private readonly logger: Logger,
  ) {
    this.log = new ChangeLog(database, nodeName, (seq) => void this.catchUpTo(seq));
    // Notifications only make it quicker. A failed sync has been logged already.
    this.stopPolling = repeat(POLL_MS, () => this.sync(), ignore);
  }

  /** Milliseconds of lease left. Below zero it has lapsed. */
  get lease(): number {
    return this.trustedUntil - performance.now();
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

  async stop(): Promise<void> {
    this.stopped = true;
    this.stopPolling();
    await this.idle;
    this.trustedUntil = Number.NEGATIVE_INFINITY;
    await this.log.leave();
  }

  /**
   * The row is committed before the log is read, and the lease counts from before both. Otherwise:
   *   1. this node reads the log;
   *   2. a writer commits, finds no live row for this node, and answers;
   *   3. this node registers, and trusts floors that lack the write.
   */
  private async syncOnce(): Promise<Synced> {
    if (this.stopped) throw new Error('The cache has been closed');
    if (performance.now() - this.registeredAt > POLL_MS / 2) await this.register();
    const leaseStart = this.registeredAt;
    const { identity, triggers, head, changes, slowestPeer } = await this.readLog();

    const isNew = identity !== this.history?.identity;
    if (!this.history || isNew) {
      this.history = {
        identity,
        floors: new Floors(),
        triggers: new Set(triggers),
        seenAt: performance.now(),
      };
      this.hooks.onHistory(this.history);
    }
    const history = this.history;
    for (const change of changes) {
      this.hooks.onChange(change);
      history.floors.apply(change);
    }
    this.trustedUntil = leaseStart + LEASE_MS;

    // Only other nodes' writers read the report. One that joins later gets it with the next renewal.
    if (isNew || (changes.length > 0 && slowestPeer !== null)) await this.register();
    return { history, head, slowestPeer };
  }

  /** The changes that this node lacks, from the start if the history is not the one it knows. */
  private async readLog(): Promise<LogView & { identity: string }> {
    let after = this.history?.floors.applied ?? 0;
    for (let attempt = 0; attempt < 4; attempt++) {
      const view = await this.log.read(after);
      const known = view.identity === this.history?.identity;
      const expected = known ? (this.history?.floors.applied ?? 0) : 0;
      if (view.identity === null) await this.log.ensureEpoch();
      // Someone emptied or rewound the log, so its numbers may be given out again.
      else if (view.head < expected) await this.log.startNewEpoch();
      else if (after === expected) return { ...view, identity: view.identity };
      after = expected;
    }
    throw new Error('The identity of the database keeps changing');
  }

  private async register(): Promise<void> {
    const startedAt = performance.now();
    await this.log.register(this.history?.identity ?? '', this.history?.floors.applied ?? 0);
    this.registeredAt = startedAt;
  }

  /** This node's own write starts a sync in the same turn, and then no other is needed. */
  private async catchUpTo(seq: number): Promise<void> {
    await nextTurn();
    await this.idle;
    if (seq > (this.history?.floors.applied ?? 0)) await this.sync().catch(ignore);
  }

  private async record(failure: unknown): Promise<void> {
    if (this.stopped) return;
    if (this.history && failure && !this.failure) {
      this.logger.error({ error: describeError(failure) }, 'cannot follow the change log');
    }
    if (this.failure && !failure) this.logger.info({}, 'following the change log again');
    this.failure = failure;
    // Every waiting read asks for a sync, and a server that is down should not be hammered.
    if (failure) await sleep(RETRY_MS);
  }
}

function ignore(): void {}
