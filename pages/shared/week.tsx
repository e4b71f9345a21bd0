import './week.css';
import type { VNode } from 'preact';
import { hoursOn, type Period } from './day-hours.js';
import { formatTime } from './units.js';

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

const HOUR_MS = 3_600_000;

interface Props {
  periods: Period[];
  /** The shop's own. With it, the day that it is there now stands out. */
  timeZone?: string | null;
}

/**
 * A browser's zone rules may be older than the server's, and then an hour off.
 * So within an hour of midnight, where the two could name different days, this names none.
 */
function todayIn(timeZone: string): string | undefined {
  try {
    const [earlier, later] = [-HOUR_MS, HOUR_MS].map((shift) =>
      new Date(Date.now() + shift).toLocaleDateString('en', { weekday: 'long', timeZone }),
    );
    return earlier === later ? earlier : undefined;
  } catch {
    // Plain SQL can store any text, and a browser may not know the newest zones.
    return undefined;
  }
}

export function Week({ periods, timeZone }: Props): VNode {
  const today = timeZone && todayIn(timeZone);
  return (
    <table class="week" aria-label="Opening hours">
      <tbody>
        {DAYS.map((name, index) => {
          const hours = hoursOn(index + 1, periods, formatTime);
          return (
            <tr key={name} aria-current={name === today ? 'date' : undefined}>
              <th scope="row">{name}</th>
              <td class={hours.length ? undefined : 'muted'}>{hours.join('\n') || 'Closed'}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
