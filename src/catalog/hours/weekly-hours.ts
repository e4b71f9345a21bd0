export const DAY = 24 * 60;
export const WEEK = 7 * DAY;

export const CLOSED = 0;
export const OPEN = 1;
export const UNKNOWN = 2;
/** Unknown, since no closing time is given. */
export const OPEN_END = 3;
export type State = typeof CLOSED | typeof OPEN | typeof UNKNOWN | typeof OPEN_END;
const STATES: State[] = [CLOSED, OPEN, UNKNOWN, OPEN_END];

/** Minutes from the start of a day. `to` is not included, and may lie in the next day. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly state: State;
}

/** A shop's usual week. Its minutes count from Monday 00:00 on the shop's own clock. */
export class WeeklyHours {
  /** The minute at which each stretch of one state ends, shifted to hold that state in its last two bits. */
  readonly stretches: readonly number[];

  /** Where spans overlap, the later one holds. */
  constructor(spans: readonly (readonly [day: number, span: Span])[]) {
    week.fill(CLOSED);
    for (const [day, { from, to, state }] of spans) {
      const [start, end] = [day * DAY + from, day * DAY + to];
      week.fill(state, start, end).fill(state, Math.max(start - WEEK, 0), Math.max(end - WEEK, 0));
    }
    const stretches: number[] = [];
    for (let minute = 0; minute < WEEK; ) {
      const state = week[minute] as State;
      minute = endOfStretch(minute);
      stretches.push((minute << 2) | state);
    }
    // A copy has no spare capacity.
    this.stretches = stretches.slice();
  }

  /** Whether the shop is known to be open. */
  isOpenAt(minuteOfWeek: number): boolean {
    return stateAt(minuteOfWeek, this.stretches) === OPEN;
  }

  /** False where the hours leave it unsaid, as after 18:00 in "18:00 till late". */
  isKnownAt(minuteOfWeek: number): boolean {
    return stateAt(minuteOfWeek, this.stretches) < UNKNOWN;
  }
}

/** Searches one week's stretches, which may be part of a longer list. */
export function stateAt(
  minute: number,
  stretches: ArrayLike<number>,
  start: number = 0,
  end: number = stretches.length,
): number {
  let low = start;
  for (let high = end - 1; low < high; ) {
    const middle = (low + high) >> 1;
    if ((stretches[middle] as number) >> 2 > minute) high = middle;
    else low = middle + 1;
  }
  return (stretches[low] as number) & 3;
}

/** The state of each minute, while one `WeeklyHours` is being built. */
const week = new Uint8Array(WEEK);
/** A Buffer searches several times quicker than an array. */
const searchable = Buffer.from(week.buffer);

function endOfStretch(start: number): number {
  let end = WEEK;
  for (const state of STATES) {
    const found = state === week[start] ? -1 : searchable.indexOf(state, start);
    if (found >= 0 && found < end) end = found;
  }
  return end;
}
