import { useRef, useState } from 'preact/hooks';

export interface Action<Args extends unknown[]> {
  /** Does nothing while an earlier run is under way, so that a double click writes once. */
  run(...args: Args): Promise<void>;
  busy: boolean;
  /** What the last run threw. */
  error: Error | undefined;
  /** Drops `error`. */
  forget(): void;
}

export function useAction<Args extends unknown[]>(work: (...args: Args) => Promise<unknown>): Action<Args> {
  const running = useRef(false);
  const [error, setError] = useState<Error>();
  const [busy, setBusy] = useState(false);

  async function run(...args: Args): Promise<void> {
    if (running.current) return;
    running.current = true;
    setBusy(true);
    setError(undefined);
    await work(...args).catch(setError);
    running.current = false;
    setBusy(false);
  }
  return { run, busy, error, forget: () => setError(undefined) };
}
