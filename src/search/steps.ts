import { unavailable } from '../base/errors.js';
import { scheduler } from '../base/scheduler.js';
import type { MaybePromise } from '../base/time.js';

/** A computation that yields wherever the event loop may go on without it. */
export type Steps<Result = void> = Generator<void, Result, void>;

/** For each millisecond that a request's searches take, they go this far back in the queue. */
const YIELDED_MS_PER_MS = 10;

/** When each request that has had to wait counts as having come. */
const placeInQueue = new WeakMap<object, number>();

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
  const place = (): number => placeInQueue.get(request) ?? performance.now();
  for (;;) {
    const pause = scheduler.pauseIfDue(place());
    if (pause) {
      placeInQueue.set(request, place());
      return pause.then(() => {
        const start = performance.now();
        if (start > deadline) throw unavailable('The search passed its deadline.');
        const result = runSearch(steps, request, deadline);
        placeInQueue.set(request, place() + YIELDED_MS_PER_MS * (performance.now() - start));
        return result;
      });
    }
    const step = steps.next();
    if (step.done) return step.value;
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

/** Does `work` for the numbers below `count`, `size` of them in a step. */
export function* inBatches(count: number, size: number, work: (from: number, to: number) => void): Steps {
  for (let from = 0; from < count; from += size) {
    if (from > 0) yield;
    work(from, Math.min(from + size, count));
  }
  if (count > size / 4) yield;
}
