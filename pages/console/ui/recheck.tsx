import type { JSX } from 'preact';
import { createStore, useStore } from './store.js';
import { refreshAll } from './use-live-query.js';

/** The pauses between reads. Together they far outlast the server's default deadline for a write. */
const PAUSES_MS = [1000, 2000, 4000, 8000, 15_000];

const isRechecking = createStore(false);
let timer: ReturnType<typeof setTimeout> | undefined;

/** For a write that was not confirmed. One read would not do, since the write may commit after it. */
export function recheck([pause, ...later] = PAUSES_MS): void {
  clearTimeout(timer);
  refreshAll();
  isRechecking.set(pause !== undefined);
  if (pause !== undefined) timer = setTimeout(() => recheck(later), pause);
}

export function RecheckNotice(): JSX.Element | null {
  if (!useStore(isRechecking)) return null;
  return (
    <div class="unsaved" role="status">
      A change was not confirmed, so what you see may be out of date. It is being read again for half a
      minute.
    </div>
  );
}
