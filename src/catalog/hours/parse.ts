// Turns text into rules. docs/reference/opening-hours.md says what is understood.
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { combineTagged, combineWritten } from './combine.js';
import { isPartOfYear } from './day-reader.js';
import { EVERY_DAY, MAX_CHOICES, weekdaysIn, weekly } from './days.js';
import type { Dialect } from './dialect.js';
import { OPEN_STREET_MAP, WRITTEN } from './dialects.js';
import { closes, isUnknown, RuleReader, type Statement } from './rule-reader.js';
import { type Rule, timesIn, UNKNOWN_ALL_DAY } from './schedule.js';
import { cluesIn } from './times.js';
import { isNumeral, namesDays, simplify, type Token, type Tokenizer, tokenizer } from './tokens.js';

/** The API takes no more. Plain SQL can store any length, and a search should not wait for it. */
const MAX_LENGTH = 2000;
/** Listing a day asks every rule about each of them. */
const MAX_TIMES = 64;

/** S and D are Spanish days after "L-V", but at the start they could be in any language. "Mar" is March or martes. */
const HAS_UNCLEAR_START = /^[^a-z]*[sd](?![a-z])|^mar[^a-z]*$/;

/** What people put in a cell to say that there is nothing to put. */
export const SAYS_NONE = /^(|[-–—]+|no|none|nil|n\/?a|無|无|なし)$/i;

const NOTHING_KNOWN: Rule = {
  when: weekly(EVERY_DAY),
  spans: [UNKNOWN_ALL_DAY],
  replaces: true,
  cutsNightBefore: true,
  replacesNight: true,
};

const tokenizeTagged = tokenizer(OPEN_STREET_MAP, true);
const LANGUAGES: [Dialect, Tokenizer][] = WRITTEN.map((dialect) => [dialect, tokenizer(dialect, false)]);

/** Most shops share their hours with many others. The size is roughly in bytes. */
function remembered(
  parse: (text: string) => Rule[] | undefined,
): (text: string) => readonly Rule[] | undefined {
  const parsed = new LRUCache<string, readonly Rule[] | false>({
    maxSize: 2 * 2 ** 20,
    sizeCalculation: (rules, text) => 100 + 2 * text.length + (rules ? 200 * rules.length : 0),
  });
  return (text) => {
    if (text.length > MAX_LENGTH) return undefined;
    let rules = parsed.get(text);
    if (rules === undefined) {
      rules = parse(simplify(text))?.map(trimmed) ?? false;
      // A copy, since the text may be a slice that keeps a much longer string alive.
      parsed.set(structuredClone(text), rules);
    }
    return rules || undefined;
  };
}

/** A list that was pushed to has room for 17 items, and the search index may keep many rules. */
function trimmed({ when, spans, replaces, cutsNightBefore, replacesNight }: Rule): Rule {
  const isShared = when === weekly(weekdaysIn(when));
  return {
    when: isShared ? when : when.slice(),
    spans: spans.slice(),
    replaces,
    cutsNightBefore,
    replacesNight,
  };
}

/** The rules of `openHours`, or undefined if nothing is understood. */
export const parseHours = remembered((text) => {
  const rules = read(text);
  if (!rules || rules.every(isUnknown)) return undefined;
  // "Closed on Sundays" and "PH 10:00-14:00" say nothing of the other days.
  const describesWeek = rules.some(
    (rule) => !closes(rule) && !isUnknown(rule) && rule.when.some(({ holiday }) => holiday === undefined),
  );
  return describesWeek ? rules : [NOTHING_KNOWN, ...rules];
});

/** The rules of `specialHours`. Each also takes the place of the usual night that begins on its days. */
export const parseSpecialHours = remembered((text) => {
  const rules = read(text);
  // After a comma, OpenStreetMap would add "Dec 31 09:00-13:00" to the usual hours.
  const cleared = rules
    ?.filter((rule) => !rule.replaces && !closes(rule))
    .map((rule) => ({ ...NOTHING_KNOWN, when: rule.when, spans: [] }));
  return rules && [...(cleared ?? []), ...rules.map((rule) => ({ ...rule, replacesNight: rule.replaces }))];
});

/** A shop's rules, or undefined if nothing is known. Special hours that are not understood could close any day. */
export function rulesOf(openHours: string | null, specialHours: string | null): readonly Rule[] | undefined {
  const usual = openHours ? parseHours(openHours) : undefined;
  if (!specialHours || SAYS_NONE.test(specialHours.trim())) return usual;
  const special = parseSpecialHours(specialHours);
  return special && (usual ?? [NOTHING_KNOWN]).concat(special);
}

function read(text: string): Rule[] | undefined {
  if (HAS_UNCLEAR_START.test(text)) return undefined;
  const [main = '', fallback] = text.split(' || ');
  const rules = readIn(main, false) ?? readIn(main, true);
  if (!rules || rules.reduce((sum, { when }) => sum + when.length, 0) > MAX_CHOICES) return undefined;
  if (timesIn(rules).length > MAX_TIMES) return undefined;
  if (fallback === undefined) return rules;
  // What follows OpenStreetMap's || holds wherever the rest is not open.
  if (!tokenizeTagged(main, false)) return readIn(text, false);
  return [NOTHING_KNOWN, ...rules.map((rule) => (rule.replaces ? withUnknownGaps(rule) : rule))];
}

const withUnknownGaps = (rule: Rule): Rule =>
  closes(rule) ? rule : { ...rule, spans: [{ ...UNKNOWN_ALL_DAY }, ...rule.spans] };

const othersIn = (tokens: readonly Token[]): number => tokens.filter((token) => token === 'other').length;

/** Of the dialects that know the most of its words, OpenStreetMap's comes first. */
function readIn(text: string, isLenient: boolean): Rule[] | undefined {
  const tagged = tokenizeTagged(text, isLenient);
  const hasTaggedTimes = tagged?.every((token) => !isNumeral(token) || token.hasColon) ?? false;
  const mayBeTagged = hasTaggedTimes && !tagged?.includes('other') && Boolean(tagged?.some(namesDays));
  const statementsOf = (tokens: Token[], dialect: Dialect): Statement[] | undefined => {
    if (tokens.length === 0 || tokens.includes('unbounded')) return undefined;
    const clues = cluesIn(tokens, dialect.clock, mayBeTagged);
    return new RuleReader(tokens, dialect === OPEN_STREET_MAP, clues).statements(isLenient);
  };
  const readTagged = (): Rule[] | undefined => {
    const statements = tagged && statementsOf(tagged, OPEN_STREET_MAP);
    return statements && combineTagged(statements);
  };
  const rules = isLenient ? undefined : readTagged();
  if (rules) return rules;

  const readings = LANGUAGES.flatMap(([dialect, tokenize]) => {
    const tokens = tokenize(text, isLenient);
    return tokens ? { dialect, tokens, others: othersIn(tokens) } : [];
  });
  const fewest = Math.min(...readings.map(({ others }) => others));
  const best = readings.filter(({ others }) => others === fewest);
  if (isLenient && best.some(({ tokens }) => tokens.includes('unbounded')) && !mayBeTagged) return undefined;
  if (isLenient && tagged && hasTaggedTimes && othersIn(tagged) <= fewest) return readTagged();

  // All languages that can read the text must agree: "Ma-Do" is other days in Dutch than in Spanish.
  let agreed: Statement[] | undefined;
  for (const { dialect, tokens } of best) {
    const statements = statementsOf(tokens, dialect);
    if (agreed && statements && !isDeepStrictEqual(statements, agreed)) return undefined;
    agreed ??= statements;
    // Times alone are the same in every language.
    if (agreed && !tokens.some(namesDays)) break;
  }
  return agreed && combineWritten(agreed, isPartOfYear(best[0]?.tokens.find((token) => token !== 'since')));
}
