import { CLOSED, NO_HOLIDAYS, OPEN, stretchesOf } from '../../src/catalog/hours/schedule.js';

const twoDigits = (number) => String(number).padStart(2, '0');
export const clock = (minute) => `${twoDigits(Math.floor(minute / 60))}:${twoDigits(minute % 60)}`;

/** From midnight to midnight of a day since 1970. `?` marks hours that are not known. */
export function describeDay(rules, day, calendar = NO_HOLIDAYS) {
  return stretchesOf(rules, calendar, day, 1)
    .flatMap((stretch, at, all) =>
      (stretch & 3) === CLOSED
        ? []
        : `${(stretch & 3) === OPEN ? '' : '?'}${clock((all[at - 1] ?? 0) >> 2)}-${clock(stretch >> 2)}`,
    )
    .join(',');
}
