import { type Days, EVERY_DAY, type Meaning } from './dialects.js';
import { type Minutes, showsFullClock, type Time, taggedMinutes, writtenMinutes } from './times.js';
import type { Token } from './tokens.js';
import { CLOSED, DAY, OPEN, type Span, UNKNOWN } from './weekly-hours.js';

/** Some days and their hours, such as "Mo-Fr 09:00-12:00,14:00-18:00" or "closed on Sundays". */
export interface Rule {
  readonly days: Days;
  /** They are all closed, or none is. */
  readonly spans: readonly Span[];
  /** A comma joined it to the rule before. */
  readonly isAdditional: boolean;
}

const CLOSED_ALL_DAY: Span = { from: 0, to: DAY, state: CLOSED };
const OPEN_ALL_DAY: Span = { from: 0, to: DAY, state: OPEN };
const NOON: Time = { hour: 12, minute: 0, half: 'pm', hasTwoDigits: true, hasColon: false };
const END_OF_DAY: Time = { hour: 24, minute: 0, half: undefined, hasTwoDigits: true, hasColon: true };

/** With no closing time, nothing is known until 06:00 the next day, or for 10 hours if that is longer. */
const openEnded = (from: number): Span => ({
  from,
  to: Math.max(DAY + 6 * 60, from + 10 * 60),
  state: UNKNOWN,
});

const isOneDay = (days: Days): boolean => days > 0 && (days & (days - 1)) === 0;
const dayAfter = (day: Days): Days => (day << 1) % EVERY_DAY;

/**
 * Reads tokens as rules. Each method gives undefined at what it does not understand. `isTagged` holds the
 * text to OpenStreetMap's grammar, where days come first and every rule ends in a separator.
 */
export class RuleReader {
  private at = 0;
  private readonly usesFullClock: boolean;

  constructor(
    private readonly tokens: readonly Token[],
    private readonly isTagged: boolean,
  ) {
    this.usesFullClock =
      !tokens.includes('am') &&
      !tokens.includes('pm') &&
      tokens.some((token) => token === 'hourUnit' || (typeof token === 'object' && showsFullClock(token)));
  }

  rules(): Rule[] | undefined {
    const rules: Rule[] = [];
    let isAdditional = false;
    while (this.at < this.tokens.length) {
      const rule = this.isAtDays() ? this.daysFirst() : this.hoursFirst(rules.length === 0);
      if (!rule) return undefined;
      rules.push({ days: rule[0], spans: rule[1], isAdditional });

      const end = this.at;
      isAdditional = this.take('and');
      if (!this.isTagged && this.isAtDays(1)) this.take('to');
      while (this.take('stop')) isAdditional = false;
      if (this.isTagged && this.at === end && end < this.tokens.length) return undefined;
    }
    return rules;
  }

  private daysFirst(): [Days, Span[]] | undefined {
    const days = this.days();
    if (!this.isTagged) this.take('to', 'and', 'stop');
    const spans = this.hours();
    return days === undefined || !spans ? undefined : [days, spans];
  }

  /** Hours with no days are for every day, but after another rule they could be for its days. */
  private hoursFirst(isFirstRule: boolean): [Days, Span[]] | undefined {
    const spans = this.hours();
    if (!spans) return undefined;
    const days = this.isTagged ? undefined : this.daysAfterHours();
    return days === undefined && !isFirstRule ? undefined : [days ?? EVERY_DAY, spans];
  }

  /** It takes nothing if the days belong to the next rule, as in "9am-5pm, Sun 10am-4pm". */
  private daysAfterHours(): Days | undefined {
    const start = this.at;
    const followsComma = this.take('and');
    const listStart = this.at;
    const days = this.days();
    if (days !== undefined && !this.isAtHours()) return days;

    // "Closed Mon, Tue-Sun 9am-5pm" can be parted in only one place.
    const commas = this.tokens.slice(listStart, this.at).filter((token) => token === 'and').length;
    if (days !== undefined && !followsComma && commas === 0) return days;
    this.at = start;
    return !followsComma && commas === 1 ? this.dayRange() : undefined;
  }

  private days(): Days | undefined {
    let days = this.dayRange();
    while (days !== undefined) {
      const [last, next] = [this.tokens[this.at - 1] as Days, this.tokens[this.at]];
      // "Sat Sun" is a list, but "Mon Fri" may be a range that lost its dash.
      const continues = !this.isTagged && (next === dayAfter(last) || next === 0);
      if (!continues && !(this.isAtDays(1) && this.take('and'))) break;
      const more = this.dayRange();
      days = more === undefined ? undefined : days | more;
    }
    return days;
  }

  private dayRange(): Days | undefined {
    if (!this.isAtDays()) return undefined;
    const first = this.tokens[this.at++] as Days;
    if (!(this.isAtDays(1) && this.take('to'))) return first;
    const last = this.tokens[this.at++] as Days;
    // People write "Monday to Monday" for the whole week.
    if (!isOneDay(first) || !isOneDay(last) || first === last) return undefined;
    let days = last;
    for (let day = first; day !== last; day = dayAfter(day)) days |= day;
    return days;
  }

  private hours(): Span[] | undefined {
    if (this.take('closed')) return [CLOSED_ALL_DAY];
    const spans: Span[] = [];
    do {
      const more = this.span();
      if (!more) return undefined;
      spans.push(...more);
    } while ((this.isAtTime(1) && this.take('and')) || (!this.isTagged && this.isAtTime()));
    if (!this.isTagged || !this.take('closed')) return spans;
    return spans.every(({ state }) => state === OPEN)
      ? spans.map((span) => ({ ...span, state: CLOSED }))
      : undefined;
  }

  private span(): Span[] | undefined {
    if (this.take('allDay')) return [OPEN_ALL_DAY];
    const opening = this.time();
    if (!opening) return undefined;
    if (opening.hour === 24 && opening.minute === undefined && this.tokens[this.at - 1] === 'hourUnit')
      return [OPEN_ALL_DAY];

    const hasEnd = this.take('to');
    if (this.take('onward')) {
      const from = this.minutes(opening, END_OF_DAY)?.[0];
      return from === undefined ? undefined : [openEnded(from)];
    }
    const isNextDay = this.take('nextDay');
    const closing = hasEnd ? this.time() : undefined;
    const minutes =
      closing && this.minutes(opening, isNextDay ? { ...closing, hour: (closing.hour % 24) + 24 } : closing);
    if (!minutes) return undefined;
    const [from, to] = minutes;
    return [{ from, to, state: OPEN }, ...(this.take('onward') ? [openEnded(to)] : [])];
  }

  private minutes(opening: Time, closing: Time): Minutes | undefined {
    return (this.isTagged ? taggedMinutes : writtenMinutes)(opening, closing, this.usesFullClock);
  }

  private time(): Time | undefined {
    if (this.take('noon')) return NOON;
    if (this.take('midnight')) return { ...NOON, half: 'am' };
    const numeral = this.tokens[this.at];
    if (typeof numeral !== 'object') return undefined;
    this.at++;
    const half = (['am', 'pm'] as const).find((meaning) => this.take(meaning));
    this.take('hourUnit');
    return { ...numeral, half };
  }

  private take(...meanings: Meaning[]): boolean {
    const isThere = meanings.includes(this.tokens[this.at] as Meaning);
    if (isThere) this.at++;
    return isThere;
  }

  private isAtDays(ahead: number = 0): boolean {
    return typeof this.tokens[this.at + ahead] === 'number';
  }

  private isAtTime(ahead: number = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return typeof token === 'object' || token === 'noon' || token === 'midnight';
  }

  private isAtHours(): boolean {
    return this.isAtTime() || this.tokens[this.at] === 'closed' || this.tokens[this.at] === 'allDay';
  }
}
