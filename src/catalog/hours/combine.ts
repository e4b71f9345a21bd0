// What rules mean together, where more than one names a day.
import type { Days } from './dialects.js';
import type { Rule } from './rule-reader.js';
import { CLOSED, DAY, OPEN, type Span, UNKNOWN, WeeklyHours } from './weekly-hours.js';

const DAYS = [0, 1, 2, 3, 4, 5, 6];
const listOf = (days: Days): number[] => DAYS.filter((day) => days & (1 << day));
export const closes = ({ spans }: Rule): boolean => spans[0]?.state === CLOSED;

/** Open hours come last, so that an open end hides none of them. */
const openLast = (spans: [number, Span][]): [number, Span][] => [
  ...spans.filter(([, { state }]) => state !== OPEN),
  ...spans.filter(([, { state }]) => state === OPEN),
];

/**
 * OpenStreetMap's meaning. A rule replaces all that was said of its days, from midnight to midnight,
 * unless it is additional or only closes some hours.
 */
export function combineTagged(rules: readonly Rule[]): WeeklyHours {
  return new WeeklyHours(
    rules.flatMap((rule) => {
      const days = listOf(rule.days);
      const cleared = rule.isAdditional || closes(rule) ? [] : days;
      return [
        ...cleared.map((day): [number, Span] => [day, { from: 0, to: DAY, state: CLOSED }]),
        ...openLast(days.flatMap((day) => rule.spans.map((span): [number, Span] => [day, span]))),
      ];
    }),
  );
}

/**
 * People's meaning. A night belongs to the day on which it starts, and in whatever order the rules
 * stand, one for some of another's days is an exception to it. Undefined if two contradict each other.
 */
export function combineWritten(rules: readonly Rule[]): WeeklyHours | undefined {
  const widestFirst = rules.toSorted((a, b) => listOf(b.days).length - listOf(a.days).length);
  const week: [number, Span][] = [];
  for (const day of DAYS) {
    const ofDay = widestFirst.filter(({ days }) => days & (1 << day));
    const spans = spansOfDay(ofDay);
    if (!spans) return undefined;
    for (const span of spans) if (span.state !== CLOSED) week.push([day, span]);
  }
  return new WeeklyHours(openLast(week));
}

const overlap = (a: Span, b: Span): boolean => a.from < b.to && b.from < a.to;

function spansOfDay(widestFirst: readonly Rule[]): readonly Span[] | undefined {
  let spans: readonly Span[] = [];
  let wider: Days = 0;
  for (const rule of widestFirst) {
    const isException = rule.days !== wider && (rule.days & wider) === rule.days;
    if (rule.spans.some((span) => spans.some((other) => overlap(span, other)))) {
      if (!isException) return undefined;
      spans = rule.spans;
    } else if (isException) {
      // "Daily 5pm-11pm, Sun 10am-3pm" does not say whether Sunday has its evening too.
      spans = [...spans.map((span): Span => ({ ...span, state: UNKNOWN })), ...rule.spans];
    } else spans = [...spans, ...rule.spans];
    wider = rule.days;
  }
  return spans;
}
