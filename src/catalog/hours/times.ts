// Turns an opening and a closing time, as written, into minutes. Undefined means that they could be read two ways.
import type { Dialect } from './dialect.js';
import { DAY } from './schedule.js';
import { isNumeral, type Numeral, type Token } from './tokens.js';

export interface Time extends Numeral {
  readonly half: 'am' | 'pm' | undefined;
}

export type Minutes = readonly [from: number, to: number];

/** What a whole text shows about those of its times that have no am or pm. */
export interface Clues {
  readonly clock: Dialect['clock'];
  /** It has only OpenStreetMap's words, so a guess that this syntax would contradict is not made. */
  readonly mayBeTagged: boolean;
  /** It has a time such as 9:0, and so a clock of 24 hours. */
  readonly isOfProgram: boolean;
  readonly isAllMidnights: boolean;
  /** It has hours such as "Mon 10-8", which last from morning to evening. */
  readonly isDaytime: boolean;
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

const MONDAY_TO_WEDNESDAY = 0b111;

/** Spreading the numeral would take a sixth of all the time that reading takes. */
export function timeOf(
  { hour, minute, hasTwoDigits, hasColon, hasShortMinute }: Numeral,
  half: Time['half'],
): Time {
  return { hour, minute, hasTwoDigits, hasColon, hasShortMinute, half };
}

const minutesOf = ({ hour, minute = 0, half }: Time): number =>
  (half ? (hour % 12) + (half === 'pm' ? 12 : 0) : hour) * HOUR + minute;
const isFullClockHour = ({ hour }: Numeral): boolean => hour === 0 || hour > 12;
const isBareZero = ({ hour, minute }: Numeral): boolean => hour === 0 && minute === undefined;
const hasLeadingZero = ({ hour, hasTwoDigits }: Numeral): boolean => hasTwoDigits && hour < 10;
const hasOneReading = (time: Time): boolean => time.half !== undefined || isFullClockHour(time);
const readingsOf = (time: Time): Time[] =>
  hasOneReading(time) ? [time] : (['am', 'pm'] as const).map((half) => timeOf(time, half));

export function cluesIn(tokens: readonly Token[], clock: Dialect['clock'], mayBeTagged: boolean): Clues {
  const times: Time[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [token, next] = [tokens[at], tokens[at + 1]];
    // "24 hours" is no time of day.
    if (!isNumeral(token) || (token.hour === 24 && token.minute === undefined && next === 'hourUnit'))
      continue;
    times.push(timeOf(token, next === 'am' || next === 'pm' ? next : undefined));
  }
  const minutes = times.filter(hasOneReading).map(minutesOf);
  if (tokens.includes('midnight')) minutes.push(DAY);
  const hasAmOrPm = times.some(({ half }) => half);
  // A bare 0 is also written for midnight among times of a 12-hour clock.
  const hasFullClockHour = times.some((time) => isFullClockHour(time) && !(clock === 12 && isBareZero(time)));
  const isOfProgram = times.some(({ hasShortMinute }) => hasShortMinute);

  // A club's "Fri-Sat 10-4" may be a night, but nobody's "Mon-Sat 10-6" is.
  const mayBeDaytime =
    clock === 12 &&
    !(mayBeTagged || hasAmOrPm || hasFullClockHour || isOfProgram) &&
    tokens.some((token) => typeof token === 'number' && token & MONDAY_TO_WEDNESDAY);
  const daytimes = mayBeDaytime ? daytimesIn(tokens) : [];
  if (daytimes.length > 0) minutes.splice(0, minutes.length, ...daytimes);
  return {
    clock,
    mayBeTagged,
    hasAmOrPm,
    hasFullClockHour,
    hasHourUnit: tokens.includes('hourUnit'),
    isOfProgram,
    isAllMidnights: times.every((time) => minutesOf(time) === 0),
    isDaytime: daytimes.length > 0,
    earliest: Math.min(DAY, ...minutes),
    latest: Math.max(0, ...minutes.map((minute) => (minute < DAWN ? minute + DAY : minute))),
  };
}

/** The opening and closing minutes of ranges that seem to pass noon. */
function daytimesIn(tokens: readonly Token[]): number[] {
  return tokens.flatMap((opening, at) => {
    const closing = tokens[at + 2];
    const isRange = isNumeral(opening) && tokens[at + 1] === 'to' && isNumeral(closing);
    return (isRange && closing.hour <= opening.hour && daytimeMinutes(opening, closing)) || [];
  });
}

/** "10-8" as from morning to evening, and "9-10" too, which is too short for anything else. */
function daytimeMinutes(opening: Numeral, closing: Numeral): Minutes | undefined {
  if (opening.hour < 6 || closing.hour < 4 || closing.hour > 11 || hasLeadingZero(closing)) return undefined;
  const [from, to] = [minutesOf(timeOf(opening, undefined)), minutesOf(timeOf(closing, 'pm'))];
  return to - from < NOON + SHORTEST_LIKELY_OPENING ? [from, to] : undefined;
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
  if (clues.isOfProgram && !hasHalf) return programMinutes(opening, closing, clues);
  // "0-11:59" is written for a whole day.
  const mayEndAtNight = isBareZero(opening) || (closing.hour === 11 && closing.minute === 59);
  if (mayEndAtNight && !hasHalf && !clues.hasFullClockHour) return undefined;
  const isClear = hasHalf ? times.every(hasOneReading) : times.some(isFullClockHour);
  if (isClear) return unlessDoubtful(opening, closing);
  const daytime = clues.isDaytime && daytimeMinutes(opening, closing);
  if (daytime && daytime[0] >= previousEnd) return daytime;
  if (hasHalf || clues.hasAmOrPm || clues.isDaytime)
    return halfDayMinutes(opening, closing, clues, previousEnd);
  const minutes = literalMinutes(opening, closing);
  return minutes && minutes[0] >= previousEnd && isOnFullClock(opening, closing, minutes, clues)
    ? minutes
    : undefined;
}

/** Its "0:0-0:0" is a whole day, but beside other hours it often stands for none. Its "9:0-5:0" is a slip. */
function programMinutes(opening: Time, closing: Time, { isAllMidnights }: Clues): Minutes | undefined {
  if (isAllMidnights) return [0, DAY];
  const minutes = unlessDoubtful(opening, closing);
  return minutes && minutes[0] <= NOON && minutes[1] > DAY + 4 * HOUR ? undefined : minutes;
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
    if (
      hasLeadingZero(closing) &&
      (from >= 10 * HOUR || (clues.clock === 24 && !clues.mayBeTagged)) &&
      to <= DAY + 4 * HOUR
    )
      return true;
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
