import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { closes, combineTagged, combineWritten } from './combine.js';
import { EVERY_DAY, OPEN_STREET_MAP, WRITTEN } from './dialects.js';
import { type Rule, RuleReader } from './rule-reader.js';
import { simplify, tokenizer } from './tokens.js';
import { DAY, type WeeklyHours } from './weekly-hours.js';

/** The API takes no more. Plain SQL can store any length, and a search should not wait for it. */
const MAX_LENGTH = 2000;
const MAX_RULES = 50;

/** S and D are Spanish days after "L-V", but at the start they could be in any language. */
const STARTS_WITH_UNCLEAR_INITIAL = /^[^a-z]*[sd](?![a-z])/;

const tokenizeTagged = tokenizer(OPEN_STREET_MAP);
const WRITTEN_TOKENIZERS = WRITTEN.map(tokenizer);

/** Most shops share their hours with many others. The size is roughly in bytes. */
const parsed = new LRUCache<string, WeeklyHours | false>({
  maxSize: 3 * 2 ** 20,
  sizeCalculation: (_, text) => 250 + 2 * text.length,
});

/** The week that `text` describes, or undefined if any part of it is not understood. See docs/reference/opening-hours.md. */
export function parseHours(text: string): WeeklyHours | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  let hours = parsed.get(text);
  if (hours === undefined) {
    hours = read(simplify(text)) ?? false;
    // A copy, since the text may be a slice that keeps a much longer string alive.
    parsed.set(structuredClone(text), hours);
  }
  return hours || undefined;
}

function read(text: string): WeeklyHours | undefined {
  const tokens = tokenizeTagged(text);
  const tagged = tokens && new RuleReader(tokens, true).rules();
  const rules = tagged ?? writtenRules(text);
  if (!rules || rules.length > MAX_RULES || !describesWeek(rules)) return undefined;
  return tagged ? combineTagged(rules) : combineWritten(rules);
}

/** All languages that can read the text must agree: "Ma-Do" is other days in Dutch than in Spanish. */
function writtenRules(text: string): Rule[] | undefined {
  if (STARTS_WITH_UNCLEAR_INITIAL.test(text)) return undefined;
  let agreed: Rule[] | undefined;
  for (const tokenize of WRITTEN_TOKENIZERS) {
    const tokens = tokenize(text);
    if (!tokens) continue;
    const rules = new RuleReader(tokens, false).rules();
    // Times alone are the same in every language.
    if (rules && !tokens.some((token) => typeof token === 'number')) return rules;
    if (rules && agreed && !isDeepStrictEqual(rules, agreed)) return undefined;
    agreed ??= rules;
  }
  return agreed;
}

/** "Closed on Sundays" alone says nothing of the other days. */
function describesWeek(rules: readonly Rule[]): boolean {
  if (rules.some((rule) => rule.days !== 0 && !closes(rule))) return true;
  const wholeDays = rules.filter(({ spans: [span] }) => span?.from === 0 && span.to === DAY);
  return wholeDays.reduce((days, rule) => days | rule.days, 0) === EVERY_DAY;
}
