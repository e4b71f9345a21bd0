import { type Days, EVERY_DAY, type Meaning } from './dialects.js';
import { type Clues, cluesIn, literalMinutes, type Minutes, type Time, writtenMinutes } from './times.js';
import type { Token } from './tokens.js';
import { CLOSED, DAY, OPEN, OPEN_END, type Span } from './weekly-hours.js';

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
  state: OPEN_END,
});

const isOneDay = (days: Days): boolean => days > 0 && (days & (days - 1)) === 0;
const dayAfter = (day: Days): Days => (day << 1) % EVERY_DAY;
/** Undefined unless the excepted days are some of the others. */
const without = (days: Days | undefined, excepted: Days | undefined): Days | undefined =>
  days && excepted !== undefined && excepted !== days && (days & excepted) === excepted
    ? days & ~excepted
    : undefined;

function hasOverlap(spans: readonly Span[]): boolean {
  const open = spans.filter(({ state }) => state === OPEN).sort((a, b) => a.from - b.from);
  return open.some((span, at) => span.from < (open[at - 1]?.to ?? 0));
}

/**
 * Reads tokens as rules. Each method gives undefined at what it does not understand. `isTagged` holds the
 * text to OpenStreetMap's grammar, where days come first and every rule ends in a separator.
 */
export class RuleReader {
  private at = 0;
  private readonly clues: Clues;
  private readonly isStrict: boolean;
  /** The days last read before hours, and when their hours so far end. */
  private previous = { days: 0, end: 0 };

  constructor(
    private readonly tokens: readonly Token[],
    private readonly isTagged: boolean,
  ) {
    this.clues = cluesIn(tokens);
    this.isStrict = isTagged && tokens.every((token) => typeof token !== 'object' || token.hasTwoDigits);
  }

  rules(): Rule[] | undefined {
    const rules: Rule[] = [];
    let isAdditional = false;
    while (this.at < this.tokens.length) {
      const rule = this.isAtDays() ? this.daysFirst() : this.hoursFirst(rules.length === 0);
      const days = rule && this.withoutExceptedDays(...rule);
      if (!rule || days === undefined) return undefined;
      rules.push({ days, spans: rule[1], isAdditional });

      const end = this.at;
      isAdditional = this.take('comma', 'and');
      if (!this.isTagged && this.isAtDays(1)) this.take('to');
      while (this.take('stop')) isAdditional = false;
      if (this.isTagged && this.at === end && end < this.tokens.length) return undefined;
    }
    return rules;
  }

  private daysFirst(): [Days, Span[]] | undefined {
    let days = this.days();
    if (this.take('except')) days = without(days, this.days());
    if (days === undefined) return undefined;
    if (days !== this.previous.days) this.previous = { days, end: 0 };
    if (!this.isTagged) this.take('to', 'comma', 'and', 'stop');
    const spans = this.hours();
    if (!spans) return undefined;
    // In "Mon-Fri 9am-1pm, 2pm-5pm Sat, Sun closed", the second hours may be Saturday's.
    const mayBeForNextDays = spans.length > 1 && this.isAtDays() && this.commasBeforeHours().length > 0;
    return mayBeForNextDays ? undefined : [days, spans];
  }

  private hoursFirst(isFirstRule: boolean): [Days, Span[]] | undefined {
    this.previous = { days: 0, end: 0 };
    const spans = this.hours();
    if (!spans) return undefined;
    if (this.isTagged) return isFirstRule ? [EVERY_DAY, spans] : undefined;

    const [comma, secondComma] = this.commasBeforeHours();
    // "Closed Mon, Tue, Wed-Fri 9am-5pm" can be parted in two places.
    if (secondComma !== undefined) return undefined;
    if (comma !== this.at && this.isAtDays(1)) this.take('comma', 'and');
    // Hours with no days are for every day, but after another rule they could be for its days.
    if (!this.isAtDays()) return isFirstRule ? [EVERY_DAY, spans] : undefined;

    const days = this.days(comma);
    if (days === undefined) return undefined;
    // "定休日：無休" says that there is no closing day.
    if (spans[0] === CLOSED_ALL_DAY) return days === EVERY_DAY ? undefined : [days, spans];
    // "9am-5pm Sat, Sun closed" may close the whole weekend.
    return isFirstRule && comma !== undefined && isOneDay(days) ? undefined : [days, spans];
  }

  /** Where the days ahead could be parted between this rule and the next. Nowhere, unless hours follow them. */
  private commasBeforeHours(): number[] {
    const commas: number[] = [];
    let ahead = 0;
    for (; this.isAtDays(ahead) || this.isAtDays(ahead + 1); ahead++) {
      const token = this.tokens[this.at + ahead];
      if (token === 'comma' || (token === 'and' && ahead === 0)) commas.push(this.at + ahead);
      else if (!this.isAtDays(ahead) && token !== 'and' && token !== 'to') break;
    }
    return this.isAtHours(ahead) ? commas : [];
  }

  /** Reads any "except Sunday" after a rule. */
  private withoutExceptedDays(days: Days, [span]: Span[]): Days | undefined {
    if (this.tokens[this.at + 1] === 'except') this.take('comma');
    if (!this.take('except')) return days;
    if (span === CLOSED_ALL_DAY || this.commasBeforeHours().length > 0) return undefined;
    const start = this.at;
    const remaining = without(days, this.days());
    // In "except Sunday 10am-2pm" the days also start the next rule.
    if (this.isAtHours()) this.at = start;
    // "24 hours except Sunday" may only have shorter hours then.
    else if (span === OPEN_ALL_DAY && remaining !== days) return undefined;
    return remaining;
  }

  private days(end: number = this.tokens.length): Days | undefined {
    let days = this.dayRange();
    while (days !== undefined && this.at < end) {
      const [last, next] = [this.tokens[this.at - 1] as Days, this.tokens[this.at]];
      // "Sat Sun" is a list, but "Mon Fri" may be a range that lost its dash.
      const continues = !this.isTagged && (next === dayAfter(last) || next === 0);
      if (!continues && !(this.isAtDays(1) && this.take('comma', 'and'))) break;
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
    } while ((this.isAtTime(1) && this.take('comma', 'and')) || (!this.isTagged && this.isAtTime()));
    // Hours that overlap were misread, or belong to other days. Only OpenStreetMap's full form allows them.
    if (!this.isStrict && hasOverlap(spans)) return undefined;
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
    this.previous.end = to;
    return [{ from, to, state: OPEN }, ...(this.take('onward') ? [openEnded(to)] : [])];
  }

  private minutes(opening: Time, closing: Time): Minutes | undefined {
    if (this.isTagged && !(opening.hasColon && closing.hasColon)) return undefined;
    // OpenStreetMap's clock has 24 hours, but people also put "9:00-5:00" there.
    return this.isTagged && opening.hasTwoDigits && closing.hasTwoDigits
      ? literalMinutes(opening, closing)
      : writtenMinutes(opening, closing, this.clues, this.previous.end);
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

  private isAtHours(ahead: number = 0): boolean {
    const token = this.tokens[this.at + ahead];
    return this.isAtTime(ahead) || token === 'closed' || token === 'allDay';
  }
}
