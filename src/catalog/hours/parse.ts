import { LRUCache } from 'lru-cache';
import { closes, combineTagged, combineWritten } from './combine.js';
import { EVERY_DAY, OPEN_STREET_MAP, WRITTEN } from './dialects.js';
import { type Rule, RuleReader } from './rule-reader.js';
import { simplify, tokenizer } from './tokens.js';
import { DAY, type WeeklyHours } from './weekly-hours.js';

/** The API takes no more. Plain SQL can store any length, and a search should not wait for it. */
const MAX_LENGTH = 2000;
const MAX_RULES = 50;

const READERS = [OPEN_STREET_MAP, ...WRITTEN].map((dialect) => ({
  tokenize: tokenizer(dialect),
  isTagged: dialect === OPEN_STREET_MAP,
}));

/** Most shops share their hours with many others. The size is roughly in bytes. */
const parsed = new LRUCache<string, WeeklyHours | false>({
  maxSize: 3 * 2 ** 20,
  sizeCalculation: (_, text) => 250 + 2 * text.length,
});

/** The week that `text` describes, or undefined if any part of it is not understood. See docs/hours.md. */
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
  for (const { tokenize, isTagged } of READERS) {
    const tokens = tokenize(text);
    const rules = tokens && new RuleReader(tokens, isTagged).rules();
    if (!rules) continue;
    if (rules.length > MAX_RULES || !describesWeek(rules)) return undefined;
    return isTagged ? combineTagged(rules) : combineWritten(rules);
  }
  return undefined;
}

/** "Closed on Sundays" alone says nothing of the other days. */
function describesWeek(rules: readonly Rule[]): boolean {
  if (rules.some((rule) => rule.days !== 0 && !closes(rule))) return true;
  const wholeDays = rules.filter(({ spans: [span] }) => span?.from === 0 && span.to === DAY);
  return wholeDays.reduce((days, rule) => days | rule.days, 0) === EVERY_DAY;
}
