// Makes a shop's text of hours, or its status, of the cells of a record.
import { WEEKDAYS } from '../days.js';
import { parseSpecialHours, SAYS_NONE } from '../parse.js';
import { dependsOnDate } from '../schedule.js';
import { type Status, statusCalled } from '../status.js';
import { type Header, headerOf, type Path, plainKeyOf } from './headers.js';
import { clock, textOfPeriods, textOfSpecialDays } from './periods.js';

export interface Cell {
  readonly path: Path;
  readonly value: unknown;
}

/** Of the Places API, in its new and its old spelling. */
export const COMING_WEEK = /^currentopeninghours(periods|specialdays)$/;
const IS_TRUE = /^(true|yes|y|1|x|closed)$/i;
const IS_CLOSED = /^(x|closed?|off|[-–—]+)$/i;

/** A workbook's link is text. */
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !('url' in value);

/** Null if they say nothing. A value that is no text is given back, for the importer to refuse. */
export function hoursOf(cells: readonly Cell[]): unknown {
  const [{ path, value }, ...rest] = cells as [Cell, ...Cell[]];
  const header = headerOf(path);
  const isWhole = rest.length === 0 && !header?.days && header?.role !== 'closedDays';
  if (isWhole && typeof value === 'string') return value;

  const find = (key: RegExp): unknown => cells.find((cell) => key.test(plainKeyOf(cell.path)))?.value;
  if (find(COMING_WEEK)) return textOfSpecialDays(find(/specialdays$/), find(/periods$/));
  if (Array.isArray(value) && value.some(isRecord)) {
    const text = textOfPeriods(value);
    return text === undefined ? value : hoursOf([{ path: [], value: text }, ...rest]);
  }
  return cells.find((cell) => isRecord(cell.value))?.value ?? textOfColumns(cells);
}

function textOfColumns(cells: readonly Cell[]): string | null {
  const texts = cells.map((cell) => ({
    header: headerOf(cell.path),
    text: [cell.value].flat().join(', ').trim(),
  }));
  const days = new Map<string, typeof texts>();
  for (const each of texts.filter(({ header }) => header?.role !== 'closedDays'))
    days.set(each.header?.days ?? '', [...(days.get(each.header?.days ?? '') ?? []), each]);
  const closures = texts.filter(({ header, text }) => header?.role === 'closedDays' && !SAYS_NONE.test(text));
  // Each day is named as people would, since in OpenStreetMap's syntax it would cut off the night before.
  const rules = [
    ...[...days].map(([name, parts]) => ruleOf(name, parts)),
    ...closures.map(({ header, text }) => `${header?.closed} ${text}`),
  ];
  return rules.filter(Boolean).join('; ') || null;
}

function ruleOf(days: string, parts: readonly { header: Header | undefined; text: string }[]): string {
  const closed = `${days} ${parts[0]?.header?.closed}`;
  if (parts.some(({ header, text }) => header?.role === 'isClosed' && IS_TRUE.test(text))) return closed;
  const shifts = new Map<string, string[]>();
  for (const [at, { header, text }] of parts.entries()) {
    if (header?.role === 'isClosed' || header?.role === 'openDays') continue;
    const isHalf = header?.role === 'opening' || header?.role === 'closing';
    const key = isHalf ? header.shift : `${at} alone`;
    const times = shifts.get(key) ?? [];
    times[Number(header?.role === 'closing')] = isHalf ? timeOf(text) : text;
    shifts.set(key, times);
  }
  if (shifts.size === 0) return '';
  const spans = [...shifts.values()]
    .filter(([opening = '', closing = '']) => !days || !IS_CLOSED.test(opening || closing))
    .map(([opening = '', closing]) =>
      closing && /\d|noon/i.test(opening) && !/24 ?[h/]/i.test(opening)
        ? `${opening}-${closing}`
        : opening || `-${closing}`,
    );
  if (spans.length === 0) return closed;
  const hours = spans.join(days ? ', ' : '; ');
  // A column of "Holiday hours" may name its own dates.
  const namesDates =
    days !== '' &&
    parts[0]?.header?.order === WEEKDAYS.length &&
    dependsOnDate(parseSpecialHours(hours) ?? []);
  const named = namesDates ? '' : days || parts.find(({ header }) => header?.role === 'openDays')?.text;
  return named ? `${named} ${hours}` : hours;
}

/** A spreadsheet saves 09:00 as 09:00:00, 900, 0.375 or with a date. */
function timeOf(text: string): string {
  if (/^0\.\d{3,}$|^0\.(25|5|75)$/.test(text)) return clock(Math.round(Number(text) * 1440));
  return text
    .replace(/^(1899|19\d\d)-\d\d-\d\d[ T]/, '')
    .replace(/^(\d\d?:\d\d):00(\.0+)?(?=( ?[ap]m)?$)/i, '$1')
    .replace(/^(\d\d?)([0-5]\d)$/, (_, hour, minute) => `${hour.padStart(2, '0')}:${minute}`);
}

/** Columns of yes or no, and the status of a shop for which they say yes. */
const FLAGS: [RegExp, Status][] = [
  [/^(is)?(temp\w*closed|closedtemp\w*)$/, 'TEMPORARILY_CLOSED'],
  [/^(is)?comingsoon$/, 'COMING_SOON'],
  [/^(is)?(perm\w*closed|closedperm\w*)$/, 'PERMANENTLY_CLOSED'],
];

export const flagOf = (path: Path): Status | undefined =>
  FLAGS.find(([name]) => name.test(plainKeyOf(path)))?.[1];

function statusIn({ path, value }: Cell): Status | undefined {
  const [flag, isSet] = [flagOf(path), IS_TRUE.test(String(value).trim())];
  if (plainKeyOf(path) === 'isopen') return isSet ? 'OPERATING' : 'PERMANENTLY_CLOSED';
  if (flag) return isSet ? flag : 'OPERATING';
  return statusCalled(String(value));
}

/** The first closure holds, since Google also sets `permanently_closed` for a temporary one.
 * A value that is no status is given back, for the importer to refuse. */
export function statusOf(cells: readonly Cell[]): unknown {
  const closure = cells.map(statusIn).find((status) => status && status !== 'OPERATING');
  return closure ?? cells.find((cell) => !statusIn(cell))?.value ?? 'OPERATING';
}
