import { scheduler } from '../base/scheduler.js';
import { NOT_CURRENT, type Outcome } from './outcome.js';
import type { RunQueue } from './run-queue.js';
import type { Asker, Runner } from './runner.js';
import type { Watcher } from './watcher.js';

const RETRY_MS = 500;
const SUBSCRIBERS_PER_STEP = 32;

export interface Subscriber {
  readonly asker: Asker;
  /** It is also given outcomes that are the same as its last. */
  take(outcome: Outcome): void;
}

export interface Machinery {
  readonly runner: Runner;
  readonly queue: RunQueue;
  readonly watcher: Watcher;
}

/** One operation, kept current for all who have subscribed to it. It has one run at a time, so answers keep their order. */
export class LiveQuery {
  /** Each with the time by which it had its first answer. */
  readonly subscribers = new Map<Subscriber, number>();
  private state: 'waiting' | 'queued' | 'running' = 'waiting';
  /** Ends the watch, the timer or the place in the queue. */
  private cancel: (() => void) | undefined;
  private digest = '';
  /** The next run must give nothing older than what was given by this time. */
  private notBefore = 0;

  constructor(
    private readonly request: string,
    private readonly machinery: Machinery,
  ) {}

  /** `first` is the answer that the subscriber has just had from a run of its own. */
  add(subscriber: Subscriber, first: Outcome): void {
    this.notBefore = performance.now();
    this.subscribers.set(subscriber, this.notBefore);
    if (this.subscribers.size === 1 && this.state === 'waiting') this.await(first);
    else if (first.digest !== this.digest) this.refresh();
  }

  delete(subscriber: Subscriber): void {
    this.subscribers.delete(subscriber);
    if (this.subscribers.size === 0) this.cancel?.();
  }

  /** Tells its subscribers that the node has lost its lease. A run that is under way may be stuck until its deadline. */
  async cutOff(): Promise<void> {
    if (this.state === 'waiting' && this.subscribers.size > 0) this.await(NOT_CURRENT);
    await this.tell(NOT_CURRENT, Number.POSITIVE_INFINITY);
  }

  private await({ digest, interests }: Outcome): void {
    this.cancel?.();
    this.digest = digest;
    if (interests) this.cancel = this.machinery.watcher.watch(interests, () => this.refresh());
    else {
      const retry = setTimeout(() => this.refresh(), RETRY_MS * (1 + Math.random())).unref();
      this.cancel = () => clearTimeout(retry);
    }
  }

  private refresh(): void {
    const [first] = this.subscribers.keys();
    if (!first || this.state !== 'waiting') return;
    this.cancel?.();
    this.state = 'queued';
    this.cancel = this.machinery.queue.add(first.asker.client, () => this.run(first.asker));
  }

  private async run(asker: Asker): Promise<void> {
    const { notBefore, machinery } = this;
    this.state = 'running';
    const outcome = machinery.runner.isCutOff
      ? NOT_CURRENT
      : (await machinery.runner.run(this.request, asker, notBefore)).outcome;
    const endedAt = performance.now();
    await this.tell(outcome, notBefore);

    const hasNewcomers = this.notBefore > notBefore;
    this.notBefore = Math.max(this.notBefore, endedAt);
    this.state = 'waiting';
    if (this.subscribers.size === 0) return;
    // Whoever was told of a lost lease meanwhile needs an answer again.
    this.await(this.digest === outcome.digest ? outcome : NOT_CURRENT);
    if (hasNewcomers) this.refresh();
  }

  /** One who came after `notBefore` may have had a newer answer. It stops if another outcome overtakes it. */
  private async tell(outcome: Outcome, notBefore: number): Promise<void> {
    let told = 0;
    this.digest = outcome.digest;
    for (const [subscriber, since] of this.subscribers) {
      if (this.digest !== outcome.digest) return;
      if (since <= notBefore) subscriber.take(outcome);
      if (++told % SUBSCRIBERS_PER_STEP === 0) await scheduler.pauseIfDue(performance.now());
    }
  }
}
