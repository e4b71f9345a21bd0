import { parseHours } from './parse.js';
import { CLOSED, DAY, OPEN, OPEN_END, WEEK } from './weekly-hours.js';

/** `day` is 1 for Monday. The minutes count from that day's start. */
export interface OpenPeriod {
  day: number;
  from: number;
  to: number;
  known: boolean;
  openEnd: boolean;
}

/** The week as people would list it, or null if `text` is not understood. */
export function periodsOf(text: string): OpenPeriod[] | null {
  const stretches = parseHours(text)?.stretches;
  if (!stretches) return null;
  const all = stretches.map((stretch, index) => ({
    start: (stretches[index - 1] ?? 0) >> 2,
    end: stretch >> 2,
    state: stretch & 3,
  }));
  // Sunday night goes on into Monday.
  const last = all.at(-1) as (typeof all)[number];
  if (all.length > 1 && all[0]?.state === last.state) last.end += all.shift()?.end ?? 0;

  const periods: OpenPeriod[] = [];
  for (let { start, end, state } of all.filter((each) => each.state !== CLOSED)) {
    // What lasts under a day belongs to the day on which it begins. Anything longer is cut at each midnight.
    const isShort = end - start < DAY;
    while (start < end) {
      const midnight = start - (start % DAY);
      const to = isShort ? end : Math.min(end, midnight + DAY);
      periods.push({
        day: (midnight % WEEK) / DAY + 1,
        from: start - midnight,
        to: to - midnight,
        known: state === OPEN,
        openEnd: state === OPEN_END,
      });
      start = to;
    }
  }
  return periods.sort((a, b) => a.day - b.day || a.from - b.from);
}
