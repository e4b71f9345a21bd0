// Finds dates and ranges of them in text, such as "2027 Dec 24", "24th-26th December" or "4月-10月".
import { type Bound, choice, doubtful, type When } from './days.js';
import { anyOf, type Dialect } from './dialect.js';

/** `first` and `second` are a month and a day, in either order. `name` is a phrase, such as "Good Friday". */
type Parts = Partial<Record<'year' | 'month' | 'day' | 'first' | 'second' | 'name' | 'shift', string>>;

interface Point {
  readonly year: number | undefined;
  readonly month: number;
  readonly day: number | undefined;
}

export interface FoundDates {
  /** Undefined if there is no such date. */
  readonly when: When | undefined;
  readonly end: number;
}

export const [FIRST_DATE, LAST_DATE] = [10_101, 99_991_231];
const MONTH_LENGTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const YEAR = String.raw`(?<year>20\d\d)`;
/** In "Dec 24 2000-2200" it is a time. */
const YEAR_AFTER = String.raw`(?:(?:,| de)? ${YEAR}(?!\d|-\d{4}))?`;
const NO_TIME = String.raw`(?![\d時时点點]|[:.h]\d| ?(?:[ap]\.?m|h|hs|hrs|uhr|uur)(?![a-z]))`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th|er|[日号號]|\.(?!\d))?${NO_TIME}`;
const sticky = (source: string): RegExp => new RegExp(source, 'y');

/** Makes a function that reads the dates which begin at a place in simplified text, if any do. */
export function dateFinder(dialect: Dialect): (text: string, at: number) => FoundDates | undefined {
  const { meanings, months, putsMonthFirst } = dialect;
  const phrases = (fits: (meaning: unknown) => boolean): string =>
    anyOf([...meanings].filter(([, meaning]) => fits(meaning)).map(([phrase]) => phrase));
  const month = String.raw`(?<month>${anyOf(months.keys())})\.?`;
  const to = ` ?${phrases((meaning) => meaning === 'to')} ?`;
  const named = phrases((meaning) => Array.isArray(meaning) && meaning[0].dates);

  const dayFirst = `${DAY} ?(?:of |de )?${month}${YEAR_AFTER}`;
  const withUnits = String.raw`(?:${YEAR}年)?(?<month>\d\d?)月(?!曜)(?:${DAY})?`;
  const withDots = String.raw`(?<day>\d\d?)\.(?<month>0?[1-9]|1[0-2])\.(?:${YEAR}|(?!\d))`;
  const POINTS = [
    String.raw`${YEAR}[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?!\d)`,
    String.raw`(?!24/7|7/7|24/24)(?<first>\d\d?)/(?<second>\d\d?)(?:/${YEAR})?(?!\d|[:.]\d)`,
    String.raw`(?<name>${named})(?: (?<shift>[-+]\d\d?) days?)?`,
    `${YEAR} ${month}(?: ${DAY})?`,
    `${month}(?: ?${DAY})?${YEAR_AFTER}`,
    dayFirst,
    withUnits,
    withDots,
  ].map(sticky);
  /** After a month alone, the 9 of "Apr-Oct 9-17" is no day. */
  const MONTHS_ALONE = [`${YEAR} ${month}`, `${month}${YEAR_AFTER}`].map(sticky);
  const TO = sticky(to);
  const LAST_DAY = sticky(DAY);
  /** The 24 of "24-26 Dec", or the 4 of "4-10月". */
  const SHORT_START = sticky(`${DAY}${to}`);
  const LONG_ENDS = [dayFirst, withUnits, withDots].map(sticky);
  /** The 31 of "Dec 24,31", but not the 9 of "Dec 24, 9-13" or the 1 of "31 Dec, 1 Jan". */
  const ANOTHER_DAY = sticky(String.raw` ?(?:[,&、]|and) ?${DAY}(?!${to}\d| ?(?:of |de )?${month}|[月/])`);

  function pointOf(parts: Parts, isMonthFirst: boolean): Point {
    const [name, day] = isMonthFirst ? [parts.first, parts.second] : [parts.second, parts.first];
    const written = parts.month ?? name ?? '';
    return {
      year: parts.year ? Number(parts.year) : undefined,
      month: months.get(written) ?? Number(written),
      day: (parts.day ?? day) ? Number(parts.day ?? day) : undefined,
    };
  }

  function boundOf(parts: Parts, isMonthFirst: boolean, isEnd: boolean): Bound | undefined {
    if (parts.name) {
      const bound = (meanings.get(parts.name) as When)[0]?.dates?.[Number(isEnd)] as Bound;
      return parts.shift && bound !== 0 ? undefined : bound + Number(parts.shift ?? 0);
    }
    const { year = 0, month, day } = pointOf(parts, isMonthFirst);
    const length = MONTH_LENGTHS[month - 1] ?? 0;
    if (length === 0 || day === 0 || (day ?? 0) > length) return undefined;
    return year * 10_000 + month * 100 + (day ?? (isEnd ? length : 1));
  }

  function rangeOf(first: Parts, last: Parts): When | undefined {
    if (first === last && first.name && !first.shift) return meanings.get(first.name) as When;
    const readings = (putsMonthFirst ? [true] : [true, false])
      .map((order) => withYears(boundOf(first, order, false), boundOf(last, order, true)))
      .filter((dates) => dates !== undefined);
    const [one, other] = readings;
    if (!one) return undefined;
    const isVague = [first, last].some(({ name }) => name && (meanings.get(name) as When)[0]?.isDoubtful);
    return other && String(other) !== String(one)
      ? doubtful(readings.map((dates) => choice({ dates })))
      : [choice({ dates: one, isDoubtful: isVague })];
  }

  return (text, start) => {
    let at = start;
    const take = (...patterns: RegExp[]): Parts | undefined => {
      for (const pattern of patterns) {
        pattern.lastIndex = at;
        const match = pattern.exec(text);
        if (match) at = pattern.lastIndex;
        if (match) return match.groups ?? {};
      }
      return undefined;
    };

    const first = take(...POINTS);
    if (!first) {
      const { day } = take(SHORT_START) ?? {};
      const last = day && take(...LONG_ENDS);
      if (!last) return undefined;
      const when = last.day ? inOneMonth({ ...last, day }, last) : rangeOf({ month: day }, last);
      return { when, end: at };
    }
    function inOneMonth(from: Parts, to: Parts): When | undefined {
      return Number(from.day) <= Number(to.day) ? rangeOf(from, to) : undefined;
    }

    const afterFirst = at;
    if (take(TO)) {
      const isMonthAlone = first.month !== undefined && first.day === undefined;
      const last = take(...(isMonthAlone ? MONTHS_ALONE : []), ...POINTS);
      if (last) return { when: rangeOf(first, last), end: at };
      const day = first.day && take(LAST_DAY)?.day;
      if (day) return { when: inOneMonth(first, { ...first, day }), end: at };
      at = afterFirst;
    }
    const all = [rangeOf(first, first)];
    for (let more = first.day && take(ANOTHER_DAY); more; more = take(ANOTHER_DAY))
      all.push(inOneMonth({ ...first, day: more.day }, { ...first, day: more.day }));
    return { when: all.includes(undefined) ? undefined : (all as When[]).flat(), end: at };
  };
}

/** One end's year gives the other's, as in "2027 Dec 24-Jan 02". */
function withYears(from: Bound | undefined, to: Bound | undefined): [Bound, Bound] | undefined {
  if (from === undefined || to === undefined) return undefined;
  if (from < 10_000 && to < 10_000) return [from, to];
  if (from < 100 || to < 100) return undefined;
  const [fromDay, toDay] = [from % 10_000, to % 10_000];
  const wrap = fromDay > toDay ? 10_000 : 0;
  if (from < 10_000) return [to - toDay - wrap + from, to];
  if (to < 10_000) return [from, from - fromDay + wrap + to];
  return from <= to ? [from, to] : undefined;
}
