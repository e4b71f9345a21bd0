const DAY = 24 * 60;
const WEEK = 7 * DAY;
/** The API lets an open end last until 06:00 on the next day at least, unless that day's own hours cut it short. */
const OPEN_END = DAY + 6 * 60;

/** From `weeklyHours`. */
export interface Period {
  day: number;
  from: number;
  to: number;
  known: boolean;
}

const leadsInto = (first: Period, second: Period): boolean =>
  first.known && !second.known && ((first.day - second.day) * DAY + first.to - second.from) % WEEK === 0;

/** One line for each of a day's periods. The end of one that is not known is no closing time, so it is never shown. */
export function hoursOn(day: number, week: Period[], formatTime: (minutes: number) => string): string[] {
  const periods = week.filter((period) => period.day === day);
  return periods.flatMap((period) => {
    const { from, to, known } = period;
    if (known) {
      if (from === 0 && to === DAY) return 'All day';
      const isOpenEnded = week.some((next) => leadsInto(period, next));
      return `${formatTime(from)} – ${formatTime(to)}${isOpenEnded ? ' or later' : ''}`;
    }
    if (from === 0) return 'May be open';
    if (week.some((before) => leadsInto(before, period))) return [];
    // These may be the usual hours, on a day whose exception may have replaced them.
    const isInDoubt = to < OPEN_END && periods.some((other) => other.known);
    return `From ${formatTime(from)}${isInDoubt ? ' (may be open)' : ''}`;
  });
}
