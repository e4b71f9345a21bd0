import OpeningHours from 'opening_hours';
import { describe, expect, test } from 'vitest';
import { parseHours } from '../../src/catalog/hours/parse.js';
import { DAY, WEEK } from '../../src/catalog/hours/weekly-hours.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';

const DAYS = ['Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa', 'Su'];
const twoDigits = (number) => String(number).padStart(2, '0');
const clock = (minute) => `${twoDigits(Math.floor(minute / 60))}:${twoDigits(minute % 60)}`;

/** The week by calendar day, with runs of equal days joined. `?` marks hours that are not known. */
function describeWeek(text) {
  const hours = parseHours(text);
  if (!hours) return undefined;
  const stateAt = (minute) => (hours.isOpenAt(minute) ? '' : hours.isKnownAt(minute) ? 'closed' : '?');
  const days = DAYS.map((_, day) => {
    const states = range(day * DAY, DAY).map(stateAt);
    const starts = range(0, DAY).filter((minute) => states[minute] !== states[minute - 1]);
    return starts
      .map((start, index) => `${states[start]}${clock(start)}-${clock(starts[index + 1] ?? DAY)}`)
      .filter((span) => !span.startsWith('closed'))
      .join(',');
  });
  const firsts = range(0, 7).filter((day) => days[day] !== days[day - 1]);
  return firsts
    .map((first, index) => [first, (firsts[index + 1] ?? 7) - 1])
    .filter(([first]) => days[first])
    .map(([first, last]) => `${DAYS[first]}${last > first ? `-${DAYS[last]}` : ''} ${days[first]}`)
    .join('; ');
}

/** Each week, and ways to write it. */
const WEEKS = {
  'Mo-Fr 09:00-17:30': [
    ...[
      'Mo-Fr 09:00-17:30',
      'Mo-Fr 9:00-17:30;',
      'Mo-Fr 09:00-17:30; PH off',
      'Mo-Fr 09:00-17:30, Su,PH off',
    ],
    ...[
      'Mon-Fri 9am-5:30pm',
      'MON–FRI: 9 A.M. – 5.30 P.M.',
      'Monday to Friday, 9:00\u202fAM to 5:30\u202fPM',
    ],
    ...[
      '9-5:30pm weekdays',
      'M-F 9a-5:30p',
      'Open Mon. thru Fri. from 9am till 5:30',
      'Mon - Fri - 0900-1730',
    ],
    ...['9:00-17:30 (Mon-Fri), closed on weekends and holidays', 'Closed Sat & Sun; daily 09:00:00-17:30:00'],
    ...[
      'lunes a viernes de 9 a 17.30',
      'du lundi au vendredi de 9h à 17h30',
      'Mo-Fr 9-17:30 Uhr, Sa/So geschlossen',
    ],
    ...[
      '周一至周五 09:00-17:30',
      '星期一到星期五：9点～17点30分',
      '月〜金 ９：００〜１７：３０ 定休日：土日祝',
    ],
  ],
  'Mo-Su 10:00-22:00': [
    '10:00-22:00',
    '10am-10pm daily',
    '10-10pm',
    'Every day 10:00 ~ 22:00',
    'lunes a lunes de 10 a 22',
  ],
  'Mo-Su 00:00-24:00': [
    '24/7',
    '00:00-24:00',
    'Open 24 hours',
    'Open 24 hours a day',
    '24 hours a day, 7 days a week',
    '24h',
    '12am-12am',
    '24小时营业',
    '24h/24 7j/7',
  ],
  'Mo-Su 00:00-02:00,11:30-14:00,17:00-24:00': [
    ...['11:30-14:00,17:00-02:00', '11:30-14:00 17:00-26:00', '11:30-14:00，17:00-次日2:00'],
    ...['11:30 AM – 2:00 PM, 5:00 PM – 2:00 AM', 'todos los días de 11.30 a 14 y de 17 a 2'],
  ],
  'Sa 09:00-12:00': ['Sa 9:00-12:00', 'Sat 9:00-12:00', 'Sat 9-12pm', 'Samstag 9-12 Uhr'],
  'Mo-Su 12:00-24:00': ['noon to midnight', '12pm-12am', '12:00-00:00', 'de 12h à 24h'],
  'Tu-Su 17:00-22:00': [
    'Closed Mon, Tue-Sun 5-10pm',
    'Closed Mon / Tue-Sun 5pm-10',
    '5:00 – 10:00 PM, Monday: Closed',
    '17:00-22:00; Mo off',
  ],
  'Mo 10:00-16:00; Fr-Su 10:00-16:00': ['Fr-Mo 10:00-16:00', 'Fri Sat Sun & Mon 10am-4pm'],
  'Mo-Tu 09:00-17:00; We 09:00-13:00; Th-Fr 09:00-17:00': [
    ...['Mo-Fr 09:00-17:00; We 09:00-13:00', 'Mo-Fr 09:00-17:00; We 13:00-17:00 off'],
    ...['Mon-Fri 9am-5pm, Wed 9am-1pm', 'Wed 9am-1pm | Mon-Fri 9am-5pm', 'Mo-Fr 09:00-17:00 We 09:00-13:00'],
  ],
  'Mo-Fr 09:00-12:00,14:00-17:00': [
    'Mo-Fr 09:00-12:00, Mo-Fr 14:00-17:00',
    'Mon-Fri 9am-noon; Mon-Fri 2pm-5pm',
  ],
  'Mo-Fr 09:00-17:00; Sa 10:00-14:00': [
    '9am-5pm Mon-Fri, 10am-2pm Sat',
    'Mon-Fri\r\n9am-5pm\r\nSat\r\n10am-2pm',
  ],
  // To people a night belongs to the day before. To OpenStreetMap a later rule owns its whole day.
  'Fr 20:00-24:00; Sa 00:00-02:00,10:00-14:00': [
    'Fri 8pm-2am; Sat 10am-2pm',
    'Fr 20:00-02:00, Sa 10:00-14:00',
  ],
  'Fr 20:00-24:00; Sa 10:00-14:00': ['Fr 20:00-02:00; Sa 10:00-14:00'],
  'Mo 00:00-03:00; Su 22:00-24:00': ['Su 22:00-03:00', 'Sunday: 10 PM–3 AM; Monday: Closed'],
  'Fr ?18:00-24:00; Sa ?00:00-06:00': ['Fr 18:00+', 'Fri 6pm till late', 'viernes de 18 al cierre'],
  'Fr 10:00-16:00,?16:00-24:00; Sa ?00:00-06:00': ['Fr 10:00-16:00+'],
  'Mo-Sa 17:00-23:00; Su 10:00-15:00,?17:00-23:00': ['Daily 5pm-11pm, Sun 10am-3pm'],
  'Mo 18:00-24:00; Tu 00:00-02:00': ['Mon 18:00-02:00; Tue closed', 'Mon 6pm-2'],
  'Mo 18:00-24:00; Tu-Sa 00:00-02:00,18:00-24:00; Su 00:00-02:00': ['Mon-Sat 18:00-02:00'],
  'Mo-Th 11:00-23:00; Fr 11:00-24:00; Sa 00:00-01:00,11:00-24:00; Su 00:00-01:00': [
    'Mo-Th 11:00-23:00; Fr-Sa 11:00-1:00',
    'Fri-Sat 11:00-1:00, Mon-Thu 11:00-23:00',
    'Mon-Thu 11:00-23:00, Fri-Sat 11:00-01:00',
  ],
  'Tu-Su 12:00-15:00,19:00-23:00': [
    'Tue-Sun 12-3pm, 7-11pm',
    'Tue-Sun 12-3pm; Tue-Sun 7:00-11:00pm',
    'Tue-Sun 12-3pm & 7-11',
  ],
  'Mo-Fr 09:00-17:00; Sa 09:00-12:00': [
    'Mon-Fri 9am-5pm, Sat 9-12',
    'Sat 9am-12, Mon-Fri 9am-5pm',
    'L-V 9-17, S 9-12',
    '9am-5pm Mon-Fri, Sat 9am-noon',
    'Mon-Sat 9am-5pm except Sat 9am-noon',
  ],
  'We-Su 09:00-17:00': [
    'Closed Mon & Tue, Wed-Sun 9am-5pm',
    '9am-5pm, Mon and Tue closed',
    'Daily 9am-5pm, except Mon, Tue',
  ],
  'Mo-Sa 09:00-17:00': [
    'Open daily 9am-5pm except Sunday',
    'Daily except Sun 9am-5pm',
    '9am-5pm except Sundays and holidays',
    'tous les jours sauf le dimanche de 9h à 17h',
  ],
  'Mo-Fr 09:00-17:00': [
    'Hours: Mon-Fri 9am-5pm',
    'Opening hours\nMon-Fri 09:00-05:00pm',
    'L-V 9:00-17:00',
    'Ma t/m vr 9-17 uur',
    '周一至五 9:00-17:00',
    '平日 午前9時〜午後5時',
  ],
  'Mo-Su 09:00-17:00': ['上午9:00-下午5:00', '营业时间：早上9点至下午17点', '9:00～17:00 年中無休'],
  'Mo-Th 09:00-17:00': ['Ma-Do 09:00-17:00, vr gesloten', 'Mo-Do 09:00-17:00'],
  'Tu-Sa 09:00-17:00': ['Di-Sa 09:00-17:00', 'Ma-Sa 09:00-17:00'],
  'Mo 11:00-24:00; Tu 00:00-02:00': ['Mon 11:00-02:00'],
  'Mo 09:00-24:00; Tu 00:00-05:00': ['Mo 09:00-05:00', 'Mon 9am-5am'],
  '': ['closed', 'off', 'Mo-Su off'],
};

describe('opening hours', () => {
  test.each(Object.entries(WEEKS))('%j is read however it is written', (week, texts) => {
    expect(texts.map((text) => [text, describeWeek(text)])).toEqual(texts.map((text) => [text, week]));
  });

  test.each(
    Object.entries({
      'no hours': [
        '',
        ' ',
        'open',
        'Mo-Fr',
        'Su off',
        'PH off',
        'PH 10:00-14:00',
        '12:00-13:00 off',
        '9am',
        'call us',
        '定休日：年中無休',
      ],
      'either half of the day': [
        '9-5',
        '9:00-5:00',
        '5-11',
        '6:00-10:00',
        '5-midnight',
        '9-12',
        '8-10pm',
        '9-2am',
        '9am-11',
        '9-17, Sat 1-5',
        'de 9 a 2',
        'Hours: 9-11',
      ],
      'an opening in the morning or the evening': [
        'Mon-Sat 8:30-9pm',
        '8:00-10:00pm',
        '6-10pm',
        '05:00-10:00pm',
        'Mon-Fri 9am-5pm, Thu 6-9',
      ],
      'a closing by day or by night': [
        'Mon-Thu 11am-10pm, Fri-Sat 11am-12',
        'Mon-Thu 11am-10pm, Fri-Sat 11am-2',
        'Mon-Thu 11am-10pm, Fri-Sat 10:00-12:00',
        'Mon-Thu 11am-2am, Fri 11am-4',
        'Mon-Thu 11am-3pm, Fri 11am-12',
        'Fri 11:00-12:00',
        'Fri 5pm-12pm',
        'Fri 17:30-10:30',
        '上午10点-晚上12点',
        '上午10点-晚上2点',
      ],
      'what may be a 12-hour clock': [
        'Mon-Fri 09:00-05:00',
        'Mon-Fri 09.00-05.00 hrs, Sat 24 hours',
        'Mon-Fri 01:00-05:00',
        'Mon 11:00-23:00, Tue 5:00-1:00',
        'Mo-Fr 9:00-17:00; Sa 9:00-1:00',
        'Mon-Sat 10:00-14:00, 6:00-10:00',
        'Mo-Sa 10:00-14:00, 6:00-10:00',
        'Mon 10:00-14:00; Mon 6:00-10:00',
        'Mon-Sat 09:00-12:00, 06:00-09:00',
        'Mo-Sa 9:00-1:00,17:00-22:00',
      ],
      'days that differ between languages': [
        'Ma-Do 09:00-17:00',
        'Do 09:00-17:00',
        'Ma-Di 9-17',
        'Ma-La 9-17',
        'M-S 9-17',
        'S 10-14',
      ],
      'an unclear exception': [
        'Closed except Sunday',
        '24 hours except Sunday',
        'Sat 9am-1pm except Wed',
        'Daily 9am-5pm except Sun, Sat 10am-2pm',
        '9am-5pm except',
      ],
      'no such time': ['25:00-26:00', '09:60-17:00', '10:00-49:00', '13pm-5pm', '900-1700', '9.5-17'],
      dates: [
        'Apr-Oct 09:00-17:00',
        '24/7; Dec 25 off',
        'Sa[1] 09:00-12:00',
        'SH 09:00-17:00',
        '2019-2023',
        '01.05-30.09',
        '1-15日',
      ],
      'the sun': ['sunrise-sunset', '09:00-dusk'],
      'a remark': [
        '"By appointment"',
        'Mo-Fr 09:00-17:00 "ring first"',
        '9am-5pm except in winter',
        'Mo 09:00-17:00 unknown',
      ],
      'unclear days': [
        'Mon Fri 9am-5pm',
        'Mon-Mon 9am-5pm',
        'Mo-Fr 10:00-12:00; 14:00-18:00',
        '10:00-18:00 Sun closed',
        '10:00-18:00 Sat, Sun closed',
        '10:00-18:00 Sat & Sun closed',
        'Mon-Fri 9am-5pm, 10am-2pm Sat, Sun closed',
        'Mon-Fri 9am-5pm, 10am-2pm Sat Sun closed',
        'Mon-Fri 9am-5pm, 6pm-9pm Sat, Sun closed',
        'Closed Mon, Tue, Wed-Fri 9am-5pm',
        '9am-5pm, Mon-Fri, Sat 10am-2pm',
      ],
      'a contradiction': ['Mon-Thu 9am-5pm, Thu-Sun 10am-8pm', 'Mon 9am-5pm, Mon closed'],
      'two languages': ['Mon-Fri 9am-5pm, Do 9am-8pm'],
      'over 400 words, times and signs': [`${'Mon, '.repeat(200)}Tue 9am-5pm`],
      'more than the API would store': [`${' '.repeat(2000)}24/7`],
    }),
  )('are unknown with %s', (_, texts) => {
    expect(texts.filter(parseHours)).toEqual([]);
  });

  test('never throw, whatever pieces are put together', () => {
    const random = seeded(3);
    const pieces = Object.values(WEEKS).flatMap((texts) => texts.flatMap((text) => text.split(/([ ,;-])/)));
    const texts = range(0, 20_000).map(() =>
      range(0, 1 + random.below(7))
        .map(() => random.pick(pieces))
        .join(' '),
    );
    expect(texts.filter(parseHours).length).toBeGreaterThan(50);
  });

  test("in OpenStreetMap's syntax agree with the opening_hours package", () => {
    const random = seeded(14);
    const some = (most, make) => range(0, 1 + random.below(most)).map(make);
    const dayRange = () => [...new Set(some(2, () => random.pick(DAYS)))].join('-');
    const span = (latest = 48) => `${clock(30 * random.below(48))}-${clock(30 * (1 + random.below(latest)))}`;
    const hours = () =>
      random.pick([
        () => some(2, () => span()).join(','),
        () => span(70),
        () => 'off',
        () => `${span()} off`,
      ])();
    const rule = () => `${random.pick(['; ', '; ', ', '])}${some(2, dayRange).join(',')} ${hours()}`;
    const first = () => random.pick([span(), `24/7; ${dayRange()} off`, `${dayRange()} ${span()}`]);
    // In the second week of January no zone changes its clocks.
    const dateOf = (minute) => new Date(2026, 0, 12, 0, minute);
    const minutes = range(0, WEEK / 30).map((half) => 30 * half);

    for (const text of range(0, 300).map(() => first() + some(3, rule).join(''))) {
      const intervals = new OpeningHours(text).getOpenIntervals(dateOf(0), dateOf(WEEK));
      const expected = minutes.filter((minute) =>
        intervals.some(([from, to]) => from <= dateOf(minute) && dateOf(minute) < to),
      );
      const parsed = parseHours(text);
      expect(
        minutes.filter((minute) => parsed?.isOpenAt(minute)),
        text,
      ).toEqual(expected);
    }
  });
});
