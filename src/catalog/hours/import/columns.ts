// Chooses the columns of a file that give a shop's hours and status.
import { statusCalled } from '../status.js';
import { COMING_WEEK, flagOf } from './cells.js';
import { type Header, headerOf, type Path, plainKeyOf } from './headers.js';

/** In each record, the first of these lists that has a value is read. */
type Origins = (readonly Path[])[];

interface Columns {
  /** Those that no other field has taken. */
  readonly free: readonly Path[];
  valuesOf(path: Path): unknown[];
}

/** Of Google's Places API, in its new and its old spelling, and of its Business Profile API and schema.org. */
const WEEKS = [
  /^(regular)?(opening)?hoursperiods$/,
  /^(regular)?openinghoursweekday(descriptions|text)$/,
  /^openinghoursspecification$/,
];
const DATES = /^(specialhours)?specialhourperiods$|^specialopeninghoursspecification$/;
const HAS_TIME = /\d\D*(-|–|—|~|～|to|bis|a|à|至)\s*\d|24 ?(\/7|h)/i;
const IS_TIME = /^\s*(\d{4}-\d\d-\d\d[ T])?(\d\d?([:.h]\d+){0,2}|\d{3,4})\s*([ap]\.?m?\.?|h|uhr)?\s*$/i;

/** `named` are those that a field's usual headers give. Any other field keeps them. */
export function hoursOrigins(
  field: string,
  named: Origins,
  free: () => Path[],
  valuesOf: Columns['valuesOf'],
): Origins {
  if (!/^(status|specialHours|openHours)$/.test(field)) return named;
  const columns = { free: free(), valuesOf };
  const called = (name: RegExp): Path[] => columns.free.filter((path) => name.test(plainKeyOf(path)));
  if (field === 'status') return statusOrigins(named, columns);
  if (field === 'specialHours') {
    const week = called(COMING_WEEK);
    const isOwn = week.some((path) => plainKeyOf(path).endsWith('days'));
    return [...named, ...called(DATES).map((path) => [path]), ...(isOwn ? [week] : [])];
  }

  const parts = partsOfWeek(columns);
  const wholes = [
    ...named.filter(([path]) => !parts.includes(path as Path)),
    ...(parts.length > 0 ? [parts] : []),
  ];
  // "Closed on" may also hold the date on which a shop closed for good.
  const closedDays = columns.free.filter(
    (path) =>
      headerOf(path)?.role === 'closedDays' && !valuesOf(path).some((value) => /\d{4}/.test(String(value))),
  );
  return [
    ...WEEKS.flatMap(called).map((path) => [path]),
    ...wholes.map((paths) => [...paths, ...closedDays]),
  ];
}

/** Columns for single days, or of opening and closing times, from Monday on. */
function partsOfWeek({ free, valuesOf }: Columns): Path[] {
  const all = free.flatMap((path) => {
    const header = headerOf(path);
    const values = header ? valuesOf(path) : [];
    return header && !values.some(isNested) ? { ...header, path, values: values.map(String) } : [];
  });
  const isHalf = ({ role }: Header): boolean => role === 'opening' || role === 'closing';
  const halves = all.filter(
    (half) =>
      isHalf(half) &&
      all.some(
        (other) =>
          isHalf(other) && other.role !== half.role && other.days === half.days && other.shift === half.shift,
      ),
  );
  // "Start" and "End" are as often dates, and "Open" and "Close" prices.
  const areTimes = (some: typeof all): boolean =>
    some.some(({ values, days }) =>
      values.some((value) => IS_TIME.test(value) && (days || /[:apmh]/i.test(value))),
    );
  const ofDays = all.filter((each) => each.days && (halves.includes(each) || each.role !== 'closing'));
  const hasDays =
    areTimes(ofDays.filter((each) => halves.includes(each))) ||
    (new Set(ofDays.map(({ days }) => days)).size > 1 &&
      ofDays.some(({ values }) => values.some((value) => HAS_TIME.test(value))));
  const daily = halves.filter(({ days }) => !days);
  const chosen = [
    ...(areTimes(daily) ? [...all.filter(({ role }) => role === 'openDays'), ...daily] : []),
    ...(hasDays ? ofDays.sort((a, b) => a.order - b.order) : []),
  ];
  return chosen.map(({ path }) => path);
}

const isNested = (value: unknown): boolean => typeof value === 'object' && !Array.isArray(value);

/** A column that is only called "Status" often says something else, such as "Verified". */
function statusOrigins(named: Origins, { free, valuesOf }: Columns): Origins {
  const isStatus = (path: Path): boolean => {
    const values = valuesOf(path);
    return (
      plainKeyOf(path) !== 'status' ||
      values.length === 0 ||
      values.some((value) => statusCalled(String(value)))
    );
  };
  const keys = new Set(free.map(plainKeyOf));
  // Only in Yelp's data does "is_open" not mean "open now".
  const flags = free.filter((path) => flagOf(path) || (plainKeyOf(path) === 'isopen' && keys.has('stars')));
  const all = [
    ...named.flat().filter(isStatus),
    ...free.filter((path) => plainKeyOf(path) === 'openinfostatus'),
    ...flags,
  ];
  return all.length > 0 ? [all] : [];
}
