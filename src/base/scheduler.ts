import FlatQueue from 'flatqueue';
import type { MaybePromise } from './time.js';

/** One turn of the event loop starts this much work, in units of about one value written. */
const SLICE_WORK = 30_000;
/** Estimates can be wrong, so a slice also ends by the clock. */
const SLICE_MS = 20;
/** The part of a slice that all long computations together may take. */
const STEPS_MS = 4;
/** The least that a job counts for, since the steps around it are not free. */
const MIN_WORK = 200;
const MAX_REST_MS = 50;
/** How long a finished answer may wait to leave together with the next ones. */
const REPLY_WAIT_MS = 1;

interface Waiting {
  readonly work: number;
  /** Where on the virtual clock it would end, if all clients were served at one rate. */
  readonly due: number;
  readonly start: () => void;
}

/** Jobs of one size. They queue apart from larger ones, because one address may stand for many people. */
interface Queue {
  readonly maxWork: number;
  /** The work that may have started and be waiting for data. It takes memory, and may all resume at once. */
  readonly maxRunning: number;
  running: number;
  /** In order of `due`. */
  readonly waiting: Waiting[];
  readonly lastDueOfClient: Map<string, number>;
}

function queueOf(maxWork: number, maxRunning: number): Queue {
  return { maxWork, maxRunning, running: 0, waiting: [], lastDueOfClient: new Map() };
}

/**
 * Shares the event loop. Each of its turns runs one slice of work, so that sockets are read in
 * between. What does not fit waits, by weighted fair queueing: small jobs and quiet clients go first.
 */
export class Scheduler {
  private readonly small = queueOf(500, Number.POSITIVE_INFINITY);
  private readonly queues = [this.small, queueOf(5000, 100_000), queueOf(Number.POSITIVE_INFINITY, 120_000)];
  private arrivals: (() => void)[] = [];
  /** Set while arrivals are being answered. */
  private replies: (() => void)[] | undefined;
  private readonly paused = new FlatQueue<() => void>();
  private clock = 0;
  private sliceWork = 0;
  private sliceStartedAt = 0;
  private stepsEndAt = 0;
  private resting: NodeJS.Timeout | undefined;

  /**
   * Holds `job`, which must not throw, until this turn has read all its sockets. Each reply otherwise
   * wakes its client on its own, and that costs more than making a cached one.
   */
  afterSockets(job: () => void): void {
    this.arrivals.push(job);
    this.openSlice();
  }

  /**
   * Runs `send`, which must not throw, together with those of the next few arrivals. The system's code
   * for sockets pushes ours out of the processor's caches, so going back and forth costs a tenth more.
   */
  withOtherReplies(send: () => void): void {
    if (!this.replies?.push(send)) send();
  }

  /** Calls `job` at once if there is room, as there usually is. */
  run<T>(client: string, estimate: number, job: () => MaybePromise<T>): MaybePromise<T> {
    const work = Math.max(estimate, MIN_WORK);
    const queue = this.queues.find(({ maxWork }) => work <= maxWork) as Queue;
    const passes = queue.waiting.length === 0 && (queue === this.small || this.next() === undefined);
    if (passes && this.hasRoom(queue, work) && this.fitsSlice(work)) return this.start(queue, work, job);

    const due = Math.max(this.clock, queue.lastDueOfClient.get(client) ?? 0) + work;
    queue.lastDueOfClient.set(client, due);
    return new Promise((resolve) => {
      const start = (): void => resolve((async () => this.start(queue, work, job))());
      const place = queue.waiting.findLastIndex((other) => other.due <= due) + 1;
      queue.waiting.splice(place, 0, { work, due, start });
      this.openSlice();
    });
  }

  /**
   * For a long computation to call between its steps. Once this turn's share is spent, it gives a promise to
   * wait for. Those that have `done` the least go first in the next, so a flood of long ones holds up no short one.
   */
  pauseIfDue(done: number): Promise<void> | undefined {
    const now = performance.now();
    this.stepsEndAt ||= now + STEPS_MS;
    this.openSlice();
    return now < this.stepsEndAt ? undefined : new Promise((resume) => this.paused.push(resume, done));
  }

  /** Takes one step of a long computation now, or in the first turn that has time for it. */
  step<T>(step: () => T, done: number = 0): MaybePromise<T> {
    return this.pauseIfDue(done)?.then(() => this.step(step, done)) ?? step();
  }

  private start<T>(queue: Queue, work: number, job: () => MaybePromise<T>): MaybePromise<T> {
    this.openSlice();
    this.sliceWork += work;
    const result = job();
    if (result instanceof Promise && queue !== this.small) {
      queue.running += work;
      const end = (): void => {
        queue.running -= work;
        this.openSlice();
      };
      result.then(end, end);
    }
    return result;
  }

  private hasRoom(queue: Queue, work: number): boolean {
    if (queue === this.small) return true;
    return !this.resting && (queue.running === 0 || queue.running + work <= queue.maxRunning);
  }

  private fitsSlice(work: number): boolean {
    if (this.sliceWork === 0) return true;
    return this.sliceWork + work <= SLICE_WORK && performance.now() - this.sliceStartedAt < SLICE_MS;
  }

  /** The queue whose first job is the next to start. */
  private next(): Queue | undefined {
    let best: Queue | undefined;
    let bestDue = Number.POSITIVE_INFINITY;
    for (const queue of this.queues) {
      const first = queue.waiting[0];
      if (first && first.due < bestDue && this.hasRoom(queue, first.work))
        [best, bestDue] = [queue, first.due];
    }
    return best;
  }

  private openSlice(): void {
    if (this.sliceStartedAt > 0) return;
    this.sliceStartedAt = performance.now();
    setImmediate(() => this.nextSlice());
  }

  private nextSlice(): void {
    const took = performance.now() - this.sliceStartedAt;
    if (took > SLICE_MS && this.sliceWork > 0) this.rest(Math.min(took / 4, MAX_REST_MS));
    this.sliceWork = this.sliceStartedAt = this.stepsEndAt = 0;

    while (this.paused.length > 0) this.paused.pop()?.();
    this.startWaiting();
    this.answerArrivals();
  }

  private answerArrivals(): void {
    const { arrivals } = this;
    this.arrivals = [];
    for (let next = 0; next < arrivals.length; ) {
      const [replies, sendAt] = [[] as (() => void)[], performance.now() + REPLY_WAIT_MS];
      this.replies = replies;
      do arrivals[next++]?.();
      while (next < arrivals.length && performance.now() < sendAt);
      this.replies = undefined;
      for (const send of replies) send();
    }
  }

  private startWaiting(): void {
    for (let queue = this.next(); queue; queue = this.next()) {
      const first = queue.waiting[0] as Waiting;
      if (!this.fitsSlice(first.work)) return;
      queue.waiting.shift();
      if (queue.waiting.length === 0) queue.lastDueOfClient.clear();
      this.clock = Math.max(this.clock, first.due - first.work);
      first.start();
    }
  }

  /** Node accepts one connection in each turn, so after a long one it needs many short ones. */
  private rest(ms: number): void {
    this.resting ??= setTimeout(() => {
      this.resting = undefined;
      this.openSlice();
    }, ms);
  }
}

/** A process has one event loop, and so one scheduler. */
export const scheduler = new Scheduler();
