// Makes a shop's text of hours, or its status, of the cells of a record.
import { parseSpecialHours, SAYS_NONE } from '../parse.js';
import { dependsOnDate } from '../schedule.js';
import { STATUSES, type Status, statusCalled } from '../status.js';
import { type Header, headerOf, type Path, plainKeyOf } from './headers.js';
import { clock, textOfPeriods, textOfSpecialDays } from './periods.js';

export interface Cell {
  readonly path: Path;
  readonly value: unknown;
}

const IS_TRUE = /^(true|yes|y|1|x|closed)$/i;
const IS_CLOSED = /^(x|closed?|off|[-–—]+)$/i;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !('url' in value);

/** Null if they say nothing. A value that is no text is given back, for the importer to refuse. */
export function hoursOf(cells: readonly Cell[]): unknown {
  const find = (key: RegExp): unknown => cells.find(({ path }) => key.test(plainKeyOf(path)))?.value;
  const [{ path, value }] = cells as [Cell];
  if (
    cells.length === 1 &&
    typeof value === 'string' &&
    !headerOf(path)?.days &&
    headerOf(path)?.role !== 'closedDays'
  )
    return value;
  if (path.length > 1 && find(/currentopeninghours(periods|specialdays)$/))
    return textOfSpecialDays(find(/specialdays$/), find(/periods$/));
  if (Array.isArray(value) && value.some(isRecord)) {
    const rest = cells.slice(1);
    const text = textOfPeriods(value);
    return text === undefined
      ? value
      : rest.length > 0
        ? hoursOf([{ path: [''], value: text }, ...rest])
        : text;
  }
  if (cells.some((cell) => isRecord(cell.value))) return cells.find((cell) => isRecord(cell.value))?.value;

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
    days !== '' && parts[0]?.header?.order === 7 && dependsOnDate(parseSpecialHours(hours) ?? []);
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

/** What a column such as `permanently_closed` says, or undefined if it is no such column. */
export function flagStatusOf(path: Path, isSet: boolean): Status | undefined {
  const key = plainKeyOf(path);
  if (key === 'isopen') return isSet ? 'OPERATING' : 'PERMANENTLY_CLOSED';
  const [, kind, other] = /^(?:result)?(?:is)?(?:(perm|temp)\w*closed|closed(perm|temp)\w*|comingsoon)$/.exec(
    key,
  ) ?? [undefined, 'none'];
  if (kind === 'none') return undefined;
  if (!isSet) return 'OPERATING';
  return (kind ?? other) === 'perm'
    ? 'PERMANENTLY_CLOSED'
    : (kind ?? other)
      ? 'TEMPORARILY_CLOSED'
      : 'COMING_SOON';
}

/** A status in words outranks a flag, since Google also sets `permanently_closed` for a temporary closure. */
export function statusOf(cells: readonly Cell[]): unknown {
  const all = cells.map(
    ({ path, value }) =>
      flagStatusOf(path, IS_TRUE.test(String(value).trim())) ?? statusCalled(String(value)) ?? value,
  );
  const isKnown = (status: unknown): boolean => STATUSES.includes(status as Status);
  return (
    all.find((status) => isKnown(status) && status !== 'OPERATING') ??
    all.find((status) => !isKnown(status)) ??
    'OPERATING'
  );
}
