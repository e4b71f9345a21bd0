import { unavailable } from '../base/errors.js';
import { scheduler } from '../base/scheduler.js';
import type { MaybePromise } from '../base/time.js';

/** A computation that yields wherever the event loop may go on without it. */
export type Steps<Result = void> = Generator<void, Result, void>;

/** For each millisecond that a request's searches take, they go this far back in the queue. */
const YIELDED_MS_PER_MS = 10;

/** A request that has had to wait. */
interface Waiting {
  /** When it counts as having come. */
  place: number;
  /** The end of its latest search. They run one at a time, since each holds memory once it has begun. */
  last: Promise<unknown>;
}

const waitingRequests = new WeakMap<object, Waiting>();

/**
 * Runs one of a request's searches, and gives it up at `deadline` on the `performance.now()` clock. A short one
 * ends without a promise. Those that wait go in the order of their requests, so none starves, and a request
 * falls back as it uses time, so a flood of long searches holds up no short one.
 */
export function runSearch<Result>(
  steps: Steps<Result>,
  request: object,
  deadline: number,
): MaybePromise<Result> {
  let waiting = waitingRequests.get(request);
  while (!waiting) {
    const place = performance.now();
    const pause = scheduler.pauseIfDue(place);
    if (pause) {
      waiting = { place, last: pause };
      waitingRequests.set(request, waiting);
    } else {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }
  const goOn = (): Promise<Result> => runInTurns(steps, waiting, deadline);
  const result = waiting.last.then(goOn, goOn);
  waiting.last = result;
  return result;
}

async function runInTurns<Result>(steps: Steps<Result>, waiting: Waiting, deadline: number): Promise<Result> {
  for (;;) {
    const start = performance.now();
    if (start > deadline) throw unavailable('The search passed its deadline.');
    const pause = scheduler.pauseIfDue(waiting.place);
    if (pause) await pause;
    else {
      const step = steps.next();
      waiting.place += YIELDED_MS_PER_MS * (performance.now() - start);
      if (step.done) return step.value;
    }
  }
}

/** Runs work on the index. It goes before searches, which may be waiting for it. */
export async function runIndexing<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    await scheduler.pauseIfDue(0);
  }
}

/** For steps that are known to be short. */
export function atOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Does `work` for the numbers below `count`, `size` of them in a step. */
export function* inBatches(count: number, size: number, work: (from: number, to: number) => void): Steps {
  for (let from = 0; from < count; from += size) {
    if (from > 0) yield;
    work(from, Math.min(from + size, count));
  }
  if (count > size / 4) yield;
}
