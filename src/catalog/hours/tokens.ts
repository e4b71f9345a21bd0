import type { Days, Dialect, Meaning } from './dialects.js';

/** A time of day as written, before it is known which half of the day is meant. */
export interface Numeral {
  readonly hour: number;
  readonly minute: number | undefined;
  readonly hasTwoDigits: boolean;
  readonly hasColon: boolean;
}

export type Token = Meaning | Days | Numeral;

/** Without a colon or an h, only quarters of an hour are taken: "1.10-15.10", "2019-2023" and "1-15日" are dates. */
const NUMERAL =
  /(\d\d?)(?:([:h時点])([0-5]\d)(?::00|分)?|(?:\.|(?<=\d\d))(00|15|30|45)|(?![月日]))(?!\d|\.\d)/y;

/** A full week takes about 100. Each language may read the text, and a search should not wait for that. */
const MAX_TOKENS = 400;

/** Lower case, with no accents and one form of each dash and space. */
export function simplify(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f\p{Cf}]/gu, '')
    .replace(/\p{Dash}/gu, '-')
    .replace(/\s+/g, (gap) => (/[\n\r]/.test(gap) ? '\n' : ' '))
    .trim()
    .toLowerCase();
}

/** Makes a function that splits simplified text, or gives undefined at anything that is not in the dialect. */
export function tokenizer(dialect: Dialect): (text: string) => Token[] | undefined {
  const phrases = [...dialect.keys()]
    .sort((a, b) => b.length - a.length)
    .map((phrase) =>
      phrase
        .replace(/[.|+()]/g, '\\$&')
        .replace(/[a-z]$/, '$&(?![a-z])')
        .replace(/\d$/, '$&(?!\\d)'),
    );
  const PHRASE = new RegExp(phrases.join('|'), 'y');

  return (text) => {
    const tokens: Token[] = [];
    for (let at = 0; at < text.length; at += Number(text[at] === ' ')) {
      PHRASE.lastIndex = NUMERAL.lastIndex = at;
      const phrase = PHRASE.exec(text);
      const match = phrase ?? NUMERAL.exec(text);
      if (!match || tokens.length >= MAX_TOKENS) return undefined;
      const token = phrase ? (dialect.get(phrase[0]) as Token) : numeralOf(match);
      // Before anything else, "Hours" and the end of its line are a heading.
      const isHeading = tokens.length === 0 && (token === 'hourUnit' || token === 'stop');
      const withHalf = typeof token === 'object' && withHalfAfter(tokens.at(-1), token);
      if (withHalf) tokens.splice(-1, 1, ...withHalf);
      else if (token !== 'filler' && !isHeading) tokens.push(token);
      at += match[0].length;
    }
    return tokens;
  };
}

/** Turns "下午5:00" into "5:00 pm". Twelve is left alone, since usage differs on whether it is noon or midnight. */
function withHalfAfter(partOfDay: Token | undefined, numeral: Numeral): Token[] | undefined {
  const { hour } = numeral;
  if (partOfDay === 'morning') return hour < 12 ? [numeral, 'am'] : undefined;
  const isPm = partOfDay === 'afternoon' || (partOfDay === 'evening' && hour >= 5);
  if (!isPm || hour === 12) return undefined;
  return hour > 12 ? [numeral] : [numeral, 'pm'];
}

function numeralOf([, hour = '', separator, exact, quarter]: RegExpExecArray): Numeral {
  const minute = exact ?? quarter;
  return {
    hour: Number(hour),
    minute: minute === undefined ? undefined : Number(minute),
    hasTwoDigits: hour.length === 2,
    hasColon: separator === ':',
  };
}
