import { hash } from 'node:crypto';
import { scheduler } from '../base/scheduler.js';
import { repeat } from '../base/time.js';
import { isStaff } from '../graphql/access.js';
import type { Services } from '../graphql/context.js';
import { LiveQuery, type Machinery, type Subscriber } from './live-query.js';
import type { Outcome } from './outcome.js';
import { RunQueue } from './run-queue.js';
import type { Run, Runner } from './runner.js';
import { Watcher } from './watcher.js';

const TICK_MS = 100;
/** A node that was only busy or paused has renewed its lease within this many ticks. */
const GRACE_TICKS = 3;

/** All the subscriptions of a node. */
export class LiveQueries {
  /** Those that have a subscriber, by their request and by who may have their answers. */
  private readonly queries = new Map<string, LiveQuery>();
  private readonly machinery: Machinery;
  private ticksWithoutLease = 0;
  private readonly stopTicking: () => void;

  constructor(
    private readonly runner: Runner,
    private readonly services: Services,
    onError: (error: unknown) => void,
  ) {
    const watcher = new Watcher(services.cache.changes, services.searches, onError);
    this.machinery = { runner, watcher, queue: new RunQueue() };
    this.stopTicking = repeat(TICK_MS, () => this.tick(), onError);
  }

  get size(): number {
    return this.queries.size;
  }

  get runs(): number {
    return this.runner.runs;
  }

  /** For how long the node has had no lease. */
  get cutOffMs(): number {
    return this.ticksWithoutLease * TICK_MS;
  }

  /**
   * Runs an operation for one caller alone, so that it is checked, charged and as fresh as a query. If `onFirst`
   * gives true, the caller then shares all later runs with those who asked the same. Returns the function that ends it.
   */
  start(
    request: string,
    subscriber: Subscriber,
    notBefore: number,
    onFirst: (run: Run) => boolean,
  ): () => void {
    let isEnded = false;
    let end = this.machinery.queue.add(subscriber.asker.client, async () => {
      const run = await this.runner.run(request, subscriber.asker, notBefore);
      if (!isEnded && onFirst(run) && !isEnded) end = this.join(request, subscriber, run.outcome);
    });
    return () => {
      if (!isEnded) end();
      isEnded = true;
    };
  }

  stop(): void {
    this.stopTicking();
    this.machinery.watcher.stop();
  }

  private join(request: string, subscriber: Subscriber, first: Outcome): () => void {
    const { viewer } = subscriber.asker;
    const name = hash('sha256', `${isStaff(viewer) ? viewer?.role : ''} ${request}`, 'base64url');
    const query = this.queries.get(name) ?? new LiveQuery(request, this.machinery);
    this.queries.set(name, query);
    query.add(subscriber, first);
    return () => {
      query.delete(subscriber);
      if (query.subscribers.size === 0) this.queries.delete(name);
    };
  }

  private async tick(): Promise<void> {
    this.machinery.watcher.tick();
    this.ticksWithoutLease = this.services.cache.changes.holdsLease ? 0 : this.ticksWithoutLease + 1;
    this.runner.isCutOff = this.ticksWithoutLease >= GRACE_TICKS;
    if (this.ticksWithoutLease !== GRACE_TICKS) return;
    for (const query of this.queries.values()) {
      await query.cutOff();
      await scheduler.pauseIfDue(0);
    }
  }
}
