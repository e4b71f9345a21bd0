import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const relative = new Intl.RelativeTimeFormat('en');
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** Such as "5 minutes ago" or "in 2 hours", and the date when that is over a day away. */
export function Time({ at }: { at: string | number }): JSX.Element {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), MINUTE / 2);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {inWords(date)}
    </time>
  );
}

function inWords(date: Date): string {
  const ahead = date.getTime() - Date.now();
  const distance = Math.abs(ahead);
  if (distance < MINUTE) return 'just now';
  if (distance < HOUR) return relative.format(Math.trunc(ahead / MINUTE), 'minute');
  return distance < DAY ? relative.format(Math.trunc(ahead / HOUR), 'hour') : absolute.format(date);
}
