import '../shared/week.css';
import type { VNode } from 'preact';
import { hoursOn } from '../shared/day-hours.js';
import { languageTag, words } from '../shared/language.js';
import { formatTime } from '../shared/units.js';
import type { CardQuery } from './locator.generated.js';

type Days = NonNullable<NonNullable<CardQuery['shop']>['days']>;

/** The first is today at the shop. The server says which date that is, so the browser's zone rules play no part. */
export function ComingDays({ days }: { days: Days }): VNode {
  const periods = days.flatMap((day) => day.periods);
  const dates = new Intl.DateTimeFormat(languageTag, {
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    timeZone: 'UTC',
  });
  return (
    <table class="week" aria-label={words.openingHours}>
      <tbody>
        {days.map(({ date, day, known, rule, holiday }, index) => {
          const hours = known ? hoursOn(day, periods, formatTime).join('\n') : words.mayBeOpen;
          const reason = { USUAL: '', HOLIDAY: holiday ?? words.holiday, SPECIAL: words.specialHours }[rule];
          return (
            <tr key={date} aria-current={index === 0 ? 'date' : undefined}>
              <th scope="row">{dates.format(new Date(date))}</th>
              <td>
                <span class={hours || reason ? undefined : 'muted'}>{hours || words.closed}</span>
                {reason && <small class="unusual">{reason}</small>}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
