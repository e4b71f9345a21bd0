import { wrongFields } from '../ui/problems.js';

/** A `small` number is always under 1,000, so a comma in it can only be a decimal one. */
export type NumberKind = 'whole' | 'small' | 'any';

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const MAX_INT = 2 ** 31 - 1;

/** Null for a blank text. Takes a decimal point or a decimal comma, and refuses what could mean two things. */
export function readNumber(typed: string, kind: NumberKind, path: string): number | null {
  const text = typed.normalize('NFKC').replace('−', '-').trim();
  if (text === '') return null;
  const value = Number(text.replace(',', '.'));
  const problem = problemWith(text, value, kind);
  if (problem) throw wrongFields({ [path]: problem });
  return value;
}

function problemWith(text: string, value: number, kind: NumberKind): string | undefined {
  if (kind === 'whole') {
    if (!/^[+-]?\d+$/.test(text)) return 'Write a whole number in digits only, such as 1200.';
    return Math.abs(value) > MAX_INT ? 'This number is too large.' : undefined;
  }
  if (!DECIMAL.test(text)) return 'Write a number such as 4.5, without units or thousands separators.';
  if (kind === 'any' && MAYBE_THOUSANDS.test(text))
    return `This could mean two things. Write ${text.replace(',', '')} or ${text.replace(',', '.')}.`;
  return Number.isFinite(value) ? undefined : 'This number is too large.';
}

/** The two halves of a position that was copied from a map, such as `45.5152, -122.6784`. */
export function splitPosition(text: string): [latitude: string, longitude: string] | undefined {
  const [, latitude, longitude] = /^\s*([-−]?\d+\.\d+)\s*[,;\s]\s*([-−]?\d+\.\d+)\s*$/.exec(text) ?? [];
  return latitude && longitude ? [latitude, longitude] : undefined;
}
