// Turns an opening and a closing time, as written, into minutes. Undefined means that they could be read two ways.
import type { Numeral, Token } from './tokens.js';
import { DAY } from './weekly-hours.js';

export interface Time extends Numeral {
  readonly half: 'am' | 'pm' | undefined;
}

export type Minutes = readonly [from: number, to: number];

/** What a whole text shows about those of its times that have no am or pm. */
export interface Clues {
  readonly hasAmOrPm: boolean;
  readonly hasHourUnit: boolean;
  readonly hasFullClockHour: boolean;
  /** Of the times that have only one reading. The small hours count as late. */
  readonly earliest: number;
  readonly latest: number;
}

const HOUR = 60;
const NOON = 12 * HOUR;
const DAWN = 6 * HOUR;
const DUSK = 18 * HOUR;
/** Few shops open for less, so "11:00-12:00" may well end at midnight. */
const SHORTEST_LIKELY_OPENING = 2 * HOUR;
/** How much later than on its other days a shop is likely to close. */
const LONGEST_LIKELY_EXTENSION = 3 * HOUR;

const minutesOf = ({ hour, minute = 0, half }: Time): number =>
  (half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour) * HOUR + minute;
const isFullClockHour = ({ hour }: Numeral): boolean => hour === 0 || hour > 12;
const hasLeadingZero = ({ hour, hasTwoDigits }: Numeral): boolean => hasTwoDigits && hour < 10;
const hasOneReading = (time: Time): boolean => time.half !== undefined || isFullClockHour(time);
const readingsOf = (time: Time): Time[] =>
  hasOneReading(time) ? [time] : (['am', 'pm'] as const).map((half) => ({ ...time, half }));

export function cluesIn(tokens: readonly Token[]): Clues {
  const times = tokens.flatMap((token, at): Time[] => {
    const next = tokens[at + 1];
    if (typeof token !== 'object') return [];
    // "24 hours" is no time of day.
    if (token.hour === 24 && token.minute === undefined && next === 'hourUnit') return [];
    return [{ ...token, half: next === 'am' || next === 'pm' ? next : undefined }];
  });
  const minutes = times.filter(hasOneReading).map(minutesOf);
  if (tokens.includes('midnight')) minutes.push(DAY);
  return {
    hasAmOrPm: times.some(({ half }) => half),
    hasHourUnit: tokens.includes('hourUnit'),
    hasFullClockHour: times.some(isFullClockHour),
    earliest: Math.min(DAY, ...minutes),
    latest: Math.max(0, ...minutes.map((minute) => (minute < DAWN ? minute + DAY : minute))),
  };
}

/** A closing time at or before the opening time is on the next day. It may also be written as 26:00. */
export function literalMinutes(opening: Time, closing: Time): Minutes | undefined {
  if ([opening, closing].some(({ half, hour }) => half && hour > 12)) return undefined;
  const [from, to] = [minutesOf(opening), minutesOf(closing)];
  return from < DAY && to <= 2 * DAY ? [from, to > from ? to : to + DAY] : undefined;
}

/** `previousEnd` is when the hours before these, for the same days, end. It is 0 if there are none. */
export function writtenMinutes(
  opening: Time,
  closing: Time,
  clues: Clues,
  previousEnd: number,
): Minutes | undefined {
  const times = [opening, closing];
  const hasHalf = times.some(({ half }) => half);
  const isClear = hasHalf ? times.every(hasOneReading) : times.some(isFullClockHour);
  if (isClear) return unlessDoubtful(opening, closing);
  if (hasHalf || clues.hasAmOrPm) return halfDayMinutes(opening, closing, clues, previousEnd);
  const minutes = literalMinutes(opening, closing);
  return minutes && minutes[0] >= previousEnd && isOnFullClock(opening, closing, minutes, clues)
    ? minutes
    : undefined;
}

function unlessDoubtful(opening: Time, closing: Time): Minutes | undefined {
  const minutes = literalMinutes(opening, closing);
  if (!minutes) return undefined;
  const [from, to] = minutes;
  // Spreadsheets have "00:00-00:00" both for a whole day and for none.
  if (from === 0 && minutesOf(closing) === 0 && !closing.half) return undefined;
  // "17:30-10:30" and "5pm-12pm" are more often slips than hours that last until the next midday.
  return from > NOON && to >= DAY + 10 * HOUR ? undefined : minutes;
}

/** Whether two times from 1 to 12, in a text with no am or pm, can be taken as they stand. */
function isOnFullClock(opening: Time, closing: Time, [from, to]: Minutes, clues: Clues): boolean {
  if (from < DAWN && !(clues.hasFullClockHour && hasLeadingZero(opening))) return false;
  if (to > DAY) {
    // "11:00-02:00" is a bar's night, but people also write "09:00-05:00" for nine to five.
    if (hasLeadingZero(closing) && from >= 10 * HOUR && to <= DAY + 4 * HOUR) return true;
    const looksLikeNight = hasLeadingZero(closing) || to <= clues.latest + LONGEST_LIKELY_EXTENSION;
    return looksLikeNight && clues.hasFullClockHour;
  }
  if (clues.hasFullClockHour || clues.hasHourUnit) return true;
  const looksLikeMorning = hasLeadingZero(opening) || (closing.hasColon && closing.hour === 12);
  return looksLikeMorning && to - from >= SHORTEST_LIKELY_OPENING;
}

/** Tries both am and pm where they are left out, and answers if only one reading is likely. */
function halfDayMinutes(
  opening: Time,
  closing: Time,
  clues: Clues,
  previousEnd: number,
): Minutes | undefined {
  const { earliest, latest } = clues;
  const latestClosing = Math.max(DAY + 3.5 * HOUR, latest + LONGEST_LIKELY_EXTENSION);
  let readings = readingsOf(opening)
    .flatMap((first) => readingsOf(closing).map((last) => literalMinutes(first, last)))
    .filter((minutes) => minutes !== undefined)
    .filter(([from, to]) => to <= DAY + DAWN && (to - from <= NOON || to <= latestClosing));
  const prefer = (fits: (minutes: Minutes) => boolean): void => {
    if (readings.some(fits)) readings = readings.filter(fits);
  };

  // "12-3pm, 7-11pm" lists a day's hours in order.
  prefer(([from]) => from >= previousEnd);
  // "5-10pm" does not start before dawn.
  if (closing.half === 'pm' && !hasLeadingZero(opening)) prefer(([from]) => from >= DAWN);
  // "Mon-Fri 9am-5pm, Sat 9-12" keeps to the daytime.
  if (latest <= DUSK)
    prefer(([from, to]) => from >= earliest - HOUR && to <= latest && to - from >= SHORTEST_LIKELY_OPENING);
  return readings.length === 1 ? readings[0] : undefined;
}
