// Writes the lists of periods that APIs give as text.
import { isoDateOf } from '../days.js';
import { DAY, WEEK } from '../schedule.js';
import { DAY_NAMES } from './headers.js';

/** Minutes since Monday 00:00, or since 1970 for a period with a date. A closed date ends where it begins. */
type Period = readonly [from: number, to: number];

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
/** More than a text of hours has room for. */
const MAX_PERIODS = 200;

const at = (value: unknown, key: string): unknown => (value as Record<string, unknown> | null)?.[key];
const twoDigits = (number: number): string => String(number).padStart(2, '0');
export const clock = (minute: number): string =>
  `${twoDigits(Math.floor(minute / 60))}:${twoDigits(minute % 60)}`;

/** Of "0930", "09:30" or an object, in which Google leaves out a part that is 0. NaN if it is none of these. */
function minuteOf(time: unknown): number {
  if (typeof time === 'string') {
    const [, hour, minute] = /^(\d\d?):?(\d\d)(?::\d\d)?$/.exec(time) ?? [];
    return 60 * Number(hour) + Number(minute);
  }
  if (at(time, 'time')) return minuteOf(String(at(time, 'time')));
  return (
    60 * Number(at(time, 'hour') ?? at(time, 'hours') ?? 0) +
    Number(at(time, 'minute') ?? at(time, 'minutes') ?? 0)
  );
}

/** Days since 1970, of "2027-12-24" or an object. */
function dateOf(date: unknown): number {
  const [year, month, day] =
    typeof date === 'string'
      ? date.slice(0, 10).split('-')
      : ['year', 'month', 'day'].map((key) => at(date, key));
  return Date.UTC(Number(year), Number(month) - 1, Number(day)) / 60_000 / DAY;
}

/** Monday is 0, of a name such as "MONDAY" or "https://schema.org/Monday". */
function weekdayOf(name: unknown): number {
  const start = String(name).replace(/.*\//, '').slice(0, 3).toLowerCase();
  const day = DAY_NAMES.findIndex((each) => each.toLowerCase() === start);
  return day < 0 ? Number.NaN : day;
}

const lasting = (from: number, to: number, cycle: number): Period => [from, to > from ? to : to + cycle];

function weeklyPeriods(item: unknown): Period[] {
  const open = at(item, 'open');
  if (open && typeof open === 'object') {
    // The Places API counts from Sunday, and gives no close to a place that never closes.
    const inWeek = (point: unknown): number =>
      ((Number(at(point, 'day') ?? 0) + 6) % 7) * DAY + minuteOf(point);
    return [
      at(item, 'close')
        ? lasting(inWeek(open), inWeek(at(item, 'close')), WEEK)
        : [0, inWeek(open) === 6 * DAY ? WEEK : Number.NaN],
    ];
  }
  const days = [at(item, 'openDay') ?? at(item, 'dayOfWeek') ?? at(item, 'day')].flat().map(weekdayOf);
  return days.map((day) => {
    const [from, to] = timesOf(item);
    const closeDay = at(item, 'closeDay') ? weekdayOf(at(item, 'closeDay')) : day;
    return closeDay === day
      ? [day * DAY + from, day * DAY + to]
      : lasting(day * DAY + from, closeDay * DAY + minuteOf(at(item, 'closeTime')), WEEK);
  });
}

/** To schema.org, 00:00 to 00:00 is closed. */
function timesOf(item: unknown): Period {
  if (at(item, 'closed') === true || at(item, 'isClosed') === true) return [0, 0];
  const [from, to] = [
    at(item, 'openTime') ?? at(item, 'opens') ?? at(item, 'open'),
    at(item, 'closeTime') ?? at(item, 'closes') ?? at(item, 'close'),
  ].map((time) => (time === undefined ? Number.NaN : minuteOf(time))) as [number, number];
  return from === 0 && to === 0 && at(item, 'opens') ? [0, 0] : lasting(from, to, DAY);
}

function datedPeriods(item: unknown): Period[] {
  const first = dateOf(at(item, 'startDate') ?? at(item, 'validFrom'));
  const last = at(item, 'validThrough') ? dateOf(at(item, 'validThrough')) : first;
  const [from, to] = timesOf(item);
  // A season of weekdays has no place in a list of dates.
  if (at(item, 'dayOfWeek') || !(last >= first && last - first < MAX_PERIODS)) return [[Number.NaN, 0]];
  return Array.from({ length: last - first + 1 }, (_, ahead) => [
    (first + ahead) * DAY + from,
    (first + ahead) * DAY + to,
  ]);
}

/** The hours that begin on each day. A period of over a day is cut at each midnight. */
function byDay(periods: readonly Period[]): Map<number, string[]> | undefined {
  const isSound = ([from, to]: Period): boolean =>
    Number.isInteger(from) && Number.isInteger(to) && from >= 0 && to - from <= WEEK;
  if (periods.length > MAX_PERIODS || !periods.every(isSound)) return undefined;
  const days = new Map<number, string[]>();
  for (const [start, end] of periods.toSorted(([a], [b]) => a - b)) {
    let from = start;
    do {
      const day = Math.floor(from / DAY);
      const to = end - start < DAY ? end : Math.min(end, (day + 1) * DAY);
      const closing = to - day * DAY;
      const span =
        to > from ? [`${clock(from % DAY)}-${clock(closing > DAY ? closing - DAY : closing)}`] : [];
      days.set(day, [...(days.get(day) ?? []), ...span]);
      from = to;
    } while (from < end);
  }
  return days;
}

/** In OpenStreetMap's syntax, whose clock leaves no doubt. Closed days come first and commas join the rest, so that no night is cut. */
function textOf(days: Iterable<[name: string, spans: string[]]>): string {
  const rules = [...days].map(([name, spans]) => `${name} ${spans.join(',') || 'off'}`);
  const open = rules.filter((rule) => !rule.endsWith('off')).join(', ');
  return [...rules.filter((rule) => rule.endsWith('off')), ...(open ? [open] : [])].join('; ');
}

function dateName(day: number): string {
  const [year, month, date] = isoDateOf(day).split('-');
  return `${year} ${MONTHS[Number(month) - 1]} ${date}`;
}

/** Undefined if the list has another form. */
export function textOfPeriods(items: readonly unknown[]): string | undefined {
  // Programs that read Google Maps give each day's own text.
  if (items.every((item) => typeof at(item, 'day') === 'string' && typeof at(item, 'hours') === 'string'))
    return items.map((item) => `${at(item, 'day')} ${at(item, 'hours')}`).join('; ');
  const isDated = items.some((item) => at(item, 'startDate') ?? at(item, 'validFrom'));
  const days =
    items.length > MAX_PERIODS ? undefined : byDay(items.flatMap(isDated ? datedPeriods : weeklyPeriods));
  if (!days?.size) return undefined;
  if (isDated) return textOf([...days].map(([day, spans]) => [dateName(day), spans]));
  const week = DAY_NAMES.map((name, day): [string, string[]] => [
    name.slice(0, 2),
    [...(days.get(day + 7) ?? []), ...(days.get(day) ?? [])],
  ]);
  if (week.every(([, spans]) => String(spans) === '00:00-24:00')) return '24/7';
  return textOf(week.filter(([, spans]) => spans.length > 0)) || 'off';
}

/** The Places API lists the periods of the next seven days, and which of those days are special. Null if none is. */
export function textOfSpecialDays(specialDays: unknown, periods: unknown): unknown {
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value.slice(0, MAX_PERIODS) : []);
  const dates = listOf(specialDays).map((day) => dateOf(at(day, 'date')));
  if (dates.length === 0) return null;
  const since1970 = (point: unknown): number => dateOf(at(point, 'date')) * DAY + minuteOf(point);
  const all = listOf(periods).map(
    (item): Period => [since1970(at(item, 'open')), since1970(at(item, 'close'))],
  );
  const days = byDay(all);
  if (!days || !dates.every(Number.isInteger)) return specialDays;
  return textOf(
    dates.map((day) => {
      // A date's rule would otherwise cut the night before.
      const night = all.find(([from, to]) => from < day * DAY && day * DAY < to && to - from < DAY);
      return [
        dateName(day),
        [...(night ? [`00:00-${clock(night[1] % DAY)}`] : []), ...(days.get(day) ?? [])],
      ];
    }),
  );
}
