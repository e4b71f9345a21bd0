import { formats } from './language.js';

/** Where road signs give miles. */
const MILE_REGIONS = ['US', 'GB', 'LR', 'MM', 'PR', 'GU', 'VI', 'AS', 'MP', 'IM', 'JE', 'GG'];
const METERS_IN_MILE = 1609.344;

// Some Linux systems give a tag such as en-US@posix, which Intl refuses.
const locale = navigator.language.replace(/@.*/, '');

export const usesMiles = MILE_REGIONS.includes(new Intl.Locale(locale).maximize().region ?? '');

export function formatDistance(meters: number, decimals = 1): string {
  const [large, small] = usesMiles ? [meters / METERS_IN_MILE, meters / 0.3048] : [meters / 1000, meters];
  const format = (value: number, unit: string): string =>
    `${value.toLocaleString(formats, { maximumFractionDigits: value < 10 ? decimals : 0 })} ${unit}`;
  // A place with one shop lies at that shop, but its visitors do not.
  if (small < 5) return `< ${usesMiles ? format(0.1, 'mi') : format(100, 'm')}`;
  return small < (usesMiles ? 528 : 995)
    ? format(Math.round(small / 10) * 10, usesMiles ? 'ft' : 'm')
    : format(large, usesMiles ? 'mi' : 'km');
}

/** Minutes from midnight, on the reader's 12-hour or 24-hour clock. */
export function formatTime(minutes: number): string {
  return new Date(minutes * 60_000).toLocaleTimeString(formats, { timeStyle: 'short', timeZone: 'UTC' });
}
