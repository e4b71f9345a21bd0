// What a text's statements mean together, where more than one names a day.
import { isPartOfYear } from './day-reader.js';
import {
  both,
  type Choice,
  choice,
  countOf,
  type Days,
  doubtful,
  EVERY_DAY,
  isFewDates,
  isWeekly,
  lengthOf,
  startsWithin,
  WEEKDAYS,
  type When,
  weekly,
} from './days.js';
import { closes, isUnknown, type Statement } from './rule-reader.js';
import { CLOSED, CLOSED_ALL_DAY, OPEN, type Rule, type Span, UNKNOWN, UNKNOWN_ALL_DAY } from './schedule.js';

/** Open hours come last, so that an open end hides none of them. */
const openLast = (spans: readonly Span[]): Span[] =>
  spans.toSorted((a, b) => Number(a.state === OPEN) - Number(b.state === OPEN));

/**
 * OpenStreetMap's meaning. A rule replaces all that was said of its days, from midnight to midnight,
 * unless it is additional or only closes some hours.
 */
export function combineTagged(statements: readonly Statement[]): Rule[] {
  return statements.map((statement) => {
    const { when, spans, isAdditional } = statement;
    const replaces =
      spans[0] === CLOSED_ALL_DAY || isUnknown(statement) || !(isAdditional || closes(statement));
    return { when, spans: openLast(spans), replaces, cutsNightBefore: replaces, replacesNight: false };
  });
}

/** The statements for one season, date or kind of day, such as first Saturdays. */
interface Group {
  readonly scope: Choice;
  readonly statements: { days: Days; spans: readonly Span[] }[];
}

/**
 * People's meaning. A night belongs to the day on which it starts, and in whatever order the rules stand,
 * one for fewer days is an exception to one for more.
 */
export function combineWritten(statements: readonly Statement[], startsWithSeason: boolean): Rule[] {
  const groups = new Map<string, Group>();
  for (const { when, spans } of underHeadings(statements, startsWithSeason)) {
    for (const each of when) {
      const scope = choice({ ...each, days: EVERY_DAY });
      const key = JSON.stringify(scope);
      const group = groups.get(key) ?? { scope, statements: [] };
      groups.set(key, group);
      group.statements.push({ days: each.days, spans });
    }
  }
  const rules = [...groups.values()].flatMap(rulesOf).sort((a, b) => breadthOf(b) - breadthOf(a));
  return rules.every(isUsual) ? rules : withClosuresLast(onUsualDays(rules));
}

const daysOf = (rules: readonly Rule[]): Days => rules.reduce((days, rule) => days | scopeOf(rule).days, 0);

/** "Mon-Fri 9am-5pm; August 9am-1pm" does not say whether it opens on Sundays in August. */
function onUsualDays(rules: readonly Rule[]): Rule[] {
  const usual = daysOf(rules.filter((rule) => isUsual(rule) && opens(rule)));
  return rules.map((rule) => {
    const scope = scopeOf(rule);
    if (!usual || !opens(rule) || !scope.dates || lengthOf(scope) < 7 || scope.days !== EVERY_DAY)
      return rule;
    const others = both(rule.when, weekly(EVERY_DAY & ~usual)) ?? [];
    return { ...rule, when: [choice({ ...scope, days: usual }), ...doubtful(others)] };
  });
}

/** "Closed Sundays" holds in every season that does not name them, and "closed in August" on its first Saturday. */
function withClosuresLast(widestFirst: readonly Rule[]): Rule[] {
  const closures = widestFirst.filter((rule) => !opens(rule));
  const usuallyClosed = daysOf(closures.filter(isUsual));
  const breaks = closures.map(scopeOf).filter(isFewDates);
  const layerOf = (rule: Rule): number => {
    const scope = scopeOf(rule);
    const isInBreak = isFewDates(scope) && breaks.some((other) => startsWithin(scope, other));
    if (isInBreak || lengthOf(scope) === 1) return 4;
    if (!opens(rule)) return isUsual(rule) ? 1 : 3;
    return (scope.days & ~usuallyClosed) === 0 ? 2 : 0;
  };
  return widestFirst.toSorted((a, b) => layerOf(a) - layerOf(b));
}

const scopeOf = ({ when }: Rule): Choice => when[0] as Choice;
const opens = (rule: Rule): boolean => !closes(rule) && !isUnknown(rule);
const isUsual = (rule: Rule): boolean => isWeekly(scopeOf(rule)) && !scopeOf(rule).isDoubtful;

/** About how many days of a year it is for. */
function breadthOf(rule: Rule): number {
  const scope = scopeOf(rule);
  if (isUsual(rule)) return Number.MAX_SAFE_INTEGER;
  if (isFewDates(scope)) return lengthOf(scope) / 100;
  return scope.holiday !== undefined ? 1 : scope.nth ? 2 : Math.min(lengthOf(scope), 1e9);
}

/** In "Apr-Oct: Mon-Fri 9am-5pm, Sat 10am-2pm" the season is Saturday's too. Later in a text it only may be. */
function underHeadings(statements: readonly Statement[], startsWithSeason: boolean): Statement[] {
  let season: When | undefined;
  return statements.map((statement) => {
    const { when } = statement;
    if (closes(statement) || isUnknown(statement)) return statement;
    if (isPartOfYear(when)) {
      season = when.map((each) => choice({ dates: each.dates, isDoubtful: each.isDoubtful }));
      season = [...new Map(season.map((each) => [JSON.stringify(each), each])).values()];
      return statement;
    }
    const inSeason = season && both(when, season);
    return inSeason
      ? { ...statement, when: startsWithSeason ? inSeason : [...inSeason, ...doubtful(when)] }
      : statement;
  });
}

function rulesOf({ scope, statements }: Group): Rule[] {
  const widestFirst = statements.toSorted((a, b) => countOf(b.days) - countOf(a.days));
  /** Days that the same statements name share a rule. */
  const sharing = new Map<string, Days>();
  for (const day of WEEKDAYS) {
    const key = widestFirst.map(({ days }) => Number((days & day) !== 0)).join('');
    if (key.includes('1')) sharing.set(key, (sharing.get(key) ?? 0) | day);
  }
  return [...sharing.values()].map((days) => ({
    when: isWeekly(scope) && !scope.isDoubtful ? weekly(days) : [choice({ ...scope, days })],
    spans: openLast(spansOfDay(widestFirst.filter((statement) => statement.days & days))),
    replaces: true,
    cutsNightBefore: false,
    replacesNight: true,
  }));
}

const overlap = (a: Span, b: Span): boolean => a.from < b.to && b.from < a.to;

/** A day whose statements contradict each other is unknown. */
function spansOfDay(widestFirst: Group['statements']): readonly Span[] {
  let spans: readonly Span[] = [];
  let wider: Days = 0;
  for (const rule of widestFirst) {
    const isException = rule.days !== wider && (rule.days & wider) === rule.days;
    if (rule.spans.some((span) => spans.some((other) => overlap(span, other)))) {
      const isClosedTwice = closes(rule) && spans[0]?.state === CLOSED;
      if (!isException && !isClosedTwice) return [UNKNOWN_ALL_DAY];
      spans = rule.spans;
    } else if (isException) {
      // "Daily 5pm-11pm, Sun 10am-3pm" does not say whether Sunday has its evening too.
      spans = [...spans.map((span): Span => ({ ...span, state: UNKNOWN })), ...rule.spans];
    } else spans = [...spans, ...rule.spans];
    wider = rule.days;
  }
  return spans;
}
