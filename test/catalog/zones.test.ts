import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { isTimeZone, localMinute, minuteOfWeek } from '../../src/catalog/hours/clock.js';
import { zoneAt } from '../../src/catalog/hours/zones.js';
import { range } from '../support/client.js';
import { seeded } from '../support/random.js';

const require = createRequire(import.meta.url);
const at = (day, hour, minute) => ('MTWRFSU'.indexOf(day) * 24 + hour) * 60 + minute;

describe('the wall clock', () => {
  test.each([
    ['UTC', '2026-01-12T00:00:59.999Z', at('M', 0, 0)],
    ['Europe/Isle_of_Man', '2026-07-05T10:30Z', at('U', 11, 30)],
    ['Asia/Kathmandu', '2026-01-11T18:14Z', at('U', 23, 59)],
    ['Pacific/Kiritimati', '2026-01-11T10:00Z', at('M', 0, 0)],
    ['America/New_York', '2026-03-08T06:59Z', at('U', 1, 59)],
    ['America/New_York', '2026-03-08T07:00Z', at('U', 3, 0)],
    ['America/New_York', '2026-11-01T05:30Z', at('U', 1, 30)],
    ['America/New_York', '2026-11-01T06:30Z', at('U', 1, 30)],
    ['Australia/Lord_Howe', '2026-10-03T15:30Z', at('U', 2, 30)],
    ['America/Coyhaique', '2026-07-01T12:00Z', at('W', 9, 0)],
    ['america/NEW_york', '2026-03-08T07:00Z', at('U', 3, 0)],
    ['US/Eastern', '2100-07-01T12:00Z', at('R', 8, 0)],
    ['Africa/Monrovia', '1960-01-04T12:00Z', at('M', 11, 15)],
    // Node 20.19 has each of these an hour off.
    ['America/Vancouver', '2027-01-15T20:00Z', at('F', 13, 0)],
    ['America/Edmonton', '2027-01-15T20:00Z', at('F', 14, 0)],
    ['America/Winnipeg', '2027-01-15T20:00Z', at('F', 15, 0)],
    ['Africa/Casablanca', '2027-01-15T20:00Z', at('F', 20, 0)],
    ['Etc/GMT+2', '1969-12-31T23:59:30Z', at('W', 21, 59)],
  ])('of %s at %s', (zone, time, minute) => {
    expect(minuteOfWeek(localMinute(zone, Date.parse(time)))).toBe(minute);
  });

  test.each([
    '',
    'Mars/Olympus',
    '+02:00',
    'BST',
    'Europe_Paris',
    'constructor',
    'Asia/\u212Aabul',
    'ist',
    'SystemV/EST5',
    'systemv/pst8pdt',
    'US/Pacific-New',
    'Canada/East-Saskatchewan',
    ' Europe/Paris',
    'x'.repeat(5000),
  ])('is unknown for a name that IANA does not have (%#)', (zone) => {
    expect(localMinute(zone, 0)).toBeUndefined();
    expect(isTimeZone(zone)).toBe(false);
  });

  test("is Node's own in every zone, in years whose rules have long been settled", () => {
    const random = seeded(3);
    for (const timeZone of Intl.supportedValuesOf('timeZone')) {
      const fields = { weekday: 'short', hour: 'numeric', minute: 'numeric', hourCycle: 'h23' };
      const format = new Intl.DateTimeFormat('en-US', { timeZone, ...fields });
      for (const _ of range(0, 10)) {
        const time = Date.UTC(2012, 0) + random.next() * 10 * 365 * 864e5;
        const [day, hour, minute] = format.format(time).split(/\W+/);
        const letter = { Thu: 'R', Sun: 'U' }[day] ?? day[0];
        expect(minuteOfWeek(localMinute(timeZone, time)), timeZone).toBe(
          at(letter, Number(hour), Number(minute)),
        );
      }
    }
  });

  test('is known for every zone on the map', () => {
    const { timezones } = JSON.parse(
      readFileSync('node_modules/geo-tz/data/timezones.geojson.index.json', 'utf8'),
    );
    expect(timezones.length).toBeGreaterThan(400);
    expect(timezones.filter((zone) => !isTimeZone(zone))).toEqual([]);
  });
});

const PLACES = [
  ['Europe/Amsterdam', 52.37, 4.9],
  ['Europe/Isle_of_Man', 54.15, -4.48],
  ['Europe/Vatican', 41.903, 12.453],
  ['Europe/Zurich', 47.56, 7.59],
  ['America/Denver', 31.76, -106.487],
  ['America/Ciudad_Juarez', 31.74, -106.487],
  ['America/Phoenix', 35.87, -110.62],
  ['Asia/Hong_Kong', 22.5, 114.13],
  ['Pacific/Fiji', -19.4, 180],
  ['Pacific/Fiji', -16.8, -180],
];

describe('the zone of a point', () => {
  test.each([
    ...PLACES,
    ['Asia/Shanghai', 43.83, 87.62],
    ['Etc/GMT+2', 30, -35],
    ['Antarctica/McMurdo', -90, 0],
  ])('is %s at %d, %d, both when its tile is read and when it is kept', (zone, latitude, longitude) => {
    expect([zoneAt(latitude, longitude), zoneAt(latitude, longitude)]).toEqual([zone, zone]);
  });

  test("is geo-tz's own near borders and coasts", () => {
    // A second copy of the library, with its own store of tiles.
    delete require.cache[require.resolve('geo-tz/all')];
    const { find } = require('geo-tz/all');
    const random = seeded(7);
    const near = (degrees) => degrees + random.next() - 0.5;
    const points = PLACES.flatMap(([, latitude, longitude]) =>
      range(0, 500).map(() => [near(latitude), ((near(longitude) + 540) % 360) - 180]),
    );
    expect(points.filter((point) => !find(...point).includes(zoneAt(...point)))).toEqual([]);
    expect(new Set(points.map((point) => zoneAt(...point))).size).toBeGreaterThan(12);
  });
});
