import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseHours } from '../../src/catalog/hours/parse.js';
import { periodsOf } from '../../src/catalog/hours/periods.js';
import { A_MONDAY, DAY, NO_HOLIDAYS, OPEN, stateAt, WEEK } from '../../src/catalog/hours/schedule.js';
import { range } from '../support/client.js';

const spelled = (text) =>
  periodsOf(text)?.map(({ day, from, to, known }) => `${day} ${from / 60}-${to / 60}${known ? '' : '?'}`);

test.each([
  ['Mo 09:00-12:00,13:00-17:30', ['1 9-12', '1 13-17.5']],
  ['Fr,Su 22:00-02:00', ['5 22-26', '7 22-26']],
  ['24/7', range(1, 7).map((day) => `${day} 0-24`)],
  ['Su,Mo 00:00-24:00', ['1 0-24', '7 0-24']],
  ['Mo 00:00-08:00', ['1 0-8']],
  ['Mo-Su off', []],
  ['Mo 09:00-12:00; Dec 24 off; PH off', ['1 9-12']],
  ['Apr-Oct 09:00-12:00; Su off', undefined],
  ['PH off', undefined],
  ['ask at the bar', undefined],
])('%s is listed by day', (text, periods) => {
  expect(spelled(text)).toEqual(periods);
});

test('an open end is a period that is not known', () => {
  expect(spelled('Sa 12:00-18:00+')).toEqual(['6 12-18', expect.stringMatching(/^6 18-\d+\?$/)]);
});

test('the periods hold just the minutes in which the shop is open', () => {
  const time = fc.nat(23).map((hour) => `${String(hour).padStart(2, '0')}:00`);
  const rule = fc.tuple(fc.constantFrom('Mo', 'Tu-Fr', 'Sa-Mo', 'Su'), time, time);
  fc.assert(
    fc.property(fc.array(rule, { minLength: 1, maxLength: 4 }), (rules) => {
      const text = rules.map(([days, from, to]) => `${days} ${from}-${to}`).join(', ');
      const hours = parseHours(text);
      fc.pre(hours !== undefined);
      const listed = periodsOf(text).flatMap(({ day, from, to }) =>
        range(from / 60, (to - from) / 60).map((hour) => ((day - 1) * DAY + hour * 60) % WEEK),
      );
      const open = range(0, 7 * 24)
        .map((hour) => hour * 60)
        .filter((minute) => stateAt(hours, NO_HOLIDAYS, A_MONDAY * DAY + minute) === OPEN);
      expect(listed.sort((a, b) => a - b)).toEqual(open);
    }),
    { seed: 17, numRuns: 200 },
  );
});
