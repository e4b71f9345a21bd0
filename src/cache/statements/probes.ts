import { CLOCK_WORD } from '../sql/reads-sql.js';

/** What Postgres is asked about. It has no comment, and `in ($1, $2)` is `in ($1)`, so like statements are analysed once. */
export interface Probe {
  readonly statement: string;
  /** The same with nulls, of which Postgres needs to know no type, and takes any number. */
  readonly withoutParameters: string;
  /** For each of its parameters, the places of the original ones that it stands for. */
  readonly parameters: readonly (readonly number[])[];
  /**
   * The statement again for each value with a word such as "today", with that value spoilt. If Postgres
   * then complains of a date or time, the word stood for the clock.
   */
  readonly spoilt: readonly string[];
}

/** The start of a block comment, or a whole token in which nothing else has a meaning. */
const TOKEN =
  /\/\*|--[^\n\r]*|;|"[^"]*"|(?<= in \()\$\d+(?:, \$\d+)+(?=\))|(?<![\w$])(?:[eE]'(?:[^'\\]|\\.|'')*'|\$\d+|(\$[^\s$'"()]*\$).*?\1)|'(?:[^']|'')*'/gs;
const HAS_CLOCK_WORD = new RegExp(`\\b${CLOCK_WORD}\\b`, 'i');

/** Text, or the places of a parameter or of a list of them. */
type Part = string | number[];

/** One for each statement in `text`. */
export function probesOf(text: string, params: readonly unknown[]): Probe[] {
  const probes: Probe[] = [];
  let parts: Part[] = [];
  let suspects = new Map<number, string>();
  const endStatement = (): void => {
    const parameters = parts.filter((part) => typeof part !== 'string');
    let number = 0;
    const statement = parts
      .map((part) => (typeof part === 'string' ? part : `$${++number}`))
      .join('')
      .trim();
    const texts = parts.map((part) => (typeof part === 'string' ? part : 'null'));
    const spoilt = Array.from(suspects, ([place, value]) => texts.with(place, value).join(''));
    if (statement) probes.push({ statement, withoutParameters: texts.join(''), parameters, spoilt });
    [parts, suspects] = [[], new Map()];
  };
  const add = (part: Part, values: string[]): void => {
    const suspect = values.find((value) => HAS_CLOCK_WORD.test(value));
    if (suspect !== undefined) suspects.set(parts.length, spoil(suspect));
    parts.push(part);
  };

  let position = 0;
  for (let match = tokenFrom(text, 0); match; match = tokenFrom(text, position)) {
    const [token] = match;
    parts.push(text.slice(position, match.index));
    position = token === '/*' ? endOfComment(text, match.index) : match.index + token.length;
    if (token === ';') endStatement();
    else if (token === '/*' || token.startsWith('--')) parts.push(' ');
    else if (/^\$\d/.test(token)) {
      const places = token.split(', ').map((each) => Number(each.slice(1)) - 1);
      add(
        places,
        places.map((place) => textOf(params[place])),
      );
    } else add(token, token.startsWith('"') ? [] : [token.replace(/^(e?'|\$.*?\$)/i, '')]);
  }
  parts.push(text.slice(position));
  endStatement();
  return probes;
}

/** Whether `probesOf` would spoil one of them. */
export function hasClockWord(params: readonly unknown[]): boolean {
  return params.some((value) => HAS_CLOCK_WORD.test(textOf(value)));
}

function tokenFrom(text: string, position: number): RegExpExecArray | null {
  TOKEN.lastIndex = position;
  return TOKEN.exec(text);
}

/** Block comments nest. */
function endOfComment(text: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return text.length;
}

function textOf(value: unknown): string {
  if (Array.isArray(value)) return `{${value.map(textOf)}}`;
  return typeof value === 'string' ? value : '';
}

/** It stays an array or a range, so that Postgres gets as far as its elements. */
function spoil(value: string): string {
  if (/^\s*\{/.test(value)) return "'{not now}'";
  return /^\s*[[(]/.test(value) ? "'[not now,)'" : "'not now'";
}
