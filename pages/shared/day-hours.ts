import { words } from './language.js';

const DAY = 24 * 60;
const WEEK = 7 * DAY;

/** The API's `OpenPeriod`. */
export interface Period {
  day: number;
  from: number;
  to: number;
  known: boolean;
  openEnd: boolean;
}

/** As in 10:00-18:00+, which reads best as one line. */
const leadsInto = (first: Period, second: Period): boolean =>
  first.known && second.openEnd && ((first.day - second.day) * DAY + first.to - second.from) % WEEK === 0;

/** One line for each of a day's periods, and none if it is closed. An open end has no closing time to show. */
export function hoursOn(day: number, week: Period[], formatTime: (minutes: number) => string): string[] {
  return week
    .filter((period) => period.day === day)
    .flatMap((period) => {
      const { from, to, known, openEnd } = period;
      const times = `${formatTime(from)} – ${formatTime(to)}`;
      if (!known && from === 0) return words.mayBeOpen;
      if (openEnd)
        return week.some((before) => leadsInto(before, period)) ? [] : words.from(formatTime(from));
      if (!known) return words.unsure(times);
      if (from === 0 && to === DAY) return words.allDay;
      return week.some((next) => leadsInto(period, next)) ? words.orLater(times) : times;
    });
}
