// Hours as people would list them: by day, with a night under the day on which it begins.
import { type Calendar, dayNumbered, fitOf, isFewDates, isoDateOf, isWeekly, NO, WEEKDAYS } from './days.js';
import { parseHours, parseSpecialHours, rulesOf } from './parse.js';
import {
  CLOSED,
  DAY,
  NO_HOLIDAYS,
  OPEN,
  OPEN_END,
  type Rule,
  stretchesOf,
  UNKNOWN,
  usualWeek,
} from './schedule.js';

/** `day` is 1 for Monday. The minutes count from that day's start. */
export interface OpenPeriod {
  day: number;
  from: number;
  to: number;
  known: boolean;
  openEnd: boolean;
}

export interface ShopDay {
  date: string;
  day: number;
  known: boolean;
  periods: OpenPeriod[];
  rule: 'USUAL' | 'HOLIDAY' | 'SPECIAL';
  holiday: string | undefined;
}

export const MAX_DAYS = 31;
export const MAX_DATED_DAYS = 10;

interface Stretch {
  start: number;
  end: number;
  state: number;
}

const unpacked = (stretches: readonly number[]): Stretch[] =>
  stretches.map((stretch, at) => ({
    start: (stretches[at - 1] ?? 0) >> 2,
    end: stretch >> 2,
    state: stretch & 3,
  }));

/** Their `day` counts from 0 for the first. */
function periodsIn(stretches: readonly Stretch[]): OpenPeriod[] {
  const periods: OpenPeriod[] = [];
  for (let { start, end, state } of stretches.filter((each) => each.state !== CLOSED)) {
    // What lasts under a day belongs to the day on which it begins. Anything longer is cut at each midnight.
    const isShort = end - start < DAY;
    while (start < end) {
      const midnight = start - (start % DAY);
      const to = isShort ? end : Math.min(end, midnight + DAY);
      periods.push({
        day: midnight / DAY,
        from: start - midnight,
        to: to - midnight,
        known: state === OPEN,
        openEnd: state === OPEN_END,
      });
      start = to;
    }
  }
  return periods;
}

/** The usual week, or null if `text` does not give one. */
export function periodsOf(text: string): OpenPeriod[] | null {
  const rules = parseHours(text);
  if (!rules) return null;
  const week = unpacked(usualWeek(rules));
  const isAllDated = rules.every(({ when, spans }) => spans[0]?.state === CLOSED || !when.some(isWeekly));
  if (isAllDated || (week.length === 1 && week[0]?.state === UNKNOWN)) return null;
  // Sunday night goes on into Monday.
  const last = week.at(-1) as Stretch;
  if (week.length > 1 && week[0]?.state === last.state) last.end += week.shift()?.end ?? 0;
  return periodsIn(week)
    .map((period) => ({ ...period, day: (period.day % 7) + 1 }))
    .sort((a, b) => a.day - b.day || a.from - b.from);
}

/** `first` counts days since 1970. The last `specialCount` of the rules are from `specialHours`. */
export function listDays(
  rules: readonly Rule[],
  specialCount: number,
  calendar: Calendar,
  first: number,
  count: number,
): ShopDay[] {
  // The days on either side show whether a stretch is a night or a part of something longer.
  const all = periodsIn(unpacked(stretchesOf(rules, calendar, first - 1, count + 2)));
  return Array.from({ length: count }, (_, ahead) => {
    const day = WEEKDAYS.indexOf(dayNumbered(first + ahead).weekday) + 1;
    const periods = all.filter((period) => period.day === ahead + 1).map((period) => ({ ...period, day }));
    const known = periods.length === 0 || periods.some((period) => period.known || period.openEnd);
    const rule = kindOfRule(rules, specialCount, calendar, first + ahead);
    const holiday = rule === 'HOLIDAY' ? calendar(first + ahead)?.name : undefined;
    return { date: isoDateOf(first + ahead), day, known, periods: known ? periods : [], rule, holiday };
  });
}

function kindOfRule(
  rules: readonly Rule[],
  specialCount: number,
  calendar: Calendar,
  number: number,
): ShopDay['rule'] {
  const day = dayNumbered(number);
  for (let at = rules.length - 1; at >= 0; at--) {
    const { when, replaces } = rules[at] as Rule;
    const fitting = when.filter((each) => fitOf(each, day, calendar) !== NO);
    if (fitting.some(({ holiday }) => holiday !== undefined) && calendar(number)?.name) return 'HOLIDAY';
    if (fitting.some(isFewDates) || (fitting.length > 0 && at >= rules.length - specialCount))
      return 'SPECIAL';
    if (fitting.length > 0 && replaces) break;
  }
  return 'USUAL';
}

/** The first days of the year from `time` for which `text` has a dated rule, or null if it is not understood. */
export function datedDays(text: string, isSpecial: boolean, time: number): ShopDay[] | null {
  const own = isSpecial ? parseSpecialHours(text) : parseHours(text);
  if (!own) return null;
  const rules = isSpecial ? (rulesOf(null, text) as Rule[]) : own;
  const dated = own.flatMap(({ when }) => when).filter((each) => isSpecial || !isWeekly(each));
  const first = Math.floor(time / 60_000 / DAY);
  const days: ShopDay[] = [];
  for (let number = first; number <= first + 366 && days.length < MAX_DATED_DAYS; number++) {
    const day = dayNumbered(number);
    if (dated.some((each) => fitOf(each, day, NO_HOLIDAYS) !== NO))
      days.push(...listDays(rules, isSpecial ? own.length : 0, NO_HOLIDAYS, number, 1));
  }
  return days;
}
