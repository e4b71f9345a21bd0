import { unavailable } from '../base/errors.js';
import { scheduler } from '../base/scheduler.js';
import type { MaybePromise } from '../base/time.js';

/** A computation that yields wherever the event loop may go on without it. */
export type Steps<Result = void> = Generator<void, Result, void>;

/**
 * Runs a search, and gives it up at `deadline` on the `performance.now()` clock. A short one ends
 * without a promise, and those that have had the fewest turns go first.
 */
export function runSearch<Result>(
  steps: Steps<Result>,
  deadline: number,
  turns: number = 1,
): MaybePromise<Result> {
  for (;;) {
    const pause = scheduler.pauseIfDue(turns);
    if (pause) {
      return pause.then(() => {
        if (performance.now() > deadline) throw unavailable('The search passed its deadline.');
        return runSearch(steps, deadline, turns + 1);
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
