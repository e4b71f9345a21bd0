import { dateIn, isTimeZone, minuteOfWeek } from './hours/clock.js';
import { parseHours } from './hours/parse.js';
import { type OpenPeriod, periodsOf } from './hours/periods.js';
import type { WeeklyHours } from './hours/weekly-hours.js';
import { zoneAt } from './hours/zones.js';
import type { Shop } from './tables.js';

/** Opening hours that were understood, and the zone that they are meant in. */
export interface LocalHours {
  readonly hours: WeeklyHours;
  readonly zone: string;
}

type Located = Pick<Shop, 'timeZone' | 'latitude' | 'longitude'>;
type WithHours = Located & Pick<Shop, 'openHours' | 'status'>;

/** Their first use takes some 40 ms, which no request should wait for. */
export function loadZones(): void {
  minuteOfWeek(zoneAt(0, 0), 0);
}

export function zoneOf({ timeZone, latitude, longitude }: Located): string | null {
  return timeZone ?? (latitude === null ? null : zoneAt(latitude, longitude as number));
}

export function localHours(shop: WithHours): LocalHours | undefined {
  const { openHours } = shop;
  const hours = openHours && parseHours(openHours);
  const zone = hours && zoneOf(shop);
  return hours && zone && isTimeZone(zone) ? { hours, zone } : undefined;
}

/** Null if that is not known. `time` is in milliseconds since 1970. */
export function isOpen(shop: WithHours, time: number): boolean | null {
  if (shop.status !== 'OPERATING') return false;
  const local = localHours(shop);
  if (!local) return null;
  const minute = minuteOfWeek(local.zone, time) as number;
  return local.hours.isKnownAt(minute) ? local.hours.isOpenAt(minute) : null;
}

export const MAX_DAYS = 31;

export interface ShopDay {
  date: string;
  day: number;
  known: boolean;
  periods: OpenPeriod[];
  rule: 'USUAL' | 'HOLIDAY' | 'SPECIAL';
}

/** The days from the one that it is at `time` in the shop's zone. */
export function daysOf(shop: WithHours, time: number, count: number): ShopDay[] | null {
  const local = localHours(shop);
  if (!local) return null;
  const periods = (shop.status === 'OPERATING' && periodsOf(shop.openHours as string)) || [];
  return Array.from({ length: Math.min(count, MAX_DAYS) }, (_, ahead) => {
    const date = new Date((dateIn(local.zone, time) + ahead) * 86_400_000);
    const day = date.getUTCDay() || 7;
    const ofDay = periods.filter((period) => period.day === day);
    return { date: date.toISOString().slice(0, 10), day, known: true, periods: ofDay, rule: 'USUAL' };
  });
}
