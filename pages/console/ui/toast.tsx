import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const SHOWN_MS = 5000;
let show: ((message: { text: string }) => void) | undefined;

/** Says briefly that something worked. A failure belongs in a notice, which stays. */
export function toast(text: string): void {
  show?.({ text });
}

export function Toasts(): JSX.Element {
  const [message, setMessage] = useState<{ text: string }>();
  show = setMessage;
  useEffect(() => {
    const timer = setTimeout(setMessage, SHOWN_MS, undefined);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div class="toasts" role="status">
      {message && <p>{message.text}</p>}
    </div>
  );
}
