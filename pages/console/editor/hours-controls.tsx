import type { JSX } from 'preact';
import { hoursOn } from '../../shared/day-hours.js';
import { formatTime } from '../../shared/units.js';
import { useQuery } from '../../shared/use-query.js';
import { useSettled } from '../../shared/use-settled.js';
import { Week } from '../../shared/week.js';
import type { Control } from './control.js';
import { UnderstoodHoursDocument, type UnderstoodHoursQuery } from './editor.generated.js';
import { TextInput, text } from './plain-controls.js';

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: 'full', timeZone: 'UTC' });

function control(special: boolean): Control<string, string> {
  return {
    ...text,
    Input: (props) => (
      <div class="hours">
        <TextInput {...props} multiline />
        <Understood text={useSettled(props.typed.trim())} special={special} />
      </div>
    ),
  };
}

export const [hours, specialHours] = [control(false), control(true)];

function Understood({ text, special }: { text: string; special: boolean }): JSX.Element {
  // Today's date where the staff are. The server reads it in UTC.
  const from = `${new Date().toLocaleDateString('sv')}T00:00:00Z`;
  const { data, error } = useQuery(UnderstoodHoursDocument, text ? { text, special, from } : undefined);
  const [week, dates] = [data?.weeklyHours, data?.datedHours];
  return (
    <div class="field" aria-live="polite">
      {week && <span>Understood as</span>}
      {week && <Week periods={week} />}
      {dates && dates.length > 0 && <span>The next dates that it names</span>}
      {dates && dates.length > 0 && <Dates days={dates} />}
      {dates?.length === 0 && !week && (
        <p class="hint">It names no date in the coming year. Public holidays are not listed here.</p>
      )}
      {dates === null && (
        <p class="notice warn">
          {special
            ? 'These special hours are not understood. They could close any day, so “open now” skips the shop.'
            : 'These hours are not understood. They are kept as text, and “open now” skips the shop.'}
        </p>
      )}
      {error && <p class="hint">The hours could not be checked. {error.message}</p>}
    </div>
  );
}

function Dates({ days }: { days: NonNullable<UnderstoodHoursQuery['datedHours']> }): JSX.Element {
  return (
    <table class="week" aria-label="Hours by date">
      <tbody>
        {days.map(({ date, day, known, periods }) => (
          <tr key={date}>
            <th scope="row">{DATES.format(new Date(date))}</th>
            <td>{known ? hoursOn(day, periods, formatTime).join('\n') || 'Closed' : 'Not known'}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
