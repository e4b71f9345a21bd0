import OpeningHours from 'opening_hours';
import { describe, expect, test } from 'vitest';
import { dayNumbered } from '../../src/catalog/hours/days.js';
import { rulesOf } from '../../src/catalog/hours/parse.js';
import { daysOf, holidaysOf, isOpen } from '../../src/catalog/opening.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';
import { clock, describeDay } from './described-hours.js';

const DAY_MS = 86_400_000;
const BERLIN = { status: 'OPERATING', timeZone: 'UTC', latitude: null, country: 'DE', region: 'Berlin' };
const shopWith = (fields) => ({ ...BERLIN, openHours: null, specialHours: null, ...fields });
const [USUAL, SHORT, UNKNOWN] = ['09:00-17:00', '09:00-13:00', '?00:00-24:00'];

/** `expected` has the hours of some dates, which are in 2027 unless they say otherwise. */
function expectDays(fields, expected) {
  const shop = shopWith(fields);
  const rules = rulesOf(shop.openHours, shop.specialHours);
  const hoursOn = (date) =>
    rules && describeDay(rules, Date.parse(date.padStart(10, '2027-')) / DAY_MS, holidaysOf(shop));
  const found = Object.fromEntries(Object.keys(expected).map((date) => [date, hoursOn(date)]));
  expect.soft(found, JSON.stringify(fields)).toEqual(expected);
}

describe('dated rules', () => {
  test.each([
    [
      'a date',
      { '12-23': USUAL, '12-24': '', '2031-12-24': '', '12-27': USUAL },
      ['09:00-17:00; Dec 24 off', 'Closed Dec 24; daily 9am-5pm', '9am-5pm, 24th December closed'],
      [
        'Daily 9am-5pm except Christmas Eve',
        'Daily 9am-5pm, 12/24 closed',
        'Täglich 9-17 Uhr, 24.12. geschlossen',
      ],
      [
        '每日09:00-17:00，12月24日休館',
        'todos los días de 9 a 17, cerrado el 24 de diciembre',
        '09:00-17:00; Dec 24 off "party"',
      ],
    ],
    [
      'a list of dates',
      { '12-24': SHORT, '12-25': USUAL, '12-31': SHORT },
      [
        '09:00-17:00; Dec 24,31 09:00-13:00',
        '09:00-17:00; Dec 24,Dec 31 09:00-13:00',
        'Daily 9-17; Dec 24 & 31: 9-13',
      ],
      ["Daily 9am-5pm; 9am-1pm on Christmas Eve and New Year's Eve", 'Daily 9-17; 24 Dec, 31 Dec 9-13'],
    ],
    [
      'a range over the new year',
      {
        '12-23': USUAL,
        '12-24': '',
        '2028-01-02': '',
        '2028-01-03': USUAL,
        '01-01': USUAL,
        '2028-12-24': USUAL,
      },
      ['09:00-17:00; 2027 Dec 24-2028 Jan 02 off', '09:00-17:00; 2027 Dec 24-Jan 02 off'],
      ['9am-5pm; closed from 24 December to 2 January 2028', '9-17; 2027-12-24 - 2028-01-02 closed'],
      ['9-17 Uhr, vom 24.12.2027 bis 2.1.2028 geschlossen', '9:00-17:00，2027年12月24日至1月2日休息'],
    ],
    [
      'a range within a month',
      { '12-23': USUAL, '12-24': '', '12-26': '', '12-27': USUAL },
      ['09:00-17:00; Dec 24-26 off', '9am-5pm, closed 24-26 Dec', 'de 9h à 17h, fermé du 24 au 26 décembre'],
    ],
    [
      'an open-ended closure',
      { '02-28': USUAL, '03-01': '', '2040-01-01': '' },
      [
        '09:00-17:00; 2027 Mar 01+ off',
        '9am-5pm; closed from March 1, 2027',
        '9am-5pm; 2027-03-01 onwards closed',
      ],
    ],
    [
      'seasons',
      { '03-31': SHORT, '04-01': USUAL, '10-29': USUAL, '11-01': SHORT, '07-03': '', '01-03': '' },
      [
        'Apr-Oct Mo-Fr 09:00-17:00; Nov-Mar Mo-Fr 09:00-13:00',
        'Mo-Fr 09:00-13:00; Apr 01-Oct 31: Mo-Fr 09:00-17:00',
      ],
      [
        'April to October, Mon-Fri 9am-5pm; November to March, Mon-Fri 9am-1pm',
        'Apr-Oct 9-17, Nov-Mar 9-13, closed weekends',
      ],
      [
        'Mon-Fri 9am-5pm (Apr-Oct), Mon-Fri 9am-1pm (Nov-Mar)',
        '4-10月 09:00-17:00；11月-3月 09:00-13:00；週六、日公休',
      ],
      ['Apr-Oct\nMon-Thu 9am-5pm\nFri 9am-5pm\nNov-Mar\nMon-Tue 9am-1pm\nWed-Fri 9am-1pm'],
    ],
    [
      'a season that may not name every day',
      { '08-02': SHORT, '08-01': `?${SHORT}`, '09-01': USUAL },
      ['Mon-Fri 9am-5pm; August 9am-1pm'],
    ],
    [
      'nth weekdays',
      { '05-01': SHORT, '05-08': '', '05-22': '', '05-29': SHORT, '06-26': SHORT },
      [
        'Sa[1,-1] 09:00-13:00',
        'First and last Saturday of the month 9am-1pm',
        '9am-1pm every 1st & last Sat',
      ],
      [
        'jeden ersten und letzten Samstag im Monat 9-13 Uhr',
        '每月第一個及最後一個週六 09:00-13:00',
        '第1・最終土曜 9:00-13:00',
      ],
    ],
    [
      'a range beside a closing day',
      { '12-04': '09:00-21:00', '12-05': '', '11-30': USUAL },
      [
        'Mon-Sat 9am-5pm; Dec 1-23 9am-9pm; closed Sundays',
        'Mon-Sat 9am-5pm; Dec 1-6 9am-9pm; closed Sundays; closed Dec 24-Jan 2',
      ],
    ],
    [
      'a season that names a closing day',
      { '12-05': SHORT, '07-04': '', '07-05': USUAL },
      ['Closed Sundays; Apr-Oct 9am-5pm; Sundays in December 9am-1pm'],
    ],
    [
      'an opening within a break',
      { '12-26': '', '12-27': SHORT },
      ['Daily 9am-5pm; Dec 27-28 9am-1pm; closed Dec 24-Jan 2'],
    ],
    [
      'nth closing days',
      { '05-04': USUAL, '05-11': '', '05-25': '' },
      ['9:00-17:00 第2・4火曜定休', '09:00-17:00(每月第2、4個星期二公休)'],
    ],
    [
      'a closed month',
      { '07-03': SHORT, '08-07': '', '08-02': '' },
      [
        'Closed in August; Mon-Fri 9am-5pm; first Saturday 9am-1pm',
        'Mo-Fr 09:00-17:00; Sa[1] 09:00-13:00; Aug off',
      ],
    ],
    [
      'Easter',
      { '03-25': USUAL, '03-26': '', '03-28': '', '2028-04-14': '', '2028-03-26': USUAL },
      ['09:00-17:00; easter -2 days off; easter off', '9am-5pm, closed Good Friday and Easter Sunday'],
    ],
    [
      'a dated rule that is not understood',
      { '12-23': USUAL, '12-24': UNKNOWN, '12-25': USUAL },
      [
        '09:00-17:00; Dec 24 09:00-sunset',
        'Daily 9am-5pm; Dec 24 reduced service',
        'Daily 9am-5pm; Dec 24 mornings',
      ],
    ],
    [
      'a day and month in either order',
      { '03-04': `?${USUAL}`, '04-03': `?${USUAL}`, '03-05': USUAL },
      ['9am-5pm; closed 3/4'],
    ],
    ['the lunar new year', { '01-05': USUAL, '02-06': `?${USUAL}` }, ['每日09:00~17:00，除夕～初四公休']],
    [
      'public holidays',
      { '03-08': '', '03-09': USUAL, '01-06': USUAL, '05-06': '' },
      ['Mo-Fr 09:00-17:00; PH off', 'Mo-Fr 09:00-17:00; Su,PH off', 'Mon-Fri 9am-5pm except public holidays'],
      [
        'Mo-Fr 9-17 Uhr, Sonn- und Feiertage geschlossen',
        '月〜金 9:00〜17:00 定休日：土日祝',
        'Closed on holidays; Mon-Fri 9am-5pm',
      ],
    ],
    ['holidays on some weekdays', { '03-08': SHORT, '05-06': USUAL }, ['09:00-17:00; PH Mo 09:00-13:00']],
    [
      'holidays with no times',
      { '03-08': UNKNOWN, '03-09': USUAL },
      [
        '09:00-17:00; PH open',
        'Daily 9am-5pm, holidays vary',
        'Daily 9am-5pm, closed Mondays except holidays',
      ],
    ],
  ])('%s', (_, expected, ...texts) => {
    for (const openHours of texts.flat()) expectDays({ openHours }, expected);
  });

  test('Easter is where the almanac has it', () => {
    for (const date of ['1818-03-22', '1943-04-25', '1954-04-18', '1981-04-19', '2008-03-23', '2038-04-25'])
      expect(dayNumbered(Date.parse(date) / DAY_MS).afterEaster, date).toBe(0);
  });
});

describe('special hours', () => {
  test.each([
    '2027 Dec 24 09:00-13:00; Dec 25 off',
    'Dec 25 off, 2027 Dec 24 09:00-13:00',
    '2027-12-24: 09:00-13:00, 2027-12-25: x',
    '2027-12-24: 9:00AM-11:00AM, 2027-12-24: 11:00AM-1:00PM, 2027-12-25: X',
    'Friday, December 24, 2027: 9am-1pm\nChristmas Day: Closed',
  ])('%j overrides the usual hours', (specialHours) => {
    const special = { '12-24': SHORT, '12-25': '' };
    expectDays({ openHours: '09:00-17:00; PH 10:00-12:00', specialHours }, { ...special, '12-17': USUAL });
    expectDays({ openHours: 'ask us', specialHours }, { ...special, '12-17': UNKNOWN });
  });

  test("take the place of their day's night too", () => {
    const openHours = '18:00-02:00';
    expectDays({ openHours, specialHours: 'Dec 25 off' }, { '12-25': '', '12-26': '18:00-24:00' });
    expectDays(
      { openHours, specialHours: '2027-12-25: x' },
      { '12-25': '00:00-02:00', '12-26': '18:00-24:00' },
    );
  });

  test('that are not understood could close any day', () => {
    const shop = shopWith({ openHours: '24/7', specialHours: 'Shut for stocktaking' });
    expect([isOpen(shop, 0), isOpen({ ...shop, specialHours: 'N/A ' }, 0)]).toEqual([null, true]);
  });
});

describe('the calendar', () => {
  const NOWHERE = { country: null, region: null };
  test.each([
    [{ region: 'Bayern' }, { '01-06': '', '03-08': USUAL, '08-15': `?${USUAL}` }],
    [{ region: null }, { '01-06': `?${USUAL}`, '01-07': USUAL, '10-03': '' }],
    [
      { country: 'Scotland', region: null },
      { '08-02': '', '08-30': USUAL },
    ],
    [
      { country: 'UK', region: 'England' },
      { '08-02': USUAL, '08-30': '', '12-28': '' },
    ],
    [
      { country: 'France', region: 'Grand Est' },
      { '03-26': `?${USUAL}`, '07-14': '' },
    ],
    [{ country: 'France', region: 'Bretagne' }, { '03-26': USUAL }],
    [
      { country: 'Türkiye', region: null },
      { '03-08': USUAL, '03-10': '' },
    ],
    [{ country: '台灣', region: null }, { '02-06': '' }],
    [
      { country: null, region: 'TX', timeZone: 'US/Central' },
      { '11-25': '', '11-24': USUAL },
    ],
    [
      { ...NOWHERE, timeZone: 'Europe/London', latitude: 54.15, longitude: -4.48 },
      { '07-05': '', '08-30': '', '2026-07-05': USUAL, '2026-07-06': '' },
    ],
    [NOWHERE, { '01-07': `?${USUAL}` }],
    [{}, { '2051-01-05': `?${USUAL}`, '2050-01-05': USUAL }],
  ])('of %j', (place, expected) => {
    expectDays({ openHours: '09:00-17:00; PH off', ...place }, expected);
  });
});

test("a shop's days say where their hours come from", () => {
  const shop = shopWith({
    openHours: 'Mo-Sa 20:00-02:00; PH off',
    specialHours: 'Jan 07 10:00-12:00',
    region: null,
  });
  const listed = (of, from, count) =>
    daysOf(of, Date.parse(from), count).map(({ date, day, known, periods, rule, holiday }) =>
      [date, day, rule, holiday, known ? periods.map(({ from, to }) => `${from / 60}-${to / 60}`) : '?'].join(
        ' ',
      ),
    );
  expect(listed({ ...shop, openHours: 'Mon-Sat 8pm-2am, closed holidays' }, '2027-01-05T23:59Z', 3)).toEqual([
    '2027-01-05 2 USUAL  20-26',
    '2027-01-06 3 HOLIDAY Epiphany ?',
    '2027-01-07 4 SPECIAL  10-12',
  ]);
  expect(listed(shop, '2027-01-01', 1)).toEqual(['2027-01-01 5 HOLIDAY New Year’s Day ']);
  expect(listed({ ...shop, status: 'COMING_SOON' }, '2027-01-07', 1)).toEqual(['2027-01-07 4 USUAL  ']);
  expect([-1, 99].map((count) => daysOf(shop, 0, count).length)).toEqual([0, 31]);
});

test("OpenStreetMap's syntax agrees with the opening_hours package", () => {
  const random = seeded(14);
  const DAYS = ['Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa', 'Su'];
  const MONTHS = ['Nov', 'Dec', 'Jan', 'Feb', 'Mar', 'Apr'];
  const some = (most, make) => range(0, 1 + random.below(most)).map(make);
  const any = (...makers) => random.pick(makers)();
  const dayRange = () => [...new Set(some(2, () => random.pick(DAYS)))].join('-');
  const weekdays = () => some(2, dayRange).join(',');
  const date = () => `${random.pick(MONTHS)} ${10 + random.below(18)}`;
  const dates = () =>
    any(
      date,
      () => [...new Set([date(), date()])].join('-'),
      () => `${date()},${date()}`,
      () => [...new Set(some(2, () => random.pick(MONTHS)))].join('-'),
      () => `2027 ${date()}`,
      () => `2026 Dec ${10 + random.below(20)}-2027 Jan ${10 + random.below(20)}`,
      () => `easter${random.pick(['', ' -2 days', ' +1 day'])}`,
    );
  const days = () =>
    any(
      weekdays,
      weekdays,
      dates,
      () => `${dates()} ${weekdays()}`,
      () => `${random.pick(DAYS)}[${random.pick(['1', '2,4', '-1', '1-3', '5', '-2'])}]`,
      () => random.pick(['PH', `${dayRange()},PH`]),
    );
  const span = (latest = 48) =>
    `${clock(60 * random.below(24))}-${clock(60 * (1 + random.below(latest / 2)))}`;
  const hours = () =>
    any(
      () => some(2, () => span()).join(','),
      () => span(70),
      () => 'off',
      () => `${span()} off`,
    );
  const rule = () => `${random.pick(['; ', '; ', ', '])}${days()} ${hours()}`;
  const first = () => random.pick([span(), `24/7; ${dayRange()} off`, `${dayRange()} ${span()}`]);
  const place = { address: { country_code: 'de', state: 'Berlin' } };
  const FEASTS = ['2026-12-24', '2026-12-31', '2027-03-07', '2027-03-26', '2027-03-29'].map(Date.parse);

  for (const openHours of range(0, 300).map(() => first() + some(3, rule).join(''))) {
    const [theirs, shop] = [new OpeningHours(openHours, place), shopWith({ openHours })];
    const times = range(0, 60).map((at) => {
      const start = at % 3 ? Date.parse('2026-11-01') + DAY_MS * random.below(180) : random.pick(FEASTS);
      return start + 3_600_000 * random.below(72);
    });
    // The package reads a date on the process's own clock.
    const differing = times
      .map((time) => new Date(time).toISOString().slice(0, 16))
      .filter((time) => isOpen(shop, Date.parse(`${time}Z`)) !== theirs.getState(new Date(time)));
    expect.soft(differing, openHours).toEqual([]);
  }
});
