import { CLOCK_WORD } from '../sql/reads-sql.js';

/** What the read check asks Postgres about. It has no comment and no parameter, so like statements are checked once. */
export interface Probe {
  readonly statement: string;
  /**
   * The statement again for each value with a word such as "today", with that value spoilt. If Postgres
   * then complains of a date or time, the word stood for the clock.
   */
  readonly spoilt: readonly string[];
}

/** The start of a block comment, or a whole token in which nothing else has a meaning. */
const TOKEN =
  /\/\*|--[^\n\r]*|;|"[^"]*"|(?<![\w$])(?:[eE]'(?:[^'\\]|\\.|'')*'|\$\d+|(\$[^\s$'"()]*\$).*?\1)|'(?:[^']|'')*'/gs;
const HAS_CLOCK_WORD = new RegExp(`\\b${CLOCK_WORD}\\b`, 'i');

/** One for each statement in `text`. */
export function probesOf(text: string, params: readonly unknown[]): Probe[] {
  const probes: Probe[] = [];
  let parts: string[] = [];
  let suspects: [place: number, spoilt: string][] = [];
  const endStatement = (): void => {
    const joined = (some: string[]): string => withShortLists(some.join('').trim());
    const spoilt = suspects.map(([place, value]) =>
      joined(parts.map((part, at) => (at === place ? value : part))),
    );
    const statement = joined(parts);
    if (statement) probes.push({ statement, spoilt: [...new Set(spoilt)] });
    [parts, suspects] = [[], []];
  };

  let position = 0;
  for (let match = tokenFrom(text, 0); match; match = tokenFrom(text, position)) {
    const [token] = match;
    parts.push(text.slice(position, match.index));
    position = token === '/*' ? endOfComment(text, match.index) : match.index + token.length;
    if (token === ';') endStatement();
    else if (token === '/*' || token.startsWith('--')) parts.push(' ');
    else {
      const isParameter = /^\$\d+$/.test(token);
      const value = isParameter
        ? textOf(params[Number(token.slice(1)) - 1])
        : token.replace(/^(e?'|\$.*?\$)/i, '');
      if (!token.startsWith('"') && HAS_CLOCK_WORD.test(value)) suspects.push([parts.length, spoil(value)]);
      // Postgres infers the type of a null as it does that of a parameter.
      parts.push(isParameter ? 'null' : token);
    }
  }
  parts.push(text.slice(position));
  endStatement();
  return probes;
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

/** Lists of any length become one statement. */
function withShortLists(statement: string): string {
  return statement.replace(/ in \((?:null, )*(null|'not now')(?:, null)*\)/g, ' in ($1)');
}
