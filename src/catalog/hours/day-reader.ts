// Reads the days of a rule. Each function gives undefined at what it does not understand.
import type { Cursor } from './cursor.js';
import { FIRST_DATE, LAST_DATE } from './dates.js';
import {
  both,
  choice,
  type Days,
  doubtful,
  EVERY_DAY,
  isFewDates,
  isOneDay,
  isSeason,
  isWeekly,
  type When,
  weekdaysIn,
  weekly,
} from './days.js';
import { isWhen, type Token } from './tokens.js';

const dayAfter = (day: Days): Days => (day << 1) % EVERY_DAY;
const isPlain = (when: When): boolean => when.every((each) => isWeekly(each) && !each.isDoubtful);
const isHolidays = (token: Token | undefined): boolean =>
  isWhen(token) && token.some(({ holiday }) => holiday === '');
/** "Apr-Oct" or "summer". */
export const isPartOfYear = (token: Token | undefined): token is When =>
  isWhen(token) && token.every((each) => (each.isDoubtful ? isWeekly(each) : isSeason(each)));

/** Lists narrow each other, as in "Apr-Oct Sa,Su". It reads no further than `end`. */
export function readDays(cursor: Cursor, end: number = cursor.tokens.length): When | undefined {
  const mayBeHeading = !cursor.isTagged && cursor.is(-1, 'stop', 'comma', undefined);
  let when = readList(cursor, end);
  while (when && cursor.at < end) {
    const isHeading = mayBeHeading && isPartOfYear(when) && cursor.isAtDays(1) && cursor.take('stop');
    if (!isHeading && isSeasonBesideWeekdays(cursor)) cursor.take('comma');
    if (!cursor.isAtDays()) break;
    const more = readList(cursor, end);
    // "Mon Fri" may be a range that lost its dash.
    when = more && !(isPlain(when) && isPlain(more)) ? both(when, more) : undefined;
  }
  return when;
}

/** At the comma of "Apr-Oct, Mon-Fri" or "Mon-Fri, Apr-Oct", unless that list is closed. */
function isSeasonBesideWeekdays(cursor: Cursor): boolean {
  if (cursor.isTagged || !cursor.is(0, 'comma')) return false;
  const [before, after] = [cursor.peek(-1), cursor.peek(1)];
  if (!(typeof before === 'number' ? isPartOfYear(after) : typeof after === 'number' && isPartOfYear(before)))
    return false;
  const isClosedAt = (step: number): boolean => {
    let ahead = step;
    while (cursor.isAtDays(ahead) || cursor.is(ahead, 'to', 'and')) ahead += step;
    return cursor.is(ahead, 'closed');
  };
  return !isClosedAt(1) && !isClosedAt(-1);
}

function readList(cursor: Cursor, end: number): When | undefined {
  let last = readItem(cursor);
  let when = last;
  while (when && last && cursor.at < end && !isSeasonBesideWeekdays(cursor)) {
    const [before, next] = [cursor.peek(-1), cursor.peek()];
    // "Sat Sun" and "土日祝" are lists.
    const continues =
      !cursor.isTagged &&
      (typeof before === 'number'
        ? next === dayAfter(before) || isHolidays(next)
        : isHolidays(before) && (typeof next === 'number' || isHolidays(next)));
    if (!continues && !(cursor.isAtDays(1) && cursor.take('comma', 'and'))) break;
    const more = readItem(cursor);
    if (!more) return undefined;
    if (cursor.isTagged) when = [...when, ...more];
    else if (next === 'comma' && isPlain(last) && isOneDay(weekdaysIn(last)) && more.every(isFewDates)) {
      // "Friday, Dec 24" may be one day or two.
      const hasYear = (more[0]?.dates?.[0] ?? 0) > FIRST_DATE;
      when = [...when.slice(0, -1), ...(hasYear ? [] : doubtful(last)), ...more];
    } else if (last[0]?.nth && isPlain(more)) {
      // So may "first Saturday and Sunday" be every Sunday or one.
      when = [...when, ...doubtful(more)];
    } else when = [...when, ...more];
    last = more;
  }
  return when && isPlain(when) ? weekly(weekdaysIn(when)) : when;
}

function readItem(cursor: Cursor): When | undefined {
  if (!cursor.isAtDays()) return undefined;
  const isSince = cursor.take('since');
  const first = cursor.tokens[cursor.at++] as Days | When;
  if (isWhen(first)) {
    const [from, to] = first[0]?.dates ?? [];
    const isOpenEnded = (from !== undefined && cursor.take('onward')) || (isSince && from === to);
    // With no year it is not known when "from Dec 24" ends, nor when "from May" does.
    if (isSince && !isOpenEnded && isOneMonth(from, to)) return undefined;
    if (!isOpenEnded) return first;
    return first.length === 1 && (from as number) > FIRST_DATE
      ? [choice({ ...first[0], dates: [from as number, LAST_DATE] })]
      : undefined;
  }
  if (!(typeof cursor.peek(1) === 'number' && cursor.take('to'))) return weekly(first);
  const last = cursor.tokens[cursor.at++] as Days;
  // People write "Monday to Monday" for the whole week.
  if (!isOneDay(first) || !isOneDay(last) || first === last) return undefined;
  let days = last;
  for (let day = first; day !== last; day = dayAfter(day)) days |= day;
  return weekly(days);
}

function isOneMonth(from: number = 0, to: number = 0): boolean {
  return from % 100 === 1 && to - from >= 28 && to - from <= 30;
}

/** The days of a rule that is not understood, which ends before `end`. Undefined unless they are clear. */
export function readDaysNamed(cursor: Cursor, end: number): When | undefined {
  const named: When[] = [];
  let hasHours = false;
  cursor.take('closed');
  if (!cursor.isAtDays()) return undefined;
  while (cursor.at < end) {
    if (!cursor.isAtDays()) {
      if (cursor.is(0, 'closed', 'except') && !isTiedToItsRule(cursor, end)) return undefined;
      hasHours ||= cursor.isAtHours() || cursor.is(0, 'except');
      cursor.at++;
      continue;
    }
    // "Mon upto Fri" and "closed till Monday" mean more days than they name.
    if (named.length > 0 && (!hasHours || cursor.is(-1, 'to'))) return undefined;
    const followsOther = cursor.is(-1, 'other');
    const when = readDays(cursor, end);
    if (!when) return undefined;
    const isDated = !when.every(isWeekly);
    // So do "Sun and feast days", "PH -1 day" and "beyond Dec 24".
    const goesOn = cursor.at < end && cursor.is(0, 'to', 'and', 'comma', 'onward');
    if (goesOn && !cursor.is(1, 'unsaid') && (isDated || !cursor.isAtHours(1))) return undefined;
    if (isDated && followsOther) return undefined;
    // A second list may only narrow the first, as in "Sun 10-4 in summer".
    if (named.length === 0 || !isPartOfYear(when) || cursor.tokens.slice(0, end).includes('closed'))
      named.push(when);
    hasHours = false;
  }
  return named.flat();
}

/** The "closed" of "Sat 10-2, closed for repairs" may be meant for every day. */
function isTiedToItsRule(cursor: Cursor, end: number): boolean {
  if (cursor.isAtDays(1) || cursor.isAtTime(1)) return true;
  if (cursor.is(0, 'except') || cursor.is(1, 'to')) return false;
  const isLast = cursor.at + 1 >= end || cursor.is(1, 'remark');
  return (
    cursor.isAtDays(-1) ||
    cursor.is(-1, 'morning', 'afternoon', 'evening') ||
    (isLast && !cursor.is(-1, 'other', 'comma'))
  );
}
