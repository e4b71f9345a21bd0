import { isObject, Link } from '../files/record-file.js';

/** Says why a value does not fit its field. It is returned, not thrown: some files have one in every row. */
export class Misfit {
  constructor(readonly reason: string) {}
}

export type DecimalMark = '.' | ',';

export const NUMERIC = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** Such as #N/A, #REF! and #NAME?, in the spelling of any language. */
export const SPREADSHEET_ERROR = /^#(N\/?[ADV]|¡?¿?[A-Z_]{3,}(\/0)?[!?])$/;

/** A spreadsheet would run text that starts like this. Apostrophes count too, so that the guard can be undone. */
const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

export function guardFormula(text: string): string {
  return FORMULA.test(text) ? `'${text}` : text;
}

export function unguardFormula(text: string): string {
  return text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text;
}

export function readText(value: unknown): string | Misfit {
  if (typeof value === 'object' && !(value instanceof Link)) return new Misfit('is not text');
  const text = String(value);
  // Fixed-width exports pad with NULs. Most text is ASCII, and needs neither step.
  return /^[ -~]*$/.test(text) ? text.trim() : text.replace(/\0+$/, '').trim().normalize();
}

/** Where a link leads, or else the text. */
export function readUrl(value: unknown): string | Misfit {
  if (!(value instanceof Link)) return readText(value);
  return SPREADSHEET_ERROR.test(value.url)
    ? new Misfit('is a link whose address is calculated')
    : readText(value.url);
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

/** A spreadsheet saves TRUE and FALSE in the language of its user. */
const YES =
  /^(true|t|yes|y|1|1[.,]0+|x|on|[✓✔☑✅]|ja|j|wahr|waar|sant?|sand|oui|vrai|s[iíì]|sim|verdadero|verdadeiro|vero|tak|prawda|pravda|да|истина|是|はい)$/iu;
const NO =
  /^(false|f|no|n|0|0[.,]0+|-|off|☐|nein|nee|nej|falsch|onwaar|falskt?|usann|non|faux|n[aã]o|falso|nie|fałsz|nepravda|нет|ложь|否|いいえ)$/iu;

export function readBoolean(value: unknown): boolean | Misfit {
  const text = String(value).trim();
  return YES.test(text) || (NO.test(text) ? false : new Misfit('is neither yes nor no'));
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
  if (value instanceof Link) return readNumber(value.text, usualMark);
  if (typeof value !== 'string') return new Misfit('is not a number');
  // The common case: digits, perhaps with decimals that cannot be a group of thousands.
  if (/^-?\d+(\.(\d\d?|\d{4,}))?$/.test(value)) return Number(value);
  const text = plainDigits(value);
  const unclearMark = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/.exec(text)?.[1];
  if (unclearMark && !usualMark)
    return new Misfit('could have decimals or thousands, and no other number in the file says which');

  const mark = unclearMark ? (usualMark === 'any' ? unclearMark : usualMark) : decimalMarkOf(text);
  const at = mark && text.includes(mark) ? text.lastIndexOf(mark) : text.length;
  const whole = text.slice(0, at);
  const digits = /^[-+]?\d{1,3}([.,' ])\d{3}(\1\d{3})*$/.test(whole) ? whole.replace(/[.,' ]/g, '') : whole;
  const number = at < text.length ? `${digits}.${text.slice(at + 1)}` : digits;
  return NUMERIC.test(number) ? Number(number) : new Misfit('is not a number');
}

/** A figure, perhaps the most that it could be, and a unit. */
const RATING =
  /^\s*[★⭐]*\s*([\d.,]+)\s*(?:(?:\/|out of|of|von|sur|de|su)\s*(5|10|100)(?:\.0)?)?\s*(?:[分星点점★⭐]+|stars?|sterne|[ée]toiles?|estrellas?|stelle)?\s*$/iu;

/** Out of 5, also where it is written as 4.3分, 4.5 stars, 8.6/10 or ★★★★☆. */
export function readRating(value: unknown): number | Misfit {
  if (typeof value !== 'string') return readNumber(value, 'any');
  if (/^([★⭐☆ ]|\ufe0f)+$/u.test(value)) return value.split(/[★⭐]/u).length - 1;
  const [, figure = value, most = 5] = (value.length < 40 && RATING.exec(value)) || [];
  const rating = readNumber(figure, 'any');
  return typeof rating === 'number' ? rating / (Number(most) / 5) : rating;
}

const DEGREES =
  /^([NSEW]?) ?(-?)([\d.,]+) ?(?:[°º] ?(?:([\d.,]+) ?['′’] ?(?:([\d.,]+) ?(?:["″”]|'')?)?)?)? ?([NSEW]?)$/;

/** Decimal degrees, or degrees, minutes and seconds, with or without a point of the compass, as in 0.12° W. */
export function readDegrees(value: unknown): number | Misfit {
  const plain = readNumber(value, 'any');
  const written = plain instanceof Misfit && typeof value === 'string' ? DEGREES.exec(value.trim()) : null;
  if (!written) return plain;
  const [, before, sign, degrees, minutes = '0', seconds = '0', after] = written;
  const [d = 0, m = 0, s = 0] = [degrees, minutes, seconds].map((part) => Number(readNumber(part, 'any')));
  const size = m + s === 0 ? d : Number((d + m / 60 + s / 3600).toFixed(7));
  if (Number.isNaN(size) || m >= 60 || s >= 60) return plain;
  return /[-SW]/.test(`${before}${sign}${after}`) ? -size : size;
}

/** Takes a JSON array too. A comma separates only where no stronger separator is used. */
export function readList(value: unknown, kind: 'names' | 'addresses'): string[] | Misfit {
  let items = value;
  if (typeof value === 'string') {
    // A comma inside one address, as in a CDN's options, is followed by neither a scheme nor a path.
    const comma = kind === 'addresses' && value.includes('://') ? /,\s*(?=https?:|\/|$)/ : /[,，、]/;
    const strong = kind === 'addresses' ? /[|\n]|;\s*(?=https?:|\/|$)/ : /[;|\n；]/;
    items =
      (value[0] === '[' ? parseJson(value) : undefined) ?? value.split(strong.test(value) ? strong : comma);
  }
  const read = kind === 'addresses' ? readUrl : readText;
  const texts = (Array.isArray(items) ? items : [items]).map((item) => read(itemIn(item, kind) ?? ''));
  const fits = texts.every((text) => typeof text === 'string');
  return fits ? texts.filter(Boolean) : new Misfit('is not a list of texts');
}

function itemIn(item: unknown, kind: 'names' | 'addresses'): unknown {
  if (!isObject(item) || item instanceof Link) return item;
  return (kind === 'addresses' ? item.url : undefined) ?? item.name ?? item.title ?? item.url ?? item;
}

/** The list or the object that a cell holds as JSON. */
export function parseJson(text: string): unknown {
  try {
    return text[0] === '[' || text[0] === '{' ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads each cell as a list of its own, since each may have another separator. */
export function joinLists(kind: 'names' | 'addresses'): (values: unknown[]) => unknown[] {
  return (values) => values.flatMap((value): unknown => readList(value, kind));
}
