import { dateFinder } from './dates.js';
import { choice, type Days, isOneDay, nthBit, type When } from './days.js';
import { anyOf, type Dialect, type Meaning, type Ordinal } from './dialect.js';

/** A time of day as written, before it is known which half of the day is meant. */
export interface Numeral {
  readonly hour: number;
  readonly minute: number | undefined;
  readonly hasTwoDigits: boolean;
  readonly hasColon: boolean;
  /** As in 9:0, which only programs write. */
  readonly hasShortMinute: boolean;
}

/** Weekdays alone are `Days`, and other days are a `When`. */
export type Token = Meaning | Days | When | Numeral | Ordinal;

export const isNumeral = (token: Token | undefined): token is Numeral =>
  typeof token === 'object' && 'hour' in token;
export const isWhen = (token: Token | undefined): token is When => Array.isArray(token);
export const namesDays = (token: Token | undefined): token is Days | When =>
  typeof token === 'number' || isWhen(token);
const isOrdinal = (token: Token | undefined): token is Ordinal => typeof token === 'object' && 'nth' in token;

/** Without a colon or an h, only quarters of an hour are taken: "1.10-15.10", "2019-2023" and "1-15日" are dates. */
const NUMERAL =
  /(\d\d?)(?:([:h時时点點])([0-5]\d|(?<=:)\d|半)(?::00|分)?|(?:\.|(?<=\d\d))(00|15|30|45)|(?![月日]))(?!\d|\.\d)/y;
const OTHER = /[a-z]+|[\d.:]+|./suy;
/** OpenStreetMap's own forms. */
const REMARK = /"[^"]*"/y;
const NTHS = /\[((?:,?(?:-[1-5]|[1-5](?:-[1-5])?))+)\]/y;
const WEEK_NUMBERS = /week \d[\d,/-]*/y;

/** A full week takes about 100. Each language may read the text, and a search should not wait for that. */
const MAX_TOKENS = 600;

/** Lower case, with no accents and one form of each dash, apostrophe and space. */
export function simplify(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\p{Cf}]/gu, '')
    .replace(/\p{Dash}/gu, '-')
    .replaceAll('’', "'")
    .replace(/\s+/g, (gap) => (/[\n\r]/.test(gap) ? '\n' : ' '))
    .trim()
    .toLowerCase();
}

/** Splits simplified text. It gives undefined if that is too long or, unless `isLenient`, has a word of no list. */
export type Tokenizer = (text: string, isLenient: boolean) => Token[] | undefined;

export function tokenizer(dialect: Dialect, isTagged: boolean): Tokenizer {
  const PHRASE = new RegExp(anyOf(dialect.meanings.keys()), 'y');
  const datesAt = dateFinder(dialect);

  return (text, isLenient) => {
    const tokens: Token[] = [];
    let at = 0;
    const take = (pattern: RegExp): RegExpExecArray | null => {
      pattern.lastIndex = at;
      const match = pattern.exec(text);
      if (match) at = pattern.lastIndex;
      return match;
    };

    function next(): Token {
      // The 12/14 of "9-12/14-18" is no date.
      const dates = tokens.at(-1) === 'to' && isNumeral(tokens.at(-2)) ? undefined : datesAt(text, at);
      if (dates) {
        at = dates.end;
        return dates.when ?? 'unbounded';
      }
      if (isTagged && take(REMARK)) return 'remark';
      if (isTagged && take(WEEK_NUMBERS)) return [choice({ isDoubtful: true })];
      const phrase = take(PHRASE);
      if (phrase) {
        const meaning = dialect.meanings.get(phrase[0]) as Token;
        const nths = typeof meaning === 'number' && isOneDay(meaning) && take(NTHS);
        return nths ? [choice({ days: meaning as Days, nth: nthsIn(nths[1] as string) })] : meaning;
      }
      const numeral = take(NUMERAL);
      if (numeral) return numeralOf(numeral);
      take(OTHER);
      return 'other';
    }

    for (; at < text.length; at += Number(text[at] === ' ')) {
      const token = next();
      if (tokens.length >= MAX_TOKENS || (token === 'other' && !isLenient)) return undefined;
      // Before anything else, "Hours" and the end of its line are a heading.
      const isHeading = tokens.length === 0 && (token === 'hourUnit' || token === 'stop');
      if (token !== 'filler' && !isHeading) tokens.push(token);
    }
    return joined(tokens);
  };
}

/** Joins each word that stands before another to that one. */
function joined(tokens: readonly Token[]): Token[] {
  const firstHalf = tokens.findIndex((token) => token === 'am' || token === 'pm');
  const putsHalfFirst =
    firstHalf >= 0 && !isNumeral(tokens[firstHalf - 1]) && isNumeral(tokens[firstHalf + 1]);
  const all: Token[] = [];
  for (let token of tokens) {
    if (putsHalfFirst && (token === 'am' || token === 'pm')) token = token === 'am' ? 'morning' : 'afternoon';
    if (all.at(-1) === 'since' && !(isWhen(token) && token[0]?.dates)) all.pop();
    // The 4 of "第2・4火曜".
    if (isNumeral(token) && token.hour <= 5 && all.at(-1) === 'and' && isOrdinal(all.at(-2)))
      token = { nth: nthBit(token.hour) };
    const withHalf = isNumeral(token) && withHalfAfter(all.at(-1), token, all.at(-2) === 'to');
    if (withHalf) all.splice(-1, 1, ...withHalf);
    else if (typeof token === 'number' && isOneDay(token) && isOrdinal(all.at(-1)))
      all.push([choice({ days: token, nth: takeOrdinals(all) })]);
    else all.push(token);
  }
  return all.includes('lastOrder') ? withoutLastOrders(all) : all;
}

/** Takes "first and third" from the end. */
function takeOrdinals(tokens: Token[]): number {
  const { nth } = tokens.pop() as Ordinal;
  const last = tokens.at(-1);
  if ((last === 'and' || last === 'comma') && isOrdinal(tokens.at(-2))) tokens.pop();
  return isOrdinal(tokens.at(-1)) ? nth | takeOrdinals(tokens) : nth;
}

function withoutLastOrders(tokens: Token[]): Token[] {
  for (let at = tokens.length - 1; at >= 0; at--) {
    if (tokens[at] !== 'lastOrder' || !isNumeral(tokens[at + 1])) continue;
    const start = tokens[at - 1] === 'comma' ? at - 1 : at;
    const hasUnit = ['am', 'pm', 'hourUnit'].includes(tokens[at + 2] as Meaning);
    tokens.splice(start, at - start + (hasUnit ? 3 : 2));
  }
  return tokens;
}

/** Turns "下午5:00" into "5:00 pm". A closing at twelve is left alone, since usage differs on whether it is noon or midnight. */
function withHalfAfter(
  partOfDay: Token | undefined,
  numeral: Numeral,
  isClosing: boolean,
): Token[] | undefined {
  const { hour } = numeral;
  if (partOfDay === 'morning') return hour < 12 ? [numeral, 'am'] : undefined;
  const isPm = partOfDay === 'afternoon' || (partOfDay === 'evening' && hour >= 5);
  if (!isPm || (hour === 12 && (isClosing || partOfDay === 'evening'))) return undefined;
  return hour > 12 ? [numeral] : [numeral, 'pm'];
}

/** Of a list such as 1-2,-1. */
function nthsIn(list: string): number {
  let nths = 0;
  for (const [, first, last = first] of list.matchAll(/(-?\d)(?:-(\d))?/g))
    for (let nth = Number(first); nth <= Number(last); nth++) nths |= nthBit(nth);
  return nths;
}

function numeralOf([, hour = '', separator, exact, quarter]: RegExpExecArray): Numeral {
  const minute = exact === '半' ? '30' : (exact ?? quarter);
  return {
    hour: Number(hour),
    minute: minute === undefined ? undefined : Number(minute),
    hasTwoDigits: hour.length === 2,
    hasColon: separator === ':',
    hasShortMinute: minute?.length === 1,
  };
}
