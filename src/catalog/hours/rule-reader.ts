import { Cursor } from './cursor.js';
import { isPartOfYear, readDays, readDaysNamed } from './day-reader.js';
import { both, countOf, EVERY_DAY, isOneDay, isWeekly, type When, weekdaysIn, weekly } from './days.js';
import { CLOSED, CLOSED_ALL_DAY, OPEN_ALL_DAY, type Span, UNKNOWN_ALL_DAY } from './schedule.js';
import { SpanReader } from './span-reader.js';
import type { Clues } from './times.js';
import type { Token } from './tokens.js';

/** A rule as it stands in a text, such as "Mo-Fr 09:00-12:00,14:00-18:00" or "closed on Sundays". */
export interface Statement {
  readonly when: When;
  /** They are all closed, or none is. */
  readonly spans: readonly Span[];
  /** A comma joined it to the one before. */
  readonly isAdditional: boolean;
}

export const closes = ({ spans }: Pick<Statement, 'spans'>): boolean => spans[0]?.state === CLOSED;
export const isUnknown = ({ spans }: Pick<Statement, 'spans'>): boolean => spans[0] === UNKNOWN_ALL_DAY;

type Part = [when: When, spans: readonly Span[]];

const DAILY = weekly(EVERY_DAY);

/**
 * Reads tokens as statements. Each method gives undefined at what it does not understand. In
 * OpenStreetMap's grammar, days come first and every rule ends in a separator.
 */
export class RuleReader {
  private readonly cursor: Cursor;
  private readonly spans: SpanReader;
  private readonly read: Statement[] = [];
  private previousWhen: When | undefined;

  constructor(tokens: readonly Token[], isTagged: boolean, clues: Clues) {
    this.cursor = new Cursor(tokens, isTagged);
    this.spans = new SpanReader(this.cursor, clues);
  }

  /** If `isLenient`, a clause that is not understood makes its days unknown, where those are clear. */
  statements(isLenient: boolean): Statement[] | undefined {
    const { cursor, read } = this;
    let isAdditional = false;
    while (cursor.at < cursor.tokens.length) {
      const start = cursor.at;
      let parts = this.clause();
      if (!parts && isLenient) {
        cursor.at = start;
        const when = readDaysNamed(cursor, this.endOfClause());
        parts = when && [[when, [UNKNOWN_ALL_DAY]]];
      }
      if (!parts) return undefined;
      for (const [when, spans] of parts) read.push({ when, spans, isAdditional });
      isAdditional = cursor.take('comma', 'and');
      while (cursor.take('stop')) isAdditional = false;
    }
    return read;
  }

  /** The rules up to a separator. They stand or fall together, since one that fails may belong to the one before. */
  private clause(): Part[] | undefined {
    const { cursor } = this;
    const parts: Part[] = [];
    do {
      if (!cursor.isTagged && parts.length > 0 && cursor.isAtDays(1)) cursor.take('to');
      const isFirst = this.read.length + parts.length === 0;
      const rule = cursor.isAtDays() ? this.daysFirst() : this.hoursFirst(isFirst);
      const last = rule?.pop();
      const remaining = last && this.withoutExceptedDays(last);
      if (!rule || !remaining) return undefined;
      parts.push(...rule, ...remaining);
      if (cursor.is(0, 'comma', 'and', 'stop', undefined)) return parts;
    } while (!cursor.isTagged);
    return undefined;
  }

  /** At the next stop, or at a comma between something else and days. */
  private endOfClause(): number {
    const { cursor } = this;
    let ahead = 1;
    for (; !cursor.is(ahead, 'stop', undefined); ahead++) {
      if (!cursor.is(ahead, 'comma')) continue;
      if (cursor.is(ahead + 1, 'closed') ? cursor.isAtDays(ahead + 2) : cursor.isAtDays(ahead + 1))
        if (!cursor.isAtDays(ahead - 1) || cursor.is(ahead + 1, 'closed')) break;
    }
    return cursor.at + ahead;
  }

  private daysFirst(): Part[] | undefined {
    const { cursor } = this;
    const start = cursor.at;
    let when = readDays(cursor);
    const end = cursor.at;
    const excepted = cursor.take('except') ? readDays(cursor) : [];
    if (!when || !excepted) return undefined;
    if (when !== this.previousWhen) this.spans.previousEnd = 0;
    this.previousWhen = when;
    // In "Tue-Sun, closed Mon" the first days have no times.
    if (!cursor.isTagged && cursor.take('to', 'comma', 'and', 'stop') && cursor.is(0, 'closed'))
      if (cursor.isAtDays(1) && !cursor.is(-1, 'to')) return undefined;
    const spans = this.spans.hours();
    if (!spans) return undefined;
    if (spans[0] === CLOSED_ALL_DAY && excepted.length === 0) return this.closedList(when, start, end);

    // In "Mon-Fri 9am-1pm, 2pm-5pm Sat, Sun closed", the second hours may be Saturday's.
    const [commas, afterDays] = this.daysAhead();
    if (this.spans.hadComma && cursor.isAtDays() && commas.length > 0 && cursor.is(afterDays, 'closed'))
      return undefined;
    const next = cursor.peek();
    const endsRule = commas.length === 0 || isPartOfYear(cursor.tokens.at(-1));
    if (!cursor.isTagged && cursor.is(1, 'comma', 'stop', undefined) && endsRule) {
      // "Mon-Fri 9am-5pm (Apr-Oct)", or "每天 10:00-18:00 全年無休".
      if (isPartOfYear(next)) when = both(when, next);
      if (isPartOfYear(next) || (next === EVERY_DAY && when === DAILY)) cursor.at++;
    }
    return when && (excepted.length > 0 ? without([when, spans], excepted) : [[when, spans]]);
  }

  /** "Tue-Sun, Mon closed" closes Monday, and may only name the others. "Mon-Fri 9am-5pm; Sat, Sun closed" closes both. */
  private closedList(when: When, start: number, end: number): Part[] | undefined {
    const { cursor } = this;
    const { tokens } = cursor;
    const closed: Part[] = [[when, [CLOSED_ALL_DAY]]];
    const hasTimes = tokens.some((token, at) => cursor.isAtTime(at - cursor.at) || token === 'allDay');
    const comma = tokens.lastIndexOf('comma', end - 1);
    const firstEnd = start + (tokens[start + 1] === 'to' ? 3 : 1);
    const parting = comma > start ? comma : !hasTimes && firstEnd > start + 1 ? firstEnd : end;
    if (parting === end || !when.every(isWeekly)) return closed;

    const afterRule = cursor.at;
    cursor.at = start;
    const first = readDays(cursor, parting);
    cursor.take('comma', 'and');
    const last = readDays(cursor);
    cursor.at = afterRule;
    if (!first || !last) return undefined;
    const isLongRange = parting === firstEnd && countOf(weekdaysIn(first)) > 2;
    if (hasTimes && (cursor.isTagged || !isLongRange)) return closed;
    return [
      [first, [UNKNOWN_ALL_DAY]],
      [last, [CLOSED_ALL_DAY]],
    ];
  }

  private hoursFirst(isFirst: boolean): Part[] | undefined {
    const { cursor } = this;
    const followsClosure = cursor.is(-1, 'stop') || (cursor.is(-1, 'comma') && cursor.is(-2, 'closed'));
    // Hours with no days are for every day, but after another rule they could be for its days.
    const mayBeDaily = isFirst || (followsClosure && this.read.every(closes) && !cursor.is(0, 'closed'));
    [this.previousWhen, this.spans.previousEnd] = [undefined, 0];
    const spans = this.spans.hours();
    if (!spans) return undefined;
    const closesSomeHours = spans[0] !== CLOSED_ALL_DAY && closes({ spans });
    if (cursor.isTagged) return isFirst || closesSomeHours ? [[DAILY, spans]] : undefined;

    const [[comma, secondComma], afterDays] = this.daysAhead();
    // "Closed Mon, Tue, Wed-Fri 9am-5pm" can be parted in two places.
    if (secondComma !== undefined) return undefined;
    if (comma !== cursor.at && cursor.isAtDays(1)) cursor.take('comma', 'and');
    // In "10:30-19:30 (Thu closed)" the days are those of the next rule.
    const areDaysClosed =
      comma === undefined && cursor.is(afterDays, 'closed') && !cursor.isAtDays(afterDays + 1);
    if (!cursor.isAtDays() || areDaysClosed) return mayBeDaily ? [[DAILY, spans]] : undefined;

    const when = readDays(cursor, comma);
    if (!when) return undefined;
    // "定休日：無休" says that there is no closing day.
    if (spans[0] === CLOSED_ALL_DAY) return when === DAILY ? undefined : [[when, spans]];
    // "9am-5pm Sat, Sun closed" may close the whole weekend, and "9am-5pm Dec 25, Dec 26 closed" both days.
    const mayBeClosed = isFirst && comma !== undefined && (isOneDay(weekdaysIn(when)) || !weekdaysIn(when));
    return mayBeClosed && !isPartOfYear(when) ? undefined : [[when, spans]];
  }

  /**
   * Where the days ahead could be parted between this rule and the next, which is nowhere unless hours
   * follow them, and how many tokens they take.
   */
  private daysAhead(): [commas: number[], length: number] {
    const { cursor } = this;
    const commas: number[] = [];
    let ahead = 0;
    for (; cursor.isAtDays(ahead) || cursor.isAtDays(ahead + 1); ahead++) {
      if (cursor.is(ahead, 'comma') || (cursor.is(ahead, 'and') && ahead === 0))
        commas.push(cursor.at + ahead);
      else if (!cursor.isAtDays(ahead) && !cursor.is(ahead, 'and', 'to')) break;
    }
    return [cursor.isAtHours(ahead) ? commas : [], ahead];
  }

  /** Reads any "except Sunday" after a rule. */
  private withoutExceptedDays(part: Part): Part[] | undefined {
    const { cursor } = this;
    if (cursor.is(1, 'except')) cursor.take('comma');
    if (!cursor.take('except')) return [part];
    if (this.daysAhead()[0].length > 0) return undefined;
    const start = cursor.at;
    const excepted = readDays(cursor);
    if (!excepted) return undefined;
    // In "except Sunday 10am-2pm" the days also start the next rule.
    if (cursor.isAtHours()) {
      cursor.at = start;
      return without(part, excepted)?.slice(0, 1);
    }
    // "24 hours except Sunday" may only have shorter hours then.
    return without(part, excepted, part[1][0] === OPEN_ALL_DAY);
  }
}

/** Undefined unless the excepted days are some of the others. What is not closed has no known hours. */
function without([when, spans]: Part, excepted: When, mayBeOpen: boolean = false): Part[] | undefined {
  const isWeekday = (each: When[number]): boolean => isWeekly(each) && !each.isDoubtful;
  const weekdays = weekdaysIn(excepted.filter(isWeekday));
  const dated = excepted.filter((each) => !isWeekday(each));
  const days = when.reduce((all, each) => all | each.days, 0);
  if ((days & weekdays) !== weekdays || (closes({ spans }) && when === DAILY)) return undefined;
  const remaining = both(when, weekly(EVERY_DAY & ~weekdays));
  const datesLeftOut = remaining && dated.length > 0 ? (both(remaining, dated) ?? dated) : [];
  if (!remaining) return undefined;
  const isUnsaid = mayBeOpen || closes({ spans });
  const leftOut = isUnsaid ? [...(both(when, weekly(weekdays)) ?? []), ...datesLeftOut] : datesLeftOut;
  const parts: Part[] = [[remaining, spans]];
  return leftOut.length > 0 ? [...parts, [leftOut, [isUnsaid ? UNKNOWN_ALL_DAY : CLOSED_ALL_DAY]]] : parts;
}
