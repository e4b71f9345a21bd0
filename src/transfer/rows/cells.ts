import { isObject } from '../files/record-file.js';

/** Says why a value does not fit its field. It is returned, not thrown: some files have one in every row. */
export class Misfit {
  constructor(readonly reason: string) {}
}

export type DecimalMark = '.' | ',';

/** A spreadsheet would run text that starts like this. Apostrophes count too, so that the guard can be undone. */
const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

export function guardFormula(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguardFormula(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

export function readText(value: unknown): string | Misfit {
  if (typeof value === 'object') return new Misfit('is not text');
  // Fixed-width exports pad with NULs.
  return String(value).replace(/\0+$/, '').trim().normalize();
}

/** An id, postcode or phone number, which a spreadsheet may have taken for a number. */
export function readCode(value: unknown): string | Misfit {
  const text = readText(value);
  if (typeof text !== 'string') return text;
  const isRounded =
    /^\d([.,]\d+)?E\+\d+$/i.test(text) ||
    (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER);
  return isRounded ? new Misfit('has lost digits in a spreadsheet') : text.replace(/^(\d+)[.,]0{1,2}$/, '$1');
}

export function readBoolean(value: unknown): boolean | Misfit {
  const [, yes, no] = /^(?:(true|t|yes|y|1)|(false|f|no|n|0))$/i.exec(String(value).trim()) ?? [];
  return yes || no ? Boolean(yes) : new Misfit('is neither yes nor no');
}

function plainDigits(value: unknown): string {
  return String(value).normalize('NFKC').trim().replace('−', '-');
}

/** The mark that a number's own spelling proves, as 12,5 and 1.234,50 do but 1,234 does not. */
export function decimalMarkOf(value: unknown): DecimalMark | undefined {
  if (typeof value !== 'string') return undefined;
  const [, whole = '', mark, fraction = ''] =
    /^[-+]?([\d.,' ]*)([.,])(\d+)(?:e[-+]?\d+)?$/i.exec(plainDigits(value)) ?? [];
  if (!mark || whole.includes(mark)) return undefined;
  return fraction.length !== 3 || !/^[1-9]\d{0,2}$/.test(whole) ? (mark as DecimalMark) : undefined;
}

/** `usualMark` settles 1,234. `any` is for a field too small to have thousands. */
export function readNumber(value: unknown, usualMark: DecimalMark | 'any' | undefined): number | Misfit {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string') return new Misfit('is not a number');
  const text = plainDigits(value);
  const unclearMark = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1];
  if (unclearMark && !usualMark)
    return new Misfit('could have decimals or thousands, and no other number in the file says which');

  const mark = unclearMark ? (usualMark === 'any' ? unclearMark : usualMark) : decimalMarkOf(text);
  const at = mark && text.includes(mark) ? text.lastIndexOf(mark) : text.length;
  const whole = text.slice(0, at);
  const digits = /^[-+]?\d{1,3}([.,' ])\d{3}(\1\d{3})*$/.test(whole) ? whole.replace(/[.,' ]/g, '') : whole;
  const number = at < text.length ? `${digits}.${text.slice(at + 1)}` : digits;
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(number)
    ? Number(number)
    : new Misfit('is not a number');
}

/** Decimal degrees, with or without a point of the compass, as in 0.12° W. */
export function readDegrees(value: unknown): number | Misfit {
  const [, number, compass] =
    (typeof value === 'string' && /^\s*([\d.,]+) ?°? ?([NSEW]?)\s*$/.exec(value)) || [];
  const degrees = readNumber(number ?? value, 'any');
  return typeof degrees === 'number' && (compass === 'S' || compass === 'W') ? -degrees : degrees;
}

/** Takes a JSON array too. A comma separates only where no stronger separator is used. */
export function readList(value: unknown, kind: 'names' | 'addresses'): string[] | Misfit {
  let items = value;
  if (typeof value === 'string') {
    // A comma inside one address, as in a CDN's options, is followed by neither a scheme nor a path.
    const comma = kind === 'addresses' && value.includes('://') ? /,\s*(?=https?:|\/|$)/ : /[,，、]/;
    const strong = kind === 'addresses' ? /[|\n]|;\s*(?=https?:|\/|$)/ : /[;|\n；]/;
    items = parseArray(value) ?? value.split(strong.test(value) ? strong : comma);
  }
  const texts = [items]
    .flat()
    .map((item) => readText(isObject(item) ? (item.name ?? item.title ?? item.url ?? item) : (item ?? '')));
  return texts.every((text) => typeof text === 'string')
    ? texts.filter(Boolean)
    : new Misfit('is not a list of texts');
}

export function parseArray(text: string): unknown[] | undefined {
  try {
    return text.startsWith('[') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
