import './week.css';
import type { VNode } from 'preact';
import { formatTime } from './units.js';

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

interface Period {
  day: number;
  from: number;
  to: number;
  known: boolean;
}

function describe({ from, to, known }: Period): string {
  const hours = from === 0 && to === 1440 ? 'All day' : `${formatTime(from)} – ${formatTime(to)}`;
  return known ? hours : `${hours} (may be open)`;
}

interface Props {
  /** From `weeklyHours`. */
  periods: Period[];
  /** The shop's own. With it, the day that it is there now stands out. */
  timeZone?: string | null;
}

function todayIn(timeZone: string): string | undefined {
  try {
    return new Date().toLocaleDateString('en', { weekday: 'long', timeZone });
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
          const hours = periods.filter(({ day }) => day === index + 1).map(describe);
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
