import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { createStore, useStore } from './store.js';

const SHOWN_MS = 5000;
const latest = createStore<{ text: string } | undefined>(undefined);

/** Says briefly that something worked. A failure belongs in a notice, which stays. */
export function toast(text: string): void {
  latest.set({ text });
}

export function Toasts(): JSX.Element {
  const message = useStore(latest);
  useEffect(() => {
    const timer = setTimeout(() => latest.set(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div class="toasts" role="status">
      {message && <p>{message.text}</p>}
    </div>
  );
}
