import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { createStore, useStore } from './store.js';

const SHOWN_MS = { plain: 5000, withControl: 20_000 };

interface Toast {
  text: string;
  /** A button or a link. */
  control?: JSX.Element;
  /** Whether it waits for the next toast, or to be closed. */
  stays?: boolean;
}

const latest = createStore<Toast | undefined>(undefined);

/** Says briefly that something worked. A failure belongs in a notice, or in a toast that stays. */
export function toast(text: string, options?: Omit<Toast, 'text'>): void {
  latest.set({ text, ...options });
}

export function Toasts(): JSX.Element {
  const message = useStore(latest);
  const shown = useRef<HTMLDivElement>(null);
  const close = (): void => latest.set(undefined);
  useEffect(() => {
    if (!message || message.stays) return;
    const timer = setInterval(
      () => shown.current?.matches(':hover, :focus-within') || close(),
      message.control ? SHOWN_MS.withControl : SHOWN_MS.plain,
    );
    return () => clearInterval(timer);
  }, [message]);
  return (
    <div class="toasts" role="status">
      {message && (
        <div ref={shown}>
          <span>{message.text}</span>
          {message.control}
          {(message.control || message.stays) && (
            <button type="button" class="dismiss" aria-label="Dismiss" onClick={close}>
              ×
            </button>
          )}
        </div>
      )}
    </div>
  );
}
