import './week.css';
import type { VNode } from 'preact';
import { hoursOn, type Period } from './day-hours.js';
import { formatTime } from './units.js';

const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** A usual week, with no dates. */
export function Week({ periods }: { periods: Period[] }): VNode {
  return (
    <table class="week" aria-label="Opening hours">
      <tbody>
        {DAYS.map((name, index) => {
          const hours = hoursOn(index + 1, periods, formatTime);
          return (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td class={hours.length ? undefined : 'muted'}>{hours.join('\n') || 'Closed'}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
