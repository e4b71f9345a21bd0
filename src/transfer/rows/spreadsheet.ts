// A spreadsheet turns each cell that looks like a number, a date or a time into one, and saves it in its own spelling.

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
/** How a spreadsheet saves a number. */
const SAVED_NUMBER = /^-?\p{Sc}?(0|[1-9][\d,.]*?)([.,]\d+)?(e[-+]\d+)?\s?[%\p{Sc}]?\s?$/iu;
const TYPED_NUMBER = /^[-(]?\p{Sc}?\s?([\d.,]+(?:e[-+]?\d+)?)\s?[%\p{Sc}]?[-+)]?$/iu;
/** Excel shows no fewer digits or decimals than this, and saves to CSV what it shows. */
const SHOWN_DIGITS = 9;
const KEPT_DIGITS = 15;

/** Whether `saved` is `original`, or what a spreadsheet makes of it though nobody touches the cell. */
export function isSpreadsheetSpelling(saved: unknown, original: unknown): boolean {
  if (saved === original) return true;
  if (Array.isArray(saved) && Array.isArray(original))
    return (
      saved.length === original.length && saved.every((item, at) => isSpreadsheetSpelling(item, original[at]))
    );
  if (typeof saved === 'number' && typeof original === 'number') {
    return (
      // Where the decimal mark is a comma, 1.234 is a thousand and more.
      (/^-?[1-9]\d{0,2}\.\d{3}$/.test(String(original)) && saved === Math.round(original * 1000)) ||
      Math.abs(saved - original) <= 0.5 * 10 ** -SHOWN_DIGITS ||
      isRounded(saved, original, Math.max(digitsOf(saved), SHOWN_DIGITS))
    );
  }
  if (typeof original !== 'string' || typeof (saved ?? '') !== 'string') return false;
  const [text, typed] = [(saved ?? '') as string, original.trim()];
  const lines = original.replace(/\r\n?/g, '\n');
  return (
    [lines, lines.trimStart()].includes(text.replace(/\r\n/g, '\n')) ||
    text.normalize().replaceAll('\u00a0', ' ') === original ||
    (/^(true|false)$/i.test(typed) && [typed.toLowerCase(), typed.toUpperCase()].includes(text)) ||
    isSavedNumber(text, typed) ||
    isSavedTime(text, typed) ||
    isSavedDate(text, typed)
  );
}

/** Programs differ in how they round a last 5, and Excel cuts off what follows the 15th digit. */
function isRounded(saved: number, original: number, digits: number): boolean {
  const size = Math.abs(original);
  const slack = Number.isSafeInteger(size) && size < 1e15 ? 0 : size * 1e-14;
  return Math.abs(saved - original) <= 0.5 * 10 ** (Math.floor(Math.log10(size)) + 1 - digits) + slack;
}

/** Such as 1234 for 01234, -55044 for 55044-, or 1.2E+04 for 12E3. */
function isSavedNumber(saved: string, typed: string): boolean {
  if (!SAVED_NUMBER.test(saved)) return false;
  const shown = /^-?(\d(?:[.,]\d+)?)E/.exec(saved)?.[1]?.replace(/\D/, '').length;
  const agree = (other: number, value: number): boolean =>
    digitsOf(other) > KEPT_DIGITS ? other === value : isRounded(other, value, shown ?? KEPT_DIGITS);
  return numbersIn(typed).some((value) => numbersIn(saved.trim()).some((other) => agree(other, value)));
}

function digitsOf(value: number): number {
  return value.toExponential().replace(/^-|\.|e.*/g, '').length;
}

/** What the text is worth with a decimal point, and with a decimal comma. */
function numbersIn(text: string): number[] {
  const [, whole, part, parts] = /^(\d+) (\d+)\/(\d+)$/.exec(text) ?? [];
  if (whole) return [Number(whole) + Number(part) / Number(parts)];
  const [, figure] = TYPED_NUMBER.exec(text) ?? [];
  if (!figure) return [];
  const scale = (/^[-(]|-$/.test(text) ? -1 : 1) / (text.includes('%') ? 100 : 1);
  return [figure.replace(/,(?=\d{3}(\D|$))/g, ''), figure.replace(/\.(?=\d{3}(\D|$))/g, '').replace(',', '.')]
    .map((plain) => Math.min(Number(plain), Number.MAX_VALUE) * scale)
    .filter((value) => !Number.isNaN(value));
}

/** Such as 09:00:00 AM for 9am. A workbook gives a time past midnight with the date of its day 1. */
function isSavedTime(saved: string, typed: string): boolean {
  const secondsIn = (text: string): number => {
    const [, hours, minutes = 0, seconds = 0, half] =
      /^(\d+)(?=:| ?[ap]m)(?::(\d\d?))?(?::(\d\d?))? ?([ap]m)?$/i.exec(text) ?? [];
    const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours) % 24;
    return hour * 3600 + Number(minutes) * 60 + Number(seconds);
  };
  return saved.includes(':') && secondsIn(saved.replace(/^(1899|1900)-\d\d-\d\d /, '')) === secondsIn(typed);
}

/** Such as 03/04/27 or 4-Mar for 3/4. The order of the parts depends on the user's country, and a year or a day is added. */
function isSavedDate(saved: string, typed: string): boolean {
  const partsOf = (text: string): number[] => {
    const numberOf = (name: string): string =>
      String(MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1 || name);
    const numbered = text.replace(/[a-z]{3,9}/i, numberOf);
    const isDate = /^\d{1,4}([-/.]|[.,]? )\d{1,4}(([-/.]|,? )\d{1,4})?$/.test(numbered);
    return isDate ? numbered.split(/\D+/).map((part) => Number(part) % 100) : [];
  };
  const [left, wanted] = [partsOf(saved), partsOf(typed)];
  // A person who changes 3-4 to 4-3, or to 3-4-5, writes no such date.
  const isWhole =
    /^\d{4}-\d\d-\d\d$|^\d\d?([/.])\d\d?\1(\d\d){1,2}$|^(\d\d?[-.] ?[a-z]{3}|[a-z]{3}[- ]\d\d)/i.test(saved);
  const isRespelt = saved.replace(/\d/g, '0') !== typed.replace(/\d/g, '0');
  const isLeft = (part: number): unknown => left.includes(part) && left.splice(left.indexOf(part), 1);
  return isWhole && isRespelt && wanted.length > 0 && wanted.every(isLeft);
}
