import { useEffect, useState } from 'preact/hooks';

const MINUTE_MS = 60_000;

/**
 * The present minute, which all visitors share, so that their answers are cached together.
 * It is read at each render. While `ticking`, a page in sight also renders when the minute changes.
 */
export function useMinute(ticking: boolean): string {
  const [, render] = useState({});
  useEffect(() => {
    const refresh = (): void => void (document.hidden || render({}));
    const timer = ticking ? setTimeout(refresh, MINUTE_MS - (Date.now() % MINUTE_MS)) : undefined;
    document.addEventListener('visibilitychange', refresh);
    return () => {
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', refresh);
    };
  });
  return new Date(Date.now() - (Date.now() % MINUTE_MS)).toISOString();
}
