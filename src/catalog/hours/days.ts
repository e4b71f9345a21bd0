// The days that a rule is for.

/** Bit 0 is Monday. */
export type Days = number;
export const EVERY_DAY: Days = 0b1111111;
export const WEEKDAYS: readonly Days[] = [1, 2, 4, 8, 16, 32, 64];
export const countOf = (days: Days): number => WEEKDAYS.filter((day) => days & day).length;
export const isOneDay = (days: Days): boolean => WEEKDAYS.includes(days);

/** What rules ask of a date. */
export interface Day {
  /** Days since 1970. */
  readonly number: number;
  readonly weekday: Days;
  /** Such as 20271224. */
  readonly date: number;
  readonly nth: number;
  readonly afterEaster: number;
}

/** 20271224 for one date, 1224 for that of every year, or from -99 to 99 for days after Easter Sunday. */
export type Bound = number;

/** The days that meet all of these. */
export interface Choice {
  readonly days: Days;
  /** Which of a month's Saturdays, say, as bits from `nthBit`. 0 for all. */
  readonly nth: number;
  /** Both ends count. A range may wrap around the new year. */
  readonly dates: readonly [from: Bound, to: Bound] | undefined;
  /** Only public holidays whose English name has this in it. */
  readonly holiday: string | undefined;
  /** Some of these days are meant, as with school holidays, but which is not known. */
  readonly isDoubtful: boolean;
}

/** The days that meet any of these. */
export type When = readonly Choice[];

export interface Holiday {
  readonly name: string | undefined;
  /** False if it is kept in only a part of the land, or for a part of the day. */
  readonly isCertain: boolean;
}

export type Calendar = (day: number) => Holiday | undefined;

export const NO = 0;
export const MAYBE = 1;
export const YES = 2;

export function choice(parts: Partial<Choice>): Choice {
  const { days = EVERY_DAY, nth = 0, dates, holiday, isDoubtful = false } = parts;
  return { days, nth, dates, holiday, isDoubtful };
}

/** Most rules have one of these, and the index may keep many rules. */
const WEEKLY: readonly When[] = Array.from({ length: EVERY_DAY + 1 }, (_, days) => [choice({ days })]);
export const weekly = (days: Days): When => WEEKLY[days] as When;
export const doubtful = (when: When): When => when.map((each) => choice({ ...each, isDoubtful: true }));

/** 1 is the first of a month, and -1 the last. */
export const nthBit = (nth: number): number => 1 << (nth > 0 ? nth - 1 : 4 - nth);

export const isWeekly = ({ nth, dates, holiday }: Choice): boolean => !nth && !dates && holiday === undefined;

export const weekdaysIn = (when: When): Days =>
  when.reduce((days, each) => (isWeekly(each) ? days | each.days : days), 0);

/** Lists that narrow each other multiply. */
export const MAX_CHOICES = 400;

/** The days that are in both, or undefined if that cannot be said or there are none. */
export function both(some: When, others: When): When | undefined {
  if (some.length * others.length > MAX_CHOICES) return undefined;
  if (some.some(({ dates }) => dates) && others.some(({ dates }) => dates)) return undefined;
  const all = some.flatMap((a) =>
    others.map((b) =>
      choice({
        days: a.days & b.days,
        nth: a.nth || b.nth,
        dates: a.dates ?? b.dates,
        holiday: a.holiday ?? b.holiday,
        isDoubtful: a.isDoubtful || b.isDoubtful,
      }),
    ),
  );
  return all.some(({ days }) => days) ? all.filter(({ days }) => days) : undefined;
}

const DAY_MS = 86_400_000;
const isOfEaster = (bound: Bound): boolean => bound < 100;
const hasYear = (bound: Bound): boolean => bound > 9999;

/** In days, and rough: months have 31, and Easter is on the 8th of April. */
function placeOf(bound: Bound): number {
  if (isOfEaster(bound)) return placeOf(408) + bound;
  return 372 * Math.floor(bound / 10_000) + 31 * (Math.floor(bound / 100) % 100) + (bound % 100);
}

/** Roughly, in days. */
export function lengthOf({ dates }: Choice): number {
  if (!dates) return Number.POSITIVE_INFINITY;
  const length = placeOf(dates[1]) - placeOf(dates[0]) + 1;
  return length > 0 ? length : length + 372;
}

/** Roughly, and in any year. */
export function startsWithin({ dates }: Choice, other: Choice): boolean {
  if (!dates || !other.dates) return false;
  return (((placeOf(dates[0]) - placeOf(other.dates[0])) % 372) + 372) % 372 < lengthOf(other);
}

export const isSeason = (each: Choice): boolean => each.dates !== undefined && lengthOf(each) >= 28;
export const isFewDates = (each: Choice): boolean => lengthOf(each) < 28;

function isWithin([from, to]: readonly [Bound, Bound], day: Day): boolean {
  if (hasYear(from)) return from <= day.date && day.date <= to;
  const hasBegun = from <= (isOfEaster(from) ? day.afterEaster : day.date % 10_000);
  const lasts = to >= (isOfEaster(to) ? day.afterEaster : day.date % 10_000);
  return placeOf(from) <= placeOf(to) ? hasBegun && lasts : hasBegun || lasts;
}

export function fitOf(each: Choice, day: Day, calendar: Calendar): number {
  if (!(each.days & day.weekday) || (each.nth && !(each.nth & day.nth))) return NO;
  if (each.dates && !isWithin(each.dates, day)) return NO;
  if (each.holiday !== undefined) {
    const holiday = calendar(day.number);
    if (!holiday || holiday.name?.includes(each.holiday) === false) return NO;
    if (!holiday.isCertain) return MAYBE;
  }
  return each.isDoubtful ? MAYBE : YES;
}

export function bestFit(when: When, day: Day, calendar: Calendar): number {
  let best = NO;
  for (const each of when) best = Math.max(best, fitOf(each, day, calendar));
  return best;
}

/** Western Easter Sunday as a day of March, by Gauss's rule in Lichtenberg's form. */
function easterInMarch(year: number): number {
  const century = Math.floor(year / 100);
  const skipped = Math.floor((3 * century + 3) / 4);
  const seed = (19 * (year % 19) + 15 + skipped - Math.floor((8 * century + 13) / 25)) % 30;
  const fullMoon = 21 + seed - Math.floor((seed + Math.floor((year % 19) / 11)) / 29);
  const firstSunday = 7 - ((year + Math.floor(year / 4) + 2 - skipped) % 7);
  return fullMoon + 7 - ((fullMoon - firstSunday) % 7);
}

/** Requests ask about the same few days. */
const recent: (Day | undefined)[] = new Array(64);

export function dayNumbered(number: number): Day {
  const known = recent[number & 63];
  if (known?.number === number) return known;
  const time = new Date(number * DAY_MS);
  const [year, month, day] = [time.getUTCFullYear(), time.getUTCMonth() + 1, time.getUTCDate()];
  const daysLeft = new Date(Date.UTC(year, month, 0)).getUTCDate() - day;
  const made = {
    number,
    weekday: 1 << ((time.getUTCDay() + 6) % 7),
    date: year * 10_000 + month * 100 + day,
    nth: nthBit(Math.ceil(day / 7)) | nthBit(-1 - Math.floor(daysLeft / 7)),
    afterEaster: number - Date.UTC(year, 2, easterInMarch(year)) / DAY_MS,
  };
  recent[number & 63] = made;
  return made;
}

/** Such as 2027-12-24. */
export const isoDateOf = (number: number): string =>
  new Date(number * DAY_MS).toISOString().replace(/T.*/, '');
