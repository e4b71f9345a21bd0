import type { MaybePromise } from '../base/time.js';

/** All the long computations of a node together may take this much of one turn of the event loop. */
const SLICE_MS = 4;

let slice: { endsAt: number; nextTurn: Promise<void> } | undefined;

/** For a long computation to call between its steps. Once this turn's slice is spent, it gives a promise to wait for. */
export function pauseIfDue(): Promise<void> | undefined {
  slice ??= {
    endsAt: performance.now() + SLICE_MS,
    nextTurn: new Promise((resolve) =>
      setImmediate(() => {
        slice = undefined;
        resolve();
      }),
    ),
  };
  return performance.now() < slice.endsAt ? undefined : slice.nextTurn;
}

/** Takes one step now, or in the first turn that has time for it. */
export function inSlice<T>(step: () => T): MaybePromise<T> {
  return pauseIfDue()?.then(() => inSlice(step)) ?? step();
}

/** Maps a list over as many turns as that takes. */
export async function mapInSlices<T, U>(items: readonly T[], map: (item: T) => U): Promise<U[]> {
  const results: U[] = [];
  for (const item of items) {
    const result = inSlice(() => map(item));
    results.push(result instanceof Promise ? await result : result);
  }
  return results;
}
