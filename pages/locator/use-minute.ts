import { useEffect, useState } from 'preact/hooks';

const MINUTE_MS = 60_000;

/**
 * The present minute, which all visitors share, so that their answers are cached together.
 * It is read at each render, and a page in sight renders when it changes.
 */
export function useMinute(): string {
  const [, render] = useState({});
  const minute = Date.now() - (Date.now() % MINUTE_MS);
  useEffect(() => {
    const refresh = (): void => void (document.hidden || render({}));
    const timer = setTimeout(refresh, minute + MINUTE_MS - Date.now());
    document.addEventListener('visibilitychange', refresh);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  });
  return new Date(minute).toISOString();
}
