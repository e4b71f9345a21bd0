import type { Figures } from '../../../src/http/status/overview.js';
import { formatNumber } from '../../shared/text.js';

export const share = (part: number, whole: number): string =>
  whole === 0
    ? '–'
    : (part / whole).toLocaleString(undefined, { style: 'percent', maximumFractionDigits: 1 });

export function duration(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  if (seconds < 1) return `${Math.round(ms)} ms`;
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

/** The time within which this share of the requests was answered. */
export function percentile({ latency }: Figures, percent: number): string {
  const found = latency.find((each) => each.percent === percent);
  if (!found) return '–';
  const { ms, isOver } = found;
  return `${isOver ? 'over ' : ''}${ms < 1000 ? `${formatNumber(ms)} ms` : `${formatNumber(ms / 1000)} s`}`;
}

/** Names the minute that figures cover, given the age of an old answer. */
export function periodOf(oldBy: number | undefined): string {
  return oldBy === undefined ? 'last minute' : `the minute until ${duration(oldBy)} ago`;
}
