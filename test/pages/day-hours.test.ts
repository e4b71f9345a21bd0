import { expect, test } from 'vitest';
import { hoursOn } from '../../pages/shared/day-hours.js';
import { periodsOf } from '../../src/catalog/hours/periods.js';

const clock = (minutes) => new Date(minutes * 60_000).toISOString().slice(11, 16);

test.each([
  ['Mo-Su 08:30+', 7, ['From 08:30']],
  ['Fr 22:00+', 5, ['From 22:00']],
  ['Fr 22:00+', 6, []],
  ['Fr 08:30+; Sa 09:00-12:00', 5, ['From 08:30']],
  ['Fr 6pm till late', 5, ['From 18:00']],
  ['Mo 11:00-14:00,18:00+', 1, ['11:00 – 14:00', 'From 18:00']],
  ['Mo 10:00-18:00+', 1, ['10:00 – 18:00 or later']],
  ['Su 20:00-02:00+', 7, ['20:00 – 02:00 or later']],
  ['Su 20:00-02:00+', 1, []],
  ['Mo 05:00+', 1, ['From 05:00']],
  ['Mo 05:00+', 2, ['May be open']],
  ['Daily 5pm-11pm, Sun 10am-3pm', 7, ['10:00 – 15:00', '17:00 – 23:00 (may be open)']],
  ['24/7', 3, ['All day']],
])('%s shows day %i as %j', (text, day, lines) => {
  expect(hoursOn(day, periodsOf(text), clock)).toEqual(lines);
});
