// What rules say of a minute. Every answer about hours, the index's too, comes from `stateAt`.
import { bestFit, type Calendar, dayNumbered, isWeekly, NO, type When, YES } from './days.js';

export const DAY = 24 * 60;
export const WEEK = 7 * DAY;
/** The first Monday of 1970, in days. */
export const A_MONDAY = 4;

export const CLOSED = 0;
export const OPEN = 1;
export const UNKNOWN = 2;
/** Unknown, since no closing time is given. */
export const OPEN_END = 3;
export type State = typeof CLOSED | typeof OPEN | typeof UNKNOWN | typeof OPEN_END;

/** Minutes from the start of a day. `to` is not included, and may lie in the next day. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly state: State;
}

export const CLOSED_ALL_DAY: Span = { from: 0, to: DAY, state: CLOSED };
export const OPEN_ALL_DAY: Span = { from: 0, to: DAY, state: OPEN };
export const UNKNOWN_ALL_DAY: Span = { from: 0, to: DAY, state: UNKNOWN };

/** Some days and their hours, laid over the rules before it. A night is what lasts beyond midnight. */
export interface Rule {
  readonly when: When;
  /** Where they overlap, the later one holds. */
  readonly spans: readonly Span[];
  /** It takes the place of the hours that begin on its days. Otherwise it adds to them, or closes some. */
  readonly replaces: boolean;
  /** It also ends the night before at midnight. */
  readonly cutsNightBefore: boolean;
  /** It also takes the place of the night that begins on its days. */
  readonly replacesNight: boolean;
}

function spanAt(spans: readonly Span[], minute: number): State | undefined {
  let found: State | undefined;
  for (const { from, to, state } of spans) if (from <= minute && minute < to) found = state;
  return found;
}

/** A rule that only may apply leaves known what it would not change. */
const changed = (before: State, after: State, fit: number): State =>
  fit === YES || before === after ? after : UNKNOWN;

/** `minute` counts from 1970 on the shop's own clock. */
export function stateAt(rules: readonly Rule[], calendar: Calendar, minute: number): State {
  const number = Math.floor(minute / DAY);
  const [yesterday, today, time] = [dayNumbered(number - 1), dayNumbered(number), minute - number * DAY];
  // By the hours that began yesterday, and by today's own.
  let night: State = CLOSED;
  let own: State = CLOSED;
  for (const { when, spans, replaces, cutsNightBefore, replacesNight } of rules) {
    const fit = bestFit(when, today, calendar);
    if (fit !== NO) {
      const state = spanAt(spans, time);
      own = changed(own, state ?? (replaces ? CLOSED : own), fit);
      if (cutsNightBefore || (state === CLOSED && !replaces)) night = changed(night, CLOSED, fit);
    }
    const late = spanAt(spans, time + DAY);
    if (late === undefined && !(replacesNight && night !== CLOSED)) continue;
    const lateFit = bestFit(when, yesterday, calendar);
    if (lateFit === NO) continue;
    night = changed(night, late ?? (spans[0] === UNKNOWN_ALL_DAY ? UNKNOWN : CLOSED), lateFit);
    if (late === CLOSED) own = changed(own, CLOSED, lateFit);
  }
  return own === CLOSED || night === OPEN ? night : own;
}

/** The minutes of a day at which the state may change, in order. */
export function timesIn(rules: readonly Rule[]): number[] {
  const times = new Set([0]);
  for (const { spans } of rules) for (const { from, to } of spans) times.add(from % DAY).add(to % DAY);
  return [...times].sort((a, b) => a - b);
}

/**
 * The stretches of one state in some days. Each is the minute at which it ends, from the start of the
 * first day, shifted to hold its state in the last two bits.
 */
export function stretchesOf(
  rules: readonly Rule[],
  calendar: Calendar,
  firstDay: number,
  days: number,
): number[] {
  const starts = timesIn(rules);
  const stretches: number[] = [];
  for (let day = 0; day < days; day++) {
    for (const [at, start] of starts.entries()) {
      const state = stateAt(rules, calendar, (firstDay + day) * DAY + start);
      if (stretches.length > 0 && ((stretches.at(-1) as number) & 3) === state) stretches.pop();
      stretches.push(((day * DAY + (starts[at + 1] ?? DAY)) << 2) | state);
    }
  }
  return stretches;
}

export const NO_HOLIDAYS: Calendar = () => undefined;

export const dependsOnDate = (rules: readonly Rule[]): boolean =>
  rules.some(({ when }) => !when.every(isWeekly));

export const dependsOnHolidays = (rules: readonly Rule[]): boolean =>
  rules.some(({ when }) => when.some(({ holiday }) => holiday !== undefined));

/** From Monday 00:00, without the rules for dates and holidays. */
export function usualWeek(rules: readonly Rule[]): number[] {
  const usual = rules.map((rule) => ({ ...rule, when: rule.when.filter(isWeekly) }));
  return stretchesOf(usual, NO_HOLIDAYS, A_MONDAY, 7);
}

/** Searches one week's stretches, which are part of a longer list. */
export function stateInWeek(
  minute: number,
  stretches: ArrayLike<number>,
  start: number,
  end: number,
): number {
  let low = start;
  for (let high = end - 1; low < high; ) {
    const middle = (low + high) >> 1;
    if ((stretches[middle] as number) >> 2 > minute) high = middle;
    else low = middle + 1;
  }
  return (stretches[low] as number) & 3;
}
