// Turns an opening and a closing time, as written, into minutes. Undefined means that they could be read two ways.
// `usesFullClock` says whether anything in the whole text shows a 24-hour clock.
import type { Numeral } from './tokens.js';
import { DAY } from './weekly-hours.js';

export interface Time extends Numeral {
  readonly half: 'am' | 'pm' | undefined;
}

export type Minutes = readonly [from: number, to: number];

/** No shop is taken to open before this hour unless the text says so: "1-5" is an afternoon. */
const FIRST_MORNING_HOUR = 6;
/** From this hour on, "8-10pm" may as well start in the morning. */
const FIRST_DOUBTFUL_HOUR = 7;

const minutesOf = ({ hour, minute = 0, half }: Time): number =>
  (half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour) * 60 + minute;

/** Only a 24-hour clock has 0, 05 or 17. */
export const showsFullClock = ({ hour, hasTwoDigits }: Numeral): boolean =>
  hour === 0 || hour > 12 || (hasTwoDigits && hour < 10);

/** A closing time at or before the opening time is on the next day. It may also be written as 26:00. */
function between(opening: Time, closing: Time): Minutes | undefined {
  if ([opening, closing].some(({ half, hour }) => half && hour > 12)) return undefined;
  const [from, to] = [minutesOf(opening), minutesOf(closing)];
  return from < DAY && to <= 2 * DAY ? [from, to > from ? to : to + DAY] : undefined;
}

/** OpenStreetMap's clock has 24 hours, but people also put "9:00-5:00" there. */
export function taggedMinutes(opening: Time, closing: Time, usesFullClock: boolean): Minutes | undefined {
  if (!opening.hasColon || !closing.hasColon) return undefined;
  return opening.hasTwoDigits && closing.hasTwoDigits
    ? between(opening, closing)
    : bareMinutes(opening, closing, usesFullClock);
}

export function writtenMinutes(opening: Time, closing: Time, usesFullClock: boolean): Minutes | undefined {
  const minutes =
    opening.half || closing.half
      ? halfDayMinutes(opening, closing)
      : bareMinutes(opening, closing, usesFullClock);
  // Spreadsheets have "00:00-00:00" both for a whole day and for none.
  return minutes?.[0] === 0 && minutesOf(closing) === 0 && !closing.half ? undefined : minutes;
}

function bareMinutes(opening: Time, closing: Time, usesFullClock: boolean): Minutes | undefined {
  if (opening.hour > 12 || showsFullClock(closing)) return between(opening, closing);
  const endsAtNoon = closing.hasColon && closing.hour === 12;
  const opensInMorning =
    showsFullClock(opening) || ((usesFullClock || endsAtNoon) && opening.hour >= FIRST_MORNING_HOUR);
  return opensInMorning && minutesOf(opening) < minutesOf(closing) ? between(opening, closing) : undefined;
}

function halfDayMinutes(opening: Time, closing: Time): Minutes | undefined {
  const isPlain = (time: Time): boolean => time.half !== undefined || time.hour === 0 || time.hour > 12;
  if (isPlain(opening) && isPlain(closing)) return between(opening, closing);

  const staysInHalf = minutesOf({ ...opening, half: 'am' }) < minutesOf({ ...closing, half: 'am' });
  if (opening.half)
    return opening.half === 'am' && !staysInHalf ? between(opening, { ...closing, half: 'pm' }) : undefined;
  if (closing.half === 'am')
    return staysInHalf && opening.hour !== 12 ? between({ ...opening, half: 'am' }, closing) : undefined;
  if (!staysInHalf || showsFullClock(opening)) return between({ ...opening, half: 'am' }, closing);
  // Map listings print both times in full, and leave out the first half only when it is the same.
  const isDoubtful = opening.hour % 12 >= FIRST_DOUBTFUL_HOUR && opening.minute === undefined;
  return isDoubtful ? undefined : between({ ...opening, half: 'pm' }, closing);
}
