export type MaybePromise<T> = T | Promise<T>;

/** Applies `next` at once to a plain value, so that a memory hit never waits for a microtask. */
export function andThen<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** What `job` gives or, if it throws or rejects, what `recover` does. */
export function orElse<T>(
  job: () => MaybePromise<T>,
  recover: (error: unknown) => MaybePromise<T>,
): MaybePromise<T> {
  try {
    const result = job();
    return result instanceof Promise ? result.catch(recover) : result;
  } catch (error) {
    return recover(error);
  }
}

/** `Promise.all` that stays synchronous when there is nothing to wait for. */
export function all<T>(values: MaybePromise<T>[]): MaybePromise<T[]> {
  for (const value of values) if (value instanceof Promise) return Promise.all(values);
  return values as T[];
}

/** Settles as `work` does, or rejects with `timeout()` after `ms`. It does not cancel `work`. */
export function within<T>(ms: number, work: Promise<T>, timeout: () => Error): Promise<T> {
  return new Promise((resolve, reject) => {
    let done = false;
    // Timers run before sockets are read. The extra turn lets in a reply that arrived
    // while this process was busy, so that our own lag is not blamed on the peer.
    const timer = setTimeout(() => setImmediate(() => done || reject(timeout())), Math.max(ms, 0));
    const finish = (): void => {
      done = true;
      clearTimeout(timer);
    };
    work.then(finish, finish);
    work.then(resolve, reject);
  });
}

/** Runs `task` again `ms` after each run ends. Returns the function that stops it. */
export function repeat(ms: number, task: () => unknown, onError: (error: unknown) => void): () => void {
  let stopped = false;
  const timer = setTimeout(async () => {
    try {
      await task();
    } catch (error) {
      if (!stopped) onError(error);
    }
    if (!stopped) timer.refresh();
  }, ms).unref();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
