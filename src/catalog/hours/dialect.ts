// What a dialect is. Their words are in dialects.ts.
import { type Bound, choice, type Days, EVERY_DAY, nthBit, type When } from './days.js';

/**
 * What a word or sign means.
 * - `morning`, `afternoon` and `evening` stand before their time, and so does `lastOrder`, which is skipped with it.
 * - `onward` stands for an end that is not given, and `unsaid` for hours that are not, as in "by appointment".
 * - `since` matters only before a date, and `filler` nowhere.
 * - `unbounded` may reach beyond the days that are named, as in "for two weeks". Its text is not read.
 * - `remark` is in quotes, and `other` is in no list.
 */
export type Meaning =
  | 'to'
  | 'and'
  | 'comma'
  | 'except'
  | 'stop'
  | 'closed'
  | 'allDay'
  | 'onward'
  | 'unsaid'
  | 'am'
  | 'pm'
  | 'morning'
  | 'afternoon'
  | 'evening'
  | 'lastOrder'
  | 'hourUnit'
  | 'noon'
  | 'midnight'
  | 'nextDay'
  | 'since'
  | 'unbounded'
  | 'filler'
  | 'remark'
  | 'other';

/** "First", "last" and their like, before a weekday. */
export interface Ordinal {
  readonly nth: number;
}

const on = (from: Bound, to: Bound = from) => choice({ dates: [from, to] });
const around = (from: Bound, to: Bound) => choice({ dates: [from, to], isDoubtful: true });
const HOLIDAYS = choice({ holiday: '' });

/** Of days with a date, the first choice is what a range begins or ends with. */
const NAMED = {
  everyDay: EVERY_DAY,
  weekdays: 0b0011111,
  weekend: 0b1100000,
  holidays: [HOLIDAYS],
  daysOff: [choice({ days: 0b1100000 }), HOLIDAYS],
  someDays: [choice({ isDoubtful: true })],
  christmasEve: [on(1224)],
  christmasDay: [on(1225)],
  christmas: [on(1225), around(1224, 1226)],
  boxingDay: [on(1226)],
  newYearsEve: [on(1231)],
  newYearsDay: [on(101)],
  turnOfYear: [around(1226, 107)],
  lunarNewYear: [around(119, 301)],
  goodFriday: [on(-2)],
  easterSunday: [on(0)],
  easterMonday: [on(1)],
  easter: [on(0), around(-2, 1)],
  thanksgiving: [choice({ holiday: 'Thanksgiving' })],
} satisfies Record<string, Days | When>;

/** Each value lists phrases in lower case and without accents, with `_` for a space within one. */
export type Phrases = Partial<Record<Meaning | keyof typeof NAMED, string>>;

export interface Words extends Phrases {
  /** The names of each day from Monday on, with `|` between days. */
  readonly week: string;
  /** Likewise, from January on. */
  readonly months?: string;
  /** Likewise, from the first to the fifth, and then the last. */
  readonly ordinals?: string;
  /** The clock that its writers take for granted, if any. */
  readonly clock?: 12 | 24;
  /** Whether 3/4 can only be in March. */
  readonly putsMonthFirst?: boolean;
}

/** One way to write hours. A text keeps to one, since "Do" is a Thursday in German and a Sunday in Spanish. */
export interface Dialect extends Pick<Words, 'clock' | 'putsMonthFirst'> {
  readonly meanings: ReadonlyMap<string, Meaning | Days | When | Ordinal>;
  readonly months: ReadonlyMap<string, number>;
}

function entries<Value>(phrases: string, value: Value): [string, Value][] {
  return (phrases.match(/[^ ]+/g) ?? []).map((phrase) => [phrase.replaceAll('_', ' '), value]);
}

function numbered<Value>(lists: string, valueAt: (place: number) => Value): [string, Value][] {
  return lists.split('|').flatMap((phrases, place) => entries(phrases, valueAt(place)));
}

export function dialect(words: Words, signs: Phrases = {}): Dialect {
  const { week, months = '', ordinals = '', clock, putsMonthFirst, ...phrases } = words;
  const meanings = new Map<string, Meaning | Days | When | Ordinal>([
    ...numbered(week, (day) => 1 << day),
    ...numbered(ordinals, (place) => ({ nth: nthBit(place < 5 ? place + 1 : -1) })),
    ...[...Object.entries(signs), ...Object.entries(phrases)].flatMap(([name, list]) =>
      entries(list, NAMED[name as keyof typeof NAMED] ?? name),
    ),
  ]);
  return { meanings, months: new Map(numbered(months, (place) => place + 1)), clock, putsMonthFirst };
}

/** Matches the longest of some phrases, but no part of a word or number. */
export function anyOf(phrases: Iterable<string>): string {
  const patterns = [...phrases]
    .sort((a, b) => b.length - a.length)
    .map((phrase) =>
      phrase
        .replace(/[.|+()[\]{}*]/g, '\\$&')
        .replace(/[a-z]$/, '$&(?![a-z])')
        .replace(/\d$/, '$&(?!\\d)'),
    );
  return `(?:${patterns.join('|') || '(?!)'})`;
}
