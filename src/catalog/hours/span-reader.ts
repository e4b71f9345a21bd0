import type { Cursor } from './cursor.js';
import { CLOSED, CLOSED_ALL_DAY, DAY, OPEN, OPEN_ALL_DAY, OPEN_END, type Span, UNKNOWN } from './schedule.js';
import { type Clues, literalMinutes, type Minutes, type Time, timeOf, writtenMinutes } from './times.js';
import { isNumeral } from './tokens.js';

const TWELVE = { hour: 12, minute: 0, hasTwoDigits: true, hasColon: false, hasShortMinute: false };
const END_OF_DAY: Time = { ...TWELVE, hour: 24, half: undefined, hasColon: true };

/** With no closing time, nothing is known until 06:00 the next day, or for 10 hours if that is longer. */
const openEnded = (from: number): Span => ({
  from,
  to: Math.max(DAY + 6 * 60, from + 10 * 60),
  state: OPEN_END,
});

function hasOverlap(spans: readonly Span[]): boolean {
  const open = spans.filter(({ state }) => state === OPEN).sort((a, b) => a.from - b.from);
  return open.some((span, at) => span.from < (open[at - 1]?.to ?? 0));
}

/** Reads the hours of rules. Each method gives undefined at what it does not understand. */
export class SpanReader {
  /** When the hours so far, for the same days, end. */
  previousEnd = 0;
  /** Whether a comma or a stop stood between the hours last read. */
  hadComma = false;
  private readonly allowsOverlap: boolean;

  constructor(
    private readonly cursor: Cursor,
    private readonly clues: Clues,
  ) {
    // Hours that overlap were misread, or belong to other days. Only OpenStreetMap's full form allows them.
    this.allowsOverlap =
      cursor.isTagged && cursor.tokens.every((token) => !isNumeral(token) || token.hasTwoDigits);
  }

  /** They are all closed, or none is. */
  hours(): Span[] | undefined {
    const { cursor } = this;
    this.hadComma = false;
    if (cursor.take('closed')) {
      cursor.take('remark');
      return [CLOSED_ALL_DAY];
    }
    const spans: Span[] = [];
    do {
      this.hadComma ||= spans.length > 0 && cursor.is(-1, 'comma', 'stop');
      const more = this.span();
      if (!more) return undefined;
      spans.push(...more);
    } while (this.goesOn());
    if (!this.allowsOverlap && hasOverlap(spans)) return undefined;
    if (!cursor.isTagged) return spans;

    const state = cursor.take('closed') ? CLOSED : cursor.take('unsaid', 'remark') ? UNKNOWN : OPEN;
    if (state === OPEN) return spans;
    cursor.take('remark');
    return spans.every((span) => span.state === OPEN) ? spans.map((span) => ({ ...span, state })) : undefined;
  }

  private goesOn(): boolean {
    const { cursor } = this;
    if (cursor.isAtTime(1) && cursor.take('comma', 'and')) return true;
    if (cursor.isTagged) return false;
    return cursor.isAtTime() || (this.areLaterHoursNext() && cursor.take('stop'));
  }

  /** In "Daily 11:30-13:30; 17:30-20:30" they are for the same days. To OpenStreetMap they replace all others. */
  private areLaterHoursNext(): boolean {
    const { cursor, previousEnd } = this;
    if (this.clues.mayBeTagged || !cursor.is(0, 'stop') || !cursor.isAtTime(1)) return false;
    const start = cursor.at++;
    const isLater = (this.span()?.[0]?.from ?? -1) >= previousEnd;
    [cursor.at, this.previousEnd] = [start, previousEnd];
    return isLater;
  }

  private span(): Span[] | undefined {
    const { cursor } = this;
    if (cursor.take('allDay')) return [OPEN_ALL_DAY];
    const opening = this.time();
    if (!opening) return undefined;
    if (opening.hour === 24 && opening.minute === undefined && cursor.is(-1, 'hourUnit'))
      return [OPEN_ALL_DAY];

    const hasEnd = cursor.take('to');
    if (cursor.take('onward')) {
      const from = this.minutes(opening, END_OF_DAY)?.[0];
      return from === undefined ? undefined : [openEnded(from)];
    }
    const isNextDay = cursor.take('nextDay');
    const closing = hasEnd ? this.time() : undefined;
    const minutes =
      closing && this.minutes(opening, isNextDay ? { ...closing, hour: (closing.hour % 24) + 24 } : closing);
    if (!minutes) return undefined;
    const [from, to] = minutes;
    this.previousEnd = to;
    return [{ from, to, state: OPEN }, ...(cursor.take('onward') ? [openEnded(to)] : [])];
  }

  private minutes(opening: Time, closing: Time): Minutes | undefined {
    const { isTagged } = this.cursor;
    const isFull = (time: Time): boolean => time.hasTwoDigits && !time.hasShortMinute;
    if (isTagged && !(opening.hasColon && closing.hasColon)) return undefined;
    // OpenStreetMap's clock has 24 hours, but people also put "9:00-5:00" there.
    return isTagged && isFull(opening) && isFull(closing)
      ? literalMinutes(opening, closing)
      : writtenMinutes(opening, closing, this.clues, this.previousEnd);
  }

  private time(): Time | undefined {
    const { cursor } = this;
    if (cursor.take('noon')) return timeOf(TWELVE, 'pm');
    if (cursor.take('midnight')) return timeOf(TWELVE, 'am');
    const numeral = cursor.peek();
    if (!isNumeral(numeral)) return undefined;
    cursor.at++;
    const half = (['am', 'pm'] as const).find((meaning) => cursor.take(meaning));
    cursor.take('hourUnit');
    // "21:00 pm" says it twice.
    return timeOf(numeral, half === 'pm' && numeral.hour > 12 && numeral.hasColon ? undefined : half);
  }
}
