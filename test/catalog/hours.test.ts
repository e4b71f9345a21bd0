import { describe, expect, test } from 'vitest';
import { parseHours } from '../../src/catalog/hours/parse.js';
import { A_MONDAY } from '../../src/catalog/hours/schedule.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';
import { describeDay } from './described-hours.js';

const DAYS = ['Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa', 'Su'];

/** The week by calendar day, with runs of equal days joined. `?` marks hours that are not known. */
function describeWeek(text) {
  const rules = parseHours(text);
  if (!rules) return undefined;
  const days = DAYS.map((_, day) => describeDay(rules, A_MONDAY + day));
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
    '每日 24 小時',
    '24h/24 7j/7',
  ],
  'Mo-Su 00:00-02:00,11:30-14:00,17:00-24:00': [
    ...['11:30-14:00,17:00-02:00', '11:30-14:00 17:00-26:00', '11:30-14:00，17:00-次日2:00'],
    ...['11:30 AM – 2:00 PM, 5:00 PM – 2:00 AM', 'todos los días de 11.30 a 14 y de 17 a 2'],
  ],
  'Sa 09:00-12:00': ['Sa 9:00-12:00', 'Sat 9:00-12:00', 'Sat 9-12pm', 'Samstag 9-12 Uhr'],
  'Mo-Su 12:00-24:00': ['noon to midnight', '12pm-12am', '12:00-00:00', 'de 12h à 24h', '下午12:00-24:00'],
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

  // As Yelp, Best Buy and Taiwan's tourism data write them.
  'Mo 09:00-17:00; Tu 09:30-18:00': [
    'Mon 9:0-17:0; Tue 9:30-18:0',
    "{'Monday': '9:0-17:0', 'Tuesday': '9:30-18:0'}",
    'Mon: 9-5; Tue: 9:30-6',
  ],
  'Mo 06:00-11:00; Fr 11:00-24:00; Sa 00:00-01:00': ['Mon 6:0-11:0; Fri 11:0-1:0'],
  'Mo-Tu 00:00-24:00': ['Mon 0:0-0:0; Tue 0:0-0:0'],
  'Mo ?00:00-24:00; Tu 08:00-17:00': [
    'Mon 0:0-0:0; Tue 8:0-17:0',
    'Mon 9:0-5:0; Tue 8:0-17:0',
    'Mon: 0-11:59; Tue: 8-5',
  ],
  'Mo-Tu 10:00-20:00; Su 12:00-17:00': [
    'Mon: 10-8; Tue: 10-8; Sun: 12-5',
    'Mon-Tue 10:00-8:00, Sun 12:00-5:00',
  ],
  'Mo 10:00-22:00; Sa 09:00-22:00': ['Mon: 10-10; Sat: 9-10'],
  'Mo-Fr 09:00-17:00; Sa 09:00-13:00': ['Mon-Fri 9-5, Sat 9-1'],
  'Mo-We 10:30-19:30; Fr-Su 10:30-19:30': [
    ...['10:30-19:30 (週四公休)', '10:30-19:30，週四休', '週四公休，10:30~19:30', '10:30-19:30 Thu closed'],
    ...[
      '每日開放10:30-19:30(每週四休館)',
      'AM10:30-PM7:30 公休日：星期四',
      '上午10點半至晚上7點半，週四店休',
    ],
    ...[
      '週五至週三 10:30-19:30（最後點餐19:00）',
      '10:30-19:30(L.O.19:00) 木曜定休',
      'Closed Thu; 10:30am-7:30pm',
    ],
  ],
  'Mo-Su 11:30-13:30,17:30-20:30': [
    '每日11:30-13:30；17:30-20:30',
    '午餐 11:30-13:30 晚餐 17:30-20:30 全年無休',
    'AM11:30~PM1:30 / PM17:30~PM20:30',
    'Daily 11:30am-1:30pm\n5:30pm-8:30pm',
  ],
  'Mo-Fr 10:00-17:00; Sa-Su 09:00-19:00': [
    '平日10:00-17:00，週末09:00-19:00',
    '平日 10:00-17:00 / 假日 09:00-19:00',
  ],
  'We-Su 11:30-14:00,17:30-21:00': ['11:30~14:00；17:30~21:00(週一、二公休)'],
  'Mo-Su 00:00-01:30,08:30-24:00': ['周一至周日 08:30-01:30'],
  'Mo-Fr 11:00-14:00,17:00-21:30; Sa-Su 11:00-21:30': [
    '周一至周五 11:00-14:00 17:00-21:30 周六,周日 11:00-21:30',
    '週一至週五11:00-14:00，17:00-21:30；週六、日11:00-21:30',
  ],
  'Mo-Fr 09:00-12:00,12:20-12:30': ['Mo-Fr 09:00-12:30; 12:00-12:20 off'],

  // Days with no times, and rules that are not understood.
  'Tu-Su ?00:00-24:00': [
    ...[
      'Tue-Sun, Mon closed',
      'Tue to Sun (Mon closed)',
      'Tue-Sun/Mon closed',
      'Tue-Sun, closed Mon',
      'Tue-Sun; Mon closed',
      'Open Tue-Sun / Monday closed',
    ],
    ...['Open daily, Monday closed', 'Tu-Su, Mo off', 'Mo off', '週二至週日，週一公休', 'Di-So, Mo Ruhetag'],
  ],
  'Mo-Fr 09:00-17:00; Sa ?00:00-24:00': [
    ...[
      'Mo-Fr 09:00-17:00; Sa sunrise-sunset',
      'Mo-Fr 09:00-17:00; Sa "ring first"',
      'Mo-Fr 09:00-17:00; Sa open',
    ],
    ...[
      'Mon-Fri 9am-5pm, Sat by appointment',
      'Mon-Sat 9am-5pm, Sat mornings only',
      'Mon-Sat 9am-5pm; Sat afternoon closed',
    ],
    ...['Mon-Sat 9am-5pm, closed Saturdays in the rain', 'Mon-Fri 9am-5pm; Sat 9am-1pm; Sat closed'],
    ...[
      'Mo-Fr 9-17 Uhr, Sa nach Vereinbarung',
      '週一至週五09:00-17:00，週六採預約制',
      'Mon-Fri 9am-5pm, Sat 10am-2pm in summer only',
    ],
  ],
  'Mo-Fr ?09:00-17:00': [
    'Mo-Fr 09:00-17:00 "ring first"',
    'Mo-Fr 09:00-17:00 unknown',
    'Mo-Fr 09:00-17:00; SH off',
    'Mon-Fri 9am-5pm except in winter',
  ],
  'Mo-Fr 09:00-17:00; Sa ?10:00-14:00': [
    'Mon-Fri 9am-5pm, every other Sat 10am-2pm',
    'Mo-Fr 09:00-17:00; week 01-53/2 Sa 10:00-14:00',
  ],
  'Mo ?00:00-09:00,09:00-17:00,?17:00-24:00; Tu-Su ?00:00-24:00': ['Mo 09:00-17:00 || "by appointment"'],
  'Mo-We 09:00-17:00; Th ?00:00-24:00; Fr-Su 10:00-20:00': ['Mon-Thu 9am-5pm, Thu-Sun 10am-8pm'],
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
        'Mon: 0-11:59; Tue: 0-11:59',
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
        'Fri-Sat 10-4',
        'Mo-Fr 9:00-5:00',
        'de 9 a 2',
        'Hours: 9-11',
      ],
      'an opening in the morning or the evening': [
        'Mon-Sat 8:30-9pm',
        '8:00-10:00pm',
        '6-10pm',
        '05:00-10:00pm',
      ],
      'a closing by day or by night': [
        'Fri 11:00-12:00',
        'Fri 5pm-12pm',
        'Fri 17:30-10:30',
        '上午10点-晚上12点',
        '上午10点-晚上2点',
      ],
      'what may be a 12-hour clock': [
        'Mon-Fri 09:00-05:00',
        'Mon-Fri 01:00-05:00',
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
        'Sat 9am-1pm except Wed',
        'Daily 9am-5pm except Sun, Sat 10am-2pm',
        '9am-5pm except',
      ],
      'no such time': ['25:00-26:00', '09:60-17:00', '10:00-49:00', '13pm-5pm', '900-1700', '9.5-17'],
      'dates that are not clear': [
        ...[
          '2019-2023',
          '01.05-30.09',
          '1-15日',
          'Mar 10:00-14:00',
          '24/7; Feb 30 off',
          '24/7; PH -1 day off',
        ],
        ...[
          '24/7; closed from Dec 24',
          '24/7; closed until Jan 5',
          '24/7; Dec 24 onwards closed',
          '24/7; closed from May',
        ],
        ...[
          '24/7; closed Dec 24 for two weeks',
          '24/7; Dec 24 - Epiphany off',
          '24/7; Mar Su[-1]-Oct Su[-1] off',
        ],
      ],
      'a closure that may be for any day': [
        ...['Mon-Fri 9am-5pm; Sat 10am-2pm, closed for repairs', 'Mon-Fri 9am-5pm. Temporarily closed'],
        ...[
          'Daily 9am-5pm; closed Sun and feast days',
          'Daily 9am-5pm; closed till Monday',
          'Daily 9am-5pm; Mon upto Wed closed',
        ],
        ...[
          'Daily 9am-5pm; Sun closed until further notice',
          'Mo-Fr 09:00-17:00; "closed for now"',
          '24/7; Sat Chrismas closed',
        ],
      ],
      'the sun': ['sunrise-sunset', '09:00-dusk'],
      'a remark': ['"By appointment"', '9am-5pm except when it rains', 'Mon-Fri 9am-5pm, or ring the bell'],
      'unclear days': [
        'Mon Fri 9am-5pm',
        'Mon-Mon 9am-5pm',
        'Mo-Fr 10:00-12:00; 14:00-18:00',
        '10:00-18:00 Sat, Sun closed',
        'Mon-Fri 9am-5pm, 10am-2pm Sat, Sun closed',
        'Mon-Fri 9am-5pm, 10am-2pm Sat Sun closed',
        'Mon-Fri 9am-5pm, 6pm-9pm Sat, Sun closed',
        'Closed Mon, Tue, Wed-Fri 9am-5pm',
        '9am-5pm, Mon-Fri, Sat 10am-2pm',
      ],
      'a contradiction': ['Mon 9am-5pm, Mon closed'],
      'two languages': ['Mon-Fri 9am-5pm, Do 9am-8pm'],
      'over 600 words, times and signs': [`${'Mon, '.repeat(300)}Tue 9am-5pm`],
      'over 64 times': [
        range(10, 40)
          .map((minute) => `Mo 09:${minute}-10:${minute}`)
          .join(', '),
      ],
      'lists that multiply': [`${'Mo[1],Mo[2],Mo[3],Mo[4],Mo[5] '.repeat(40)}09:00-17:00`],
      'more than the API would store': [`${' '.repeat(2000)}24/7`],
    }),
  )('are unknown with %s', (_, texts) => {
    expect(texts.filter(parseHours)).toEqual([]);
  });

  test.each([
    ['9-17, Sat 1-5', 'Sa'],
    ['24 hours except Sunday', 'Su'],
    ['Mon-Fri 9am-5pm, Thu 6-9', 'Th'],
    ['Mon-Thu 11am-10pm, Fri-Sat 11am-12', 'Fr-Sa'],
    ['Mon-Thu 11am-10pm, Fri-Sat 11am-2', 'Fr-Sa'],
    ['Mon-Thu 11am-10pm, Fri-Sat 10:00-12:00', 'Fr-Sa'],
    ['Mon-Thu 11am-2am, Sat 11am-4', 'Sa'],
    ['Mon-Thu 11am-3pm, Fri 11am-12', 'Fr'],
    ['Mon-Fri 09.00-05.00 hrs, Sat 24 hours', 'Mo-Fr'],
    ['Mon 11:00-23:00, Tue 5:00-1:00', 'Tu'],
    ['Mo-Fr 9:00-17:00; Sa 9:00-1:00', 'Sa'],
    ['Mon-Fri 9-9, Sat 9-12', 'Sa'],
    ['Sat 10am-2pm; Tue-Fri, Mon closed', 'Tu-Fr'],
  ])('%j leaves only %s unknown', (text, days) => {
    expect(
      describeWeek(text)
        .split('; ')
        .filter((part) => part.includes('?')),
    ).toEqual([`${days} ?00:00-24:00`]);
  });

  test('never throw, whatever pieces are put together', () => {
    const random = seeded(3);
    const pieces = Object.values(WEEKS).flatMap((texts) => texts.flatMap((text) => text.split(/([ ,;-])/)));
    const texts = range(0, 8000).map(() =>
      range(0, 1 + random.below(7))
        .map(() => random.pick(pieces))
        .join(' '),
    );
    expect(texts.filter(parseHours).length).toBeGreaterThan(50);
  });
});
