import FlatQueue from 'flatqueue';
import type { MaybePromise } from '../base/time.js';

/** All the long computations of a node together may take this much of one turn of the event loop. */
const SLICE_MS = 4;

let sliceEndsAt: number | undefined;
const waiting = new FlatQueue<() => void>();

/**
 * For a long computation to call between its steps. Once this turn's slice is spent, it gives a promise to
 * wait for. Those that have `done` the least go first in the next, so a flood of long ones holds up no short one.
 */
export function pauseIfDue(done: number): Promise<void> | undefined {
  if (sliceEndsAt === undefined) {
    sliceEndsAt = performance.now() + SLICE_MS;
    setImmediate(endSlice);
  }
  return performance.now() < sliceEndsAt ? undefined : new Promise((resume) => waiting.push(resume, done));
}

function endSlice(): void {
  sliceEndsAt = undefined;
  while (waiting.length > 0) waiting.pop()?.();
}

/** Takes one step now, or in the first turn that has time for it. */
export function inSlice<T>(step: () => T, done: number = 0): MaybePromise<T> {
  return pauseIfDue(done)?.then(() => inSlice(step, done)) ?? step();
}

/** Maps a list over as many turns as that takes. */
export async function mapInSlices<T, U>(items: readonly T[], map: (item: T) => U): Promise<U[]> {
  const results: U[] = [];
  for (const item of items) {
    const result = inSlice(() => map(item), results.length);
    results.push(result instanceof Promise ? await result : result);
  }
  return results;
}
