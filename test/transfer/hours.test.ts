import { expect, test } from 'vitest';
import { isOpen } from '../../src/catalog/opening.js';
import { read, shopsIn } from './reading.js';

const csv = (cells) => {
  const quoted = (values) => values.map((value) => `"${value}"`).join();
  return `${quoted(['name', ...Object.keys(cells)])}\n${quoted(['Kelp Kiosk', ...Object.values(cells)])}`;
};
const hoursIn = async (content) => {
  const [{ openHours, specialHours, status }] = await shopsIn(content);
  const shop = {
    openHours,
    specialHours,
    status: 'OPERATING',
    timeZone: 'UTC',
    latitude: null,
    country: 'GB',
  };
  // Whatever the importer writes must be understood. This is a Tuesday.
  if (openHours) expect(isOpen(shop, Date.parse('2027-01-05T12:00Z')), openHours).not.toBeNull();
  return { openHours, specialHours, status: status === 'OPERATING' ? undefined : status };
};

test.each([
  [
    'Mon 09:00-17:00; Tue 10:00-18:00',
    { monday_open: '09:00', monday_close: '17:00', tuesday_open: '10:00', tuesday_close: '18:00' },
  ],
  ['Tue 09:00-17:00; Sun closed', { SunOpen: 'Closed', SunClose: '', TueOpen: '900', TueClose: '1700' }],
  [
    'Tue 09:00-17:00',
    { 'Closing time Tuesday': '17:00:00', 'Opening time Tuesday': '0.375', 'Open Wed': '', 'Close Wed': '' },
  ],
  ['Tue 9am-1pm, 2pm-5pm', { TUE_OPEN_1: '9am', TUE_CLOSE_1: '1pm', TUE_OPEN_2: '2pm', TUE_CLOSE_2: '5pm' }],
  [
    'Mon closed; Tue 09:00-17:00',
    {
      mon_from: '09:00',
      mon_to: '17:00',
      mon_closed: 'TRUE',
      tue_from: '09:00',
      tue_to: '17:00',
      tue_closed: 'FALSE',
    },
  ],
  [
    'Mon-Fri 09:00-17:00; weekend 10:00-16:00',
    { 'Mon-Fri open': '09:00', 'Mon-Fri close': '17:00', weekend_open: '10:00', weekend_close: '16:00' },
  ],
  [
    'Mon 09:00; Tue Open 24 hours',
    { mondayopen: '09:00', mondayclose: '', tuesdayopen: 'Open 24 hours', tuesdayclose: '' },
  ],
  ['09:00-17:00', { opening_time: '09:00', closing_time: '17:00' }],
  ['9:00 AM-5:00 PM; closed Sunday', { Opens: '9:00:00 AM', Closes: '5:00 PM', 'Closed on': 'Sunday' }],
  [
    'Mon-Sat 09:00-17:00',
    { 'Days open': 'Mon-Sat', OpenTime: '09:00', CloseTime: '17:00', 'Weekly off': 'None' },
  ],
  ['10:00-18:00; 休息 週一', { 营业时间: '10:00-18:00', 公休日: '週一' }],
  ['montag geschlossen; dienstag 9-18 Uhr', { Montag: '-', Dienstag: '9-18 Uhr' }],
  ['Mon closed; Tue 9-17', { 'Opening hours Monday': 'x', 'Opening hours Tuesday': '9-17' }],
  [undefined, { Start: '2020-01-05', End: '2021-03-04', Open: '12.5', Close: '13' }],
  [undefined, { Monday: '120', Tuesday: '98' }],
])('%j is made of the columns %j', async (openHours, cells) => {
  expect(await hoursIn(csv(cells))).toEqual({ openHours });
});

test.each([
  [
    { 'Special hours': '2027-12-24: 09:00-13:00, 2027-12-25: x' },
    { specialHours: '2027-12-24: 09:00-13:00, 2027-12-25: x' },
  ],
  [
    { Hours: '24/7', 'Holiday hours': 'Closed' },
    { openHours: '24/7', specialHours: 'holiday closed' },
  ],
  [{ 'Holiday hours': 'Dec 25 closed' }, { specialHours: 'Dec 25 closed' }],
  [{ Status: 'Temporarily closed' }, { status: 'TEMPORARILY_CLOSED' }],
  [{ Status: 'Closed - reopens in May' }, { status: 'TEMPORARILY_CLOSED' }],
  [{ 'Store Status': 'Opening soon' }, { status: 'COMING_SOON' }],
  [{ Status: 'Published' }, {}],
  [
    { Status: 'Open', 'Permanently closed': 'no', 'Temporarily closed': 'Yes' },
    { status: 'TEMPORARILY_CLOSED' },
  ],
  [{ business_id: 'a', stars: '4', is_open: '0' }, { status: 'PERMANENTLY_CLOSED' }],
  [{ is_open: '0' }, {}],
])('the columns %j give %j', async (cells, expected) => {
  expect(await hoursIn(csv(cells))).toEqual(expected);
});

const point = (day, hour, date) => ({
  day,
  hour,
  minute: 0,
  date: date && { year: 2027, month: 12, day: date },
});
const named = { name: 'Kelp Kiosk' };

test.each([
  [
    'the Places API',
    {
      id: 'a',
      displayName: { text: 'Kelp Kiosk' },
      businessStatus: 'CLOSED_TEMPORARILY',
      regularOpeningHours: {
        periods: [
          { open: point(0, 20), close: point(1, 1) },
          { open: point(2, 9), close: point(2, 17) },
          { open: point(4, 18), close: point(6, 2) },
        ],
        weekdayDescriptions: ['maanantai: Suljettu'],
      },
      currentOpeningHours: {
        periods: [
          { open: point(4, 18, 23), close: point(5, 2, 24) },
          { open: point(5, 9, 24), close: point(5, 13, 24) },
        ],
        specialDays: [24, 25].map((day) => ({ date: { year: 2027, month: 12, day } })),
      },
    },
    {
      openHours: 'Tu 09:00-17:00, Th 18:00-24:00, Fr 00:00-24:00, Sa 00:00-02:00, Su 20:00-01:00',
      specialHours: '2027 Dec 25 off; 2027 Dec 24 00:00-02:00,09:00-13:00',
      status: 'TEMPORARILY_CLOSED',
    },
  ],
  [
    'the older Places API',
    {
      ...named,
      business_status: 'CLOSED_TEMPORARILY',
      permanently_closed: true,
      opening_hours: { open_now: true, periods: [{ open: { day: 0, time: '0000' } }] },
      current_opening_hours: {
        periods: [
          { open: { date: '2027-12-24', time: '0900' }, close: { date: '2027-12-24', time: '1300' } },
        ],
        special_days: [{ date: '2027-12-24', exceptional_hours: true }],
      },
    },
    { openHours: '24/7', specialHours: '2027 Dec 24 09:00-13:00', status: 'TEMPORARILY_CLOSED' },
  ],
  [
    'Places without periods',
    {
      ...named,
      business_status: 'OPERATIONAL',
      opening_hours: { weekday_text: ['Monday: Closed', 'Tuesday: 9:00 AM – 5:00 PM'] },
    },
    { openHours: 'Monday: Closed, Tuesday: 9:00 AM – 5:00 PM' },
  ],
  [
    'the Business Profile API',
    {
      title: 'Kelp Kiosk',
      openInfo: { status: 'CLOSED_PERMANENTLY' },
      regularHours: {
        periods: [
          { openDay: 'TUESDAY', openTime: {}, closeDay: 'TUESDAY', closeTime: { hours: 17, minutes: 30 } },
        ],
      },
      specialHours: { specialHourPeriods: [{ startDate: { year: 2027, month: 12, day: 25 }, closed: true }] },
    },
    { openHours: 'Tu 00:00-17:30', specialHours: '2027 Dec 25 off', status: 'PERMANENTLY_CLOSED' },
  ],
  [
    'schema.org',
    {
      ...named,
      openingHoursSpecification: [
        { dayOfWeek: ['https://schema.org/Monday', 'Tuesday'], opens: '09:00', closes: '01:00' },
      ],
    },
    { openHours: 'Mo 09:00-01:00, Tu 09:00-01:00' },
  ],
  [
    'a list of days',
    {
      ...named,
      permanentlyClosed: true,
      temporarilyClosed: false,
      openingHours: [{ day: 'Tuesday', hours: '9 AM to 5 PM' }],
    },
    { openHours: 'Tuesday 9 AM to 5 PM', status: 'PERMANENTLY_CLOSED' },
  ],
  [
    "Yelp's data",
    { ...named, hours: { Tuesday: '9:0-17:0', Monday: '0:0-0:0' } },
    { openHours: 'Mon 0:0-0:0; Tue 9:0-17:0' },
  ],
  [
    'nested times',
    { ...named, opening_hours: { Tuesday: { close: '17:00', open: '08:00' } } },
    { openHours: 'Tue 08:00-17:00' },
  ],
])('hours are read from %s', async (_, record, expected) => {
  expect(await hoursIn([record])).toEqual(expected);
});

test('periods of another form, and a status that is none, are kept and reported', async () => {
  const hours = [{ open: null, start: 'dawn' }];
  const { shops, said } = await read([{ ...named, hours, business_status: 'Haunted' }]);
  expect(shops).toMatchObject([{ attributes: { hours, business_status: 'Haunted' }, status: 'OPERATING' }]);
  expect(said.join()).toMatch(/is not text.*must be one of/);
});
