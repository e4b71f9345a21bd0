import type { MaybePromise } from '../base/time.js';

/** One turn of the event loop starts this much work, in units of about one value written. */
const SLICE_WORK = 30_000;
/** Estimates can be wrong, so a slice also ends by the clock. */
const SLICE_MS = 20;
/** The least that a job counts for, since Apollo's steps around it are not free. */
const MIN_WORK = 200;
const MAX_REST_MS = 50;

interface Waiting {
  readonly work: number;
  /** Where on the virtual clock it would end, if all queues were served at one rate. */
  readonly due: number;
  readonly start: () => void;
}

/** Jobs of one size. They queue apart from larger ones, because one address may stand for many people. */
interface Lane {
  readonly maxWork: number;
  /** The work that may have started and be waiting for data. It takes memory, and may all resume at once. */
  readonly maxRunning: number;
  running: number;
  /** In order of `due`. */
  readonly waiting: Waiting[];
  readonly lastDueOfClient: Map<string, number>;
}

function lane(maxWork: number, maxRunning: number): Lane {
  return { maxWork, maxRunning, running: 0, waiting: [], lastDueOfClient: new Map() };
}

/**
 * Shares the event loop. Each of its turns starts one slice of work, so that sockets are read in
 * between. What does not fit waits, by weighted fair queueing: small jobs and quiet clients go first.
 */
export class Scheduler {
  private readonly small = lane(500, Number.POSITIVE_INFINITY);
  private readonly lanes = [this.small, lane(5000, 100_000), lane(Number.POSITIVE_INFINITY, 120_000)];
  private clock = 0;
  private sliceWork = 0;
  private sliceStartedAt = 0;
  private resting: NodeJS.Timeout | undefined;

  /** Calls `job` at once if there is room, as there usually is. */
  run<T>(client: string, estimate: number, job: () => MaybePromise<T>): MaybePromise<T> {
    const work = Math.max(estimate, MIN_WORK);
    const lane = this.lanes.find(({ maxWork }) => work <= maxWork) as Lane;
    const passes = lane.waiting.length === 0 && (lane === this.small || this.next() === undefined);
    if (passes && this.hasRoom(lane, work) && this.fitsSlice(work)) return this.start(lane, work, job);

    const due = Math.max(this.clock, lane.lastDueOfClient.get(client) ?? 0) + work;
    lane.lastDueOfClient.set(client, due);
    return new Promise((resolve) => {
      const start = (): void => resolve((async () => this.start(lane, work, job))());
      lane.waiting.splice(lane.waiting.findLastIndex((other) => other.due <= due) + 1, 0, {
        work,
        due,
        start,
      });
      this.openSlice();
    });
  }

  private start<T>(lane: Lane, work: number, job: () => MaybePromise<T>): MaybePromise<T> {
    this.openSlice();
    this.sliceWork += work;
    const result = job();
    if (result instanceof Promise && lane !== this.small) {
      lane.running += work;
      const end = (): void => {
        lane.running -= work;
        this.openSlice();
      };
      result.then(end, end);
    }
    return result;
  }

  private hasRoom(lane: Lane, work: number): boolean {
    if (lane === this.small) return true;
    return !this.resting && (lane.running === 0 || lane.running + work <= lane.maxRunning);
  }

  private fitsSlice(work: number): boolean {
    if (this.sliceWork === 0) return true;
    return this.sliceWork + work <= SLICE_WORK && performance.now() - this.sliceStartedAt < SLICE_MS;
  }

  /** The lane whose first job is the next to start. */
  private next(): Lane | undefined {
    let best: Lane | undefined;
    let bestDue = Number.POSITIVE_INFINITY;
    for (const lane of this.lanes) {
      const first = lane.waiting[0];
      if (first && first.due < bestDue && this.hasRoom(lane, first.work)) [best, bestDue] = [lane, first.due];
    }
    return best;
  }

  private openSlice(): void {
    if (this.sliceStartedAt > 0) return;
    this.sliceStartedAt = performance.now();
    setImmediate(() => this.endSlice());
  }

  private endSlice(): void {
    const took = performance.now() - this.sliceStartedAt;
    if (took > SLICE_MS && this.sliceWork > 0) this.rest(Math.min(took / 4, MAX_REST_MS));
    this.sliceWork = 0;
    this.sliceStartedAt = 0;
    for (let lane = this.next(); lane; lane = this.next()) {
      const first = lane.waiting[0] as Waiting;
      if (!this.fitsSlice(first.work)) return;
      lane.waiting.shift();
      if (lane.waiting.length === 0) lane.lastDueOfClient.clear();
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
